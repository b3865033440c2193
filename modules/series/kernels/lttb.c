#include "series/kernels/lttb.h"

#include <math.h>
#include <stdbool.h>

#include "kernels/simd.h"

typedef struct point {
  double x;
  double y;
} point;

TL_INLINE double sum_of_lanes(v128_t v) {
  return wasm_f64x2_extract_lane(v, 0) + wasm_f64x2_extract_lane(v, 1);
}

/* The values at `at` and after it, with NaN in place of one at `end`. */
TL_INLINE v128_t load_two(const double *values, size_t at, size_t end) {
  v128_t two = wasm_v128_load(values + at);
  return at + 1 < end ? two : wasm_f64x2_replace_lane(two, 1, NAN);
}

/* The way from `anchor` to the mean of the points [begin, end); level if they are all gaps. */
static point way_to_mean(point anchor, const double *x, const double *y, size_t begin, size_t end) {
  v128_t xs = {0}, ys = {0}, count = {0};
  for (size_t at = begin; at < end; at += 2) {
    v128_t dx = wasm_f64x2_sub(wasm_v128_load(x + at), wasm_f64x2_splat(anchor.x));
    v128_t dy = wasm_f64x2_sub(load_two(y, at, end), wasm_f64x2_splat(anchor.y));
    v128_t present = wasm_f64x2_eq(dx, dx) & wasm_f64x2_eq(dy, dy);
    xs = wasm_f64x2_add(xs, dx & present);
    ys = wasm_f64x2_add(ys, dy & present);
    count = wasm_f64x2_add(count, wasm_f64x2_splat(1) & present);
  }
  double n = sum_of_lanes(count);
  return n ? (point){sum_of_lanes(xs) / n, sum_of_lanes(ys) / n} : (point){1, 0};
}

/* Twice the area of the triangle that each of two points makes with the anchor and its way. */
TL_INLINE v128_t areas(point anchor, point way, const double *x, const double *y, size_t at,
                       size_t end) {
  v128_t dx = wasm_f64x2_sub(wasm_v128_load(x + at), wasm_f64x2_splat(anchor.x));
  v128_t dy = wasm_f64x2_sub(load_two(y, at, end), wasm_f64x2_splat(anchor.y));
  return wasm_f64x2_abs(wasm_f64x2_sub(wasm_f64x2_mul(dy, wasm_f64x2_splat(way.x)),
                                       wasm_f64x2_mul(dx, wasm_f64x2_splat(way.y))));
}

/* The first of the points [begin, end) with the largest triangle. */
static size_t farthest(point anchor, point way, const double *x, const double *y, size_t begin,
                       size_t end) {
  v128_t largest = wasm_f64x2_splat(-1), places = wasm_u64x2_splat(begin), place = places;
  for (size_t at = begin; at < end; at += 2, place = wasm_i64x2_add(place, wasm_i64x2_splat(2))) {
    v128_t area = areas(anchor, way, x, y, at, end);
    places = tl_select64(place, places, wasm_f64x2_gt(area, largest));
    largest = wasm_f64x2_pmax(largest, area);
  }
  double even = wasm_f64x2_extract_lane(largest, 0), odd = wasm_f64x2_extract_lane(largest, 1);
  size_t first = (size_t)wasm_u64x2_extract_lane(places, 0);
  size_t second = (size_t)wasm_u64x2_extract_lane(places, 1) + 1;
  return odd > even || (odd == even && second < first) ? second : first;
}

static bool is_gap(point p) { return isnan(p.x) || isnan(p.y); }

void tl_thin_by_triangles(int32_t *kept, size_t count, const double *x, const double *y,
                          size_t length) {
  double every = (double)(length - 2) / (double)(count - 2);
  point anchor = {x[0], y[0]};
  for (size_t i = 1; i < length && is_gap(anchor); i++) anchor = (point){x[i], y[i]};
  kept[0] = 0;
  for (size_t bucket = 1, begin = 1, end; bucket + 1 < count; bucket++, begin = end) {
    bool is_last = bucket + 2 == count;
    end = is_last ? length - 1 : (size_t)((double)bucket * every) + 1;
    size_t next_end = is_last               ? length
                      : bucket + 3 == count ? length - 1
                                            : (size_t)((double)(bucket + 1) * every) + 1;
    size_t chosen = farthest(anchor, way_to_mean(anchor, x, y, end, next_end), x, y, begin, end);
    kept[bucket] = (int32_t)chosen;
    if (!is_gap((point){x[chosen], y[chosen]})) anchor = (point){x[chosen], y[chosen]};
  }
  kept[count - 1] = (int32_t)(length - 1);
}
