/* Ops that make one string of several. */
#include "ops/axes.h"
#include "ops/timing.h"
#include "strings/writing.h"

static void append_item(const tl_call *call, tl_string_builder *builder, bool is_first,
                        tl_bytes item) {
  if (!is_first) tl_append(builder, tl_attr_text(&call->attrs[0]));
  tl_append(builder, item);
}

/* ---- StringJoin ---- */

/* The inputs that are no scalars have one shape. */
static tl_code join_shape(tl_call *call) {
  bool all_scalars = true;
  for (int i = 0; i < call->num_inputs; i++) {
    all_scalars &= !call->in[i]->rank;
    if (call->in[i]->rank > 0) TL_TRY(tl_unify_shape(call, call->in[i], call->out[0]));
  }
  return all_scalars ? tl_set_rank(call, call->out[0], 0) : TL_OK;
}

static tl_code join_inputs(const tl_call *call, void *state, size_t index,
                           tl_string_builder *builder) {
  for (int i = 0; i < call->num_inputs; i++) {
    append_item(call, builder, !i, tl_string_at(call->in[i], call->in[i]->rank ? index : 0));
  }
  return TL_OK;
}

static tl_code join_eval(tl_call *call) { return tl_make_strings(call, 0, join_inputs, NULL); }

/* ---- ReduceJoin ---- */

static tl_code reduce_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_dim count = tl_fact_size(call->in[1]);
  if (!tl_has_rank(input) || !tl_is_constant(count)) return TL_OK;
  int axes = 0;
  for (int i = 0, axis; i < count; i++) {
    TL_TRY(tl_add_axis(call, i, &axes, &axis));
    if (axis < 0) return TL_OK;
  }
  if (!call->attrs[1].integer) return tl_unify_dropped(call, input, axes, call->out[0]);
  TL_TRY(tl_unify_others(call, input, call->out[0], axes));
  return tl_set_ones(call, call->out[0], axes);
}

/* Takes an index along `axis` off `*rest`, and gives how many elements into the input it leads. */
static size_t take_offset(const tl_tensor *input, int axis, size_t *rest) {
  size_t index = *rest % (size_t)input->dims[axis];
  *rest /= (size_t)input->dims[axis];
  return index * tl_extent(input, axis + 1, input->rank);
}

/* The axis that is listed first is joined first. */
static tl_code join_axes(const tl_call *call, void *state, size_t index,
                         tl_string_builder *builder) {
  const tl_tensor *input = call->in[0];
  int axes = tl_given_axes(call);
  size_t first = 0;
  for (int axis = input->rank; axis--;) {
    if (!(axes >> axis & 1)) first += take_offset(input, axis, &index);
  }
  for (size_t i = 0; i < input->size / call->out[0]->size; i++) {
    size_t source = first;
    for (size_t k = 0, rest = i; k < call->in[1]->size; k++) {
      source += take_offset(input, tl_given_axis(call, 1, k), &rest);
    }
    append_item(call, builder, !i, tl_string_at(input, source));
  }
  return TL_OK;
}

static tl_code reduce_eval(tl_call *call) { return tl_make_strings(call, 0, join_axes, NULL); }

/* ---- UnsortedSegmentJoin ---- */

/* For each segment, a list of its rows. A link is a row plus 1, or 0 at the end. */
typedef struct segments {
  size_t *first;
  size_t *next;
} segments;

/* As in TensorFlow, no separator follows the empty strings that a segment starts with. */
static tl_code join_segment(const tl_call *call, void *state, size_t index,
                            tl_string_builder *builder) {
  const segments *rows = state;
  size_t width = tl_extent(call->out[0], 1, call->out[0]->rank);
  for (size_t link = rows->first[index / width]; link; link = rows->next[link - 1]) {
    append_item(call, builder, !builder->size,
                tl_string_at(call->in[0], (link - 1) * width + index % width));
  }
  return TL_OK;
}

static tl_code segment_eval(tl_call *call) {
  const tl_tensor *ids = call->in[1];
  tl_dim count = call->out[0]->dims[0];
  segments rows = {tl_zeroed_room(call, (size_t)count, sizeof(size_t)),
                   tl_room(call, ids->size, sizeof(size_t))};
  TL_TRY_ALLOC(rows.first && rows.next);
  for (size_t row = ids->size; row--;) {
    int64_t id = tl_load_integer(ids->dtype, ids->data, row);
    if (id < 0 || id >= count)
      return tl_reject(call, "segment %" PRId64 " is not in [0, %" PRId64 ")", id, count);
    rows.next[row] = rows.first[id];
    rows.first[id] = row + 1;
  }
  return tl_make_strings(call, 0, join_segment, &rows);
}

#define SEPARATOR {"separator", TL_ATTR_STRING, .optional = true}

const tl_op_def tl_concatenation_ops[] = {
    {
        .name = "StringJoin",
        .inputs = {"inputs", {TL_STRING | TL_LIST}},
        .outputs = {"output", {TL_STRING}},
        .attrs = TL_ATTRS(SEPARATOR),
        .list_attr = "N",
        .shape = join_shape,
        .time = tl_time_by_shape,
        .eval = join_eval,
    },
    {
        .name = "ReduceJoin",
        .inputs = {"inputs|reduction_indices", {TL_STRING, TL_INT32}},
        .outputs = {"output", {TL_STRING}},
        .attrs = TL_ATTRS(SEPARATOR, {"keep_dims", TL_ATTR_BOOL, .optional = true}),
        .shape = reduce_shape,
        .eval = reduce_eval,
    },
    {
        .name = "UnsortedSegmentJoin",
        .inputs = {"inputs|segment_ids|num_segments", {TL_STRING, TL_T, TL_U}},
        .outputs = {"output", {TL_STRING}},
        .attrs = TL_ATTRS(SEPARATOR),
        .types = {{"Tindices", TL_INDICES}, TL_INDEX_TYPE("Tnumsegments")},
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "* * []",
        .shape = tl_shape_unsorted_segments,
        .eval = segment_eval,
    },
    {0},
};
