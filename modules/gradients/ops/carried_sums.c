/* The recurrence in the gradient of a running product. Along the axis, or against it,
 *
 *   sums[0] = 0, sums[i + 1] = terms[i] + factors[i] · sums[i]
 *
 * and a factor of 0 forgets even a sum that has overflowed. Its own gradient is the same recurrence
 * the other way, so that derivatives of every order need no division. */
#include <stddef.h>
#include <string.h>

#include "ops/reducing.h"

enum { FACTORS, AXIS, TERMS };
enum { REVERSE };

static tl_code carried_sums_shape(tl_call *call) {
  TL_TRY(tl_unify_shape(call, call->in[FACTORS], call->in[TERMS]));
  return tl_shape_along_axis(call);
}

/* One slab of the tensor, from its first row in the direction of travel. Sizes count doubles, of
 * which a complex number has two. */
typedef struct walk {
  const double *factors;
  const double *terms;
  double *sums;
  size_t steps;
  size_t row;
  ptrdiff_t stride;
} walk;

static double carry(double term, double factor, double sum) {
  return factor ? term + factor * sum : term;
}

/* With one value a row, the sum stays in a register. */
static void walk_series(walk it) {
  double sum = 0;
  for (ptrdiff_t at = 0; it.steps--; at += it.stride) {
    sum = carry(it.terms[at], it.factors[at], sum);
    it.sums[at + it.stride] = sum;
  }
}

static void walk_rows(walk it) {
  for (ptrdiff_t at = 0; it.steps--; at += it.stride) {
    for (ptrdiff_t i = at; i < at + (ptrdiff_t)it.row; i++)
      it.sums[i + it.stride] = carry(it.terms[i], it.factors[i], it.sums[i]);
  }
}

static void walk_complex_rows(walk it) {
  for (ptrdiff_t at = 0; it.steps--; at += it.stride) {
    for (ptrdiff_t i = at; i < at + (ptrdiff_t)it.row; i += 2) {
      const double *factor = it.factors + i;
      const double *sum = it.sums + i;
      double *next = it.sums + i + it.stride;
      next[0] = carry(carry(it.terms[i], factor[0], sum[0]), -factor[1], sum[1]);
      next[1] = carry(carry(it.terms[i + 1], factor[0], sum[1]), factor[1], sum[0]);
    }
  }
}

static tl_code carried_sums_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  if (!output->size) return TL_OK;
  bool is_complex = tl_dtype_in(output->dtype, TL_COMPLEXES);
  tl_dtype worked = is_complex ? TL_COMPLEX128 : TL_FLOAT64;
  const double *factors = tl_elements_as(call, call->in[FACTORS], worked);
  const double *terms = tl_elements_as(call, call->in[TERMS], worked);
  double *sums = tl_staging(call, output, worked);
  TL_TRY_ALLOC(factors && terms && sums);

  tl_around shape = tl_around_axis(output, tl_given_axis(call, AXIS, 0));
  size_t row = shape.inner * (is_complex ? 2 : 1);
  size_t steps = shape.length - 1;
  bool reverse = call->attrs[REVERSE].integer;
  ptrdiff_t stride = reverse ? -(ptrdiff_t)row : (ptrdiff_t)row;
  void (*walk_slab)(walk) = is_complex ? walk_complex_rows : row > 1 ? walk_rows : walk_series;
  for (size_t outer = 0; outer < shape.outer; outer++) {
    size_t first = (outer * shape.length + (reverse ? steps : 0)) * row;
    memset(sums + first, 0, row * sizeof *sums);
    walk_slab((walk){factors + first, terms + first, sums + first, steps, row, stride});
  }
  tl_unstage(output, sums, worked);
  return TL_OK;
}

const tl_op_def tl_carried_sums_ops[] = {
    {
        .name = "_CarriedSums",
        .inputs = {"factors|axis|terms", {TL_T, TL_U, TL_T}},
        .outputs = {"sums", {TL_T}},
        .types = {{"T", TL_INEXACT}, TL_INDEX_TYPE("Tidx")},
        .attrs = TL_ATTRS({"reverse", TL_ATTR_BOOL, .optional = true}),
        .flags = TL_OP_OURS,
        .shape = carried_sums_shape,
        .eval = carried_sums_eval,
    },
    {0},
};
