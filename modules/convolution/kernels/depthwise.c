/* Tiles lie along the lines. One table serves all of a line's interior. */
#include "convolution/kernels/depthwise.h"

#include "convolution/kernels/slide.h"
#include "kernels/tile_helpers.h"

/* Tasks are parts of lines, so that one long line can be shared too. */
enum { PIXELS = TL_TILE_PIXELS, TASK_PIXELS = 64 * PIXELS };

typedef struct job {
  const tl_depthwise *depthwise;
  size_t taps;
  bool slides;
  size_t in_pixel_bytes, pixel_bytes;
  tl_interior interior;
  size_t line_tasks;
  char *scratch;
  size_t scratch_bytes;
} job;

/* The rows of taps of one line that lie in the image; the others are left out. */
typedef struct tap_rows {
  const char *first; /* the line of input under the first */
  size_t step;       /* bytes */
  size_t count;
} tap_rows;

static tap_rows find_tap_rows(const job *j, size_t line, tl_depthwise_span *s) {
  const tl_images *images = &j->depthwise->images;
  const tl_window_geometry *down = &images->y;
  size_t line_bytes = images->x.in * j->in_pixel_bytes;
  tap_rows rows = {.step = down->dilation * line_bytes};
  size_t image = line / down->out;
  s->filter = j->depthwise->filter;
  for (size_t row = 0; row < down->size; row++) {
    uint64_t y = (uint64_t)tl_geometry_input(down, line - image * down->out, row);
    if (y >= down->in || rows.count++) continue;
    rows.first = (const char *)images->in + (image * down->in + (size_t)y) * line_bytes;
    s->filter += row * images->x.size * s->filter_step;
  }
  return rows;
}

/* Fills the table for the tile at `x`, and returns its end. With no rows, it has one of zeros. */
static const char **fill_table(const job *j, tap_rows rows, size_t x, const char **table) {
  const tl_window_geometry *across = &j->depthwise->images.x;
  size_t taps = j->taps;
  size_t length = tl_group_length(taps);
  size_t row_length = across->size / taps * length;
  size_t height = TL_MAX(rows.count, 1);
  int64_t step = taps == 1 ? (int64_t)across->stride : 1;
  const char **entry = table;
  for (size_t tap = 0; tap < across->size; tap += taps) {
    int64_t column = tl_geometry_input(across, x, tap);
    for (size_t i = 0; i < length; i++, column += step, entry++) {
      bool inside = (uint64_t)column < across->in && rows.count;
      const char *top =
          inside ? rows.first + (size_t)column * j->in_pixel_bytes : j->depthwise->zeros;
      size_t down = inside ? rows.step : 0;
      for (size_t row = 0; row < height; row++) entry[row * row_length] = top + row * down;
    }
  }
  return table + height * row_length;
}

static void convolve_line(const job *j, size_t line, size_t begin, size_t end, const char **table) {
  const tl_depthwise *depthwise = j->depthwise;
  const tl_images *images = &depthwise->images;
  const tl_epilogue *epilogue = &depthwise->epilogue;
  char *out = (char *)images->out + line * images->x.out * j->pixel_bytes;
  tl_depthwise_span s = {depthwise->type, j->taps, table};
  s.pixel_bytes = s.period = j->pixel_bytes;
  s.filter_step = depthwise->filter_lanes * lane_bytes(depthwise->type);
  bool fuses = !epilogue->residual && epilogue->activation != TL_LEAK && !tl_has_curve(epilogue);
  if (fuses) s.epilogue = *epilogue;
  tap_rows rows = find_tap_rows(j, line, &s);
  if (rows.count) s.tile_step = PIXELS * images->x.stride * j->in_pixel_bytes;
  size_t interior_end = TL_MIN(j->interior.end, end);
  bool slides = j->slides && !s.epilogue.activation && rows.count == images->y.size;
  s.out = out;
  if (slides) tl_slide(&s, &images->x, rows.first, rows.step, begin, end);
  for (size_t x = begin; !slides && x < end; x += s.pixels) {
    bool inside = x >= j->interior.begin && x + PIXELS <= interior_end;
    s.pixels = inside ? (interior_end - x) / PIXELS * PIXELS : TL_MIN(PIXELS, end - x);
    s.table_end = fill_table(j, rows, x, table);
    s.out = out + x * j->pixel_bytes;
    tl_depthwise_microkernel(&s);
  }
  if (fuses) return;
  size_t offset = (line * images->x.out + begin) * depthwise->lanes;
  tl_epilogue part = tl_epilogue_at(epilogue, offset, 0);
  tl_finish(&part, (float *)images->out + offset, end - begin, depthwise->lanes, depthwise->lanes);
}

static void convolve_task(void *shared, size_t begin, size_t end, int worker) {
  const job *j = shared;
  const char **table = (const char **)(j->scratch + (size_t)worker * j->scratch_bytes);
  for (size_t task = begin; task < end; task++) {
    size_t x = task % j->line_tasks * TASK_PIXELS;
    convolve_line(j, task / j->line_tasks, x, TL_MIN(x + TASK_PIXELS, j->depthwise->images.x.out),
                  table);
  }
}

void tl_convolve_depthwise(tl_threads *threads, const tl_depthwise *depthwise, void *scratch) {
  const tl_images *images = &depthwise->images;
  job j = {
      .depthwise = depthwise,
      .taps = tl_shared_taps(depthwise->type, &images->x),
      .in_pixel_bytes = images->channels * lane_bytes(depthwise->type),
      .pixel_bytes = depthwise->lanes * lane_bytes(depthwise->type),
      .interior = tl_geometry_interior(&images->x),
      .line_tasks = divide_up(images->x.out, TASK_PIXELS),
      .scratch = scratch,
      .scratch_bytes = (size_t)tl_table_bytes(images),
  };
  j.slides = depthwise->type == TL_FLOAT32 && images->y.size == 3 &&
             depthwise->filter_lanes == images->channels && tl_can_slide(&images->x, j.pixel_bytes);
  uint64_t cost = (uint64_t)TL_MIN(images->x.out, TASK_PIXELS) * j.pixel_bytes * images->y.size *
                  images->x.size / 8;
  tl_parallel_for(threads, images->count * images->y.out * j.line_tasks, 1,
                  (size_t)TL_MIN(cost, INT32_MAX), convolve_task, &j);
}
