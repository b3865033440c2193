/* Einsum of one or two tensors, as a batch of matrix products. */
#include <string.h>

#include "ops/reducing.h"
#include "ops/timing.h"
#include "products/matrices.h"
#include "products/staging.h"

/* A label is a character of the equation, or one of the axes that an ellipsis stands for, counted
 * from the right. Those are numbered below every character that an equation may hold. */
enum { OUTPUT = 2, LABELS = 128, NO_ELLIPSIS = -1 };

/* The only attribute. */
enum { EQUATION };

typedef struct term {
  int rank;
  int ellipsis; /* where it stands, before it is expanded */
  uint8_t labels[TL_MAX_RANK];
} term;

static tl_code reject_equation(const tl_call *call, const char *why) {
  return tl_reject(call, "the equation '%s' %s", call->attrs[EQUATION].text, why);
}

static tl_code parse_terms(const tl_call *call, term *terms) {
  const char *text = call->attrs[EQUATION].text; /* ends in a NUL */
  int index = 0;
  int inputs = 0;
  for (int i = 0; i <= OUTPUT; i++) terms[i] = (term){.ellipsis = NO_ELLIPSIS};
  for (const char *at = text; at < text + call->attrs[EQUATION].count; at++) {
    term *t = &terms[index];
    if (*at == ',' && !index) {
      index++;
    } else if (at[0] == '-' && at[1] == '>' && !inputs) {
      inputs = index + 1;
      index = OUTPUT;
      at++;
    } else if (at[0] == '.' && at[1] == '.' && at[2] == '.' && t->ellipsis == NO_ELLIPSIS) {
      t->ellipsis = t->rank;
      at += 2;
    } else if (*at >= '0' && *at <= 'z' && *at != '>' && t->rank < TL_MAX_RANK) {
      t->labels[t->rank++] = (uint8_t)*at;
    } else {
      return reject_equation(call, "is not of the form 'ij,jk->ik'");
    }
  }
  if (inputs && inputs == call->num_inputs) return TL_OK;
  return reject_equation(call, "needs a term for each of one or two inputs, and then '->'");
}

/* False when the term cannot have `count` more axes. */
static bool expand_ellipsis(term *t, int count) {
  if (count < 0 || t->rank + count > TL_MAX_RANK || (count && t->ellipsis == NO_ELLIPSIS))
    return false;
  for (int axis = t->rank - 1; count && axis >= t->ellipsis; axis--)
    t->labels[axis + count] = t->labels[axis];
  for (int i = 0; i < count; i++) t->labels[t->ellipsis + i] = (uint8_t)(count - 1 - i);
  t->rank += count;
  return true;
}

/* Gives each term a label an axis. The ranks of the inputs are known. */
static tl_code expand_terms(const tl_call *call, term *terms) {
  int widest = 0;
  for (int i = 0; i < call->num_inputs; i++) {
    int count = call->in[i]->rank - terms[i].rank;
    if (!expand_ellipsis(&terms[i], count)) {
      return tl_reject(call, "input %d is %s, but has %d labels", i,
                       tl_shape_phrase(call->in[i]).text, terms[i].rank);
    }
    widest = TL_MAX(widest, count);
  }
  return expand_ellipsis(&terms[OUTPUT], widest)
             ? TL_OK
             : reject_equation(call, "does not fit its output's rank");
}

static tl_code einsum_shape(tl_call *call) {
  term terms[OUTPUT + 1];
  TL_TRY(parse_terms(call, terms));
  for (int i = 0; i < call->num_inputs; i++) {
    if (terms[i].ellipsis == NO_ELLIPSIS) TL_TRY(tl_set_rank(call, call->in[i], terms[i].rank));
    if (!tl_has_rank(call->in[i])) return TL_OK;
  }
  TL_TRY(expand_terms(call, terms));
  tl_dim sizes[LABELS];
  bool seen[LABELS] = {0};
  for (int i = 0; i < call->num_inputs; i++) {
    for (int axis = 0; axis < terms[i].rank; axis++) {
      int name = terms[i].labels[axis];
      tl_dim *dim = &call->in[i]->dims[axis];
      if (!seen[name]) {
        sizes[name] = *dim;
      } else if (name >= TL_MAX_RANK) {
        TL_TRY(tl_set_dim(call, call->in[i], axis, sizes[name]));
        sizes[name] = *dim;
      } else if (!tl_broadcast_dims(1, &(tl_dim){sizes[name]}, 1, dim, &sizes[name])) {
        return tl_reject(call, "the ellipses of %s and %s do not broadcast",
                         tl_shape_phrase(call->in[0]).text, tl_shape_phrase(call->in[1]).text);
      }
      seen[name] = true;
    }
  }
  TL_TRY(tl_set_rank(call, call->out[0], terms[OUTPUT].rank));
  for (int axis = 0; axis < terms[OUTPUT].rank; axis++) {
    int name = terms[OUTPUT].labels[axis];
    if (!seen[name]) return reject_equation(call, "has a label in its output that no input has");
    TL_TRY(tl_set_dim(call, call->out[0], axis, sizes[name]));
  }
  return TL_OK;
}

/* The role of a label is the set of terms that have it. One of length 1 has none. */
enum { IN_A = 1, IN_B = 2, IN_OUTPUT = 4, BATCH = IN_A | IN_B | IN_OUTPUT, SUMMED = IN_A | IN_B };

typedef struct label {
  size_t size;
  size_t strides[OUTPUT + 1]; /* by term; those of a repeated label add up to its diagonal's */
  int role;
} label;

typedef struct equation {
  label labels[3 * TL_MAX_RANK]; /* in order of appearance */
  int count;
} equation;

static void read_labels(const tl_call *call, const term *terms, equation *e) {
  uint8_t places[LABELS] = {0};
  for (int i = 0; i <= OUTPUT; i++) {
    for (int axis = 0; axis < terms[i].rank; axis++) {
      const tl_tensor *tensor = i == OUTPUT ? call->out[0] : call->in[i];
      if (tensor->dims[axis] == 1) continue;
      uint8_t *place = &places[terms[i].labels[axis]];
      if (!*place) *place = (uint8_t)++e->count;
      label *l = &e->labels[*place - 1];
      l->size = (size_t)tensor->dims[axis];
      l->strides[i] += tl_extent(tensor, axis + 1, tensor->rank);
      l->role |= 1 << i;
    }
  }
}

/* Axes of one term, in some order. */
typedef struct view {
  int rank;
  size_t dims[TL_MAX_RANK], strides[TL_MAX_RANK];
  size_t sizes[4]; /* of each role */
  bool is_dense;
} view;

/* The labels of term `index` that have the listed roles, in the order of the list. */
static void view_of(const equation *e, int index, const uint8_t roles[4], view *v) {
  v->rank = 0;
  for (int group = 0; group < 4; group++) {
    v->sizes[group] = 1;
    for (const label *l = e->labels; l < e->labels + e->count; l++) {
      if (l->role != roles[group]) continue;
      v->sizes[group] *= l->size;
      v->dims[v->rank] = l->size;
      v->strides[v->rank++] = l->strides[index];
    }
  }
  v->is_dense = true;
  for (size_t axis = (size_t)v->rank, stride = 1; axis--; stride *= v->dims[axis]) {
    v->is_dense &= v->strides[axis] == stride;
  }
}

/* The sums of `count` runs of `length` values. */
static const void *summed(const tl_call *call, const void *data, tl_dtype type, size_t count,
                          size_t length) {
  tl_tensor runs = {{(tl_dim)count, (tl_dim)length}, type, 2, count * length, (void *)data};
  void *sums = tl_room(call, count, tl_width(type));
  return data && sums && tl_reduce_axes(call, &runs, TL_REDUCE_SUM, 1 << 1, sums, type) == TL_OK
             ? sums
             : NULL;
}

/* Makes an input a factor of the product, less the labels that only it has, and sets the depth. A
 * transposed factor is taken where that spares a copy. */
static tl_code add_factor(const tl_call *call, const equation *e, int index, tl_matrices *m) {
  static const uint8_t orders[2][2][4] = {
      {{BATCH, IN_A | IN_OUTPUT, SUMMED, IN_A}, {BATCH, SUMMED, IN_A | IN_OUTPUT, IN_A}},
      {{BATCH, SUMMED, IN_B | IN_OUTPUT, IN_B}, {BATCH, IN_B | IN_OUTPUT, SUMMED, IN_B}},
  };
  tl_factor *factor = index ? &m->b : &m->a;
  view v;
  view_of(e, index, orders[index][true], &v);
  factor->transposed = v.is_dense;
  view_of(e, index, orders[index][false], &v);
  factor->transposed &= !v.is_dense;
  factor->count = v.sizes[0];
  m->depth = v.sizes[2 - index];
  const void *data = tl_elements_as(call, call->in[index], m->type);
  if (!v.is_dense && !factor->transposed) {
    data = tl_gathered(call->env, data, tl_width(m->type), v.rank, v.dims, v.strides);
  }
  if (v.sizes[3] > 1)
    data = summed(call, data, m->type, v.sizes[0] * v.sizes[1] * v.sizes[2], v.sizes[3]);
  factor->data = data;
  TL_TRY_ALLOC(data);
  return TL_OK;
}

static tl_code einsum_eval(tl_call *call) {
  tl_env *env = call->env;
  tl_tensor *output = call->out[0];
  tl_dtype type = tl_working_dtype(output->dtype);
  term terms[OUTPUT + 1];
  equation e = {0};
  TL_TRY(parse_terms(call, terms));
  TL_TRY(expand_terms(call, terms));
  if (!call->in[0]->size || !call->in[call->num_inputs - 1]->size) {
    tl_clear_output(call, 0);
    return TL_OK;
  }
  read_labels(call, terms, &e);
  static const uint8_t output_order[] = {BATCH, IN_A | IN_OUTPUT, IN_B | IN_OUTPUT, 0};
  view order;
  view_of(&e, OUTPUT, output_order, &order);
  void *out = tl_staging(call, output, type);
  TL_TRY_ALLOC(out);
  tl_matrices m = {
      .type = type, .count = order.sizes[0], .rows = order.sizes[1], .columns = order.sizes[2]};
  for (int i = 0; i < call->num_inputs; i++) TL_TRY(add_factor(call, &e, i, &m));
  const void *result = m.a.data;
  if (call->num_inputs == 2) {
    result = m.out = order.is_dense ? out : tl_room(call, output->size, tl_width(type));
    TL_TRY_ALLOC(result);
    TL_TRY(tl_multiply_matrices(env, &m));
  }
  if (result != out) {
    /* A label that the output repeats fills only its diagonal. */
    if (order.sizes[0] * order.sizes[1] * order.sizes[2] < output->size)
      memset(out, 0, output->size * tl_width(type));
    tl_scatter(env, out, result, tl_width(type), order.rank, order.dims, order.strides);
  }
  tl_unstage(output, out, type);
  return TL_OK;
}

const tl_op_def tl_einsum_ops[] = {
    {
        .name = "Einsum",
        .inputs = {"inputs", {TL_T | TL_LIST}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"equation", TL_ATTR_STRING}),
        .types = {{"T", TL_NUMBERS}},
        .list_attr = "N",
        .shape = einsum_shape,
        .time = tl_time_by_shape,
        .eval = einsum_eval,
    },
    {0},
};
