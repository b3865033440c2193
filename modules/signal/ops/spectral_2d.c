/* Fourier transforms over the last two axes: one along the rows, and one along the columns. */
#include "kernels/strided.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "signal/transform.h"

/* Columns are transposed this many at a time, which uses whole cache lines. */
enum { COLUMNS_AT_ONCE = 8 };

static tl_code transform_2d_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  TL_TRY(tl_require_rank(call, input, 2));
  if (!(call->def->variant & TL_FOURIER_REAL)) return tl_shape_like_input(call);
  if (!tl_has_rank(input)) return tl_unify_rank(call, input, call->out[0]);
  int rows = input->rank - 2;
  tl_dim height = tl_item(call->in[1], 0);
  tl_dim width = TL_UNKNOWN;
  TL_TRY(tl_fourier_fits(call, rows, height, height));
  TL_TRY(tl_fourier_real_length(call, tl_item(call->in[1], 1), &width));
  TL_TRY(tl_unify_others(call, input, call->out[0], 3 << rows));
  TL_TRY(tl_set_dim(call, call->out[0], rows, height));
  return tl_set_dim(call, call->out[0], rows + 1, width);
}

/* A stack of matrices. Strides count bytes. */
typedef struct planes {
  char *data;
  size_t row_stride;
  size_t plane_stride;
} planes;

typedef struct plane_pass {
  tl_fourier fourier;
  planes from;
  planes to;
  size_t count; /* of the rows or columns of each plane */
} plane_pass;

static planes planes_of(const tl_tensor *tensor) {
  size_t row = (size_t)tensor->dims[tensor->rank - 1] * tl_width(tensor->dtype);
  return (planes){tensor->data, row, row * (size_t)tensor->dims[tensor->rank - 2]};
}

static void transform_rows(void *job, size_t begin, size_t end, int worker) {
  const plane_pass *s = job;
  for (size_t item = begin; item < end; item++) {
    size_t plane = item / s->count, row = item % s->count;
    tl_fft_row(&s->fourier.fft, s->fourier.tables,
               s->to.data + plane * s->to.plane_stride + row * s->to.row_stride,
               s->from.data + plane * s->from.plane_stride + row * s->from.row_stride,
               tl_fourier_work(&s->fourier, worker));
  }
}

static size_t complex_width(const tl_fft *fft) { return fft->wide ? 16 : 8; }

static void transform_columns(void *job, size_t begin, size_t end, int worker) {
  const plane_pass *s = job;
  const tl_fft *fft = &s->fourier.fft;
  size_t width = complex_width(fft), height = fft->length;
  char *work = tl_fourier_work(&s->fourier, worker);
  char *gathered = work + fft->work_bytes;
  char *transformed = gathered + COLUMNS_AT_ONCE * height * width;
  for (size_t item = begin, count; item < end; item += count) {
    size_t plane = item / s->count, column = item % s->count;
    count = TL_MIN(COLUMNS_AT_ONCE, TL_MIN(end - item, s->count - column));
    tl_copy_axis gather[] = {{count, 1, (ptrdiff_t)height},
                             {height, (ptrdiff_t)(s->from.row_stride / width), 1}};
    tl_copy_axis scatter[] = {{height, 1, (ptrdiff_t)(s->to.row_stride / width)},
                              {count, (ptrdiff_t)height, 1}};
    tl_copy_strided(NULL, gathered, s->from.data + plane * s->from.plane_stride + column * width,
                    width, 2, gather);
    for (size_t at = 0; at < count * height * width; at += height * width) {
      tl_fft_row(fft, s->fourier.tables, transformed + at, gathered + at, work);
    }
    tl_copy_strided(NULL, s->to.data + plane * s->to.plane_stride + column * width, transformed,
                    width, 2, scatter);
  }
}

/* The rows go first, but in an inverse real transform, where they stop being complex. */
static tl_code transform_2d_eval(tl_call *call) {
  const tl_tensor *output = call->out[0];
  if (!call->in[0]->size) {
    tl_clear_output(call, 0);
    return TL_OK;
  }
  tl_fft across = tl_fourier_of(call);
  size_t height = (size_t)output->dims[output->rank - 2];
  size_t batch = tl_extent(output, 0, output->rank - 2);
  size_t bins = across.real ? across.length / 2 + 1 : across.length;
  size_t width = complex_width(&across);
  uint64_t column_bytes = ((uint64_t)2 * COLUMNS_AT_ONCE * height * width + 127) & ~(uint64_t)63;
  planes result = planes_of(output);
  plane_pass rows = {{across}, planes_of(call->in[0]), result, height};
  plane_pass columns = {{{height, across.wide, false, across.inverse}}, result, result, bins};
  bool columns_first = across.real && across.inverse;
  if (columns_first) {
    columns.from = rows.from;
    columns.to =
        (planes){tl_room(call, batch * height, bins * width), bins * width, height * bins * width};
    TL_TRY_ALLOC(columns.to.data);
    rows.from = columns.to;
  } else {
    TL_TRY(tl_fourier_run(call, &rows.fourier, batch * height, 0, transform_rows));
    if (height == 1) return TL_OK;
  }
  /* What was prepared is for the rows. */
  tl_call unprepared = *call;
  unprepared.prepared = NULL;
  TL_TRY(
      tl_fourier_run(&unprepared, &columns.fourier, batch * bins, column_bytes, transform_columns));
  if (!columns_first) return TL_OK;
  return tl_fourier_run(call, &rows.fourier, batch * height, 0, transform_rows);
}

#define TRANSFORM_2D(op_name, kind)                                                                \
  .name = (op_name), .variant = (kind), .shape = transform_2d_shape, .time = tl_time_not_last_two, \
  .eval = transform_2d_eval, .prepare = tl_fourier_prepare_last

const tl_op_def tl_spectral_2d_ops[] = {
    {TRANSFORM_2D("FFT2D", 0), TL_COMPLEX_TO_COMPLEX},
    {TRANSFORM_2D("IFFT2D", TL_FOURIER_INVERSE), TL_COMPLEX_TO_COMPLEX},
    {TRANSFORM_2D("RFFT2D", TL_FOURIER_REAL), TL_WITH_FFT_LENGTH(TL_T, TL_U, "* [2]")},
    {TRANSFORM_2D("IRFFT2D", TL_FOURIER_REAL | TL_FOURIER_INVERSE),
     TL_WITH_FFT_LENGTH(TL_U, TL_T, "* [2]")},
    {0},
};
