/* Fourier transforms along the last axis. */
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "signal/fourier.h"

enum { INVERSE = 1, REAL = 2 };

/* A real transform reads the first fft_length samples, or the bins that they would give. */
static tl_code real_length(tl_call *call, tl_dim available, tl_dim *produced) {
  tl_dim length = tl_item(call->in[1], 0);
  if (call->types[0] && call->types[1] &&
      2 * tl_width(call->types[0]) != tl_width(call->types[1])) {
    return tl_reject(call, "%s does not go with %s", tl_dtype_name(call->types[0]),
                     tl_dtype_name(call->types[1]));
  }
  tl_dim bins = tl_dim_add(tl_dim_div(length, 2), 1);
  bool inverse = call->def->variant & INVERSE;
  tl_dim needed = inverse ? bins : length;
  if (length < 0 || (available && tl_is_constant(needed) && available < needed)) {
    return tl_reject(call, "the last axis of %s does not suit an fft_length of %s",
                     tl_shape_phrase(call->in[0]).text, tl_dim_phrase(length).text);
  }
  *produced = inverse || !length ? length : bins;
  return TL_OK;
}

static tl_code transform_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  if (!(call->def->variant & REAL)) return tl_shape_along_last(call);
  TL_TRY(tl_require_rank(call, input, 1));
  if (!tl_has_rank(input)) return tl_unify_rank(call, input, call->out[0]);
  tl_dim produced = TL_UNKNOWN;
  TL_TRY(real_length(call, input->dims[input->rank - 1], &produced));
  return tl_unify_except(call, input->rank - 1, produced);
}

static size_t last_dim(const tl_tensor *tensor) { return (size_t)tensor->dims[tensor->rank - 1]; }

static tl_fft fft_of(const tl_call *call) {
  unsigned variant = call->def->variant;
  return (tl_fft){
      .length = variant == REAL ? (size_t)tl_item(call->in[1], 0) : last_dim(call->out[0]),
      .wide = call->types[0] == TL_FLOAT64 || call->types[0] == TL_COMPLEX128,
      .real = variant & REAL,
      .inverse = variant & INVERSE,
  };
}

static void transform_rows(void *job, size_t begin, size_t end, int worker) {
  const tl_fourier *fourier = job;
  const tl_tensor *input = fourier->call->in[0];
  const tl_tensor *output = fourier->call->out[0];
  size_t in_bytes = last_dim(input) * tl_width(input->dtype);
  size_t out_bytes = last_dim(output) * tl_width(output->dtype);
  for (size_t row = begin; row < end; row++) {
    tl_fft_row(&fourier->fft, fourier->tables, (char *)output->data + row * out_bytes,
               (const char *)input->data + row * in_bytes, tl_fourier_work(fourier, worker));
  }
}

static tl_code transform_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  if (!call->in[0]->size) {
    tl_clear_output(call, 0);
    return TL_OK;
  }
  tl_fourier fourier = {.fft = fft_of(call)};
  return tl_fourier_run(call, &fourier, output->size / last_dim(output), 0, transform_rows);
}

static tl_code transform_prepare(tl_call *call, tl_tensor **prepared) {
  const tl_fact *output = call->out[0];
  bool known = !(call->def->variant & REAL) || call->in[1]->data;
  if (!known || !tl_has_rank(output) || !tl_is_constant(output->dims[output->rank - 1]))
    return TL_OK;
  return tl_fourier_prepare(call, fft_of(call), prepared);
}

#define TRANSFORM(op_name, kind)                                                                   \
  .name = (op_name), .variant = (kind), .shape = transform_shape, .time = tl_time_not_last,        \
  .eval = transform_eval, .prepare = transform_prepare
#define COMPLEX_TYPE {"Tcomplex", TL_COMPLEXES, TL_COMPLEX64}
#define COMPLEX_TO_COMPLEX                                                                         \
  .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_T}}, .types = {COMPLEX_TYPE}
#define WITH_LENGTH(from, to)                                                                      \
  .inputs = {"input|fft_length", {from, TL_INT32}}, .outputs = {"output", {to}},                   \
  .shape_signature = "* [1]",                                                                      \
  .types = {{"Treal", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64), TL_FLOAT32}, COMPLEX_TYPE}

const tl_op_def tl_spectral_ops[] = {
    {TRANSFORM("FFT", 0), COMPLEX_TO_COMPLEX},
    {TRANSFORM("IFFT", INVERSE), COMPLEX_TO_COMPLEX},
    {TRANSFORM("RFFT", REAL), WITH_LENGTH(TL_T, TL_U)},
    {TRANSFORM("IRFFT", REAL | INVERSE), WITH_LENGTH(TL_U, TL_T)},
    {0},
};
