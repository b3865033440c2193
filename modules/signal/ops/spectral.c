/* Fourier transforms along the last axis. */
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "signal/transform.h"

static tl_code transform_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  if (!(call->def->variant & TL_FOURIER_REAL)) return tl_shape_along_last(call);
  TL_TRY(tl_require_rank(call, input, 1));
  if (!tl_has_rank(input)) return tl_unify_rank(call, input, call->out[0]);
  tl_dim produced = TL_UNKNOWN;
  TL_TRY(tl_fourier_real_length(call, tl_item(call->in[1], 0), &produced));
  return tl_unify_except(call, input->rank - 1, produced);
}

static size_t last_dim(const tl_tensor *tensor) { return (size_t)tensor->dims[tensor->rank - 1]; }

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
  tl_fourier fourier = {.fft = tl_fourier_of(call)};
  return tl_fourier_run(call, &fourier, output->size / last_dim(output), 0, transform_rows);
}

#define TRANSFORM(op_name, kind)                                                                   \
  .name = (op_name), .variant = (kind), .shape = transform_shape, .time = tl_time_not_last,        \
  .eval = transform_eval, .prepare = tl_fourier_prepare_last

const tl_op_def tl_spectral_ops[] = {
    {TRANSFORM("FFT", 0), TL_COMPLEX_TO_COMPLEX},
    {TRANSFORM("IFFT", TL_FOURIER_INVERSE), TL_COMPLEX_TO_COMPLEX},
    {TRANSFORM("RFFT", TL_FOURIER_REAL), TL_WITH_FFT_LENGTH(TL_T, TL_U, "* [1]")},
    {TRANSFORM("IRFFT", TL_FOURIER_REAL | TL_FOURIER_INVERSE),
     TL_WITH_FFT_LENGTH(TL_U, TL_T, "* [1]")},
    {0},
};
