/* Products of a row vector and a matrix. Four rows at a time share each load of the vector. */
#pragma once

#include "linalg/kernels/views.h"

typedef struct vector_job {
  scalar *out;
  const scalar *x;
  tl_matrix m;
} vector_job;

/* The cost for tl_parallel_for of multiplying `n` elements. */
static inline size_t cost_of(size_t n) { return n * PARTS * sizeof(scalar) / 4; }

/* Whether a product is large enough to be worth offering to other threads. */
static inline bool is_shared(const tl_threads *threads, tl_matrix m) {
  return threads && m.rows * m.columns >= 1 << 14;
}

static void dot_task(void *job, size_t begin, size_t end, int worker) {
  vector_job it = *(vector_job *)job;
  size_t n = it.m.columns;
  for (; begin + 4 <= end; begin += 4)
    dot_some(4, it.out + begin, it.x, row_of(it.m, begin), it.m.step, n);
  for (; begin < end; begin++) it.out[begin] = dot(it.x, row_of(it.m, begin), n);
}

/* out = x m^H */
static inline void dot_rows(tl_threads *threads, scalar *out, const scalar *x, tl_matrix m) {
  vector_job job = {out, x, m};
  if (is_shared(threads, m)) {
    tl_parallel_for(threads, m.rows, 4, cost_of(m.columns), dot_task, &job);
  } else {
    dot_task(&job, 0, m.rows, 0);
  }
}

TL_INLINE void subtract_some(size_t count, scalar *out, const scalar *x, const scalar *rows,
                             size_t step, size_t n) {
  factor factors[4];
  EACH(r, count) factors[r] = factor_of(-x[r]);
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    v128_t sum = wasm_v128_load(out + i);
    EACH(r, count) sum = times_plus(factors[r], wasm_v128_load(rows + r * step + i), sum);
    wasm_v128_store(out + i, sum);
  }
  for (; i < n; i++) {
    scalar sum = out[i];
    EACH(r, count) sum -= x[r] * rows[r * step + i];
    out[i] = sum;
  }
}

static void subtract_task(void *job, size_t begin, size_t end, int worker) {
  vector_job it = *(vector_job *)job;
  scalar *out = it.out + begin;
  size_t n = end - begin;
  size_t r = 0;
  for (; r + 4 <= it.m.rows; r += 4)
    subtract_some(4, out, it.x + r, &AT(it.m, r, begin), it.m.step, n);
  if (it.m.rows & 2) {
    subtract_some(2, out, it.x + r, &AT(it.m, r, begin), it.m.step, n);
    r += 2;
  }
  if (it.m.rows & 1) subtract_some(1, out, it.x + r, &AT(it.m, r, begin), it.m.step, n);
}

/* out -= x m */
static inline void subtract_rows(tl_threads *threads, scalar *out, const scalar *x, tl_matrix m) {
  enum { LEAST_COLUMNS = 128 };
  vector_job job = {out, x, m};
  if (is_shared(threads, m)) {
    tl_parallel_for(threads, m.columns, LEAST_COLUMNS, cost_of(m.rows), subtract_task, &job);
  } else {
    subtract_task(&job, 0, m.columns, 0);
  }
}

/* Adds to out = x m what `count` rows of the upper triangle give, as rows and as columns. */
TL_INLINE void add_hermitian_rows(size_t count, scalar *out, const scalar *x, tl_matrix m,
                                  size_t first) {
  const scalar *rows = row_of(m, first);
  factor factors[4];
  v128_t sums[4];
  scalar totals[4];
  EACH(r, count) {
    factors[r] = factor_of(x[first + r]);
    sums[r] = SIMD(splat)(0);
  }
  size_t i = first + count;
  for (; i + LANES <= m.columns; i += LANES) {
    factor f = factor_of_lanes(conjugate_lanes(wasm_v128_load(x + i)));
    v128_t across = wasm_v128_load(out + i);
    EACH(r, count) {
      v128_t elements = wasm_v128_load(rows + r * m.step + i);
      sums[r] = times_plus(f, elements, sums[r]);
      across = times_plus(factors[r], elements, across);
    }
    wasm_v128_store(out + i, across);
  }
  EACH(r, count) totals[r] = conjugate(sum_of_lanes(sums[r]));
  for (size_t r = 0; r < count; r++) {
    const scalar *row = rows + r * m.step;
    size_t own = first + r;
    scalar total = totals[r] + x[own] * real_part(row[own]);
    /* What the vectors left out: the columns beside the diagonal, and the last few. */
    for (size_t j = own + 1; (j = j == first + count ? i : j) < m.columns; j++) {
      total += x[j] * conjugate(row[j]);
      out[j] += x[own] * row[j];
    }
    out[own] += total;
  }
}

/* A large product is summed in this many shares, whatever the number of threads. */
enum { HERMITIAN_SHARES = 8, LEAST_SHARED_HERMITIAN = 512 };

static inline size_t hermitian_shares(size_t n) {
  return n < LEAST_SHARED_HERMITIAN ? 1 : HERMITIAN_SHARES;
}

static void hermitian_task(void *job, size_t begin, size_t end, int worker) {
  vector_job it = *(vector_job *)job;
  size_t n = it.m.rows;
  double shares = (double)hermitian_shares(n);
  for (size_t share = begin; share < end; share++) {
    /* The triangles that remain below these rows shrink by equal areas. */
    size_t row = share ? n - (size_t)((double)n * sqrt(1 - (double)share / shares)) : 0;
    size_t last = n - (size_t)((double)n * sqrt(1 - (double)(share + 1) / shares));
    scalar *out = it.out + share * n;
    fill_vector(out, n, 0);
    for (; row + 4 <= last; row += 4) add_hermitian_rows(4, out, it.x, it.m, row);
    for (; row < last; row++) add_hermitian_rows(1, out, it.x, it.m, row);
  }
}

/* out = x m, where m is Hermitian and only its upper triangle is read. `out` has room for
 * HERMITIAN_SHARES such vectors. */
static void multiply_hermitian(tl_threads *threads, scalar *out, const scalar *x, tl_matrix m) {
  size_t n = m.rows, shares = hermitian_shares(n);
  tl_parallel_for(threads, shares, 1, cost_of(n * n / shares), hermitian_task,
                  &(vector_job){out, x, m});
  for (size_t share = 1; share < shares; share++) add_multiple(out, 1, out + share * n, n);
}
