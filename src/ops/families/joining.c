/* Ops that join tensors along an axis, or take one apart. */
#include "kernels/byte_shuffle.h"
#include "ops/moving.h"
#include "ops/timing.h"

static void interleave(tl_tensor *whole, tl_tensor *const *parts, int count, size_t rows) {
  tl_shuffle shuffle;
  shuffle.column_bytes = tl_tensor_bytes(whole) / rows;
  shuffle.count = count;
  for (int i = 0; i < count; i++) {
    shuffle.loads[i].offset = (uintptr_t)parts[i]->data;
    shuffle.loads[i].stride = (ptrdiff_t)(tl_tensor_bytes(parts[i]) / rows);
  }
  tl_plan_interleave(&shuffle);
  tl_shuffle_columns(&shuffle, whole->data, NULL, rows);
}

/* Copies between a whole and its parts: the first inputs if the whole is the output, and else the
 * outputs. Seen as rows that start at `axis`, each row of the whole is one row of every part. */
static tl_code copy_parts(tl_call *call, tl_tensor *whole, int count, int64_t axis) {
  /* A band of rows is finished while it is in the cache. */
  enum { BAND_BYTES = 32768, FEWEST_ROWS = 64 };
  if (!whole->size) return TL_OK;
  bool joins = whole == call->out[0];
  tl_tensor *const *parts = joins ? call->in : call->out;
  size_t rows = tl_extent(whole, 0, (int)(axis < 0 ? axis + whole->rank : axis));
  size_t width = tl_width(whole->dtype);
  size_t whole_row = whole->size / rows;
  if (joins && count <= TL_MOST_SHUFFLE_LOADS && whole_row * width <= 16) {
    interleave(whole, parts, count, rows);
    return TL_OK;
  }
  for (size_t first = 0, band; first < rows; first += band) {
    band = TL_MIN(BAND_BYTES / (whole_row * width) + FEWEST_ROWS, rows - first);
    char *in_whole = (char *)whole->data + first * whole_row * width;
    for (int i = 0; i < count; i++) {
      size_t row = parts[i]->size / rows;
      char *in_part = (char *)parts[i]->data + first * row * width;
      tl_copy_axis axes[] = {
          {band, (ptrdiff_t)(joins ? row : whole_row), (ptrdiff_t)(joins ? whole_row : row)},
          {row, 1, 1}};
      tl_copy_strided(call->env->threads, joins ? in_whole : in_part, joins ? in_part : in_whole,
                      width, 2, axes);
      in_whole += row * width;
    }
  }
  return TL_OK;
}

static tl_code unify_ranks(tl_call *call, tl_fact *whole, tl_fact **parts, int count) {
  /* Twice, so that what a late part tells reaches the early ones. */
  for (int pass = 0; pass < 2; pass++) {
    for (int i = 0; i < count; i++) TL_TRY(tl_unify_rank(call, whole, parts[i]));
  }
  return TL_OK;
}

/* The parts' lengths along `axis` add up to the whole's, which tells one that is unknown. */
static tl_code unify_parts(tl_call *call, tl_fact *whole, tl_fact **parts, int count, int axis) {
  tl_dim total = 0;
  tl_fact *open = NULL;
  for (int i = 0; i < count; i++) {
    TL_TRY(tl_unify_others(call, parts[0], parts[i], 1 << axis));
    if (!open && parts[i]->dims[axis] == TL_UNKNOWN) {
      open = parts[i];
    } else {
      total = tl_dim_add(total, parts[i]->dims[axis]);
    }
  }
  for (int i = 0; i < count; i++) TL_TRY(tl_unify_others(call, whole, parts[i], 1 << axis));
  tl_code code = open ? tl_set_dim(call, open, axis, tl_dim_sub(whole->dims[axis], total))
                      : tl_set_dim(call, whole, axis, total);
  if (code == TL_OK) return TL_OK;
  return tl_reject(call, "%d parts that add up to %s do not fit axis %d of %s", count,
                   tl_dim_phrase(total).text, axis, tl_shape_phrase(whole).text);
}

static tl_code concat_shape(tl_call *call) {
  int count = call->num_inputs - 1;
  int axis;
  if (call->in[count]->rank > 1) TL_TRY(tl_set_rank(call, call->in[count], 0));
  TL_TRY(unify_ranks(call, call->out[0], call->in, count));
  TL_TRY(tl_read_axis(call, count, call->out[0]->rank, &axis));
  return axis < 0 ? TL_OK : unify_parts(call, call->out[0], call->in, count, axis);
}

static tl_code concat_eval(tl_call *call) {
  int count = call->num_inputs - 1;
  return copy_parts(call, call->out[0], count, tl_item(call->in[count], 0));
}

/* `whole` is the parts, all of one shape, along a new axis. */
static tl_code unify_stack(tl_call *call, tl_fact *whole, tl_fact **parts, int count,
                           int64_t given) {
  int axis;
  for (int i = 1; i < count; i++) TL_TRY(tl_unify_shape(call, parts[0], parts[i]));
  if (count && tl_has_rank(parts[0])) TL_TRY(tl_set_rank(call, whole, parts[0]->rank + 1));
  if (!tl_has_rank(whole)) return TL_OK;
  TL_TRY(tl_resolve_axis(call, given, whole->rank, &axis));
  TL_TRY(tl_set_dim(call, whole, axis, count));
  for (int i = 0; i < count; i++) TL_TRY(tl_unify_dropped(call, whole, 1 << axis, parts[i]));
  return TL_OK;
}

static tl_code pack_shape(tl_call *call) {
  return unify_stack(call, call->out[0], call->in, call->num_inputs, call->attrs[0].integer);
}

static tl_code pack_eval(tl_call *call) {
  return copy_parts(call, call->out[0], call->num_inputs, call->attrs[0].integer);
}

static tl_code unpack_shape(tl_call *call) {
  return unify_stack(call, call->in[0], call->out, call->num_outputs, call->attrs[0].integer);
}

static tl_code unpack_eval(tl_call *call) {
  return copy_parts(call, call->in[0], call->num_outputs, call->attrs[0].integer);
}

/* The variant of a split is the place of its axis among the inputs. */
enum { SPLIT = 0, SPLIT_V = 2 };

static tl_fact *split_input(const tl_call *call) { return call->in[call->def->variant == SPLIT]; }

static tl_code split_shape(tl_call *call) {
  tl_fact *whole = split_input(call);
  bool equal = call->def->variant == SPLIT;
  int count = call->num_outputs;
  int axis;
  TL_TRY(tl_set_shape(call, call->in[!equal], !equal, &(tl_dim){count}));
  TL_TRY(unify_ranks(call, whole, call->out, count));
  TL_TRY(tl_read_axis(call, call->def->variant, whole->rank, &axis));
  if (axis < 0) return TL_OK;
  bool open = false;
  for (int i = 0; i < count; i++) {
    tl_dim size = equal ? tl_dim_div(whole->dims[axis], count) : tl_item(call->in[1], (size_t)i);
    if (size == -1 && !open) {
      open = true;
    } else {
      TL_TRY(tl_set_dim(call, call->out[i], axis, size));
    }
  }
  return unify_parts(call, whole, call->out, count, axis);
}

static tl_code split_eval(tl_call *call) {
  return copy_parts(call, split_input(call), call->num_outputs,
                    tl_item(call->in[call->def->variant], 0));
}

#define OUTPUT_LIST .outputs = {"output", {TL_T | TL_LIST}}
#define SPLITS                                                                                     \
  OUTPUT_LIST, .attrs = TL_ATTRS({"num_split", TL_ATTR_INT, .counts_outputs = true}),              \
      .shortest_list = 1, .flags = TL_OP_MOVES, .shape = split_shape, .time = tl_time_by_shape,    \
      .eval = split_eval

const tl_op_def tl_joining_ops[] = {
    {
        .name = "ConcatV2",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"values|axis", {TL_T | TL_LIST, TL_U}},
        TL_MOVED_OUTPUT,
        .types = {TL_ANY_T, TL_INDEX_TYPE("Tidx")},
        .list_attr = "N",
        .shortest_list = 2,
        .flags = TL_OP_MOVES,
        .shape = concat_shape,
        .time = tl_time_by_shape,
        .eval = concat_eval,
    },
    {
        .name = "Pack",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"values", {TL_T | TL_LIST}},
        TL_MOVED_OUTPUT,
        .attrs = TL_ATTRS({"axis", TL_ATTR_INT, .optional = true}),
        .types = {TL_ANY_T},
        .list_attr = "N",
        .shortest_list = 1,
        .flags = TL_OP_MOVES,
        .shape = pack_shape,
        .time = tl_time_by_shape,
        .eval = pack_eval,
    },
    {
        .name = "Unpack",
        .inputs = {"value", {TL_T}},
        OUTPUT_LIST,
        .attrs = TL_ATTRS({"axis", TL_ATTR_INT, .optional = true},
                          {"num", TL_ATTR_INT, .counts_outputs = true}),
        .types = {TL_ANY_T},
        .flags = TL_OP_MOVES,
        .shape = unpack_shape,
        .time = tl_time_by_shape,
        .eval = unpack_eval,
    },
    {
        .name = "Split",
        .inputs = {"split_dim|value", {TL_INT32, TL_T}},
        .types = {TL_ANY_T},
        .variant = SPLIT,
        SPLITS,
    },
    {
        .name = "SplitV",
        .inputs = {"value|size_splits|split_dim", {TL_T, TL_U, TL_INT32}},
        .types = {TL_ANY_T, {"Tlen", TL_INDICES | TL_SET(TL_INT8), TL_INT64}},
        .variant = SPLIT_V,
        SPLITS,
    },
    {0},
};
