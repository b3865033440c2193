"""Records files that real NumPy writes, in npy-files.json.gz, and checks that it reads ours.

Run it with the oracle's Python once the package is built.
"""

import base64
import gzip
import io
import json
import pickle
import subprocess
from pathlib import Path
from typing import Callable, Iterator

import numpy as np
from record import encode
from sampling import NUMBERS, values

HERE = Path(__file__).parent
REWRITE = """
import { readFileSync } from 'node:fs';
import { createContext } from 'tensorlet';
import { fromNpz, toNpz } from 'tensorlet/npy';
const tensors = fromNpz(await createContext(), readFileSync(0));
process.stdout.write(toNpz(tensors, { compress: process.argv[1] === 'True' }));
"""


def written(write: Callable[[io.BytesIO], None]) -> bytes:
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def npy(array: np.ndarray, version: tuple[int, int] | None = None) -> bytes:
    return written(lambda file: np.lib.format.write_array(file, array, version))


def text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def as_read(array: np.ndarray) -> np.ndarray:
    """What a tensor keeps of an array: little-endian and in C order, with dates as int64."""
    if array.dtype.kind in "SU":
        items = array.tolist()
        try:
            return np.array(items, str).reshape(array.shape)
        except UnicodeDecodeError:
            return np.array(items, bytes)
    native = array.astype(array.dtype.newbyteorder("<"), order="C")
    return native.view(np.int64) if array.dtype.kind in "Mm" else native


def arrays() -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(0)
    for dtype in [*NUMBERS, "bool"]:
        x = values(rng, [2, 3, 5], dtype, awkward=True)
        swapped = x.astype(x.dtype.newbyteorder(">"))
        yield dtype, x
        yield f"{dtype} big-endian", swapped
        yield f"{dtype} Fortran order", np.asfortranarray(swapped)
        yield f"{dtype} 0-d", swapped[0, 0, :1].reshape(())
        yield f"{dtype} empty", swapped[:, :0]
    words = np.array([["", "héllo \U0001f30d", "a\0b"], ["\u4e00", "\ufeffmark", "\u0100"]])
    yield "U", words
    yield "U big-endian Fortran order", np.asfortranarray(words.astype(">U12"))
    yield "U 0-d", np.array("one")
    yield "U empty", np.zeros([0, 2], "U3")
    yield "S", np.array([b"\xff\x00\xfe", b"", b"two words"])
    yield "S of text", np.array([b"plain", b"text"], "S9")
    yield "datetime64", np.array(["2024-02-29T12:00:00.000000001", "NaT"], "M8[ns]")
    yield "datetime64 big-endian", np.array(["1969-12-31"], ">M8[D]")
    yield "timedelta64", np.array([-3, 90], "m8[15m]")
    yield "rank 8", np.arange(256, dtype=np.uint8).reshape([2] * 8)


def refused() -> dict[str, bytes]:
    return {
        "objects": npy(np.array([{}, None])),
        "records": npy(np.zeros(2, [("time", "i8"), ("value", "f4")])),
        "records version 3": npy(np.zeros(2, [("\u6642", "i8")]), (3, 0)),
        "long double": npy(np.zeros(2, np.longdouble)),
        "void": npy(np.zeros(2, "V4")),
        "rank 9": npy(np.zeros([1] * 9)),
        "pickle": pickle.dumps([1.0], protocol=4),
        "archive of objects": written(lambda file: np.savez(file, x=[1.0], meta=np.array({}))),
    }


def check_read_back(archive: bytes, named: dict[str, np.ndarray]) -> None:
    for compress in (False, True):
        command = ["node", "--input-type=module", "-e", REWRITE, str(compress)]
        ours = subprocess.run(command, input=archive, stdout=subprocess.PIPE, check=True, cwd=HERE)
        loaded = np.load(io.BytesIO(ours.stdout))
        assert list(loaded) == list(named)
        for name, array in named.items():
            np.testing.assert_array_equal(loaded[name], as_read(array), name, strict=True)


def main() -> None:
    named = dict(arrays())
    archives = [written(lambda file: save(file, **named)) for save in (np.savez, np.savez_compressed)]
    check_read_back(archives[1], named)
    recorded = {
        "arrays": {
            name: {
                "files": [text(npy(array, (major, 0))) for major in (1, 2, 3)],
                "values": encode(as_read(array)),
                "rewritten": text(npy(as_read(array))),
            }
            for name, array in named.items()
        },
        "archives": [text(archive) for archive in archives],
        "smallArchive": text(written(lambda file: np.savez_compressed(file, x=named["int16"]))),
        "emptyArchive": text(written(np.savez)),
        "refused": {name: text(data) for name, data in refused().items()},
    }
    (HERE / "npy-files.json.gz").write_bytes(gzip.compress(json.dumps(recorded).encode(), mtime=0))


if __name__ == "__main__":
    main()
