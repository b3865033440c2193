/* Ops that read, write or find elements by index. */
#include <string.h>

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
  TL_TRY(tl_set_rank(call, call->in[2], 0));
  TL_TRY(tl_read_axis(call, 2, params->rank, axis));
  int64_t given = call->attrs[0].integer;
  int64_t count = given < 0 ? given + indices->rank : given;
  if (count < 0 || count > indices->rank || (*axis >= 0 && count > *axis)) {
    return tl_reject(call, "batch_dims %l does not fit axis %d and indices %S", given, *axis,
                     indices);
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
  TL_TRY(tl_find_places(call, indices, indices->size, 1, &params->dims[axis], NULL, &job.places));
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
  if (!whole->rank || !indices->rank) {
    return tl_reject(call, "neither %S nor its indices %S may be a scalar", whole, indices);
  }
  if (!tl_has_rank(whole) || !tl_has_rank(indices)) return TL_OK;
  int outer = indices->rank - 1;
  tl_dim depth = indices->dims[outer];
  if (!tl_is_constant(depth)) return TL_OK;
  if (depth > whole->rank) return tl_reject(call, "%D indices are too many for %S", depth, whole);
  int inner = whole->rank - (int)depth;
  TL_TRY(tl_set_rank(call, slices, outer + inner));
  TL_TRY(tl_unify_run(call, indices, 0, slices, 0, outer));
  return tl_unify_run(call, whole, (int)depth, slices, outer, inner);
}

/* The slices of a tensor that tuples of indices pick. */
typedef struct picks {
  const uint32_t *places;
  size_t count;
  size_t cell;  /* 0 when there is nothing to move */
  bool outside; /* some places are TL_NOWHERE, as bad_indices_policy allows */
} picks;

static bool is_text(const tl_attr *attr, const char *text) {
  return (size_t)attr->count == strlen(text) && !memcmp(attr->text, text, strlen(text));
}

static tl_code find_picks(tl_call *call, const tl_tensor *whole, const tl_tensor *indices,
                          picks *found) {
  const tl_attr *policy = &call->attrs[0];
  bool lenient = is_text(policy, "IGNORE");
  int depth = (int)indices->dims[indices->rank - 1];
  *found = (picks){NULL, tl_extent(indices, 0, indices->rank - 1), cell_from(whole, depth)};
  if (!lenient && policy->count && !is_text(policy, "DEFAULT") && !is_text(policy, "ERROR")) {
    return tl_reject(call, "bad_indices_policy must be DEFAULT, ERROR or IGNORE");
  }
  if (!found->count) {
    found->cell = 0;
    return TL_OK;
  }
  if (!whole->size) return tl_reject(call, "the empty %S cannot be indexed", whole);
  return tl_find_places(call, indices, found->count, depth, whole->dims,
                        lenient ? &found->outside : NULL, &found->places);
}

static tl_code gather_nd_shape(tl_call *call) {
  return unify_slices(call, call->in[0], call->in[1], call->out[0]);
}

static tl_code gather_nd_eval(tl_call *call) {
  char *out = call->out[0]->data;
  const char *in = call->in[0]->data;
  picks found;
  TL_TRY(find_picks(call, call->in[0], call->in[1], &found));
  size_t cell = found.cell;
  if (found.outside) {
    tl_fill(out, found.count * cell, 1, "");
    for (size_t i = 0; i < found.count; i++) {
      if (found.places[i] != TL_NOWHERE) tl_copy(out + i * cell, in + found.places[i] * cell, cell);
    }
  } else if (cell) {
    tl_gather_cells(call->env->threads,
                    (tl_gather_job){out, in, found.places, cell, 1, 0, found.count});
  }
  return TL_OK;
}

/* ScatterNd takes (indices, updates, shape), and the others (tensor, indices, updates). */
enum { SCATTER_ND, SCATTER_UPDATE, SCATTER_ADD };

static tl_code scatter_shape(tl_call *call) {
  bool onto_tensor = call->def->variant != SCATTER_ND;
  tl_fact *indices = call->in[onto_tensor];
  if (onto_tensor) {
    TL_TRY(tl_shape_like_input(call));
  } else {
    TL_TRY(tl_set_rank(call, call->in[2], 1));
    TL_TRY(tl_set_listed_shape(call, 2));
  }
  if (indices->rank == 1 || (indices->rank > 1 && !indices->dims[indices->rank - 1])) {
    return tl_reject(call, "indices %S must be a list of tuples, such as [[0],[2]]", indices);
  }
  return unify_slices(call, call->out[0], indices, call->in[onto_tensor + 1]);
}

/* Strings add up by joining. A box with no references yet was made here. */
static tl_code append_string(tl_env *env, tl_box **target, const tl_box *tail) {
  tl_bytes first = tl_box_bytes(*target);
  tl_bytes second = tl_box_bytes(tail);
  tl_box *joined = tl_box_create(env, (uint64_t)first.size + second.size);
  TL_TRY_ALLOC(joined);
  tl_copy(joined->payload, first.data, first.size);
  tl_copy(joined->payload + first.size, second.data, second.size);
  if (*target && !(*target)->references) tl_free(env, *target);
  *target = joined;
  return TL_OK;
}

static tl_code scatter_eval(tl_call *call) {
  bool onto_tensor = call->def->variant != SCATTER_ND;
  tl_tensor *output = call->out[0];
  const tl_tensor *updates = call->in[onto_tensor + 1];
  picks found;
  TL_TRY(find_picks(call, output, call->in[onto_tensor], &found));
  if (onto_tensor) {
    tl_copy(output->data, call->in[0]->data, tl_tensor_bytes(output));
  } else {
    tl_fill(output->data, tl_tensor_bytes(output), 1, "");
  }
  size_t length = found.cell / tl_width(output->dtype);
  if (call->def->variant == SCATTER_UPDATE) {
    tl_scatter_cells(output->data, updates->data, found.places, found.count, found.cell);
  } else if (output->dtype != TL_STRING) {
    tl_scatter_add(output->dtype, output->data, updates->data, found.places, found.count, length);
  } else {
    for (size_t i = 0; length && i < updates->size; i++) {
      uint32_t place = found.places[i / length];
      if (place == TL_NOWHERE) continue;
      tl_box **target = (tl_box **)output->data + place * length + i % length;
      TL_TRY(append_string(call->env, target, ((tl_box **)updates->data)[i]));
    }
  }
  return TL_OK;
}

static tl_code where_shape(tl_call *call) {
  tl_fact *output = call->out[0];
  if (!call->in[0]->rank) return tl_reject(call, "a scalar has no indices");
  TL_TRY(tl_set_rank(call, output, 2));
  if (tl_has_rank(call->in[0])) TL_TRY(tl_set_dim(call, output, 1, call->in[0]->rank));
  return tl_set_fresh_dim(call, output, 0);
}

/* NULL when out of memory. */
static bool *flags_of(tl_call *call, const void *numbers, tl_dtype dtype, size_t count) {
  bool *flags = tl_scratch(call->env, count);
  if (flags) tl_cast(flags, TL_BOOL, numbers, dtype, count);
  return flags;
}

static tl_code where_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_dtype dtype = input->dtype;
  void *flags = input->data;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) {
    /* A flag for each part; the pair is then one number that is zero or not. */
    tl_dtype part = dtype == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
    TL_TRY_ALLOC(flags = flags_of(call, flags, part, 2 * input->size));
    dtype = TL_UINT16;
  }
  if (dtype != TL_BOOL) TL_TRY_ALLOC(flags = flags_of(call, flags, dtype, input->size));
  tl_dim dims[] = {(tl_dim)tl_count_true(flags, input->size), input->rank};
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, dims));
  tl_locate_true(call->out[0]->data, flags, input->size, input->rank, input->dims);
  return TL_OK;
}

#define SHORT_INDICES (TL_INDICES | TL_SET(TL_INT16))
#define PARAMS {"Tparams", TL_EVERYTHING}
#define POLICY .attrs = TL_ATTRS({"bad_indices_policy", TL_ATTR_STRING, .optional = true})
#define SCATTERS                                                                                   \
  TL_MOVED_OUTPUT, POLICY, .flags = TL_OP_RUNS_EMPTY, .shape = scatter_shape, .eval = scatter_eval
#define ONTO_TENSOR .inputs = TL_ARGS({"tensor", TL_T}, {"indices", TL_U}, {"updates", TL_T})

const tl_op_def tl_indexing_ops[] = {
    {
        .name = "Gather",
        .inputs = TL_ARGS({"params", TL_T}, {"indices", TL_U}),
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
        .inputs = TL_ARGS({"params", TL_T}, {"indices", TL_U}, {"axis", TL_V}),
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"batch_dims", TL_ATTR_INT, .optional = true}),
        .types = {PARAMS, {"Tindices", SHORT_INDICES}, {"Taxis", TL_INDICES}},
        .flags = TL_OP_MOVES,
        .shape = gather_shape,
        .time = tl_time_by_shape,
        .eval = gather_eval,
    },
    {
        .name = "GatherNd",
        .inputs = TL_ARGS({"params", TL_T}, {"indices", TL_U}),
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
        .inputs = TL_ARGS({"indices", TL_U}, {"updates", TL_T}, {"shape", TL_U}),
        .types = {{"T", TL_VALUES}, {"Tindices", SHORT_INDICES}},
        .variant = SCATTER_ND,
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
        .inputs = TL_ARGS({"input", TL_T}),
        .outputs = TL_ARGS({"index", TL_INT64}),
        .types = {{"T", TL_PLAIN}},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape = where_shape,
        .eval = where_eval,
    },
    {0},
};
