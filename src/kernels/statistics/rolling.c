/* Trailing windows in constant time a frame, without ever subtracting a value that leaves.
 *
 * Time is cut into blocks as long as the window, so a window is the end of one block and the start
 * of the next. The summary of the start grows frame by frame. Those of all the ends are made in
 * one pass backwards when a block is complete, in the place of its values. No result therefore
 * depends on anything outside its own window. */
#include "kernels/statistics/lanes.h"

typedef enum statistic { SUM, SPREAD, LARGEST } statistic;

/* Of two series over some frames. For SPREAD the sums are of differences from `shift`, a value
 * that is in every window that uses them, so that little cancels in the variance. */
typedef struct summary {
  v128_t total;
  v128_t squares; /* SPREAD only */
  v128_t count;   /* only where gaps are skipped */
  v128_t shift;
} summary;

/* The ring has a slot for each frame of a block: before the walk passes it, the summary of the
 * frames after it in the last block, and afterwards the frame's own value. */
typedef struct rolling_state {
  summary start[2];
  v128_t end_shift[2];
  v128_t ring[];
} rolling_state;

static statistic statistic_of(const tl_walk *walk) {
  return walk->kind < TL_ROLLING_STD ? SUM : walk->kind == TL_ROLLING_STD ? SPREAD : LARGEST;
}

/* When a window must be full, a NaN can simply spread through a sum, and nothing has to be counted.
 */
static bool counts_values(const tl_walk *walk) {
  return walk->min_periods < walk->window || statistic_of(walk) == LARGEST;
}

TL_INLINE size_t slot_vectors(statistic kind, bool gaps) {
  return 2 * (1U + (kind == SPREAD) + gaps);
}

uint64_t tl_rolling_vectors(const tl_walk *walk) {
  return sizeof(rolling_state) / sizeof(v128_t) +
         (uint64_t)walk->window * slot_vectors(statistic_of(walk), counts_values(walk));
}

/* Before the first frame lies a block of gaps. */
void tl_rolling_start(const tl_walk *walk, v128_t *state) {
  for (size_t i = (size_t)tl_rolling_vectors(walk); i--;) state[i] = tl_nans();
}

TL_INLINE summary nothing(statistic kind, v128_t shift) {
  return (summary){wasm_f64x2_splat(kind == LARGEST ? -__builtin_inf() : 0), .shift = shift};
}

TL_INLINE void take(statistic kind, bool gaps, summary *into, v128_t x) {
  v128_t present = gaps ? wasm_f64x2_eq(x, x) : ~(v128_t){0};
  if (kind == SPREAD) {
    if (gaps) into->shift = tl_select64(x, into->shift, wasm_f64x2_eq(into->count, (v128_t){0}));
    x = wasm_f64x2_sub(x, into->shift) & present;
    into->squares = tl_f64x2_madd(x, x, into->squares);
  }
  into->total = kind == LARGEST ? wasm_f64x2_pmax(into->total, x)
                                : wasm_f64x2_add(into->total, kind == SUM ? x & present : x);
  if (gaps) into->count = wasm_f64x2_add(into->count, wasm_f64x2_splat(1) & present);
}

/* Turns the values of a complete block into the summaries of its ends. Without gaps both blocks
 * share a shift: the first value of the new one. */
TL_INLINE void turn_block(statistic kind, bool gaps, rolling_state *state, size_t window,
                          const v128_t first[2]) {
  summary end[2] = {nothing(kind, first[0]), nothing(kind, first[1])};
  size_t size = slot_vectors(kind, gaps);
  for (v128_t *slot = state->ring + window * size; slot != state->ring;) {
    slot -= size;
    TL_UNROLL
    for (size_t h = 0; h < 2; h++) {
      v128_t x = slot[h];
      slot[h] = end[h].total;
      if (kind == SPREAD) slot[2 + h] = end[h].squares;
      if (gaps) slot[size - 2 + h] = end[h].count;
      take(kind, gaps, &end[h], x);
    }
  }
  if (kind != SPREAD || !gaps) return;
  state->end_shift[0] = end[0].shift;
  state->end_shift[1] = end[1].shift;
}

TL_INLINE v128_t deviation(bool gaps, summary start, summary end, v128_t share) {
  if (gaps) {
    v128_t both = wasm_f64x2_gt(wasm_f64x2_mul(start.count, end.count), (v128_t){0});
    v128_t distance = wasm_f64x2_sub(start.shift, end.shift) & both;
    v128_t moved = tl_f64x2_madd(start.count, distance, start.total);
    start.squares = tl_f64x2_madd(distance, wasm_f64x2_add(start.total, moved), start.squares);
    start.total = moved;
  }
  v128_t mean = wasm_f64x2_mul(wasm_f64x2_add(start.total, end.total), share);
  v128_t mean_square = wasm_f64x2_mul(wasm_f64x2_add(start.squares, end.squares), share);
  return wasm_f64x2_sqrt(wasm_f64x2_pmax(tl_f64x2_nmadd(mean, mean, mean_square), (v128_t){0}));
}

TL_INLINE void roll(statistic kind, bool gaps, const tl_walk *walk, tl_lanes lanes,
                    rolling_state *state, size_t position) {
  size_t size = slot_vectors(kind, gaps), window = walk->window;
  bool averages = walk->kind == TL_ROLLING_MEAN;
  /* A product is off by an ulp of float64 at most, which float32 does not show. */
  bool divides = averages && (gaps || lanes.wide);
  v128_t full = wasm_f64x2_splat((double)window);
  v128_t share = wasm_f64x2_splat(averages || kind == SPREAD ? 1 / (double)window : 1);
  v128_t enough = wasm_f64x2_splat((double)walk->min_periods);
  v128_t flip = wasm_f64x2_splat(walk->kind == TL_ROLLING_MIN ? -0.0 : 0.0);
  summary start[2] = {state->start[0], state->start[1]};
  v128_t *slot = state->ring + (position ? position : window) * size;
  for (const v128_t *last = state->ring + window * size; lanes.frames; lanes.frames--) {
    v128_t x[2], y[2];
    tl_load_lanes(&lanes, x);
    if (slot == last) {
      turn_block(kind, gaps, state, window, x);
      start[0] = nothing(kind, x[0]);
      start[1] = nothing(kind, x[1]);
      slot = state->ring;
    }
    TL_UNROLL
    for (size_t h = 0; h < 2; h++) {
      summary end = {slot[h]};
      if (kind == SPREAD) end.squares = slot[2 + h];
      if (gaps) end.count = slot[size - 2 + h];
      if (gaps) end.shift = state->end_shift[h];
      slot[h] = gaps ? x[h] ^ flip : x[h];
      take(kind, gaps, &start[h], slot[h]);
      v128_t count = gaps ? wasm_f64x2_add(start[h].count, end.count) : full;
      if (kind == SPREAD) {
        y[h] = deviation(gaps, start[h], end,
                         gaps ? wasm_f64x2_div(wasm_f64x2_splat(1), count) : share);
      } else if (kind == SUM) {
        y[h] = wasm_f64x2_add(start[h].total, end.total);
        y[h] = divides ? wasm_f64x2_div(y[h], count) : wasm_f64x2_mul(y[h], share);
      } else {
        y[h] = wasm_f64x2_pmax(start[h].total, end.total) ^ flip;
      }
      if (gaps) y[h] |= wasm_f64x2_lt(count, enough);
    }
    slot += size;
    tl_store_lanes(&lanes, y);
  }
  TL_UNROLL
  for (size_t h = 0; h < 2; h++) {
    state->start[h].total = start[h].total;
    if (kind == SPREAD) state->start[h].squares = start[h].squares;
    if (kind == SPREAD) state->start[h].shift = start[h].shift;
    if (gaps) state->start[h].count = start[h].count;
  }
}

/* Sums and spreads of full windows are the ones that a plain loop comes close to, so they get
 * loops of their own. */
void tl_roll(const tl_walk *walk, const tl_lanes *lanes, v128_t *vectors, size_t position) {
  rolling_state *state = (rolling_state *)vectors;
  statistic kind = statistic_of(walk);
  if (counts_values(walk)) {
    roll(kind, true, walk, *lanes, state, position);
  } else if (kind == SUM) {
    roll(SUM, false, walk, *lanes, state, position);
  } else {
    roll(SPREAD, false, walk, *lanes, state, position);
  }
}
