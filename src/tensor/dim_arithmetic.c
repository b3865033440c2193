/* Arithmetic that keeps expressions canonical. */
#include "tensor/symbols.h"

static tl_dim multiply_constants(tl_dim a, tl_dim b) {
  double rough = (double)a * (double)b;
  if (__builtin_fabs(rough) < 0x1p62) return tl_dim_of(a * b);
  return rough < 0 ? -TL_DIM_LIMIT : TL_DIM_LIMIT;
}

static tl_dim divide_constants(tl_dim a, tl_dim b) { return a / b - (a % b && (a < 0) != (b < 0)); }

tl_dim tl_dim_add(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (tl_is_constant(a) && tl_is_constant(b)) return tl_dim_of(a + b);
  if (a == TL_UNKNOWN || b == TL_UNKNOWN) return TL_UNKNOWN;
  if (tl_is_constant(a)) return tl_dim_add(symbols, b, a);
  tl_cell first = tl_cell_of(symbols, a);
  if (tl_is_symbolic(b)) {
    tl_cell second = tl_cell_of(symbols, b);
    if (second.left > first.left) return tl_dim_add(symbols, b, a);
    if (second.left == first.left) {
      first.factor += second.factor;
      b = second.right;
    }
  }
  return tl_term(symbols, first.factor, first.left, tl_dim_add(symbols, first.right, b));
}

tl_dim tl_dim_sub(tl_symbols *symbols, tl_dim a, tl_dim b) {
  return tl_dim_add(symbols, a, tl_is_constant(b) ? -b : tl_dim_mul(symbols, b, -1));
}

/* Splits a monomial into its newest atom and the others, which are 1 when there are none. */
static tl_dim first_atom(const tl_symbols *symbols, tl_dim monomial, tl_dim *others) {
  tl_cell cell = tl_cell_of(symbols, monomial);
  *others = cell.kind == TL_CELL_PRODUCT ? cell.right : 1;
  return cell.kind == TL_CELL_PRODUCT ? cell.left : monomial;
}

static tl_dim multiply_monomials(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (a == 1 || b == 1) return a == 1 ? b : a;
  tl_dim others_a;
  tl_dim others_b;
  tl_dim atom = first_atom(symbols, a, &others_a);
  if (first_atom(symbols, b, &others_b) > atom) return multiply_monomials(symbols, b, a);
  return tl_cell_intern(symbols, TL_CELL_PRODUCT, atom, multiply_monomials(symbols, others_a, b),
                        0);
}

/* a / b where every atom of b is in a, else TL_UNKNOWN. */
static tl_dim divide_monomials(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (b == 1) return a;
  if (a == 1) return TL_UNKNOWN;
  tl_dim others_a;
  tl_dim others_b;
  tl_dim atom = first_atom(symbols, a, &others_a);
  if (atom == first_atom(symbols, b, &others_b)) {
    return divide_monomials(symbols, others_a, others_b);
  }
  tl_dim rest = divide_monomials(symbols, others_a, b);
  return rest == TL_UNKNOWN ? rest : multiply_monomials(symbols, atom, rest);
}

/* factor * monomial, where the monomial may be 1. */
static tl_dim single_term(tl_symbols *symbols, int64_t factor, tl_dim monomial) {
  return monomial == 1 ? factor : tl_term(symbols, factor, monomial, 0);
}

/* The first term of an expression; a constant is a term whose monomial is 1. */
static tl_cell leading_term(const tl_symbols *symbols, tl_dim dim) {
  return tl_is_constant(dim) ? (tl_cell){.left = 1, .factor = dim} : tl_cell_of(symbols, dim);
}

tl_dim tl_dim_mul(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (tl_is_constant(a) && tl_is_constant(b)) return multiply_constants(a, b);
  if (a == 0 || b == 0) return 0;
  if (a == TL_UNKNOWN || b == TL_UNKNOWN) return TL_UNKNOWN;
  tl_dim sum = 0;
  for (; a != 0; a = leading_term(symbols, a).right) {
    tl_cell first = leading_term(symbols, a);
    for (tl_dim rest = b; rest != 0; rest = leading_term(symbols, rest).right) {
      tl_cell second = leading_term(symbols, rest);
      tl_dim monomial = multiply_monomials(symbols, first.left, second.left);
      tl_dim term = single_term(symbols, multiply_constants(first.factor, second.factor), monomial);
      sum = tl_dim_add(symbols, sum, term);
    }
  }
  return sum;
}

static tl_dim atom_of(tl_symbols *symbols, tl_cell_kind kind, tl_dim left, tl_dim right) {
  return tl_term(symbols, 1, tl_cell_intern(symbols, kind, left, right, 0), 0);
}

/* Rounds every factor, and the constant, down after dividing it. */
static tl_dim divide_factors(tl_symbols *symbols, tl_dim dim, int64_t divisor) {
  if (tl_is_constant(dim)) return divide_constants(dim, divisor);
  tl_cell term = tl_cell_of(symbols, dim);
  tl_dim rest = divide_factors(symbols, term.right, divisor);
  return tl_term(symbols, divide_constants(term.factor, divisor), term.left, rest);
}

/* The quotient atom keeps only factors in [0, divisor), in lowest terms. */
static tl_dim divide_by_positive(tl_symbols *symbols, tl_dim a, int64_t divisor) {
  tl_dim whole = divide_factors(symbols, a, divisor);
  tl_dim part = tl_dim_sub(symbols, a, tl_dim_mul(symbols, whole, divisor));
  if (!tl_is_symbolic(part)) return part == TL_UNKNOWN ? part : whole;
  int64_t common = tl_common_factor(symbols, part, divisor);
  part = divide_factors(symbols, part, common);
  divisor /= common;
  if (part == TL_UNKNOWN) return part;
  tl_cell term = tl_cell_of(symbols, part);
  tl_cell inner = tl_cell_of(symbols, term.left);
  if (term.factor == 1 && inner.kind == TL_CELL_QUOTIENT && tl_is_constant(inner.right)) {
    /* (x/m + y)/n is (x + m*y)/(m*n). */
    part = tl_dim_add(symbols, inner.left, tl_dim_mul(symbols, term.right, inner.right));
    part = tl_dim_div(symbols, part, multiply_constants(inner.right, divisor));
  } else {
    part = atom_of(symbols, TL_CELL_QUOTIENT, part, divisor);
  }
  return tl_dim_add(symbols, whole, part);
}

/* a / b where b divides a as a polynomial, else TL_UNKNOWN. */
static tl_dim divide_exactly(tl_symbols *symbols, tl_dim a, tl_dim b) {
  enum { MOST_TERMS = 16 };
  tl_cell divisor = tl_cell_of(symbols, b);
  tl_dim quotient = 0;
  tl_dim rest = a;
  for (int steps = 0; tl_is_symbolic(rest) && steps < MOST_TERMS;) {
    tl_cell term = tl_cell_of(symbols, rest);
    tl_dim monomial = divide_monomials(symbols, term.left, divisor.left);
    rest = term.right;
    if (monomial == TL_UNKNOWN || term.factor % divisor.factor) continue;
    tl_dim step = single_term(symbols, term.factor / divisor.factor, monomial);
    quotient = tl_dim_add(symbols, quotient, step);
    rest = a = tl_dim_sub(symbols, a, tl_dim_mul(symbols, step, b));
    steps++;
  }
  return a == 0 ? quotient : TL_UNKNOWN;
}

tl_dim tl_dim_div(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (a == TL_UNKNOWN || b == TL_UNKNOWN || b == 0) return TL_UNKNOWN;
  if (tl_is_symbolic(b)) {
    tl_dim exact = divide_exactly(symbols, a, b);
    return exact != TL_UNKNOWN ? exact : atom_of(symbols, TL_CELL_QUOTIENT, a, b);
  }
  if (tl_is_constant(a)) return divide_constants(a, b);
  if (b < 0) return tl_dim_div(symbols, tl_dim_sub(symbols, 0, a), -b);
  if (tl_cell_of(symbols, a).factor > 0) return divide_by_positive(symbols, a, b);
  /* So that rounding T/2 up gives (T+1)/2, and not T-T/2. */
  return tl_dim_sub(symbols, 0, tl_dim_div(symbols, tl_dim_sub(symbols, b - 1, a), b));
}

tl_dim tl_dim_div_up(tl_symbols *symbols, tl_dim a, tl_dim b) {
  return tl_dim_div(symbols, tl_dim_add(symbols, a, tl_dim_add(symbols, b, b < 0 ? 1 : -1)), b);
}

tl_dim tl_dim_mod(tl_symbols *symbols, tl_dim a, tl_dim b) {
  return tl_dim_sub(symbols, a, tl_dim_mul(symbols, tl_dim_div(symbols, a, b), b));
}

tl_dim tl_dim_max(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (tl_is_constant(a) && tl_is_constant(b)) return TL_MAX(a, b);
  if (tl_never_negative(symbols, tl_dim_sub(symbols, a, b))) return a;
  if (tl_never_negative(symbols, tl_dim_sub(symbols, b, a))) return b;
  if (a == TL_UNKNOWN || b == TL_UNKNOWN) return TL_UNKNOWN;
  return atom_of(symbols, TL_CELL_MAXIMUM, TL_MAX(a, b), TL_MIN(a, b));
}

tl_dim tl_dim_min(tl_symbols *symbols, tl_dim a, tl_dim b) {
  if (tl_is_constant(a) && tl_is_constant(b)) return TL_MIN(a, b);
  return tl_dim_sub(symbols, tl_dim_add(symbols, a, b), tl_dim_max(symbols, a, b));
}

tl_dim tl_dim_product(tl_symbols *symbols, int count, const tl_dim *dims) {
  tl_dim product = 1;
  for (int i = 0; i < count; i++) product = tl_dim_mul(symbols, product, dims[i]);
  return product;
}
