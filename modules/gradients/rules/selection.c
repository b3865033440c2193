/* Order, segments and sparse tensors. */
#include "gradients/rule.h"

/* The values are the last input but one, and the last output. */
static void derive_ragged_gather(tl_derivation *it) {
  int values = it->num_inputs - 2;
  int last = it->num_outputs - 1;
  tl_term *inputs = tl_emit_alloc(it->emitter, (size_t)it->num_inputs, sizeof *inputs);
  if (!inputs) return;
  for (int i = 0; i < it->num_inputs; i++) inputs[i] = it->inputs[i];
  inputs[values] = TL_EVALUATE(it, "places(x)", "x", it->inputs[values]);
  const tl_term *moved =
      tl_emit_all(it->emitter, it->operation->def, it->num_inputs, inputs, it->operation, NULL);
  if (!moved) return;
  it->input_gradients[values] =
      TL_EVALUATE(it, "send_back(v, moved, x)", "v|moved|x", it->output_gradients[last],
                  moved[last], it->inputs[values]);
}

const tl_rule tl_selection_rules[] = {
    {"TopKV2", "x", "dx = put_along(g, y1, -1, x)"},
    {"Sort", "x", "dx = put_along(g, ArgSort(x), -1, x)"},
    {"Quantile", "x", "same = between(x, y)"},
    /* A value that lies between two neighbours along the last axis, as a blend of them. */
    {"between", "values|value",
     "low + StopGradient(DivNoNan(value - low, high - low)) * (high - low);"
     "low = Max(values <= ExpandDims(value, -1) ? values : -1 / 0, -1);"
     "high = Min(values >= ExpandDims(value, -1) ? values : 1 / 0, -1)"},

    /* The row of each id; a negative one has zeros. */
    {"segment_rows", "v", "Gather(pad_axis(v, 0, 1, 0), Maximum(ids + 1, 0))"},
    {"segment_sizes", "",
     "along(put_rows(like(OnesLike(ids), y), ids, count_to(dim(y, 0))), y, 0)"},
    {"SegmentSum|UnsortedSegmentSum", "x|ids", "dx = segment_rows(g)"},
    {"SegmentMean", "x|ids", "dx = segment_rows(DivNoNan(g, segment_sizes()))"},
    {"SegmentMax|SegmentMin|UnsortedSegmentMax|UnsortedSegmentMin", "x|ids",
     "dx = chosen * segment_rows(DivNoNan(g, UnsortedSegmentSum(chosen, ids, dim(y, 0))));"
     "chosen = like(x == segment_rows(y), x)"},
    {"Bincount", "bins|n|weights", "dweights = size(weights) ? in_bins(bins) : 0"},
    {"DenseBincount", "bins|n|weights",
     "dweights = @binary_output | !known(size(weights)) ? 0 : rank(bins) < 2 ? in_bins(bins)"
     "         : GatherV2(pad_axis(g, 1, 0, 1), Minimum(bins, n), 1, batch_dims = 1)"},
    {"in_bins", "at", "Gather(pad_axis(g, 0, 0, 1), Minimum(at, n))"},

    {"SparseSegmentSum", "x|rows|ids", "dx = put_rows(Gather(g, ids), rows, x)"},
    {"SparseSegmentMean", "x|rows|ids", "dx = put_rows(Gather(g / segment_sizes(), ids), rows, x)"},
    {"SparseSegmentSqrtN", "x|rows|ids",
     "dx = put_rows(Gather(g / Sqrt(segment_sizes()), ids), rows, x)"},
    {"SparseToDense", "indices|sizes|values|fill",
     "dvalues = unbroadcast(GatherNd(g, rank(indices) < 2 ? column(indices) : indices), values);"
     "dfill = total(Self(indices, sizes, zeros(values), 1) * g)"},
    {"SparseReorder", "indices|values",
     "dvalues = send_back(g1, Self(indices, places(values)).1, values)"},
    {"SparseFillEmptyRows", "indices|values|sizes|fill",
     "dvalues = Gather(g1, y3); dfill = total(Self(indices, zeros(values), sizes, 1).1 * g1)"},
    {"RaggedGather", .derive = derive_ragged_gather},
    {"RaggedTensorToTensor", "sizes|values|fill",
     "dvalues = send_back(g, moved, values); dfill = unbroadcast(moved == 0 ? g : 0, fill);"
     "moved = Self(sizes, places(values), 0)"},
    {"SparseTensorDenseMatMul", "indices|values|sizes|b",
     "same = put_rows(column(@adjoint_a ? conj(values) : values) *"
     "                Gather(@adjoint_b ? adjoint(b) : b, pairs[!@adjoint_a]), pairs[@adjoint_a], "
     "y);"
     "pairs = Transpose(indices, [1, 0])"},
    {0},
};
