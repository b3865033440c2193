#include "ops/rules.h"

/* Says which argument the latest message is about. */
static tl_code blame(const tl_call *call, const tl_fact *fact) {
  for (int i = 0; i < call->num_inputs; i++) {
    if (call->in[i] == fact) return tl_fail_within(call->env, "input %d", i);
  }
  return tl_fail_within(call->env, "output");
}

tl_code tl_set_rank(const tl_call *call, tl_fact *fact, int rank) {
  if (rank == fact->rank || rank == TL_UNKNOWN_RANK) return TL_OK;
  if (tl_has_rank(fact)) {
    tl_reject(call, "%s has rank %d, not %d", tl_shape_phrase(fact).text, fact->rank, rank);
    return blame(call, fact);
  }
  if (rank < 0 || rank > TL_MAX_RANK) {
    return tl_reject(call, "rank %d is outside 0 to %d", rank, TL_MAX_RANK);
  }
  fact->rank = rank;
  for (int axis = 0; axis < rank; axis++) fact->dims[axis] = TL_UNKNOWN;
  return TL_OK;
}

/* The more telling of two dimensions that are equal. */
static tl_dim prefer(tl_dim held, tl_dim offered) {
  held = tl_dim_resolve(held);
  offered = tl_dim_resolve(offered);
  if (tl_is_constant(held) || offered == TL_UNKNOWN) return held;
  return tl_is_constant(offered) || !tl_dim_is_named(held) ? offered : held;
}

tl_code tl_set_dim(const tl_call *call, tl_fact *fact, int axis, tl_dim dim) {
  tl_dim held = fact->dims[axis];
  if (dim == held || dim == TL_UNKNOWN) return TL_OK;
  if (dim < 0) {
    tl_reject(call, "axis %d would have the negative size %s", axis, tl_dim_phrase(dim).text);
    return blame(call, fact);
  }
  if (held != TL_UNKNOWN) {
    if (!tl_dim_equate(held, dim)) {
      tl_reject(call, "axis %d of %s has size %s, not %s", axis, tl_shape_phrase(fact).text,
                tl_dim_phrase(held).text, tl_dim_phrase(dim).text);
      return blame(call, fact);
    }
    dim = prefer(held, dim);
  }
  fact->dims[axis] = dim;
  return TL_OK;
}

tl_code tl_set_shape(const tl_call *call, tl_fact *fact, int rank, const tl_dim *dims) {
  TL_TRY(tl_set_rank(call, fact, rank));
  /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): callers set `rank` dimensions */
  for (int axis = 0; axis < rank; axis++) TL_TRY(tl_set_dim(call, fact, axis, dims[axis]));
  return TL_OK;
}

tl_code tl_set_dtype(const tl_call *call, tl_fact *fact, tl_dtype dtype) {
  if (!fact->dtype) fact->dtype = dtype;
  if (fact->dtype == dtype || !dtype) return TL_OK;
  tl_reject(call, "%s must be %s", tl_fact_phrase(fact).text, tl_dtype_name(dtype));
  return blame(call, fact);
}

tl_code tl_unify_rank(const tl_call *call, tl_fact *a, tl_fact *b) {
  if (a->rank == b->rank) return TL_OK;
  TL_TRY(tl_set_rank(call, b, a->rank));
  return tl_set_rank(call, a, b->rank);
}

tl_code tl_unify_dim(const tl_call *call, tl_fact *a, int axis_a, tl_fact *b, int axis_b) {
  if (tl_set_dim(call, b, axis_b, a->dims[axis_a]) != TL_OK) {
    return tl_reject(call, "axis %d of %s does not match axis %d of %s", axis_a,
                     tl_shape_phrase(a).text, axis_b, tl_shape_phrase(b).text);
  }
  a->dims[axis_a] = b->dims[axis_b];
  return TL_OK;
}

tl_code tl_unify_shape(const tl_call *call, tl_fact *a, tl_fact *b) {
  if (tl_unify_rank(call, a, b) != TL_OK)
    return tl_reject(call, "%s does not match %s", tl_shape_phrase(a).text,
                     tl_shape_phrase(b).text);
  for (int axis = 0; axis < a->rank; axis++) TL_TRY(tl_unify_dim(call, a, axis, b, axis));
  return TL_OK;
}

tl_code tl_shape_by_signature(tl_call *call) { return TL_OK; }

tl_code tl_shape_like_input(tl_call *call) {
  return tl_unify_shape(call, call->in[0], call->out[0]);
}

tl_code tl_require_rank(const tl_call *call, const tl_fact *fact, int least) {
  if (!tl_has_rank(fact) || fact->rank >= least) return TL_OK;
  return tl_reject(call, "%sthe rank of %s must be at least %d",
                   fact->rank ? "" : "a scalar will not do: ", tl_shape_phrase(fact).text, least);
}

tl_code tl_require_size(const tl_call *call, const tl_fact *fact, int axis, int least) {
  if (fact->dims[axis] >= least) return TL_OK;
  if (fact->dims[axis]) {
    tl_reject(call, "axis %d of %s must be at least %d long", axis, tl_shape_phrase(fact).text,
              least);
  } else {
    tl_reject(call, "axis %d of %s is empty", axis, tl_shape_phrase(fact).text);
  }
  return blame(call, fact);
}

tl_code tl_require_least(const tl_call *call, const char *what, tl_dim value, int least) {
  if (value >= least) return TL_OK;
  return tl_reject(call, "%s must be at least %d, not %" PRId64, what, least, value);
}

tl_code tl_require_count(const tl_call *call, int input, const char *what, int least) {
  return tl_require_least(call, what, tl_item(call->in[input], 0), least);
}

tl_code tl_read_scalar(const tl_call *call, const tl_fact *fact, tl_dim *value) {
  tl_dim size = tl_fact_size(fact);
  *value = size == 1 ? tl_item(fact, 0) : TL_UNKNOWN;
  if (size == 1 || !tl_is_constant(size)) return TL_OK;
  tl_reject(call, "%s must be a single value", tl_shape_phrase(fact).text);
  return blame(call, fact);
}

tl_code tl_read_vector(const tl_call *call, const tl_fact *fact, int *count, tl_dim *items) {
  tl_dim size = tl_fact_size(fact);
  *count = TL_UNKNOWN_RANK;
  if (fact->rank > 1 || (tl_is_constant(size) && size > TL_MAX_RANK)) {
    tl_reject(call, "%s must be a vector of at most %d values", tl_shape_phrase(fact).text,
              TL_MAX_RANK);
    return blame(call, fact);
  }
  if (tl_is_constant(size)) *count = (int)size;
  for (int i = 0; i < *count; i++) items[i] = tl_item(fact, (size_t)i);
  return TL_OK;
}

tl_code tl_set_listed_shape(const tl_call *call, int input) {
  tl_dim dims[TL_MAX_RANK];
  int rank;
  TL_TRY(tl_read_vector(call, call->in[input], &rank, dims));
  return tl_set_shape(call, call->out[0], rank, dims);
}

static bool broadcast_dim(tl_dim a, tl_dim b, tl_dim *dim) {
  *dim = a == 1 ? b : a;
  if (a == b || a == 1 || b == 1) return true;
  if (tl_is_constant(a) || tl_is_constant(b)) {
    *dim = TL_MIN(a, b);
    return !tl_is_constant(TL_MAX(a, b));
  }
  *dim = TL_UNKNOWN;
  /* A size that nobody named may well be 1. */
  if (!tl_dim_is_named(a) || !tl_dim_is_named(b)) return true;
  bool equal = tl_dim_equate(a, b);
  *dim = prefer(a, b);
  return equal;
}

bool tl_broadcast_dims(int rank_a, const tl_dim *a, int rank_b, const tl_dim *b, tl_dim *dims) {
  /* From the end, so that `dims` may be `a`. */
  for (int axis = TL_MAX(rank_a, rank_b); axis--;) {
    tl_dim from_a = rank_a ? a[--rank_a] : 1;
    if (!broadcast_dim(from_a, rank_b ? b[--rank_b] : 1, &dims[axis])) return false;
  }
  return true;
}

tl_code tl_set_broadcast(const tl_call *call, tl_fact *out, int count, tl_fact *const *facts) {
  tl_dim dims[TL_MAX_RANK];
  int rank = 0;
  for (int i = 0; i < count; i++) {
    const tl_fact *fact = facts[i];
    if (!tl_has_rank(fact)) return TL_OK;
    if (!tl_broadcast_dims(rank, dims, fact->rank, fact->dims, dims)) {
      return i == 1 ? tl_reject(call, "shapes %s and %s do not broadcast",
                                tl_shape_phrase(facts[0]).text, tl_shape_phrase(fact).text)
                    : tl_reject(call, "shape %s does not broadcast with %s and %s",
                                tl_shape_phrase(fact).text, tl_shape_phrase(facts[0]).text,
                                tl_shape_phrase(facts[1]).text);
    }
    rank = TL_MAX(rank, fact->rank);
  }
  return tl_set_shape(call, out, rank, dims);
}

void tl_set_fresh_dim(const tl_call *call, tl_fact *fact, int axis) {
  if (call->symbols && fact->dims[axis] == TL_UNKNOWN)
    fact->dims[axis] = tl_dim_fresh(call->symbols);
}
