#include "base/memory.h"
#include "kernels/statistics/lanes.h"

/* Series that share cache lines take turns after this many frames. */
enum { TILE_FRAMES = 64 };

/* NaN in the state means that no value has come yet. */
static void ewm_loop(const tl_walk *walk, const tl_lanes *given, v128_t *state) {
  tl_lanes lanes = *given;
  v128_t alpha = wasm_f64x2_splat(walk->alpha), keep = wasm_f64x2_splat(1 - walk->alpha);
  v128_t y[2] = {state[0], state[1]};
  for (; lanes.frames; lanes.frames--) {
    v128_t x[2], next[2];
    tl_load_lanes(&lanes, x);
    TL_UNROLL
    for (int h = 0; h < 2; h++) next[h] = tl_f64x2_madd(keep, y[h], wasm_f64x2_mul(alpha, x[h]));
    /* A branch keeps the selections out of the chain from one frame to the next. */
    if (wasm_v128_any_true(wasm_f64x2_ne(next[0], next[0]) | wasm_f64x2_ne(next[1], next[1]))) {
      TL_UNROLL
      for (int h = 0; h < 2; h++) {
        next[h] = tl_select64(x[h], next[h], wasm_f64x2_ne(y[h], y[h]));
        next[h] = tl_select64(y[h], next[h], wasm_f64x2_ne(x[h], x[h]));
      }
    }
    y[0] = next[0];
    y[1] = next[1];
    tl_store_lanes(&lanes, y);
  }
  state[0] = y[0];
  state[1] = y[1];
}

static void fill_forward_loop(const tl_walk *walk, const tl_lanes *given, v128_t *state) {
  tl_lanes lanes = *given;
  v128_t y[2] = {state[0], state[1]};
  for (; lanes.frames; lanes.frames--) {
    v128_t x[2];
    tl_load_lanes(&lanes, x);
    TL_UNROLL
    for (int h = 0; h < 2; h++) y[h] = tl_select64(y[h], x[h], wasm_f64x2_ne(x[h], x[h]));
    tl_store_lanes(&lanes, y);
  }
  state[0] = y[0];
  state[1] = y[1];
}

static uint64_t group_vectors(const tl_walk *walk) {
  return walk->window ? tl_rolling_vectors(walk) : 2;
}

static size_t count_groups(const tl_walk *walk) {
  return (walk->shape.outer * walk->shape.inner + 3) / 4;
}

uint64_t tl_walk_state_bytes(const tl_walk *walk) {
  /* Far more than can be had, and small enough that the product cannot wrap. */
  uint64_t vectors = TL_MIN(group_vectors(walk), (uint64_t)1 << 29);
  return (count_groups(walk) * vectors + 1) * sizeof(v128_t);
}

/* Runs one group over lanes that start at frame `done` of this call. */
static TL_NOINLINE void run_group(const tl_walk *walk, const tl_lanes *lanes, size_t group,
                                  size_t done, size_t position) {
  v128_t *state = (v128_t *)tl_align(walk->state, 16) + group * (size_t)group_vectors(walk);
  bool starts = !walk->frames_before && !done;
  if (walk->window) {
    if (starts) tl_rolling_start(walk, state);
    tl_roll(walk, lanes, state, position);
  } else {
    if (starts) state[0] = state[1] = tl_nans();
    (walk->kind == TL_EWM ? ewm_loop : fill_forward_loop)(walk, lanes, state);
  }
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
  bool adjacent = left >= 4 && lanes->offsets[3] == 3 * width;
  lanes->layout = adjacent ? TL_LANES_ADJACENT : left > 1 ? TL_LANES_APART : TL_LANES_SINGLE;
}

static void walk_task(void *job, size_t begin, size_t end, int worker) {
  const tl_walk *walk = job;
  size_t length = walk->shape.length;
  tl_lanes lanes = {.step = walk->shape.inner * (walk->wide ? 8 : 4), .wide = walk->wide};
  for (size_t done = 0; done < length; done += lanes.frames) {
    size_t position = walk->window ? (size_t)((walk->frames_before + done) % walk->window) : 0;
    lanes.frames = walk->shape.inner > 4 ? TL_MIN(length - done, (size_t)TILE_FRAMES) : length;
    for (size_t group = begin; group < end; group++) {
      place_lanes(walk, &lanes, group, done);
      run_group(walk, &lanes, group, done, position);
    }
  }
}

/* A lone series is walked as four overlapping stretches, `distance` frames apart. Each starts on a
 * block of its window, so its values are those of one walk once the first window has filled; until
 * then they are wrong, and the stretch before overwrites them at its end. */
static void walk_stretches(const tl_walk *walk, size_t distance) {
  size_t width = walk->wide ? 8 : 4, apart = distance * width;
  tl_lanes lanes = {walk->in,
                    walk->out,
                    {0, apart, 2 * apart, 3 * apart},
                    width,
                    walk->shape.length - 3 * distance,
                    TL_LANES_APART,
                    walk->wide};
  run_group(walk, &lanes, 0, 0, 0);
}

void tl_walk_series(tl_threads *threads, tl_walk *walk) {
  size_t length = walk->shape.length, window = walk->window;
  if (walk->whole && window && walk->shape.outer * walk->shape.inner == 1 && length / 5 >= window) {
    walk_stretches(walk, (length - window) / 4 / window * window);
  } else {
    tl_parallel_for(threads, count_groups(walk), 4, TL_MIN(length, (size_t)1 << 24) * 20, walk_task,
                    walk);
  }
}
