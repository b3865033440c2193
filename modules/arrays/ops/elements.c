/* Ops that pick or place single elements along one axis, as ONNX's of these names do. */
#include "kernels/fill.h"
#include "kernels/gather.h"
#include "kernels/simd.h"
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

/* Places are found so many at a time, which keeps them in the L1 cache. */
enum { BATCH = 1024 };

/* Indices that follow one another along their last axis. */
typedef struct index_run {
  size_t count;
  size_t start;  /* the place of the first one's element 0 */
  size_t step;   /* from that to the next one's */
  size_t length; /* of the axis that they index */
  size_t stride; /* of that axis */
} index_run;

/* Four at a time, until one is negative or too large. Gives how many it placed. */
static inline size_t place_plain_indices(index_run run, uint32_t *places, const int32_t *indices) {
  v128_t length = wasm_u32x4_splat((uint32_t)TL_MIN(run.length, (size_t)INT32_MAX));
  v128_t starts = wasm_u32x4_make(run.start, run.start + run.step, run.start + 2 * run.step,
                                  run.start + 3 * run.step);
  size_t i = 0;
  for (; i + 4 <= run.count; i += 4) {
    v128_t given = wasm_v128_load(indices + i);
    if (wasm_v128_any_true(wasm_u32x4_ge(given, length))) break;
    v128_t offsets = wasm_i32x4_mul(given, wasm_u32x4_splat(run.stride));
    wasm_v128_store(places + i, wasm_i32x4_add(starts, offsets));
    starts = wasm_i32x4_add(starts, wasm_u32x4_splat(4 * run.step));
  }
  return i;
}

/* Gives how many were in range before the first that is not. */
static inline size_t place_run(index_run run, uint32_t *places, const void *indices, bool wide) {
  size_t i = wide ? 0 : place_plain_indices(run, places, indices);
  for (run.start += i * run.step; i < run.count; i++, run.start += run.step) {
    int64_t given = wide ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
    size_t index = (size_t)given;
    if (__builtin_expect(wide ? (uint64_t)given >= run.length : index >= run.length, 0)) {
      if (given >= 0 || given < -(int64_t)run.length) return i;
      index += run.length;
    }
    places[i] = (uint32_t)(run.start + index * run.stride);
  }
  return run.count;
}

/* Takes the row-major places in the whole that `count` indices name, from index `first` on. */
typedef void place_user(const tl_call *call, const uint32_t *places, size_t first, size_t count);

static tl_code visit_places(const tl_call *call, place_user *use) {
  const tl_tensor *whole = call->in[WHOLE];
  const tl_tensor *indices = call->in[INDICES];
  int along = axis_of(call);
  int last = whole->rank - 1;
  size_t steps[TL_MAX_RANK] = {0};
  for (int axis = 0; axis <= last; axis++) {
    if (axis != along && whole->dims[axis] > 1) steps[axis] = tl_extent(whole, axis + 1, last + 1);
  }
  index_run run = {
      .step = steps[last], (size_t)whole->dims[along], tl_extent(whole, along + 1, last + 1)};
  uint32_t places[BATCH];
  size_t position[TL_MAX_RANK] = {0};
  for (size_t done = 0, held = 0; done < indices->size;) {
    run.count = TL_MIN((size_t)indices->dims[last] - position[last], BATCH - held);
    size_t valid =
        indices->dtype == TL_INT64
            ? place_run(run, places + held, (const int64_t *)indices->data + done, true)
            : place_run(run, places + held, (const int32_t *)indices->data + done, false);
    done += valid;
    held += valid;
    if (valid < run.count) {
      return tl_reject(call, "index %s, at position %zu, is outside axis %d of %s",
                       tl_dim_phrase(tl_item(indices, done)).text, done, along,
                       tl_shape_phrase(whole).text);
    }
    if (held == BATCH || done == indices->size) {
      use(call, places, done - held, held);
      held = 0;
    }
    for (int axis = last; axis >= 0; position[axis--] = 0, valid = 1) {
      run.start += valid * steps[axis];
      position[axis] += valid;
      if (position[axis] < (size_t)indices->dims[axis]) break;
      run.start -= position[axis] * steps[axis];
    }
  }
  return TL_OK;
}

static void gather(const tl_call *call, const uint32_t *places, size_t first, size_t count) {
  size_t width = tl_width(call->types[0]);
  char *out = (char *)call->out[0]->data + first * width;
  tl_gather_cells(
      NULL, (tl_gather_job){out, call->in[WHOLE]->data, places, width, .rows = 1, .count = count});
}

static void scatter(const tl_call *call, const uint32_t *places, size_t first, size_t count) {
  size_t width = tl_width(call->types[0]);
  const char *updates = (const char *)call->in[UPDATES]->data + first * width;
  tl_scatter_cells(call->types[0], call->attrs[REDUCTION].integer, call->out[0]->data, updates,
                   places, count, width);
}

static tl_code gather_eval(tl_call *call) { return visit_places(call, gather); }

static tl_code scatter_eval(tl_call *call) {
  if (call->attrs[REDUCTION].integer && call->types[0] == TL_STRING) {
    return tl_reject(call, "strings cannot be added up");
  }
  tl_copy(call->out[0]->data, call->in[WHOLE]->data, tl_tensor_bytes(call->out[0]));
  return visit_places(call, scatter);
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
