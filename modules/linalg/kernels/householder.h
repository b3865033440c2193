/* Householder reflectors, and the LQ and QR factorizations.
 *
 * A reflector is H = I - tau v^H v for a row v, and multiplies rows from the right. In a matrix of
 * reflectors, row j is zero before column j and 1 there. */
#pragma once

#include "linalg/kernels/matrix_vector.h"

typedef struct reflectors {
  tl_matrix vectors;
  scalar *taus;
} reflectors;

enum { REFLECTOR_BLOCK = 32, LARGE_REFLECTOR_BLOCK = 64, LEAST_FOR_LARGE_BLOCKS = 768 };

static inline size_t reflector_block(size_t count) {
  return count < LEAST_FOR_LARGE_BLOCKS ? REFLECTOR_BLOCK : LARGE_REFLECTOR_BLOCK;
}

/* Turns x into the v of the reflector that takes x to (*beta, 0, …), and returns its tau. */
static scalar make_reflector(scalar *x, size_t n, real *beta) {
  real rest = real_part(dot(x + 1, x + 1, n - 1));
  real scale = 1;
  if (!(rest > 1 / (SAFE_SIZE * SAFE_SIZE) && rest + squared_modulus(*x) < SAFE_SIZE * SAFE_SIZE)) {
    if (!imaginary_part(*x) && (n == 1 || !largest_part(x + 1, n - 1))) {
      *beta = real_part(*x);
      *x = 1;
      return 0;
    }
    scale = unit_scale(largest_part(x, n));
    scale_vector(x, n, scale);
    rest = real_part(dot(x + 1, x + 1, n - 1));
  }
  scalar alpha = *x;
  real length = (real)-copysign(sqrt(rest + squared_modulus(alpha)), real_part(alpha));
  scale_vector(x + 1, n - 1, quotient(1, alpha - length));
  *x = 1;
  *beta = length / scale;
  return (length - conjugate(alpha)) / length;
}

typedef struct reflecting {
  reflectors by;
  tl_matrix c;
  bool adjoint;
} reflecting;

/* Up to four rows of `n` elements times the reflector. */
TL_INLINE void reflect_some(size_t count, scalar *rows, size_t step, const scalar *v, size_t n,
                            scalar tau) {
  scalar weights[4];
  dot_some(count, weights, v, rows, step, n);
  factor factors[4];
  EACH(r, count) factors[r] = factor_of(weights[r] = -tau * conjugate(weights[r]));
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    v128_t own = wasm_v128_load(v + i);
    EACH(r, count) {
      scalar *at = rows + r * step + i;
      wasm_v128_store(at, times_plus(factors[r], own, wasm_v128_load(at)));
    }
  }
  for (; i < n; i++) EACH(r, count) rows[r * step + i] += weights[r] * v[i];
}

/* Short rows go one reflector after another, so that none waits for what was just stored. Long ones
 * go a few at a time through all the reflectors, and stay in the cache. */
static void reflect_task(void *job, size_t begin, size_t end, int worker) {
  enum { CACHED_BYTES = 24 << 10 };
  reflecting it = *(reflecting *)job;
  size_t count = it.by.vectors.rows, step = it.c.step;
  size_t height = 4 + 4 * (CACHED_BYTES / 4 / sizeof(scalar) / it.c.columns);
  for (; begin < end; begin += height) {
    for (size_t done = 0; done < count; done++) {
      size_t j = it.adjoint ? count - 1 - done : done, n = it.c.columns - j;
      scalar tau = it.adjoint ? conjugate(it.by.taus[j]) : it.by.taus[j];
      if (tau == 0) continue;
      const scalar *v = &AT(it.by.vectors, j, j);
      size_t row = begin, last = TL_MIN(begin + height, end);
      for (; row + 4 <= last; row += 4) reflect_some(4, &AT(it.c, row, j), step, v, n, tau);
      for (; row < last; row++) reflect_some(1, &AT(it.c, row, j), step, v, n, tau);
    }
  }
}

/* The product of a block's reflectors is I - V^H T V. This makes T^H, which is lower triangular. */
static void form_triangle(tl_workspace space, tl_matrix t, reflectors block) {
  tl_matrix gram = take_matrix(&space, t.rows, t.rows);
  multiply(space, TL_ADJOINT_B, gram, block.vectors, block.vectors);
  set_identity(t);
  for (size_t j = 0; j < t.rows; j++) {
    subtract_rows(NULL, row_of(t, j), row_of(gram, j), part(t, 0, 0, j, j));
    scale_vector(row_of(t, j), j + 1, conjugate(block.taus[j]));
  }
}

static void apply_block(tl_workspace space, tl_matrix c, reflectors block, bool adjoint) {
  enum { LEAST_REFLECTORS = 8, LEAST_ROWS = 16, LEAST_COLUMNS = 40 };
  size_t count = block.vectors.rows;
  if (!c.columns) return;
  if (count < LEAST_REFLECTORS || c.rows < LEAST_ROWS || c.columns < LEAST_COLUMNS) {
    reflecting job = {block, c, adjoint};
    size_t cost = cost_of(TL_MIN(2 * count * c.columns, 1 << 24));
    tl_parallel_for(space.threads, c.rows, 4, cost, reflect_task, &job);
    return;
  }
  tl_matrix t = take_matrix(&space, count, count);
  form_triangle(space, t, block);
  tl_matrix dots = take_matrix(&space, c.rows, count), weights = take_matrix(&space, c.rows, count);
  multiply(space, TL_ADJOINT_B, dots, c, block.vectors);
  multiply(space, adjoint ? TL_ASSIGN : TL_ADJOINT_B, weights, dots, t);
  multiply(space, TL_SUBTRACT, c, weights, block.vectors);
}

/* For applying `count` reflectors to `rows`. */
static uint64_t reflecting_room(size_t count, size_t rows) {
  size_t block = TL_MIN(count, reflector_block(count));
  return matrix_room(2 * block, (uint64_t)block + rows);
}

static inline reflectors some_reflectors(reflectors all, size_t first, size_t count) {
  size_t length = all.vectors.columns - first;
  return (reflectors){part(all.vectors, first, first, count, length), all.taus + first};
}

/* c = c (H₀ H₁ …)^H. If c `is_identity`, the rows that a block would not change are passed over. */
static void undo_reflectors(tl_workspace space, tl_matrix c, reflectors all, bool is_identity) {
  size_t count = all.vectors.rows, block = reflector_block(count);
  for (size_t end = count, first; end; end = first) {
    first = (end - 1) / block * block;
    apply_block(space, corner(c, is_identity ? first : 0, first),
                some_reflectors(all, first, end - first), true);
  }
}

/* Makes reflectors of the rows [first, last), a block at a time, and applies them to the later rows
 * of `a`. A block is factored in the same way, in smaller ones. */
static void factor_lq_rows(tl_workspace space, tl_matrix a, tl_matrix l, scalar *taus, size_t first,
                           size_t last, size_t block) {
  enum { LEAST_BLOCK = 8 };
  for (size_t j = first; j < last; j += block) {
    size_t end = TL_MIN(j + block, last);
    if (block > 1) {
      size_t smaller = block > LEAST_BLOCK && end - j > LEAST_BLOCK ? LEAST_BLOCK : 1;
      factor_lq_rows(space, some_rows(a, 0, end), l, taus, j, end, smaller);
    } else {
      real beta;
      copy_vector(row_of(l, j), row_of(a, j), j);
      fill_vector(row_of(a, j), j, 0);
      taus[j] = make_reflector(&AT(a, j, j), a.columns - j, &beta);
      AT(l, j, j) = beta;
    }
    if (end == a.rows) return;
    apply_block(space, corner(a, end, j), some_reflectors((reflectors){a, taus}, j, end - j),
                false);
  }
}

/* a H₀ H₁ … = [l 0], in as many rows as the square `l` has. Those rows of `a` become the
 * reflectors; any others are multiplied by them. */
static reflectors factor_lq(tl_workspace *space, tl_matrix a, tl_matrix l) {
  scalar *taus = take_vector(space, l.rows);
  fill_matrix(l, 0);
  factor_lq_rows(*space, a, l, taus, 0, l.rows, reflector_block(l.rows));
  return (reflectors){some_rows(a, 0, l.rows), taus};
}

/* For `l`, factor_lq, and applying its reflectors to at most `rows`. */
static uint64_t lq_room(size_t count, size_t rows) {
  return matrix_room(count, count + 1) + reflecting_room(count, rows);
}

/* The number of columns of Q, or of U. */
static inline size_t unitary_columns(const tl_problem *p, size_t rows) {
  return p->full ? rows : TL_MIN(p->rows, p->columns);
}

static uint64_t qr_room(const tl_problem *p) {
  size_t width = unitary_columns(p, p->rows);
  return matrix_room(p->rows, (uint64_t)p->columns + width) +
         lq_room(TL_MIN(p->rows, p->columns), TL_MAX(width, p->columns));
}

/* The adjoint of the LQ factorization of A^H. */
static tl_outcome run_qr(tl_workspace space, const tl_problem *p) {
  size_t m = p->rows, n = p->columns, k = TL_MIN(m, n), width = unitary_columns(p, m);
  tl_matrix a = take_copy(&space, p, true), l = take_matrix(&space, k, k);
  reflectors all = factor_lq(&space, a, l);
  tl_matrix r = dense(p->out[1], width, n);
  copy_adjoint(space.threads, part(r, 0, 0, k, k), l);
  copy_adjoint(space.threads, part(r, 0, k, k, n - k), part(a, k, 0, n - k, k));
  clear_below_diagonal(r);
  tl_matrix q = take_matrix(&space, width, m);
  set_identity(q);
  undo_reflectors(space, q, all, true);
  copy_adjoint(space.threads, dense(p->out[0], m, width), q);
  return TL_SOLVED;
}
