"""Saves models with real TensorFlow and Keras, in the form that `make conformance` reads.

    make saved-model-fixtures    the few that the tests use, into cases/
    make check-saved-models      many more, into a folder of the build
"""

import os
import re
import shutil
import sys
from functools import partial
from pathlib import Path

os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import keras
import keras_layers
import programs


def main(root: Path, wide: bool, only: str) -> None:
    functions = programs.OTHERS if wide else programs.FIXTURES + keras_layers.FIXTURES
    writers = {it.__name__.replace("_", "-"): it for it in functions}
    if wide:
        writers |= {f"keras-{name}": partial(keras_layers.write, name=name) for name in keras_layers.MODELS}
    for name, write in writers.items():
        if re.search(only, name):
            keras.utils.set_random_seed(7)
            shutil.rmtree(root / name, ignore_errors=True)
            write(root / name)


if __name__ == "__main__":
    folder, only = (sys.argv[1:] + ["", ""])[:2]
    main(Path(folder) if folder else Path(__file__).parent / "cases", bool(folder), only)
