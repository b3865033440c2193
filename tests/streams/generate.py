"""Freezes small sequence models with real TensorFlow and Keras, and records what they compute.

    make stream-fixtures

Each model takes a batch of any size and any length, with time on axis 1. cases.json.gz holds its
GraphDef, and its outputs for two inputs of different lengths.
"""

import base64
import gzip
import json
import os
from pathlib import Path

os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3", CUDA_VISIBLE_DEVICES="")

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

v1 = tf.compat.v1
rng = np.random.default_rng(17)
cases: dict[str, dict] = {}


def floats(*shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).astype(np.float32)


def with_gaps(*shape: int) -> np.ndarray:
    """Some frames are all zeros, the first of them among those."""
    kept = rng.random(shape[:2]) > 0.3
    kept[0, 0] = False
    return floats(*shape) * kept[..., None]


def tokens(*shape: int) -> np.ndarray:
    return rng.integers(0, 4, shape).astype(np.int32)


def packed(data: bytes) -> str:
    return base64.b64encode(data).decode()


def tensor(value: np.ndarray) -> list:
    return [str(value.dtype), value.shape, packed(np.ascontiguousarray(value).tobytes())]


def record(name: str, graph_def, fetches: list[str], inputs: list[np.ndarray], **details) -> None:
    graph_def.ClearField("debug_info")
    with v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph_def, name="")
        runs = [[tensor(x), *map(tensor, session.run(fetches, {"x:0": x}))] for x in inputs]
    saved = packed(graph_def.SerializeToString(deterministic=True))
    cases[name] = {"graph": saved, "fetches": fetches, "runs": runs} | details


def freeze(name: str, body, frame=(3,), lengths=(12, 7), make=floats, lower=False, **details) -> None:
    """`lower` turns While into Switch and Merge. `details` may declare a `batch` or a `length`."""
    batch, length = details.pop("batch", None), details.pop("length", None)
    inputs = [make(batch or 2 - i, length or n, *frame) for i, n in enumerate(lengths)]
    spec = tf.TensorSpec([batch, length, *frame], inputs[0].dtype, "x")
    concrete = tf.function(body, autograph=False).get_concrete_function(spec)
    frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=lower)
    record(name, frozen.graph.as_graph_def(), [y.name for y in frozen.outputs], inputs, **details)


def stack(name: str, *steps, frame=(3,), dtype="float32", **options) -> None:
    keras.utils.set_random_seed(17)
    y = x = keras.Input([options.get("length"), *frame], options.get("batch"), dtype)
    for step in steps:
        y = step(y)
    model = keras.Model(x, y)
    for weight in model.weights:
        if "seed" not in weight.path:
            values = floats(*weight.shape) / 2
            weight.assign(values + 1 if "variance" in weight.path else values)
    freeze(name, lambda x: model(x, training=False), frame, **options)


def recurrent() -> None:
    whole = {"return_sequences": True}
    for style, lower in ("", False), ("-lowered", True):
        stack(f"lstm{style}", layers.LSTM(4, **whole), layers.Dense(2), lower=lower)
        masked = layers.Masking(), layers.GRU(4, **whole), layers.LSTM(3, **whole)
        stack(f"masked{style}", *masked, make=with_gaps, lower=lower)
        stack(f"last-state{style}", layers.SimpleRNN(4, **whole), layers.GRU(3), layers.Dense(2), lower=lower)
    stack("gru-reset-before", layers.GRU(4, reset_after=False, **whole))
    stack("lstm-fixed-length", layers.LSTM(4, **whole), batch=1, length=9)
    stack("lstm-with-states", layers.LSTM(4, return_state=True, **whole))
    stack("stacked-cells", layers.RNN([layers.LSTMCell(4), layers.GRUCell(3)], **whole))
    embedding = layers.Embedding(4, 3, mask_zero=True)
    stack("embedded", embedding, layers.LSTM(4), frame=(), dtype="int32", make=tokens)
    stack("conv-lstm", layers.ConvLSTM2D(2, 3, padding="same", **whole), frame=(4, 3, 1))
    stack("conv-lstm-1d", layers.ConvLSTM1D(2, 2), frame=(4, 2))
    stack("strided-gru", layers.Conv1D(4, 3, 2), layers.GRU(3, **whole))
    stack("backward", layers.Bidirectional(layers.GRU(2, **whole)), refused="backwards")


def scans() -> None:
    mixing = floats(3, 3)

    def over_time(x):
        def step(state, row):
            return tf.tanh(row @ mixing + state[0]), state[1] + tf.reduce_max(row, 1)

        rows = tf.transpose(x, [1, 0, 2])
        start = tf.zeros([tf.shape(x)[0], 3]), tf.zeros([tf.shape(x)[0]])
        mixed, total = tf.scan(step, rows, start)
        return tf.transpose(mixed, [1, 0, 2]), tf.transpose(total)

    def indexed(x):
        def step(t, level, levels):
            level = level * 0.5 + x[:, t] * tf.cast(t % 3, tf.float32)
            return t + 1, level, levels.write(t, level)

        length = tf.shape(x)[1]
        start = 0, tf.zeros([tf.shape(x)[0], 3]), tf.TensorArray(tf.float32, length)
        _, last, levels = tf.while_loop(lambda t, *_: t < length, step, start)
        return tf.transpose(levels.stack(), [1, 0, 2]), last

    def mapped(x):
        return tf.transpose(tf.map_fn(tf.nn.softmax, tf.transpose(x, [1, 0, 2])), [1, 0, 2])

    def seeded_by_first(x):
        return tf.transpose(tf.scan(lambda a, b: a * 0.5 + b, tf.transpose(x, [1, 0, 2])), [1, 0, 2])

    def backward(x):
        rows = tf.transpose(x, [1, 0, 2])
        return tf.scan(lambda a, b: a * 0.5 + b, rows, tf.zeros([tf.shape(x)[0], 3]), reverse=True)

    freeze("scan", over_time)
    freeze("scan-lowered", over_time, lower=True)
    freeze("indexed-loop", indexed)
    freeze("indexed-loop-fixed-length", indexed, batch=1, length=6)
    freeze("map", mapped)
    freeze("scan-from-first", seeded_by_first)
    freeze("scan-backward", backward, refused="loop")
    v1.disable_control_flow_v2()
    with tf.Graph().as_default() as graph:
        fetches = [y.name for y in over_time(v1.placeholder(tf.float32, [None, None, 3], "x"))]
    v1.enable_control_flow_v2()
    record("scan-tensor-arrays", graph.as_graph_def(), fetches, [floats(2, 12, 3), floats(1, 7, 3)])


def spectral() -> None:
    signal = tf.signal
    audio = {"frame": (), "lengths": (150, 101)}

    def mfcc(x):
        mel = signal.linear_to_mel_weight_matrix(6, 17, 8000, 100, 3800)
        energies = tf.tensordot(tf.abs(signal.stft(x, 24, 10, 32)), mel, 1)
        return signal.mfccs_from_log_mel_spectrograms(tf.math.log(energies + 1e-3))[..., :4]

    def round_trip(x):
        spectra = signal.stft(x, 16, 4)
        gains = tf.complex(tf.sigmoid(tf.abs(spectra)), 0.0)
        return signal.inverse_stft(spectra * gains, 16, 4, window_fn=signal.inverse_stft_window_fn(4))

    freeze("frame", lambda x: signal.frame(x, 12, 8), **audio)
    freeze("frame-coprime", lambda x: signal.frame(x, 7, 3), **audio)
    freeze("frame-with-gaps", lambda x: signal.frame(x, 4, 6), **audio)
    freeze("frame-padded", lambda x: signal.frame(x, 12, 8, pad_end=True, pad_value=2), **audio)
    freeze("frame-channels", lambda x: signal.frame(x, 4, 2, axis=1))
    freeze("frame-fixed-length", lambda x: signal.frame(x, 12, 8), (), batch=1, length=70)
    freeze("stft", lambda x: signal.stft(x, 16, 6), **audio)
    freeze("stft-padded", lambda x: tf.abs(signal.stft(x, 16, 4, pad_end=True)), **audio)
    freeze("mfcc", mfcc, **audio)
    freeze("overlap-and-add", lambda x: signal.overlap_and_add(x, 3), (8,))
    freeze("overlap-and-add-abutting", lambda x: signal.overlap_and_add(x, 4), (4,))
    freeze("overlap-and-add-fixed-length", lambda x: signal.overlap_and_add(x, 2), (6,), batch=1, length=9)
    freeze("inverse-stft", round_trip, **audio)


def local() -> None:
    def mirrored(mode: str):
        return lambda x: tf.pad(x, [[0, 0], [3, 2], [1, 0]], mode)

    def merged(x):
        shape = tf.shape(x)
        rows = tf.tanh(tf.reshape(x, [-1, 3]) @ floats(3, 2))
        return tf.reshape(rows, [shape[0], shape[1], 2])

    def vectorized(x):
        rows, weights = tf.transpose(x, [1, 0, 2, 3]), floats(2, 2, 2)
        mapped = tf.vectorized_map(lambda t: tf.nn.conv1d(rows[t], weights, 1, "VALID"), tf.range(tf.shape(x)[1]))
        return tf.transpose(mapped, [1, 0, 2, 3])

    def shuffled(x):
        return tf.reshape(tf.reshape(x, [tf.shape(x)[0], -1, 2]) * [1.0, 2.0], [tf.shape(x)[0], -1, 8])

    for size, stride, padding in (4, 2, "same"), (3, 2, "valid"), (2, 3, "same"), (2, 3, "valid"), (5, 1, "same"):
        stack(f"transposed-{size}-{stride}-{padding}", layers.Conv1DTranspose(2, size, stride, padding))
    stack("transposed-2d", layers.Conv2DTranspose(2, 3, 2, "same"), frame=(3, 2))
    stack("transposed-fixed-length", layers.Conv1DTranspose(2, 4, 2, "same"), batch=1, length=6)
    stack("upsampled", layers.MaxPool1D(2), layers.UpSampling1D(3), layers.Conv1D(2, 3, padding="same"))
    stack("upsampled-fixed-length", layers.UpSampling1D(2), batch=1, length=6)
    stack("upsampled-2d", layers.UpSampling2D((2, 3)), frame=(2, 2))
    freeze("resized", lambda x: tf.image.resize(x, [tf.shape(x)[1] * 3, 4], "nearest"), (2, 2))
    stack("distributed", layers.TimeDistributed(layers.Dense(2)))
    freeze("vectorized", vectorized, (4, 2))
    stack("distributed-fixed-length", layers.TimeDistributed(layers.Dense(2)), batch=1, length=5)
    stack("normalized", layers.LayerNormalization(), layers.BatchNormalization(), layers.Dense(2, "gelu"))
    stack("averaged", layers.Conv1D(2, 3, padding="causal"), layers.GlobalAveragePooling1D())
    freeze("repeated", lambda x: tf.repeat(x, 3, axis=1))
    freeze("reflected", mirrored("REFLECT"))
    freeze("symmetric", mirrored("SYMMETRIC"))
    freeze("merged-with-batch", merged)
    freeze("shuffled", shuffled, (4,), (12, 6))
    attention = layers.MultiHeadAttention(1, 2)
    stack("attention", lambda x: attention(x, x, use_causal_mask=True), refused="every other")


def spelled_out() -> None:
    def joined(x):
        zeros = tf.zeros([tf.shape(x)[0], 2, 3])
        return tf.concat([zeros + 0.5, zeros, x, zeros], 1), tf.concat([tf.ones([1, 3, 3]), x], 1)

    def edges(x):
        length = tf.shape(x)[1]
        tiled = tf.concat([tf.tile(x[:, :1], [1, 4, 1]), x[:, :1], x, x[:, -1:]], 1)
        return tiled, tf.gather(x, tf.clip_by_value(tf.range(-6, length + 3), 0, length - 1), axis=1)

    def emphasised(x):
        return tf.concat([x[..., :1], x[..., 1:] - 0.97 * x[..., :-1]], -1)

    def delayed(x):
        zeros = tf.zeros_like(x[:, :1])
        return tf.concat([zeros, x], 1), x - tf.concat([zeros, x[:, :-1]], 1)

    def positions(x):
        length = tf.shape(x)[1]
        angles = tf.cast(tf.range(length), tf.float32)[:, None] * [1.0, 0.1, 0.01]
        return x + tf.sin(angles), tf.cumsum(x, 1) / tf.range(1, length + 1, dtype=tf.float32)[:, None]

    def bilinear(x):
        length = tf.shape(x)[1]
        return tf.image.resize(x, [length * 4, 6]), v1.image.resize_bilinear(x, [length * 4, 3])

    freeze("joined-with-constants", joined, batch=1)
    freeze("repeated-edges", edges, lengths=(7, 1))
    freeze("pre-emphasis", emphasised, (), (9, 1))
    freeze("delayed", delayed, lengths=(6, 1))
    freeze("filled", lambda x: tf.cumsum(x, 1) / tf.cumsum(tf.fill(tf.shape(x), 2.0), 1))
    freeze("positions", positions)
    freeze("bilinear", bilinear, (3, 2), (5, 1))
    freeze("bilinear-by-three", lambda x: tf.image.resize(x, [tf.shape(x)[1] * 3, 2]), (2, 2), refused="not local")
    freeze("joined-with-second", lambda x: tf.concat([x[:, 1:2], x], 1), refused="different rates")
    freeze("joined-with-varied", lambda x: tf.concat([floats(1, 2, 3), x], 1), batch=1, refused="not local")


if __name__ == "__main__":
    for group in recurrent, scans, spectral, local, spelled_out:
        group()
    target = Path(__file__).parent / "cases.json.gz"
    target.write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
