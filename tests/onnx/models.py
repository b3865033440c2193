"""The cases of generate.py, in ONNX's text form. They add to ONNX's node tests what those lack:
constant arguments, old opsets, channels, combinations, and ONNX Runtime's own ops."""
from dataclasses import dataclass

import numpy as np

random = np.random.default_rng(0)
CASES = []


@dataclass
class Case:
    name: str
    nodes: str
    inputs: dict
    constants: dict
    opset: int
    functions: str
    opens: bool
    notes: dict


def floats(*shape):
    """Eighths, which compress well."""
    return (random.integers(-12, 13, shape) / 8).astype(np.float32)


def levels(dtype, *shape):
    """Of 7 bits where they are signed, since some of ONNX Runtime's kernels saturate with 8."""
    return random.integers(*((-64, 64) if dtype == np.int8 else (0, 256)), shape).astype(dtype)


def array_of(value):
    if isinstance(value, tuple):
        return floats(*value)
    array = np.asarray(value)
    return array.astype(np.float32) if isinstance(value, (list, float)) and array.dtype == np.float64 else array


def case(nodes, inputs, opset=18, functions="", opens=True, notes=None, **constants):
    """A tuple is the shape of random floats, and alone it is that of x. The outputs are y, y1, ..."""
    inputs = inputs if isinstance(inputs, dict) else {"x": inputs}
    arrays = lambda values: {name: array_of(value) for name, value in values.items()}
    name = f"{len(CASES)} {' '.join(nodes.split())[:90]}"
    CASES.append(Case(name, nodes.replace("ms.", "com.microsoft."), arrays(inputs), arrays(constants), opset, functions, opens, notes or {}))


IMAGE, SEQUENCE, VOLUME = (2, 4, 6, 5), (2, 4, 11), (1, 2, 4, 5, 3)
STREAMS = {"streams": 2}

# ---- Convolutions ----
for attrs, weights in [
    ("pads = [1, 0, 2, 1]", (6, 4, 3, 2)), ("strides = [2, 1], dilations = [1, 2]", (3, 4, 3, 2)),
    ("group = 2, pads = [1, 1, 1, 1]", (6, 2, 3, 3)), ("group = 4, strides = [2, 2]", (8, 1, 2, 2)),
    ('auto_pad = "SAME_UPPER", strides = [2, 3]', (2, 4, 3, 4)), ('auto_pad = "SAME_LOWER"', (2, 4, 2, 4)),
]:
    case(f"c = Conv<{attrs}>(x, w, b) y = Relu(c)", IMAGE, w=weights, b=weights[:1])
case('y = Conv<auto_pad = "SAME_LOWER", strides = [2, 2]>(x, w)', IMAGE, opens=False, w=(2, 4, 3, 2))
case("y = Conv(x, w, b)", {"x": IMAGE, "w": (3, 4, 2, 2), "b": (3,)}, opens=False)
case("y = Conv<pads = [4, 0], dilations = [2]>(x, w, b)", SEQUENCE, notes=STREAMS, w=(3, 4, 3), b=(3,))
case("y = Conv<pads = [1, 0, 1, 0, 1, 1], strides = [1, 2, 1]>(x, w, b)", VOLUME, w=(3, 2, 2, 2, 3), b=(3,))
for attrs, weights, channels in [
    ("strides = [2, 2], pads = [1, 1, 1, 1], output_padding = [1, 1]", (4, 3, 3, 3), 3),
    ("strides = [2, 3], output_padding = [1, 2]", (4, 2, 2, 4), 2),
    ("pads = [4, 0, 1, 3], dilations = [2, 1]", (4, 3, 3, 3), 3),
    ("group = 2, strides = [1, 2], pads = [0, 2, 0, 2]", (4, 3, 1, 5), 6),
    ("group = 4, strides = [3, 2], pads = [4, 1, 2, 0], dilations = [2, 3], output_padding = [2, 0]", (4, 1, 4, 2), 4),
    ("group = 2, strides = [3, 3]", (4, 1, 2, 1), 2),
    ('auto_pad = "SAME_UPPER", strides = [2, 2]', (4, 2, 3, 4), 2),
    ('auto_pad = "SAME_LOWER", strides = [2, 2]', (4, 2, 3, 5), 2),
]:
    case(f"y = ConvTranspose<{attrs}>(x, w, b)", IMAGE, w=weights, b=(channels,))
case("y = ConvTranspose<strides = [2, 2], output_shape = [12, 10]>(x, w)", IMAGE, opens=False, w=(4, 2, 3, 5))
case("y = ConvTranspose<strides = [4], pads = [2, 2]>(x, w, b)", SEQUENCE, notes=STREAMS, w=(4, 3, 8), b=(3,))
case("y = ConvTranspose<strides = [2, 1, 2], pads = [1, 0, 0, 0, 1, 1]>(x, w)", VOLUME, w=(2, 2, 3, 2, 2))

# ---- Pools ----
for attrs in [
    "kernel_shape = [3, 2], strides = [2, 2], ceil_mode = 1", "kernel_shape = [3, 3], pads = [1, 1, 1, 1]",
    "kernel_shape = [3, 3], strides = [2, 3], pads = [1, 1, 1, 1], ceil_mode = 1",
    "kernel_shape = [2, 2], dilations = [2, 3], pads = [1, 0, 0, 1]",
]:
    case(f"y = MaxPool<{attrs}>(x) y1 = AveragePool<{attrs}>(x) y2 = AveragePool<{attrs}, count_include_pad = 1>(x)", IMAGE, 19)
for attrs in 'kernel_shape = [3, 2], strides = [2, 2], auto_pad = "SAME_UPPER"', "kernel_shape = [3, 3], strides = [2, 3], pads = [1, 0, 1, 2], ceil_mode = 1":
    case(f"y = MaxPool<{attrs}>(x) y1 = AveragePool<{attrs}>(x)", IMAGE, 19)
case("y = MaxPool<kernel_shape = [3], pads = [2, 0]>(x) y1 = AveragePool<kernel_shape = [4], strides = [2], pads = [1, 2]>(x)", SEQUENCE, notes=STREAMS)
case("y = MaxPool<kernel_shape = [2, 2, 2], strides = [2, 2, 1]>(x) y1 = AveragePool<kernel_shape = [2, 3, 2], pads = [1, 1, 0, 0, 1, 0]>(x)", VOLUME)
case("p, y1 = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x) y = MaxUnpool<kernel_shape = [2, 2], strides = [2, 2]>(p, y1)", (2, 3, 4, 6))
case("y = GlobalAveragePool(x) y1 = GlobalMaxPool(x) y2 = GlobalLpPool<p = 3>(x) y3 = LpPool<kernel_shape = [2, 2]>(x)", IMAGE)

# ---- Moving elements ----
case("a = Mul(x, c) b = Add(a, r) s = Sub(z, b) m = Less(s, x) y = Where(m, s, c) y1 = PRelu(x, c)", {"x": IMAGE, "z": (2, 1, 6, 5)}, c=(4, 1, 1), r=(5,))
case("y = Add(x, z) y1 = Sum(x, x, c) y2 = Pow(x, two) y3 = Clip(x, , two)", {"x": SEQUENCE, "z": (3, 1, 4, 1)}, c=(11,), two=2.0)
case("y = Concat<axis = 1>(x, z, c) y1 = Concat<axis = -1>(x, x)", {"x": IMAGE, "z": (2, 1, 6, 5)}, c=(2, 2, 6, 5))
case("y, y1 = Split<axis = 1>(x, s) y2, y3 = Split<axis = -1, num_outputs = 2>(x)", IMAGE, s=[1, 3])
case("y, y1 = Split<axis = 2, split = [4, 2]>(x) y2, y3 = Split<axis = 1>(x)", IMAGE, 11)
case("y = Slice(x, b, e, a, s)", IMAGE, b=[-1, 1], e=[-(2**63) + 1, 2**63 - 1], a=[-1, 1], s=[-2, 2])
case("y = Slice<starts = [1, -3], ends = [9, -1], axes = [1, 2]>(x) y1 = Slice<starts = [1], ends = [1]>(x)", IMAGE, 9)
for mode in "constant", "reflect", "edge", "wrap":
    case(f'y = Pad<mode = "{mode}">(x, p, v) y1 = Pad<mode = "{mode}">(x, q, , a)', IMAGE, 19, p=[0, 1, 2, 0, 0, 0, 1, 3], v=1.5, q=[1, 2, 0, 1], a=[-1, 1])
case("y = Pad<pads = [0, 0, -1, 2, 0, -2, 1, -1], value = 2.0>(x)", IMAGE, 7)
case("y = Pad(x, p)", {"x": IMAGE, "p": [0, 0, -1, 2, 0, -2, 1, -1]})
case("y = Gather<axis = 1>(x, i) y1 = Gather<axis = -1>(x, j) y2 = Gather<axis = 2>(x, k)", {"x": IMAGE, "k": [[0, -1], [2, 2]]}, i=-1, j=[4, -5, 1])
case("u = Unsqueeze(x, a) y = Relu(u) y1 = Squeeze(y, b) y2 = Flatten<axis = 2>(x) y3 = Flatten<axis = 0>(x)", IMAGE, a=[-1, 2], b=[2])
case("u = Unsqueeze<axes = [0, 3]>(x) y = Squeeze<axes = [0]>(u) y1 = Shape(u) y2 = Size(u)", IMAGE, 9)
case("y = Reshape(x, s) y1 = Tile(x, t) m = ReduceMax(x, a) y2 = Expand(m, e)", IMAGE, s=[0, 2, -1, 0], t=[1, 2, 1, 2], a=[2], e=[2, 1, 1, 3, 1])
case("a = Reshape(x, s) t = Transpose<perm = [0, 2, 1, 3, 4]>(a) h = Shape(x) r = Reshape(t, h) y = Conv(r, w)", IMAGE, s=[0, 2, 2, 6, 5], w=(2, 4, 1, 1))
case("r = Reshape(x, s) y = Transpose<perm = [0, 2, 1]>(r) q = Reshape(x, t) y1 = Transpose<perm = [1, 0, 2]>(q)", IMAGE, s=[0, 0, -1], t=[2, 24, 5])
case('y = DepthToSpace<blocksize = 2>(x) y1 = DepthToSpace<blocksize = 2, mode = "CRD">(x) y2 = SpaceToDepth<blocksize = 2>(x)', (2, 8, 2, 4))
case("y = ScatterND(x, i, u) y1 = GatherND<batch_dims = 1>(x, i)", SEQUENCE, i=[[1, -1], [0, 2]], u=(2, 11))
case("y = ScatterND(x, i, u) y1 = ScatterND(x, j, v)", SEQUENCE, i=np.moveaxis(np.mgrid[1:2, 0:4:3, 2:9:2], 0, -1), u=(1, 2, 4), j=[[1]], v=(1, 4, 11))
case("y = Range(a, b, c) y1 = Range(b, a, c)", {"a": 5, "b": 1}, c=-2)
case("s = SplitToSequence<axis = 1, keepdims = 0>(x) a = SequenceAt(s, i) e = SequenceErase(s, i) n = SequenceInsert(e, a) "
     "y = ConcatFromSequence<axis = -1, new_axis = 1>(n) y1 = SequenceLength(e)", SEQUENCE, opens=False, i=-3)

# ---- Reductions, products and normalisations ----
for op in "Sum", "Mean", "Max", "Prod", "L2", "LogSumExp":
    case(f"y = Reduce{op}<axes = [1, -1], keepdims = 0>(x) y1 = Reduce{op}<axes = [2]>(x)", IMAGE, 11)
case("y = ArgMax<axis = 1>(x) y1 = ArgMin<axis = -2, keepdims = 0, select_last_index = 1>(x) y2, y3 = TopK<axis = 1, largest = 0>(x, k)", IMAGE, k=[2])
for opset in 11, 13:
    case("y = Softmax<axis = 1>(x) y1 = LogSoftmax(x) y2 = Hardmax<axis = 2>(x)", IMAGE, opset)
case("y = BatchNormalization(x, s, b, m, v) y1 = InstanceNormalization(x, s, b) y2 = LRN<size = 3>(x)", IMAGE, 9, s=(4,), b=(4,), m=(4,), v=[0.5, 1, 2, 3])
case("y = GroupNormalization<num_groups = 2>(x, s, b) y1 = LayerNormalization<axis = 2>(x, t) y2 = LpNormalization<axis = 1>(x)", IMAGE, 21, s=(4,), b=(4,), t=(6, 5))
case("y = MatMul(x, w) y1 = MatMul(v, x) t = Transpose<perm = [0, 2, 1]>(x) y2 = MatMul(t, x) y3 = MatMul(t, v)", SEQUENCE, w=(11, 3), v=(4,))
case('y = Einsum<equation = "bct, dc">(x, w) y1 = CumSum<reverse = 1>(x, a)', SEQUENCE, w=(3, 4), a=1)
case("h = Cast<to = 10>(x) c = Conv(h, w) r = HardSwish(c) y = Cast<to = 1>(r)", IMAGE, notes={"atol": 0.02}, w=floats(2, 4, 1, 1).astype(np.float16))

# ---- Resizing ----
for mode, coordinates, more in [
    ("nearest", "asymmetric", ', nearest_mode = "floor"'), ("nearest", "half_pixel", ""), ("nearest", "align_corners", ""),
    ("linear", "half_pixel", ""), ("linear", "pytorch_half_pixel", ""), ("linear", "align_corners", ""), ("linear", "asymmetric", ""),
    ("cubic", "half_pixel", ", cubic_coeff_a = -0.5"), ("linear", "half_pixel", ", antialias = 1"),
]:
    resize = f'Resize<mode = "{mode}", coordinate_transformation_mode = "{coordinates}"{more}>'
    case(f"y = {resize}(x, , a) y1 = {resize}(x, , b) y2 = {resize}(x, , , s)", (1, 5, 6, 5), a=[1.0, 1, 2, 3], b=[1, 1, 0.6, 1.5], s=[1, 5, 1, 7])
case('y = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 1.5]>(x) y1 = Upsample<scales = [1.0, 1.0, 2.0, 1.5]>(x)', IMAGE, 7)
case("y = Resize(x, s)", IMAGE, 10, s=[1, 1, 0.6, 2.0])
case("y = Resize(x, , s)", SEQUENCE, notes=STREAMS, s=[1.0, 1, 3])
for attrs in 'padding_mode = "reflection"', 'mode = "bicubic", padding_mode = "border", align_corners = 1', 'mode = "nearest"':
    case(f"y = GridSample<{attrs}>(x, g)", {"x": IMAGE, "g": floats(2, 3, 2, 2) * np.float32(1.37)})
case('y = RoiAlign<output_height = 2, output_width = 3>(x, r, i) y1 = RoiAlign<mode = "max", sampling_ratio = 2, spatial_scale = 0.5>(x, r, i)',
     IMAGE, r=[[0, 1, 4.5, 5], [-3, 2, 9, 3]], i=[1, 0])
case("y = STFT(x, s, w) y1 = DFT<onesided = 1>(x, n)", (2, 20, 1), opens=False, s=3, w=(8,), n=32)

# ---- Recurrence and control flow ----
STEPS = (5, 2, 3)
for op, gates, states in ("RNN", 1, "y1"), ("GRU", 3, "y1"), ("LSTM", 4, "y1, y2"):
    weights = lambda n: dict(w=(n, 4 * gates, 3), r=floats(n, 4 * gates, 4) / 2, b=(n, 8 * gates))
    case(f"y = {op}<hidden_size = 4>(x, w, r, b)", STEPS, notes={"streams": 0}, **weights(1))
    case(f"y, {states} = {op}<hidden_size = 4>(x, w, r, b, , h)", {"x": (1, 2, 3), "h": (1, 2, 4)}, **weights(1))
    case(f'y, {states} = {op}<hidden_size = 4, direction = "bidirectional", clip = 1.5>(x, w, r, b, n)',
         {"x": STEPS, "n": np.int32([3, 5])}, **weights(2))
for units in 4, 7:
    case(f'y, y1 = GRU<hidden_size = {units}, linear_before_reset = 1, direction = "reverse">(x, w, r, b)', STEPS,
         w=(1, 3 * units, 3), r=(1, 3 * units, units), b=(1, 6 * units))
case('y = LSTM<hidden_size = 4, activations = ["HardSigmoid", "LeakyRelu", "Softsign"], activation_alpha = [0.3, 0.1], activation_beta = [0.4]>(x, w, r, , , , , p)',
     STEPS, w=(1, 16, 3), r=(1, 16, 4), p=(1, 12))
for truth in True, False:
    case("""r = Relu(x) y, y1 = If(c) <
              then_branch = a () => (a1, a2) { a1 = Conv(r, w) a2 = Identity(w) },
              else_branch = b () => (b1, b2) {
                n = Not(c) b2 = Neg(x)
                b1 = If(n) <then_branch = d () => (d1) { d1 = Add(r, b2) }, else_branch = e () => (e1) { e1 = Abs(w) }> }>
         """, {"x": SEQUENCE, "c": truth}, w=(2, 4, 2))
for trips in 0, 3:
    case("""y, y1 = Loop(n, t, x) <body = b (int64 i, bool c, float[?,?,?] s) => (d, next, row) {
              d = Identity(c) f = Cast<to = 1>(i) g = Mul(x, f) next = Concat<axis = 2>(s, g) row = Add(w, f) }>""",
         {"x": SEQUENCE, "n": trips}, t=True, w=(2,))
case("y = Loop(\"\", t, x) <body = b (int64 i, bool c, float[?] s) => (d, next) { next = Add(s, s) m = ReduceL1<keepdims = 0>(next) d = Less(m, w) }>",
     (3,), t=True, w=100.0)
case("""e = SequenceEmpty() s = Loop(n, t, e) <body = b (int64 i, bool c, seq(float) l) => (d, m) {
          d = Identity(c) g = Gather<axis = 1>(x, i) m = SequenceInsert(l, g) }> y = ConcatFromSequence<axis = 0>(s)
        y1 = ConcatFromSequence<axis = -1, new_axis = 1>(s) y2 = SequenceLength(s) y3 = SequenceAt(s, k)""", {"x": SEQUENCE, "n": 3}, t=True, k=-1)
case("s = SplitToSequence<axis = 2, keepdims = 0>(x) y = SequenceAt(s, k) y1 = SequenceLength(s)", {"x": SEQUENCE, "k": -2})
case("""y, y1 = Scan<num_scan_inputs = 2, scan_input_axes = [2, 0], scan_input_directions = [1, 0], scan_output_axes = [1], scan_output_directions = [1],
          body = b (float[2,4] s, float[2,4] a, float c) => (next, out) { m = Mul(a, c) next = Add(s, m) out = Mul(next, z) }>(z, x, w)""",
     {"x": SEQUENCE, "z": (2, 4)}, w=(11,))
case("y = local.Twice<slope = 0.5>(x, w) y1 = local.Twice(x)", SEQUENCE, w=11.0, functions="""
     <domain: "local", opset_import: ["": 18, "local": 1]> Twice<slope: float = 0.25>(a, top) => (c) {
       b = local.Once<rate: float = @slope>(a) d = local.Once<rate: float = @slope>(b) c = Clip(d, , top) }
     <domain: "local", opset_import: ["": 18]> Once<rate>(a) => (b) { b = LeakyRelu<alpha: float = @rate>(a) }""")

# ---- What ONNX Runtime's optimiser writes ----
TOKENS = (2, 5, 8)
MASK = np.int32([[1, 1, 1, 0, 0], [1, 1, 1, 1, 1]])
case('y = ms.FusedConv<activation = "HardSigmoid", activation_params = [0.3, 0.4]>(x, w, b, x)', IMAGE, w=(4, 4, 1, 1), b=(4,))
case('y = ms.FusedGemm<transB = 1, activation = "LeakyRelu", activation_alpha = 0.3>(x, w, b)', (3, 4), w=(2, 4), b=(2,))
case("y = ms.FusedMatMul<transB = 1, alpha = 0.5>(x, x) y1 = ms.FusedMatMul<transA = 1, transBatchA = 1, transBatchB = 1>(x, x)", TOKENS)
case("y = ms.Gelu(x) y1 = ms.BiasGelu(x, b) y2 = ms.FastGelu(x, b) y3 = ms.QuickGelu(x)", TOKENS, b=(8,))
case('y, "", "", y1 = ms.SkipLayerNormalization(x, z, s, t, b) y2 = ms.SkipSimplifiedLayerNormalization(x, z, s) y3 = SimplifiedLayerNormalization(x, s)',
     {"x": TOKENS, "z": TOKENS}, 16, s=(8,), t=(8,), b=(8,))
case("y, y1 = ms.EmbedLayerNormalization(i, m, w, p, e, s, t, m)", {"i": np.int32(random.integers(0, 6, (2, 5))), "m": MASK},
     w=(6, 8), p=(7, 8), e=(2, 8), s=(8,), t=(8,))
for mask in MASK, np.int32([3, 5]):
    case("y = ms.Attention<num_heads = 2>(x, w, b, m)", {"x": TOKENS, "m": mask}, w=floats(8, 24) / 4, b=(24,))
case("y, y1 = ms.Attention<num_heads = 2, unidirectional = 1>(x, w, b, , p)", {"x": TOKENS, "p": (2, 2, 2, 3, 4)}, w=floats(8, 24) / 4, b=(24,))
case("y = ms.MultiHeadAttention<num_heads = 2>(x, k, v, b, m, a)", {"x": (2, 3, 8), "k": TOKENS, "v": (2, 5, 4), "m": MASK}, opens=False, b=(20,), a=(1, 2, 3, 5))
case("y = ms.RotaryEmbedding(x, p, c, s) y1 = ms.RotaryEmbedding<interleaved = 1>(x, q, c, s)", TOKENS, p=[2], q=MASK.astype(np.int64), c=(8, 2), s=(8, 2))
for tokens, past, last, window in (3, 0, [2, 2], -1), (1, 4, [4, 2], -1), (1, 4, [4, 4], 2):
    case(f"y, y1, y2 = ms.GroupQueryAttention<num_heads = 4, kv_num_heads = 2, do_rotary = 1, local_window_size = {window}>(x, k, v, p, q, l, t, c, s)",
         {"x": (2, tokens, 64), "k": (2, tokens, 32), "v": (2, tokens, 32), "p": (2, 2, past, 16), "q": (2, 2, past, 16),
          "l": np.int32(last), "t": np.int32(past + tokens)}, opens=False, c=(8, 8), s=(8, 8))

# ---- What its quantiser writes ----
for dtype in np.uint8, np.int8:
    zero = dtype(120 if dtype == np.uint8 else -3)
    given = dict(s=0.02, z=zero, t=0.31, notes={"levels": 1, "integers": True})
    filters = lambda *shape: dict(w=levels(np.int8, *shape), ws=list(0.01 + random.random(shape[0]) / 50), wz=np.zeros(shape[0], np.int8),
                                  b=np.int32(random.integers(-999, 999, shape[0])))
    for shape, attrs in ((6, 4, 3, 3), "pads = [1, 1, 1, 1]"), ((8, 1, 2, 2), "group = 4, strides = [2, 1]"):
        weights = filters(*shape)
        case(f"y = QLinearConv<{attrs}>(x, s, z, w, ws, wz, t, z, b)", levels(dtype, *IMAGE), **given, **weights)
        case(f"a = DequantizeLinear(x, s, z) f = DequantizeLinear<axis = 0>(w, ws, wz) u = Mul(s, ws) d = DequantizeLinear<axis = 0>(b, u) "
             f"c = Conv<{attrs}>(a, f, d) y = QuantizeLinear(c, t, z) y1 = Conv<{attrs}>(a, f, d)", levels(dtype, *IMAGE), **given, **weights)
    case("a = DequantizeLinear(x, s, z) f = DequantizeLinear<axis = 0>(w, ws, wz) c = Gemm<transB = 1>(a, f, e) y = QuantizeLinear(c, t, z) "
         "y1 = ms.QGemm<transB = 1>(x, s, z, w, ws, wz, b, t, z)", levels(dtype, 3, 8), e=(5,), **given, **filters(5, 8))
    case("a = DequantizeLinear(x, s, z) f = DequantizeLinear(w, s) c = MatMul(a, f) y = QuantizeLinear(c, t, z) y1 = MatMul(a, f)",
         levels(dtype, *TOKENS), w=levels(np.int8, 8, 3), **given)
    given = dict(s=0.02, z=zero, t=0.031, notes={"levels": 1})
    case("y = ms.QLinearAdd(x, s, z, c, t, z, t, z) y1 = ms.QLinearMul(x, s, z, x, t, z, t, z) y2 = ms.QLinearSigmoid(x, s, z, s, z) "
         "y3 = ms.QLinearLeakyRelu<alpha = 0.2>(x, s, z, t, z) y4 = ms.QLinearGlobalAveragePool<channels_last = 0>(x, s, z, t, z) "
         "y5 = ms.QLinearAveragePool<kernel_shape = [2, 2]>(x, s, z, t, z) y6 = ms.QLinearConcat<axis = 1>(t, z, x, s, z, x, t, z) "
         "y7 = MaxPool<kernel_shape = [2, 2], pads = [1, 0, 0, 1]>(x)", levels(dtype, *IMAGE), c=levels(dtype, 4, 1, 1), **given)
case("q, s, z = DynamicQuantizeLinear(x) y = MatMulInteger(q, w, z, wz) y1 = ms.MatMulIntegerToFloat(q, w, s, ws, z, wz, b) "
     "y2 = ms.DynamicQuantizeMatMul(x, w, ws, wz, b) y3 = ConvInteger(q, f, z)", TOKENS, notes={"integers": True},
     w=levels(np.uint8, 8, 3), wz=levels(np.uint8, 3), ws=[0.01, 0.02, 0.03], b=(3,), f=levels(np.uint8, 2, 5, 3))
case("y = ms.QAttention<num_heads = 2>(x, w, b, s, t, m, z)", {"x": levels(np.uint8, *TOKENS), "m": MASK},
     w=levels(np.int8, 8, 24), b=(24,), s=0.01, t=0.01, z=np.uint8(128))
case("y = ms.DynamicQuantizeLSTM<hidden_size = 4>(x, w, r, , , , , , s, z, s, z)", STEPS, notes={"atol": 0.02},
     w=levels(np.int8, 1, 3, 16), r=levels(np.int8, 1, 4, 16), s=[0.01], z=np.int8([0]))
case("y = ms.MatMulNBits<K = 40, N = 3, block_size = 16>(x, w, s) y1 = ms.MatMulNBits<K = 40, N = 3, block_size = 16>(x, w, s, z)",
     (2, 40), w=levels(np.uint8, 3, 3, 8), s=(9,), z=levels(np.uint8, 6))
