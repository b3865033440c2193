/* Arithmetic that keeps expressions canonical. */
#include "graphs/symbols/cells.h"

/* Any expression is newer than a constant. */
static bool is_newer(tl_dim a, tl_dim b) {
  return !tl_is_constant(a) && (tl_is_constant(b) || tl_cell_of(a)->serial > tl_cell_of(b)->serial);
}

tl_dim tl_symbolic_add(tl_dim a, tl_dim b) {
  if (tl_is_constant(a)) return tl_dim_add(b, a);
  const tl_cell *first = tl_cell_of(a);
  int64_t factor = first->factor;
  if (!tl_is_constant(b)) {
    const tl_cell *second = tl_cell_of(b);
    if (is_newer(second->left, first->left)) return tl_dim_add(b, a);
    if (second->left == first->left) {
      factor += second->factor;
      b = second->right;
    }
  }
  return tl_term(factor, first->left, tl_dim_add(first->right, b));
}

/* Splits a monomial into its newest atom and the others, which are 1 when there are none. */
static tl_dim first_atom(tl_dim monomial, tl_dim *others) {
  const tl_cell *cell = tl_cell_of(monomial);
  *others = cell->kind == TL_CELL_PRODUCT ? cell->right : 1;
  return cell->kind == TL_CELL_PRODUCT ? cell->left : monomial;
}

static tl_dim multiply_monomials(tl_dim a, tl_dim b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  tl_dim others_a;
  tl_dim others_b;
  tl_dim atom = first_atom(a, &others_a);
  if (is_newer(first_atom(b, &others_b), atom)) return multiply_monomials(b, a);
  return tl_cell_intern(TL_CELL_PRODUCT, atom, multiply_monomials(others_a, b), 0);
}

/* a / b where every atom of b is in a, else TL_UNKNOWN. */
static tl_dim divide_monomials(tl_dim a, tl_dim b) {
  if (b == 1) return a;
  if (a == 1) return TL_UNKNOWN;
  tl_dim others_a;
  tl_dim others_b;
  tl_dim atom = first_atom(a, &others_a);
  if (atom == first_atom(b, &others_b)) {
    return divide_monomials(others_a, others_b);
  }
  tl_dim rest = divide_monomials(others_a, b);
  return rest == TL_UNKNOWN ? rest : multiply_monomials(atom, rest);
}

/* factor * monomial, where the monomial may be 1. */
static tl_dim single_term(int64_t factor, tl_dim monomial) {
  return monomial == 1 ? factor : tl_term(factor, monomial, 0);
}

/* factor * monomial * dim, where the monomial may be 1. */
static tl_dim scale(int64_t factor, tl_dim monomial, tl_dim dim) {
  if (tl_is_constant(dim)) return single_term(tl_dim_mul(factor, dim), monomial);
  const tl_cell *term = tl_cell_of(dim);
  tl_dim first = scale(factor, multiply_monomials(monomial, term->left), term->factor);
  return tl_dim_add(first, scale(factor, monomial, term->right));
}

tl_dim tl_symbolic_multiply(tl_dim a, tl_dim b) {
  if (tl_is_constant(a)) return scale(a, 1, b);
  const tl_cell *term = tl_cell_of(a);
  tl_dim first = scale(term->factor, term->left, b);
  return tl_dim_add(first, tl_dim_mul(term->right, b));
}

static tl_dim atom_of(tl_cell_kind kind, tl_dim left, tl_dim right) {
  return tl_term(1, tl_cell_intern(kind, left, right, 0), 0);
}

/* Rounds every factor, and the constant, down after dividing it. */
static tl_dim divide_factors(tl_dim dim, int64_t divisor) {
  if (tl_is_constant(dim)) return tl_dim_div(dim, divisor);
  const tl_cell *term = tl_cell_of(dim);
  tl_dim rest = divide_factors(term->right, divisor);
  return tl_term(tl_dim_div(term->factor, divisor), term->left, rest);
}

/* The quotient atom keeps only factors in [0, divisor), in lowest terms. */
static tl_dim divide_by_positive(tl_dim a, int64_t divisor) {
  tl_dim whole = divide_factors(a, divisor);
  tl_dim part = tl_dim_sub(a, tl_dim_mul(whole, divisor));
  if (!tl_is_symbolic(part)) return part == TL_UNKNOWN ? part : whole;
  int64_t common = tl_common_factor(part, divisor);
  part = divide_factors(part, common);
  divisor /= common;
  if (part == TL_UNKNOWN) return part;
  const tl_cell *term = tl_cell_of(part);
  const tl_cell *inner = tl_cell_of(term->left);
  if (term->factor == 1 && inner->kind == TL_CELL_QUOTIENT && tl_is_constant(inner->right)) {
    /* (x/m + y)/n is (x + m*y)/(m*n). */
    part = tl_dim_add(inner->left, tl_dim_mul(term->right, inner->right));
    part = tl_dim_div(part, tl_dim_mul(inner->right, divisor));
  } else {
    part = atom_of(TL_CELL_QUOTIENT, part, divisor);
  }
  return tl_dim_add(whole, part);
}

/* a / b where b divides a as a polynomial, else TL_UNKNOWN. */
static tl_dim divide_exactly(tl_dim a, tl_dim b) {
  enum { MOST_TERMS = 16 };
  const tl_cell *divisor = tl_cell_of(b);
  tl_dim quotient = 0;
  tl_dim rest = a;
  for (int steps = 0; tl_is_symbolic(rest) && steps < MOST_TERMS;) {
    const tl_cell *term = tl_cell_of(rest);
    tl_dim monomial = divide_monomials(term->left, divisor->left);
    rest = term->right;
    if (monomial == TL_UNKNOWN || term->factor % divisor->factor) continue;
    tl_dim step = single_term(term->factor / divisor->factor, monomial);
    quotient = tl_dim_add(quotient, step);
    rest = a = tl_dim_sub(a, tl_dim_mul(step, b));
    steps++;
  }
  return a == 0 ? quotient : TL_UNKNOWN;
}

tl_dim tl_symbolic_divide(tl_dim a, tl_dim b) {
  if (tl_is_symbolic(b)) {
    tl_dim exact = divide_exactly(a, b);
    return exact != TL_UNKNOWN ? exact : atom_of(TL_CELL_QUOTIENT, a, b);
  }
  if (b < 0) return tl_dim_div(tl_dim_sub(0, a), -b);
  if (tl_cell_of(a)->factor > 0) return divide_by_positive(a, b);
  /* So that rounding T/2 up gives (T+1)/2, and not T-T/2. */
  return tl_dim_sub(0, tl_dim_div(tl_dim_sub(b - 1, a), b));
}

tl_dim tl_symbolic_maximum(tl_dim a, tl_dim b) {
  if (tl_never_negative(tl_dim_sub(a, b))) return a;
  if (tl_never_negative(tl_dim_sub(b, a))) return b;
  return is_newer(b, a) ? tl_dim_max(b, a) : atom_of(TL_CELL_MAXIMUM, a, b);
}
