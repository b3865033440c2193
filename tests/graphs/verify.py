"""Runs in real TensorFlow the graphs that export.js saved, and compares the results."""

import json
import os
import sys
from pathlib import Path

os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import numpy as np
import tensorflow as tf
from google.protobuf.unknown_fields import UnknownFieldSet
from tensorflow.python.framework import op_def_registry

INPUTS, OUTPUTS = 1001, 1002
# How TensorFlow refuses what Tensorlet computes beyond it: NCHW, more dtypes, dilated transposed
# convolutions, dilated or grouped 3-D ones, windows larger than their input, and ops that it has retired.
BEYOND = (
    "supports the NHWC",
    "supports NHWC",
    "supports NDHWC",
    "dilated rates",
    "must match last dimension of input",
    "at least rank 3",
    "No OpKernel was registered",
    "dilation rates",
    "Negative dimension size",
    "not available in GraphDef version",
)


def tensor_name(graph_def, field: int, name: str) -> str:
    """Looks a name up in the signature, whose entries are laid out as a NodeDef's name and op."""
    fields = [it for it in UnknownFieldSet(graph_def) if it.field_number == field]
    entries = [tf.compat.v1.NodeDef.FromString(it.data) for it in fields]
    name = {entry.name: entry.op for entry in entries}.get(name, name)
    return name if ":" in name else f"{name}:0"


def check(folder: Path, graph_def) -> None:
    case = json.loads((folder / "case.json").read_text())
    load = lambda field, files: [(tensor_name(graph_def, field, k), np.load(folder / v)) for k, v in files.items()]
    feeds, expected = load(INPUTS, case["inputs"]), load(OUTPUTS, case["outputs"])
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph_def, name="")
        for node in graph_def.node:
            known = {attr.name for attr in op_def_registry.get(node.op).attr}
            strange = [name for name in node.attr if name not in known and name[0] != "_"]
            assert not strange, f"{node.op} has no attributes {strange}"
        results = session.run([name for name, _ in expected], dict(feeds))
    for result, (name, ours) in zip(results, expected):
        result = np.asarray(result)
        if ours.dtype.kind in "SU":
            np.testing.assert_array_equal(result.astype("S"), ours.astype("S"), name)
        else:
            np.testing.assert_allclose(result, ours, case["rtol"], case["atol"], err_msg=name, strict=True)


def main(root: Path) -> int:
    passed, failed, ours, beyond = 0, 0, set(), []
    for path in sorted(root.rglob("graph.pb")):
        graph_def = tf.compat.v1.GraphDef.FromString(path.read_bytes())
        if unknown := {node.op for node in graph_def.node if not op_def_registry.get(node.op)}:
            ours |= unknown
            continue
        try:
            check(path.parent, graph_def)
            passed += 1
        except (AssertionError, ValueError, TypeError, KeyError, tf.errors.OpError) as error:
            if any(sign in str(error) for sign in BEYOND) and path.parent.parent.name != "traced":
                beyond.append(path.parent.relative_to(root))
                continue
            failed += 1
            print(f"FAIL {path.parent.relative_to(root)}: {' '.join(str(error).split())[:400]}")
    print("Skipped, since only Tensorlet has them:", *sorted(ours))
    print("Skipped, since TensorFlow's CPU kernels refuse them:", *beyond)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
