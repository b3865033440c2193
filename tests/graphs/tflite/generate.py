"""Records TensorFlow Lite models with the answers of its interpreter.

    make tflite-fixtures                 the project's own cases, in cases.json.gz
    make check-tflite CASES=folder       each SavedModel case there, converted in several ways
"""

import gzip
import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Callable, Iterator

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import assembled
import converted
import numpy as np
import tensorflow as tf
from recording import WITH_XNNPACK, convert, record

# Over a whole network, a rounding that differs early on spreads.
TOLERANCES = {"float32": 2e-4, "flex": 2e-4, "float16": 2e-4, "dynamic": 0.05, "int8": 0.05}


def reconvert(path: Path, mode: str) -> list[dict]:
    case = json.loads(path.read_text())
    feeds = {name: np.load(path.parent / file) for name, file in sorted(case["inputs"].items())}
    signature = case.get("signature", "serving_default")
    converter = tf.lite.TFLiteConverter.from_saved_model(str(path.parent / case["graph"]), [signature])
    name, runs = f"{path.parent.name} {mode}", [list(feeds.values())]
    try:
        model = convert(converter, mode, [feeds])
        recorded = record(name, model, runs, TOLERANCES[mode], 6)
    except Exception as error:  # The converter raises many kinds, for what it cannot write.
        print(f"left out {name}: {str(error)[:80]!r}")
        return []
    # The interpreter's back ends round differently, and a logarithm can make 30 units of one.
    if mode == "int8":
        with suppress(RuntimeError):  # XNNPACK refuses some models.
            recorded["xnnpackRuns"] = record(name, model, runs, back_end=WITH_XNNPACK)["runs"]
    return [recorded]


def makers_for(folder: str) -> Iterator[tuple[str, Callable]]:
    for path in sorted(Path(folder).glob("*/case.json")):
        for mode in TOLERANCES:
            yield f"{path.parent.name} {mode}", lambda: reconvert(path, mode)


def main(target: str, folder: str | None = None) -> None:
    cases = []
    for makers in [makers_for(folder)] if folder else [assembled.makers(), converted.makers()]:
        for name, make in makers:
            print(name, flush=True)
            cases += make()
    Path(target).write_bytes(gzip.compress(json.dumps(cases, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
