/* Ops that select or replace a regular part of a tensor. */
#include "kernels/fill.h"
#include "ops/moving.h"
#include "ops/timing.h"

enum { SLICE, STRIDED_SLICE };
enum { VALUE = 4 }; /* the input of an update */
enum { BEGIN_MASK, END_MASK, ELLIPSIS_MASK, NEW_AXIS_MASK, SHRINK_AXIS_MASK };
/* The masks are 32 bits wide, and TensorFlow keeps one for an implied ellipsis. */
enum { MOST_ENTRIES = 31 };

/* The indices begin, begin + step, ... of one input axis. Any of the three may be symbolic or
 * unknown. A named length is taken to be long enough, so x[2:] of T has T-2 and x[:5] has 5. */
typedef struct axis_span {
  tl_dim begin;
  tl_dim step;
  tl_dim length;
  tl_dim trimmed; /* how much shorter than the axis it is, if that is so for any long axis */
  tl_dim end;     /* of a range: the bound that it stops before */
  int out_axis;   /* -1 when a single index removes the axis */
  tl_dim tail;    /* if both bounds count from the end, how far back it reaches; otherwise 0 */
} axis_span;

typedef struct slicing {
  int out_rank; /* TL_UNKNOWN_RANK until the spans are known; axes that no span has are new */
  axis_span spans[TL_MAX_RANK];
} slicing;

static tl_code select_by_sizes(const tl_call *call, slicing *selection) {
  const tl_fact *input = call->in[0];
  TL_TRY(tl_unify_per_axis(call));
  selection->out_rank = input->rank;
  for (int axis = 0; axis < input->rank; axis++) {
    bool windowed = tl_time_window_at(call, axis);
    tl_dim begin = windowed ? 0 : tl_item(call->in[1], (size_t)axis);
    tl_dim size = windowed ? -1 : tl_item(call->in[2], (size_t)axis);
    tl_dim end = size == -1 ? input->dims[axis] : tl_dim_add(begin, size);
    tl_dim length = size == -1 ? tl_dim_sub(end, begin) : size;
    if (begin < 0 || length < 0 || tl_dim_sub(input->dims[axis], end) < 0) {
      return tl_reject(call, "size %s from %s is outside axis %d of %s", tl_dim_phrase(size).text,
                       tl_dim_phrase(begin).text, axis, tl_shape_phrase(input).text);
    }
    selection->spans[axis] =
        (axis_span){begin, 1, length, size == -1 ? begin : TL_UNKNOWN, end, axis};
  }
  return TL_OK;
}

/* Where a bound of a range falls on an axis, between `first` and `first + length`. */
static tl_dim place_bound(tl_dim bound, tl_dim length, tl_dim first) {
  tl_dim last = tl_dim_add(length, first);
  if (tl_is_constant(bound) && tl_is_constant(length)) {
    return TL_MAX(first, TL_MIN(bound < 0 ? bound + length : bound, last));
  }
  /* Converters write an open end as the largest int32 or int64. */
  if (bound <= -INT32_MAX) return first;
  if (tl_is_constant(bound) && bound >= INT32_MAX) return last;
  if (bound == 0 && !first) return 0;
  if (!tl_dim_is_named(bound) || !tl_dim_is_named(length)) return TL_UNKNOWN;
  bool from_end = bound != 0 && tl_dim_max(bound, 0) == 0;
  return from_end ? tl_dim_add(bound, length) : bound;
}

static bool is_masked(const tl_call *call, int mask, int entry) {
  return (uint32_t)call->attrs[mask].integer >> entry & 1;
}

static tl_code select_span(const tl_call *call, int entry, int axis, axis_span *span) {
  tl_dim length = call->in[0]->dims[axis];
  tl_dim begin = tl_item(call->in[1], (size_t)entry);
  tl_dim end = tl_item(call->in[2], (size_t)entry);
  tl_dim step = tl_item(call->in[3], (size_t)entry);
  bool single = is_masked(call, SHRINK_AXIS_MASK, entry);
  TL_TRY(tl_require_least(call, "the size of a stride", step < 0 && !single ? -step : step, 1));
  *span = (axis_span){TL_UNKNOWN, step, TL_UNKNOWN, TL_UNKNOWN};
  if (single) {
    span->begin = begin < 0 ? tl_dim_add(begin, length) : begin;
    span->length = 1;
    if (begin < 0) span->tail = -begin;
    if (span->begin >= 0 && tl_dim_sub(length, span->begin) > 0) return TL_OK;
    return tl_reject(call, "index %s is outside axis %d of %s", tl_dim_phrase(begin).text, axis,
                     tl_shape_phrase(call->in[0]).text);
  }
  if (!tl_is_constant(step)) return TL_OK;
  tl_dim far = step > 0 ? TL_DIM_LIMIT : -TL_DIM_LIMIT;
  bool windowed = tl_time_window_at(call, axis);
  if (windowed || is_masked(call, BEGIN_MASK, entry)) begin = -far;
  if (windowed || is_masked(call, END_MASK, entry)) end = far;
  if (step > 0 && begin < 0 && begin > -INT32_MAX &&
      (end < 0 || (end >= INT32_MAX && end <= far))) {
    span->tail = -begin;
  }
  span->begin = place_bound(begin, length, step > 0 ? 0 : -1);
  if (step == 1 && (begin >= 0 || begin == -far) && (end < 0 || end == far)) {
    span->trimmed = tl_dim_sub(TL_MAX(begin, 0), TL_MIN(end, 0));
  }
  span->end = end = place_bound(end, length, step > 0 ? 0 : -1);
  length = tl_dim_div_up(tl_dim_sub(end, span->begin), step);
  span->length = TL_MAX(length, 0);
  return TL_OK;
}

static tl_code select_by_strides(const tl_call *call, slicing *selection) {
  const tl_fact *input = call->in[0];
  uint64_t ellipses = (uint64_t)call->attrs[ELLIPSIS_MASK].integer;
  selection->out_rank = TL_UNKNOWN_RANK;
  if (ellipses & (ellipses - 1)) return tl_reject(call, "ellipsis_mask may have only one bit set");
  tl_dim listed = call->in[1]->dims[0];
  if (!tl_is_constant(listed) || !tl_has_rank(input)) return TL_OK;
  int entries = (int)TL_MIN(listed, MOST_ENTRIES);
  int indexed = 0;
  for (int entry = 0; entry < entries; entry++) {
    indexed += !is_masked(call, ELLIPSIS_MASK, entry) && !is_masked(call, NEW_AXIS_MASK, entry);
  }
  if (indexed > input->rank || listed > entries) {
    return tl_reject(call, "%s indices are too many for %s", tl_dim_phrase(listed).text,
                     tl_shape_phrase(input).text);
  }
  selection->out_rank = 0;
  /* The axes that no entry indexes are kept whole, at the ellipsis or else at the end. */
  for (int entry = 0, axis = 0, spare = input->rank - indexed; entry <= entries; entry++) {
    axis_span *span = &selection->spans[axis];
    if (entry == entries || is_masked(call, ELLIPSIS_MASK, entry)) {
      for (; spare; spare--, axis++) {
        *span++ = (axis_span){0, 1, input->dims[axis], 0, input->dims[axis], selection->out_rank++};
      }
    } else if (is_masked(call, NEW_AXIS_MASK, entry)) {
      selection->out_rank++;
    } else {
      TL_TRY(select_span(call, entry, axis++, span));
      span->out_axis = is_masked(call, SHRINK_AXIS_MASK, entry) ? -1 : selection->out_rank++;
    }
  }
  return TL_OK;
}

static tl_code select_spans(const tl_call *call, slicing *selection) {
  return call->def->variant == SLICE ? select_by_sizes(call, selection)
                                     : select_by_strides(call, selection);
}

static tl_code unify_lists(const tl_call *call) {
  tl_fact *begin = call->in[1];
  for (int i = 2; i < TL_MIN(call->num_inputs, VALUE); i++) {
    if (tl_unify_dim(call, begin, 0, call->in[i], 0) == TL_OK) continue;
    const char *name = call->def->variant == SLICE ? "size" : i == 2 ? "end" : "strides";
    return tl_reject(call, "begin and %s must have the same length, not %s and %s", name,
                     tl_dim_phrase(begin->dims[0]).text, tl_dim_phrase(call->in[i]->dims[0]).text);
  }
  return TL_OK;
}

static tl_code slice_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  slicing selection;
  TL_TRY(unify_lists(call));
  TL_TRY(select_spans(call, &selection));
  if (selection.out_rank == TL_UNKNOWN_RANK) return TL_OK;
  TL_TRY(tl_set_rank(call, output, selection.out_rank));
  tl_dim dims[TL_MAX_RANK];
  for (int axis = 0; axis < output->rank; axis++) dims[axis] = 1;
  for (int axis = 0; axis < input->rank; axis++) {
    const axis_span *span = &selection.spans[axis];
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
  slicing selection;
  TL_TRY(select_spans(call, &selection));
  bool local = !timing->input && selection.out_rank != TL_UNKNOWN_RANK;
  const axis_span *span = &selection.spans[timing->axis];
  if (local && span->tail) {
    timing->kind = TL_TIME_TAIL;
    timing->span = span->tail;
    timing->least = span->out_axis < 0 ? span->tail : 0;
    return TL_OK;
  }
  for (int axis = 0; local && axis < input->rank; axis++) {
    local = tl_is_constant(selection.spans[axis].begin);
  }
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
  if (tl_is_constant(after)) {
    timing->after = TL_MIN(after, 0);
  } else {
    timing->limit = span->length;
  }
  return TL_OK;
}

/* Sets the counts and the input's strides, and gives the offset of the first element. */
static ptrdiff_t narrow_axes(const tl_tensor *input, const slicing *selection, tl_copy_axis *axes) {
  ptrdiff_t offset = 0;
  tl_dense_axes(input, input, axes);
  for (int axis = 0; axis < input->rank; axis++) {
    const axis_span *span = &selection->spans[axis];
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a tensor has a span for each axis */
    offset += tl_narrow_axis(&axes[axis], span->begin, span->step, span->length);
  }
  return offset;
}

static tl_code slice_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  slicing selection;
  tl_copy_axis axes[TL_MAX_RANK];
  TL_TRY(select_spans(call, &selection));
  tl_move_in_order(call, input, narrow_axes(input, &selection, axes), input->rank, axes);
  return TL_OK;
}

/* Gives each axis of the input the value's stride along it. As in NumPy, the value broadcasts, and
 * may have more leading axes of size 1 than the selection. */
static tl_code align_value(const tl_call *call, const slicing *selection, tl_copy_axis *axes) {
  const tl_fact *value = call->in[VALUE];
  size_t stride = 1;
  for (int axis = value->rank, place = selection->out_rank - 1; axis--; place--) {
    tl_dim size = value->dims[axis];
    if (size == 1) continue;
    int source = call->in[0]->rank - 1;
    while (source >= 0 && (place < 0 || selection->spans[source].out_axis != place)) source--;
    tl_dim length = source < 0 ? 1 : selection->spans[source].length;
    /* As in any broadcast, two symbols are taken to be one. */
    if (tl_is_symbolic(size) && tl_is_symbolic(length)) tl_dim_equate(size, length);
    if (size != length && tl_is_constant(size) && tl_is_constant(length)) {
      return tl_reject(call, "axis %d of the value %s does not broadcast to a size of %s", axis,
                       tl_shape_phrase(value).text, tl_dim_phrase(length).text);
    }
    if (source >= 0) axes[source].in = (ptrdiff_t)stride;
    stride *= (size_t)size;
  }
  return TL_OK;
}

static tl_code update_shape(tl_call *call) {
  slicing selection = {0};
  tl_copy_axis axes[TL_MAX_RANK];
  TL_TRY(unify_lists(call));
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(select_spans(call, &selection));
  bool is_known = selection.out_rank != TL_UNKNOWN_RANK && tl_has_rank(call->in[VALUE]);
  return is_known ? align_value(call, &selection, axes) : TL_OK;
}

/* Time must be taken whole, and the value run along it or be the same for every frame. */
static tl_code update_time(tl_call *call, tl_timing *timing) {
  const tl_fact *input = call->in[0];
  const tl_fact *value = call->in[VALUE];
  slicing selection;
  TL_TRY(select_spans(call, &selection));
  for (int axis = 0; selection.out_rank != TL_UNKNOWN_RANK && axis < input->rank; axis++) {
    const axis_span *span = &selection.spans[axis];
    if (span->trimmed || span->out_axis < 0 || tl_is_constant(input->dims[axis])) continue;
    int along = span->out_axis - selection.out_rank + value->rank;
    bool is_still = along < 0 || value->dims[along] == 1 || !tl_is_constant(value->dims[along]);
    timing->out_axis = axis;
    if (timing->input ? timing->input == VALUE && timing->axis == along
                      : timing->axis == axis && is_still) {
      return TL_OK;
    }
  }
  return tl_time_not_local(call, timing);
}

static tl_code update_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  slicing selection = {0};
  tl_copy_axis axes[TL_MAX_RANK];
  TL_TRY(select_spans(call, &selection));
  ptrdiff_t offset = narrow_axes(input, &selection, axes);
  size_t count = 1;
  for (int axis = 0; axis < input->rank; axis++) {
    axes[axis] = (tl_copy_axis){axes[axis].count, .out = axes[axis].in};
    count *= axes[axis].count;
  }
  TL_TRY(align_value(call, &selection, axes));
  if (count < output->size) tl_copy(output->data, input->data, tl_tensor_bytes(output));
  if (count) tl_move(call, offset, call->in[VALUE], 0, input->rank, axes);
  return TL_OK;
}

#define MASK(name) {name, TL_ATTR_INT, .optional = true}
static const tl_attr_def masks[] = {MASK("begin_mask"),       MASK("end_mask"),
                                    MASK("ellipsis_mask"),    MASK("new_axis_mask"),
                                    MASK("shrink_axis_mask"), {0}};
#define SLICES                                                                                     \
  TL_MOVED_OUTPUT, .flags = TL_OP_MOVES, .shape = slice_shape, .time = slice_time,                 \
      .eval = slice_eval

const tl_op_def tl_slicing_ops[] = {
    {
        .name = "Slice",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"input|begin|size", {TL_T, TL_U, TL_U}},
        .types = {TL_ANY_T, {"Index", TL_INDICES}},
        .variant = SLICE,
        .shape_signature = "* [?] [?]",
        SLICES,
    },
    {
        .name = "StridedSlice",
        .role = TL_ROLE_STRIDED_COPY,
        .inputs = {"input|begin|end|strides", {TL_T, TL_U, TL_U, TL_U}},
        .attrs = masks,
        .types = {TL_ANY_T, {"Index", TL_INDICES | TL_SET(TL_INT16)}},
        .variant = STRIDED_SLICE,
        .shape_signature = "* [?] [?] [?]",
        SLICES,
    },
    {
        .name = "TensorStridedSliceUpdate",
        .inputs = {"input|begin|end|strides|value", {TL_T, TL_U, TL_U, TL_U, TL_T}},
        TL_MOVED_OUTPUT,
        .attrs = masks,
        .types = {{"T", TL_VALUES}, {"Index", TL_INDICES}},
        .variant = STRIDED_SLICE,
        .shape_signature = "* [?] [?] [?]",
        .shape = update_shape,
        .time = update_time,
        .eval = update_eval,
    },
    {0},
};
