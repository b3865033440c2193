/* Euclidean norms whose squares neither overflow nor vanish. The plain sum is tried first. If any
 * norm is too large or too small to trust, each vector is scaled by a power of two, which leaves
 * the digits of the others as they were. */
#include <math.h>

#include "kernels/cast.h"
#include "ops/elementwise.h"
#include "ops/reducing.h"
#include "ops/timing.h"

typedef struct norms {
  const tl_call *call;
  const tl_tensor *input;
  int axes;
  tl_tensor terms; /* room in the shape of the input */
  tl_tensor kept;  /* room for one value a vector, with the reduced axes as 1 */
  double *results;
} norms;

/* Reduces `primitive` of each element into `results`; with `scaled`, of its product with `kept`. */
static tl_code reduce_terms(norms *it, tl_primitive primitive, bool scaled, unsigned how) {
  tl_expression expression;
  tl_expression_init(&expression);
  int x = tl_expression_tensor(&expression, it->input);
  if (scaled)
    x = tl_expression_apply(&expression, TL_PRIMITIVE_MUL, x,
                            tl_expression_tensor(&expression, &it->kept), 0);
  tl_expression_apply(&expression, primitive, x, x, 0);
  if (it->terms.size) tl_expression_eval(it->call, &expression, it->terms.data, &it->terms);
  return tl_reduce_axes(it->call, &it->terms, how, it->axes, it->results, TL_FLOAT64);
}

/* Below the least, squares that were lost as subnormals could matter. */
static bool can_trust_sums(const norms *it) {
  bool single = it->input->dtype == TL_FLOAT32;
  double least = single ? 0x1p-90 : 0x1p-900;
  double most = single ? 0x1p120 : 0x1p1000;
  for (size_t i = 0; i < it->kept.size; i++) {
    if (it->results[i] < least || it->results[i] > most) return false;
  }
  return true;
}

static tl_code find_scaled(norms *it) {
  size_t count = it->kept.size;
  int limit = it->input->dtype == TL_FLOAT32 ? 120 : 1000;
  double *scales = tl_room(it->call, count, sizeof *scales);
  it->kept.data = tl_room(it->call, count, tl_width(it->kept.dtype));
  TL_TRY_ALLOC(scales && it->kept.data);
  TL_TRY(reduce_terms(it, TL_PRIMITIVE_ABS, false, TL_REDUCE_MAX));
  for (size_t i = 0; i < count; i++) {
    int exponent = 0;
    if (isfinite(it->results[i])) frexp(it->results[i], &exponent);
    scales[i] = ldexp(1, TL_MAX(-limit, TL_MIN(-exponent, limit)));
  }
  tl_cast(it->kept.data, it->kept.dtype, scales, TL_FLOAT64, count);
  TL_TRY(reduce_terms(it, TL_PRIMITIVE_MUL, true, TL_REDUCE_SUM));
  for (size_t i = 0; i < count; i++) it->results[i] = sqrt(it->results[i]) / scales[i];
  return TL_OK;
}

static tl_code reduce_to_norms(const tl_call *call, const tl_tensor *input, unsigned how, int axes,
                               void *out, tl_dtype dtype) {
  norms it = {call, input, axes, *input, *input};
  for (int axis = 0; axis < input->rank; axis++) {
    if (axes >> axis & 1) it.kept.dims[axis] = 1;
  }
  it.kept.size = tl_extent(&it.kept, 0, it.kept.rank);
  it.terms.data = tl_room(call, input->size, tl_width(input->dtype));
  it.results = tl_room(call, it.kept.size, sizeof *it.results);
  TL_TRY_ALLOC(it.terms.data && it.results);
  TL_TRY(reduce_terms(&it, TL_PRIMITIVE_MUL, false, TL_REDUCE_SUM));
  if (can_trust_sums(&it)) {
    for (size_t i = 0; i < it.kept.size; i++) it.results[i] = sqrt(it.results[i]);
  } else {
    TL_TRY(find_scaled(&it));
  }
  tl_cast(out, dtype, it.results, TL_FLOAT64, it.kept.size);
  return TL_OK;
}

static tl_code norm_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  return reduce_to_norms(call, call->in[0], TL_REDUCE_SUM, tl_given_axes(call), output->data,
                         output->dtype);
}

static tl_code norm_time(tl_call *call, tl_timing *timing) {
  timing->reduce = reduce_to_norms;
  return tl_time_reducing(call, timing);
}

const tl_op_def tl_norm_ops[] = {
    {
        .name = "EuclideanNorm",
        .inputs = {"input|reduction_indices", {TL_T, TL_U}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}, TL_INDEX_TYPE("Tidx")},
        .attrs = TL_ATTRS({"keep_dims", TL_ATTR_BOOL, .optional = true}),
        .variant = TL_REDUCE_SUM,
        .shape = tl_shape_reducing,
        .time = norm_time,
        .eval = norm_eval,
    },
    {0},
};
