/* The ops that make, arrange, slice, join and index tensors. */
#include "gradients/rule.h"

static void derive_identities(tl_derivation *it) {
  for (int i = 0; i < it->num_inputs; i++) it->input_gradients[i] = it->output_gradients[i];
}

static void derive_add_n(tl_derivation *it) {
  for (int i = 0; i < it->num_inputs; i++) it->input_gradients[i] = it->output_gradients[0];
}

static void derive_pack(tl_derivation *it) {
  tl_setting settings[] = {TL_INTEGER_SETTING("num", it->num_inputs), {0}};
  const tl_term *parts = tl_emit_all(it->emitter, tl_emit_find(it->emitter, tl_bytes_of("Unpack")),
                                     1, it->output_gradients, it->operation, settings);
  for (int i = 0; parts && i < it->num_inputs; i++) it->input_gradients[i] = parts[i];
}

static void derive_concat(tl_derivation *it) {
  tl_term axis = it->inputs[it->num_inputs - 1];
  tl_term start = tl_number(0);
  for (int i = 0; i < it->num_inputs - 1; i++) {
    tl_term x = it->inputs[i];
    if (it->wanted[i]) {
      it->input_gradients[i] = TL_EVALUATE(it, "Slice(g, marks(g, axis) * start, shape(x))",
                                           "x|axis|start", x, axis, start);
    }
    start = TL_EVALUATE(it, "start + dim(x, axis)", "x|axis|start", x, axis, start);
  }
}

/* Runs an op on the gradients of all the outputs, and on `axis` if it is given. */
static tl_term join_gradients(tl_derivation *it, const char *op, const tl_term *axis) {
  int count = it->num_outputs;
  tl_term *parts = tl_emit_alloc(it->emitter, (size_t)count + 1, sizeof *parts);
  if (!parts) return tl_number(0);
  for (int i = 0; i < count; i++) parts[i] = tl_output_gradient(it, i);
  if (axis) parts[count++] = *axis;
  const tl_op_def *def = tl_emit_find(it->emitter, tl_bytes_of(op));
  return tl_first(tl_emit_all(it->emitter, def, count, parts, it->operation, NULL));
}

static void derive_unpack(tl_derivation *it) {
  it->input_gradients[0] = join_gradients(it, "Pack", NULL);
}

static void derive_split(tl_derivation *it) {
  bool has_sizes = it->num_inputs == 3;
  const tl_term *axis = &it->inputs[has_sizes ? 2 : 0];
  it->input_gradients[has_sizes ? 0 : 1] =
      it->num_outputs == 1 ? it->output_gradients[0] : join_gradients(it, "ConcatV2", axis);
}

static void derive_partition(tl_derivation *it) {
  tl_term rows = TL_EVALUATE(it, "places(parts) - 1", "parts", it->inputs[1]);
  tl_term *moved = tl_emit_all(it->emitter, it->operation->def, TL_TERMS(rows, it->inputs[1]),
                               it->operation, NULL);
  if (!moved) return;
  /* The emitter leaves a zero after the outputs, which is the axis. */
  rows = tl_first(tl_emit_named(it->emitter, "ConcatV2", it->num_outputs + 1, moved, NULL));
  it->input_gradients[0] =
      TL_EVALUATE(it, "Reshape(ScatterNd(column(rows), v, shape(v)), shape(x))", "x|rows|v",
                  it->inputs[0], rows, join_gradients(it, "ConcatV2", &(tl_term){0}));
}

static void derive_stitch(tl_derivation *it) {
  int count = it->num_inputs / 2;
  for (int i = 0; i < count; i++) {
    if (!it->wanted[count + i]) continue;
    it->input_gradients[count + i] = TL_EVALUATE(it, "Gather(g, at)", "at", it->inputs[i]);
  }
}

const tl_rule tl_movement_rules[] = {
    {"Identity|Snapshot|CheckNumerics|EnsureShape|PlaceholderWithDefault", "x", "dx = g"},
    {"IdentityN", .derive = derive_identities},
    {"AddN", .derive = derive_add_n},
    {"Reshape|ExpandDims|Squeeze", "x", "dx = Reshape(g, shape(x))"},
    {"Bitcast", "x",
     "dx = is_complex(x) == is_complex(y) & rank(x) == rank(y) ? g"
     "   : rank(x) + is_complex(x) == rank(y) + is_complex(y) ? conj(Bitcast(conj(g), type = x))"
     "   : refuse('the bits of one float, read as another, have no derivative')"},
    {"BroadcastTo", "x", "dx = unbroadcast(g, x)"},
    {"Transpose", "x|order", "dx = Transpose(g, inverse_order(order % rank(x)))"},
    {"ReverseV2|ReverseSequence|MatrixBandPart|Triangle", "x", "dx = Self(g)"},
    {"Roll", "x|shift", "dx = Self(g, -shift)"},
    {"Tile", "x|times",
     "dx = rank(x) > 4 ? send_back(g, Self(places(x)), x)"
     "   : Sum(Reshape(g, [Pack(times, shape(x), axis = 1)]), 2 * count_to(rank(x)))"},
    {"Select", "c|a|b", "da = Select(c, g, none); db = Select(c, none, g); none = ZerosLike(g)"},

    {"Fill", "sizes|value", "dvalue = Reshape(total(g), shape(value))"},
    {"OneHot", "indices|depth|on|off",
     "don = total(hot ? g : 0); doff = total(hot ? 0 : g); hot = Self(indices, depth, 1, 0) == 1"},
    {"LinSpace", "start|stop",
     "dstart = total(g * (1 - t)); dstop = total(g * t); t = Self(like(0, g), 1)"},
    {"Range", "start|limit|step",
     "dstart = total(g); dlimit = 0; dstep = total(g * count_to(size(g)))"},

    {"Pack", .derive = derive_pack},
    {"Unpack", .derive = derive_unpack},
    {"ConcatV2", .derive = derive_concat},
    {"Split|SplitV", .derive = derive_split},
    {"DynamicPartition", .derive = derive_partition},
    {"DynamicStitch|ParallelDynamicStitch", .derive = derive_stitch},

    {"Slice", "x|begin", "dx = pad_ends(g, begin, shape(x) - shape(g) - begin)"},
    {"StridedSlice", "x|begin|end|steps",
     "dx = TensorStridedSliceUpdate(zeros(x), begin, end, steps, g, @)"},
    {"TensorStridedSliceUpdate", "x|begin|end|steps|value",
     "dx = Self(g, begin, end, steps, zeros(value));"
     "dvalue = unbroadcast(StridedSlice(g, begin, end, steps, @), value)"},
    {"Pad|PadV2", "x|amounts|value",
     "dx = Slice(g, Transpose(amounts, [1, 0])[0], shape(x));"
     "dvalue = total(Self(zeros(x), amounts, 1) * g)"},
    {"MirrorPad|ExtractImagePatches", "x", "dx = send_back(g, Self(places(x)), x)"},

    {"Gather", "x|indices", "dx = put_rows(g, indices, x)"},
    {"GatherV2", "x|indices|axis",
     "dx = @batch_dims ? send_back(g, Self(places(x)), x)"
     "   : at == 0 ? put_rows(g, indices, x)"
     "   : swap_axes(put_rows(swap_axes(picked, 0, at), [indices], swap_axes(x, 0, at)), 0, at);"
     "at = axis_in(x, axis); picked = Reshape(g, shape_with(x, at, size(indices)))"},
    {"put_rows", "v|indices|to",
     "ScatterNd(column(int32(indices)), Reshape(v, [size(indices), shape(to)[1:]]), shape(to))"},
    {"GatherNd", "x|indices",
     "dx = (is_plain(dim(indices, -1)) ? dim(indices, -1) == 0 : 0) ? unbroadcast(g, x)"
     "   : ScatterNd(ExpandDims(indices, 0), ExpandDims(g, 0), shape(x), @)"},
    {"ScatterNd", "indices|updates", "dupdates = GatherNd(g, indices, @)"},
    {"TensorScatterSub", "x|indices|updates", "dx = g; dupdates = -GatherNd(g, indices, @)"},
    {"TensorScatterAdd", "x|indices|updates", "dx = g; dupdates = GatherNd(g, indices, @)"},
    {"TensorScatterMax|TensorScatterMin", "x|indices|updates",
     "dx = kept * each; dupdates = taken * GatherNd(each, indices, @);"
     "kept = like(x == y, x); taken = like(updates == GatherNd(y, indices, @), x);"
     "each = DivNoNan(g, TensorScatterAdd(kept, indices, taken, @))"},
    {"TensorScatterUpdate", "x|indices|updates",
     "dx = Self(g, indices, zeros(updates)); dupdates = GatherNd(g, indices, @)"},
    {"GatherElements", "x|indices",
     "dx = ScatterElements(zeros(x), indices, g, @, reduction = 'add')"},
    {"ScatterElements", "x|indices|updates",
     "dx = @reduction.add ? g : Self(g, indices, zeros(updates));"
     "dupdates = @reduction.add ? picked : kept == places(updates) ? picked : 0;"
     "picked = GatherElements(g, indices, @);"
     "kept = GatherElements(Self(places(x), indices, places(updates)), indices, @)"},

    {"MatrixDiagPart|MatrixDiag", "x", "dx = send_back(g, Self(places(x)), x)"},
    {"MatrixDiagPartV2|MatrixDiagPartV3", "x|k|padding",
     "dx = send_back(g, moved, x); dpadding = total(moved == 0 ? g : 0);"
     "moved = Self(places(x), k, 0)"},
    {"MatrixDiagV2|MatrixDiagV3", "x|k|rows|columns|padding",
     "dx = send_back(g, moved, x); dpadding = total(moved == 0 ? g : 0);"
     "moved = Self(places(x), k, rows, columns, 0)"},
    {"MatrixSetDiag|MatrixSetDiagV2|MatrixSetDiagV3", "x|values",
     "dx = Self(g, zeros(values));"
     "dvalues = send_back(g, Self(Fill(shape(x), 0), places(values)), values)"},
    {0},
};
