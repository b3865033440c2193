/* The lines under the windows are interleaved, so that a lane holds one channel of two or four of
 * them. One dot product then does a column of taps in four channels. Where the lanes have room for
 * more lines than a window is high, they serve a band of output lines, each with a copy of the
 * filter that is shifted down among zeros. */
#include <string.h>

#include "base/parallel.h"
#include "quantized/kernels/tile.h"

enum { CHUNK_BYTES = 16 << 10, FEWEST_CHUNK_PIXELS = 32, MOST_LINES = 4, SHARED_TAPS = 3 };
/* A copy of the filter must serve this many lines to repay its making. */
enum { LEAST_BANDS = 3 };
/* Interleaving writes up to this far past its end, and a tile reads less. */
enum { SLACK_BYTES = 64 };

typedef struct depthwise {
  const tl_integer_convolution *c;
  size_t layers;       /* groups of lines that share lanes */
  size_t padded;       /* channels, to whole tiles */
  size_t band_lines;   /* of the output, that share the layers */
  size_t bands;        /* of an image */
  size_t chunk_pixels; /* of an output line */
  size_t chunks;
  uint64_t layer_bytes;
  uint64_t worker_bytes;
  const char *filter; /* [line of a band, layer, tap across, padded] lanes */
  const int32_t *filter_sums;
  char *scratch;
} depthwise;

static uint64_t span_of(const tl_window_geometry *x, size_t pixels) {
  return (uint64_t)(pixels - 1) * x->stride + (uint64_t)(x->size - 1) * x->dilation + 1;
}

/* The sums' starts, TILE_ROWS rows of sums, and the layers. */
static depthwise plan_depthwise(const tl_integer_convolution *c) {
  const tl_window_geometry *y = &c->images.y, *x = &c->images.x;
  depthwise d = {c, divide_up(y->size, tl_lane_length(c->lanes)),
                 round_up(c->out_channels, TILE_COLUMNS)};
  size_t spare_lines = y->dilation > 1 ? 0 : d.layers * tl_lane_length(c->lanes) - y->size;
  d.band_lines = TL_MIN(spare_lines / y->stride + 1, divide_up(y->out, LEAST_BANDS));
  d.bands = divide_up(y->out, d.band_lines);
  size_t fitting = CHUNK_BYTES / LANE_BYTES / d.padded / d.layers / x->stride;
  d.chunk_pixels = round_up(TL_MIN(TL_MAX(fitting, FEWEST_CHUNK_PIXELS), x->out), TILE_ROWS);
  d.chunks = divide_up(x->out, d.chunk_pixels);
  uint64_t span = TL_MIN(span_of(x, d.chunk_pixels), UINT32_MAX);
  d.layer_bytes = TL_MIN(span * c->out_channels, UINT32_MAX) * LANE_BYTES + SLACK_BYTES;
  d.layer_bytes += -d.layer_bytes % TL_CACHE_LINE;
  d.worker_bytes =
      (uint64_t)d.layers * d.layer_bytes + (uint64_t)2 * TILE_ROWS * LANE_BYTES * d.padded;
  return d;
}

/* Of one copy of the filter. */
static uint64_t copy_bytes(const depthwise *d) {
  return (uint64_t)d->layers * d->c->images.x.size * d->padded * LANE_BYTES;
}

/* Makes `count` lanes of as many bytes of each line. A line that is NULL holds the zero point. */
TL_INLINE void interleave(bool quads, char *out, const uint8_t *const *lines, size_t count,
                          tl_encoding encoding) {
  v128_t flip = wasm_u8x16_splat(encoding.flip);
  v128_t padding = wasm_u8x16_splat(encoding.zero);
  for (size_t at = 0; at < count; at += VECTOR_BYTES, out += (size_t)LANE_BYTES * VECTOR_BYTES) {
    v128_t v[MOST_LINES];
    v128_t pairs[2][2];
    EACH(i, quads ? 4 : 2)
    v[i] = lines[i] ? wasm_v128_xor(wasm_v128_load(lines[i] + at), flip) : padding;
    EACH(i, quads ? 2 : 1) {
      pairs[0][i] = wasm_i8x16_shuffle(v[2 * i], v[2 * i + 1], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5,
                                       21, 6, 22, 7, 23);
      pairs[1][i] = wasm_i8x16_shuffle(v[2 * i], v[2 * i + 1], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28,
                                       13, 29, 14, 30, 15, 31);
    }
    EACH(half, 2) {
      const v128_t *p = pairs[half];
      char *to = out + 2 * half * VECTOR_BYTES;
      wasm_v128_store(to, quads ? wasm_i16x8_shuffle(p[0], p[1], 0, 8, 1, 9, 2, 10, 3, 11)
                                : wasm_u16x8_extend_low_u8x16(p[0]));
      wasm_v128_store(to + VECTOR_BYTES,
                      quads ? wasm_i16x8_shuffle(p[0], p[1], 4, 12, 5, 13, 6, 14, 7, 15)
                            : wasm_u16x8_extend_high_u8x16(p[0]));
    }
  }
}

TL_INLINE void pad_lanes(bool quads, char *out, size_t count, tl_encoding encoding) {
  v128_t padding = quads ? wasm_u8x16_splat(encoding.zero) : wasm_i16x8_splat(encoding.zero);
  for (size_t at = 0; at < count; at += 4) wasm_v128_store(out + at * LANE_BYTES, padding);
}

/* What lies under `pixels` outputs from (y, x) on, and under the rest of their band. */
TL_INLINE void interleave_input(bool quads, const depthwise *d, size_t image, size_t y, size_t x,
                                size_t pixels, char *out) {
  const tl_images *images = &d->c->images;
  size_t channels = images->channels;
  tl_encoding encoding = input_encoding(d->c, image);
  int64_t start = tl_geometry_input(&images->x, x, 0);
  int64_t span = (int64_t)span_of(&images->x, pixels);
  size_t left = (size_t)TL_MIN(TL_MAX(-start, 0), span);
  size_t right = (size_t)TL_MIN(TL_MAX((int64_t)images->x.in - start, (int64_t)left), span);
  size_t height = images->y.size + (d->band_lines - 1) * images->y.stride;
  size_t column = left < right ? (size_t)TL_MAX(start, 0) : 0;
  for (size_t layer = 0; layer < d->layers; layer++, out += (size_t)d->layer_bytes) {
    const uint8_t *lines[MOST_LINES];
    EACH(i, quads ? 4 : 2) {
      size_t tap = layer * (quads ? 4 : 2) + i;
      uint64_t line = (uint64_t)tl_geometry_input(&images->y, y, tap);
      size_t pixel = (image * images->y.in + (size_t)line) * images->x.in + column;
      bool inside = tap < height && line < images->y.in;
      lines[i] = inside ? (const uint8_t *)images->in + pixel * channels : NULL;
    }
    pad_lanes(quads, out, left * channels, encoding);
    interleave(quads, out + left * channels * LANE_BYTES, lines, (right - left) * channels,
               encoding);
    pad_lanes(quads, out + right * channels * LANE_BYTES, ((size_t)span - right) * channels,
              encoding);
  }
}

/* Steps through the interleaved input and the filter, in bytes. */
typedef struct walk {
  size_t layers, taps, layer_step, tap_step, pixel_step, filter_step;
} walk;

TL_INLINE void sum_tile(bool quads, v128_t *sums, const walk *w, const char *input,
                        const char *filter) {
  size_t layers = w->layers;
  do {
    const char *tap = input;
    size_t taps = w->taps;
    do {
      v128_t weights[] = {wasm_v128_load(filter), wasm_v128_load(filter + VECTOR_BYTES)};
      EACH(i, TILE_SUMS) {
        v128_t lanes = wasm_v128_load(tap + i / 2 * w->pixel_step + i % 2 * VECTOR_BYTES);
        sums[i] = add_dots(quads, sums[i], weights[i % 2], lanes);
      }
      tap += w->tap_step;
      filter += w->filter_step;
    } while (--taps);
    input += w->layer_step;
  } while (--layers);
}

/* The same for SHARED_TAPS adjacent taps, under which neighbouring pixels share their inputs. */
TL_INLINE void sum_sliding_tile(bool quads, v128_t *sums, const walk *w, const char *input,
                                const char *filter) {
  size_t layers = w->layers;
  do {
    EACH(half, 2) {
      v128_t weights[SHARED_TAPS];
      EACH(t, SHARED_TAPS)
      weights[t] = wasm_v128_load(opaque(filter + t * w->filter_step) + half * VECTOR_BYTES);
      EACH(i, TILE_ROWS + SHARED_TAPS - 1) {
        v128_t lanes = wasm_v128_load(opaque(input + i * w->pixel_step) + half * VECTOR_BYTES);
        EACH(p, TILE_ROWS) {
          v128_t *sum = &sums[2 * p + half];
          if (i - p < SHARED_TAPS) *sum = in_order(add_dots(quads, *sum, weights[i - p], lanes));
        }
      }
    }
    filter += SHARED_TAPS * w->filter_step;
    input += w->layer_step;
  } while (--layers);
}

TL_INLINE void convolve_chunk(bool quads, bool slides, const depthwise *d, const char *input,
                              const char *filter, int32_t *starts, size_t first, size_t count) {
  const tl_integer_convolution *c = d->c;
  const tl_window_geometry *x = &c->images.x;
  size_t channels = c->out_channels;
  size_t pixel_bytes = channels * LANE_BYTES;
  walk w = {d->layers,
            x->size,
            (size_t)d->layer_bytes,
            x->dilation * pixel_bytes,
            x->stride * pixel_bytes,
            d->padded * LANE_BYTES};
  bool rounds = tl_width(c->output.dtype) == 1;
  size_t whole = rounds ? channels / TILE_COLUMNS * TILE_COLUMNS : 0;
  rounder to = rounder_for(&c->output);
  int32_t *spilled = starts + d->padded;
  const float *scales = c->scales;
  for (size_t next = 0; next < count; next += TILE_ROWS) {
    /* The last tile goes back over pixels that are done, to be a whole one. */
    size_t height = TL_MIN(count, TILE_ROWS);
    size_t pixel = TL_MIN(next, count - height);
    size_t done = height == TILE_ROWS ? whole : 0;
    const char *lanes = input + pixel * w.pixel_step;
    char *out = (char *)c->images.out + (first + pixel) * channels;
    for (size_t channel = 0; channel < channels; channel += TILE_COLUMNS) {
      v128_t sums[TILE_SUMS];
      start_tile(sums, starts + channel);
      size_t at = channel * LANE_BYTES;
      slides ? sum_sliding_tile(quads, sums, &w, lanes + at, filter + at)
             : sum_tile(quads, sums, &w, lanes + at, filter + at);
      if (channel < done) {
        store_tile(&to, sums, scales + channel, out + channel, channels);
      } else if (rounds) {
        store_part_of_tile(&to, sums, scales + channel, out + channel, channels, height,
                           TL_MIN(channels - channel, TILE_COLUMNS));
      } else {
        spill_tile(sums, spilled + channel, d->padded);
      }
    }
    for (size_t r = 0; !rounds && r < height; r++)
      tl_finish_sums(c, spilled + r * d->padded, first + pixel + r, 0, channels);
  }
}

static void start_sums(const depthwise *d, size_t image, int32_t *starts) {
  v128_t zero = wasm_i32x4_splat(quad_zero(d->c, input_encoding(d->c, image)));
  for (size_t at = 0; at < d->c->out_channels; at += 4) {
    v128_t added = wasm_i32x4_mul(wasm_v128_load(d->filter_sums + at), zero);
    wasm_v128_store(starts + at, wasm_i32x4_sub(wasm_v128_load(d->c->bias + at), added));
  }
}

TL_INLINE void convolve_items(bool quads, const depthwise *d, size_t begin, size_t end,
                              int worker) {
  const tl_images *images = &d->c->images;
  char *input = d->scratch + (size_t)worker * (size_t)d->worker_bytes;
  int32_t *starts = (int32_t *)(input + d->layers * (size_t)d->layer_bytes);
  for (size_t item = begin, started = SIZE_MAX; item < end; item++) {
    size_t band = item / d->chunks;
    size_t image = band / d->bands;
    size_t y = band % d->bands * d->band_lines;
    size_t x = item % d->chunks * d->chunk_pixels;
    size_t count = TL_MIN(d->chunk_pixels, images->x.out - x);
    if (image != started) start_sums(d, started = image, starts);
    interleave_input(quads, d, image, y, x, count, input);
    for (size_t line = 0; line < TL_MIN(d->band_lines, images->y.out - y); line++) {
      size_t first = (image * images->y.out + y + line) * images->x.out + x;
      const char *filter = d->filter + line * (size_t)copy_bytes(d);
      bool slides = images->x.size == SHARED_TAPS && tl_geometry_is_dense(&images->x);
      slides ? convolve_chunk(quads, true, d, input, filter, starts, first, count)
             : convolve_chunk(quads, false, d, input, filter, starts, first, count);
    }
  }
}

static void convolve_quads(void *job, size_t begin, size_t end, int worker) {
  convolve_items(HAS_QUADS, job, begin, end, worker);
}

static void convolve_pairs(void *job, size_t begin, size_t end, int worker) {
  convolve_items(false, job, begin, end, worker);
}

/* Four lanes, each with the zero point of its channel twice. */
static v128_t paired_zero_points(const tl_integer_convolution *c, size_t channel) {
  v128_t bytes = wasm_v128_xor(wasm_v128_load32_zero(c->filter_zero_points + channel),
                               wasm_u8x16_splat(filter_encoding(c, 0).flip));
  v128_t words = wasm_u16x8_extend_low_u8x16(bytes);
  return wasm_i16x8_shuffle(words, words, 0, 0, 1, 1, 2, 2, 3, 3);
}

/* One copy of the filter, `shift` lines down, and the sum of each channel's weights. */
TL_INLINE void interleave_filter(bool quads, const depthwise *d, size_t shift, char *out,
                                 int32_t *sums) {
  const tl_integer_convolution *c = d->c;
  size_t channels = c->out_channels;
  size_t width = c->images.x.size;
  v128_t ones = quads ? wasm_i8x16_splat(1) : wasm_i16x8_splat(1);
  memset(sums, 0, d->padded * sizeof *sums);
  for (size_t step = 0; step < d->layers * width; step++, out += d->padded * LANE_BYTES) {
    const uint8_t *lines[MOST_LINES];
    EACH(i, quads ? 4 : 2) {
      size_t down = step / width * (quads ? 4 : 2) + i - shift;
      lines[i] = down < c->images.y.size ? c->filter + (down * width + step % width) * channels
                                         : c->filter_zero_points;
    }
    interleave(quads, out, lines, channels, (tl_encoding){filter_encoding(c, 0).flip, 0});
    for (size_t at = 0; at < channels; at += 4) {
      v128_t weights = wasm_v128_load(out + at * LANE_BYTES);
      if (!quads) {
        weights = wasm_i16x8_sub(weights, paired_zero_points(c, at));
        wasm_v128_store(out + at * LANE_BYTES, weights);
      }
      wasm_v128_store(sums + at, add_dots(quads, wasm_v128_load(sums + at), weights, ones));
    }
  }
}

uint64_t tl_integer_depthwise_filter_bytes(const tl_integer_convolution *c) {
  depthwise d = plan_depthwise(c);
  return d.band_lines * copy_bytes(&d) + d.padded * sizeof(int32_t) + SLACK_BYTES;
}

uint64_t tl_integer_depthwise_bytes(const tl_integer_convolution *c) {
  return plan_depthwise(c).worker_bytes;
}

void tl_integer_depthwise(tl_threads *threads, const tl_integer_convolution *c, void *filter_room,
                          void *scratch) {
  depthwise d = plan_depthwise(c);
  int32_t *sums = filter_room;
  char *filter = (char *)(sums + d.padded);
  for (size_t line = 0; line < d.band_lines; line++) {
    char *copy = filter + line * (size_t)copy_bytes(&d);
    uses_quads(c) ? interleave_filter(true, &d, line * c->images.y.stride, copy, sums)
                  : interleave_filter(false, &d, line * c->images.y.stride, copy, sums);
  }
  d.filter = filter;
  d.filter_sums = sums;
  d.scratch = scratch;
  size_t cost = d.band_lines * d.chunk_pixels * d.padded * (d.layers * c->images.x.size / 2 + 3);
  tl_parallel_for(threads, c->images.count * d.bands * d.chunks, 1, cost,
                  uses_quads(c) ? convolve_quads : convolve_pairs, &d);
}
