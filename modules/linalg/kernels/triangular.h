/* Triangular systems, by recursion: all but thin strips along the diagonal is matrix products. */
#pragma once

#include "linalg/kernels/matrix_vector.h"

typedef enum triangle { UPPER, LOWER, UNIT_LOWER } triangle;

enum { TRIANGLE_LEAF = 8 };

/* Down one column, whose elements are `step` apart. */
static void substitute_column(triangle kind, tl_matrix t, scalar *x, size_t step) {
  for (size_t done = 0; done < t.rows; done++) {
    size_t i = kind == UPPER ? t.rows - 1 - done : done;
    scalar rest = x[i * step];
    if (kind == UPPER) {
      for (size_t j = t.rows - 1; j > i; j--) rest -= AT(t, i, j) * x[j * step];
    } else {
      for (size_t j = 0; j < i; j++) rest -= AT(t, i, j) * x[j * step];
    }
    x[i * step] = kind == UNIT_LOWER ? rest : quotient(rest, AT(t, i, i));
  }
}

/* A SIMD vector of columns at a time, whose unknowns stay in registers. An upper triangle is a
 * lower one that is read backwards. */
static void substitute(triangle kind, tl_matrix t, tl_matrix b) {
  size_t n = t.rows, first = kind == UPPER ? n - 1 : 0, column = 0;
  ptrdiff_t way = kind == UPPER ? -1 : 1, b_step = way * (ptrdiff_t)b.step;
  factor factors[TRIANGLE_LEAF][TRIANGLE_LEAF];
  for (size_t i = 0; b.columns > 1 && i < n; i++) {
    const scalar *row = &AT(t, first + way * i, first);
    for (size_t j = 0; j < i; j++, row += way) factors[i][j] = factor_of(-*row);
    factors[i][i] = factor_of(*row);
  }
  for (; b.columns > 1 && column + LANES <= b.columns; column += LANES) {
    scalar *at = &AT(b, first, column);
    v128_t x[TRIANGLE_LEAF] = {0};
    EACH(i, TRIANGLE_LEAF) {
      if (i >= n) continue;
      x[i] = wasm_v128_load(at + (ptrdiff_t)i * b_step);
      EACH(j, i) x[i] = times_plus(factors[i][j], x[j], x[i]);
      if (kind != UNIT_LOWER) x[i] = over(x[i], factors[i][i]);
      wasm_v128_store(at + (ptrdiff_t)i * b_step, x[i]);
    }
  }
  for (; column < b.columns; column++) substitute_column(kind, t, &AT(b, 0, column), b.step);
}

/* For a real vector: each few rows take off what is known, and are then a triangle of their own. */
static void substitute_vector(triangle kind, tl_matrix t, scalar *x) {
  size_t n = t.rows, odd = n % 4, start = kind == UPPER ? n - odd : 0;
  substitute_column(kind, part(t, start, start, odd, odd), x + start, 1);
  for (size_t done = odd; done < n; done += 4) {
    size_t i = kind == UPPER ? n - done - 4 : done, known = kind == UPPER ? i + 4 : 0;
    scalar sums[4];
    dot_some(4, sums, x + known, &AT(t, i, known), t.step, done);
    EACH(r, 4) x[i + r] -= sums[r];
    substitute_column(kind, part(t, i, i, 4, 4), x + i, 1);
  }
}

/* b = t⁻¹ b. Only the named triangle of t is read. */
static void solve_triangular(tl_workspace space, triangle kind, tl_matrix t, tl_matrix b) {
  size_t n = t.rows;
  if (PARTS == 1 && b.columns == 1 && b.step == 1) {
    substitute_vector(kind, t, b.data);
    return;
  }
  if (n <= TRIANGLE_LEAF) {
    substitute(kind, t, b);
    return;
  }
  size_t half = first_half(n);
  size_t early = kind == UPPER ? half : 0, late = half - early;
  size_t early_count = kind == UPPER ? n - half : half, late_count = n - early_count;
  tl_matrix known = some_rows(b, early, early_count), rest = some_rows(b, late, late_count);
  solve_triangular(space, kind, part(t, early, early, early_count, early_count), known);
  multiply(space, TL_SUBTRACT, rest, part(t, late, early, late_count, early_count), known);
  solve_triangular(space, kind, part(t, late, late, late_count, late_count), rest);
}

/* out = t⁻¹ for a lower triangle, with little work spent on the zeros above it. */
static void invert_lower(tl_workspace space, triangle kind, tl_matrix t, tl_matrix out) {
  size_t n = t.rows, width = TL_MAX(64, n / 64 * 8);
  set_identity(out);
  for (size_t j = 0; j < n; j += width) {
    solve_triangular(space, kind, corner(t, j, j), part(out, j, j, n - j, TL_MIN(width, n - j)));
  }
}

static bool has_zero_diagonal(tl_matrix t) {
  for (size_t i = 0; i < t.rows; i++) {
    if (AT(t, i, i) == 0) return true;
  }
  return false;
}

static uint64_t triangular_solve_room(const tl_problem *p) {
  return p->adjoint ? matrix_room(p->rows, p->rows) : 0;
}

static tl_outcome run_triangular_solve(tl_workspace space, const tl_problem *p) {
  tl_matrix t = p->adjoint ? take_copy(&space, p, true) : matrix_a(p);
  if (has_zero_diagonal(t)) return TL_SINGULAR;
  copy_vector(p->out[0], p->b, p->rows * p->sides);
  solve_triangular(space, p->lower != p->adjoint ? LOWER : UPPER, t,
                   dense(p->out[0], p->rows, p->sides));
  return TL_SOLVED;
}
