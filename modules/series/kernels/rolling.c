/* Trailing windows in constant time a frame, without ever subtracting a value that leaves.
 *
 * Time is cut into blocks as long as the window, so a window is the end of one block and the start
 * of the next. The summary of the start grows frame by frame. Those of all the ends are made in
 * one pass backwards when a block is complete, in the place of its values. No result therefore
 * depends on anything outside its own window. */
#include <float.h>

#include "series/kernels/four_series.h"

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

TL_NOINLINE uint64_t tl_rolling_vectors(const tl_walk *walk) {
  return sizeof(rolling_state) / sizeof(v128_t) +
         (uint64_t)walk->window * slot_vectors(statistic_of(walk), counts_values(walk));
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

TL_INLINE v128_t variance(bool gaps, summary start, summary end, v128_t share) {
  if (gaps) {
    v128_t both = wasm_f64x2_gt(wasm_f64x2_mul(start.count, end.count), (v128_t){0});
    v128_t distance = wasm_f64x2_sub(start.shift, end.shift) & both;
    v128_t moved = tl_f64x2_madd(start.count, distance, start.total);
    start.squares = tl_f64x2_madd(distance, wasm_f64x2_add(start.total, moved), start.squares);
    start.total = moved;
  }
  v128_t mean = wasm_f64x2_mul(wasm_f64x2_add(start.total, end.total), share);
  v128_t mean_square = wasm_f64x2_mul(wasm_f64x2_add(start.squares, end.squares), share);
  return wasm_f64x2_pmax(tl_f64x2_nmadd(mean, mean, mean_square), (v128_t){0});
}

TL_INLINE v128_t narrowed(v128_t low, v128_t high) {
  return wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(low), wasm_f32x4_demote_f64x2_zero(high),
                            0, 2);
}

/* A root in float32 takes a quarter of the time, and serves where its square is a normal number. */
TL_INLINE void store_frame(const tl_lanes *lanes, bool roots, v128_t y[2]) {
  v128_t narrow = {0}, strays = {0};
  if (!lanes->wide) {
    narrow = narrowed(y[0], y[1]);
    if (roots) {
      strays = wasm_f32x4_lt(narrow, wasm_f32x4_splat(FLT_MIN)) |
               wasm_f32x4_gt(narrow, wasm_f32x4_splat(FLT_MAX));
      narrow = wasm_f32x4_sqrt(narrow);
    }
  }
  if (roots && (lanes->wide || wasm_v128_any_true(strays))) {
    y[0] = wasm_f64x2_sqrt(y[0]);
    y[1] = wasm_f64x2_sqrt(y[1]);
    if (!lanes->wide) narrow = tl_select32(narrowed(y[0], y[1]), narrow, strays);
  }
  if (lanes->wide) {
    tl_store_wide_lanes(lanes, y);
  } else {
    tl_store_narrow_lanes(lanes, narrow);
  }
}

/* What stays the same for every frame. */
typedef struct rolling_terms {
  size_t window;
  bool divides;
  v128_t full;  /* the window, as a count */
  v128_t share; /* of one value in a mean of a full window; 1 for a sum */
  v128_t enough;
  v128_t flip; /* makes minima of maxima */
} rolling_terms;

TL_INLINE void roll_group(statistic kind, bool gaps, const rolling_terms *terms, tl_lanes lanes,
                          rolling_state *state, size_t position) {
  size_t size = slot_vectors(kind, gaps);
  summary start[2] = {state->start[0], state->start[1]};
  v128_t *last = state->ring + terms->window * size;
  v128_t *slot = position ? state->ring + position * size : last;
  for (; lanes.frames; lanes.frames--, lanes.in += lanes.step, lanes.out += lanes.step) {
    v128_t x[2], y[2];
    tl_load_lanes(&lanes, x);
    if (__builtin_expect(slot == last, 0)) {
      turn_block(kind, gaps, state, terms->window, x);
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
      slot[h] = gaps ? x[h] ^ terms->flip : x[h];
      take(kind, gaps, &start[h], slot[h]);
      v128_t count = gaps ? wasm_f64x2_add(start[h].count, end.count) : terms->full;
      if (kind == SPREAD) {
        y[h] = variance(gaps, start[h], end,
                        gaps ? wasm_f64x2_div(wasm_f64x2_splat(1), count) : terms->share);
      } else if (kind == SUM) {
        y[h] = wasm_f64x2_add(start[h].total, end.total);
        y[h] = terms->divides ? wasm_f64x2_div(y[h], count) : wasm_f64x2_mul(y[h], terms->share);
      } else {
        y[h] = wasm_f64x2_pmax(start[h].total, end.total) ^ terms->flip;
      }
      if (gaps) y[h] |= wasm_f64x2_lt(count, terms->enough);
    }
    slot += size;
    store_frame(&lanes, kind == SPREAD, y);
  }
  TL_UNROLL
  for (size_t h = 0; h < 2; h++) {
    state->start[h].total = start[h].total;
    if (kind == SPREAD) state->start[h].squares = start[h].squares;
    if (kind == SPREAD) state->start[h].shift = start[h].shift;
    if (gaps) state->start[h].count = start[h].count;
  }
}

void tl_roll(const tl_walk *walk, const tl_lanes *given, v128_t *vectors, size_t position) {
  statistic kind = statistic_of(walk);
  bool gaps = counts_values(walk), averages = walk->kind == TL_ROLLING_MEAN;
  tl_lanes lanes = *given;
  rolling_terms terms = {
      .window = walk->window,
      /* A product is off by an ulp of float64 at most, which float32 does not show. */
      .divides = averages && (gaps || lanes.wide),
      .full = wasm_f64x2_splat((double)walk->window),
      .share = wasm_f64x2_splat(averages || kind == SPREAD ? 1 / (double)walk->window : 1),
      .enough = wasm_f64x2_splat((double)walk->min_periods),
      .flip = wasm_f64x2_splat(walk->kind == TL_ROLLING_MIN ? -0.0 : 0.0)};
  size_t apart = (size_t)tl_rolling_vectors(walk), bytes = lanes.wide ? 32 : 16;
  for (; lanes.groups; lanes.groups--, lanes.in += bytes, lanes.out += bytes, vectors += apart) {
    rolling_state *state = (rolling_state *)vectors;
    if (gaps) {
      roll_group(kind, true, &terms, lanes, state, position);
    } else if (kind == SUM) {
      roll_group(SUM, false, &terms, lanes, state, position);
    } else {
      roll_group(SPREAD, false, &terms, lanes, state, position);
    }
  }
}
