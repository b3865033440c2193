/* Sweeps of Francis's QR iteration on a Hessenberg matrix. Each pair of shifts makes a bulge below
 * the subdiagonal, which reflectors of order 3 chase off the end. A pair of shifts is given as a
 * square that has them as eigenvalues, which keeps complex pairs real. */
#pragma once

#include "linalg/kernels/schur_form.h"

/* The rows [first, end), which have no zero on their subdiagonal. */
typedef struct span {
  size_t first, end;
} span;

/* I - tau v v^H, for the column v = (1, second, third). */
typedef struct small_reflector {
  scalar tau, second, third;
} small_reflector;

/* The one whose adjoint takes (x, y, z) to (*beta, 0, 0). */
TL_INLINE small_reflector small_reflector_of(scalar x, scalar y, scalar z, scalar *beta) {
  *beta = x;
  if (y == 0 && z == 0) return (small_reflector){0};
  double scale = 1, squares = squared_modulus(x) + squared_modulus(y) + squared_modulus(z);
  if (squares < 1 / (SAFE_SIZE * SAFE_SIZE)) {
    scale = unit_scale(size_of(x) + size_of(y) + size_of(z));
    x *= scale;
    y *= scale;
    z *= scale;
    squares = squared_modulus(x) + squared_modulus(y) + squared_modulus(z);
  }
  double length = -copysign(sqrt(squares), real_part(x));
  scalar inverse = quotient(1, x - length);
  *beta = scale == 1 ? length : length / scale;
  return (small_reflector){(length - x) / length, y * inverse, z * inverse};
}

/* Its adjoint times n columns of three rows. With only two, `z` is `y`, and `by.third` is 0. */
TL_INLINE void reflect_rows(small_reflector by, scalar *x, scalar *y, scalar *z, size_t n) {
  scalar tau = -conjugate(by.tau);
  factor of_y = factor_of(conjugate(by.second)), of_z = factor_of(conjugate(by.third));
  factor to_x = factor_of(tau), to_y = factor_of(tau * by.second), to_z = factor_of(tau * by.third);
  size_t i = 0;
  for (; i + LANES <= n; i += LANES) {
    v128_t a = wasm_v128_load(x + i), b = wasm_v128_load(y + i), c = wasm_v128_load(z + i);
    v128_t sum = times_plus(of_z, c, times_plus(of_y, b, a));
    wasm_v128_store(z + i, times_plus(to_z, sum, c));
    wasm_v128_store(y + i, times_plus(to_y, sum, b));
    wasm_v128_store(x + i, times_plus(to_x, sum, a));
  }
  for (; i < n; i++) {
    scalar sum = tau * (x[i] + conjugate(by.second) * y[i] + conjugate(by.third) * z[i]);
    z[i] += sum * by.third;
    y[i] += sum * by.second;
    x[i] += sum;
  }
}

/* `count` rows times it. `last` is 2; or 1, with only two columns and a `by.third` of 0. */
TL_INLINE void reflect_columns(small_reflector by, scalar *x, size_t last, size_t step,
                               size_t count) {
  scalar to_y = by.tau * conjugate(by.second), to_z = by.tau * conjugate(by.third);
  for (; count; count--, x += step) {
    scalar a = x[0], b = x[1], c = x[last], sum = a + b * by.second + c * by.third;
    x[last] = c - sum * to_z;
    x[1] = b - sum * to_y;
    x[0] = a - sum * by.tau;
  }
}

/* Along the first column of (H - s₁)(H - s₂). */
static small_reflector start_bulge(tl_matrix h, size_t k, square shifts) {
  square top = square_at(h, k);
  scalar from_a = top.a - shifts.a, from_d = top.a - shifts.d, beta;
  double scale = unit_scale(size_of(from_d) + size_of(shifts.c) + size_of(top.c));
  scalar below = top.c * scale;
  scalar x = from_a * (from_d * scale) - shifts.b * (shifts.c * scale) + top.b * below;
  return small_reflector_of(x, below * (from_a + (top.d - shifts.d)), below * AT(h, k + 2, k + 1),
                            &beta);
}

/* Moves a bulge on to row k of `active`, where it may also start. Rows and columns outside `reach`
 * are left for later. The reflector also multiplies the rows of `z` from `z_row` on. */
static void move_bulge(tl_matrix h, span active, size_t k, const square *shifts, span reach,
                       tl_matrix z, size_t z_row) {
  size_t last = TL_MIN(2, active.end - 1 - k);
  small_reflector by;
  if (k == active.first) {
    by = start_bulge(h, k, *shifts);
  } else {
    scalar *bulge = &AT(h, k, k - 1);
    by = small_reflector_of(*bulge, bulge[h.step], last == 2 ? bulge[2 * h.step] : 0, bulge);
    bulge[h.step] = bulge[last * h.step] = 0;
  }
  reflect_rows(by, &AT(h, k, k), &AT(h, k + 1, k), &AT(h, k + last, k), reach.end - k);
  reflect_columns(by, &AT(h, reach.first, k), last, h.step,
                  TL_MIN(k + 4, active.end) - reach.first);
  if (z.data) {
    reflect_rows(by, row_of(z, z_row), row_of(z, z_row + 1), row_of(z, z_row + last), z.columns);
  }
}

/* The rows and columns that must stay right. */
static inline span reach_of(schur it, span active) {
  return it.z.data ? (span){0, it.h.rows} : active;
}

static void sweep_once(schur it, span active, square shifts) {
  for (size_t k = active.first; k + 1 < active.end; k++) {
    move_bulge(it.h, active, k, &shifts, reach_of(it, active), it.z, k);
  }
}

static void multiply_in_place(tl_workspace space, tl_matrix rows, tl_matrix by) {
  tl_matrix old = take_matrix(&space, rows.rows, rows.columns);
  copy_matrix(old, rows);
  multiply(space, TL_ASSIGN, rows, by, old);
}

/* The diagonal window at row `first` has become u window u^H. This brings the rest up to date. */
static void spread_similarity(tl_workspace space, schur it, span active, size_t first,
                              tl_matrix u) {
  span reach = reach_of(it, active);
  size_t n = u.rows, end = first + n;
  multiply_in_place(space, part(it.h, first, end, n, reach.end - end), u);
  if (it.z.data) multiply_in_place(space, some_rows(it.z, first, n), u);
  tl_matrix above = part(it.h, reach.first, first, first - reach.first, n);
  tl_matrix old = take_matrix(&space, above.rows, n);
  copy_matrix(old, above);
  multiply(space, TL_ADJOINT_B, above, old, u);
}

/* Chases `count` bulges three rows apart, as Braman, Byers and Mathias do. They move through one
 * window after another, and the rest of the matrix follows by matrix products. */
static void sweep_in_chain(tl_workspace space, schur it, span active, const square *shifts,
                           size_t count) {
  size_t length = active.end - 1 - active.first, lag = 3 * (count - 1), stride = 3 * count;
  scalar *room = take_vector(&space, 4 * stride * stride);
  for (size_t start = 0; start < length + lag; start += stride) {
    span window = {active.first + (start > lag ? start - lag : 0),
                   TL_MIN(active.first + start + stride + 2, active.end)};
    tl_matrix u = dense(room, window.end - window.first, window.end - window.first);
    set_identity(u);
    for (size_t time = start; time < start + stride; time++) {
      for (size_t bulge = 0; bulge < count && 3 * bulge <= time; bulge++) {
        size_t k = active.first + time - 3 * bulge;
        if (k + 1 >= active.end) continue;
        /* These rows of u hold nothing yet before where this bulge entered the window, nor past
         * where the first bulge has got to. */
        size_t from = TL_MAX(active.first + start, window.first + 3 * bulge) - 3 * bulge;
        size_t to = TL_MIN(active.first + time + 3, window.end);
        move_bulge(it.h, active, k, &shifts[bulge], window,
                   part(u, 0, from - window.first, u.rows, to - from), k - window.first);
      }
    }
    spread_similarity(space, it, active, window.first, u);
  }
}
