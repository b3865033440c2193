#include "series/kernels/smoothing.h"

#include <math.h>

#include "distributions/kernels/select.h"
#include "series/kernels/correlation.h"
#include "series/kernels/lanes.h"

/* The state is the latest results, inverted so that its first zeros stand for NaN. */
TL_INLINE void follow(size_t halves, const tl_walk *walk, const tl_lanes *given, tl_stored *state,
                      const tl_tile *tile) {
  const tl_smoothing *job = (const tl_smoothing *)walk;
  const tl_lanes lanes = *given;
  bool wide = walk->wide, averages = job->kind == TL_EWM_MEAN;
  bool backward = job->kind == TL_FILL_BACKWARD;
  v128_t alpha = wasm_f64x2_splat(job->alpha), decay = wasm_f64x2_splat(1 - job->alpha);
  v128_t y[2] = {~state[0], ~state[1]};
  size_t at = (backward ? walk->results - 1 - tile->first : tile->first) * lanes.step;
  size_t step = backward ? 0 - lanes.step : lanes.step;
  for (size_t left = tile->count; left; left--, at += step) {
    v128_t row[2];
    tl_load_lanes(&lanes, wide, lanes.in + at, halves, row);
    TL_FOR_EACH_HALF(halves, h) {
      v128_t x = row[h], present = wasm_f64x2_eq(x, x);
      v128_t next = averages ? tl_f64x2_madd(decay, y[h], wasm_f64x2_mul(alpha, x)) : x;
      /* A branch keeps the selection out of the chain from one result to the next. */
      if (!averages || !wasm_i64x2_all_true(wasm_f64x2_eq(next, next))) {
        if (averages) next = tl_select64(next, x, wasm_f64x2_eq(y[h], y[h]));
        next = tl_select64(next, y[h], present);
      }
      y[h] = next;
    }
    tl_store_lanes(&lanes, wide, lanes.out + at, halves, y, false);
  }
  state[0] = ~y[0];
  state[1] = ~y[1];
}

static void follow_two(const tl_walk *walk, const tl_lanes *lanes, void *state,
                       const tl_tile *tile) {
  follow(1, walk, lanes, state, tile);
}

static void follow_four(const tl_walk *walk, const tl_lanes *lanes, void *state,
                        const tl_tile *tile) {
  follow(2, walk, lanes, state, tile);
}

/* The mean itself is never formed, only how far each value is from it. That follows from the
 * differences of neighbours, which a large offset does not round. */
typedef struct moments {
  tl_stored latest[2];    /* value of x, and of y */
  tl_stored deviation[2]; /* of that value, from the mean before it */
  tl_stored variance[2];
  tl_stored covariance;
  tl_stored started;
} moments;

/* Takes a row where `present`, and gives the covariance of x and y, or the variance of x alone. */
TL_INLINE v128_t weigh_row(size_t variables, moments *m, const v128_t row[2], v128_t present,
                           v128_t decay, v128_t gain) {
  /* Where there is no value, these leave everything as it is. */
  v128_t goes_on = present & m->started;
  decay = tl_select64(decay, wasm_f64x2_splat(1), present);
  gain &= present;
  m->started |= present;
  TL_UNROLL
  for (size_t v = 0; v < variables; v++) {
    v128_t change = wasm_f64x2_sub(row[v], m->latest[v]) & goes_on;
    v128_t deviation = m->deviation[v] = tl_f64x2_madd(decay, m->deviation[v], change);
    m->latest[v] = tl_select64(row[v], m->latest[v], present);
    m->variance[v] = tl_f64x2_madd(decay, m->variance[v],
                                   wasm_f64x2_mul(wasm_f64x2_mul(gain, deviation), deviation));
  }
  if (variables == 1) return m->variance[0];
  v128_t product = wasm_f64x2_mul(wasm_f64x2_mul(gain, m->deviation[0]), m->deviation[1]);
  return m->covariance = tl_f64x2_madd(decay, m->covariance, product);
}

/* An infinity counts as a gap, as in pandas, since it would otherwise stay for ever. */
TL_INLINE void weigh(size_t variables, const tl_walk *walk, const tl_lanes *given, moments *state,
                     const tl_tile *tile) {
  const tl_smoothing *job = (const tl_smoothing *)walk;
  const tl_lanes lanes = *given;
  bool wide = walk->wide, is_scaled = job->kind == TL_EWM_STD || job->kind == TL_EWM_CORR;
  v128_t decay = wasm_f64x2_splat(1 - job->alpha);
  v128_t gain = wasm_f64x2_splat(job->alpha * (1 - job->alpha));
  ptrdiff_t to_other = tl_distance_to_other(walk);
  moments m = *state;
  for (size_t at = tile->first * lanes.step, left = tile->count; left; left--, at += lanes.step) {
    v128_t row[2], present = ~(v128_t){0};
    TL_UNROLL
    for (size_t v = 0; v < variables; v++) {
      tl_load_lanes(&lanes, wide, lanes.in + at + (v ? to_other : 0), 1, row + v);
      present &= wasm_f64x2_eq(wasm_f64x2_sub(row[v], row[v]), (v128_t){0});
    }
    v128_t y = weigh_row(variables, &m, row, present, decay, gain);
    if (variables == 2 && is_scaled) y = tl_correlation(y, m.variance[0], m.variance[1]);
    y |= ~m.started;
    tl_store_lanes(&lanes, wide, lanes.out + at, 1, &y, variables == 1 && is_scaled);
  }
  *state = m;
}

static void weigh_one(const tl_walk *walk, const tl_lanes *lanes, void *state,
                      const tl_tile *tile) {
  weigh(1, walk, lanes, state, tile);
}

static void weigh_two(const tl_walk *walk, const tl_lanes *lanes, void *state,
                      const tl_tile *tile) {
  weigh(2, walk, lanes, state, tile);
}

TL_INLINE double load_float(const char *in, bool wide) {
  return wide ? *(const double *)in : *(const float *)in;
}

/* `out` starts as a copy of `in`. The state is the first row that has not been looked at. */
static void bridge_gaps(const tl_walk *walk, const tl_lanes *lanes, void *state,
                        const tl_tile *tile) {
  size_t step = lanes->step, *done = state, end = tile->first + tile->count;
  bool wide = walk->wide;
  size_t row = TL_MAX(tile->first, *done);
  for (; row < end; row++) {
    if (!isnan(load_float(lanes->in + row * step, wide))) continue;
    size_t gap = row;
    while (row < walk->results && isnan(load_float(lanes->in + row * step, wide))) row++;
    if (!gap || row == walk->results) continue;
    double from = load_float(lanes->in + (gap - 1) * step, wide);
    double to = load_float(lanes->in + row * step, wide), steps = (double)(row - gap + 1);
    for (size_t at = gap; at < row; at++) {
      double y = tl_blend(from, to, (double)(at - gap + 1) / steps);
      if (wide) {
        *(double *)(lanes->out + at * step) = y;
      } else {
        *(float *)(lanes->out + at * step) = (float)y;
      }
    }
  }
  *done = row;
}

void tl_choose_smoothing(tl_smoothing *job) {
  tl_walk *walk = &job->walk;
  walk->lanes = 2;
  walk->cost = 15;
  walk->state_bytes = 2 * sizeof(v128_t);
  if (job->kind == TL_FILL_LINEAR) {
    walk->advance = bridge_gaps;
    walk->lanes = 1;
  } else if (job->kind > TL_EWM_MEAN) {
    walk->advance = job->kind < TL_EWM_COV ? weigh_one : weigh_two;
    walk->state_bytes = sizeof(moments);
  } else if (walk->shape.outer * walk->shape.inner > 2) {
    walk->advance = follow_four;
    walk->lanes = 4;
  } else {
    walk->advance = follow_two;
  }
}
