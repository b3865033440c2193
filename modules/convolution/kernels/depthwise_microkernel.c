#include "convolution/kernels/depthwise_microkernel.h"

#include "products/kernels/epilogue_inline.h"

enum { PIXELS = TL_TILE_PIXELS, SUMS = 2 * PIXELS, TILE_BYTES = 2 * VECTOR_BYTES, MOST_TAPS = 5 };

size_t tl_shared_taps(tl_dtype type, const tl_window_geometry *geometry) {
  if (type == TL_FLOAT64 || !tl_geometry_is_dense(geometry)) return 1;
  if (geometry->size % 5 == 0) return 5;
  return geometry->size % 3 ? 1 : 3;
}

uint64_t tl_table_bytes(const tl_images *images) {
  uint64_t taps = (uint64_t)images->y.size * images->x.size;
  return (taps * PIXELS * sizeof(char *) / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

TL_INLINE void sum_tile(tl_dtype type, size_t taps, const tl_depthwise_span *s, size_t at,
                        const char *filter, v128_t *sums) {
  size_t filter_step = s->filter_step;
  const char *const *group = s->table;
  EACH(i, SUMS) sums[i] = wasm_i32x4_const_splat(0);
  do {
    EACH(half, 2) {
      v128_t weights[MOST_TAPS];
      EACH(t, taps)
      weights[t] = wasm_v128_load(opaque(filter + t * filter_step) + half * VECTOR_BYTES);
      EACH(i, tl_group_length(taps)) {
        v128_t x = wasm_v128_load(group[i] + at + half * VECTOR_BYTES);
        EACH(p, PIXELS) {
          size_t tap = i - p;
          if (tap < taps)
            sums[2 * p + half] = lanes_madd(type, x, weights[tap], sums[2 * p + half]);
        }
      }
    }
    filter += taps * filter_step;
    group += tl_group_length(taps);
  } while (group != s->table_end);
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
