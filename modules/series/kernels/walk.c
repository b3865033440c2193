/* Hands the series of an array to a kernel, a group and a tile at a time. */
#include <string.h>

#include "series/kernels/lanes.h"

enum {
  TILE_ROWS = 64,    /* series that share cache lines take turns after this many */
  BATCH_SERIES = 64, /* and this many go to the end together */
};

/* The last group repeats its last series in the lanes that are left over. */
static void place_lanes(const tl_walk *walk, size_t series, tl_lanes *lanes) {
  size_t inner = walk->shape.inner, width = walk->wide ? 8 : 4;
  size_t in_slab = walk->shape.length, out_slab = walk->results;
  size_t column = series % inner, last = walk->shape.outer * inner - 1;
  lanes->in = (const char *)walk->in + ((series - column) * in_slab + column) * width;
  lanes->out = (char *)walk->out + ((series - column) * out_slab + column) * width;
  lanes->step = inner * width;
  lanes->adjacent = column + walk->lanes <= inner;
  for (size_t k = 1; !lanes->adjacent && k < walk->lanes; k++) {
    size_t place = column + TL_MIN(k, last - series), own = place % inner;
    lanes->in_offsets[k] = ((place - own) * in_slab + own - column) * width;
    lanes->out_offsets[k] = ((place - own) * out_slab + own - column) * width;
  }
}

/* Takes some groups through the results [begin, end). */
static void walk_tiles(const tl_walk *walk, const tl_spans *given, const tl_lanes *lanes,
                       size_t groups, char *state, size_t begin, size_t end) {
  const tl_spans spans = *given;
  tl_span counted[TILE_ROWS + 1];
  tl_tile tile = {.first = begin, .spans = counted};
  do {
    tile.count = TL_MIN(end - tile.first, (size_t)TILE_ROWS);
    if (spans.listed) {
      tile.spans = spans.listed + tile.first;
    } else if (spans.size) {
      for (size_t i = 0; i <= tile.count; i++) counted[i] = tl_counted_span(&spans, tile.first + i);
    }
    for (size_t group = 0; group < groups; group++) {
      walk->advance(walk, &lanes[group], state + group * walk->state_bytes, &tile);
    }
    tile.first += tile.count;
  } while (tile.first < end);
}

static size_t groups_a_batch(const tl_walk *walk) {
  return walk->shape.inner > 1 ? BATCH_SERIES / walk->lanes : 1;
}

size_t tl_count_states(const tl_threads *threads, const tl_walk *walk) {
  size_t groups = tl_count_groups(walk),
         at_once = groups_a_batch(walk) * (size_t)tl_worker_count(threads);
  return walk->whole ? TL_MIN(groups, at_once) : groups;
}

static void walk_task(void *job, size_t begin, size_t end, int worker) {
  const tl_walk *walk = job;
  size_t batch = groups_a_batch(walk);
  tl_lanes lanes[BATCH_SERIES];
  for (size_t groups; begin < end; begin += groups) {
    groups = TL_MIN(end - begin, batch);
    char *state =
        walk->state + (walk->shares_states ? (size_t)worker * batch : begin) * walk->state_bytes;
    if (walk->shares_states) memset(state, 0, groups * walk->state_bytes);
    for (size_t i = 0; i < groups; i++) place_lanes(walk, (begin + i) * walk->lanes, &lanes[i]);
    walk_tiles(walk, &walk->spans, lanes, groups, state, 0, walk->results);
  }
}

/* A lone series is walked as overlapping stretches, one a lane. The results of each are wrong until
 * its first window has filled, and the stretch before overwrites those at its end. */
static void walk_in_stretches(const tl_walk *walk, size_t window) {
  size_t lead = (size_t)walk->spans.first_end - 1, last = walk->lanes - 1;
  size_t distance = (walk->results - lead - window) / walk->lanes / window * window;
  size_t length = walk->results - last * distance;
  tl_spans spans = walk->spans;
  tl_lanes lanes = {walk->in, walk->out, .step = walk->wide ? 8 : 4};
  spans.rows = (int64_t)length;
  for (size_t k = 1; k <= last; k++) {
    lanes.in_offsets[k] = lanes.out_offsets[k] = k * distance * lanes.step;
  }
  walk_tiles(walk, &spans, &lanes, 1, walk->state, 0, length - lead);
  /* Only the last stretch has windows that the end cuts short. Its lane is stored last. */
  lanes.out += lanes.out_offsets[last];
  for (size_t k = 1; k <= last; k++) lanes.out_offsets[k] = 0;
  walk_tiles(walk, &spans, &lanes, 1, walk->state, length - lead, length);
}

void tl_walk_series(tl_threads *threads, tl_walk *walk) {
  bool is_lone = walk->whole && walk->shape.outer * walk->shape.inner == 1;
  if (is_lone && walk->splits && walk->spans.size <= (int64_t)(walk->results / 6)) {
    walk_in_stretches(walk, (size_t)walk->spans.size);
    return;
  }
  walk->shares_states = tl_count_states(threads, walk) < tl_count_groups(walk);
  size_t cost = TL_MIN(walk->shape.length, (size_t)1 << 20) * walk->cost;
  tl_parallel_for(threads, tl_count_groups(walk), 16 / walk->lanes, cost, walk_task, walk);
}
