/* Cross products of vectors of three elements. */
#include "ops/timing.h"
#include "products/staging.h"

#define CROSS(name, type)                                                                          \
  static void name(type *out, const type *a, const type *b, size_t size) {                         \
    for (const type *end = a + size; a != end; a += 3, b += 3, out += 3) {                         \
      type x = a[1] * b[2] - a[2] * b[1], y = a[2] * b[0] - a[0] * b[2];                           \
      out[2] = a[0] * b[1] - a[1] * b[0];                                                          \
      out[1] = y;                                                                                  \
      out[0] = x;                                                                                  \
    }                                                                                              \
  }

CROSS(cross_f32, float)
CROSS(cross_f64, double)
CROSS(cross_32, uint32_t)
CROSS(cross_64, uint64_t)

static tl_code cross_shape(tl_call *call) {
  tl_fact *a = call->in[0];
  TL_TRY(tl_unify_shape(call, a, call->in[1]));
  TL_TRY(tl_require_rank(call, a, 1));
  if (tl_has_rank(a) && tl_set_dim(call, a, a->rank - 1, 3) != TL_OK) {
    return tl_reject(call, "the vectors of %s must have 3 elements", tl_shape_phrase(a).text);
  }
  return tl_shape_like_input(call);
}

static tl_code cross_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  tl_dtype type = tl_working_dtype(output->dtype);
  const void *a = tl_elements_as(call, call->in[0], type);
  const void *b = tl_elements_as(call, call->in[1], type);
  void *out = tl_staging(call, output, type);
  TL_TRY_ALLOC(a && b && out);
  if (type == TL_FLOAT32) cross_f32(out, a, b, output->size);
  if (type == TL_FLOAT64) cross_f64(out, a, b, output->size);
  if (type == TL_INT32) cross_32(out, a, b, output->size);
  if (type == TL_INT64) cross_64(out, a, b, output->size);
  tl_unstage(output, out, type);
  return TL_OK;
}

const tl_op_def tl_cross_ops[] = {
    {
        .name = "Cross",
        .inputs = {"a|b", {TL_T, TL_T}},
        .outputs = {"product", {TL_T}},
        .types = {{"T", TL_REALS}},
        .shape = cross_shape,
        .time = tl_time_not_last,
        .eval = cross_eval,
    },
    {0},
};
