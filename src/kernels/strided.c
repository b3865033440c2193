/* Simplifies the axes, picks two of them as a plane, and walks the plane's tiles. */
#include <string.h>

#include "kernels/plane.h"
#include "kernels/simd.h"

enum {
  TILE_BYTES = 16384,    /* read and written, a tile stays in the L1 cache */
  SHORT_LOOP = 8,        /* a loop of fewer cells costs more to start than to run */
  FEWEST_SHUFFLED = 128, /* cells that repay planning a shuffle */
  FEW_WORDS = 48,        /* are copied one by one sooner than a walk is planned */
};

/* The loops of a walk: over tiles, then over the axes outside the plane. */
enum { COLUMN_TILES, ROW_TILES, OUTER };

typedef struct walk {
  tl_plane plane;
  tl_plane_copy *copy;
  char *out;
  const char *in;
  size_t tile[OUTER];
  size_t remainder[OUTER]; /* goes to the last tile, so that none is too small for its kernel */
  int rank;
  tl_copy_axis loops[TL_MAX_COPY_AXES + OUTER];
} walk;

static const tl_copy_axis one_step = {1, 0, 0};

static size_t magnitude(ptrdiff_t stride) {
  return stride < 0 ? 0 - (size_t)stride : (size_t)stride;
}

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

static TL_NOINLINE void cut_into_tiles(walk *job, int loop, const tl_copy_axis *axis, size_t tile) {
  tile = TL_MAX(TL_MIN(tile, axis->count), 1);
  job->tile[loop] = tile;
  job->remainder[loop] = axis->count % tile;
  job->loops[loop] =
      (tl_copy_axis){axis->count / tile, axis->in * (ptrdiff_t)tile, axis->out * (ptrdiff_t)tile};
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
  bool transposes = dense && side > 1 && rows.in == cell;
  if (transposes && TL_MIN(plane->columns.count, rows.count) >= side) {
    job->copy = tl_plane_transpose;
  } else if (transposes && cell == 4 &&
             (rows.count == 3 || (plane->columns.count == 3 && rows.out == 12))) {
    job->copy = tl_plane_transpose_three;
  } else if (dense && cells >= FEWEST_SHUFFLED) {
    if (job->rank > OUTER &&
        tl_plan_shuffle(&plane->shuffle, plane->cell, &plane->columns, &job->loops[OUTER])) {
      take(job, OUTER, &plane->columns);
      column_bytes = (size_t)plane->columns.out;
      across = closest_in_input(job);
      job->copy = tl_plane_shuffle;
    } else if (tl_plan_shuffle(&plane->shuffle, plane->cell, &one_step, &plane->columns)) {
      job->copy = tl_plane_shuffle;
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
  size_t sharing = crossed && plane->rows.count > 1 ? TL_MIN(plane->rows.count, 64) : 1;
  cut_into_tiles(job, COLUMN_TILES, &plane->columns, TL_MAX(area / sharing, 16));
  cut_into_tiles(job, ROW_TILES, &plane->rows, TL_MAX(area / job->tile[COLUMN_TILES], sharing));
}

static void copy_tiles(void *argument, size_t begin, size_t end, int worker) {
  const walk *job = argument;
  for (; begin < end; begin++) {
    size_t lengths[OUTER] = {0};
    const char *in = job->in;
    char *out = job->out;
    size_t rest = begin;
    for (int i = 0; i < job->rank; i++) {
      const tl_copy_axis *loop = &job->loops[i];
      size_t index = 0;
      if (loop->count > 1) {
        index = rest % loop->count;
        rest /= loop->count;
      }
      in += (ptrdiff_t)index * loop->in;
      out += (ptrdiff_t)index * loop->out;
      if (i < OUTER) lengths[i] = job->tile[i] + (index + 1 < loop->count ? 0 : job->remainder[i]);
    }
    job->copy(&job->plane, out, in, lengths[ROW_TILES], lengths[COLUMN_TILES]);
  }
}

/* `rank` is at least 1. */
static void copy_words(char *out, const char *in, int rank, const tl_copy_axis *axes) {
  ptrdiff_t out_step = 4 * axes->out, in_step = 4 * axes->in, to = 0, from = 0;
  for (size_t left = axes->count; left; left--, to += out_step, from += in_step) {
    if (rank > 2) {
      copy_words(out + to, in + from, rank - 1, axes + 1);
      continue;
    }
    tl_copy_axis inner = rank == 2 ? axes[1] : one_step;
    for (ptrdiff_t i = 0, j = 0; inner.count--; i += 4 * inner.out, j += 4 * inner.in) {
      memcpy(out + to + i, in + from + j, 4);
    }
  }
}

void tl_copy_strided(tl_threads *threads, void *out, const void *in, size_t width, int rank,
                     const tl_copy_axis *axes) {
  size_t cells = 1;
  for (int i = 0; i < rank; i++) cells *= axes[i].count;
  if (!cells) return;
  if (width == 4 && rank && cells <= FEW_WORDS) {
    copy_words(out, in, rank, axes);
    return;
  }
  size_t bytes = cells * width;
  walk job;
  job.out = out;
  job.in = in;
  job.rank = OUTER + simplify(width, rank, axes, job.loops + OUTER);
  job.plane.cell = width;
  if (job.rank > OUTER && job.loops[OUTER].in == (ptrdiff_t)width &&
      job.loops[OUTER].out == (ptrdiff_t)width) {
    job.plane.cell *= job.loops[OUTER].count;
    take(&job, OUTER, &job.plane.columns);
  }
  if (job.rank == OUTER) {
    memcpy(out, in, bytes);
    return;
  }
  choose_plane(&job, bytes / job.plane.cell);
  size_t tiles = 1;
  for (int i = 0; i < job.rank; i++) tiles *= job.loops[i].count;
  tl_parallel_for(threads, tiles, 1, bytes / tiles / 4 + 1, copy_tiles, &job);
}
