/* Random choices among given things: classes by their logits, and orders of rows. */
#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/gather.h"
#include "ops/reducing.h"
#include "random/source.h"

/* Uniform float64 numbers, one at a time. */
typedef struct uniforms {
  tl_random_source source;
  size_t wanted; /* of those not yet drawn */
  size_t next, count;
  tl_random_values values;
} uniforms;

static void start_uniforms(uniforms *it, const tl_call *call, size_t wanted) {
  it->source = tl_random_source_of(call);
  it->wanted = wanted;
  it->next = it->count = 0;
}

static inline double next_uniform(uniforms *it) {
  if (it->next == it->count) {
    it->next = 0;
    it->count = TL_MIN(it->wanted, TL_RANDOM_BLOCK);
    it->wanted -= it->count;
    tl_draw_uniform(&it->source, TL_FLOAT64, &it->values, it->count);
  }
  return it->values.f64[it->next++];
}

/* ---- Multinomial ---- */

static tl_code multinomial_shape(tl_call *call) {
  TL_TRY(tl_require_size(call, call->in[0], 1, 1));
  TL_TRY(tl_require_count(call, 1, "'num_samples'", 0));
  return tl_set_dim(call, call->out[0], 1, tl_item(call->in[1], 0));
}

/* The running sums of exp(logit - largest). `weights` is room for a row of `dtype`. */
static void sum_weights(double *sums, void *weights, const void *logits, const void *largest,
                        tl_dtype dtype, size_t count) {
  tl_elementwise_scalar(TL_PRIMITIVE_SUB, dtype, weights, logits, largest, count);
  tl_elementwise_unary(TL_PRIMITIVE_EXP, dtype, weights, weights, count);
  tl_cast(sums, TL_FLOAT64, weights, dtype, count);
  double sum = 0;
  size_t i = 0;
  /* Only one addition in four waits for the one before. */
  for (; i + 4 <= count; i += 4) {
    double two = sums[i] + sums[i + 1];
    double three = two + sums[i + 2];
    sums[i] += sum;
    sums[i + 1] = sum + two;
    sums[i + 2] = sum + three;
    sums[i + 3] = sum += three + sums[i + 3];
  }
  for (; i < count; i++) sums[i] = sum += sums[i];
}

/* The first place whose sum is more than `point`, which the last one's is. */
static uint32_t first_above(const double *sums, size_t count, double point) {
  size_t first = 0;
  for (; count > 1; count -= count / 2) first += count / 2 * (sums[first + count / 2 - 1] <= point);
  return (uint32_t)first;
}

static tl_code multinomial_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  const tl_tensor *output = call->out[0];
  tl_dtype dtype = tl_dtype_in(input->dtype, TL_FLOATS) ? tl_wide_dtype(input->dtype) : TL_FLOAT64;
  size_t width = tl_width(dtype);
  size_t rows = (size_t)input->dims[0];
  size_t classes = (size_t)input->dims[1];
  size_t samples = (size_t)output->dims[1];
  const char *logits = tl_elements_as(call, input, dtype);
  char *maxima = tl_room(call, rows, width);
  void *weights = tl_room(call, classes, width);
  double *sums = tl_room(call, classes, sizeof *sums);
  uint32_t *chosen = tl_staging(call, output, TL_UINT32);
  TL_TRY_ALLOC(logits && maxima && weights && sums && chosen);
  TL_TRY(tl_reduce_axes(call, input, TL_REDUCE_MAX, 1 << 1, maxima, dtype));
  uniforms chances;
  start_uniforms(&chances, call, output->size);
  for (size_t row = 0; row < rows; row++) {
    sum_weights(sums, weights, logits + row * classes * width, maxima + row * width, dtype,
                classes);
    double total = sums[classes - 1];
    if (!(total > 0))
      return tl_reject(call, "row %zu of the logits has NaN or infinity, or nothing finite", row);
    for (size_t i = 0; i < samples; i++)
      chosen[row * samples + i] = first_above(sums, classes, next_uniform(&chances) * total);
  }
  tl_unstage(output, chosen, TL_UINT32);
  return TL_OK;
}

/* ---- RandomShuffle ---- */

/* Fisher and Yates's shuffle, from the inside out. */
static tl_code shuffle_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  size_t rows = input->rank ? (size_t)input->dims[0] : 1;
  uint32_t *order = tl_room(call, rows, sizeof *order);
  TL_TRY_ALLOC(order);
  uniforms chances;
  start_uniforms(&chances, call, rows);
  for (size_t row = 0; row < rows; row++) {
    size_t other = (size_t)(next_uniform(&chances) * (double)(row + 1));
    if (other < row) order[row] = order[other];
    order[other] = (uint32_t)row;
  }
  tl_gather_cells(call->env->threads,
                  (tl_gather_job){call->out[0]->data, input->data, order,
                                  tl_tensor_bytes(input) / rows, 1, rows, rows});
  return TL_OK;
}

const tl_op_def tl_choosing_ops[] = {
    {
        .name = "Multinomial",
        .inputs = {"logits|num_samples", {TL_T, TL_INT32}},
        .outputs = {"output", {TL_U}},
        .attrs = TL_SEED_ATTRS,
        .types = {{"T", TL_REALS}, {"output_dtype", TL_INDICES, TL_INT64}},
        .flags = TL_OP_IMPURE,
        .shape_signature = "[n,?] [] -> [n,?]",
        .shape = multinomial_shape,
        .eval = multinomial_eval,
    },
    {
        .name = "RandomShuffle",
        .inputs = {"value", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_SEED_ATTRS,
        .types = {{"T", TL_VALUES}},
        .flags = TL_OP_IMPURE,
        .shape = tl_shape_like_input,
        .eval = shuffle_eval,
    },
    {0},
};
