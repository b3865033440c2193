/* A tile is four pixels of a line by two vectors of channels. It finds its inputs through a table
 * of pointers, in which padding points at zeros. One table serves all of a line's interior. */
#include "kernels/dense/depthwise.h"

#include "base/memory.h"
#include "kernels/dense/fuse.h"

enum { PIXELS = 4, SUMS = 2 * PIXELS, TILE_BYTES = 2 * VECTOR_BYTES, MOST_TAPS = 5 };

typedef enum kernel { F32_3_WIDE, F32_5_WIDE, F32_ANY, F64_ANY } kernel;

/* How many adjacent taps a kernel takes at once. More than one needs a stride of 1. */
static const uint8_t TAPS[] = {3, 5, 1, 1};

/* Adjacent tiles of one line. */
typedef struct stretch {
  const char *const *table;
  const char *const *table_end;
  const char *filter;
  size_t pixel_bytes;
  size_t tile_step; /* bytes of input */
  size_t pixels;    /* a multiple of PIXELS, or fewer */
  char *out;
  tl_epilogue epilogue; /* the tiles apply its bias and its clamp */
} stretch;

/* The table is in groups, each with the inputs of `taps` adjacent taps, which the pixels share. */
TL_INLINE size_t group_length(size_t taps) { return PIXELS - 1 + taps; }

TL_INLINE void sum_tile(kernel k, const stretch *s, size_t at, const char *filter, v128_t *sums) {
  tl_dtype type = k == F64_ANY ? TL_FLOAT64 : TL_FLOAT32;
  size_t taps = TAPS[k];

  size_t pixel_bytes = s->pixel_bytes;
  const char *const *group = s->table;
  EACH(i, SUMS) sums[i] = wasm_i32x4_const_splat(0);
  do {
    EACH(half, 2) {
      v128_t weights[MOST_TAPS];
      EACH(t, taps) weights[t] = wasm_v128_load(filter + t * pixel_bytes + half * VECTOR_BYTES);
      EACH(i, group_length(taps)) {
        v128_t x = wasm_v128_load(group[i] + at + half * VECTOR_BYTES);
        EACH(p, PIXELS) {
          size_t tap = i - p;
          if (tap < taps)
            sums[2 * p + half] = lanes_madd(type, x, weights[tap], sums[2 * p + half]);
        }
      }
    }
    filter += taps * pixel_bytes;
    group += group_length(taps);
  } while (group != s->table_end);
}

/* The last tile of a pixel overlaps the one before, and spare pixels are stored over the last one,
 * before it. The loop is flat, with offsets of its own, or LLVM works out each address afresh. */
static TL_NOINLINE void convolve_stretch(kernel k, const stretch *given) {
  stretch s = *given;
  size_t places[PIXELS];
  EACH(p, PIXELS) places[p] = TL_MIN(p, s.pixels - 1) * s.pixel_bytes;
  size_t last = s.pixel_bytes - TILE_BYTES;
  size_t channel = 0;
  size_t at = 0;
  for (size_t tiles = divide_up(s.pixels, PIXELS); tiles;) {
    v128_t sums[SUMS];
    const char *filter = s.filter + channel;
    if (k == F32_3_WIDE) {
      sum_tile(F32_3_WIDE, &s, at, filter, sums);
    } else if (k == F32_5_WIDE) {
      sum_tile(F32_5_WIDE, &s, at, filter, sums);
    } else if (k == F32_ANY) {
      sum_tile(F32_ANY, &s, at, filter, sums);
    } else {
      sum_tile(F64_ANY, &s, at, filter, sums);
    }
    add_bias(&s.epilogue, channel, 2, SUMS, sums);
    if (s.epilogue.activation == TL_CLAMP) activate(&s.epilogue, channel, 2, SUMS, sums);
    EACH(i, SUMS) {
      size_t back = SUMS - 1 - i;
      wasm_v128_store(s.out + places[back / 2] + back % 2 * VECTOR_BYTES, sums[back]);
    }
    if (channel == last) {
      tiles--;
      channel = 0;
      at += s.tile_step - last;
      s.out += PIXELS * s.pixel_bytes - last;
    } else {
      size_t step = TL_MIN(last - channel, TILE_BYTES);
      channel += step;
      at += step;
      s.out += step;
    }
  }
}

static kernel choose_kernel(const tl_depthwise *depthwise) {
  const tl_sweep *x = &depthwise->images.x;
  if (depthwise->type == TL_FLOAT64) return F64_ANY;
  if (x->dilation > 1 || x->stride > 1) return F32_ANY;
  if (x->size % 5 == 0) return F32_5_WIDE;
  return x->size % 3 ? F32_ANY : F32_3_WIDE;
}

uint64_t tl_depthwise_scratch_bytes(const tl_depthwise *depthwise) {
  uint64_t taps = (uint64_t)depthwise->images.y.size * depthwise->images.x.size;
  return (taps * PIXELS * sizeof(char *) / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

/* Tasks are parts of lines, so that one long line can be shared too. */
enum { TASK_PIXELS = 64 * PIXELS };

typedef struct job {
  const tl_depthwise *depthwise;
  kernel kernel;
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

static tap_rows find_tap_rows(const job *j, size_t line, stretch *s) {
  const tl_images *images = &j->depthwise->images;
  const tl_sweep *down = &images->y;
  size_t line_bytes = images->x.in * j->in_pixel_bytes;
  tap_rows rows = {.step = down->dilation * line_bytes};
  size_t image = line / down->out;
  s->filter = j->depthwise->filter;
  for (size_t row = 0; row < down->size; row++) {
    uint64_t y = (uint64_t)tl_sweep_input(down, line - image * down->out, row);
    if (y >= down->in || rows.count++) continue;
    rows.first = (const char *)images->in + (image * down->in + (size_t)y) * line_bytes;
    s->filter += row * images->x.size * j->pixel_bytes;
  }
  return rows;
}

/* Fills the table for the tile at `x`, and returns its end. With no rows, it has one of zeros. */
static const char **fill_table(const job *j, tap_rows rows, size_t x, const char **table) {
  const tl_sweep *across = &j->depthwise->images.x;
  size_t taps = TAPS[j->kernel];
  size_t length = group_length(taps);
  size_t row_length = across->size / taps * length;
  size_t height = TL_MAX(rows.count, 1);
  int64_t step = taps == 1 ? (int64_t)across->stride : 1;
  const char **entry = table;
  for (size_t tap = 0; tap < across->size; tap += taps) {
    int64_t column = tl_sweep_input(across, x, tap);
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
  stretch s = {.table = table, .pixel_bytes = j->pixel_bytes};
  bool fuses = !epilogue->residual && epilogue->activation != TL_LEAK && !epilogue->curve;
  if (fuses) s.epilogue = *epilogue;
  tap_rows rows = find_tap_rows(j, line, &s);
  if (rows.count) s.tile_step = PIXELS * images->x.stride * j->in_pixel_bytes;
  size_t interior_end = TL_MIN(j->interior.end, end);
  for (size_t x = begin; x < end; x += s.pixels) {
    bool inside = x >= j->interior.begin && x + PIXELS <= interior_end;
    s.pixels = inside ? (interior_end - x) / PIXELS * PIXELS : TL_MIN(PIXELS, end - x);
    s.table_end = fill_table(j, rows, x, table);
    s.out = out + x * j->pixel_bytes;
    convolve_stretch(j->kernel, &s);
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
      .kernel = choose_kernel(depthwise),
      .in_pixel_bytes = images->channels * lane_bytes(depthwise->type),
      .pixel_bytes = depthwise->lanes * lane_bytes(depthwise->type),
      .interior = tl_sweep_interior(&images->x),
      .line_tasks = divide_up(images->x.out, TASK_PIXELS),
      .scratch = scratch,
      .scratch_bytes = (size_t)tl_depthwise_scratch_bytes(depthwise),
  };
  uint64_t cost = (uint64_t)TL_MIN(images->x.out, TASK_PIXELS) * j.pixel_bytes * images->y.size *
                  images->x.size / 8;
  tl_parallel_for(threads, images->count * images->y.out * j.line_tasks, 1,
                  (size_t)TL_MIN(cost, INT32_MAX), convolve_task, &j);
}
