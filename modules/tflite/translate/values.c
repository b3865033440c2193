#include <string.h>

#include "kernels/cast.h"
#include "tflite/translate/emit.h"

/* An edge that was made for the tensor. The step of a recurrent op is a function of its own, and
 * gets the constants of the graph around it as new nodes on the same storage. */
static tl_edge reuse(tl_lite *r, const tl_lite_tensor *tensor, tl_edge edge) {
  if (!tl_lite_ok(r)) return (tl_edge){0};
  if (r->graph == tensor->graph) return edge;
  tl_tensor *value = tl_node_constant(edge.node);
  if (value) return tl_lite_constant(r, tl_tensor_retain(value));
  tl_lite_refuse(r, "'%s' must be a constant", tl_flat_phrase(&r->file, tensor->name).text);
  return (tl_edge){0};
}

/* Keeps a constant in the tensor's own graph. */
static void keep(tl_lite *r, const tl_lite_tensor *tensor, tl_edge *edge, tl_tensor *value) {
  tl_graph *current = r->graph;
  r->graph = tensor->graph;
  *edge = tl_lite_constant(r, value);
  r->graph = current;
}

tl_edge tl_lite_stored(tl_lite *r, tl_lite_tensor *tensor) {
  if (!tensor->edge.node && tensor->is_constant && tensor->dtype)
    keep(r, tensor, &tensor->edge, tl_lite_load(r, tensor));
  if (!tensor->edge.node)
    tl_lite_refuse(r, "it reads '%s', which has no value",
                   tl_flat_phrase(&r->file, tensor->name).text);
  return reuse(r, tensor, tensor->edge);
}

tl_edge tl_lite_stored_permuted(tl_lite *r, tl_lite_tensor *tensor, int rank,
                                const int64_t *permutation) {
  if (!tensor->is_constant)
    return TL_EMIT(r, "Transpose", tl_lite_stored(r, tensor),
                   tl_lite_indices(r, rank, permutation));
  if (tensor->rank != rank)
    tl_lite_refuse(r, "'%s' must have %d axes", tl_flat_phrase(&r->file, tensor->name).text, rank);
  size_t bytes = (size_t)rank * sizeof *permutation;
  if (tl_lite_ok(r) &&
      (!tensor->permuted.node || memcmp(tensor->permutation, permutation, bytes) != 0)) {
    memcpy(tensor->permutation, permutation, bytes);
    keep(r, tensor, &tensor->permuted,
         tl_lite_transpose_now(r, tl_lite_load(r, tensor), permutation));
  }
  return reuse(r, tensor, tensor->permuted);
}

static tl_tensor *scales_of(tl_lite *r, const tl_lite_tensor *tensor, double factor) {
  tl_dim count = (tl_dim)tensor->num_scales;
  tl_tensor *scales = tl_lite_new_tensor(r, TL_FLOAT32, count != 1, &count);
  for (size_t i = 0; scales && i < scales->size; i++)
    ((float *)scales->data)[i] = (float)(tensor->scales[i] * factor);
  return scales;
}

tl_edge tl_lite_scales(tl_lite *r, const tl_lite_tensor *tensor, double factor) {
  return tl_lite_constant(r, scales_of(r, tensor, factor));
}

tl_edge tl_lite_zero_point(tl_lite *r, tl_lite_tensor *tensor) {
  if (!tensor->zero_point_edge.node) {
    tl_tensor *value = tl_lite_new_tensor(r, tensor->dtype, !!tensor->zero_points,
                                          &(tl_dim){(tl_dim)tensor->num_scales});
    const int64_t *all = tensor->zero_points ? tensor->zero_points : &(int64_t){tensor->zero_point};
    if (value && tl_dtype_in(value->dtype, TL_PLAIN))
      tl_cast(value->data, value->dtype, all, TL_INT64, value->size);
    keep(r, tensor, &tensor->zero_point_edge, value);
  }
  return reuse(r, tensor, tensor->zero_point_edge);
}

static tl_edge convert(tl_lite *r, const char *op, tl_edge x, tl_lite_tensor *like, int axis) {
  if (!tl_lite_is_quantized(like)) return x;
  if (!like->scale_edge.node) keep(r, like, &like->scale_edge, scales_of(r, like, 1));
  tl_edge scale = reuse(r, like, like->scale_edge);
  /* Only a bias, whose zero point is 0, has 64 bits. */
  if (like->dtype == TL_INT64) return TL_EMIT(r, "Mul", tl_lite_cast(r, x, TL_FLOAT32), scale);
  tl_edge result = TL_EMIT(r, op, x, scale, tl_lite_zero_point(r, like));
  return like->num_scales > 1 ? tl_lite_set_int(r, result, "axis", axis) : result;
}

tl_edge tl_lite_quantize(tl_lite *r, tl_edge real, tl_lite_tensor *like) {
  if (like->dtype == TL_INT64 && tl_lite_is_quantized(like))
    tl_lite_refuse(r, "it quantises to int64");
  return convert(r, "QuantizeLinear", real, like, like->axis);
}

tl_edge tl_lite_dequantize(tl_lite *r, tl_edge stored, tl_lite_tensor *like) {
  return convert(r, "DequantizeLinear", stored, like, like->axis);
}

tl_edge tl_lite_real(tl_lite *r, tl_lite_tensor *tensor) {
  return tl_lite_dequantize(r, tl_lite_stored(r, tensor), tensor);
}

tl_dtype tl_lite_real_dtype(const tl_lite_tensor *tensor) {
  return tl_lite_is_quantized(tensor) ? TL_FLOAT32 : tensor->dtype;
}

tl_edge tl_lite_real_permuted(tl_lite *r, tl_lite_tensor *tensor, int rank,
                              const int64_t *permutation) {
  int axis = 0;
  while (axis < rank - 1 && permutation[axis] != tensor->axis) axis++;
  return convert(r, "DequantizeLinear", tl_lite_stored_permuted(r, tensor, rank, permutation),
                 tensor, axis);
}

tl_edge tl_lite_as_signed(tl_lite *r, tl_edge x, const tl_lite_tensor *weights) {
  if (weights->dtype != TL_UINT8 || weights->zero_point) return x;
  return tl_lite_set_type(r, TL_EMIT(r, "Bitcast", x), "type", TL_INT8);
}
