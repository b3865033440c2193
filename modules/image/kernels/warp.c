/* A run of pixels at a time: first where each reads, four at once, and then the reading. */
#include "image/kernels/warp.h"

#include <string.h>

#include "image/kernels/channels.h"
#include "kernels/gather.h"
#include "kernels/tile_helpers.h"

enum { RUN = 128, CORNERS = 4, PIXEL_COST = 30 };

typedef struct samples {
  /* The pixel that each reads, or the first of its four; TL_NOWHERE unless all are in the image. */
  uint32_t places[RUN];
  int32_t lefts[RUN], tops[RUN];
  float weights[CORNERS][RUN]; /* of the left and right columns, and the upper and lower rows */
} samples;

#define ADD wasm_f32x4_add
#define SUB wasm_f32x4_sub
#define MUL wasm_f32x4_mul
#define SPLAT wasm_f32x4_splat

/* `period` times how often `unit` goes into `distance`. */
TL_INLINE v128_t whole_periods(v128_t distance, v128_t unit, v128_t period) {
  return MUL(period, wasm_f32x4_trunc(wasm_f32x4_div(distance, unit)));
}

/* Brings coordinates inside an axis, as a mode other than TL_FILL_CONSTANT says. */
static TL_NOINLINE v128_t fold_inside(tl_fill_mode mode, v128_t at, size_t size) {
  v128_t zero = SPLAT(0);
  v128_t one = SPLAT(1);
  v128_t length = SPLAT((float)size);
  v128_t last = SPLAT((float)(size - 1));
  v128_t below = at;
  v128_t above = at;
  if (size == 1) return zero;
  if (mode == TL_FILL_WRAP) {
    below = ADD(at, ADD(whole_periods(wasm_f32x4_neg(at), last, length), length));
    above = SUB(at, whole_periods(at, last, length));
  } else if (mode == TL_FILL_REFLECT) {
    v128_t twice = ADD(length, length);
    v128_t near = SUB(at, whole_periods(at, twice, twice));
    below = tl_select32(ADD(near, twice), SUB(wasm_f32x4_neg(near), one),
                        wasm_f32x4_lt(near, wasm_f32x4_neg(length)));
    above = tl_select32(SUB(SUB(twice, near), one), near, wasm_f32x4_ge(near, length));
  }
  at = tl_select32(below, tl_select32(above, at, wasm_f32x4_gt(at, last)), wasm_f32x4_lt(at, zero));
  return wasm_f32x4_pmin(wasm_f32x4_pmax(at, zero), last);
}

/* Halves go away from zero. */
TL_INLINE v128_t round_away(v128_t x) {
  v128_t whole = wasm_f32x4_trunc(x);
  v128_t part = SUB(x, whole);
  return ADD(whole, wasm_f32x4_trunc(ADD(part, part)));
}

/* a x + b y + c, where `along` is b y. */
TL_INLINE v128_t plane_at(float a, v128_t x, float along, float c) {
  return ADD(ADD(MUL(SPLAT(a), x), SPLAT(along)), SPLAT(c));
}

TL_INLINE void locate(tl_warp w, bool interpolates, const float *transform, float row, size_t first,
                      size_t count, samples *s) {
  float t[8];
  memcpy(t, transform, sizeof t);
  bool is_affine = t[6] == 0 && t[7] == 0;
  v128_t width = wasm_u32x4_splat((uint32_t)w.width);
  v128_t columns = wasm_u32x4_splat((uint32_t)(w.width - (interpolates && w.width)));
  v128_t rows = wasm_u32x4_splat((uint32_t)(w.height - (interpolates && w.height)));
  v128_t at = wasm_i32x4_add(wasm_u32x4_splat((uint32_t)first), wasm_i32x4_make(0, 1, 2, 3));
  for (size_t i = 0; i < count; i += 4, at = wasm_i32x4_add(at, wasm_i32x4_splat(4))) {
    v128_t column = wasm_f32x4_convert_i32x4(at);
    v128_t x = plane_at(t[0], column, t[1] * row, t[2]);
    v128_t y = plane_at(t[3], column, t[4] * row, t[5]);
    if (!is_affine) {
      v128_t k = plane_at(t[6], column, t[7] * row, 1);
      x = wasm_f32x4_div(x, k);
      y = wasm_f32x4_div(y, k);
    }
    /* A point at infinity is outside in every mode. */
    v128_t is_finite = wasm_f32x4_eq(SUB(x, x), SUB(y, y));
    if (w.mode != TL_FILL_CONSTANT) {
      x = fold_inside(w.mode, x, w.width);
      y = fold_inside(w.mode, y, w.height);
    }
    if (!wasm_i32x4_all_true(is_finite)) {
      x = tl_select32(x, SPLAT(-2), is_finite);
      y = tl_select32(y, SPLAT(-2), is_finite);
    }
    v128_t left = interpolates ? wasm_f32x4_floor(x) : round_away(x);
    v128_t top = interpolates ? wasm_f32x4_floor(y) : round_away(y);
    v128_t lefts = wasm_i32x4_trunc_sat_f32x4(left);
    v128_t tops = wasm_i32x4_trunc_sat_f32x4(top);
    v128_t outside = wasm_v128_or(wasm_u32x4_ge(lefts, columns), wasm_u32x4_ge(tops, rows));
    wasm_v128_store(s->places + i,
                    wasm_v128_or(wasm_i32x4_add(wasm_i32x4_mul(tops, width), lefts), outside));
    if (!interpolates) continue;
    wasm_v128_store(s->lefts + i, lefts);
    wasm_v128_store(s->tops + i, tops);
    v128_t weights[] = {SUB(ADD(left, SPLAT(1)), x), SUB(x, left), SUB(ADD(top, SPLAT(1)), y),
                        SUB(y, top)};
    EACH(corner, CORNERS) wasm_v128_store(s->weights[corner] + i, weights[corner]);
  }
}

TL_INLINE v128_t weigh(v128_t a, v128_t b, const v128_t *weights) {
  return tl_f32x4_madd(weights[0], a, MUL(weights[1], b));
}

TL_INLINE v128_t mix(const v128_t *corners, const v128_t *weights) {
  return weigh(weigh(corners[0], corners[1], weights), weigh(corners[2], corners[3], weights),
               weights + 2);
}

/* Four pixels of one float, whose corners are all in the image. */
TL_INLINE v128_t mix_four(const float *image, size_t width, const samples *s, size_t i) {
  const uint32_t *at = s->places + i;
  v128_t corners[CORNERS];
  v128_t weights[CORNERS];
  EACH(row, 2) {
    const float *line = image + row * width;
    v128_t first = wasm_v128_load64_lane(line + at[1], wasm_v128_load64_zero(line + at[0]), 1);
    v128_t second = wasm_v128_load64_lane(line + at[3], wasm_v128_load64_zero(line + at[2]), 1);
    corners[2 * row] = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
    corners[2 * row + 1] = wasm_i32x4_shuffle(first, second, 1, 3, 5, 7);
  }
  EACH(corner, CORNERS) weights[corner] = wasm_v128_load(s->weights[corner] + i);
  return mix(corners, weights);
}

TL_INLINE void find_corners(const tl_warp *w, const char *image, size_t bytes, const samples *s,
                            size_t i, const char **pixels) {
  if (s->places[i] != TL_NOWHERE) {
    const char *first = image + s->places[i] * bytes;
    EACH(corner, CORNERS) pixels[corner] = first + (corner / 2 * w->width + corner % 2) * bytes;
    return;
  }
  EACH(corner, CORNERS) {
    uint32_t x = (uint32_t)s->lefts[i] + corner % 2;
    uint32_t y = (uint32_t)s->tops[i] + (uint32_t)corner / 2;
    pixels[corner] =
        x < w->width && y < w->height ? image + (y * w->width + x) * bytes : w->outside;
  }
}

TL_INLINE void interpolate(tl_warp w, size_t channels, bool bytes, float *out, const char *image,
                           const samples *s, size_t count) {
  const float *end = out + count * channels;
  for (size_t i = 0; i < count; i++, out += channels) {
    while (channels == 1 && !bytes && i + 4 <= count &&
           !wasm_i32x4_bitmask(wasm_v128_load(s->places + i))) {
      wasm_v128_store(out, mix_four((const float *)image, w.width, s, i));
      out += 4;
      i += 4;
      if (i == count) return;
    }
    const char *pixels[CORNERS];
    v128_t weights[CORNERS];
    find_corners(&w, image, channels * (bytes ? 1 : sizeof(float)), s, i, pixels);
    EACH(corner, CORNERS) weights[corner] = wasm_v128_load32_splat(s->weights[corner] + i);
    for (size_t c = 0; c < channels; c += 4) {
      v128_t corners[CORNERS];
      EACH(corner, CORNERS) corners[corner] = load_channels(pixels[corner], c, bytes);
      /* A vector that runs past its pixel is overwritten by the next. */
      if (out + c + 4 <= end) {
        wasm_v128_store(out + c, mix(corners, weights));
      } else {
        tl_store_partial(out + c, mix(corners, weights), (size_t)(end - out - c) * sizeof *out);
      }
    }
  }
}

static TL_NOINLINE void interpolate_run(const tl_warp *w, float *out, const char *image,
                                        const samples *s, size_t count) {
  if (w->dtype == TL_UINT8) {
    interpolate(*w, w->channels, true, out, image, s, count);
  } else if (w->channels == 1) {
    interpolate(*w, 1, false, out, image, s, count);
  } else if (w->channels == 3) {
    interpolate(*w, 3, false, out, image, s, count);
  } else {
    interpolate(*w, w->channels, false, out, image, s, count);
  }
}

TL_INLINE const char *pixel_at(const char *image, uint32_t place, size_t bytes,
                               const char *outside) {
  return place == TL_NOWHERE ? outside : image + place * bytes;
}

static TL_NOINLINE void pick(const tl_warp *w, char *out, const char *image, const uint32_t *places,
                             size_t count) {
  size_t bytes = w->channels * tl_width(w->dtype);
  const char *outside = w->outside;
  size_t i = 0;
  if (bytes <= VECTOR_BYTES) {
    for (; i * bytes + VECTOR_BYTES <= count * bytes; i++)
      wasm_v128_store(out + i * bytes, wasm_v128_load(pixel_at(image, places[i], bytes, outside)));
  }
  for (; i < count; i++) {
    const char *pixel = pixel_at(image, places[i], bytes, outside);
    if (bytes < VECTOR_BYTES) {
      tl_store_partial(out + i * bytes, wasm_v128_load(pixel), bytes);
    } else {
      memcpy(out + i * bytes, pixel, bytes);
    }
  }
}

static void rows_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_warp *w = shared;
  size_t in_bytes = w->channels * tl_width(w->dtype);
  size_t out_bytes = w->interpolates ? w->channels * sizeof(float) : in_bytes;
  samples s;
  for (size_t line = begin; line < end; line++) {
    size_t index = line / w->out_height;
    const char *image = w->in + index * w->height * w->width * in_bytes;
    for (size_t x = 0; x < w->out_width; x += RUN) {
      size_t count = TL_MIN(w->out_width - x, RUN);
      char *out = w->out + (line * w->out_width + x) * out_bytes;
      const float *transform = w->transforms + index * w->transform_step;
      float row = (float)(line % w->out_height);
      if (w->interpolates) {
        locate(*w, true, transform, row, x, count, &s);
        interpolate_run(w, (float *)out, image, &s, count);
      } else {
        locate(*w, false, transform, row, x, count, &s);
        pick(w, out, image, s.places, count);
      }
    }
  }
}

void tl_warp_images(tl_threads *threads, const tl_warp *warp) {
  tl_parallel_for(threads, warp->count * warp->out_height, 1,
                  warp->out_width * (PIXEL_COST + warp->channels), rows_task, (void *)warp);
}
