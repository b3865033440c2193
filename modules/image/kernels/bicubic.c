/* Rows are stretched to the output's width first, and then blended four at a time. */
#include "image/kernels/bicubic.h"

#include <string.h>

#include "kernels/cast.h"
#include "kernels/tile_helpers.h"

/* A task starts by stretching four rows. An output element takes about 0.4 ns. */
enum { ROWS_A_TASK = 32, ELEMENT_COST = 4 };

/* Whole cache lines, with a vector to spare. */
static uint64_t row_bytes(uint64_t pixels, size_t channels) {
  return (pixels * channels * sizeof(float) + VECTOR_BYTES + TL_CACHE_LINE - 1) &
         -(uint64_t)TL_CACHE_LINE;
}

uint64_t tl_bicubic_scratch_bytes(const tl_bicubic *job) {
  return TL_CUBIC_TAPS * row_bytes(job->x.out, job->channels) +
         row_bytes((uint64_t)job->x.in + TL_CUBIC_TAPS - 1, job->channels);
}

TL_INLINE v128_t weigh(const float *const *taps, size_t at, const v128_t *weights) {
  v128_t sum = wasm_f32x4_mul(wasm_v128_load(taps[0] + at), weights[0]);
  EACH(i, TL_CUBIC_TAPS - 1)
  sum = tl_f32x4_madd(wasm_v128_load(taps[i + 1] + at), weights[i + 1], sum);
  return sum;
}

/* (a0 + a1, a2 + a3, b0 + b1, b2 + b3) */
TL_INLINE v128_t add_pairs(v128_t a, v128_t b) {
  return wasm_f32x4_add(wasm_i32x4_shuffle(a, b, 0, 2, 4, 6), wasm_i32x4_shuffle(a, b, 1, 3, 5, 7));
}

/* Four pixels at a time, whose taps are a vector each. */
static void span_single_channel(float *out, const float *row, tl_cubic_axis axis) {
  for (size_t x = 0; x < axis.out; x += 4) {
    v128_t terms[4];
    EACH(i, 4) {
      terms[i] = wasm_f32x4_mul(wasm_v128_load(row + axis.centres[x + i]),
                                wasm_v128_load(axis.weights + (x + i) * TL_CUBIC_TAPS));
    }
    wasm_v128_store(out + x,
                    add_pairs(add_pairs(terms[0], terms[1]), add_pairs(terms[2], terms[3])));
  }
}

/* A vector that runs past its pixel is overwritten by the next. */
TL_INLINE void span_pixels(float *out, const float *row, tl_cubic_axis axis, size_t channels,
                           bool one_vector) {
  for (size_t x = 0; x < axis.out; x++, out += channels) {
    const float *taps[TL_CUBIC_TAPS];
    v128_t weights[TL_CUBIC_TAPS];
    EACH(i, TL_CUBIC_TAPS) {
      taps[i] = row + (axis.centres[x] + i) * channels;
      weights[i] = wasm_v128_load32_splat(axis.weights + x * TL_CUBIC_TAPS + i);
    }
    for (size_t c = 0; c < (one_vector ? 1 : channels); c += 4)
      wasm_v128_store(out + c, weigh(taps, c, weights));
  }
}

/* `padded` is room for the row as floats, between copies of its ends. */
static TL_NOINLINE void stretch(const tl_bicubic *job, float *out, float *padded, size_t row) {
  size_t channels = job->channels;
  size_t length = job->x.in * channels;
  tl_cast(padded + channels, TL_FLOAT32, job->in + row * length * tl_width(job->dtype), job->dtype,
          length);
  for (size_t c = 0; c < channels; c++) {
    padded[c] = padded[channels + c];
    padded[length + channels + c] = padded[length + 2 * channels + c] = padded[length + c];
  }
  if (channels == 1) {
    span_single_channel(out, padded, job->x);
  } else if (channels <= 4) {
    span_pixels(out, padded, job->x, channels, true);
  } else {
    span_pixels(out, padded, job->x, channels, false);
  }
}

static void blend(float *out, const float *const *given, const float *shares, size_t count) {
  const float *rows[TL_CUBIC_TAPS];
  v128_t weights[TL_CUBIC_TAPS];
  EACH(i, TL_CUBIC_TAPS) {
    rows[i] = given[i];
    weights[i] = wasm_v128_load32_splat(shares + i);
  }
  size_t at = 0;
  for (; at + 4 <= count; at += 4) wasm_v128_store(out + at, weigh(rows, at, weights));
  tl_store_partial(out + at, weigh(rows, at, weights), (count - at) * sizeof *out);
}

/* Keeps the latest four rows stretched, so that enlarging stretches each row once. */
static void rows_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_bicubic *job = shared;
  size_t length = job->x.out * job->channels;
  size_t step = (size_t)row_bytes(job->x.out, job->channels) / sizeof(float);
  float *stretched = (float *)(job->scratch + worker * tl_bicubic_scratch_bytes(job));
  size_t held[TL_CUBIC_TAPS];
  memset(held, 0xff, sizeof held);
  for (size_t line = begin; line < end; line++) {
    size_t y = line % job->y.out;
    const float *rows[TL_CUBIC_TAPS];
    for (size_t i = 0; i < TL_CUBIC_TAPS; i++) {
      size_t within = TL_MIN(TL_MAX(job->y.centres[y] + i, 1) - 1, job->y.in - 1);
      size_t row = line / job->y.out * job->y.in + within;
      size_t slot = row % TL_CUBIC_TAPS;
      if (held[slot] != row)
        stretch(job, stretched + slot * step, stretched + TL_CUBIC_TAPS * step, row);
      held[slot] = row;
      rows[i] = stretched + slot * step;
    }
    blend(job->out + line * length, rows, job->y.weights + y * TL_CUBIC_TAPS, length);
  }
}

void tl_resize_bicubic(tl_threads *threads, const tl_bicubic *job) {
  tl_parallel_for(threads, job->count * job->y.out, ROWS_A_TASK,
                  job->x.out * job->channels * ELEMENT_COST, rows_task, (void *)job);
}
