"""Records what real TensorFlow answers, so that the tests need no TensorFlow.

    make oracle [ONLY="shape reduction"]

Each file in families/ has `cases(rng)`, which yields `Case`s; cases/NAME.json.gz gets the answers.
"""

import base64
import gzip
import importlib
import json
import os
import sys
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import numpy as np
import tensorflow as tf
from sampling import Case
from tensorflow.python.framework import op_def_registry

HERE = Path(__file__).parent
NO_KERNEL = ("Could not find device for node", "No registered", "not in the list of allowed values")
# Where tf.raw_ops does not use the NodeDef's name for an argument.
PYTHON_NAMES = {
    "Squeeze": {"squeeze_dims": "axis"},
    "ExpandDims": {"dim": "axis"},
    "Split": {"split_dim": "axis"},
    "SplitV": {"split_dim": "axis"},
    "Select": {"t": "x", "e": "y"},
    "Where": {"input": "condition"},
} | {op: {"reduction_indices": "axis"} for op in ("Sum", "Mean", "Min", "Max", "Prod", "All", "Any", "EuclideanNorm")}


def encode(value: Any) -> list:
    """[dtype, shape, little-endian bytes in base64]; strings are a list of base64."""
    array = np.asarray(value)
    if array.dtype.kind in "OSU":
        items = [s.encode() if isinstance(s, str) else bytes(s) for s in array.ravel().tolist()]
        return ["string", array.shape, [base64.b64encode(s).decode() for s in items]]
    return [array.dtype.name, array.shape, base64.b64encode(array.tobytes()).decode()]


def call_raw_op(op: str, inputs: list[tf.Tensor], attrs: dict[str, Any]) -> list[tf.Tensor]:
    """Groups flat inputs as the op's definition does."""
    definition = op_def_registry.get(op)
    renamed = PYTHON_NAMES.get(op, {})
    arguments = {renamed.get(name, name): value for name, value in attrs.items()}
    spare = len(inputs) - len(definition.input_arg) + 1
    for arg in definition.input_arg:
        listed = bool(arg.number_attr or arg.type_list_attr)
        taken, inputs = inputs[: spare if listed else 1], inputs[spare if listed else 1 :]
        arguments[renamed.get(arg.name, arg.name)] = taken if listed else taken[0]
    return [t for t in tf.nest.flatten(getattr(tf.raw_ops, op)(**arguments)) if t is not None]


def run_tensorflow(case: Case) -> list[np.ndarray]:
    inputs = [tf.constant(x, tf.string if x.dtype.kind in "OSU" else None) for x in case.inputs]
    return [t.numpy() for t in call_raw_op(case.op, inputs, case.attrs)]


def record(case: Case) -> dict | None:
    """None when TensorFlow has no kernel for the case's dtypes."""
    entry = {"op": case.op, "inputs": [encode(x) for x in case.inputs], "attrs": case.attrs}
    try:
        outputs = case.expected if case.expected is not None else run_tensorflow(case)
    except (tf.errors.OpError, ValueError, TypeError) as error:
        if any(sign in str(error) for sign in NO_KERNEL):
            return None
        if isinstance(error, TypeError) and "() " in str(error):  # a mistake in the call itself
            raise
        return entry | {"error": True}
    if isinstance(outputs, str):
        return entry | {"error": True}
    entry["outputs"] = [encode(y) for y in outputs]
    return entry | {key: value for key, value in (("ulps", case.ulps), ("atol", case.atol)) if value}


def main(families: list[str]) -> None:
    for family in families or sorted(path.stem for path in (HERE / "families").glob("*.py")):
        rng = np.random.default_rng(zlib.crc32(family.encode()))
        cases = importlib.import_module(f"families.{family}").cases(rng)
        entries = [entry for entry in map(record, cases) if entry]
        text = json.dumps(entries, separators=(",", ":"), default=lambda value: value.tolist())
        packed = gzip.compress(text.encode(), mtime=0)
        (HERE / "cases" / f"{family}.json.gz").write_bytes(packed)
        errors = Counter(entry["op"] for entry in entries if "error" in entry)
        counts = Counter(entry["op"] for entry in entries)
        summary = ", ".join(f"{op} {count} ({errors[op]} invalid)" for op, count in counts.items())
        print(f"{family}, {len(packed) // 1000} kB: {summary}")


if __name__ == "__main__":
    main(sys.argv[1:])
