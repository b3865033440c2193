"""Small programs, as TensorFlow Lite's converter writes them. Each output is about one op."""

import tempfile
from typing import Callable, Iterator

import numpy as np
import tensorflow as tf
from recording import convert, record
from tensorflow.compiler.tf2xla.python import xla

rng = np.random.default_rng(0)
nn, raw = tf.nn, tf.raw_ops


def reals(*dims: int) -> np.ndarray:
    return (rng.integers(-32, 33, dims) / 16).astype("float32")


def fixed(*dims: int) -> tf.Tensor:
    """The same at each trace."""
    return tf.constant(np.random.default_rng(dims).integers(-7, 8, dims) / 8, tf.float32)


def unary(x):
    ops = [tf.abs, tf.square, tf.exp, tf.sigmoid, tf.tanh, nn.relu, nn.relu6, nn.leaky_relu]
    more = [nn.gelu(x, True), x * nn.relu6(x + 3) * (1 / 6), tf.clip_by_value(x, -1, 1), nn.softmax(x)]
    return [op(x) for op in ops] + more


def float_unary(x):
    ops = [tf.negative, tf.floor, tf.math.ceil, tf.round, tf.sin, tf.cos, tf.sign, nn.elu, nn.log_softmax, tf.zeros_like]
    positive = tf.abs(x) + 1
    rest = [tf.clip_by_value(x, 0, 1), nn.l2_normalize(x, -1), raw.Bucketize(input=x, boundaries=[-1, 0, 0.5])]
    return [op(x) for op in ops] + [tf.math.log(positive), tf.sqrt(positive), tf.math.rsqrt(positive), *rest]


def binary(x, y, z):
    ops = [tf.add, tf.subtract, tf.multiply, tf.maximum, tf.minimum, tf.math.squared_difference]
    return [op(x, y) for op in ops] + [nn.relu(x + z), nn.relu6(y - z), x * fixed(5), x + fixed(3, 1), x * x]


def wide(x, y):
    return [x + y, x - y, x * y, tf.tanh(x), tf.sigmoid(x), nn.leaky_relu(x), nn.softmax(x), tf.reduce_mean(x, 1)]


def arithmetic(x, y):
    ops = [tf.less, tf.less_equal, tf.greater, tf.greater_equal, tf.equal, tf.not_equal]
    a, b, d = x > 0, y > 0, tf.abs(y) + 0.5
    logic = [a | b, a & b, ~a, tf.reduce_any(a, 1), tf.reduce_all(b), tf.where(a, x, y), tf.where(a)]
    return [op(x, y) for op in ops] + logic + [x / d, x // d, x % d, d**x, tf.atan2(x, x * x - 1), tf.add_n([x, x * x, x + y])]


def integers(x, y):
    i, j = tf.cast(x * 9, tf.int32), tf.cast(tf.abs(y) * 3 + 1, tf.int32)
    bits = [tf.bitwise.bitwise_xor(i, j), tf.bitwise.right_shift(i, j), tf.bitcast(x, tf.int32)]
    wide = tf.cast(i, tf.int64)
    count = tf.reduce_max(j)
    made = [tf.range(count), tf.fill([count, 2], x[0, 0, 0]), tf.one_hot(j, 4), tf.broadcast_to(y, [count, 5])]
    return [i + j, i * j, i // j, i % j, tf.truncatediv(i, j), wide * wide, *bits, *made, *tf.unique(tf.reshape(i, [-1]))]


def reductions(x):
    ops = [tf.reduce_mean, tf.reduce_sum, tf.reduce_max, tf.reduce_min]
    return [op(x, axes, keep) for op in ops for axes, keep in (([1, 2], True), (-1, False))]


def groups(x, ids):
    segments = [getattr(tf.math, f"unsorted_segment_{how}")(x, ids, 3) for how in ("sum", "max", "min", "prod")]
    sums = [tf.cumsum(x, 1), tf.cumsum(x, 0, True, True), tf.reduce_prod(x, 1), tf.math.segment_sum(x, [0, 0, 1, 2])]
    scattered = [tf.scatter_nd(ids[:, None], x, [3, 5]), raw.SparseToDense(sparse_indices=[1, 3, 4, 6], output_shape=[8], sparse_values=x[:, 0], default_value=x[0, 1])]
    turned = [tf.reverse_sequence(x, ids + 2, 1, 0), tf.reverse_sequence(tf.transpose(x), ids, 0, 1)]
    diagonals = [tf.linalg.diag(x), tf.linalg.set_diag(x, x[:, 1]), tf.linalg.set_diag(tf.transpose(x), x[:, 2])]
    updated = xla.dynamic_update_slice(x, x[:2, :2] * 2, ids[:2] * 2)
    return [*segments, *sums, *scattered, *turned, *diagonals, updated, *tf.math.top_k(x, 2), tf.gather(x, ids[:, None], batch_dims=1)]


def moves(x):
    pads = [[0, 0], [1, 2], [2, 0], [0, 0]]
    padded = [tf.pad(x, pads), tf.pad(x, pads, constant_values=1.5), tf.pad(x, pads, "REFLECT"), tf.pad(x, pads, "SYMMETRIC")]
    blocks = [nn.space_to_depth(x, 2), nn.depth_to_space(x, 2), tf.space_to_batch(x, [2, 2], [[1, 1], [0, 2]]), tf.batch_to_space(x, [2, 1], [[1, 0], [0, 1]])]
    cut = [x[:, 1:, ::-2, 1], x[..., None, :2], tf.slice(x, [0, 1, 1, 0], [1, 2, -1, 3]), *tf.split(x, 2, 3), *tf.split(x, [1, 3], 1), *tf.unstack(x)]
    picked = [tf.gather(x, [3, 0], axis=2), tf.gather_nd(x, [[0, 1], [1, 3]]), tf.reverse(x, [1]), tf.tile(x, [1, 2, 1, 1])]
    places = [tf.argmax(x, 2), tf.argmin(x, -1, tf.int32)]
    return [*places, *padded, *blocks, *cut, *picked, tf.transpose(x, [0, 3, 1, 2]), tf.reshape(x, [8, -1]), tf.concat([x, x[:, :1]], 1), tf.stack([x, x], 2)]


def images(x):
    resize = [raw.ResizeBilinear, raw.ResizeNearestNeighbor]
    how = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
    pools = [op(x, size, stride, padding) for op in (nn.max_pool2d, nn.avg_pool2d) for size, stride, padding in (([3, 2], [2, 1], "SAME"), (2, 2, "VALID"))]
    return [op(images=x, size=size, **it) for op in resize for it, size in zip(how, ([7, 9], [3, 11], [10, 12]))] + pools


def convolutions(x):
    return [
        nn.relu6(nn.conv2d(x, fixed(3, 2, 8, 24), [2, 1], "SAME") + fixed(24)),
        nn.conv2d(x, fixed(2, 2, 8, 33), 1, "VALID", dilations=[2, 1]),
        nn.relu(nn.conv2d(x, fixed(1, 1, 8, 5), 1, "VALID") + fixed(5)),
        nn.relu(nn.depthwise_conv2d(x, fixed(3, 3, 8, 1), [1, 2, 2, 1], "SAME") + fixed(8)),
        nn.depthwise_conv2d(x, fixed(5, 4, 8, 7), [1, 1, 1, 1], "SAME")[..., :9],
        nn.relu(nn.conv2d_transpose(x, fixed(3, 3, 2, 8), [1, 10, 12, 2], 2, "SAME") + fixed(2)),
        nn.conv2d_transpose(x, fixed(2, 3, 3, 8), [1, 6, 13, 3], [1, 2], "VALID"),
    ]


def transposed(x):
    forms = [(2, 2, [6, 8], "VALID"), (3, 2, [8, 9], "VALID"), (4, 2, [6, 7], "SAME"), (5, 3, [7, 12], "SAME"), (3, 1, [3, 4], "SAME"), (1, 2, [6, 7], "SAME")]
    return [nn.conv2d_transpose(x, fixed(size, size, 3, 5), [2, *out, 3], stride, padding) + fixed(3) for size, stride, out, padding in forms]


def grouped(x):
    return [nn.conv2d(x, fixed(3, 3, 4, 6), 2, "SAME")]


def products(x, y):
    dense = [nn.relu(x[0] @ fixed(36, 30) + fixed(30)), x @ fixed(36, 31), tf.reshape(x, [1, -1]) @ fixed(216, 5)]
    return [*dense, x @ fixed(2, 36, 15), tf.matmul(x, y, adjoint_b=True), tf.matmul(x, y, adjoint_a=True)[:, :4]]


def pruned(x):
    mask = lambda *dims: fixed(*dims) * tf.cast(tf.abs(fixed(*dims)) > 0.8, tf.float32)
    blocks = tf.repeat(mask(4, 6), 4, 0) * fixed(16, 6)
    return [x @ mask(16, 9), x @ blocks, nn.conv2d(x[None, None], mask(1, 1, 16, 8), 1, "SAME")]


def volumes(x):
    return [
        nn.relu(nn.conv3d(x, fixed(2, 1, 3, 2, 3), [1, 2, 1, 3, 1], "SAME") + fixed(3)),
        nn.conv3d_transpose(x, fixed(2, 3, 1, 3, 2), [1, 3, 8, 5, 3], [1, 1, 2, 1, 1], "SAME"),
        nn.lrn(x[0], 1, 2, 0.5, 0.75),
        tf.quantization.fake_quant_with_min_max_args(x, -1.1, 1.5, 8) + 0.25,
    ]


def spectra(x):
    z = tf.signal.rfft(x, [8])
    return [z, tf.math.real(z), tf.math.imag(z), tf.abs(z), tf.signal.rfft2d(x, [4, 4])]


def suppression(boxes, scores):
    boxes = tf.concat([boxes[:, :2], boxes[:, :2] + 2.5], 1)
    plain = raw.NonMaxSuppressionV4(boxes=boxes, scores=scores, max_output_size=5, iou_threshold=0.2, score_threshold=-1.03, pad_to_max_output_size=True)
    return [*plain, *tf.image.non_max_suppression_with_scores(boxes, scores, 3, 1.0, 0.1, 0.5)]


def control(x, count):
    def body(i, total):
        return i + 1, tf.cond(i % 2 == 0, lambda: total + x, lambda: tf.tanh(total @ fixed(3, 3)))

    return [tf.while_loop(lambda i, _: i < count, body, [0, x])[1], tf.cond(count > 2, lambda: x * 2, lambda: -x)]


def lists(x):
    return [tf.map_fn(lambda row: row * row + 1, x), tf.scan(lambda total, row: total * 0.5 + row, x)]


def tensorflow_ops(x):
    return [tf.math.erf(x), tf.roll(x, 1, 0), tf.linalg.band_part(x, 0, 1), raw.Einsum(inputs=[x, x], equation="ii,ij->j"), tf.math.cumprod(x, 1, True), *lists(x)]


def varying(x):
    y = nn.conv2d(x, fixed(3, 3, 2, 4), 2, "SAME")
    flat = tf.reshape(y, [tf.shape(y)[0], -1, 4])
    return [y, flat @ fixed(4, 3) + fixed(3), tf.shape(y), tf.image.resize(y, tf.shape(x)[1:3]), tf.squeeze(tf.expand_dims(flat, 1), [1])]


def causal(x):
    x = nn.relu(nn.conv2d(tf.pad(x, [[0, 0], [2, 0], [0, 0], [0, 0]]), fixed(3, 1, 4, 8), 1, "VALID") + fixed(8))
    y = nn.depthwise_conv2d(tf.pad(x, [[0, 0], [1, 0], [0, 0], [0, 0]]), fixed(2, 1, 8, 1), [1] * 4, "VALID")
    return [tf.sigmoid((x + y) @ fixed(8, 3))]


def dilated(x):
    return [nn.convolution(tf.pad(x, [[0, 0], [6, 0], [0, 0]]), fixed(3, 4, 5), dilations=3)]


def upsampled(x):
    length = tf.shape(x)[1]
    forms = [(4, length * 2, "SAME"), (3, length * 2, "SAME"), (1, length * 2, "SAME"), (2, length * 2, "VALID"), (5, length * 2 + 3, "VALID")]
    return [nn.conv2d_transpose(x, fixed(size, 2, 3, 4), [1, out, 4, 3], 2, padding) for size, out, padding in forms]


def text(words):
    return [tf.gather(tf.constant(["", "b", "héllo"]), tf.cast(words == "a", tf.int32) * 2), tf.reshape(words, [-1, 1])]


QUANTISED = ["float32", "int8"]
PROGRAMS = [
    (unary, [[2, 3, 5]], QUANTISED),
    (float_unary, [[2, 3, 5]], ["float32"]),
    (binary, [[2, 3, 5], [5], [2, 3, 5]], [*QUANTISED, "uint8"]),
    (wide, [[2, 3, 5], [5]], ["int16"]),
    (arithmetic, [[2, 3, 5], [5]], ["float32"]),
    (integers, [[2, 3, 5], [5]], ["float32"]),
    (reductions, [[2, 3, 4, 5]], QUANTISED),
    (groups, [[4, 5], np.int32([2, 0, 1, 2])], ["float32"]),
    (moves, [[2, 4, 4, 4]], ["float32", "int8"]),
    (images, [[1, 5, 6, 3]], ["float32", "int8"]),
    (convolutions, [[1, 5, 6, 8]], [*QUANTISED, "int16", "float16", "dynamic"]),
    (transposed, [[2, 3, 4, 5]], QUANTISED),
    (grouped, [[1, 5, 6, 8]], ["float32", "int8"]),
    (products, [[2, 3, 36], [2, 3, 36]], [*QUANTISED, "int16", "dynamic"]),
    (pruned, [[2, 16]], ["sparse"]),
    (volumes, [[1, 3, 4, 5, 2]], ["float32"]),
    (spectra, [[3, 6]], ["float32"]),
    (suppression, [[9, 4], np.float32([3, -5, 7, 1, 0, 8, 2, -1, 5]) / 4], ["float32"]),
    (control, [[2, 3], np.int32(3)], ["float32"]),
    (lists, [[4, 3]], ["float32"]),
    (tensorflow_ops, [[3, 3]], ["flex"]),
    (varying, [[None, None, None, 2]], ["float32", "int8"]),
    (causal, [[1, None, 1, 4]], ["int8"]),
    (dilated, [[1, None, 4]], QUANTISED),
    (upsampled, [[1, None, 2, 4]], ["int8"]),
    (text, [np.array([b"a", b"bc"], object)], ["float32"]),
]


def program(function: Callable, inputs: list, mode: str) -> dict:
    """An input is a shape, or a value."""
    is_shape = lambda it: isinstance(it, list)
    specs = [tf.TensorSpec(it, name=f"x{i}") if is_shape(it) else tf.TensorSpec(it.shape, tf.as_dtype(it.dtype), f"x{i}") for i, it in enumerate(inputs)]
    draw = lambda length: [reals(*(size or length for size in it)) if is_shape(it) else it for it in inputs]
    traced = tf.function(lambda *args: {f"y{i:02}": y for i, y in enumerate(function(*args))}, autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced.get_concrete_function(*specs)], tf.Module())
    samples = [{f"x{i}": x for i, x in enumerate(draw(5))} for _ in range(4)]
    runs = {varying: [draw(3), draw(2)], causal: [draw(12)], dilated: [draw(12)], upsampled: [draw(12)]}.get(function, [draw(1)])
    # The interpreter's own integer kernels round in several steps, and its tables have few entries.
    steps = 12 if mode == "int16" else 2 if function in (varying, causal) else 1
    return record(f"{function.__name__} {mode}", convert(converter, mode, samples), runs, 0.02 if mode == "dynamic" else 2e-5, steps)


class Counter(tf.Module):
    """Variables, in a branch and a loop too, a table, and two signatures."""

    def __init__(self) -> None:
        self.total = tf.Variable([1.0, 2.0])
        self.table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], np.int64([4, 9])), -1)

    @tf.function(input_signature=[tf.TensorSpec([2])], autograph=False)
    def add(self, x):
        before = self.total + 0
        tf.cond(x[0] > 0, lambda: self.total.assign_add(x), lambda: self.total.assign(-x))
        tf.while_loop(lambda i: i < 2, lambda i: (self.total.assign(self.total * 0.75), [i + 1])[1], [0])
        return {"before": before, "after": self.total + x}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def find(self, words):
        return {"ids": self.table.lookup(words), "size": self.table.size()}


def stateful() -> Iterator[dict]:
    with tempfile.TemporaryDirectory() as folder:
        module = Counter()
        tf.saved_model.save(module, folder, {"add": module.add, "find": module.find})
        model = tf.lite.TFLiteConverter.from_saved_model(folder).convert()
    yield record("variables", model, [[np.float32(x)] for x in ([1, 2], [-1, 3], [2, 2])], signature="add")
    yield record("table", model, [[np.array([b"b", b"c", b"a"], object)]], signature="find")


def recurrent(length: int | None, mode: str) -> dict:
    """Keras's layers, each of which becomes a WHILE. With `updates`, DYNAMIC_UPDATE_SLICE fills its lists."""
    layers = tf.keras.layers
    tf.keras.utils.set_random_seed(0)
    x = tf.keras.Input([length, 3], 1, name="x0")
    masked = layers.GRU(2, return_sequences=True)(layers.Masking()(x))
    lstm = layers.LSTM(4, return_sequences=True)(x)
    model = tf.keras.Model(x, {"stacked": layers.SimpleRNN(2, return_sequences=True)(lstm), "masked": masked, "last": layers.GRU(3)(x)})
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter._experimental_enable_dynamic_update_slice = mode == "updates"
    frames = reals(1, 12, 3) * np.float32(np.arange(12) % 5 != 3)[:, None]
    return record(f"recurrent {length or 'open'} {mode}", convert(converter, "flex" if mode == "flex" else "float32", []), [[frames]])


def makers() -> Iterator[tuple[str, Callable]]:
    for function, inputs, modes in PROGRAMS:
        for mode in modes:
            yield f"{function.__name__} {mode}", lambda: [program(function, inputs, mode)]
    yield "stateful", stateful
    for length, mode in [(12, "float32"), (None, "float32"), (None, "flex"), (None, "updates")]:
        yield f"recurrent {length} {mode}", lambda: [recurrent(length, mode)]
