/* Dimensions that are constants or unknown. Symbolic ones go to their algebra. */
#include "tensor/dim.h"

#include "base/text.h"

bool tl_is_symbolic(tl_dim dim) { return !tl_is_constant(dim) && dim != TL_UNKNOWN; }

tl_dim tl_dim_of(int64_t value) { return TL_MAX(-TL_DIM_LIMIT, TL_MIN(value, TL_DIM_LIMIT)); }

static bool are_constants(tl_dim a, tl_dim b) { return tl_is_constant(a) && tl_is_constant(b); }
static bool are_known(tl_dim a, tl_dim b) { return a != TL_UNKNOWN && b != TL_UNKNOWN; }

static const tl_algebra *algebra_of(tl_dim symbolic) {
  return *(const tl_algebra **)tl_expression_at(symbolic);
}

/* Of two known dimensions, one that is symbolic is the larger number. */
static const tl_algebra *algebra_for(tl_dim a, tl_dim b) { return algebra_of(TL_MAX(a, b)); }

tl_dim tl_dim_add(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) return tl_dim_of(a + b);
  return are_known(a, b) ? algebra_for(a, b)->add(a, b) : TL_UNKNOWN;
}

tl_dim tl_dim_sub(tl_dim a, tl_dim b) {
  return tl_dim_add(a, tl_is_constant(b) ? -b : tl_dim_mul(b, -1));
}

tl_dim tl_dim_mul(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) {
    double rough = (double)a * (double)b;
    if (__builtin_fabs(rough) < 0x1p62) return tl_dim_of(a * b);
    return rough < 0 ? -TL_DIM_LIMIT : TL_DIM_LIMIT;
  }
  if (a == 0 || b == 0) return 0;
  return are_known(a, b) ? algebra_for(a, b)->multiply(a, b) : TL_UNKNOWN;
}

tl_dim tl_dim_div(tl_dim a, tl_dim b) {
  if (!are_known(a, b) || b == 0) return TL_UNKNOWN;
  if (are_constants(a, b)) return a / b - (a % b && (a < 0) != (b < 0));
  return algebra_for(a, b)->divide(a, b);
}

tl_dim tl_dim_div_up(tl_dim a, tl_dim b) {
  return tl_dim_div(tl_dim_add(a, tl_dim_add(b, b < 0 ? 1 : -1)), b);
}

tl_dim tl_dim_mod(tl_dim a, tl_dim b) { return tl_dim_sub(a, tl_dim_mul(tl_dim_div(a, b), b)); }

tl_dim tl_dim_max(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) return TL_MAX(a, b);
  return are_known(a, b) ? algebra_for(a, b)->maximum(a, b) : TL_UNKNOWN;
}

tl_dim tl_dim_min(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) return TL_MIN(a, b);
  return tl_dim_sub(tl_dim_add(a, b), tl_dim_max(a, b));
}

tl_dim tl_dim_product(int count, const tl_dim *dims) {
  tl_dim product = 1;
  for (int i = 0; i < count; i++) product = tl_dim_mul(product, dims[i]);
  return product;
}

tl_verdict tl_dim_compare(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) return a == b ? TL_EQUAL : TL_DIFFERENT;
  return are_known(a, b) ? algebra_for(a, b)->compare(a, b) : TL_UNDECIDED;
}

bool tl_dim_equate(tl_dim a, tl_dim b) {
  if (are_constants(a, b)) return a == b;
  return !are_known(a, b) || algebra_for(a, b)->equate(a, b);
}

tl_dim tl_dim_resolve(tl_dim dim) { return tl_is_symbolic(dim) ? algebra_of(dim)->resolve(dim) : dim; }

tl_dim tl_dim_fresh(tl_symbols *symbols) { return (*(const tl_algebra **)symbols)->fresh(symbols); }

bool tl_dim_is_named(tl_dim dim) {
  return tl_is_symbolic(dim) ? algebra_of(dim)->is_named(dim) : dim != TL_UNKNOWN;
}

void tl_dim_write(tl_text *text, tl_dim dim) {
  if (tl_is_symbolic(dim)) {
    algebra_of(dim)->write(text, dim);
  } else if (dim == TL_UNKNOWN) {
    tl_text_add(text, "?");
  } else {
    tl_text_format(text, "%" PRId64, dim);
  }
}
