/* The Schur form of a Hessenberg matrix, by QR iteration. A small block gets one pair of shifts at
 * a time. A large one gets aggressive early deflation and many shifts at once, as in LAPACK's
 * hseqr. */
#pragma once

#include "linalg/kernels/bulges.h"

enum {
  MOST_FOR_ONE_BULGE = 100,
  MOST_BULGES = 24,
  MOST_WINDOW = 3 * MOST_BULGES,
  /* Iterations that find no eigenvalue, before the shifts are shaken and before giving up. */
  PATIENCE = 10,
  MOST_IN_VAIN = 30 * MOST_FOR_ONE_BULGE,
};

/* Ahues and Tisseur's test of the element before the diagonal in row k. */
static bool is_negligible(tl_matrix h, size_t k, size_t end) {
  square m = square_at(h, k - 1);
  double below = size_of(m.c), around = size_of(m.a) + size_of(m.d);
  if (below <= NEGLIGIBLE) return true;
  if (!around && k > 1) around += size_of(AT(h, k - 1, k - 2));
  if (m.a == 0 && m.d == 0 && k + 1 < end) around += size_of(AT(h, k + 1, k));
  if (below > EPSILON * around) return false;
  double above = size_of(m.b), own = size_of(m.d), apart = size_of(m.a - m.d);
  double total = TL_MAX(below, above) + TL_MAX(own, apart);
  return below * (above / total) <= TL_MAX(NEGLIGIBLE, EPSILON * own * (apart / total));
}

/* The unreduced block that ends before `end`. */
static span find_active(tl_matrix h, size_t end) {
  size_t first = end - 1;
  while (first && !is_negligible(h, first, end)) first--;
  if (first) AT(h, first, first - 1) = 0;
  return (span){first, end};
}

/* Those of the last square; or twice its nearer eigenvalue, where that can be. */
static square usual_shifts(tl_matrix h, size_t end) {
  square last = square_at(h, end - 2);
  complex128 offset = farther_offset(last);
  if (!is_scalar(offset)) return last;
  scalar nearer = nearer_eigenvalue(last, (scalar)offset);
  return (square){nearer, 0, 0, nearer};
}

/* Arbitrary ones of the right size near row k, which break a cycle. */
static square exceptional_shifts(tl_matrix h, size_t k) {
  double size = size_of(AT(h, k, k - 1)) + size_of(AT(h, k - 1, k - 2));
  scalar centre = AT(h, k, k) + 0.75 * size;
  return (square){centre, -0.4375 * size, size, centre};
}

/* Whether the block in the rows [first, end) of the window is as good as cut off from the rest of
 * the matrix, to which the `spike` times the first column of z joins it. */
static bool has_converged(schur window, size_t first, size_t end, scalar spike) {
  double size = size_of(AT(window.h, end - 1, end - 1));
  if (end - first == 2) {
    square m = square_at(window.h, first);
    size = sqrt(size_of(m.a * m.d - m.b * m.c));
  }
  double link = TL_MAX(size_of(AT(window.z, first, 0)), size_of(AT(window.z, end - 1, 0)));
  return size_of(spike) * link <= TL_MAX(NEGLIGIBLE, EPSILON * (size ? size : size_of(spike)));
}

/* Moves the blocks of a Schur form that have not converged to its top. Returns their rows. */
static size_t gather_unconverged(schur window, scalar spike) {
  size_t end = window.h.rows;
  for (size_t kept = 0; kept < end;) {
    size_t order = order_before(window.h, end), at = end - order;
    if (has_converged(window, at, end, spike)) {
      end = at;
      continue;
    }
    for (size_t above; at > kept; at -= above) {
      above = order_before(window.h, at);
      if (!swap_blocks(window, at - above, above, order)) return end;
    }
    kept += order;
  }
  return end;
}

/* Pairs up the eigenvalues in the first `rows` of a Schur form. Returns how many pairs there are.
 */
static size_t collect_shifts(tl_matrix t, size_t rows, square *shifts, size_t most) {
  size_t count = 0;
  const scalar *single = NULL;
  for (size_t i = 0; i < rows && count < most; i += order_at(t, i)) {
    if (order_at(t, i) == 2) {
      shifts[count++] = square_at(t, i);
    } else {
      if (single) shifts[count++] = (square){*single, 0, 0, AT(t, i, i)};
      single = single ? NULL : &AT(t, i, i);
    }
  }
  return count;
}

/* Makes the first `rows` of the window Hessenberg again, with only their first joined to the rest.
 */
static void restore_hessenberg(schur window, size_t rows) {
  for (size_t j = 0; j + 1 < rows; j++) {
    tl_matrix from = j ? corner(window.h, 0, j - 1) : window.z;
    for (size_t i = rows - 1; i > j; i--) {
      scalar length;
      rotation by = rotation_of(AT(from, i - 1, 0), AT(from, i, 0), &length);
      rotate_similarly(window, i - 1, by, j, rows);
      if (!j) continue;
      AT(from, i - 1, 0) = length;
      AT(from, i, 0) = 0;
    }
  }
}

static bool find_schur_form(tl_workspace space, schur it);

/* Finds the Schur form of the last `order` rows, and cuts off the eigenvalues in it that have
 * converged. Returns how many. The others make up to `*count` pairs of shifts. */
static size_t deflate_early(tl_workspace space, schur it, span active, size_t order, square *shifts,
                            size_t *count) {
  size_t first = active.end - order;
  tl_matrix place = part(it.h, first, first, order, order);
  scalar *spike = &AT(it.h, first, first - 1);
  schur window = {take_matrix(&space, order, order)};
  window.z = take_matrix(&space, order, order);
  copy_matrix(window.h, place);
  set_identity(window.z);
  if (!find_schur_form(space, window)) return *count = 0;
  size_t kept = gather_unconverged(window, *spike);
  *count = collect_shifts(window.h, kept, shifts, *count);
  if (kept == order) return 0;
  restore_hessenberg(window, kept);
  *spike = kept ? *spike * AT(window.z, 0, 0) : 0;
  copy_matrix(place, window.h);
  spread_similarity(space, it, active, first, window.z);
  return order - kept;
}

static void iterate_on_large(tl_workspace space, schur it, span active, bool is_stuck) {
  /* When early deflation finds this share of its window, it is worth repeating with no sweep. */
  enum { GOOD_SHARE = 7 };
  square shifts[MOST_BULGES];
  size_t count = TL_MIN(MOST_BULGES, 6 + (active.end - active.first) / 48), order = 3 * count;
  size_t found = deflate_early(space, it, active, order, shifts, &count);
  if (found * GOOD_SHARE > order) return;
  active.end -= found;
  if (!count || is_stuck) {
    count = order / 3;
    for (size_t i = 0; i < count; i++) shifts[i] = exceptional_shifts(it.h, active.end - 1 - 2 * i);
  }
  sweep_in_chain(space, it, active, shifts, count);
}

static uint64_t schur_room(size_t n) {
  return n > MOST_FOR_ONE_BULGE ? matrix_room(2 * MOST_WINDOW, 2 * MOST_WINDOW + n) : 0;
}

/* False if it does not converge. */
static bool find_schur_form(tl_workspace space, schur it) {
  for (size_t end = it.h.rows, in_vain = 0; end;) {
    span active = find_active(it.h, end);
    size_t order = end - active.first;
    if (order <= 2) {
      if (order == 2) split_block(it, active.first);
      end = active.first;
      in_vain = 0;
      continue;
    }
    if (++in_vain > MOST_IN_VAIN) return false;
    bool is_stuck = in_vain % PATIENCE == 0;
    if (order > MOST_FOR_ONE_BULGE) {
      iterate_on_large(space, it, active, is_stuck);
    } else if (is_stuck) {
      size_t k = in_vain % (2 * PATIENCE) ? active.first + 2 : end - 1;
      sweep_once(it, active, exceptional_shifts(it.h, k));
    } else {
      sweep_once(it, active, usual_shifts(it.h, end));
    }
  }
  return true;
}
