"""Runs a model in TensorFlow Lite's interpreter, and keeps the file with its answers."""

import base64
from typing import Callable, Sequence

import numpy as np
import tensorflow as tf

Feeds = Sequence[np.ndarray]
WITH_XNNPACK = tf.lite.experimental.OpResolverType.AUTO
WITHOUT_XNNPACK = tf.lite.experimental.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES


def encode(value: np.ndarray) -> list:
    if value.dtype.kind in "OS":
        return ["string", value.shape, [base64.b64encode(bytes(s)).decode() for s in value.ravel()]]
    return [value.dtype.name, value.shape, base64.b64encode(value.tobytes()).decode()]


def stored(value: np.ndarray, details: dict) -> np.ndarray:
    scale, zero_point = details["quantization"]
    if not scale or value.dtype.kind != "f":
        return value
    limits = np.iinfo(details["dtype"])
    return np.clip(np.rint(value / scale) + zero_point, limits.min, limits.max).astype(details["dtype"])


def runner_of(interpreter: tf.lite.Interpreter, signature: str | None) -> tuple[dict, Callable]:
    """The details of the inputs, by the names that users see, and what runs the model on them."""
    if interpreter.get_signature_list():
        runner = interpreter.get_signature_runner(signature)
        return dict(sorted(runner.get_input_details().items())), lambda feeds: runner(**feeds)
    interpreter.allocate_tensors()
    inputs = {it["name"]: it for it in interpreter.get_input_details()}

    def run(feeds: dict) -> dict:
        for name, value in feeds.items():
            interpreter.set_tensor(inputs[name]["index"], value)
        interpreter.invoke()
        return {it["name"]: interpreter.get_tensor(it["index"]) for it in interpreter.get_output_details()}

    return inputs, run


def record(name: str, model: bytes, runs: Sequence[Feeds], share: float = 2e-5, steps: float = 1, signature: str | None = None, back_end=WITHOUT_XNNPACK) -> dict:
    """A float may be off by `share` of its output's largest value, and a quantised one by `steps`."""
    interpreter = tf.lite.Interpreter(model_content=model, experimental_op_resolver_type=back_end)
    inputs, run = runner_of(interpreter, signature)
    recorded = []
    for values in runs:
        feeds = {key: stored(np.asarray(value), details) for (key, details), value in zip(inputs.items(), values)}
        results = run(feeds)
        recorded.append([{key: encode(np.asarray(x)) for key, x in side.items()} for side in (feeds, results)])
    return {"name": name, "model": base64.b64encode(model).decode(), "signature": signature, "runs": recorded, "share": share, "steps": steps}


def convert(converter: tf.lite.TFLiteConverter, mode: str, samples: Sequence[Feeds]) -> bytes:
    """`mode` is float32, flex, float16, sparse, dynamic, or a dtype for all values."""
    ops = tf.lite.OpsSet
    if mode == "flex":
        converter.target_spec.supported_ops = [ops.TFLITE_BUILTINS, ops.SELECT_TF_OPS]
        converter._experimental_lower_tensor_list_ops = False
    elif mode != "float32":
        converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY if mode == "sparse" else tf.lite.Optimize.DEFAULT]
    if mode == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if "int" in mode:
        converter.representative_dataset = lambda: samples
        converter.inference_input_type = converter.inference_output_type = tf.as_dtype(mode)
    if mode == "int16":
        converter.target_spec.supported_ops = [ops.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8, ops.TFLITE_BUILTINS]
    return converter.convert()
