/* Hands the series of an array to the rolling loops, four at a time. */
#include <string.h>

#include "base/memory.h"
#include "series/kernels/four_series.h"

/* Series that share cache lines take turns after this many frames. */
enum { TILE_FRAMES = 64 };

static size_t count_groups(const tl_walk *walk) {
  return (walk->shape.outer * walk->shape.inner + 3) / 4;
}

uint64_t tl_walk_state_bytes(const tl_walk *walk) {
  /* Far more than can be had, and small enough that the product cannot wrap. */
  uint64_t vectors = TL_MIN(tl_rolling_vectors(walk), (uint64_t)1 << 29);
  return (count_groups(walk) * vectors + 1) * sizeof(v128_t);
}

/* The last group repeats its last series in the lanes that are left over. */
static void place_lanes(const tl_walk *walk, tl_lanes *lanes, size_t group, size_t done) {
  size_t inner = walk->shape.inner, length = walk->shape.length, width = walk->wide ? 8 : 4;
  size_t series = 4 * group, column = series % inner, left = walk->shape.outer * inner - series;
  size_t first = ((series - column) * length + done * inner + column) * width;
  for (size_t k = 1; k < 4; k++) {
    size_t gap = k < left ? 1 : 0;
    if (gap && ++column == inner) {
      gap += (length - 1) * inner;
      column = 0;
    }
    lanes->offsets[k] = lanes->offsets[k - 1] + gap * width;
  }
  lanes->in = (const char *)walk->in + first;
  lanes->out = (char *)walk->out + first;
  lanes->adjacent = left >= 4 && lanes->offsets[3] == 3 * width;
}

/* A lone series is walked as four overlapping stretches. Each starts on a block of its window, so
 * its values are those of one walk once the first window has filled; until then they are wrong, and
 * the stretch before overwrites them at its end. */
static void cut_into_stretches(tl_lanes *lanes, size_t window) {
  size_t distance = (lanes->frames - window) / 4 / window * window;
  for (size_t k = 1; k < 4; k++) lanes->offsets[k] = k * distance * lanes->step;
  lanes->frames -= 3 * distance;
}

static void walk_task(void *job, size_t begin, size_t end, int worker) {
  const tl_walk *walk = job;
  size_t length = walk->shape.length, inner = walk->shape.inner, window = walk->window;
  size_t vectors = (size_t)tl_rolling_vectors(walk);
  v128_t *state = tl_align(walk->state, 16);
  tl_lanes lanes = {.step = inner * (walk->wide ? 8 : 4), .wide = walk->wide};
  /* Before the first frame lies a block of gaps. */
  if (!walk->frames_before) memset(state + begin * vectors, 0xff, (end - begin) * vectors * 16);
  for (size_t done = 0; done < length; done += lanes.frames) {
    size_t position = (size_t)((walk->frames_before + done) % window);
    lanes.frames = inner > 4 ? TL_MIN(length - done, (size_t)TILE_FRAMES) : length;
    for (size_t group = begin; group < end; group += lanes.groups) {
      place_lanes(walk, &lanes, group, done);
      lanes.groups = TL_MAX(TL_MIN(end - group, (inner - 4 * group % inner) / 4), (size_t)1);
      bool alone = walk->whole && walk->shape.outer * inner == 1 && length / 5 >= window;
      if (alone) cut_into_stretches(&lanes, window);
      tl_roll(walk, &lanes, state + group * vectors, position);
      if (alone) return;
    }
  }
}

void tl_walk_series(tl_threads *threads, tl_walk *walk) {
  tl_parallel_for(threads, count_groups(walk), 4, TL_MIN(walk->shape.length, (size_t)1 << 24) * 20,
                  walk_task, walk);
}
