"""What Keras 3's `model.export` writes for each kind of layer."""

from pathlib import Path
from typing import Any, Callable

import keras
import numpy as np
from keras import layers as L
from keras import ops
from recording import floats, record, texts

SEQUENCE, IMAGE, VOLUME, VIDEO = (2, 8, 4), (2, 8, 8, 4), (1, 4, 4, 4, 2), (1, 3, 5, 5, 2)
SENTENCES = texts([["The cat sat, on the mat!"], ["A dog; é cat"], [""]])
WORDS = texts([["a", "b"], ["zz", "c"], ["a", "a"]])
NUMBERS = np.int64([[1, 2], [0, 3], [7, 7]])


def adapted(layer: L.Layer, data: Any) -> L.Layer:
    layer.adapt(data)
    return layer


def each(*layers: Callable) -> Callable:
    return lambda *xs: [layer(*xs) for layer in layers]


def chain(first: Callable, second: Callable) -> Callable:
    return lambda x: second(first(x))


def vectorizer(**options: Any) -> L.Layer:
    return adapted(L.TextVectorization(**options), ["the cat sat on a mat", "a dog and the cat"])


ACTIVATIONS = """celu elu exponential gelu glu hard_shrink hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid
log_softmax mish relu6 selu silu soft_shrink softmax softplus softsign sparse_plus sparsemax squareplus
tanh_shrink""".split()

# Each is its inputs, as shapes or values, and what makes its layers.
MODELS: dict[str, tuple[list, Callable]] = {
    "activations": ([SEQUENCE], lambda: each(*map(L.Activation, ACTIVATIONS), L.PReLU(), L.ReLU(0.5, 0.1, 0.2))),
    "dense": ([SEQUENCE], lambda: each(
        L.Dense(3), L.EinsumDense("abc,cde->abde", (8, 2, 3), bias_axes="e"), L.TimeDistributed(L.Dense(2)),
        L.Dense(3, dtype="float64"), L.Dense(3, lora_rank=2), L.SpectralNormalization(L.Dense(2)))),
    "normalization": ([IMAGE], lambda: each(
        L.BatchNormalization(), L.LayerNormalization(), L.LayerNormalization([1, 2]), L.GroupNormalization(2),
        L.UnitNormalization(), L.RMSNormalization(), adapted(L.Normalization(), floats(*IMAGE)), L.Rescaling(2, 1))),
    "convolution-1d": ([SEQUENCE], lambda: each(
        L.Conv1D(3, 3, dilation_rate=2), L.Conv1D(4, 2, groups=2), L.Conv1DTranspose(2, 3, 2), L.DepthwiseConv1D(3),
        L.SeparableConv1D(3, 3), L.MaxPool1D(), L.AvgPool1D(3, 1, "same"), L.GlobalMaxPool1D(), L.Cropping1D(),
        L.ZeroPadding1D(), L.UpSampling1D())),
    "convolution-2d": ([IMAGE], lambda: each(
        L.Conv2D(3, 3, dilation_rate=2), L.Conv2DTranspose(2, 3, 2, "same"), L.DepthwiseConv2D(3, depth_multiplier=2),
        L.SeparableConv2D(3, 3, dilation_rate=2), L.AvgPool2D(2),
        L.Cropping2D(1), L.ZeroPadding2D(), L.UpSampling2D(),
        L.UpSampling2D(interpolation="bilinear"))),
    "convolution-3d": ([VOLUME], lambda: each(
        L.Conv3D(2, 2), L.Conv3DTranspose(2, 2, 2), L.MaxPool3D(), L.AvgPool3D(2), L.GlobalAvgPool3D(),
        L.UpSampling3D(), L.ZeroPadding3D(), L.Cropping3D())),
    "recurrent": ([SEQUENCE], lambda: each(
        L.SimpleRNN(3), L.GRU(3, reset_after=False, go_backwards=True), L.LSTM(3, unroll=True),
        chain(L.Masking(), L.Bidirectional(L.GRU(2, return_sequences=True), "sum")),
        L.RNN([L.LSTMCell(2), L.GRUCell(2)]), L.LSTM(2, dropout=0.5, recurrent_dropout=0.5))),
    "convolutional-recurrent": ([VIDEO], lambda: L.ConvLSTM2D(2, 3)),
    "attention": ([SEQUENCE, SEQUENCE], lambda: each(
        lambda *xs: L.Attention(use_scale=True)(list(xs), use_causal_mask=True),
        lambda *xs: L.AdditiveAttention()(list(xs)), L.MultiHeadAttention(2, 3), L.GroupQueryAttention(2, 4, 2))),
    "merging": ([SEQUENCE, SEQUENCE], lambda: lambda *xs: [layer(list(xs)) for layer in (
        L.Add(), L.Subtract(), L.Multiply(), L.Average(), L.Maximum(), L.Minimum(), L.Concatenate(), L.Dot(2, True))]),
    "idle-when-serving": ([IMAGE], lambda: each(
        L.Dropout(0.5), L.SpatialDropout2D(0.5), L.GaussianNoise(1), L.AlphaDropout(0.5), L.RandomFlip(),
        L.RandomRotation(0.2), L.RandomZoom(0.2), L.RandomContrast(0.2), L.RandomCrop(4, 4), L.Flatten(),
        L.Permute([3, 1, 2]), L.CenterCrop(5, 5), L.AutoContrast((-1, 1)))),
    "resizing": ([IMAGE], lambda: each(
        *(L.Resizing(5, 11, how) for how in ("nearest", "bilinear", "bicubic", "lanczos3", "lanczos5")),
        L.Resizing(3, 3, antialias=True), L.Resizing(4, 6, crop_to_aspect_ratio=True))),
    "audio": ([(2, 300)], lambda: each(
        L.MelSpectrogram(64, 32, 64, num_mel_bins=8), lambda x: L.STFTSpectrogram("magnitude", 32)(x[..., None]))),
    "embedding": ([NUMBERS], lambda: each(
        chain(L.Embedding(8, 3, mask_zero=True), L.GlobalAvgPool1D()), chain(L.Embedding(8, 3, mask_zero=True), L.LSTM(2)))),
    "categories": ([NUMBERS], lambda: each(
        *(L.CategoryEncoding(8, mode) for mode in ("one_hot", "multi_hot", "count")), L.Hashing(5),
        L.Hashing(5, salt=3), L.IntegerLookup(vocabulary=[7, 2]), L.IntegerLookup(vocabulary=[7, 2], invert=True),
        adapted(L.IntegerLookup(num_oov_indices=2, mask_token=0, output_mode="multi_hot"), [3, 3, 1]))),
    "buckets": ([(3, 2)], lambda: each(
        L.Discretization([-0.5, 0, 0.25]), adapted(L.Discretization(num_bins=3, output_mode="one_hot"), floats(20)))),
    "words": ([WORDS], lambda: each(
        L.Hashing(5, mask_value="a"), L.Hashing(7, salt=[1, 2], output_mode="count"),
        L.StringLookup(vocabulary=["a", "c"], num_oov_indices=2), L.StringLookup(vocabulary=["a", "b", "c", "zz"], num_oov_indices=0),
        adapted(L.StringLookup(output_mode="tf_idf"), WORDS[:2]),
        chain(L.StringLookup(vocabulary=["a", "c"]), L.StringLookup(vocabulary=["x", "y"], invert=True)))),
    "crossing": ([WORDS[:, :1], NUMBERS[:, :1]], lambda: lambda *xs: [
        L.HashedCrossing(11)(xs), L.HashedCrossing(5, "one_hot")(xs)]),
    "text": ([SENTENCES], lambda: each(
        vectorizer(), vectorizer(output_sequence_length=4), vectorizer(output_mode="tf_idf", ngrams=2),
        vectorizer(output_mode="multi_hot"), vectorizer(split="character", standardize="lower"))),
    "mathematics": ([SEQUENCE], lambda: each(
        ops.cumsum, ops.sort, ops.argsort, ops.tril, ops.std, ops.logsumexp, ops.erf, ops.trunc, ops.diff,
        ops.flip, ops.nan_to_num, lambda x: ops.top_k(x, 2)[0], lambda x: ops.median(x, 1), lambda x: ops.roll(x, 1, 1),
        lambda x: ops.take_along_axis(x, ops.argmax(x, 2, True), 2), lambda x: ops.repeat(x, 2, 1),
        lambda x: ops.diagonal(x, 0, 1, 2), lambda x: ops.norm(x, axis=1), lambda x: ops.digitize(x, np.float32([0, 0.5])),
        lambda x: ops.pad(x, [(0, 0), (1, 2), (0, 0)], "reflect"), lambda x: ops.trace(x, 0, 1, 2))),
}


def export(folder: Path, model: keras.Model, feeds: dict | list[dict], **options: Any) -> None:
    for weight in model.weights:
        if weight.trainable or "moving" in weight.path:
            weight.assign(floats(*weight.shape) / 2 + ("variance" in weight.path))
    model.export(str(folder / "model"), verbose=False, **options)
    record(folder, feeds)


def write(folder: Path, name: str) -> None:
    given, make = MODELS[name]
    feeds = {f"x{i}": floats(*x) if isinstance(x, tuple) else x for i, x in enumerate(given)}
    dtype_of = lambda x: "string" if x.dtype == object else x.dtype.name
    inputs = [keras.Input(x.shape[1:], dtype=dtype_of(x), name=key) for key, x in feeds.items()]
    export(folder, keras.Model(inputs if len(inputs) > 1 else inputs[0], make()(*inputs)), feeds)


def keras_stateful(folder: Path) -> None:
    first = keras.Input(batch_shape=[1, 2, 3], name="x")
    model = keras.Model(first, L.Dense(2)(L.LSTM(3, stateful=True)(first)))
    export(folder, model, [{"x": floats(1, 2, 3)} for _ in range(3)], input_signature=[keras.InputSpec("float32", (1, 2, 3), name="x")])


def keras_text(folder: Path) -> None:
    first = keras.Input([1], dtype="string", name="x")
    pooled = L.GlobalAvgPool1D()(L.Embedding(12, 2)(vectorizer(output_sequence_length=5)(first)))
    export(folder, keras.Model(first, pooled), {"x": SENTENCES})


FIXTURES = [keras_stateful, keras_text]
