/* Simplifies the axes, picks two of them as a plane, and walks the plane's tiles. */
#include <string.h>

#include "kernels/plane.h"
#include "kernels/simd.h"

enum {
  TILE_BYTES = 16384, /* read and written, a tile stays in the L1 cache */
  SHORT_LOOP = 8,     /* a loop of fewer cells costs more to start than to run */
  FEWEST_WOVEN = 128, /* cells that repay planning a weave */
};

/* The loops of a walk: over tiles, then over the axes outside the plane. */
enum { COLUMN_TILES, ROW_TILES, OUTER };

typedef struct walk {
  tl_plane plane;
  tl_plane_copy *copy;
  char *out;
  const char *in;
  size_t tile_rows;
  size_t tile_columns;
  int rank;
  tl_copy_axis loops[TL_MAX_COPY_AXES + OUTER];
} walk;

static const tl_copy_axis one_step = {1, 0, 0};

static size_t magnitude(ptrdiff_t stride) { return stride < 0 ? 0 - (size_t)stride : (size_t)stride; }

/* Gives the axes that move, in bytes, innermost in the output first, with neighbours merged. */
static int simplify(size_t width, int rank, const tl_copy_axis *given, tl_copy_axis *axes) {
  int count = 0;
  while (rank--) {
    tl_copy_axis axis = given[rank];
    if (axis.count == 1) continue;
    axis.in *= (ptrdiff_t)width;
    axis.out *= (ptrdiff_t)width;
    int at = count++;
    for (; at && magnitude(axes[at - 1].out) > magnitude(axis.out); at--) axes[at] = axes[at - 1];
    axes[at] = axis;
  }
  int kept = 0;
  for (int i = 0; i < count; i++) {
    tl_copy_axis *inner = &axes[kept ? kept - 1 : 0];
    ptrdiff_t length = (ptrdiff_t)inner->count;
    if (kept && axes[i].in == inner->in * length && axes[i].out == inner->out * length) {
      inner->count *= axes[i].count;
    } else {
      axes[kept++] = axes[i];
    }
  }
  return kept;
}

/* Removes one of the loops that are left; past the last there is an axis of one step. */
static TL_NOINLINE void take(walk *job, int index, tl_copy_axis *taken) {
  tl_copy_axis *loop = &job->loops[index];
  *taken = index < job->rank ? *loop : one_step;
  if (index < job->rank) memmove(loop, loop + 1, (size_t)(--job->rank - index) * sizeof *loop);
}

/* The loop that is left with the shortest steps through the input, if they are shorter than the
 * columns'; else -1. */
static TL_NOINLINE int closest_in_input(const walk *job) {
  int closest = -1;
  size_t shortest = magnitude(job->plane.columns.in);
  for (int i = OUTER; i < job->rank; i++) {
    size_t step = magnitude(job->loops[i].in);
    if (!step || step >= shortest) continue;
    shortest = step;
    closest = i;
  }
  return closest;
}

static void choose_plane(walk *job, size_t cells) {
  tl_plane *plane = &job->plane;
  ptrdiff_t cell = (ptrdiff_t)plane->cell;
  size_t side = tl_transposed_side(plane->cell);
  take(job, OUTER, &plane->columns);
  int across = closest_in_input(job);
  bool dense = plane->columns.out == cell;
  size_t column_bytes = plane->cell;
  job->copy = tl_plane_move;
  tl_copy_axis rows = across < 0 ? (tl_copy_axis){0} : job->loops[across];
  bool transposes = dense && side && rows.in == cell;
  if (transposes && TL_MIN(plane->columns.count, rows.count) >= side) {
    job->copy = tl_plane_transpose;
  } else if (transposes && cell == 4 && (rows.count == 3 || (plane->columns.count == 3 && rows.out == 12))) {
    job->copy = tl_plane_transpose_three;
  } else if (dense && cells >= FEWEST_WOVEN) {
    if (job->rank > OUTER && tl_plan_weave(&plane->weave, plane->cell, &plane->columns, &job->loops[OUTER])) {
      take(job, OUTER, &plane->columns);
      column_bytes = (size_t)plane->columns.out;
      across = closest_in_input(job);
      job->copy = tl_plane_weave;
    } else if (tl_plan_weave(&plane->weave, plane->cell, &one_step, &plane->columns)) {
      job->copy = tl_plane_weave;
    }
  }
  take(job, TL_MAX(across, OUTER), &plane->rows);
  bool crossed = across >= 0;
  if (job->copy == tl_plane_move && plane->columns.count < SHORT_LOOP && cell < 16 &&
      plane->rows.count > plane->columns.count) {
    tl_copy_axis columns = plane->rows;
    plane->rows = plane->columns;
    plane->columns = columns;
    crossed = true;
  }
  /* Where rows share cache lines, a tile must hold enough rows to use them up. */
  size_t area = TL_MAX(TILE_BYTES / column_bytes, 1);
  size_t sharing = crossed ? TL_MIN(plane->rows.count, 64) : 1;
  job->tile_columns = TL_MIN(plane->columns.count, TL_MAX(area / sharing, 16));
  job->tile_rows = TL_MAX(area / job->tile_columns, sharing);
}

/* The last tile takes the remainder, so that no tile is too small for its kernel. */
static tl_copy_axis tiles_of(tl_copy_axis axis, size_t tile) {
  tile = TL_MIN(tile, axis.count);
  return (tl_copy_axis){axis.count / tile, axis.in * (ptrdiff_t)tile, axis.out * (ptrdiff_t)tile};
}

static size_t tile_length(size_t total, size_t tile, size_t index, size_t tiles) {
  return index + 1 < tiles ? tile : total - index * tile;
}

static void copy_tiles(void *argument, size_t begin, size_t end, int worker) {
  const walk *job = argument;
  const tl_copy_axis *loops = job->loops;
  size_t index[TL_MAX_COPY_AXES + OUTER] = {0};
  ptrdiff_t in = 0;
  ptrdiff_t out = 0;
  for (size_t i = 0, rest = begin; rest; rest /= loops[i++].count) {
    index[i] = rest % loops[i].count;
    in += (ptrdiff_t)index[i] * loops[i].in;
    out += (ptrdiff_t)index[i] * loops[i].out;
  }
  for (;;) {
    job->copy(&job->plane, job->out + out, job->in + in,
              tile_length(job->plane.rows.count, job->tile_rows, index[ROW_TILES], loops[ROW_TILES].count),
              tile_length(job->plane.columns.count, job->tile_columns, index[COLUMN_TILES], loops[COLUMN_TILES].count));
    if (++begin == end) return;
    int i = 0;
    for (; index[i] + 1 == loops[i].count; index[i++] = 0) {
      in -= (ptrdiff_t)index[i] * loops[i].in;
      out -= (ptrdiff_t)index[i] * loops[i].out;
    }
    index[i]++;
    in += loops[i].in;
    out += loops[i].out;
  }
}

void tl_copy_strided(tl_threads *threads, void *out, const void *in, size_t width, int rank,
                     const tl_copy_axis *axes) {
  size_t cells = 1;
  for (int i = 0; i < rank; i++) cells *= axes[i].count;
  if (!cells) return;
  size_t bytes = cells * width;
  walk job;
  job.out = out;
  job.in = in;
  job.rank = OUTER + simplify(width, rank, axes, job.loops + OUTER);
  job.plane.cell = width;
  if (job.rank > OUTER && job.loops[OUTER].in == (ptrdiff_t)width && job.loops[OUTER].out == (ptrdiff_t)width) {
    job.plane.cell *= job.loops[OUTER].count;
    take(&job, OUTER, &job.plane.columns);
  }
  if (job.rank == OUTER) {
    memcpy(out, in, bytes);
    return;
  }
  choose_plane(&job, bytes / job.plane.cell);
  job.loops[COLUMN_TILES] = tiles_of(job.plane.columns, job.tile_columns);
  job.loops[ROW_TILES] = tiles_of(job.plane.rows, job.tile_rows);
  size_t tiles = 1;
  for (int i = 0; i < job.rank; i++) tiles *= job.loops[i].count;
  tl_parallel_for(threads, tiles, 1, bytes / tiles / 4 + 1, copy_tiles, &job);
}
