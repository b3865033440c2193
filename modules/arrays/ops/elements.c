/* Ops that pick or place single elements along one axis, as ONNX's of these names do. */
#include "kernels/fill.h"
#include "kernels/gather.h"
#include "ops/moving.h"
#include "ops/timing.h"

enum { AXIS, REDUCTION };
enum { WHOLE, INDICES, UPDATES };

/* Along the other axes the indices cover a corner of the whole, which broadcasts where it has size
 * 1. */
static tl_code check_indices(const tl_call *call) {
  const tl_fact *whole = call->in[WHOLE];
  const tl_fact *indices = call->in[INDICES];
  TL_TRY(tl_unify_rank(call, call->in[WHOLE], call->in[INDICES]));
  if (!tl_has_rank(whole)) return TL_OK;
  int along;
  TL_TRY(tl_resolve_axis(call, call->attrs[AXIS].integer, whole->rank, &along));
  for (int axis = 0; axis < whole->rank; axis++) {
    tl_dim size = whole->dims[axis];
    tl_dim covered = indices->dims[axis];
    if (axis == along || size == 1) continue;
    /* As in any broadcast, two symbols are taken to be one. */
    if (tl_is_symbolic(size) && tl_is_symbolic(covered)) tl_dim_equate(size, covered);
    if (tl_dim_sub(size, covered) >= 0) continue;
    return tl_reject(call, "indices %s do not fit %s on axis %d", tl_shape_phrase(indices).text,
                     tl_shape_phrase(whole).text, axis);
  }
  return TL_OK;
}

static tl_code gather_shape(tl_call *call) {
  TL_TRY(check_indices(call));
  return tl_unify_shape(call, call->in[INDICES], call->out[0]);
}

static tl_code scatter_shape(tl_call *call) {
  TL_TRY(check_indices(call));
  TL_TRY(tl_unify_shape(call, call->in[INDICES], call->in[UPDATES]));
  return tl_shape_like_input(call);
}

static int axis_of(const tl_call *call) {
  int64_t axis = call->attrs[AXIS].integer;
  return (int)(axis < 0 ? axis + call->in[WHOLE]->rank : axis);
}

/* Frames are independent if the indices and the whole have as many, or no frame of the indices
 * depends on its own position. */
static tl_code elements_time(tl_call *call, tl_timing *timing) {
  tl_dim length = call->in[WHOLE]->dims[timing->axis];
  bool is_along = timing->axis == axis_of(call);
  bool are_paired = !is_along && length == call->in[INDICES]->dims[timing->axis];
  bool only_reads = call->num_inputs == 2 && timing->input == INDICES && (is_along || length == 1);
  timing->out_axis = timing->axis;
  return are_paired || only_reads ? TL_OK : tl_time_not_local(call, timing);
}

/* One row of indices, along their last axis. */
typedef struct index_row {
  size_t count;
  size_t length; /* of the axis that they index */
  size_t stride; /* of that axis */
  size_t step;   /* from one index's elements to the next one's */
} index_row;

/* Gives how many were in range before the first that is not. */
static inline size_t place_row(index_row row, uint32_t *places, size_t start, const void *indices,
                               bool wide) {
  for (size_t i = 0; i < row.count; i++, start += row.step) {
    int64_t index = wide ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
    if (index < 0) index += (int64_t)row.length;
    if ((uint64_t)index >= row.length) return i;
    places[i] = (uint32_t)(start + (size_t)index * row.stride);
  }
  return row.count;
}

/* The row-major place in the whole that each index names. */
static tl_code find_places(const tl_call *call, const uint32_t **found) {
  const tl_tensor *whole = call->in[WHOLE];
  const tl_tensor *indices = call->in[INDICES];
  int along = axis_of(call);
  int last = whole->rank - 1;
  size_t steps[TL_MAX_RANK] = {0};
  for (int axis = 0; axis <= last; axis++) {
    if (axis != along && whole->dims[axis] > 1) steps[axis] = tl_extent(whole, axis + 1, last + 1);
  }
  index_row row = {(size_t)indices->dims[last], (size_t)whole->dims[along],
                   tl_extent(whole, along + 1, last + 1), steps[last]};
  uint32_t *places = tl_room(call, indices->size, sizeof *places);
  TL_TRY_ALLOC(places);
  *found = places;
  tl_dim position[TL_MAX_RANK] = {0};
  for (size_t done = 0, start = 0; done < indices->size; done += row.count) {
    size_t valid =
        indices->dtype == TL_INT64
            ? place_row(row, places + done, start, (const int64_t *)indices->data + done, true)
            : place_row(row, places + done, start, (const int32_t *)indices->data + done, false);
    if (valid < row.count) {
      return tl_reject(call, "index %s, at position %zu, is outside axis %d of %s",
                       tl_dim_phrase(tl_item(indices, done + valid)).text, done + valid, along,
                       tl_shape_phrase(whole).text);
    }
    for (int axis = last - 1; axis >= 0; position[axis--] = 0) {
      start += steps[axis];
      if (++position[axis] < indices->dims[axis]) break;
      start -= steps[axis] * (size_t)indices->dims[axis];
    }
  }
  return TL_OK;
}

static tl_code gather_eval(tl_call *call) {
  const tl_tensor *output = call->out[0];
  tl_gather_job job = {output->data, call->in[WHOLE]->data, .cell = tl_width(output->dtype),
                       .rows = 1, .count = output->size};
  TL_TRY(find_places(call, &job.places));
  tl_gather_cells(call->env->threads, job);
  return TL_OK;
}

static tl_code scatter_eval(tl_call *call) {
  const tl_tensor *output = call->out[0];
  const tl_tensor *updates = call->in[UPDATES];
  bool adds = call->attrs[REDUCTION].integer;
  if (adds && output->dtype == TL_STRING) return tl_reject(call, "strings cannot be added up");
  const uint32_t *places;
  TL_TRY(find_places(call, &places));
  tl_copy(output->data, call->in[WHOLE]->data, tl_tensor_bytes(output));
  tl_scatter_cells(output->dtype, adds, output->data, updates->data, places, updates->size,
                   tl_width(output->dtype));
  return TL_OK;
}

#define AXIS_ATTR {"axis", TL_ATTR_INT, .optional = true}

const tl_op_def tl_elements_ops[] = {
    {
        .name = "GatherElements",
        .inputs = {"params|indices", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS(AXIS_ATTR),
        .types = {{"T", TL_VALUES}, {"Tindices", TL_INDICES}},
        .flags = TL_OP_OURS | TL_OP_MOVES,
        .shape = gather_shape,
        .time = elements_time,
        .eval = gather_eval,
    },
    {
        .name = "ScatterElements",
        .inputs = {"tensor|indices|updates", {TL_T, TL_U, TL_T}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS(AXIS_ATTR,
                          {"reduction", TL_ATTR_STRING, .optional = true, .choices = "none|add"}),
        .types = {{"T", TL_VALUES}, {"Tindices", TL_INDICES}},
        .flags = TL_OP_OURS | TL_OP_RUNS_EMPTY,
        .shape = scatter_shape,
        .time = elements_time,
        .eval = scatter_eval,
    },
    {0},
};
