#include "image/kernels/resample.h"

#include <string.h>

#include "image/kernels/channels.h"
#include "kernels/cast.h"
#include "kernels/gather.h"

/* Not fused, so that quantised models, which round the result, agree on every machine. */
TL_INLINE v128_t mix(v128_t from, v128_t to, v128_t weight) {
  return wasm_f32x4_add(wasm_f32x4_mul(wasm_f32x4_sub(to, from), weight), from);
}

TL_INLINE v128_t mix_at(const float *from, const float *to, size_t index, v128_t weight) {
  return mix(wasm_v128_load(from + index), wasm_v128_load(to + index), weight);
}

/* Four pixels at a time, each loaded together with its neighbour. */
static void span_single_channel(float *out, const float *row, tl_taps taps) {
  for (size_t x = 0; x < taps.count; x += 4) {
    const uint32_t *low = taps.low + x;
    v128_t first = wasm_v128_load64_lane(row + low[1], wasm_v128_load64_zero(row + low[0]), 1);
    v128_t second = wasm_v128_load64_lane(row + low[3], wasm_v128_load64_zero(row + low[2]), 1);
    v128_t weight = wasm_v128_load(taps.weight + x);
    v128_t left = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
    v128_t right = tl_select32(left, wasm_i32x4_shuffle(first, second, 1, 3, 5, 7),
                               wasm_f32x4_eq(weight, wasm_f32x4_splat(0)));
    wasm_v128_store(out + x, mix(left, right, weight));
  }
}

/* Pixels of up to four channels. A vector that runs past its pixel is overwritten by the next. */
TL_INLINE void span_pixels(float *out, const void *row, tl_taps taps, size_t channels,
                           const bool bytes) {
  for (size_t x = 0; x < taps.count; x++, out += channels) {
    v128_t left = load_channels(row, taps.low[x], bytes);
    v128_t right = load_channels(row, taps.high[x], bytes);
    wasm_v128_store(out, mix(left, right, wasm_v128_load32_splat(taps.weight + x)));
  }
}

static void span_channels(float *out, const float *row, tl_taps taps, size_t channels) {
  for (size_t x = 0; x < taps.count; x++, out += channels) {
    const float *left = row + taps.low[x];
    const float *right = row + taps.high[x];
    v128_t weight = wasm_v128_load32_splat(taps.weight + x);
    for (size_t c = 0; c < channels; c += 4)
      wasm_v128_store(out + c, mix_at(left, right, c, weight));
  }
}

/* Interpolates row `y` of the image along its length. Writes up to three floats too many. */
TL_NOINLINE static void stretch(const tl_resampling *job, float *out, size_t y) {
  const void *row = job->image + y * job->row_length * tl_width(job->dtype);
  tl_taps taps = job->columns;
  size_t channels = job->channels;
  if (job->dtype == TL_UINT8 && channels > 1 && channels <= 4) {
    span_pixels(out, row, taps, channels, true);
    return;
  }
  if (job->dtype != TL_FLOAT32) {
    tl_cast(job->work, TL_FLOAT32, row, job->dtype, job->row_length);
    row = job->work;
  }
  if (channels == 1) {
    span_single_channel(out, row, taps);
  } else if (channels <= 4) {
    span_pixels(out, row, taps, channels, false);
  } else {
    span_channels(out, row, taps, channels);
  }
}

static void blend(float *out, const float *top, const float *bottom, float share, size_t count) {
  v128_t weight = wasm_f32x4_splat(share);
  size_t i = 0;
  for (; i + 4 <= count; i += 4) wasm_v128_store(out + i, mix_at(top, bottom, i, weight));
  for (; i < count; i++) wasm_v128_store32_lane(out + i, mix_at(top, bottom, i, weight), 0);
}

/* Keeps the latest even and odd row stretched, so that enlarging stretches each row once. */
void tl_resample_bilinear(const tl_resampling *job, size_t begin, size_t end) {
  size_t length = job->columns.count * job->channels;
  float *stretched[2];
  stretched[0] = job->work + ((job->row_length + 7) & ~(size_t)3);
  stretched[1] = stretched[0] + ((length + 7) & ~(size_t)3);
  size_t held[2] = {SIZE_MAX, SIZE_MAX};
  for (size_t y = begin; y < end; y++) {
    size_t low = job->rows.low[y];
    size_t high = job->rows.high[y];
    float *out = (float *)(job->out + y * job->out_row_bytes);
    for (size_t row = low; row <= high; row++) {
      if (held[row % 2] != row) stretch(job, stretched[row % 2], row);
      held[row % 2] = row;
    }
    blend(out, stretched[low % 2], stretched[high % 2], job->rows.weight[y], length);
  }
}

void tl_resample_nearest(const tl_resampling *job, tl_dtype to, size_t begin, size_t end) {
  size_t width = tl_width(to);
  for (size_t y = begin; y < end; y++) {
    char *out = job->out + y * job->out_row_bytes;
    if (y > begin && job->rows.low[y] == job->rows.low[y - 1]) {
      memcpy(out, out - job->out_row_bytes, job->columns.count * job->channels * width);
      continue;
    }
    const void *row = job->image + job->rows.low[y] * job->row_length * tl_width(job->dtype);
    if (to != job->dtype) {
      tl_cast(job->work, to, row, job->dtype, job->row_length);
      row = job->work;
    }
    tl_gather_cells(NULL, (tl_gather_job){out, row, job->columns.low, width * job->channels,
                                          .rows = 1, .count = job->columns.count, .unit = width});
  }
}
