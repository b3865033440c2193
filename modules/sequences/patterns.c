#include "sequences/patterns.h"

#include <string.h>

#include "kernels/cast.h"
#include "ops/elementwise.h"

static const tl_op_def *def_of(const tl_step *step) {
  return step && !step->rejected ? step->operation.def : NULL;
}

bool tl_step_is(const tl_step *step, const char *op) {
  return def_of(step) && !strcmp(def_of(step)->name, op);
}

bool tl_step_does(const tl_step *step, tl_primitive primitive) {
  return def_of(step) && def_of(step)->variant == (TL_PRIMITIVE_MARK | primitive);
}

tl_list_kind tl_list_step(const tl_step *step) { return tl_list_kind_of(def_of(step)); }

int64_t tl_step_integer(const tl_step *step, const char *attr) {
  return tl_attr_named(&step->operation, attr)->integer;
}

tl_dim tl_only_item(const tl_value *value) {
  const tl_fact *fact = &value->fact;
  bool single = tl_dtype_in(fact->dtype, TL_INDICES) && tl_constant_size(fact) == 1;
  return single ? tl_item(fact, 0) : TL_UNKNOWN;
}

bool tl_is_gather(const tl_step *step) {
  return tl_step_is(step, "Gather") ||
         (tl_step_is(step, "GatherV2") && !tl_step_integer(step, "batch_dims"));
}

int tl_gather_axis(const tl_step *gather) {
  int rank = gather->inputs[0]->fact.rank;
  tl_dim axis = gather->num_inputs == 2 ? 0 : tl_only_item(gather->inputs[2]);
  if (axis < 0) axis += rank;
  return axis >= 0 && axis < rank ? (int)axis : -1;
}

bool tl_takes_start(const tl_step *step) {
  if (!tl_step_is(step, "StridedSlice") || tl_step_integer(step, "shrink_axis_mask") ||
      tl_step_integer(step, "new_axis_mask")) {
    return false;
  }
  const tl_fact *begin = &step->inputs[1]->fact;
  bool starts = begin->data;
  for (size_t i = 0; starts && i < begin->size; i++) {
    starts = !tl_item(begin, i) && tl_item(&step->inputs[3]->fact, i) == 1;
  }
  return starts;
}

bool tl_alike_around(const tl_fact *a, int of_a, const tl_fact *b, int of_b, int axis) {
  bool same = tl_has_rank(a) && a->rank - of_a == b->rank - of_b && axis + of_a <= a->rank;
  for (int i = 0; same && i < a->rank - of_a; i++) {
    tl_dim dim = a->dims[i < axis ? i : i + of_a];
    same = dim != TL_UNKNOWN && dim == b->dims[i < axis ? i : i + of_b];
  }
  return same;
}

tl_value *tl_apply_operation(tl_builder *builder, const tl_operation *operation, int count,
                             tl_value *const *inputs) {
  for (int i = 0; i < count; i++) {
    if (!inputs[i]) return NULL;
  }
  tl_value *output;
  return tl_emit(builder, operation, count, inputs, 1, &output) == TL_OK ? output : NULL;
}

tl_value *tl_apply(tl_builder *builder, const char *op, int count, tl_value *const *inputs) {
  tl_operation operation;
  if (tl_new_operation(builder, op, NULL, &operation) != TL_OK) return NULL;
  return tl_apply_operation(builder, &operation, count, inputs);
}

tl_value *tl_integers(tl_builder *builder, int rank, const tl_dim *dims, const tl_dim *items) {
  tl_tensor *tensor = tl_tensor_create(builder->env, TL_INT32, rank, dims);
  for (size_t i = 0; tensor && i < tensor->size; i++) {
    ((int32_t *)tensor->data)[i] = (int32_t)items[i];
  }
  return tl_new_constant(builder, tensor);
}

tl_value *tl_integer(tl_builder *builder, tl_dim item) {
  return tl_integers(builder, 0, NULL, &item);
}

tl_value *tl_margins(tl_builder *builder, int rank, int axis, tl_dim before, tl_dim after) {
  tl_dim sides[TL_MAX_RANK][2] = {0};
  sides[axis][0] = before;
  sides[axis][1] = after;
  return tl_integers(builder, 2, (tl_dim[]){rank, 2}, sides[0]);
}

tl_value *tl_zeros_like(tl_builder *builder, const tl_fact *fact) {
  tl_tensor *tensor = tl_tensor_create(builder->env, fact->dtype, fact->rank, fact->dims);
  if (tensor) memset(tensor->data, 0, tl_tensor_bytes(tensor));
  return tl_new_constant(builder, tensor);
}

tl_value *tl_scalar(tl_builder *builder, tl_dtype dtype, double number) {
  tl_tensor *tensor = tl_tensor_create(builder->env, dtype, 0, NULL);
  if (tensor) tl_cast(tensor->data, dtype, &number, TL_FLOAT64, 1);
  return tl_new_constant(builder, tensor);
}

tl_value *tl_as_rows(tl_builder *builder, tl_value *value, int rank, const tl_dim *row) {
  tl_dim dims[TL_MAX_RANK + 1] = {-1};
  for (int axis = 0; axis < rank; axis++) dims[axis + 1] = row[axis];
  tl_value *rows;
  return value && tl_emit_reshape(builder, value, rank + 1, dims, &rows) == TL_OK ? rows : NULL;
}

tl_value *tl_move_axis(tl_builder *builder, tl_value *value, int from, int to) {
  if (!value || from == to) return value;
  int rank = value->fact.rank;
  tl_dim order[TL_MAX_RANK];
  for (int axis = 0, next = 0; axis < rank; axis++) {
    if (next == from) next++;
    order[axis] = axis == to ? from : next++;
  }
  tl_value *moved;
  return tl_emit_with_vector(builder, "Transpose", value, rank, order, &moved) == TL_OK ? moved
                                                                                        : NULL;
}
