/* Arithmetic that many translators need. */
#include <math.h>

#include "onnx/translate/translate.h"

tl_onnx_value *tl_onnx_cast(tl_onnx_node *node, tl_onnx_value *x, tl_dtype dtype) {
  if (x->fact.dtype == dtype) return x;
  if (x->fact.dtype == TL_STRING || dtype == TL_STRING) {
    tl_onnx_refuse(node, "strings are not cast to or from numbers");
  }
  return tl_onnx_apply(node, "Cast", TL_ONNX_WITH(TL_ONNX_TYPE("DstT", dtype)), 1, &x);
}

tl_onnx_value *tl_onnx_add(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  return b ? tl_onnx_binary(node, "AddV2", a, b) : a;
}

tl_onnx_value *tl_onnx_sub(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  return b ? tl_onnx_binary(node, "Sub", a, b) : a;
}

tl_onnx_value *tl_onnx_mul(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  return b ? tl_onnx_binary(node, "Mul", a, b) : a;
}

tl_onnx_value *tl_onnx_div(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  return tl_onnx_binary(node, tl_dtype_in(a->fact.dtype, TL_INTEGERS) ? "Div" : "RealDiv", a, b);
}

tl_onnx_value *tl_onnx_against(tl_onnx_node *node, const char *type, tl_onnx_value *x,
                               double number) {
  return tl_onnx_binary(node, type, x, tl_onnx_number(node, x, number));
}

tl_onnx_value *tl_onnx_plus(tl_onnx_node *node, tl_onnx_value *x, double number) {
  return number == 0 ? x : tl_onnx_against(node, "AddV2", x, number);
}

tl_onnx_value *tl_onnx_times(tl_onnx_node *node, tl_onnx_value *x, double number) {
  return number == 1 ? x : tl_onnx_against(node, "Mul", x, number);
}

tl_onnx_value *tl_onnx_select(tl_onnx_node *node, tl_onnx_value *condition, tl_onnx_value *yes,
                              tl_onnx_value *no) {
  return tl_onnx_ternary(node, "SelectV2", condition, yes, no);
}

/* Relu and Relu6 fuse into the op before. */
tl_onnx_value *tl_onnx_clip(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *low,
                            tl_onnx_value *high) {
  if (low && tl_onnx_sole_element(low) == 0) {
    if (high && tl_onnx_sole_element(high) == 6) return tl_onnx_unary(node, "Relu6", x);
    x = tl_onnx_unary(node, "Relu", x);
  } else if (low) {
    x = tl_onnx_binary(node, "Maximum", x, low);
  }
  return high ? tl_onnx_binary(node, "Minimum", x, high) : x;
}

static bool may_be_negative(const tl_onnx_value *indices) {
  const tl_tensor *known = indices->tensor;
  if (!known || !tl_dtype_in(known->dtype, TL_INTEGERS)) return true;
  for (size_t i = 0; i < known->size; i++) {
    if (tl_item(known, i) < 0) return true;
  }
  return false;
}

tl_onnx_value *tl_onnx_from_start(tl_onnx_node *node, tl_onnx_value *indices,
                                  tl_onnx_value *length) {
  if (!may_be_negative(indices)) return indices;
  tl_dtype dtype = indices->fact.dtype;
  tl_onnx_value *wraps = tl_onnx_cast(node, tl_onnx_against(node, "Less", indices, 0), dtype);
  return tl_onnx_add(node, indices, tl_onnx_mul(node, wraps, tl_onnx_cast(node, length, dtype)));
}

tl_onnx_value *tl_onnx_range(tl_onnx_node *node, tl_onnx_value *length) {
  return tl_onnx_ternary(node, "Range", tl_onnx_index(node, 0), length, tl_onnx_index(node, 1));
}

tl_onnx_value *tl_onnx_positions(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  tl_onnx_value *range = tl_onnx_range(node, tl_onnx_length(node, x, axis));
  for (int after = tl_onnx_axis(node, x, axis) + 1; after < x->fact.rank; after++) {
    range = tl_onnx_unsqueeze(node, range, -1);
  }
  return range;
}

tl_onnx_value *tl_onnx_reduce(tl_onnx_node *node, const char *type, tl_onnx_value *x, unsigned axes,
                              bool keeps) {
  int64_t places[TL_MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < TL_MAX_RANK; axis++) {
    if (axes >> axis & 1) places[count++] = tl_onnx_stored_axis(x, axis);
  }
  tl_onnx_value *reduced =
      tl_onnx_apply(node, type, TL_ONNX_WITH(TL_ONNX_BOOL("keep_dims", keeps)),
                    TL_ONNX_LIST(tl_onnx_stored(x), tl_onnx_vector(node, count, places)));
  return tl_onnx_viewed_as(node, reduced, x, keeps ? 0 : axes);
}

unsigned tl_onnx_axes_from(tl_onnx_node *node, const tl_onnx_value *x, int64_t first) {
  return (1U << tl_onnx_rank(node, x)) - (1U << tl_onnx_axis(node, x, first));
}

/* Whether a view only swaps the axes of its matrices, which a product does by itself. Weights are
 * better transposed once. */
static bool is_flipped(const tl_onnx_value *x) {
  bool flipped = x->stored && !tl_onnx_is_constant(x) && tl_dtype_in(x->fact.dtype, TL_REALS);
  for (int axis = 0; axis < x->fact.rank - 2; axis++) flipped &= x->axes[axis] == axis;
  return flipped;
}

tl_onnx_value *tl_onnx_matmul(tl_onnx_node *node, tl_onnx_value *a, tl_onnx_value *b) {
  if (b->fact.rank == 1) {
    return tl_onnx_squeeze(node, tl_onnx_matmul(node, a, tl_onnx_unsqueeze(node, b, 1)), -1);
  }
  if (a->fact.rank == 1) {
    return tl_onnx_squeeze(node, tl_onnx_matmul(node, tl_onnx_unsqueeze(node, a, 0), b), -2);
  }
  bool plain = a->fact.rank == 2 && b->fact.rank == 2;
  const tl_onnx_setting flips[] = {TL_ONNX_BOOL(plain ? "transpose_a" : "adj_x", is_flipped(a)),
                                   TL_ONNX_BOOL(plain ? "transpose_b" : "adj_y", is_flipped(b)),
                                   {0}};
  return tl_onnx_apply(node, plain ? "MatMul" : "BatchMatMulV2", flips,
                       TL_ONNX_LIST(is_flipped(a) ? a->stored : a, is_flipped(b) ? b->stored : b));
}
