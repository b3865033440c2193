#include "ops/reducing.h"

#include "kernels/cast.h"

tl_around tl_around_axis(const tl_tensor *tensor, int axis) {
  return (tl_around){tl_extent(tensor, 0, axis), (size_t)tensor->dims[axis],
                     tl_extent(tensor, axis + 1, tensor->rank)};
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
  pass.source = call->source;
  if (!pass.source) {
    pass.in = in_parts ? input->data : tl_elements_as(call, input, pass.reducer.input);
    TL_TRY_ALLOC(pass.in);
  }
  for (;; pass.in = pass.out, pass.source = NULL, pass.reducer = tl_reducer_merging(pass.reducer)) {
    pass.shape = (tl_around){results, 0, 1};
    int first = input->size ? take_longest_run(dims, rank, axes, &pass.shape) : 0;
    pass.pieces = tl_reduce_pieces(&pass.shape);
    if (pass.pieces > 1) {
      dims[first] = pass.pieces;
      axes |= 1 << first;
    }
    size_t totals = pass.shape.outer * pass.pieces * pass.shape.inner;
    if (totals == results) break;
    pass.out = tl_room(call, totals, tl_width(pass.reducer.total));
    TL_TRY_ALLOC(pass.out);
    tl_reduce(call->env->threads, &pass);
  }
  pass.out = out;
  pass.dtype = dtype;
  tl_reduce(call->env->threads, &pass);
  return TL_OK;
}
