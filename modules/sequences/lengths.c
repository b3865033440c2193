/* Tensors that are made from the length of time, which a stream does not know. The frames
 * themselves give the same values. */
#include "kernels/cast.h"
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

/* Steps that are looked through, from a range's limit to a Shape. */
enum { DEEPEST = 12 };

/* A constant scalar that is whole and small; else unknown. */
static tl_dim whole_number(const tl_value *value) {
  const tl_fact *fact = &value->fact;
  if (!fact->data || fact->size != 1 || !tl_dtype_in(fact->dtype, TL_REALS)) return TL_UNKNOWN;
  double number;
  tl_cast(&number, TL_FLOAT64, fact->data, fact->dtype, 1);
  bool is_small = number > INT32_MIN && number < INT32_MAX;
  return is_small && number == (double)(tl_dim)number ? (tl_dim)number : TL_UNKNOWN;
}

/* The integer that a range's limit was made of. ONNX's is also raised to the start. */
static const tl_value *integer_behind(const tl_value *limit, tl_dim first) {
  for (;;) {
    const tl_step *step = limit->producer;
    bool raises = tl_step_is(step, "Maximum") && whole_number(step->inputs[1]) == first;
    bool converts =
        tl_step_is(step, "Cast") || tl_step_is(step, "Reshape") || tl_step_is(step, "Squeeze");
    if (!raises && !(converts && tl_dtype_in(limit->fact.dtype, TL_FLOATS))) return limit;
    limit = step->inputs[0];
  }
}

/* The value whose Shape the limit comes from, if it has an axis of that length. */
static tl_value *find_measured(const tl_value *limit, tl_dim length, int *axis) {
  const tl_step *step = limit->producer;
  for (int depth = 0; depth < DEEPEST && step && step->num_inputs; depth++) {
    tl_value *input = step->inputs[step->num_inputs > 1 && tl_is_constant_value(step->inputs[0])];
    for (*axis = 0; tl_step_is(step, "Shape") && *axis < input->fact.rank; ++*axis) {
      if (input->fact.dims[*axis] == length) return input;
    }
    step = input->producer;
  }
  return NULL;
}

static tl_value *cast_to(tl_builder *builder, tl_value *value, tl_dtype dtype) {
  tl_operation cast;
  if (tl_new_operation(builder, "Cast", NULL, &cast) != TL_OK) return NULL;
  cast.types[1] = dtype;
  return tl_apply_operation(builder, &cast, 1, &value);
}

/* 1, 2, ... along an axis of `value`, as an int64 vector. */
static tl_value *count_frames(tl_builder *builder, tl_value *value, int axis) {
  tl_dim count = value->fact.rank - 1;
  tl_dim others[TL_MAX_RANK];
  for (int i = 0; i < count; i++) others[i] = i + (i >= axis);
  tl_value *zeros = cast_to(builder, tl_apply(builder, "ZerosLike", 1, &value), TL_INT64);
  zeros = tl_apply(builder, "Sum", TL_INPUTS(zeros, tl_integers(builder, 1, &count, others)));
  tl_value *ones = tl_apply(builder, "AddV2", TL_INPUTS(zeros, tl_scalar(builder, TL_INT64, 1)));
  return tl_apply(builder, "Cumsum", TL_INPUTS(ones, tl_integer(builder, 0)));
}

/* Position encodings and running means count in floats. Ranges that stay integers are left alone,
 * since the other rewrites read them as indices. */
tl_code tl_find_positions(tl_builder *builder, const tl_step *step, tl_value **better) {
  tl_dtype dtype = step->outputs[0]->fact.dtype;
  const tl_step *range = tl_step_is(step, "Cast") ? step->inputs[0]->producer : step;
  if (!tl_dtype_in(dtype, TL_FLOATS) || !tl_step_is(range, "Range")) return TL_OK;
  tl_dim first = whole_number(range->inputs[0]);
  const tl_value *limit = integer_behind(range->inputs[1], first);
  tl_dim length = tl_dim_sub(tl_only_item(limit), first);
  if (whole_number(range->inputs[2]) != 1 || !tl_is_open(length)) return TL_OK;
  int axis;
  tl_value *measured = find_measured(limit, length, &axis);
  if (!measured || !tl_dtype_in(measured->fact.dtype, TL_REALS)) return TL_OK;
  tl_value *positions = tl_apply(builder, "AddV2",
                                 TL_INPUTS(count_frames(builder, measured, axis),
                                           tl_scalar(builder, TL_INT64, (double)first - 1)));
  *better = cast_to(builder, positions, dtype);
  return *better ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

tl_code tl_find_filled_frames(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_step *shape = step->inputs[0]->producer;
  const tl_fact *output = &step->outputs[0]->fact;
  if (!tl_step_is(shape, "Shape") || tl_has_shape(output) ||
      !tl_dtype_in(output->dtype, TL_REALS) ||
      !tl_dtype_in(shape->inputs[0]->fact.dtype, TL_REALS)) {
    return TL_OK;
  }
  tl_value *zeros =
      cast_to(builder, tl_apply(builder, "ZerosLike", 1, shape->inputs), output->dtype);
  *better = tl_apply(builder, "AddV2", TL_INPUTS(zeros, step->inputs[1]));
  return *better ? TL_OK : TL_RESOURCE_EXHAUSTED;
}
