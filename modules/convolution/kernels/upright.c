#include "convolution/kernels/upright.h"

#include <string.h>

#include "kernels/tile_helpers.h"

typedef struct job {
  const tl_depthwise *depthwise;
  size_t image_tiles;
  char *scratch;
} job;

/* The lines under a tile are kept in a ring, with their padding. */
static size_t ring_lines(const tl_images *images) { return tl_group_length(images->y.size); }

static size_t wrapped(size_t slot, size_t lines) { return slot < lines ? slot : slot - lines; }

static uint64_t ring_step(const tl_depthwise *depthwise) {
  const tl_images *images = &depthwise->images;
  uint64_t values = ((uint64_t)images->x.out + images->x.size - 1) * images->channels;
  return (values * lane_bytes(depthwise->type) / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

uint64_t tl_upright_scratch_bytes(const tl_depthwise *depthwise) {
  const tl_images *images = &depthwise->images;
  return tl_table_bytes(images) + ring_lines(images) * ring_step(depthwise);
}

static void convolve_tiles(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  const tl_depthwise *depthwise = j->depthwise;
  const tl_images *images = &depthwise->images;
  size_t pixel_bytes = images->channels * lane_bytes(depthwise->type);
  size_t lines = ring_lines(images);
  size_t step = (size_t)ring_step(depthwise);
  char *ring = j->scratch + (size_t)worker * (size_t)tl_upright_scratch_bytes(depthwise);
  const char **table = (const char **)(ring + lines * step);
  tl_depthwise_span s = {depthwise->type,
                         tl_shared_taps(depthwise->type, &images->y),
                         table,
                         .filter = depthwise->filter,
                         .filter_step = TL_UPRIGHT_REPEATS * pixel_bytes,
                         .period = TL_LEAST_LANES * pixel_bytes,
                         .pixel_bytes = images->x.out * pixel_bytes};
  size_t head = 0; /* where the ring has the tile's first line */
  for (size_t tile = begin; tile < end; tile++) {
    size_t image = tile / j->image_tiles;
    size_t top = tile % j->image_tiles * TL_TILE_PIXELS;
    size_t kept = top && tile > begin ? lines - TL_TILE_PIXELS : 0;
    head = wrapped(head + TL_TILE_PIXELS, lines);
    for (size_t y = kept; y < lines; y++) {
      tl_pad_line(ring + wrapped(head + y, lines) * step, step, images, pixel_bytes, image,
                  tl_geometry_input(&images->y, top, y));
    }
    const char **entry = table;
    for (size_t x = 0; x < images->x.size; x++) {
      for (size_t y = 0; y < images->y.size; y += s.taps) {
        for (size_t i = 0; i < tl_group_length(s.taps); i++)
          *entry++ = ring + wrapped(head + y + i, lines) * step + x * pixel_bytes;
      }
    }
    size_t line = image * images->y.out + top;
    s.table_end = entry;
    s.pixels = TL_MIN(TL_TILE_PIXELS, images->y.out - top);
    s.out = (char *)images->out + line * s.pixel_bytes;
    tl_depthwise_microkernel(&s);
    tl_epilogue part = tl_epilogue_at(&depthwise->epilogue, line * depthwise->lanes, 0);
    tl_finish(&part, (float *)s.out, s.pixels * images->x.out, images->channels, images->channels);
  }
}

void tl_convolve_upright(tl_threads *threads, const tl_depthwise *depthwise, void *scratch) {
  const tl_images *images = &depthwise->images;
  job j = {depthwise, divide_up(images->y.out, TL_TILE_PIXELS), scratch};
  uint64_t cost = (uint64_t)depthwise->lanes * images->y.size * images->x.size;
  tl_parallel_for(threads, images->count * j.image_tiles, 1, (size_t)TL_MIN(cost, INT32_MAX),
                  convolve_tiles, &j);
}
