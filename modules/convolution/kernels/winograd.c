/* A strip is the lines of output that come from six lines of input, and a tile is the same across.
 * Each task takes a band of strips through every step, in its own scratch. */
#include "convolution/kernels/winograd.h"

#include <stdatomic.h>
#include <string.h>

#include "convolution/kernels/transforms.h"
#include "kernels/tile_helpers.h"
#include "products/kernels/gemm.h"

enum {
  /* Below these the transforms cost more than they save. */
  LEAST_MULTIPLICATIONS = 256 << 10,
  LEAST_LINE_MULTIPLICATIONS = 4 << 10,
  LEAST_OUT_CHANNELS = 8,
  LEAST_DEPTH = 24,           /* of the products, when only the lines are transformed */
  LEAST_CHANNELS_ACROSS = 12, /* which are the depth when the pixels are too */
  LEAST_LENGTH = 7,
  MOST_GROUPS = 32,
  LEAST_ROWS = 12,
  LEAST_GROUPED_ROWS = 32,
  LEAST_ROWS_ACROSS = 40,
  /* The rows of a band's products: enough to pay for packing, and few enough for the cache. */
  BAND_ROWS = 48,
  /* These bound the scratch. */
  MOST_FILTER_BYTES = 5 << 20,
  MOST_PLANE_BYTES = 1 << 20,
};

/* Sizes are in bytes. */
typedef struct plan {
  const tl_winograd *winograd;
  size_t in_pixel, out_pixel;
  size_t taps, groups; /* a filter over 5 high is cut into groups of 3, which add to the depth */
  size_t runs[MOST_GROUPS]; /* where each group's line starts in a transformed strip */
  size_t strip_lines, image_strips, strips;
  size_t tile_pixels; /* 1 when nothing is transformed across */
  size_t tiles;       /* a strip */
  size_t bands, band_strips;
  size_t padded_line;
  size_t in_line, out_line;     /* of a transformed strip */
  size_t in_plane, out_plane;   /* a band's strips at one point */
  size_t tap_row, filter_plane; /* the filter at one point down, before and after going across */
  size_t spare_line, tile_space, product_space, worker_space;
  const char *filter;
  const char *zeros; /* a row of taps, to fill up the last group */
  char *workers;
  tl_threads *product_threads;
  atomic_bool spoilt;
} plan;

/* How many outputs one transform of `taps` gives along this axis; 1 if it does not suit. */
static size_t outputs_of(const tl_window_geometry *geometry, size_t taps) {
  bool suits = (taps == 3 || taps == 5) && tl_geometry_is_dense(geometry);
  return suits && geometry->out >= LEAST_LENGTH ? TL_POINTS + 1 - taps : 1;
}

/* The six products of `strips` strips, with no operands yet. */
static tl_product product_of(const plan *p, size_t strips) {
  const tl_images *images = &p->winograd->images;
  size_t columns = p->winograd->out_channels;
  tl_product product = {.type = TL_FLOAT32,
                        .rows = strips * p->tiles,
                        .columns = columns,
                        .grid = {strips * p->tiles, 1, p->in_pixel},
                        .runs = p->runs,
                        .run_count = p->groups,
                        .run_length = images->channels,
                        .is_delicate = true,
                        .b_step = columns,
                        .out_step = columns,
                        .batch_count = TL_POINTS};
  if (p->tile_pixels > 1) return product;
  product.grid = (tl_row_grid){p->tiles, strips, images->x.stride * p->in_pixel, p->in_line};
  if (p->tiles == 1) product.grid = (tl_row_grid){strips, 1, p->in_line};
  product.run_length *= images->x.size;
  return product;
}

static bool pays_across(const plan *p) {
  const tl_images *images = &p->winograd->images;
  return p->groups == 1 && images->channels >= LEAST_CHANNELS_ACROSS &&
         p->strips * divide_up(images->x.out, outputs_of(&images->x, images->x.size)) >=
             LEAST_ROWS_ACROSS &&
         p->tap_row / images->x.size <= MOST_FILTER_BYTES / (TL_POINTS * TL_POINTS);
}

static bool pays(const plan *p) {
  const tl_images *images = &p->winograd->images;
  uint64_t line = (uint64_t)images->x.out * images->y.size * (p->tap_row / sizeof(float));
  return line >= LEAST_LINE_MULTIPLICATIONS &&
         line * images->y.out * images->count >= LEAST_MULTIPLICATIONS &&
         p->winograd->out_channels >= LEAST_OUT_CHANNELS &&
         images->channels * images->x.size * p->groups >= LEAST_DEPTH &&
         p->strips * p->tiles >= (p->groups > 1 ? LEAST_GROUPED_ROWS : LEAST_ROWS);
}

/* Whether the scratch is bounded, and a padded line of `width` pixels has a vector of input. */
static bool fits(const plan *p, uint64_t width) {
  const tl_window_geometry *x = &p->winograd->images.x;
  size_t pixel = TL_MAX(p->in_pixel, p->out_pixel);
  return p->tap_row <= MOST_FILTER_BYTES / TL_POINTS / p->groups &&
         width <= MOST_PLANE_BYTES / pixel / p->groups / divide_up(BAND_ROWS, p->tiles) &&
         TL_MIN((int64_t)x->in, (int64_t)width - x->before) * (int64_t)p->in_pixel >= VECTOR_BYTES;
}

/* Decides whether to transform down, and across too. */
static bool choose_axes(plan *p, const tl_winograd *winograd) {
  const tl_images *images = &winograd->images;
  const tl_window_geometry *x = &images->x;
  p->winograd = winograd;
  p->taps = images->y.size > 5 ? 3 : images->y.size;
  p->groups = divide_up(images->y.size, p->taps);
  p->strip_lines = outputs_of(&images->y, p->taps);
  if (p->strip_lines == 1 || p->groups > MOST_GROUPS || x->dilation > 1) return false;
  p->in_pixel = images->channels * sizeof(float);
  p->out_pixel = winograd->out_channels * sizeof(float);
  p->tap_row = x->size * images->channels * p->out_pixel;
  p->image_strips = divide_up(images->y.out, p->strip_lines);
  p->strips = images->count * p->image_strips;
  /* Without FMA, transforming both ways would round too much. */
  p->tile_pixels = TL_HAS_FMA && pays_across(p) ? outputs_of(x, x->size) : 1;
  p->tiles = divide_up(x->out, p->tile_pixels);
  uint64_t width = ((uint64_t)p->tiles * p->tile_pixels - 1) * x->stride + x->size;
  p->padded_line = (size_t)width * p->in_pixel;
  p->in_line = p->groups * p->padded_line;
  for (size_t group = 0; group < p->groups; group++) p->runs[group] = group * p->padded_line;
  p->out_line = p->tiles * p->tile_pixels * p->out_pixel;
  return pays(p) && fits(p, width);
}

/* Returns the bytes of the transformed filter, which come before those of the workers. */
static size_t plan_bands(plan *p, size_t workers) {
  size_t bands = TL_MAX(p->strips / divide_up(BAND_ROWS, p->tiles), 1);
  p->bands = bands > 1 ? TL_MIN(divide_up(bands, workers) * workers, p->strips) : 1;
  p->band_strips = divide_up(p->strips, p->bands);
  p->in_plane = padded_bytes(p->band_strips * p->in_line);
  p->out_plane = padded_bytes(p->band_strips * p->out_line);
  p->spare_line = padded_bytes(TL_MAX(p->in_line, p->out_line));
  bool across = p->tile_pixels > 1;
  size_t points = across ? TL_POINTS * p->band_strips * p->tiles : 0;
  p->tile_space = padded_bytes(points * (p->in_pixel + p->out_pixel));
  tl_product product = product_of(p, p->band_strips);
  p->product_space = tl_product_scratch_bytes(&product);
  p->worker_space =
      TL_POINTS * (p->in_plane + p->out_plane) + p->spare_line + p->tile_space + p->product_space;
  p->filter_plane =
      across ? p->tap_row / p->winograd->images.x.size * TL_POINTS : p->groups * p->tap_row;
  return padded_bytes(TL_POINTS * p->filter_plane);
}

/* Points a transform at evenly spaced stretches. */
static tl_transform spaced(const char *in, size_t in_gap, char *out, size_t out_gap, size_t bytes) {
  tl_transform t = {.bytes = bytes, .count = 1};
  for (size_t i = 0; i < TL_POINTS; i++) {
    t.in[i] = in + i * in_gap;
    t.out[i] = out + i * out_gap;
  }
  return t;
}

/* A piece of each tap at a time, so that the step between the two axes stays on the stack. */
static void transform_filter(void *job, size_t begin, size_t end, int worker) {
  enum { PIECE_BYTES = 512, MOST_TAPS = 5 };
  const plan *p = job;
  const tl_images *images = &p->winograd->images;
  size_t tap_bytes = images->channels * p->out_pixel;
  char between[TL_POINTS][MOST_TAPS][PIECE_BYTES];
  for (size_t at = begin * p->out_pixel, left = (end - begin) * p->out_pixel, bytes; left;
       at += bytes, left -= bytes) {
    bytes = left > PIECE_BYTES ? TL_MIN(PIECE_BYTES, left - VECTOR_BYTES) : left;
    bool across = p->tile_pixels > 1;
    for (size_t top = 0; top < images->y.size; top += p->taps) {
      char *out = (char *)p->filter + top / p->taps * p->tap_row + at;
      tl_transform t =
          spaced((const char *)p->winograd->filter + top * p->tap_row + at, p->tap_row,
                 across ? between[0][0] : out, across ? sizeof *between : p->filter_plane, bytes);
      t.count = images->x.size;
      t.in_step = tap_bytes;
      t.out_step = across ? PIECE_BYTES : tap_bytes;
      for (size_t row = images->y.size - top; row < p->taps; row++) t.in[row] = p->zeros + at;
      tl_transform_filter(&t, p->taps);
      if (!across) continue;
      t = spaced(between[0][0], PIECE_BYTES, out, tap_bytes, bytes);
      t.count = TL_POINTS;
      t.in_step = sizeof *between;
      t.out_step = p->filter_plane;
      tl_transform_filter(&t, images->x.size);
    }
  }
}

/* Writes one group's line of a strip in each plane, with its padding. */
static void transform_strip(const plan *p, size_t strip, size_t group, char *planes,
                            const char *zeros) {
  const tl_images *images = &p->winograd->images;
  size_t line_bytes = images->x.in * p->in_pixel;
  size_t left = (size_t)images->x.before * p->in_pixel;
  tl_transform t =
      spaced(zeros, 0, planes + left, p->in_plane, TL_MIN(line_bytes, p->padded_line - left));
  for (size_t i = 0; i < TL_POINTS; i++) {
    uint64_t y = (uint64_t)tl_geometry_input(&images->y, strip % p->image_strips * p->strip_lines,
                                             group * p->taps + i);
    size_t line = strip / p->image_strips * images->y.in + (size_t)y;
    if (y < images->y.in) t.in[i] = (const char *)images->in + line * line_bytes;
    if (t.bytes == p->padded_line) continue;
    memset(t.out[i] - left, 0, left);
    memset(t.out[i] + t.bytes, 0, p->padded_line - left - t.bytes);
  }
  tl_transform_input(&t);
}

/* Runs the six products, whose A are `a_gap` apart, and returns how far apart their results are. */
static size_t multiply_points(const plan *p, size_t strips, const char *a, size_t a_gap,
                              const char *filter, char *out, char *scratch) {
  tl_product product = product_of(p, strips);
  tl_operands points[TL_POINTS];
  for (size_t i = 0; i < TL_POINTS; i++) {
    points[i] = (tl_operands){i * a_gap, i * p->groups * product.run_length * p->out_pixel};
  }
  product.a = a;
  product.b = filter;
  product.out = out;
  product.batch = points;
  tl_multiply(p->product_threads, &product, scratch);
  return product.rows * p->out_pixel;
}

/* Convolves one plane with its filter by transforming across. */
static void convolve_across(const plan *p, size_t strips, const char *in, const char *filter,
                            char *out, char *scratch) {
  size_t in_tiles = p->tiles * p->in_pixel;
  char *sums = scratch + TL_POINTS * strips * in_tiles;
  for (size_t strip = 0; strip < strips; strip++) {
    tl_transform t = spaced(in + strip * p->in_line, p->in_pixel, scratch + strip * in_tiles,
                            strips * in_tiles, p->in_pixel);
    t.count = p->tiles;
    t.in_step = p->tile_pixels * p->in_pixel;
    t.out_step = p->in_pixel;
    tl_transform_input(&t);
  }
  size_t gap =
      multiply_points(p, strips, scratch, strips * in_tiles, filter, sums, scratch + p->tile_space);
  tl_transform t = spaced(sums, gap, out, p->out_pixel, p->out_pixel);
  t.count = strips * p->tiles;
  t.in_step = p->out_pixel;
  t.out_step = p->tile_pixels * p->out_pixel;
  tl_transform_output(&t, p->winograd->images.x.size);
}

/* Lines below the image go to `spare`. */
static void finish_strip(plan *p, size_t strip, const char *planes, size_t gap, char *spare) {
  const tl_winograd *winograd = p->winograd;
  const tl_images *images = &winograd->images;
  size_t y = strip % p->image_strips * p->strip_lines;
  size_t lines = TL_MIN(p->strip_lines, images->y.out - y);
  size_t channels = winograd->out_channels;
  size_t offset = (strip / p->image_strips * images->y.out + y) * images->x.out * channels;
  float *out = (float *)images->out + offset;
  tl_transform t = spaced(planes, gap, spare, 0, images->x.out * p->out_pixel);
  for (size_t i = 0; i < lines; i++) t.out[i] = (char *)out + i * t.bytes;
  if (!tl_transform_output(&t, p->taps)) p->spoilt = true;
  tl_epilogue epilogue = tl_epilogue_at(&winograd->epilogue, offset, 0);
  tl_finish(&epilogue, out, lines * images->x.out, channels, channels);
}

static void convolve_bands(void *job, size_t begin, size_t end, int worker) {
  plan *p = job;
  char *in = p->workers + (size_t)worker * p->worker_space;
  char *out = in + TL_POINTS * p->in_plane;
  char *spare = out + TL_POINTS * p->out_plane;
  char *rest = spare + p->spare_line;
  for (size_t band = begin; band < end && !p->spoilt; band++) {
    size_t first = (size_t)((uint64_t)band * p->strips / p->bands);
    size_t strips = (size_t)((uint64_t)(band + 1) * p->strips / p->bands) - first;
    memset(spare, 0, p->in_line);
    for (size_t i = 0; i < strips * p->groups; i++)
      transform_strip(p, first + i / p->groups, i % p->groups, in + i * p->padded_line, spare);
    size_t gap = p->out_plane;
    if (p->tile_pixels == 1)
      gap = multiply_points(p, strips, in, p->in_plane, p->filter, out, rest + p->tile_space);
    for (size_t i = 0; p->tile_pixels > 1 && i < TL_POINTS; i++) {
      convolve_across(p, strips, in + i * p->in_plane, p->filter + i * p->filter_plane,
                      out + i * gap, rest);
    }
    for (size_t i = 0; i < strips; i++)
      finish_strip(p, first + i, out + i * p->out_line, gap, spare);
  }
}

/* They lie in the workers' scratch, which is free until the filter is transformed. */
static size_t zeros_bytes(const plan *p) {
  return p->winograd->images.y.size % p->taps ? p->tap_row : 0;
}

uint64_t tl_winograd_scratch_bytes(const tl_threads *threads, const tl_winograd *winograd) {
  plan p;
  if (!choose_axes(&p, winograd)) return 0;
  size_t workers = (size_t)tl_worker_count(threads);
  size_t filter_bytes = plan_bands(&p, workers);
  return filter_bytes + TL_MAX((uint64_t)workers * p.worker_space, zeros_bytes(&p));
}

bool tl_convolve_winograd(tl_threads *threads, const tl_winograd *winograd, void *scratch) {
  plan p = {.filter = scratch};
  if (!choose_axes(&p, winograd)) return false;
  p.workers = (char *)scratch + plan_bands(&p, (size_t)tl_worker_count(threads));
  p.zeros = memset(p.workers, 0, zeros_bytes(&p));
  tl_parallel_for(threads, winograd->images.channels, 8, 16 * p.out_pixel, transform_filter, &p);
  if (p.bands > 1) {
    uint64_t cost = (uint64_t)p.band_strips * p.tiles * p.filter_plane / 2;
    tl_parallel_for(threads, p.bands, 1, (size_t)TL_MIN(cost, INT32_MAX), convolve_bands, &p);
  } else {
    /* The products share out their work instead, in scratch that runs on into the idle workers'. */
    p.product_threads = threads;
    convolve_bands(&p, 0, 1, 0);
  }
  return !p.spoilt;
}
