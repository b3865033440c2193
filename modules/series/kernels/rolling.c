/* Moving windows in constant time a row, without ever subtracting a value that leaves.
 *
 * A window is a queue made of two stacks. The summary of its back grows row by row. When its front
 * has run out, one pass backwards turns the rows of the back into a new front: in the place of each
 * value, the summary from there on. No result therefore depends on anything outside its window. */
#include "series/kernels/rolling.h"

#include "kernels/fill.h"
#include "series/kernels/lanes.h"
#include "series/kernels/summary.h"

typedef struct queue {
  uint32_t boundary; /* the first row of the back */
  uint32_t next;     /* the row that comes next */
  tl_stored front_shift[2];
  tl_stored back_shift[2];
  tl_stored back[6]; /* as a slot */
  tl_stored ring[];
} queue;

/* What stays the same for every row. */
typedef struct terms {
  tl_rolling_kind kind;
  bool wide;
  bool divides;
  ptrdiff_t to_other;
  uint32_t mask;
  uint32_t enough_rows;
  v128_t enough;
  v128_t ddof;
  v128_t flip; /* makes minima of maxima */
  v128_t full; /* without gaps: the count of every window that has a result */
  v128_t share;
} terms;

TL_INLINE tl_stored *slot_of(form f, const terms *t, queue *state, uint32_t row) {
  return state->ring + (row & t->mask) * slot_vectors(f);
}

/* Without gaps, the front and the new back share a shift: the last value of the front. */
TL_INLINE summary turn(form f, const terms *t, queue *state, tl_span rows) {
  summary front = no_rows(f, slot_of(f, t, state, rows.end - 1));
  for (uint32_t row = rows.end; row != rows.begin;) {
    tl_stored *slot = slot_of(f, t, state, --row);
    take_row(f, &front, slot);
    store_summary(f, slot, &front);
  }
  FOR_EACH_HALF(f, h) {
    if (f.kind >= SPREAD) state->front_shift[h] = front.shift[h];
  }
  return no_rows(f, front.shift);
}

TL_INLINE v128_t result_of(form f, const terms *t, const summary *all, size_t h) {
  v128_t count = f.gaps ? all->count[h] : t->full;
  if (f.kind == LARGEST) return all->total[h] ^ t->flip;
  if (f.kind == SUM) {
    return t->divides ? wasm_f64x2_div(all->total[h], count)
                      : wasm_f64x2_mul(all->total[h], t->share);
  }
  if (f.kind == PAIR && t->kind == TL_ROLLING_CORR) return correlation_in(all, count);
  v128_t y = f.kind == PAIR ? scaled_covariance(count, all->cross, all->total[0], all->total[1])
                            : scaled_variance(all, h, count);
  return f.gaps ? wasm_f64x2_div(y, wasm_f64x2_mul(count, wasm_f64x2_sub(count, t->ddof)))
                : wasm_f64x2_mul(y, t->share);
}

TL_INLINE terms terms_of(form f, const tl_rolling *job) {
  /* A product is off by an ulp of float64 at most, which float32 does not show. */
  bool divides = job->kind == TL_ROLLING_MEAN && (f.gaps || job->walk.wide);
  return (terms){job->kind,
                 job->walk.wide,
                 divides,
                 tl_distance_to_other(&job->walk),
                 job->capacity - 1,
                 job->enough_rows,
                 wasm_f64x2_splat(job->enough),
                 wasm_f64x2_splat(job->ddof),
                 wasm_f64x2_splat(job->kind == TL_ROLLING_MIN ? -0.0 : 0.0),
                 wasm_f64x2_splat((double)job->walk.spans.size),
                 wasm_f64x2_splat(job->share)};
}

/* The vectors of one input's row, and of a row of results. */
TL_INLINE size_t io_halves(form f) { return f.kind == PAIR ? 1 : f.halves; }

TL_INLINE void push_row(form f, const terms *t, const tl_lanes *lanes, const char *in,
                        tl_stored *slot, summary *back) {
  v128_t row[2];
  tl_load_lanes(lanes, t->wide, in, io_halves(f), row);
  if (f.kind == PAIR) tl_load_lanes(lanes, t->wide, in + t->to_other, 1, row + 1);
  FOR_EACH_HALF(f, h) slot[h] = row[h] = f.kind == LARGEST ? row[h] ^ t->flip : row[h];
  take_row(f, back, row);
}

TL_INLINE void write_results(form f, const terms *t, const tl_lanes *lanes, char *out,
                             const summary *back, summary front, bool has_enough_rows) {
  summary all = joined(f, *back, front);
  v128_t y[2];
  TL_FOR_EACH_HALF(io_halves(f), h) {
    y[h] = result_of(f, t, &all, h);
    if (f.gaps) y[h] |= wasm_f64x2_lt(all.count[h], t->enough);
  }
  if (!f.gaps && !has_enough_rows) y[0] = y[1] = wasm_f64x2_splat(__builtin_nan(""));
  tl_store_lanes(lanes, t->wide, out, io_halves(f), y,
                 f.kind == SPREAD && t->kind == TL_ROLLING_STD);
}

/* How many windows after a full one are each a row further on, before the front runs out or either
 * end wraps around the ring. */
TL_INLINE uint32_t steady_run(const terms *t, const tl_span *span, const tl_span *last,
                              uint32_t boundary) {
  uint32_t run = TL_MIN((uint32_t)(last - span) - 1, last->end - span->end);
  run = TL_MIN(run, boundary - span->begin - 1);
  return TL_MIN(run, TL_MIN(~span->begin & t->mask, (~span->end & t->mask) + 1));
}

/* With `slides`, such runs get a loop of their own. */
TL_INLINE void roll(form f, bool slides, const tl_walk *walk, const tl_lanes *given, queue *state,
                    const tl_tile *tile) {
  const tl_rolling *job = (const tl_rolling *)walk;
  const terms t = terms_of(f, job);
  const tl_lanes lanes = *given;
  uint32_t next = state->next, boundary = state->boundary;
  const char *in = lanes.in + (next - job->rows_before) * lanes.step;
  char *out = lanes.out + tile->first * lanes.step;
  summary back = load_summary(f, state->back, state->back_shift);
  for (const tl_span *span = tile->spans, *last = span + tile->count;; span++) {
    for (uint32_t end = span->end; next != end; next++, in += lanes.step) {
      push_row(f, &t, &lanes, in, slot_of(f, &t, state, next), &back);
    }
    if (span == last) break;
    uint32_t begin = span->begin;
    if (__builtin_expect((int32_t)(begin - boundary) >= 0, 0)) {
      back = turn(f, &t, state, *span);
      boundary = next;
    }
    const tl_stored *front = slot_of(f, &t, state, begin);
    write_results(f, &t, &lanes, out, &back, load_summary(f, front, state->front_shift),
                  next - begin >= t.enough_rows);
    out += lanes.step;
    if (!slides || next - begin != walk->spans.size || next - begin < t.enough_rows) continue;
    uint32_t run = steady_run(&t, span, last, boundary);
    tl_stored *slot = slot_of(f, &t, state, next);
    span += run;
    next += run;
    for (; run; run--, in += lanes.step, out += lanes.step, slot += slot_vectors(f)) {
      push_row(f, &t, &lanes, in, slot, &back);
      front += slot_vectors(f);
      write_results(f, &t, &lanes, out, &back, load_summary(f, front, state->front_shift), true);
    }
  }
  state->next = next;
  state->boundary = boundary;
  store_summary(f, state->back, &back);
  FOR_EACH_HALF(f, h) {
    if (f.kind >= SPREAD) state->back_shift[h] = back.shift[h];
  }
}

static statistic statistic_of(const tl_rolling *job) {
  return job->kind <= TL_ROLLING_MEAN  ? SUM
         : job->kind <= TL_ROLLING_MAX ? LARGEST
         : job->kind <= TL_ROLLING_STD ? SPREAD
                                       : PAIR;
}

/* One of the first three. */
TL_INLINE statistic single_statistic(const tl_walk *walk) {
  statistic kind = statistic_of((const tl_rolling *)walk);
  __builtin_assume(kind != PAIR);
  return kind;
}

#define DEFINE_LOOP(name, slides, ...)                                                             \
  static void name(const tl_walk *walk, const tl_lanes *lanes, void *state, const tl_tile *tile) { \
    roll((form){__VA_ARGS__}, slides, walk, lanes, state, tile);                                   \
  }

DEFINE_LOOP(roll_sums, true, SUM, false, 2)
DEFINE_LOOP(roll_spreads, true, SPREAD, false, 2)
DEFINE_LOOP(roll_pairs, true, PAIR, false, 2)
DEFINE_LOOP(roll_pairs_with_gaps, false, PAIR, true, 2)
DEFINE_LOOP(roll_four_with_gaps, true, single_statistic(walk), true, 2)
DEFINE_LOOP(roll_two_with_gaps, false, single_statistic(walk), true, 1)
DEFINE_LOOP(roll_two_sums_with_gaps, false, SUM, true, 1)

void tl_move_ring(void *to, uint32_t capacity, const void *from, uint32_t old_capacity,
                  tl_span rows, size_t slot_bytes) {
  for (uint32_t row = rows.begin; row != rows.end; row++) {
    tl_copy((char *)to + (row & (capacity - 1)) * slot_bytes,
            (const char *)from + (row & (old_capacity - 1)) * slot_bytes, slot_bytes);
  }
}

static void move_queue(const tl_rolling *job, void *to, const void *from, uint32_t old_capacity,
                       tl_span held) {
  tl_copy(to, from, sizeof(queue));
  tl_move_ring(((queue *)to)->ring, job->capacity, ((const queue *)from)->ring, old_capacity, held,
               job->row_bytes);
}

void tl_choose_rolling_summary(tl_rolling *job) {
  tl_walk *walk = &job->walk;
  statistic kind = statistic_of(job);
  form f = {kind, job->gaps || kind == LARGEST, 2};
  if (kind == PAIR) {
    walk->advance = f.gaps ? roll_pairs_with_gaps : roll_pairs;
  } else if (!f.gaps) {
    walk->advance = kind == SUM ? roll_sums : roll_spreads;
  } else if (walk->shape.outer * walk->shape.inner <= 2 && (job->by_time || !walk->whole)) {
    walk->advance = kind == SUM ? roll_two_sums_with_gaps : roll_two_with_gaps;
    f.halves = 1;
  } else {
    walk->advance = roll_four_with_gaps;
  }
  walk->lanes = kind == PAIR ? 2 : 2 * f.halves;
  double full = (double)walk->spans.size;
  job->share =
      job->kind == TL_ROLLING_SUM ? 1 : 1 / (kind == SUM ? full : full * (full - job->ddof));
  job->enough_rows = (uint32_t)TL_MIN(job->enough, (double)UINT32_MAX);
  walk->cost = 25;
  walk->splits = !job->by_time;
  job->fixed_bytes = sizeof(queue);
  job->row_bytes = slot_vectors(f) * sizeof(v128_t);
  job->move = move_queue;
}
