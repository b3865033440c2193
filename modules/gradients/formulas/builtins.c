/* The functions of formulas that look at what is known of a tensor. Where they can, they give plain
 * numbers and constants, so that a trace gains no nodes. */
#include "gradients/rule.h"

static bool is_complex(tl_emitter *emitter, tl_term term) {
  return tl_dtype_in(tl_term_fact(emitter, term)->dtype, TL_COMPLEXES);
}

tl_term tl_emit_conjugate(tl_emitter *emitter, tl_term term) {
  return is_complex(emitter, term) ? TL_EMIT(emitter, "Conj", term) : term;
}

tl_term tl_emit_shape(tl_emitter *emitter, tl_term tensor) {
  const tl_fact *fact = tl_term_fact(emitter, tensor);
  return tl_has_shape(fact) ? tl_emit_integers(emitter, fact->rank, fact->dims)
                            : TL_EMIT(emitter, "Shape", tensor);
}

tl_term tl_unbroadcast(tl_derivation *it, tl_term gradient, tl_term input) {
  if (!gradient.handle) return gradient;
  const tl_fact *from = tl_term_fact(it->emitter, gradient);
  const tl_fact *to = tl_term_fact(it->emitter, input);
  bool is_decided = tl_has_rank(from) && tl_has_rank(to);
  int added = from->rank - to->rank;
  int64_t axes[TL_MAX_RANK];
  int count = 0;
  for (int axis = 0; is_decided && axis < from->rank; axis++) {
    tl_dim dim = axis < added ? 1 : tl_dim_resolve(to->dims[axis - added]);
    if (axis >= added && tl_dim_compare(dim, from->dims[axis]) == TL_EQUAL) continue;
    if (dim == 1) axes[count++] = axis;
    is_decided = tl_is_constant(dim);
  }
  if (!is_decided) {
    /* A size that is not known may turn out to be 1. */
    return TL_EVALUATE(it,
                       "Reshape(Sum(v, [Where(sizes == 1)]), Shape(x));"
                       "sizes = [Fill([Rank(v) - Rank(x)], 1), Shape(x)]",
                       "v|x", gradient, input);
  }
  if (count) {
    gradient = TL_EMIT(it->emitter, "Sum", gradient, tl_emit_integers(it->emitter, count, axes));
  }
  if (count == added) return gradient;
  return TL_EMIT(it->emitter, "Reshape", gradient, tl_emit_shape(it->emitter, input));
}

static tl_term unbroadcast(tl_derivation *it, const tl_term *given) {
  return tl_unbroadcast(it, given[0], given[1]);
}

static tl_term shape(tl_derivation *it, const tl_term *given) {
  return tl_emit_shape(it->emitter, given[0]);
}

static tl_term rank(tl_derivation *it, const tl_term *given) {
  return tl_number(tl_term_rank(it->emitter, given[0]));
}

static tl_term size(tl_derivation *it, const tl_term *given) {
  tl_dim count = tl_fact_size(tl_term_fact(it->emitter, given[0]));
  return tl_is_constant(count) ? tl_number((double)count) : TL_EMIT(it->emitter, "Size", given[0]);
}

/* Item `index` of `axes`, which may count from the end, as an axis of x. */
static int axis_of(tl_derivation *it, tl_term x, tl_term axes, size_t index) {
  int count = TL_MAX(tl_term_rank(it->emitter, x), 1);
  return (int)((tl_term_item(it->emitter, axes, index) % count + count) % count);
}

/* axis_in(x, axis): as a plain number from 0. */
static tl_term axis_in(tl_derivation *it, const tl_term *given) {
  return tl_number(axis_of(it, given[0], given[1], 0));
}

/* dim(x, axis) */
static tl_term dim(tl_derivation *it, const tl_term *given) {
  int axis = axis_of(it, given[0], given[1], 0);
  tl_dim length = tl_dim_resolve(tl_term_fact(it->emitter, given[0])->dims[axis]);
  if (tl_is_constant(length)) return tl_number((double)length);
  return TL_EVALUATE(it, "Shape(x)[axis]", "x|axis", given[0], tl_number(axis));
}

/* marks(x, axes): for each axis of x, 1 if it is among them and else 0. */
static tl_term marks(tl_derivation *it, const tl_term *given) {
  int64_t marked[TL_MAX_RANK] = {0};
  tl_dim count = tl_fact_size(tl_term_fact(it->emitter, given[1]));
  for (tl_dim i = 0; i < count && it->emitter->code == TL_OK; i++) {
    marked[axis_of(it, given[0], given[1], (size_t)i)] = 1;
  }
  return tl_emit_integers(it->emitter, tl_term_rank(it->emitter, given[0]), marked);
}

/* known(integers, index = 0): as a plain number. */
static tl_term known(tl_derivation *it, const tl_term *given) {
  return tl_number((double)tl_term_item(it->emitter, given[0], (size_t)given[1].number));
}

/* is_plain(v): whether it is a plain number, as a size is where it is known. */
static tl_term is_plain(tl_derivation *it, const tl_term *given) {
  return tl_number(!given[0].handle);
}

/* like(v, x): v in the dtype of x. */
static tl_term like(tl_derivation *it, const tl_term *given) {
  return tl_emit_as(it->emitter, given[0], tl_term_fact(it->emitter, given[1])->dtype);
}

static tl_term as_int32(tl_derivation *it, const tl_term *given) {
  return tl_emit_as(it->emitter, given[0], TL_INT32);
}

static tl_term as_float64(tl_derivation *it, const tl_term *given) {
  return tl_emit_as(it->emitter, given[0], TL_FLOAT64);
}

static tl_term conjugate(tl_derivation *it, const tl_term *given) {
  return tl_emit_conjugate(it->emitter, given[0]);
}

static tl_term holds_complex(tl_derivation *it, const tl_term *given) {
  return tl_number(is_complex(it->emitter, given[0]));
}

static tl_term is_integer(tl_derivation *it, const tl_term *given) {
  return tl_number(tl_dtype_in(tl_term_fact(it->emitter, given[0])->dtype, TL_INTEGERS));
}

/* input(index): one that the rule leaves without a name, and so without a gradient. */
static tl_term input(tl_derivation *it, const tl_term *given) {
  return it->inputs[(int)given[0].number];
}

/* has_gradient(output) */
static tl_term has_gradient(tl_derivation *it, const tl_term *given) {
  return tl_number(it->output_gradients[(int)given[0].number].handle != 0);
}

static const struct {
  const char *name;
  tl_builtin *function;
} builtins[] = {
    {"input", input},
    {"shape", shape},
    {"rank", rank},
    {"size", size},
    {"dim", dim},
    {"axis_in", axis_in},
    {"marks", marks},
    {"known", known},
    {"is_plain", is_plain},
    {"like", like},
    {"int32", as_int32},
    {"float64", as_float64},
    {"conj", conjugate},
    {"is_complex", holds_complex},
    {"has_gradient", has_gradient},
    {"unbroadcast", unbroadcast},
    {"is_integer", is_integer},
};

tl_builtin *tl_find_builtin(tl_bytes name) {
  for (size_t i = 0; i < TL_COUNT_OF(builtins); i++) {
    const char *own = builtins[i].name;
    if (*own == *name.data && tl_same_bytes(tl_bytes_of(own), name)) return builtins[i].function;
  }
  return NULL;
}
