"""Writes a SavedModel as a case of `make conformance`, with the answers of TensorFlow."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
rng = np.random.default_rng(7)


def floats(*shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).astype(np.float32)


def texts(items: Any) -> np.ndarray:
    return np.vectorize(str.encode, otypes=[object])(np.array(items, object))


def run_steps(model: Path, signature: str, steps: list[dict]) -> list[dict]:
    """As TensorFlow Serving does: in a session of its own, which starts from the files."""
    with v1.Session(graph=tf.Graph()) as session:
        definition = v1.saved_model.load(session, ["serve"], str(model)).signature_def[signature]
        fetches = {name: it.name for name, it in definition.outputs.items()}
        feed = lambda step: {definition.inputs[name].name: x for name, x in step.items()}
        return [session.run(fetches, feed(step)) for step in steps]


def record(folder: Path, feeds: dict | list[dict], signature: str | None = None, **details: Any) -> None:
    """`folder` holds `model` already. A list of feeds is one run after another."""
    steps = feeds if isinstance(feeds, list) else [feeds]
    results = run_steps(folder / "model", signature or "serving_default", steps)
    case = {"graph": "model", "inputs": {}, "outputs": {}, "atol": 2e-5, "rtol": 1e-4} | details
    if signature:
        case["signature"] = signature
    if steps is feeds:
        case["steps"] = len(steps)
    for key, stem, runs in ("inputs", "in", steps), ("outputs", "out", results):
        for index, name in enumerate(sorted(runs[0])):
            values = [np.asarray(run[name]) for run in runs]
            value = np.stack(values) if steps is feeds else values[0]
            case[key][name] = f"{stem}{index}.npy"
            np.save(folder / case[key][name], value.astype("S") if value.dtype == object else value)
    (folder / "model" / "fingerprint.pb").unlink(missing_ok=True)
    (folder / "case.json").write_text(json.dumps(case) + "\n")


def spec_of(name: str, x: Any) -> tf.TensorSpec:
    """With a first axis of any size."""
    x = tf.constant(x)
    return tf.TensorSpec([None, *x.shape[1:]][: x.shape.rank], x.dtype, name)


def save_module(folder: Path, module: tf.Module, body: Any, feeds: dict | list[dict], **options: Any) -> None:
    first = feeds[0] if isinstance(feeds, list) else feeds
    module.serve = tf.function(body, input_signature=[spec_of(*it) for it in first.items()], autograph=False)
    tf.saved_model.save(module, str(folder / "model"), module.serve, tf.saved_model.SaveOptions(**options))
    record(folder, feeds)
