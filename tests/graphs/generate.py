"""Freezes small graphs with real TensorFlow and Keras, and records what they compute.

    make graph-fixtures

Each becomes a folder of cases/ in the form that `make conformance` reads.
"""

import json
import os
import shutil
from pathlib import Path

os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import keras
import numpy as np
import tensorflow as tf
import tfjs_format
from keras import layers
from tensorflow.python.framework import function
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

CASES = Path(__file__).parent / "cases"
v1 = tf.compat.v1
rng = np.random.default_rng(4)


def floats(*shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).astype(np.float32)


def record(name: str, graph_def, feeds: dict, fetches: list[str], **details) -> Path:
    """Writes a case with the answers of a TensorFlow session; `details` go into case.json."""
    with v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph_def, name="")
        results = session.run(fetches, feeds)
    folder = CASES / name
    folder.mkdir(parents=True)
    case = {"graph": "graph.pb", "inputs": {}, "outputs": {}, "atol": 1e-5, "rtol": 1e-5} | details
    for key, stem, tensors in ("inputs", "in", feeds), ("outputs", "out", dict(zip(fetches, results))):
        for index, (tensor, value) in enumerate(tensors.items()):
            value = np.asarray(value)
            case[key][tensor] = f"{stem}{index}.npy"
            np.save(folder / case[key][tensor], value.astype("S") if value.dtype == object else value)
    if case["graph"] == "graph.pb":
        graph_def.ClearField("debug_info")
        (folder / "graph.pb").write_bytes(graph_def.SerializeToString(deterministic=True))
    (folder / "case.json").write_text(json.dumps(case) + "\n")
    return folder


def freeze(name: str, body, *inputs, shapes=None, lower=False, inline=True, **details) -> None:
    """A TensorFlow 2 function. `lower` turns If and While into Switch and Merge."""
    shapes = shapes or [np.shape(x) for x in inputs]
    specs = [tf.TensorSpec(s, np.asarray(x).dtype, f"x{i}") for i, (s, x) in enumerate(zip(shapes, inputs))]
    concrete = tf.function(body, autograph=False).get_concrete_function(*specs)
    if inline:
        concrete = convert_variables_to_constants_v2(concrete, lower_control_flow=lower)
    feeds = {f"x{i}:0": x for i, x in enumerate(inputs)}
    record(name, concrete.graph.as_graph_def(), feeds, [y.name for y in concrete.outputs], **details)


def freeze_keras(name: str, shape: list, x: np.ndarray, stack, **options) -> None:
    keras.utils.set_random_seed(4)
    model = keras.Model(first := keras.Input(shape), stack(first))
    for weight in model.weights:
        if "seed" not in weight.path:
            values = floats(*weight.shape) / 2
            weight.assign(values + 1 if "variance" in weight.path else values)
    freeze(name, lambda x: model(x, training=False), x, shapes=[[None, *shape]], **options)


def chain(*steps):
    def apply(x):
        for step in steps:
            x = step(x)
        return x

    return apply


def keras_models() -> None:
    def convolutional(x):
        x = layers.ReLU(6.0)(layers.BatchNormalization()(layers.Conv2D(8, 3, 2, "same")(x)))
        y = chain(layers.DepthwiseConv2D(3, padding="same", activation="relu"), layers.Conv2D(8, 1))(x)
        head = layers.MaxPool2D(), layers.Conv2DTranspose(4, 2, 2), layers.GlobalAvgPool2D()
        return chain(*head, layers.Dense(5, "softmax"))(x + y)

    def attention(x):
        x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True))
        return layers.Dense(3)(layers.Dense(12, "gelu")(x))

    freeze_keras("convolutional", [13, 11, 3], floats(2, 13, 11, 3), convolutional)
    freeze_keras("attention", [None, 6], floats(2, 7, 6), attention)
    for name, lower in ("recurrent", False), ("recurrent-lowered", True):
        stack = chain(layers.LSTM(5, return_sequences=True), layers.GRU(4), layers.Dense(2))
        freeze_keras(name, [None, 3], floats(2, 6, 3), stack, lower=lower)
    causal = [layers.Conv1D(4, 3, padding="causal", dilation_rate=d, activation="tanh") for d in (1, 2)]
    stream = {"input": "x0:0", "axis": 1}
    freeze_keras("causal", [None, 2], floats(1, 24, 2), chain(*causal), stream=stream)


def control_flow() -> None:
    def conditional(x):
        return tf.cond(tf.reduce_sum(x) > 0, lambda: x * 2, lambda: tf.square(x) - 1)

    def nested(x):
        def row(i, total):
            _, y = tf.while_loop(lambda j, _: j < i, lambda j, y: (j + 1, conditional(y) / 2), (0, x[i]))
            return i + 1, total + y

        return tf.while_loop(lambda i, _: i < tf.shape(x)[0], row, (0, tf.zeros(3)))[1]

    def checked(x):
        check = tf.raw_ops.Assert(condition=tf.reduce_all(x < 100), data=["too large", x])
        with tf.control_dependencies([check]):
            return tf.identity(x)

    def stateful(x):
        y = tf.cond(x[0] > 0, lambda: checked(x), lambda: checked(-x))
        y = checked(tf.function(checked)(y))
        return tf.while_loop(lambda y: tf.reduce_max(y) < 9, lambda y: [checked(y) * 2], [y])

    def calls(x):
        pair = tf.function(lambda x: (tf.nn.top_k(x, 2).indices, tf.split(x, 2)[1]))
        return tf.function(lambda x: pair(x + 1))(x)

    def lists(x):
        rows = tf.TensorArray(tf.float32, tf.shape(x)[0]).unstack(x)
        length = tf.raw_ops.TensorListLength(input_handle=rows.flow)
        return tf.scan(lambda a, b: a * 0.5 + b, x), length, rows.write(1, rows.read(0)).stack()

    freeze("conditional-then", conditional, floats(4) + 1)
    freeze("conditional-else", conditional, floats(4) - 1, lower=True)
    freeze("nested-loops", nested, floats(4, 3), shapes=[[None, 3]])
    freeze("nested-loops-lowered", nested, floats(4, 3), shapes=[[None, 3]], lower=True)
    freeze("stateful", stateful, floats(3) + 2, inline=False)
    freeze("calls", calls, floats(4), inline=False)
    freeze("tensor-lists", lists, floats(5, 2), shapes=[[None, 2]])


def build_v1(body) -> tuple:
    """The GraphDef of a TensorFlow 1 program, and the names of its results."""
    with tf.Graph().as_default() as graph:
        results = body()
    return graph.as_graph_def(), [y.name for y in results]


def record_v1(name: str, body, feeds: dict) -> None:
    graph_def, fetches = build_v1(body)
    record(name, graph_def, feeds, fetches)


def tensorflow_1() -> None:
    def arrays():
        x = v1.placeholder(tf.float32, [None, 2], "x")
        rows = tf.TensorArray(tf.float32, tf.shape(x)[0]).unstack(x)
        size = tf.raw_ops.TensorArraySizeV3(handle=rows.handle, flow_in=rows.flow)
        return tf.scan(lambda a, b: tf.tanh(a + b), x), size

    def structure():
        x = v1.placeholder(tf.float32, None, "x")
        scale = v1.placeholder_with_default(2.0, [], "scale")
        shift = v1.placeholder_with_default(1.0, [], "shift")
        with tf.control_dependencies([tf.no_op()]):
            y = tf.raw_ops.Snapshot(input=tf.stop_gradient(x * scale + shift))
        return [tf.debugging.check_numerics(tf.ensure_shape(y, [None, 2]), "y")]

    def call_by_name():
        swish = function.Defun(tf.float32, func_name="swish")(lambda x: x * tf.sigmoid(x))
        both = function.Defun(tf.float32, func_name="both")(lambda x: (swish(x), tf.shape(x)))
        return both(v1.placeholder(tf.float32, [3], "x"))

    v1.disable_control_flow_v2()
    record_v1("tensor-arrays", arrays, {"x:0": floats(5, 2)})
    record_v1("structure", structure, {"x:0": floats(3, 2), "shift:0": np.float32(3)})
    record_v1("call-by-name", call_by_name, {"x:0": floats(3)})
    v1.enable_control_flow_v2()


def tfjs_model() -> None:
    """Quantised weights in three shards, fused ops, a function, int64 and string constants."""
    stored = {
        "filter": tfjs_format.quantise(floats(3, 3, 2, 4), "uint8"),
        "bias": tfjs_format.quantise(floats(4), "float16"),
        "depthwise": tfjs_format.quantise(floats(3, 3, 4, 1), "uint16"),
        "matrix": tfjs_format.quantise(floats(4, 3), "float16"),
    }

    def model():
        weight = {name: tf.constant(it.values, name=name) for name, it in stored.items()}
        alpha = tf.constant(floats(4), name="alpha")
        prelu = lambda x, name: tf.identity(tf.nn.relu(x) - alpha * tf.nn.relu(-x), name)
        x = v1.placeholder(tf.float32, [None, 6, 6, 2], "image")
        x = prelu(tf.nn.conv2d(x, weight["filter"], 1, "SAME", name="conv") + weight["bias"], "fused_conv")
        x = tf.nn.depthwise_conv2d(x, weight["depthwise"], [1, 2, 2, 1], "SAME", name="spatial")
        x = prelu(tf.nn.relu6(x + weight["bias"], "fused_spatial") - 0.5, "prelu")
        x = tf.matmul(tf.reduce_mean(x, [1, 2]), weight["matrix"], name="dense")
        x = tf.sigmoid(x + tf.constant(floats(3), name="offset"), "fused_dense")
        scores = tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, x * 1.5), (0, x))[1]
        best = tf.argmax(scores, 1) + tf.constant(1, tf.int64)
        labels = tf.gather(["", "ant", "bee", "wasp"], tf.where([True, False], best, 0))
        return tf.identity(scores, "Identity"), tf.identity(labels, "Identity_1")

    graph_def, fetches = build_v1(model)
    folder = record("tfjs", graph_def, {"image:0": floats(2, 6, 6, 2)}, fetches, graph="model.json")
    fuse = tfjs_format.fuse
    fuse(graph_def, "fused_conv", "conv", "_FusedConv2D", ["BiasAdd", "Prelu"], ["bias", "alpha"])
    fuse(graph_def, "fused_spatial", "spatial", "FusedDepthwiseConv2dNative", ["BiasAdd", "Relu6"], ["bias"])
    fuse(graph_def, "fused_dense", "dense", "_FusedMatMul", ["BiasAdd", "Sigmoid"], ["offset"])
    nodes = {node.name: node for node in graph_def.node}
    positive = nodes[nodes[nodes["prelu"].input[0]].input[0]]
    nodes["prelu"].op = "Prelu"
    nodes["prelu"].input[:] = [positive.input[0], "alpha"]
    nodes["prelu"].ClearField("attr")
    graph_def = v1.graph_util.extract_sub_graph(graph_def, ["Identity", "Identity_1"])
    outputs = dict(zip(("scores", "labels"), fetches))
    tfjs_format.write(folder, graph_def, {"pixels": "image:0"}, outputs, stored, shard_bytes=120)


if __name__ == "__main__":
    shutil.rmtree(CASES, ignore_errors=True)
    for group in keras_models, control_flow, tensorflow_1, tfjs_model:
        group()
