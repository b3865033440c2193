#include "convolution/convolve.h"

#include <string.h>

#include "convolution/kernels/depthwise.h"
#include "convolution/kernels/narrow.h"
#include "convolution/kernels/outliers.h"
#include "convolution/kernels/upright.h"
#include "convolution/kernels/winograd.h"
#include "products/matrices.h"
#include "products/staging.h"
#include "windows/kernels/im2col.h"

enum {
  /* With a stride, one channel is faster as dot products once a row of taps is this long. */
  LEAST_DOT_TAPS = 8,
  /* A transposed convolution makes about this much of its patches at a time. */
  PATCH_BYTES = 64 << 10,
  LEAST_PATCHES = 192,
  /* A larger input of a depthwise multiplier is repeated a band at a time. */
  MOST_REPEATED_VALUES = 1 << 19,
};

/* Lists the stretches of memory that make up a patch, joining taps that are adjacent. */
static tl_code list_runs(tl_env *env, const tl_convolution *c, tl_product *product) {
  const tl_images *images = &c->images;
  size_t pixel_bytes = images->channels * tl_width(c->type);
  bool joins_taps = c->group_channels == images->channels && images->x.dilation == 1;
  bool joins_rows = joins_taps && images->x.size == images->x.in && images->y.dilation == 1;
  size_t across = joins_taps ? 1 : images->x.size;
  size_t down = joins_rows ? 1 : images->y.size;
  size_t *runs = tl_scratch(env, (uint64_t)down * across * sizeof *runs);
  TL_TRY_ALLOC(runs);
  product->runs = runs;
  product->run_count = down * across;
  product->run_length = images->y.size / down * (images->x.size / across) * c->group_channels;
  for (size_t y = 0; y < down; y++) {
    for (size_t x = 0; x < across; x++) {
      *runs++ = (y * images->y.dilation * images->x.in + x * images->x.dilation) * pixel_bytes;
    }
  }
  return TL_OK;
}

static tl_row_grid grid_of(const tl_images *images, size_t pixel_bytes) {
  size_t line_bytes = images->x.in * pixel_bytes;
  tl_row_grid grid = {images->x.out, images->y.out, images->x.stride * pixel_bytes,
                      images->y.stride * line_bytes, images->y.in * line_bytes};
  if (grid.width == 1) grid = (tl_row_grid){grid.height, 1, grid.line_step, 0, grid.image_step};
  if (grid.line_step == grid.width * grid.pixel_step) {
    grid.width *= grid.height;
    grid.height = 1;
  }
  return grid;
}

/* One product a group, whose rows are the patches where they lie. There is no padding. */
static tl_code multiply_patches(tl_env *env, const tl_convolution *c) {
  const tl_images *images = &c->images;
  size_t width = tl_width(c->type);
  size_t groups = TL_MAX(images->channels / c->group_channels, 1);
  tl_product product = {
      .type = c->type,
      .rows = images->count * images->y.out * images->x.out,
      .columns = c->out_channels / groups,
      .grid = grid_of(images, images->channels * width),
      .b_step = c->out_channels,
      .out_step = c->out_channels,
  };
  TL_TRY(list_runs(env, c, &product));
  for (size_t group = 0; group < groups; group++) {
    size_t column = group * product.columns;
    product.a = (const char *)images->in + group * c->group_channels * width;
    product.b = (const char *)c->filter + column * width;
    product.out = (char *)images->out + column * width;
    product.epilogue = tl_epilogue_at(&c->epilogue, column, column);
    TL_TRY(tl_run_product(env, &product));
  }
  return TL_OK;
}

static tl_code run_depthwise(tl_env *env, tl_depthwise *depthwise) {
  size_t pixel_bytes = depthwise->lanes * tl_width(depthwise->type);
  void *zeros = tl_scratch(env, pixel_bytes);
  void *scratch = tl_worker_scratch(env, env->threads, tl_table_bytes(&depthwise->images));
  TL_TRY_ALLOC(zeros && scratch);
  depthwise->zeros = memset(zeros, 0, pixel_bytes);
  tl_convolve_depthwise(env->threads, depthwise, scratch);
  return TL_OK;
}

/* Fills the lanes of a depthwise convolution that has few channels: with adjacent pixels where the
 * stride is 1, and otherwise with sums that are thrown away. There is no padding. */
static tl_code convolve_few_channels(tl_env *env, const tl_convolution *c) {
  const tl_images *images = &c->images;
  size_t width = tl_width(c->type);
  size_t channels = images->channels;
  size_t joined = images->x.stride == 1 ? TL_LEAST_LANES : 1;
  tl_depthwise depthwise = {c->type, *images, joined > 1 ? joined * channels : TL_LEAST_LANES};
  tl_window_geometry *across = &depthwise.images.x;
  across->out = (across->out - 1) / joined + 1;
  across->stride *= joined;
  size_t lines = images->count * images->y.out;
  depthwise.filter = tl_gathered(
      env, c->filter, width, 3, (size_t[]){images->y.size * across->size, TL_LEAST_LANES, channels},
      (size_t[]){channels, 0, 1});
  depthwise.filter_lanes = TL_LEAST_LANES * channels;
  bool in_place = joined > 1 && images->x.out % joined == 0;
  if (!in_place)
    depthwise.images.out = tl_scratch(env, (uint64_t)lines * across->out * depthwise.lanes * width);
  TL_TRY_ALLOC(depthwise.filter && depthwise.images.out);
  TL_TRY(run_depthwise(env, &depthwise));
  if (!in_place) {
    tl_gather(env, images->out, depthwise.images.out, width, 3,
              (size_t[]){lines, images->x.out, channels},
              (size_t[]){across->out * depthwise.lanes, depthwise.lanes / joined, 1});
  }
  tl_finish(&c->epilogue, images->out, lines * images->x.out, channels, channels);
  return TL_OK;
}

static tl_code convolve_narrow(tl_env *env, const tl_convolution *c) {
  const tl_images *images = &c->images;
  tl_convolve_narrow(env->threads, images, c->filter);
  tl_finish(&c->epilogue, images->out, images->count * images->y.out * images->x.out,
            images->channels, images->channels);
  return TL_OK;
}

static tl_code convolve_upright(tl_env *env, const tl_convolution *c) {
  const tl_images *images = &c->images;
  size_t channels = images->channels;
  tl_depthwise depthwise = {c->type, *images, images->x.out * channels, .epilogue = c->epilogue};
  depthwise.filter =
      tl_gathered(env, c->filter, tl_width(c->type), 4,
                  (size_t[]){images->x.size, images->y.size, TL_UPRIGHT_REPEATS, channels},
                  (size_t[]){channels, images->x.size * channels, 0, 1});
  void *scratch = tl_worker_scratch(env, env->threads, tl_upright_scratch_bytes(&depthwise));
  TL_TRY_ALLOC(depthwise.filter && scratch);
  tl_convolve_upright(env->threads, &depthwise, scratch);
  return TL_OK;
}

static tl_code convolve_depthwise(tl_env *env, tl_convolution c) {
  tl_images *images = &c.images;
  size_t width = tl_width(c.type);
  if (c.out_channels < TL_LEAST_LANES) {
    if (tl_geometry_is_dense(&images->y) && tl_geometry_is_dense(&images->x) &&
        images->y.out >= TL_TILE_PIXELS && images->x.out >= TL_LEAST_LANES)
      return convolve_upright(env, &c);
    bool is_narrow = c.type == TL_FLOAT32 && c.out_channels <= 4 && images->x.stride > 1;
    return tl_convolve_in_bands(env, &c, TL_LEAST_LANES * c.out_channels * width,
                                is_narrow ? convolve_narrow : convolve_few_channels);
  }
  return run_depthwise(
      env, &(tl_depthwise){c.type, *images, c.out_channels, c.filter, c.out_channels, c.epilogue});
}

/* Repeats each channel of the input for each output that it has. */
static tl_code convolve_repeated(tl_env *env, const tl_convolution *given) {
  tl_convolution c = *given;
  tl_images *images = &c.images;
  size_t values = images->count * images->y.in * images->x.in * images->channels;
  images->in = tl_gathered(env, images->in, tl_width(c.type), 2,
                           (size_t[]){values, c.out_channels / TL_MAX(images->channels, 1)},
                           (size_t[]){1, 0});
  TL_TRY_ALLOC(images->in);
  images->channels = c.out_channels;
  return convolve_depthwise(env, c);
}

static bool is_depthwise(const tl_convolution *c) {
  const tl_images *images = &c->images;
  if (c->group_channels > 1 || c->type == TL_INT32) return false;
  if (images->channels > 1) return true;
  return c->out_channels == 1 &&
         (images->x.stride == 1 ? images->x.out > 1 : images->x.size < LEAST_DOT_TAPS);
}

static bool reads_padding(const tl_window_geometry *geometry) {
  return geometry->before || tl_geometry_input(geometry, geometry->out - 1, geometry->size - 1) >=
                                 (int64_t)geometry->in;
}

/* Sets `done` if the convolution suits Winograd's method, and its values do. */
static tl_code try_winograd(tl_env *env, const tl_convolution *c, bool *done) {
  if (!c->approximates || c->type != TL_FLOAT32 || c->group_channels != c->images.channels) {
    return TL_OK;
  }
  tl_winograd winograd = {c->images, c->filter, c->out_channels, c->epilogue};
  if (tl_geometry_is_flat(&c->images.y)) { /* It transforms down, so one line is stood upright. */
    winograd.images.y = c->images.x;
    winograd.images.x = c->images.y;
  }
  uint64_t bytes = tl_winograd_scratch_bytes(env->threads, &winograd);
  size_t inputs = c->images.count * c->images.y.in * c->images.x.in * c->images.channels;
  if (!bytes || tl_has_outliers(c->images.in, inputs)) return TL_OK;
  void *scratch = tl_scratch(env, bytes);
  TL_TRY_ALLOC(scratch);
  tl_expect_multiplications((uint64_t)inputs * c->out_channels * c->images.y.size);
  *done = tl_convolve_winograd(env->threads, &winograd, scratch);
  return TL_OK;
}

tl_code tl_convolve(tl_env *env, const tl_convolution *c) {
  size_t pixels = c->images.count * c->images.y.in * c->images.x.in;
  if (is_depthwise(c)) {
    if (c->out_channels == c->images.channels) return convolve_depthwise(env, *c);
    return (uint64_t)pixels * c->out_channels <= MOST_REPEATED_VALUES
               ? convolve_repeated(env, c)
               : tl_convolve_in_bands(env, c, 0, convolve_repeated);
  }
  bool done = false;
  TL_TRY(try_winograd(env, c, &done));
  if (done) return TL_OK;
  if (!reads_padding(&c->images.y) && !reads_padding(&c->images.x)) return multiply_patches(env, c);
  return tl_convolve_in_bands(env, c, 0, multiply_patches);
}

tl_code tl_convolve_transposed(tl_env *env, const tl_convolution *c) {
  tl_images images = c->images;
  size_t width = tl_width(c->type);
  size_t pixels = images.count * images.y.out * images.x.out;
  size_t patch = images.y.size * images.x.size * images.channels;
  size_t most = TL_MIN(TL_MAX(PATCH_BYTES / width / patch, LEAST_PATCHES), pixels);
  void *patches = tl_scratch(env, (uint64_t)most * patch * width);
  TL_TRY_ALLOC(patches);
  images.in = patches;
  for (size_t first = 0; first < pixels; first += most) {
    size_t count = TL_MIN(most, pixels - first);
    TL_TRY(tl_multiply_matrices(
        env, &(tl_matrices){.type = c->type,
                            .rows = count,
                            .depth = c->out_channels,
                            .columns = patch,
                            .a = {(const char *)c->images.in + first * c->out_channels * width, 1},
                            .b = {c->filter, 1, .transposed = true},
                            .count = 1,
                            .out = patches}));
    tl_add_patches(c->type, &images, first, count);
  }
  return TL_OK;
}
