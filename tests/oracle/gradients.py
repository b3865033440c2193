"""Records what tf.GradientTape gives for the inputs of the ops' own recorded cases.

Those are sixteenths, so they hold many ties, zeros and kinks.
"""

import base64
import gzip
import json
from collections import defaultdict
from typing import Any

import numpy as np
from record import HERE, call_raw_op, encode, tf

CASES_AN_OP = 6
KINKS = np.float32([-6, -1, -0.0, 0, 1, 1, 6, 6])
EXTRA = [(op, [KINKS], {}) for op in "Abs Relu Relu6 LeakyRelu Elu Selu Softplus Softsign Sign Floor".split()]
EXTRA += [(op, [KINKS, np.sort(-KINKS)], {}) for op in ("Maximum", "Minimum", "DivNoNan")]
EXTRA += [(op, [KINKS, np.int32(0)], {}) for op in ("Max", "Min", "Prod")]
EXTRA += [("ClipByValue", [KINKS, np.float32(-1), np.float32(1)], {}), ("Pow", [KINKS, np.float32(2)], {})]
EXTRA += [("MaxPool", [KINKS.reshape(1, 1, 8, 1)], {"ksize": [1, 1, 2, 1], "strides": [1, 1, 2, 1], "padding": "VALID"})]
LEVELS = np.float32([[-7, -2.5, -1], [0, 0.5, 2.25], [3, 6.5, 1]])
EXTRA += [("FakeQuantWithMinMaxArgs", [LEVELS], {"min": -2.2, "max": 2.2, "num_bits": 3})]
EXTRA += [("FakeQuantWithMinMaxVars", [LEVELS, np.float32(low), np.float32(high)], {}) for low, high in ((-2, 4), (0, 0))]
RANGES = [np.float32([-2, -3, 0.5]), np.float32([2, 4, 2])]
EXTRA += [("FakeQuantWithMinMaxVarsPerChannel", [LEVELS, *RANGES], {"narrow_range": True})]
EXTRA += [(f"QuantizeAndDequantizeV{n}", [LEVELS, np.float32(-2), np.float32(4)], {"range_given": True}) for n in (2, 4)]
EXTRA += [("QuantizeAndDequantizeV4", [LEVELS, *RANGES], {"range_given": True, "axis": 0})]
UPDATES = [np.int32([[4], [4], [0], [7]]), np.float32([1, 1, 2, -3])]
EXTRA += [(op, [KINKS, *UPDATES], {}) for op in ("TensorScatterMax", "TensorScatterMin")]
EXTRA += [("RGBToHSV", [np.float32([[0.9, 0.5, 0.1], [0.2, 0.7, 0.4], [0.3, 0.1, 0.8], [0.9, 0.1, 0.5]])], {})]
# Vectors that are free in their phase, ops with no rule, and other choices at a tie.
LEFT_OUT = {"Svd", "Eig", "SelfAdjointEigV2", "MaxPool3D", "RandomGamma"}
# TensorFlow warps the gradient by the inverse transform, which is only an estimate.
LEFT_OUT |= {"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"}
NOT_CONJUGATED = "Sign Cumprod SquaredDifference MulNoNan Xdivy MatrixDeterminant LogMatrixDeterminant".split()


def is_misderived(op: str, inputs: list[np.ndarray], attrs: dict) -> bool:
    """Where TensorFlow's gradient is not the derivative of its own op. Finite differences check ours."""
    x = inputs[0]
    if x.dtype.kind == "c" and op in NOT_CONJUGATED:
        return True
    if x.dtype.kind == "c" and op in ("Asin", "Acos"):
        return bool((x.imag == 0).any())  # it takes the other side of the branch cut
    if op in ("MatrixDiagV2", "MatrixDiagPartV2", "MatrixSetDiagV2"):
        return np.ptp(inputs[2 if "Set" in op else 1]) > 0  # it aligns bands as V3 does
    return bool(
        op == "MatrixSolveLs"
        or (op == "Cumprod" and (x == 0).any())
        or (op == "Digamma" and (x < 0).any())
        or (op in ("RFFT", "RFFT2D", "IRFFT2D") and inputs[1][-1] == 1)
        or (op == "RGBToHSV" and (np.diff(np.sort(x), prepend=0) == 0).any())
        or (op == "CropAndResize" and attrs.get("method") == "nearest")
    )


def decode(encoded: list) -> np.ndarray:
    dtype, shape, data = encoded
    return np.frombuffer(base64.b64decode(data), dtype).reshape(shape)


def is_usable(entry: dict) -> bool:
    tensors = entry["inputs"] + entry.get("outputs", [])
    if "error" in entry or entry["op"] in LEFT_OUT or not hasattr(tf.raw_ops, entry["op"]):
        return False
    if entry["op"] == "Transpose" and (decode(entry["inputs"][1]) < 0).any():
        return False  # TensorFlow aborts
    if any(dtype in ("string", "float16") or not 0 < np.prod(shape) <= 150 for dtype, shape, _ in tensors):
        return False
    inexact = [[x for x in map(decode, entry[side]) if x.dtype.kind in "fc"] for side in ("inputs", "outputs")]
    return all(inexact) and all((np.abs(x) < 1e4).all() for side in inexact for x in side)


def differentiate(op: str, arrays: list, attrs: dict[str, Any], rng: np.random.Generator) -> dict | None:
    """None where TensorFlow has no finite gradient."""
    inputs = [tf.constant(x) for x in arrays]
    places = [i for i, x in enumerate(inputs) if x.dtype.is_floating or x.dtype.is_complex]
    try:
        with tf.GradientTape() as tape:
            tape.watch([inputs[i] for i in places])
            y = call_raw_op(op, inputs, attrs)[int(op == "LogMatrixDeterminant")]
        parts = rng.integers(-4, 5, (2, *y.shape))
        dy = (parts[0] + 1j * parts[1] if y.dtype.is_complex else parts[0]).astype(y.dtype.as_numpy_dtype)
        found = tape.gradient(y, [inputs[i] for i in places], tf.constant(dy))
        gradients = {i: tf.convert_to_tensor(it).numpy() for i, it in zip(places, found) if it is not None}
    except (tf.errors.OpError, AssertionError, LookupError, NotImplementedError, TypeError, ValueError):
        return None
    if not gradients or not all(np.isfinite(it).all() and it.shape == arrays[i].shape for i, it in gradients.items()):
        return None
    entry = {"op": op, "inputs": [encode(x) for x in arrays], "attrs": attrs, "dy": encode(dy)}
    return entry | {"gradients": {i: encode(it) for i, it in gradients.items()}}


def main() -> None:
    rng = np.random.default_rng(0)
    by_op = defaultdict(list)
    for path in sorted((HERE / "cases").glob("*.json.gz")):
        for entry in filter(is_usable, json.loads(gzip.decompress(path.read_bytes()))):
            case = entry["op"], [decode(x) for x in entry["inputs"]], entry["attrs"]
            if not is_misderived(*case):
                by_op[entry["op"]].append(case)
    chosen = [cases[i] for cases in by_op.values() for i in rng.permutation(len(cases))[:CASES_AN_OP]]
    entries = [entry for case in chosen + EXTRA if (entry := differentiate(*case, rng))]
    packed = gzip.compress(json.dumps(entries, separators=(",", ":")).encode(), mtime=0)
    (HERE / "gradients.json.gz").write_bytes(packed)
    print(f"gradients, {len(packed) // 1000} kB: {len(entries)} cases of {len({it['op'] for it in entries})} ops")


if __name__ == "__main__":
    main()
