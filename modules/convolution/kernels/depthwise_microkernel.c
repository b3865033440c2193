#include "convolution/kernels/depthwise_microkernel.h"

#include "products/kernels/epilogue_inline.h"

enum { PIXELS = TL_TILE_PIXELS, SUMS = 2 * PIXELS, TILE_BYTES = 2 * VECTOR_BYTES, MOST_TAPS = 5 };

size_t tl_shared_taps(tl_dtype type, const tl_window_geometry *geometry) {
  if (type == TL_FLOAT64 || !tl_geometry_is_dense(geometry) || geometry->size < 3) return 1;
  if (geometry->size % 5 == 0) return 5;
  return geometry->size % 3 ? geometry->size : 3;
}

uint64_t tl_table_bytes(const tl_images *images) {
  uint64_t taps = (uint64_t)images->y.size * images->x.size;
  return (taps * PIXELS * sizeof(char *) / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

/* Adds `taps` adjacent taps, whose inputs start at `inputs` in the table. */
TL_INLINE void add_taps(tl_dtype type, size_t taps, const char *const *inputs, size_t at,
                        const char *filter, size_t filter_step, v128_t *sums) {
  EACH(half, 2) {
    v128_t weights[MOST_TAPS];
    EACH(t, taps)
    weights[t] = wasm_v128_load(opaque(filter + t * filter_step) + half * VECTOR_BYTES);
    EACH(i, tl_group_length(taps)) {
      v128_t x = wasm_v128_load(inputs[i] + at + half * VECTOR_BYTES);
      EACH(p, PIXELS) {
        size_t tap = i - p;
        if (tap < taps) sums[2 * p + half] = lanes_madd(type, x, weights[tap], sums[2 * p + half]);
      }
    }
  }
}

TL_INLINE void sum_tile(tl_dtype type, size_t taps, const tl_depthwise_span *s, size_t at,
                        const char *filter, v128_t *sums) {
  size_t filter_step = s->filter_step;
  const char *const *group = s->table;
  EACH(i, SUMS) sums[i] = wasm_i32x4_const_splat(0);
  do {
    add_taps(type, taps, group, at, filter, filter_step, sums);
    filter += taps * filter_step;
    group += tl_group_length(taps);
  } while (group != s->table_end);
}

/* For groups of any length but 1, 2 and 5, which it takes in fours and then in threes. */
TL_INLINE void sum_long_tile(const tl_depthwise_span *s, size_t at, const char *filter,
                             v128_t *sums) {
  size_t filter_step = s->filter_step;
  const char *const *inputs = s->table;
  EACH(i, SUMS) sums[i] = wasm_i32x4_const_splat(0);
  do {
    size_t threes = -s->taps % 4;
    for (size_t left = s->taps - 3 * threes; left;
         left -= 4, inputs += 4, filter += 4 * filter_step)
      add_taps(TL_FLOAT32, 4, inputs, at, filter, filter_step, sums);
    for (; threes; threes--, inputs += 3, filter += 3 * filter_step)
      add_taps(TL_FLOAT32, 3, inputs, at, filter, filter_step, sums);
    inputs += PIXELS - 1;
  } while (inputs != s->table_end);
}

/* The last tile of a pixel overlaps the one before, and spare pixels are stored over the last one,
 * before it. The loop is flat, with offsets of its own, or LLVM works out each address afresh. */
void tl_depthwise_microkernel(const tl_depthwise_span *given) {
  tl_depthwise_span s = *given;
  size_t places[PIXELS];
  EACH(p, PIXELS) places[p] = TL_MIN(p, s.pixels - 1) * s.pixel_bytes;
  size_t last = s.pixel_bytes - TILE_BYTES;
  size_t channel = 0;
  size_t phase = 0;
  size_t at = 0;
  for (size_t tiles = divide_up(s.pixels, PIXELS); tiles;) {
    v128_t sums[SUMS];
    const char *filter = s.filter + phase;
    if (s.taps == 3) {
      sum_tile(TL_FLOAT32, 3, &s, at, filter, sums);
    } else if (s.taps == 5) {
      sum_tile(TL_FLOAT32, 5, &s, at, filter, sums);
    } else if (s.taps > 1) {
      sum_long_tile(&s, at, filter, sums);
    } else if (s.type == TL_FLOAT32) {
      sum_tile(TL_FLOAT32, 1, &s, at, filter, sums);
    } else {
      sum_tile(TL_FLOAT64, 1, &s, at, filter, sums);
    }
    add_bias(&s.epilogue, channel, 2, SUMS, sums);
    if (s.epilogue.activation == TL_CLAMP) activate(&s.epilogue, channel, 2, SUMS, sums);
    EACH(p, PIXELS) store_vectors(s.out + places[PIXELS - 1 - p], sums + SUMS - 2 - 2 * p, 2);
    if (channel == last) {
      tiles--;
      channel = phase = 0;
      at += s.tile_step - last;
      s.out += PIXELS * s.pixel_bytes - last;
    } else {
      size_t step = TL_MIN(last - channel, TILE_BYTES);
      channel += step;
      phase += step;
      if (phase >= s.period) phase -= s.period;
      at += step;
      s.out += step;
    }
  }
}
