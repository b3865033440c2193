#include "ops/along.h"

#include <string.h>

#include "kernels/cast.h"
#include "ops/moving.h"

tl_code tl_read_along(const tl_call *call, int *axis) {
  *axis = -1;
  TL_TRY(tl_set_rank(call, call->in[1], 0));
  return tl_read_axis(call, 1, call->in[0]->rank, axis);
}

tl_code tl_read_axes(const tl_call *call, int *axes) {
  tl_dim count = tl_fact_size(call->in[1]);
  *axes = -1;
  if (!tl_has_rank(call->in[0]) || !tl_is_constant(count)) return TL_OK;
  int listed = 0;
  for (int i = 0, axis; i < count; i++) {
    tl_dim given = tl_item(call->in[1], (size_t)i);
    if (!tl_is_constant(given)) return TL_OK;
    TL_TRY(tl_resolve_axis(call, given, call->in[0]->rank, &axis));
    if (listed >> axis & 1) return tl_reject(call, "axis %d is listed twice", axis);
    listed |= 1 << axis;
  }
  *axes = listed;
  return TL_OK;
}

tl_code tl_shape_along_axis(tl_call *call) {
  int axis;
  TL_TRY(tl_shape_like_input(call));
  return tl_read_along(call, &axis);
}

tl_code tl_require_axis(const tl_call *call) {
  return call->in[0]->rank ? TL_OK : tl_reject(call, "needs an axis, but the input is a scalar");
}

tl_code tl_shape_along_last(tl_call *call) {
  TL_TRY(tl_shape_like_input(call));
  return tl_require_axis(call);
}

tl_code tl_shape_grouping_rows(tl_call *call) {
  tl_fact *data = call->in[0];
  TL_TRY(tl_set_rank(call, call->in[1], 1));
  TL_TRY(tl_unify_rank(call, data, call->out[0]));
  TL_TRY(tl_require_axis(call));
  if (!tl_has_rank(data)) return TL_OK;
  TL_TRY(tl_unify_dim(call, data, 0, call->in[1], 0));
  TL_TRY(tl_unify_others(call, data, call->out[0], 0));
  return tl_set_fresh_dim(call, call->out[0], 0);
}

tl_code tl_unify_except(const tl_call *call, tl_fact *in, tl_fact *out, int axis, tl_dim dim) {
  TL_TRY(tl_unify_rank(call, in, out));
  if (axis < 0) return TL_OK;
  TL_TRY(tl_unify_others(call, in, out, axis));
  return tl_set_dim(call, out, axis, dim);
}

tl_code tl_read_count(const tl_call *call, int index, const char *name, tl_dim least,
                      tl_dim *count) {
  *count = TL_UNKNOWN;
  TL_TRY(tl_set_rank(call, call->in[index], 0));
  *count = tl_item(call->in[index], 0);
  if (*count >= least) return TL_OK;
  return tl_reject(call, "'%s' must be at least %D, not %D", name, least, *count);
}

tl_code tl_check_fraction(const tl_call *call, const char *name, double value) {
  if (value >= 0 && value <= 1) return TL_OK;
  return tl_reject(call, "'%s' must be from 0 to 1, not %g", name, value);
}

tl_around tl_around_axis(const tl_tensor *tensor, int axis) {
  return (tl_around){tl_extent(tensor, 0, axis), (size_t)tensor->dims[axis],
                     tl_extent(tensor, axis + 1, tensor->rank)};
}

tl_dtype tl_part_dtype(tl_dtype dtype) {
  return dtype == TL_COMPLEX64 ? TL_FLOAT32 : dtype == TL_COMPLEX128 ? TL_FLOAT64 : dtype;
}

tl_dtype tl_wide_dtype(tl_dtype dtype) {
  return tl_width(dtype) >= 4 ? dtype : dtype == TL_FLOAT16 ? TL_FLOAT32 : TL_INT32;
}

tl_dtype tl_long_dtype(tl_dtype dtype) {
  return tl_dtype_in(dtype, TL_FLOATS) ? TL_FLOAT64 : dtype == TL_UINT64 ? dtype : TL_INT64;
}

const void *tl_elements_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype) {
  if (tensor->dtype == dtype) return tensor->data;
  void *copy = tl_scratch(call->env, (uint64_t)tensor->size * tl_width(dtype));
  if (copy) tl_cast(copy, dtype, tensor->data, tensor->dtype, tensor->size);
  return copy;
}

void *tl_staging(const tl_call *call, const tl_tensor *output, tl_dtype dtype) {
  if (tl_width(output->dtype) == tl_width(dtype)) return output->data;
  return tl_scratch(call->env, (uint64_t)output->size * tl_width(dtype));
}

void tl_unstage(const tl_tensor *output, const void *staged, tl_dtype dtype) {
  if (staged != output->data) tl_cast(output->data, output->dtype, staged, dtype, output->size);
}

uint32_t *tl_zeroed_counts(const tl_call *call, size_t size) {
  uint32_t *counts = tl_scratch(call->env, (uint64_t)size * sizeof *counts);
  return counts ? memset(counts, 0, size * sizeof *counts) : NULL;
}

/* Takes the longest run of adjacent reduced axes out of `dims`, and says where it starts. Axes of
 * size 1 do not break a run. */
static int take_longest_run(size_t *dims, int rank, int axes, tl_around *shape) {
  int first = 0, end = 0;
  *shape = (tl_around){1, 1, 1};
  for (int begin = 0; begin < rank; begin++) {
    size_t length = 1;
    int stop = begin;
    while (stop < rank && (axes >> stop & 1 || dims[stop] == 1)) length *= dims[stop++];
    if (length <= shape->length) continue;
    shape->length = length;
    first = begin;
    end = stop;
  }
  for (int axis = 0; axis < rank; axis++) {
    if (axis >= end) {
      *(end ? &shape->inner : &shape->outer) *= dims[axis];
    } else if (axis < first) {
      shape->outer *= dims[axis];
    } else {
      dims[axis] = 1;
    }
  }
  return first;
}

tl_code tl_reduce_axes(const tl_call *call, const tl_tensor *input, unsigned how, int axes,
                       void *out, tl_dtype dtype) {
  tl_dtype source = input->dtype;
  size_t dims[TL_MAX_RANK + 1], results = 1, terms = 1;
  int rank = input->rank;
  for (int axis = 0; axis < rank; axis++) {
    dims[axis] = (size_t)input->dims[axis];
    *(axes >> axis & 1 ? &terms : &results) *= dims[axis];
  }
  if (terms == 1 && !(how & TL_REDUCE_SKIPS_NAN)) {
    tl_cast(out, dtype, input->data, source, results);
    return TL_OK;
  }
  bool in_parts = tl_dtype_in(source, TL_COMPLEXES) && (how & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  if (in_parts) {
    source = dtype = tl_part_dtype(source);
    results *= dims[rank++] = 2;
    /* TensorFlow's mean of no complex numbers is 0. */
    terms = TL_MAX(terms, (size_t)1);
  }
  tl_reduce_pass pass = {.reducer = tl_reducer_for(how, source), .terms = terms};
  if (pass.reducer.kind == TL_FOLD_SUM_F32 && terms <= TL_FLOAT_CHAIN) {
    pass.reducer.kind = TL_FOLD_SHORT_SUM_F32;
    pass.reducer.total = TL_FLOAT32;
  }
  pass.in = in_parts ? input->data : tl_elements_as(call, input, pass.reducer.input);
  TL_TRY_ALLOC(pass.in);
  for (;; pass.in = pass.out, pass.reducer = tl_reducer_merging(pass.reducer)) {
    pass.shape = (tl_around){results, 0, 1};
    int first = input->size ? take_longest_run(dims, rank, axes, &pass.shape) : 0;
    pass.pieces = tl_reduce_pieces(pass.shape);
    if (pass.pieces > 1) {
      dims[first] = pass.pieces;
      axes |= 1 << first;
    }
    uint64_t totals = pass.shape.outer * pass.pieces * pass.shape.inner;
    if (totals == results) break;
    pass.out = tl_scratch(call->env, totals * tl_width(pass.reducer.total));
    TL_TRY_ALLOC(pass.out);
    tl_reduce(call->env->threads, &pass);
  }
  pass.out = out;
  pass.dtype = dtype;
  tl_reduce(call->env->threads, &pass);
  return TL_OK;
}
