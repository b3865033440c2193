"""Models that are put together with the schema, for what only older converters and other tools write."""

import base64
from typing import Any, Callable, Iterator

import flatbuffers
import numpy as np
from flatbuffers import flexbuffers
from recording import record
from tensorflow.lite.python import schema_py_generated as schema

rng = np.random.default_rng(1)


def reals(*dims: int) -> np.ndarray:
    return (rng.integers(-8, 9, dims) / 12).astype("float32")


def filled(kind: type, **fields: Any) -> Any:
    table = kind()
    vars(table).update(fields)
    return table


class Model:
    def __init__(self) -> None:
        self.model = filled(schema.ModelT, version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()])
        self.samples = []
        self.begin_subgraph()

    def begin_subgraph(self) -> None:
        self.graph = filled(schema.SubGraphT, tensors=[], operators=[], inputs=[], outputs=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape: Any, dtype: str = "float32", scale: Any = None, zero: int = 0, **fields: Any) -> int:
        scales = [] if scale is None else np.ravel(scale).tolist()
        quantization = filled(schema.QuantizationParametersT, scale=scales, zeroPoint=[zero] * len(scales)) if scales else None
        fields |= {"shape": list(shape), "type": getattr(schema.TensorType, dtype.upper()), "quantization": quantization}
        self.graph.tensors.append(filled(schema.TensorT, name=f"t{len(self.graph.tensors)}", **fields))
        return len(self.graph.tensors) - 1

    def input(self, shape: Any, *kind: Any, value: np.ndarray | None = None) -> int:
        self.samples.append(lambda: reals(*shape) if value is None else value)
        self.graph.inputs.append(self.tensor(shape, *kind))
        return self.graph.inputs[-1]

    def output(self, shape: Any, *kind: Any) -> int:
        self.graph.outputs.append(self.tensor(shape, *kind))
        return self.graph.outputs[-1]

    def constant(self, value: np.ndarray, scale: Any = None, zero: int = 0, shape: Any = None, dtype: str | None = None) -> int:
        self.model.buffers.append(filled(schema.BufferT, data=np.frombuffer(value.tobytes(), "uint8")))
        return self.tensor(shape or value.shape, dtype or value.dtype.name, scale, zero, buffer=len(self.model.buffers) - 1)

    def weights(self, *dims: int, bytes: bool = False) -> int:
        return self.constant((reals(*dims) * 120).astype("int8"), 1 / 120) if bytes else self.constant(reals(*dims))

    def state(self, shape: Any, *kind: Any) -> int:
        return self.tensor(shape, *kind, isVariable=True)

    def op(self, name: str, /, inputs: list, outputs: list, options: str = "", custom: bytes | None = None, **fields: Any) -> Any:
        code = getattr(schema.BuiltinOperator, name, schema.BuiltinOperator.CUSTOM)
        self.model.operatorCodes.append(filled(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=min(code, 127), customCode=name if custom else None))
        operator = filled(schema.OperatorT, opcodeIndex=len(self.model.operatorCodes) - 1, inputs=inputs, outputs=outputs, customOptions=list(custom) if custom else None)
        if options:
            later = "" if hasattr(schema.BuiltinOptions, options) else "2"
            setattr(operator, f"builtinOptions{later}Type", getattr(getattr(schema, f"BuiltinOptions{later}"), options))
            setattr(operator, f"builtinOptions{later}", filled(getattr(schema, f"{options}T"), **fields))
        self.graph.operators.append(operator)
        return operator

    def bytes(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def record(self, name: str, runs: int = 1, **tolerance: float) -> list[dict]:
        return [record(name, self.bytes(), [[draw() for draw in self.samples] for _ in range(runs)], **tolerance)]


TANH, RELU = 4, 1


def lstm_weights(m: Model, couples: bool = False, peeps: bool = False, projects: bool = False, bytes: bool = False) -> list[int]:
    """For 3 features and 4 cells, and 2 outputs if it projects."""
    gates = lambda *dims, **how: [-1 if couples else m.weights(*dims, **how)] + [m.weights(*dims, **how) for _ in range(3)]
    peepholes = gates(4, bytes=bytes)[:3] if peeps else [-1] * 3
    projection = [m.weights(2, 4, bytes=bytes), m.weights(2)] if projects else [-1, -1]
    return gates(4, 3, bytes=bytes) + gates(4, 2 if projects else 4, bytes=bytes) + peepholes + gates(4) + projection


def lstms(bytes: bool) -> list[dict]:
    m = Model()
    sequence, row = m.input([2, 5, 3]), m.input([2, 3])
    for plain in True, False:
        how = {"couples": not plain, "peeps": not plain, "projects": not plain, "bytes": bytes}
        width, batch = (4, 2) if plain else (2, 5)
        options = {"fusedActivationFunction": TANH, "cellClip": 0 if plain else 0.6, "projClip": 0 if plain else 0.7}
        states = lambda batch: [m.state([batch, width]), m.state([batch, 4])]
        norms = lambda: [-1] * 4 if plain else [-1] + [m.weights(4) for _ in range(3)]
        m.op("UNIDIRECTIONAL_SEQUENCE_LSTM", [sequence, *lstm_weights(m, **how), *states(batch), *norms()], [m.output([2, 5, width])], "UnidirectionalSequenceLSTMOptions", timeMajor=not plain, **options)
        m.op("LSTM", [row, *lstm_weights(m, **how), *states(2), *norms()], [m.output([2, width])], "LSTMOptions", **options)
        # The interpreter reads past its states if it merges the outputs of a batch that comes first.
        outputs = [m.output([2, 5, width]), m.output([2, 5, width])] if plain else [m.output([2, 5, 2 * width])]
        inputs = [sequence, *lstm_weights(m, **how), *lstm_weights(m, **how), *states(batch), *states(batch), *[-1] * 9]
        m.op("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, "BidirectionalSequenceLSTMOptions", mergeOutputs=not plain, timeMajor=not plain, **options)
    return m.record(f"lstm {'dynamic' if bytes else 'float32'}", 3, share=0.04 if bytes else 2e-5)


def integer_lstm() -> list[dict]:
    m = Model()
    hidden = ("int8", 1 / 128, 0)
    biases = [m.constant(rng.integers(-4000, 4000, 4).astype("int32"), 1 / 120 / 128) for _ in range(4)]
    weights = [m.weights(4, depth, bytes=True) for depth in [3] * 4 + [4] * 4]
    inputs = [m.input([2, 5, 3], "int8", 1 / 128, 9), *weights, -1, -1, -1, *biases, -1, -1, m.state([2, 4], *hidden), m.state([2, 4], "int16", 2**-12), *[-1] * 4]
    operator = m.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, [m.output([2, 5, 4], *hidden)], "UnidirectionalSequenceLSTMOptions", fusedActivationFunction=TANH)
    operator.intermediates = [m.tensor([0], "int16", 2**-12) for _ in range(4)] + [m.tensor([0], *hidden)]
    return m.record("lstm int8", 3)


def rnns(bytes: bool) -> list[dict]:
    m = Model()
    sequence, row = m.input([2, 5, 3]), m.input([2, 3])
    cell = lambda batch: [m.weights(4, 3, bytes=bytes), m.weights(4, 4, bytes=bytes), m.weights(4), m.state([batch, 4])]
    m.op("RNN", [row, *cell(2)], [m.output([2, 4])], "RNNOptions", fusedActivationFunction=RELU)
    for major in False, True:
        batch, options = 5 if major else 2, {"timeMajor": major, "fusedActivationFunction": TANH}
        m.op("UNIDIRECTIONAL_SEQUENCE_RNN", [sequence, *cell(batch)], [m.output([2, 5, 4])], "SequenceRNNOptions", **options)
        if bytes:  # The interpreter crashes on the next op with such weights.
            continue
        outputs = [m.output([2, 5, 8])] if major else [m.output([2, 5, 4]), m.output([2, 5, 4])]
        m.op("BIDIRECTIONAL_SEQUENCE_RNN", [sequence, *cell(batch), *cell(batch), -1, -1, -1], outputs, "BidirectionalSequenceRNNOptions", mergeOutputs=major, **options)
    m.op("SVDF", [row, m.weights(6, 3, bytes=bytes), m.weights(6, 4, bytes=bytes), m.weights(3), m.state([2, 24])], [m.output([2, 3])], "SVDFOptions", rank=2, fusedActivationFunction=RELU)
    return m.record(f"rnn {'dynamic' if bytes else 'float32'}", 5, share=0.04 if bytes else 2e-5)


def integer_svdf() -> list[dict]:
    m = Model()
    times, bias = m.constant((reals(6, 4) * 4096).astype("int16"), 2**-12), m.constant(np.int32([1e6, -2e6, 0]), 2**-24)
    inputs = [m.input([2, 3], "int8", 1 / 128, 5), m.weights(6, 3, bytes=True), times, bias, m.state([2, 24], "int16", 2**-12)]
    m.op("SVDF", inputs, [m.output([2, 3], "int8", 1 / 64, -3)], "SVDFOptions", rank=2, fusedActivationFunction=RELU)
    return m.record("svdf int8", 5)


def uint8() -> list[dict]:
    """The first quantisation scheme: one scale a tensor, and zero points on weights."""
    m = Model()
    x = m.input([1, 4, 4, 3], "uint8", 1 / 128, 120)
    weights = lambda *dims: m.constant(rng.integers(0, 256, dims).astype("uint8"), 1 / 128, 141)
    bias = lambda count: m.constant(rng.integers(-9000, 9000, count).astype("int32"), 2**-14)
    result = lambda *dims: m.output(dims, "uint8", 1 / 40, 100)
    window = {"strideW": 1, "strideH": 2}
    m.op("CONV_2D", [x, weights(5, 3, 3, 3), bias(5)], [result(1, 2, 4, 5)], "Conv2DOptions", fusedActivationFunction=2, **window)
    m.op("DEPTHWISE_CONV_2D", [x, weights(1, 3, 3, 6), bias(6)], [result(1, 2, 4, 6)], "DepthwiseConv2DOptions", depthMultiplier=2, **window)
    m.op("FULLY_CONNECTED", [x, weights(5, 12), bias(5)], [result(4, 5)], "FullyConnectedOptions")
    m.op("CONCATENATION", [x, weights(1, 4, 4, 1)], [result(1, 4, 4, 4)], "ConcatenationOptions", axis=-1)
    m.op("L2_NORMALIZATION", [x], [m.output([1, 4, 4, 3], "uint8", 1 / 128, 128)], "L2NormOptions")
    m.op("PRELU", [x, weights(3)], [result(1, 4, 4, 3)])
    m.op("SOFTMAX", [x], [m.output([1, 4, 4, 3], "uint8", 1 / 256, 0)], "SoftmaxOptions", beta=2.5)
    m.op("RESHAPE", [x], [m.output([6, 8], "uint8", 1 / 128, 120)], "ReshapeOptions", newShape=[6, -1])
    return m.record("uint8")


def rarities() -> list[dict]:
    m = Model()
    x, ids = m.input([1, 4, 4, 2]), m.input([3], "int32", value=np.int32([2, 0, 2]))
    m.op("L2_POOL_2D", [x], [m.output([1, 2, 4, 2])], "Pool2DOptions", strideW=1, strideH=2, filterWidth=3, filterHeight=2)
    m.op("FAKE_QUANT", [x], [m.output([1, 4, 4, 2])], "FakeQuantOptions", min=-0.31, max=0.5, numBits=4)
    m.op("GELU", [x], [m.output([1, 4, 4, 2])], "GeluOptions")
    m.op("PRELU", [x, m.weights(4, 1, 2)], [m.output([1, 4, 4, 2])])
    m.op("RELU_0_TO_1", [x], [m.output([1, 4, 4, 2])])
    m.op("LOGICAL_NOT", [m.constant(np.array([True, False]))], [m.output([2], "bool")])
    m.op("BROADCAST_TO", [ids, m.constant(np.int32([2, 3]))], [m.output([2, 3], "int32")])
    m.model.operatorCodes[-1].version = 2
    for name in "ADD", "MULTIPLY", "MAXIMUM", "MINIMUM":
        m.op(f"STABLEHLO_{name}", [x, m.weights(1, 4, 4, 2)], [m.output([1, 4, 4, 2])])
    m.op("RANK", [x], [m.output([], "int32")])
    m.op("BROADCAST_ARGS", [ids, m.constant(np.int32([1]))], [m.output([3], "int32")])
    m.op("SELECT", [m.constant(np.array([True])), x, m.weights(1, 4, 4, 2)], [m.output([1, 4, 4, 2])])
    bounds = [m.constant(np.int32(it)) for it in ([0, 1, 2, 0], [1, 2, 1, 2], [1, 1, 1, 1])]
    m.op("STRIDED_SLICE", [x, *bounds], [m.output([1, 2, 1, 2])], "StridedSliceOptions", offset=True)
    table = rng.integers(-100, 100, [3, 4]).astype("int8")
    for values in m.weights(3, 4), m.constant(table, 0.5), m.constant(table, [0.5, 2, 3]), m.constant(table, 2, dtype="uint8"):
        m.op("EMBEDDING_LOOKUP", [ids, values], [m.output([3, 4])])
    nibbles = m.constant(rng.integers(0, 256, 48).astype("uint8"), [0.1, 0.2, 0.3], shape=[3, 32], dtype="int4")
    bytes = m.input([2, 32], "int8", 1 / 128, 0)
    m.op("FULLY_CONNECTED", [bytes, nibbles, -1], [m.output([2, 3], "int8", 0.1, 0)], "FullyConnectedOptions")
    m.op("STABLEHLO_COMPOSITE", [x, m.weights(2)], [m.output([1, 4, 4, 2])], "StableHLOCompositeOptions", name="test.scale", decompositionSubgraphIndex=1, compositeAttributes=[0])
    m.begin_subgraph()
    m.graph.inputs = [m.tensor([1, 4, 4, 2]), m.tensor([2])]
    m.op("MUL", m.graph.inputs, [m.output([1, 4, 4, 2])], "MulOptions", fusedActivationFunction=RELU)
    return m.record("rarities")


def first_dynamic() -> list[dict]:
    """Signed weights that are marked as uint8."""
    m = Model()
    weights = m.constant((reals(4, 9) * 120).astype("int8"), 1 / 120, dtype="uint8")
    m.op("FULLY_CONNECTED", [m.input([2, 9]), weights, m.weights(4)], [m.output([2, 4])], "FullyConnectedOptions")
    return m.record("dynamic as bytes", share=0.02)


def audio() -> list[dict]:
    m = Model()
    spectra = m.output([1, 3, 65])
    m.op("AudioSpectrogram", [m.input([200, 1])], [spectra], custom=flexbuffers.Dumps({"window_size": 100, "stride": 50, "magnitude_squared": True}))
    options = {"upper_frequency_limit": 4000.0, "lower_frequency_limit": 20.0, "filterbank_channel_count": 8, "dct_coefficient_count": 5}
    m.op("Mfcc", [spectra, m.constant(np.int32([16000]))], [m.output([1, 3, 5])], custom=flexbuffers.Dumps(options))
    return m.record("audio")


def buffers_after_the_end() -> list[dict]:
    m = Model()
    weights = reals(4, 3)
    m.op("FULLY_CONNECTED", [m.input([2, 3]), m.constant(weights), -1], [m.output([2, 4])], "FullyConnectedOptions")
    m.model.buffers[1] = filled(schema.BufferT, offset=1024, size=weights.nbytes)
    return [record("buffers after the end", m.bytes().ljust(1024, b"\0") + weights.tobytes(), [[reals(2, 3)]])]


def detection(by_class: bool) -> list[dict]:
    m = Model()
    anchors = np.concatenate([rng.random([30, 2]), rng.random([30, 2]) / 2 + 0.3], 1).astype("float32")
    scores = (rng.permutation(120).reshape(1, 30, 4) / 120).astype("float32")
    inputs = [m.input([1, 30, 4]), m.input([1, 30, 4], value=scores), m.constant(anchors)]
    options = {"max_detections": 6, "max_classes_per_detection": 1, "detections_per_class": 3, "num_classes": 3, "use_regular_nms": by_class, "nms_score_threshold": 0.4, "nms_iou_threshold": 0.3, "y_scale": 10.0, "x_scale": 9.0, "h_scale": 5.0, "w_scale": 4.0}
    m.op("TFLite_Detection_PostProcess", inputs, [m.output([]) for _ in range(4)], custom=flexbuffers.Dumps(options))
    return m.record(f"detection {'by class' if by_class else 'once'}")


def mediapipe() -> list[dict]:
    """The interpreter lacks these ops, so the answers are those of the builtins that they stand for."""
    filter, bias = reals(3, 2, 2, 2), reals(3)
    builtin, custom = Model(), Model()
    x, pooled = builtin.input([1, 4, 6, 2]), builtin.output([1, 2, 3, 2])
    builtin.op("MAX_POOL_2D", [x], [pooled], "Pool2DOptions", strideW=2, strideH=2, filterWidth=2, filterHeight=2)
    enlarged, is_largest = builtin.tensor([1, 4, 6, 2]), builtin.tensor([1, 4, 6, 2], "bool")
    unpooled, convolved = builtin.output([1, 4, 6, 2]), builtin.output([1, 8, 12, 3])
    builtin.op("RESIZE_NEAREST_NEIGHBOR", [pooled, builtin.constant(np.int32([4, 6]))], [enlarged], "ResizeNearestNeighborOptions")
    builtin.op("EQUAL", [x, enlarged], [is_largest])
    builtin.op("SELECT_V2", [is_largest, x, builtin.constant(np.float32([0]))], [unpooled])
    builtin.op("TRANSPOSE_CONV", [builtin.constant(np.int32([1, 8, 12, 3])), builtin.constant(filter), x, builtin.constant(bias)], [convolved], "TransposeConvOptions", strideW=2, strideH=2)
    x, pooled, places, _ = custom.input([1, 4, 6, 2]), custom.output([1, 2, 3, 2]), custom.tensor([1, 2, 3, 2]), custom.tensor([])
    pool = np.int32([1, 2, 2, 2, 2, 0, 0, 0, 0, 0]).tobytes()
    custom.op("MaxPoolingWithArgmax2D", [x], [pooled, places], custom=pool)
    unpooled, convolved = custom.output([1, 4, 6, 2]), custom.output([1, 8, 12, 3])
    custom.op("MaxUnpooling2D", [pooled, places], [unpooled], custom=pool)
    custom.op("Convolution2DTransposeBias", [x, custom.constant(filter), custom.constant(bias)], [convolved], custom=np.int32([1, 2, 2]).tobytes())
    distinct = (rng.permutation(48).reshape(1, 4, 6, 2) - 30).astype("float32")
    return [record("mediapipe", builtin.bytes(), [[distinct]]) | {"model": encoded(custom)}]


def encoded(m: Model) -> str:
    return base64.b64encode(m.bytes()).decode()


def unanswered() -> list[dict]:
    """Models that tests look at in their own ways."""
    lacking, drawing = Model(), Model()
    x = lacking.input([2])
    lacking.op("NEG", [x], [lacking.output([2])])
    lacking.op("SKIP_GRAM", [x], [lacking.output([2])])
    lacking.op("Relu", [x], [lacking.output([2])], custom=b"\0")
    lacking.op("ADD", [x, x], [lacking.output([2])], "AddOptions", fusedActivationFunction=5)
    shape = drawing.constant(np.int32([1, 500]))
    for name in "RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL":
        drawing.op(name, [shape], [drawing.output([1, 500])], "RandomOptions", seed=1, seed2=2)
    logits = drawing.constant(np.log(np.float32([[1, 3]])))
    drawing.op("MULTINOMIAL", [logits, drawing.constant(np.array(500, "int32"))], [drawing.output([1, 500], "int32")], "RandomOptions")
    return [{"name": name, "model": encoded(m), "runs": []} for name, m in (("unsupported", lacking), ("random", drawing))]


def makers() -> Iterator[tuple[str, Callable]]:
    for function in lstms, rnns, detection:
        for choice in False, True:
            yield f"{function.__name__} {choice}", lambda: function(choice)
    for function in integer_lstm, integer_svdf, uint8, rarities, first_dynamic, audio, buffers_after_the_end, mediapipe, unanswered:
        yield function.__name__, function
