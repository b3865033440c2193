/* Convolutions of volumes, as convolutions of their planes. */
#include <string.h>

#include "convolution/convolve.h"
#include "products/staging.h"

enum {
  /* Planes go a batch at a time: few enough to stay in the cache, and with enough pixels to pay
   * for packing the filter. */
  BATCH_BYTES = 256 << 10,
  LEAST_BATCH_PIXELS = 512,
};

/* The planes of all the volumes are numbered in one run, on either side. */
typedef struct volumes {
  const tl_convolution *planes;
  const tl_window_geometry *depth;
  size_t width;               /* of an element */
  size_t in_bytes, out_bytes; /* of a plane, as a forward convolution sees them */
  size_t count;               /* of planes in its output */
  size_t batch;               /* how many of those go at a time */
} volumes;

static volumes volumes_of(const tl_convolution *planes, const tl_window_geometry *depth) {
  const tl_images *images = &planes->images;
  size_t width = tl_width(planes->type);
  size_t pixels = images->y.out * images->x.out;
  volumes v = {planes,
               depth,
               width,
               images->y.in * images->x.in * images->channels * width,
               pixels * planes->out_channels * width,
               images->count * depth->out};
  size_t cached = BATCH_BYTES / TL_MAX(v.in_bytes, v.out_bytes) / depth->size;
  v.batch = TL_MIN(TL_MAX(cached, (LEAST_BATCH_PIXELS - 1) / pixels + 1), v.count);
  return v;
}

/* Finds the plane of the input under one tap of a plane of the output. False if it is padding. */
static bool find_plane(const volumes *v, size_t output, size_t tap, size_t *input) {
  uint64_t z = (uint64_t)tl_geometry_input(v->depth, output % v->depth->out, tap);
  *input = output / v->depth->out * v->depth->in + (size_t)z;
  return z < v->depth->in;
}

static tl_code convolve_batch(tl_env *env, tl_convolver *convolver, const tl_convolution *batch) {
  size_t mark = tl_scratch_mark(env);
  tl_code code = convolver(env, batch);
  tl_scratch_rewind(env, mark);
  return code;
}

/* Lays the planes under a window side by side in the channels of each group, so that one
 * convolution sums over all three axes. */
static tl_code convolve_stacked(tl_env *env, const volumes *v) {
  const tl_convolution *planes = v->planes;
  size_t taps = v->depth->size;
  size_t channels = planes->group_channels;
  size_t squares = planes->images.y.size * planes->images.x.size;
  size_t weights = channels * planes->out_channels;
  tl_convolution batch = *planes;
  batch.filter = tl_gathered(env, planes->filter, v->width, 3, (size_t[]){squares, taps, weights},
                             (size_t[]){weights, squares * weights, 1});
  tl_dim stack_bytes = tl_dim_mul((tl_dim)v->in_bytes, (tl_dim)taps);
  char *stacks = tl_scratch(env, (uint64_t)tl_dim_mul(stack_bytes, (tl_dim)v->batch));
  char *zeros = tl_scratch(env, v->in_bytes);
  TL_TRY_ALLOC(batch.filter && stacks && zeros);
  memset(zeros, 0, v->in_bytes);
  batch.images.in = stacks;
  batch.images.channels *= taps;
  batch.group_channels *= taps;
  size_t dims[] = {v->in_bytes / v->width / channels, channels};
  size_t strides[] = {taps * channels, 1};
  for (size_t first = 0; first < v->count; first += v->batch) {
    batch.images.count = TL_MIN(v->batch, v->count - first);
    batch.images.out = (char *)planes->images.out + first * v->out_bytes;
    for (size_t i = 0; i < batch.images.count; i++) {
      for (size_t tap = 0, input; tap < taps; tap++) {
        bool inside = find_plane(v, first + i, tap, &input);
        tl_scatter(env, stacks + i * (size_t)stack_bytes + tap * channels * v->width,
                   inside ? (const char *)planes->images.in + input * v->in_bytes : zeros, v->width,
                   2, dims, strides);
      }
    }
    TL_TRY(convolve_batch(env, tl_convolve, &batch));
  }
  return TL_OK;
}

/* Adds onto the result what each plane of the filter makes by itself. */
static tl_code convolve_by_taps(tl_env *env, const volumes *v, bool forwards) {
  const tl_convolution *planes = v->planes;
  size_t read_bytes = forwards ? v->in_bytes : v->out_bytes;
  size_t made_bytes = forwards ? v->out_bytes : v->in_bytes;
  size_t filter_bytes = planes->images.y.size * planes->images.x.size * planes->group_channels *
                        planes->out_channels * v->width;
  char *read = tl_scratch(env, (uint64_t)v->batch * read_bytes);
  char *made = tl_scratch(env, (uint64_t)v->batch * made_bytes);
  size_t *targets = tl_scratch(env, (uint64_t)v->batch * sizeof *targets);
  TL_TRY_ALLOC(read && made && targets);
  tl_convolution batch = *planes;
  batch.images.in = read;
  batch.images.out = made;
  for (size_t first = 0; first < v->count; first += v->batch) {
    for (size_t tap = 0; tap < v->depth->size; tap++) {
      size_t count = 0;
      for (size_t output = first, input; output < TL_MIN(first + v->batch, v->count); output++) {
        if (!find_plane(v, output, tap, &input)) continue;
        memcpy(read + count * read_bytes,
               (const char *)planes->images.in + (forwards ? input : output) * read_bytes,
               read_bytes);
        targets[count++] = forwards ? output : input;
      }
      if (!count) continue;
      batch.images.count = count;
      batch.filter = (const char *)planes->filter + tap * filter_bytes;
      if (!forwards) memset(made, 0, count * made_bytes);
      TL_TRY(convolve_batch(env, forwards ? tl_convolve : tl_convolve_transposed, &batch));
      for (size_t i = 0; i < count; i++) {
        char *sums = (char *)planes->images.out + targets[i] * made_bytes;
        tl_elementwise_binary(TL_PRIMITIVE_ADD, planes->type, sums, sums, made + i * made_bytes,
                              made_bytes / v->width);
      }
    }
  }
  return TL_OK;
}

tl_code tl_convolve_volumes(tl_env *env, const tl_convolution *planes,
                            const tl_window_geometry *depth) {
  volumes v = volumes_of(planes, depth);
  /* Stacked, a depthwise convolution would no longer be one. */
  bool is_depthwise =
      planes->group_channels == 1 && (planes->images.channels > 1 || planes->out_channels == 1);
  if (!is_depthwise) return convolve_stacked(env, &v);
  memset(planes->images.out, 0, v.count * v.out_bytes);
  return convolve_by_taps(env, &v, true);
}

tl_code tl_convolve_volumes_transposed(tl_env *env, const tl_convolution *planes,
                                       const tl_window_geometry *depth) {
  volumes v = volumes_of(planes, depth);
  return v.in_bytes ? convolve_by_taps(env, &v, false) : TL_OK;
}
