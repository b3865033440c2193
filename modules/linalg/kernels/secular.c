#include "linalg/kernels/secular.h"

#include "linalg/kernels/vectors.h"

/* Interpolation takes about four steps. After this many, every other step is a bisection. */
enum { MOST_TRUSTED_STEPS = 12, MOST_STEPS = 200 };

/* Some of the terms of the sum, and their derivative. */
typedef struct terms {
  double value, slope;
} terms;

static terms sum_terms(const tl_secular *it, size_t begin, size_t end, tl_root at) {
  v128_t origin = wasm_f64x2_splat(at.pole), offset = wasm_f64x2_splat(at.offset);
  v128_t values = wasm_f64x2_splat(0), slopes = values;
  bool squared = it->squared;
  for (; begin + 2 <= end; begin += 2) {
    v128_t poles = wasm_v128_load(it->poles + begin), z = wasm_v128_load(it->z + begin);
    v128_t gaps = wasm_f64x2_sub(poles, origin);
    if (squared) gaps = wasm_f64x2_mul(gaps, wasm_f64x2_add(poles, origin));
    v128_t ratios = wasm_f64x2_div(z, wasm_f64x2_sub(gaps, offset));
    values = multiply_add(ratios, z, values);
    slopes = multiply_add(ratios, ratios, slopes);
  }
  double z = begin < end ? it->z[begin] : 0;
  double ratio = z ? z / tl_distance(squared, it->poles[begin], at) : 0;
  return (terms){sum_of_lanes(values) + ratio * z, sum_of_lanes(slopes) + ratio * ratio};
}

/* The x at which constant - near / x + far / (gap - x) is zero: between 0 and `gap`, or else on
 * the side of 0 that is `outside` those. */
static double solve_model(double constant, double near, double far, double gap, bool outside) {
  double b = constant * gap + near + far;
  double root = sqrt(fabs(b * b - 4 * constant * near * gap));
  if (outside) root = -root;
  return (b > 0) != outside ? 2 * near * gap / (b + root) : (b - root) / (2 * constant);
}

/* A point between two of one sign, one of which may be 0: halfway in the exponent. */
static double bisect(double low, double high) {
  return low && high ? copysign(sqrt(fabs(low)) * sqrt(fabs(high)), low) : (low + high) / 16;
}

/* Each step fits the two poles that are nearest, with Li's middle way or with the true weight of
 * the nearer, whichever is making progress, as LAPACK's laed4 does. */
static tl_root find_root(const tl_secular *it, size_t index) {
  size_t count = it->count;
  bool is_last = index + 1 == count;
  size_t split = is_last ? index : index + 1; /* the two poles are this and the one before */
  tl_root at = {it->poles[index], 0};
  double low = 0;
  double high = is_last ? dot(it->z, it->z, count) : tl_distance(it->squared, it->poles[split], at);
  if (count == 1) return (tl_root){at.pole, high};
  at.offset = high / 2;
  if (is_last) high *= 1 + 4 * EPSILON * (double)count;
  size_t near = index;
  bool fixes_weight = true;
  double before = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    terms left = sum_terms(it, 0, split, at), right = sum_terms(it, split, count, at);
    double value = 1 + left.value + right.value, slope = left.slope + right.slope;
    double noise = 1 + 2 * (fabs(left.value) + fabs(right.value)) + fabs(at.offset) * slope;
    if (fabs(value) <= EPSILON * noise) break;
    if (!step && !is_last && value < 0) {
      at = (tl_root){it->poles[++near], -at.offset};
      high = 0;
    }
    *(value < 0 ? &low : &high) = at.offset;
    if (value * before > 0 && fabs(value) > fabs(before) / 10) fixes_weight = !fixes_weight;
    before = value;

    size_t far = near == split ? split - 1 : split;
    double x = at.offset, gap = tl_distance(it->squared, it->poles[far], (tl_root){at.pole, 0});
    double near_slope = near == split ? right.slope : left.slope;
    double far_slope = near == split ? left.slope : right.slope;
    if (fixes_weight) {
      double own = it->z[near] / x;
      far_slope += TL_MAX(near_slope - own * own, 0);
      near_slope = own * own;
    }
    double next = solve_model(value + near_slope * x - far_slope * (gap - x), near_slope * x * x,
                              far_slope * (gap - x) * (gap - x), gap, is_last);
    if (fabs(next - x) <= EPSILON * fabs(x)) break;
    bool is_trusted = next > low && next < high && (step < MOST_TRUSTED_STEPS || step % 2);
    if (!is_trusted) next = bisect(low, high);
    if (next <= low || next >= high) break;
    at.offset = next;
  }
  return at;
}

static void roots_task(void *job, size_t begin, size_t end, int worker) {
  const tl_secular *it = job;
  for (size_t i = begin; i < end; i++) it->roots[i] = find_root(it, i);
}

/* Löwner's formula. */
static void weights_task(void *job, size_t begin, size_t end, int worker) {
  tl_secular it = *(tl_secular *)job;
  for (size_t i = begin; i < end; i++) {
    double pole = it.poles[i], square = -tl_distance(it.squared, pole, it.roots[i]);
    for (size_t j = 0; j < it.count; j++) {
      if (j == i) continue;
      square *= tl_distance(it.squared, pole, it.roots[j]) /
                tl_distance(it.squared, pole, (tl_root){it.poles[j], 0});
    }
    it.z[i] = copysign(sqrt(square), it.z[i]);
  }
}

void tl_solve_secular(tl_threads *threads, tl_secular *equation) {
  size_t count = equation->count;
  tl_parallel_for(threads, count, 1, 40 * count, roots_task, equation);
  tl_parallel_for(threads, count, 1, 12 * count, weights_task, equation);
}
