/* A run of pixels at a time: first where each reads, four at once, and then the reading. */
#include "image/kernels/warp.h"

#include <string.h>

#include "image/kernels/channels.h"
#include "kernels/gather.h"
#include "kernels/tile_helpers.h"

enum { RUN = 128, CORNERS = 4, PIXEL_COST = 30 };

typedef struct samples {
  uint32_t places[CORNERS][RUN]; /* pixels of the image, or TL_NOWHERE */
  float weights[CORNERS][RUN];   /* of the left and right columns, and the upper and lower rows */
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

/* Whole coordinates times `step`, and all ones for those outside the axis. */
TL_INLINE v128_t places_along(v128_t at, size_t size, size_t step, v128_t *outside) {
  v128_t inside = wasm_v128_and(wasm_f32x4_ge(at, SPLAT(0)), wasm_f32x4_lt(at, SPLAT((float)size)));
  *outside = wasm_v128_not(inside);
  return wasm_i32x4_mul(wasm_i32x4_trunc_sat_f32x4(at), wasm_u32x4_splat((uint32_t)step));
}

TL_INLINE v128_t places_at(const tl_warp *w, v128_t x, v128_t y) {
  v128_t beside;
  v128_t beyond;
  v128_t places = wasm_i32x4_add(places_along(x, w->width, 1, &beside),
                                 places_along(y, w->height, w->width, &beyond));
  return wasm_v128_or(places, wasm_v128_or(beside, beyond));
}

/* a x + b y + c */
TL_INLINE v128_t plane_at(const float *terms, float constant, v128_t x, float y) {
  return ADD(ADD(MUL(SPLAT(terms[0]), x), SPLAT(terms[1] * y)), SPLAT(constant));
}

static void locate(tl_warp w, const float *t, size_t row, size_t first, size_t count, samples *s) {
  bool is_affine = t[6] == 0 && t[7] == 0;
  for (size_t i = 0; i < count; i += 4) {
    v128_t column = wasm_f32x4_convert_i32x4(
        wasm_i32x4_add(wasm_u32x4_splat((uint32_t)(first + i)), wasm_i32x4_make(0, 1, 2, 3)));
    v128_t x = plane_at(t, t[2], column, (float)row);
    v128_t y = plane_at(t + 3, t[5], column, (float)row);
    if (!is_affine) {
      v128_t k = plane_at(t + 6, 1, column, (float)row);
      x = wasm_f32x4_div(x, k);
      y = wasm_f32x4_div(y, k);
    }
    /* A point at infinity is outside in every mode. */
    v128_t is_finite = wasm_f32x4_eq(SUB(x, x), SUB(y, y));
    if (w.mode != TL_FILL_CONSTANT) {
      x = fold_inside(w.mode, x, w.width);
      y = fold_inside(w.mode, y, w.height);
    }
    x = tl_select32(x, SPLAT(-2), is_finite);
    y = tl_select32(y, SPLAT(-2), is_finite);
    if (!w.interpolates) {
      wasm_v128_store(s->places[0] + i, places_at(&w, round_away(x), round_away(y)));
      continue;
    }
    v128_t left = wasm_f32x4_floor(x);
    v128_t top = wasm_f32x4_floor(y);
    v128_t right = ADD(left, SPLAT(1));
    v128_t bottom = ADD(top, SPLAT(1));
    v128_t weights[] = {SUB(right, x), SUB(x, left), SUB(bottom, y), SUB(y, top)};
    EACH(corner, CORNERS) {
      wasm_v128_store(s->places[corner] + i,
                      places_at(&w, corner % 2 ? right : left, corner / 2 ? bottom : top));
      wasm_v128_store(s->weights[corner] + i, weights[corner]);
    }
  }
}

TL_INLINE v128_t weigh(v128_t a, v128_t b, const v128_t *weights) {
  return tl_f32x4_madd(weights[0], a, MUL(weights[1], b));
}

TL_INLINE const char *pixel_at(const char *image, uint32_t place, size_t bytes,
                               const char *outside) {
  return place == TL_NOWHERE ? outside : image + place * bytes;
}

TL_INLINE void interpolate(const tl_warp *w, float *out, const char *image, const samples *s,
                           size_t count, bool bytes) {
  size_t channels = w->channels;
  size_t pixel_bytes = channels * (bytes ? 1 : sizeof(float));
  const char *outside = w->outside;
  const float *end = out + count * channels;
  for (size_t i = 0; i < count; i++, out += channels) {
    const char *pixels[CORNERS];
    v128_t weights[CORNERS];
    EACH(corner, CORNERS) {
      pixels[corner] = pixel_at(image, s->places[corner][i], pixel_bytes, outside);
      weights[corner] = wasm_v128_load32_splat(s->weights[corner] + i);
    }
    for (size_t c = 0; c < channels; c += 4) {
      v128_t x[CORNERS];
      EACH(corner, CORNERS) x[corner] = load_channels(pixels[corner], c, bytes);
      v128_t mixed = weigh(weigh(x[0], x[1], weights), weigh(x[2], x[3], weights), weights + 2);
      /* A vector that runs past its pixel is overwritten by the next. */
      if (out + c + 4 <= end) {
        wasm_v128_store(out + c, mixed);
      } else {
        tl_store_partial(out + c, mixed, (size_t)(end - out - c) * sizeof *out);
      }
    }
  }
}

static void pick(const tl_warp *w, char *out, const char *image, const uint32_t *places,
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
      locate(*w, w->transforms + index * w->transform_step, line % w->out_height, x, count, &s);
      if (!w->interpolates) {
        pick(w, out, image, s.places[0], count);
      } else if (w->dtype == TL_UINT8) {
        interpolate(w, (float *)out, image, &s, count, true);
      } else {
        interpolate(w, (float *)out, image, &s, count, false);
      }
    }
  }
}

void tl_warp_images(tl_threads *threads, const tl_warp *warp) {
  tl_parallel_for(threads, warp->count * warp->out_height, 1,
                  warp->out_width * (PIXEL_COST + warp->channels), rows_task, (void *)warp);
}
