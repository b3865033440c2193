/* Ops that choose elements by their values, by a mask or by indices. */
#include "onnxextras/translators/extras.h"

static tl_onnx_value *one_hot(tl_onnx_node *node, tl_onnx_value *indices, tl_onnx_value *depth,
                              tl_onnx_value *off, tl_onnx_value *on, int64_t axis) {
  tl_onnx_value *y = tl_onnx_apply(
      node, "OneHot", NULL, TL_ONNX_LIST(indices, tl_onnx_cast(node, depth, TL_INT32), on, off));
  return tl_onnx_move_axis(node, y, -1, axis);
}

static void translate_one_hot(tl_onnx_node *node) {
  tl_onnx_value *depth =
      tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, 1)), TL_INT64);
  tl_onnx_value *indices = tl_onnx_cast(node, tl_onnx_input(node, 0), TL_INT64);
  tl_onnx_value *values = tl_onnx_input(node, 2);
  tl_onnx_result(node, one_hot(node, tl_onnx_from_start(node, indices, depth), depth,
                               tl_onnx_pick(node, values, 0, 0), tl_onnx_pick(node, values, 0, 1),
                               tl_onnx_int(node, "axis", -1)));
}

static tl_onnx_value *mark_largest(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                                   int64_t axis) {
  return one_hot(node, tl_onnx_binary(node, "ArgMax", x, tl_onnx_index(node, axis)),
                 tl_onnx_length(node, x, axis), tl_onnx_number(node, x, 0),
                 tl_onnx_number(node, x, 1), axis);
}

static void hardmax(tl_onnx_node *node) {
  tl_onnx_result(
      node, tl_onnx_along_softmax_axis(node, mark_largest, node->type, tl_onnx_input(node, 0), 1));
}

static void top_k(tl_onnx_node *node) {
  int64_t axis = tl_onnx_int(node, "axis", -1);
  tl_onnx_value *x = tl_onnx_move_axis(node, tl_onnx_input(node, 0), axis, -1);
  tl_onnx_value *k = tl_onnx_argument(node, "k", 1);
  if (!k) {
    tl_onnx_refuse(node, "it has no k");
    return;
  }
  /* Either reverses the order, and undoes itself. */
  const char *flip = tl_dtype_in(x->fact.dtype, TL_FLOATS) ? "Neg" : "Invert";
  bool largest = tl_onnx_int(node, "largest", 1);
  tl_onnx_value *top = tl_onnx_apply(
      node, "TopKV2", TL_ONNX_WITH(TL_ONNX_TYPE("index_type", TL_INT64)),
      TL_ONNX_LIST(largest ? x : tl_onnx_unary(node, flip, x), tl_onnx_as_scalar(node, k)));
  tl_onnx_output(node, 1, tl_onnx_move_axis(node, tl_onnx_nth(node, top, 1), -1, axis));
  tl_onnx_result(node,
                 tl_onnx_move_axis(node, largest ? top : tl_onnx_unary(node, flip, top), -1, axis));
}

static void non_zero(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_result(
      node,
      tl_onnx_permute(
          node, tl_onnx_unary(node, "Where", x->fact.rank ? x : tl_onnx_as_vector(node, x)), "10"));
}

static void compress(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *kept = tl_onnx_squeeze(
      node, tl_onnx_unary(node, "Where", tl_onnx_ranked(node, tl_onnx_input(node, 1), 1)), 1);
  tl_onnx_result(node,
                 tl_onnx_gather(node, tl_onnx_has(node, "axis") ? x : tl_onnx_as_vector(node, x),
                                kept, tl_onnx_int(node, "axis", 0)));
}

static void unique(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  if (tl_onnx_has(node, "axis") && x->fact.rank != 1)
    tl_onnx_refuse(node, "it looks for unique slices");
  x = tl_onnx_as_vector(node, x);
  tl_onnx_value *found = tl_onnx_apply(node, "UniqueWithCounts",
                                       TL_ONNX_WITH(TL_ONNX_TYPE("out_idx", TL_INT64)), 1, &x);
  tl_onnx_value *inverse = tl_onnx_nth(node, found, 1);
  tl_onnx_value *firsts = tl_onnx_ternary(node, "UnsortedSegmentMin", tl_onnx_positions(node, x, 0),
                                          inverse, tl_onnx_length(node, found, 0));
  tl_onnx_value *outputs[] = {found, firsts, inverse, tl_onnx_nth(node, found, 2)};
  if (tl_onnx_int(node, "sorted", 1)) {
    tl_onnx_value *order = tl_onnx_unary(node, "ArgSort", found);
    tl_onnx_value *ranks = tl_onnx_cast(node, tl_onnx_unary(node, "ArgSort", order), TL_INT64);
    for (int i = 0; i < 4; i++) {
      outputs[i] = i == 2 ? tl_onnx_gather(node, ranks, inverse, 0)
                          : tl_onnx_gather(node, outputs[i], order, 0);
    }
  }
  for (int i = 0; i < 4; i++) tl_onnx_output(node, i, outputs[i]);
}

static void trilu(tl_onnx_node *node) {
  tl_onnx_value *k = tl_onnx_has_input(node, 1) ? tl_onnx_as_scalar(node, tl_onnx_input(node, 1))
                                                : tl_onnx_index(node, 0);
  tl_onnx_result(node,
                 tl_onnx_apply(node, "Triangle",
                               TL_ONNX_WITH(TL_ONNX_BOOL("upper", tl_onnx_int(node, "upper", 1))),
                               TL_ONNX_LIST(tl_onnx_input(node, 0), k)));
}

static void eye_like(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_ranked(node, tl_onnx_input(node, 0), 2);
  tl_onnx_value *rows = tl_onnx_add(node, tl_onnx_positions(node, x, 0),
                                    tl_onnx_index(node, tl_onnx_int(node, "k", 0)));
  tl_onnx_result(
      node, tl_onnx_cast(node, tl_onnx_binary(node, "Equal", rows, tl_onnx_positions(node, x, 1)),
                         tl_onnx_dtype(node, "dtype", x->fact.dtype)));
}

static tl_onnx_value *gather_elements(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *indices,
                                      int64_t axis) {
  return tl_onnx_apply(node, "GatherElements", TL_ONNX_WITH(TL_ONNX_INT("axis", axis)),
                       TL_ONNX_LIST(x, indices));
}

static void translate_gather_elements(tl_onnx_node *node) {
  tl_onnx_result(node, gather_elements(node, tl_onnx_input(node, 0), tl_onnx_input(node, 1),
                                       tl_onnx_int(node, "axis", 0)));
}

/* Each tuple gets its place in the batch in front. */
static void gather_nd(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  int64_t given = tl_onnx_int(node, "batch_dims", 0);
  int batch = given ? tl_onnx_axis(node, x, given) : 0;
  tl_onnx_value *tuples = tl_onnx_tuples_from_start(node, tl_onnx_input(node, 1), x, batch);
  for (int axis = batch; axis--;) {
    tl_onnx_value *zeros = tl_onnx_unary(node, "ZerosLike", tl_onnx_slice(node, tuples, -1, 0, 1));
    tuples = tl_onnx_concat(
        node, TL_ONNX_LIST(tl_onnx_add(node, zeros, tl_onnx_positions(node, tuples, axis)), tuples),
        -1);
  }
  tl_onnx_result(node, tl_onnx_binary(node, "GatherNd", x, tuples));
}

static void reverse_sequence(tl_onnx_node *node) {
  const tl_onnx_setting axes[] = {TL_ONNX_INT("seq_dim", tl_onnx_int(node, "time_axis", 0)),
                                  TL_ONNX_INT("batch_dim", tl_onnx_int(node, "batch_axis", 1)),
                                  {0}};
  tl_onnx_result(node, tl_onnx_apply(node, "ReverseSequence", axes,
                                     TL_ONNX_LIST(tl_onnx_input(node, 0), tl_onnx_input(node, 1))));
}

/* ---- Losses ---- */

static tl_onnx_value *total(tl_onnx_node *node, tl_onnx_value *x) {
  return tl_onnx_reduce(node, "Sum", x, (1U << tl_onnx_rank(node, x)) - 1, false);
}

static tl_onnx_value *likelihood_loss(tl_onnx_node *node, tl_onnx_value *logarithms) {
  enum { MEAN, SUM, NONE };
  tl_onnx_value *labels = tl_onnx_input(node, 1);
  tl_onnx_value *zero = tl_onnx_number(node, logarithms, 0);
  tl_onnx_value *counted = tl_onnx_cast(node, tl_onnx_unary(node, "OnesLike", labels), TL_BOOL);
  if (tl_onnx_has(node, "ignore_index")) {
    tl_onnx_value *ignored = tl_onnx_index(node, tl_onnx_int(node, "ignore_index", 0));
    counted = tl_onnx_binary(node, "NotEqual", tl_onnx_cast(node, labels, TL_INT64), ignored);
    labels = tl_onnx_select(node, counted, labels, tl_onnx_number(node, labels, 0));
  }
  tl_onnx_value *weights = tl_onnx_has_input(node, 2)
                               ? tl_onnx_gather(node, tl_onnx_input(node, 2), labels, 0)
                               : tl_onnx_number(node, logarithms, 1);
  tl_onnx_value *chosen = tl_onnx_squeeze(
      node, gather_elements(node, logarithms, tl_onnx_unsqueeze(node, labels, 1), 1), 1);
  tl_onnx_value *losses = tl_onnx_select(
      node, counted, tl_onnx_mul(node, tl_onnx_unary(node, "Neg", chosen), weights), zero);
  int reduction = tl_onnx_choice(node, "reduction", "mean|sum|none");
  if (reduction == NONE) return losses;
  losses = total(node, losses);
  return reduction == SUM
             ? losses
             : tl_onnx_div(node, losses, total(node, tl_onnx_select(node, counted, weights, zero)));
}

static void negative_log_likelihood(tl_onnx_node *node) {
  tl_onnx_result(node, likelihood_loss(node, tl_onnx_input(node, 0)));
}

static void cross_entropy(tl_onnx_node *node) {
  tl_onnx_value *logarithms = tl_onnx_softmax(node, "LogSoftmax", tl_onnx_input(node, 0), 1);
  tl_onnx_result(node, likelihood_loss(node, logarithms));
  tl_onnx_output(node, 1, logarithms);
}

const tl_onnx_op tl_onnx_selection_ops[] = {
    {"OneHot", translate_one_hot},
    {"Hardmax", hardmax},
    {"TopK", top_k},
    {"NonZero", non_zero},
    {"Compress", compress},
    {"Unique", unique},
    {"Trilu", trilu},
    {"EyeLike", eye_like},
    {"GatherElements", translate_gather_elements},
    {"GatherND", gather_nd},
    {"ReverseSequence", reverse_sequence},
    {"NegativeLogLikelihoodLoss", negative_log_likelihood},
    {"SoftmaxCrossEntropyLoss", cross_entropy},
    {0},
};
