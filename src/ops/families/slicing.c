/* Ops that select a regular part of a tensor. */
#include "ops/moving.h"
#include "ops/slices.h"
#include "ops/timing.h"

enum { SLICE, STRIDED_SLICE };

static tl_code select_spans(const tl_call *call, tl_selection *selection) {
  return call->def->variant == SLICE ? tl_slice_selection(call, selection)
                                     : tl_strided_slice_selection(call, selection);
}

static tl_code slice_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  tl_selection selection;
  TL_TRY(select_spans(call, &selection));
  if (selection.out_rank == TL_UNKNOWN_RANK) return TL_OK;
  TL_TRY(tl_set_rank(call, output, selection.out_rank));
  tl_dim dims[TL_MAX_RANK];
  for (int axis = 0; axis < output->rank; axis++) dims[axis] = 1;
  for (int axis = 0; axis < input->rank; axis++) {
    const tl_span *span = &selection.spans[axis];
    if (span->out_axis < 0) continue;
    dims[span->out_axis] = span->length;
    /* An empty result says nothing of an axis that was trimmed. */
    tl_dim kept = output->dims[span->out_axis];
    if (!span->trimmed) {
      TL_TRY(tl_unify_dim(call, input, axis, output, span->out_axis));
    } else if (span->length == TL_UNKNOWN && tl_is_constant(span->trimmed) && kept &&
               tl_dim_is_named(kept)) {
      TL_TRY(tl_set_dim(call, input, axis, tl_dim_add(kept, span->trimmed)));
    }
  }
  return tl_set_shape(call, output, output->rank, dims);
}

/* A range of time runs forwards from a fixed start, to a fixed end or a fixed distance from the
 * input's. */
static tl_code slice_time(tl_call *call, tl_timing *timing) {
  const tl_fact *input = call->in[0];
  tl_selection selection;
  TL_TRY(select_spans(call, &selection));
  bool local = !timing->input && selection.out_rank != TL_UNKNOWN_RANK;
  for (int axis = 0; local && axis < input->rank; axis++) {
    local = tl_is_constant(selection.spans[axis].begin);
  }
  const tl_span *span = &selection.spans[timing->axis];
  if (!local || span->out_axis < 0 || span->step < 0) return tl_time_not_local(call, timing);
  tl_dim after = tl_dim_sub(span->end, input->dims[timing->axis]);
  if (!tl_is_constant(after) && !tl_is_constant(span->length)) {
    return tl_time_not_local(call, timing);
  }
  timing->out_axis = span->out_axis;
  timing->stride = TL_MIN(span->step, TL_LARGEST_DIM);
  timing->before = -span->begin;
  timing->takes_length = true;
  timing->must_fit = call->def->variant == SLICE;
  if (tl_is_constant(after)) timing->after = TL_MIN(after, 0);
  if (!tl_is_constant(after)) timing->limit = span->length;
  return TL_OK;
}

static tl_code slice_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_selection selection;
  tl_copy_axis axes[TL_MAX_RANK];
  TL_TRY(select_spans(call, &selection));
  ptrdiff_t offset = 0;
  tl_dense_axes(input, input, axes);
  for (int axis = 0; axis < input->rank; axis++) {
    const tl_span *span = &selection.spans[axis];
    offset += tl_narrow_axis(&axes[axis], span->begin, span->step, span->length);
  }
  tl_move_in_order(call, input, offset, input->rank, axes);
  return TL_OK;
}

#define MASK(name) {name, TL_ATTR_INT, .optional = true}
#define SLICES                                                                                     \
  TL_MOVED_OUTPUT, .flags = TL_OP_MOVES, .shape = slice_shape, .time = slice_time,                 \
      .eval = slice_eval

const tl_op_def tl_slicing_ops[] = {
    {
        .name = "Slice",
        .inputs = {TL_IN("input", TL_T), TL_IN("begin", TL_U), TL_IN("size", TL_U)},
        .types = {TL_ANY_T, {"Index", TL_INDICES}},
        .variant = SLICE,
        .layout = "* [n] [n]",
        SLICES,
    },
    {
        .name = "StridedSlice",
        .inputs = {TL_IN("input", TL_T), TL_IN("begin", TL_U), TL_IN("end", TL_U),
                   TL_IN("strides", TL_U)},
        .attrs = TL_ATTRS(MASK("begin_mask"), MASK("end_mask"), MASK("ellipsis_mask"),
                          MASK("new_axis_mask"), MASK("shrink_axis_mask")),
        .types = {TL_ANY_T, {"Index", TL_INDICES | TL_SET(TL_INT16)}},
        .variant = STRIDED_SLICE,
        .layout = "* [n] [n] [n]",
        SLICES,
    },
    {0},
};
