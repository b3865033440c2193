/* Ops that read, write or find elements by index. */

#include "kernels/cast.h"
#include "kernels/fill.h"
#include "ops/indices.h"
#include "ops/moving.h"
#include "ops/timing.h"
#include "tensor/box.h"

/* `*axis` is -1 until it and the batch axes are known. Gather has neither. */
static tl_code read_gather_axes(const tl_call *call, int *axis, int *batch) {
  const tl_fact *params = call->in[0];
  const tl_fact *indices = call->in[1];
  *axis = -1;
  *batch = 0;
  if (!tl_has_rank(params) || !tl_has_rank(indices)) return TL_OK;
  if (call->num_inputs == 2) return tl_resolve_axis(call, 0, params->rank, axis);
  TL_TRY(tl_read_axis(call, 2, params->rank, axis));
  int64_t given = call->attrs[0].integer;
  int64_t count = given < 0 ? given + indices->rank : given;
  if (count < 0 || count > indices->rank || (*axis >= 0 && count > *axis)) {
    return tl_reject(call, "batch_dims %" PRId64 " does not fit axis %d and indices %s", given,
                     *axis, tl_shape_phrase(indices).text);
  }
  *batch = (int)count;
  return TL_OK;
}

static tl_code gather_shape(tl_call *call) {
  tl_fact *params = call->in[0];
  tl_fact *indices = call->in[1];
  tl_fact *output = call->out[0];
  int axis;
  int batch;
  TL_TRY(read_gather_axes(call, &axis, &batch));
  if (axis < 0) return TL_OK;
  int picked = indices->rank - batch;
  TL_TRY(tl_set_rank(call, output, params->rank - 1 + picked));
  TL_TRY(tl_unify_run(call, params, 0, indices, 0, batch));
  TL_TRY(tl_unify_run(call, params, 0, output, 0, axis));
  TL_TRY(tl_unify_run(call, indices, batch, output, axis, picked));
  return tl_unify_run(call, params, axis + 1, output, axis + picked, params->rank - axis - 1);
}

static size_t cell_from(const tl_tensor *tensor, int axis) {
  return tl_extent(tensor, axis, tensor->rank) * tl_width(tensor->dtype);
}

static tl_code gather_eval(tl_call *call) {
  const tl_tensor *params = call->in[0];
  const tl_tensor *indices = call->in[1];
  int axis;
  int batch;
  TL_TRY(read_gather_axes(call, &axis, &batch));
  tl_gather_job job = {call->out[0]->data,
                       params->data,
                       .cell = cell_from(params, axis + 1),
                       .rows = tl_extent(params, batch, axis),
                       .length = (size_t)params->dims[axis],
                       .count = tl_extent(indices, batch, indices->rank)};
  TL_TRY(tl_find_places(call, indices, indices->size, 1, &params->dims[axis], false, &job.places));
  for (size_t left = tl_extent(params, 0, batch); left; left--) {
    tl_gather_cells(call->env->threads, job);
    job.out += job.rows * job.count * job.cell;
    job.in += job.rows * job.length * job.cell;
    job.places += job.count;
  }
  return TL_OK;
}

/* The last axis of `indices` holds tuples that pick `slices` out of `whole`. */
static tl_code unify_slices(tl_call *call, tl_fact *whole, tl_fact *indices, tl_fact *slices) {
  TL_TRY(tl_require_rank(call, whole, 1));
  TL_TRY(tl_require_rank(call, indices, 1));
  if (!tl_has_rank(whole) || !tl_has_rank(indices)) return TL_OK;
  int outer = indices->rank - 1;
  tl_dim depth = indices->dims[outer];
  if (!tl_is_constant(depth)) return TL_OK;
  if (depth > whole->rank)
    return tl_reject(call, "%s indices are too many for %s", tl_dim_phrase(depth).text,
                     tl_shape_phrase(whole).text);
  int inner = whole->rank - (int)depth;
  TL_TRY(tl_set_rank(call, slices, outer + inner));
  TL_TRY(tl_unify_run(call, indices, 0, slices, 0, outer));
  return tl_unify_run(call, whole, (int)depth, slices, outer, inner);
}

/* The second attribute allows empty slices, as NumPy does and TensorFlow does not. */
enum { TAKES_EMPTY = 1 };

/* Sets the places, the count and the cell of the slices of `whole` that tuples of indices pick. */
static tl_code find_picks(tl_call *call, const tl_tensor *whole, const tl_tensor *indices,
                          tl_gather_job *picks) {
  bool lenient = tl_ignores_bad_indices(call);
  int depth = (int)indices->dims[indices->rank - 1];
  picks->count = tl_extent(indices, 0, indices->rank - 1);
  picks->cell = cell_from(whole, depth);
  TL_TRY(tl_find_places(call, indices, picks->count, depth, whole->dims, lenient, &picks->places));
  if (whole->size || !picks->count || call->attrs[TAKES_EMPTY].integer) return TL_OK;
  return tl_reject(call, "the empty %s has no slices", tl_shape_phrase(whole).text);
}

static tl_code gather_nd_shape(tl_call *call) {
  return unify_slices(call, call->in[0], call->in[1], call->out[0]);
}

static tl_code gather_nd_eval(tl_call *call) {
  tl_gather_job job = {call->out[0]->data, call->in[0]->data, .rows = 1};
  TL_TRY(find_picks(call, call->in[0], call->in[1], &job));
  if (tl_ignores_bad_indices(call)) tl_clear_output(call, 0);
  if (call->out[0]->size) tl_gather_cells(call->env->threads, job);
  return TL_OK;
}

/* ScatterNd takes (indices, updates, shape), and the others (tensor, indices, updates). */
enum { SCATTER_ND, SCATTER_UPDATE, SCATTER_ADD };

static tl_code scatter_shape(tl_call *call) {
  bool onto_tensor = call->def->variant != SCATTER_ND;
  tl_fact *indices = call->in[onto_tensor];
  TL_TRY(onto_tensor ? tl_shape_like_input(call) : tl_set_listed_shape(call, 2));
  TL_TRY(tl_require_rank(call, indices, 2));
  if (tl_has_rank(indices)) TL_TRY(tl_require_size(call, indices, indices->rank - 1, 1));
  return unify_slices(call, call->out[0], indices, call->in[onto_tensor + 1]);
}

/* Strings add up by joining. A box with no references yet was made here. */
static tl_code append_string(tl_env *env, tl_box **target, const tl_box *tail) {
  tl_box *joined = tl_box_join(env, *target, tail);
  TL_TRY_ALLOC(joined);
  if (*target && !(*target)->references) tl_free(env, *target);
  *target = joined;
  return TL_OK;
}

static tl_code scatter_eval(tl_call *call) {
  bool onto_tensor = call->def->variant != SCATTER_ND;
  tl_tensor *output = call->out[0];
  const tl_tensor *updates = call->in[onto_tensor + 1];
  tl_gather_job found = {0};
  TL_TRY(find_picks(call, output, call->in[onto_tensor], &found));
  if (onto_tensor) {
    tl_copy(output->data, call->in[0]->data, tl_tensor_bytes(output));
  } else {
    tl_clear_output(call, 0);
  }
  if (!output->size) return TL_OK;
  bool adds = call->def->variant != SCATTER_UPDATE;
  if (!adds || output->dtype != TL_STRING) {
    tl_scatter_cells(output->dtype, adds, output->data, updates->data, found.places, found.count,
                     found.cell);
    return TL_OK;
  }
  size_t length = found.cell / sizeof(tl_box *);
  for (size_t i = 0; i < found.count * length; i++) {
    uint32_t place = found.places[i / length];
    if (place == TL_NOWHERE) continue;
    tl_box **target = (tl_box **)output->data + place * length + i % length;
    TL_TRY(append_string(call->env, target, ((tl_box **)updates->data)[i]));
  }
  return TL_OK;
}

static tl_code where_shape(tl_call *call) {
  const tl_fact *input = call->in[0];
  TL_TRY(tl_require_rank(call, input, 1));
  return tl_has_rank(input) ? tl_set_dim(call, call->out[0], 1, input->rank) : TL_OK;
}

static tl_code where_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  void *flags = input->data;
  for (tl_dtype dtype = input->dtype; dtype != TL_BOOL;) {
    /* A complex number first gets a flag for each part; the pair is then zero or not. */
    bool paired = tl_dtype_in(dtype, TL_COMPLEXES);
    const void *numbers = flags;
    flags = tl_room(call, input->size << paired, 1);
    TL_TRY_ALLOC(flags);
    tl_cast(flags, TL_BOOL, numbers, tl_part_dtype(dtype), input->size << paired);
    dtype = paired ? TL_UINT16 : TL_BOOL;
  }
  tl_dim dims[] = {(tl_dim)tl_count_true(flags, input->size), input->rank};
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, dims));
  tl_locate_true(call->out[0]->data, flags, input->size, input->rank, input->dims);
  return TL_OK;
}

#define SHORT_INDICES (TL_INDICES | TL_SET(TL_INT16))
#define PARAMS {"Tparams", TL_EVERYTHING}
#define POLICY                                                                                     \
  .attrs = TL_ATTRS(TL_BAD_INDICES_POLICY, {"_takes_empty", TL_ATTR_BOOL, .optional = true})
#define SCATTERS                                                                                   \
  TL_MOVED_OUTPUT, POLICY, .flags = TL_OP_RUNS_EMPTY, .shape = scatter_shape, .eval = scatter_eval
#define ONTO_TENSOR .inputs = {"tensor|indices|updates", {TL_T, TL_U, TL_T}}

const tl_op_def tl_indexing_ops[] = {
    {
        .name = "Gather",
        .inputs = {"params|indices", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"validate_indices", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .types = {PARAMS, {"Tindices", TL_INDICES}},
        .flags = TL_OP_MOVES,
        .shape = gather_shape,
        .time = tl_time_by_shape,
        .eval = gather_eval,
    },
    {
        .name = "GatherV2",
        .inputs = {"params|indices|axis", {TL_T, TL_U, TL_V}},
        TL_MOVED_OUTPUT,
        .shape_signature = "* * []",
        .attrs = TL_ATTRS({"batch_dims", TL_ATTR_INT, .optional = true}),
        .types = {PARAMS, {"Tindices", SHORT_INDICES}, {"Taxis", TL_INDICES}},
        .flags = TL_OP_MOVES,
        .shape = gather_shape,
        .time = tl_time_by_shape,
        .eval = gather_eval,
    },
    {
        .name = "GatherNd",
        .inputs = {"params|indices", {TL_T, TL_U}},
        TL_MOVED_OUTPUT,
        POLICY,
        .types = {PARAMS, {"Tindices", SHORT_INDICES}},
        .flags = TL_OP_MOVES | TL_OP_RUNS_EMPTY,
        .shape = gather_nd_shape,
        .time = tl_time_by_shape,
        .eval = gather_nd_eval,
    },
    {
        .name = "ScatterNd",
        .inputs = {"indices|updates|shape", {TL_U, TL_T, TL_U}},
        .types = {{"T", TL_VALUES}, {"Tindices", SHORT_INDICES}},
        .variant = SCATTER_ND,
        .shape_signature = "* * [?]",
        SCATTERS,
    },
    {
        .name = "TensorScatterUpdate",
        ONTO_TENSOR,
        .types = {{"T", TL_VALUES}, {"Tindices", SHORT_INDICES | TL_SET(TL_UINT16)}},
        .variant = SCATTER_UPDATE,
        SCATTERS,
    },
    {
        .name = "TensorScatterAdd",
        ONTO_TENSOR,
        .types = {{"T", TL_VALUES}, {"Tindices", TL_INDICES}},
        .variant = SCATTER_ADD,
        SCATTERS,
    },
    {
        .name = "Where",
        .inputs = {"input", {TL_T}},
        .outputs = {"index", {TL_INT64}},
        .types = {{"T", TL_PLAIN}},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "-> [N,?]",
        .shape = where_shape,
        .eval = where_eval,
    },
    {0},
};
