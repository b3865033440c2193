/* Rewrites that look back from one op. What they bypass is left for pruning. */
#include <string.h>

#include "graph/plan/builder.h"

/* A rewrite's own ops are simplified too, to this depth. */
enum { DEEPEST_REWRITE = 8 };
/* Past this, a second copy of the weights costs more than their slower layout. */
enum { LARGEST_TRANSPOSED_BYTES = 1 << 20 };

/* The op of that name on `a` and a constant vector. */
static tl_code emit_with_vector(tl_builder *builder, const char *name, tl_value *a, int count,
                                const tl_dim *items, tl_value **result) {
  tl_operation operation;
  tl_value *inputs[] = {a, tl_new_integers(builder, count, items)};
  TL_TRY_ALLOC(inputs[1]);
  TL_TRY(tl_new_operation(builder, name, NULL, &operation));
  return tl_emit(builder, &operation, 2, inputs, 1, result);
}

static tl_code reshape(tl_builder *builder, tl_value *value, const tl_fact *like,
                       tl_value **result) {
  return emit_with_vector(builder, "Reshape", value, like->rank, like->dims, result);
}

/* Whether the shape can be written as an int32 constant. */
static bool has_small_shape(const tl_fact *fact) {
  tl_dim size = tl_has_shape(fact) ? tl_fact_size(NULL, fact) : 0;
  return size > 0 && size <= INT32_MAX;
}

/* Its rule has checked the permutation. */
static tl_dim source_axis(const tl_step *transpose, tl_dim axis) {
  tl_dim source = tl_item(&transpose->inputs[1]->fact, (size_t)axis);
  return source < 0 ? source + transpose->outputs[0]->fact.rank : source;
}

static bool moves_only_unit_axes(const tl_step *transpose) {
  const tl_fact *output = &transpose->outputs[0]->fact;
  tl_dim latest = -1;
  for (int axis = 0; axis < output->rank; axis++) {
    if (output->dims[axis] == 1) continue;
    if (source_axis(transpose, axis) < latest) return false;
    latest = source_axis(transpose, axis);
  }
  return tl_has_rank(output);
}

/* Whether an output with as many elements as input 0 has them in the same order. */
static bool keeps_order(const tl_step *step) {
  bool shares = step->operation.def->flags & TL_OP_SHARES;
  /* What is only known at run time is yet to be checked. */
  for (int i = 1; i < step->num_inputs; i++) {
    const tl_fact *fact = &step->inputs[i]->fact;
    if (!fact->data && !(shares && fact->items)) return false;
  }
  if (shares) return true;
  if (tl_step_is(step, "Transpose")) return moves_only_unit_axes(step);
  if (tl_step_is(step, "StridedSlice")) {
    const tl_fact *strides = &step->inputs[3]->fact;
    for (size_t i = 0; i < strides->size; i++) {
      if (tl_item(strides, i) < 0) return false;
    }
    return true;
  }
  return tl_step_among(step, "Cast\0Pad\0PadV2\0MirrorPad\0Slice\0Tile\0BroadcastTo\0Pack\0"
                             "ConcatV2\0");
}

static tl_code avoid_copy(tl_builder *builder, const tl_step *step, tl_value **better) {
  tl_value *input = step->inputs[0];
  const tl_fact *output = &step->outputs[0]->fact;
  bool shares = step->operation.def->flags & TL_OP_SHARES;
  if (input->fact.dtype != output->dtype || !keeps_order(step)) return TL_OK;
  if (tl_same_shape(&input->fact, output)) *better = input;
  bool reshapes = !*better && !shares && has_small_shape(output) && tl_has_shape(&input->fact) &&
                  tl_fact_size(NULL, &input->fact) == tl_fact_size(NULL, output);
  return reshapes ? reshape(builder, input, output, better) : TL_OK;
}

static tl_code join_transposes(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_step *first = step->inputs[0]->producer;
  if (!tl_step_is(first, "Transpose") || !first->inputs[1]->fact.data ||
      !step->inputs[1]->fact.data) {
    return TL_OK;
  }
  int rank = step->outputs[0]->fact.rank;
  tl_dim axes[TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) axes[axis] = source_axis(first, source_axis(step, axis));
  return emit_with_vector(builder, "Transpose", first->inputs[0], rank, axes, better);
}

static tl_code transpose_weights(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_tensor *weights = step->inputs[1]->tensor;
  if (!weights || !tl_attr_named(&step->operation, "transpose_b")->integer ||
      tl_tensor_bytes(weights) > LARGEST_TRANSPOSED_BYTES) {
    return TL_OK;
  }
  tl_operation operation;
  tl_value *inputs[TL_MOST_FUSED_INPUTS];
  memcpy(inputs, step->inputs, (size_t)step->num_inputs * sizeof(tl_value *));
  TL_TRY(emit_with_vector(builder, "Transpose", inputs[1], 2, (tl_dim[]){1, 0}, &inputs[1]));
  TL_TRY(tl_new_operation(builder, step->operation.def->name, &step->operation, &operation));
  tl_attr_named(&operation, "transpose_b")->integer = false;
  return tl_emit(builder, &operation, step->num_inputs, inputs, 1, better);
}

/* A batch of matrices times one matrix is one taller product, which takes a bias and the like. */
static tl_code flatten_batch(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_fact *a = &step->inputs[0]->fact;
  const tl_fact *output = &step->outputs[0]->fact;
  tl_value *inputs[] = {NULL, step->inputs[1]};
  if (inputs[1]->fact.rank != 2 || step->operation.attrs[0].integer || !has_small_shape(a) ||
      !has_small_shape(output) || a->dtype != TL_FLOAT32 || inputs[1]->fact.dtype != TL_FLOAT32 ||
      output->dtype != TL_FLOAT32) {
    return TL_OK;
  }
  tl_operation operation;
  tl_value *product;
  tl_fact matrix = {.rank = 2, .dims = {-1, a->dims[a->rank - 1]}};
  TL_TRY(reshape(builder, step->inputs[0], &matrix, &inputs[0]));
  TL_TRY(tl_new_operation(builder, "MatMul", NULL, &operation));
  tl_attr_named(&operation, "transpose_b")->integer = step->operation.attrs[1].integer;
  TL_TRY(tl_emit(builder, &operation, 2, inputs, 1, &product));
  return reshape(builder, product, output, better);
}

static tl_code rewrite(tl_builder *builder, const tl_step *step, tl_value **better) {
  TL_TRY(avoid_copy(builder, step, better));
  if (*better) return TL_OK;
  if (tl_step_is(step, "Transpose")) return join_transposes(builder, step, better);
  if (tl_step_among(step, TL_PRODUCTS)) return transpose_weights(builder, step, better);
  if (tl_step_among(step, "BatchMatMulV2\0BatchMatMulV3\0")) {
    return flatten_batch(builder, step, better);
  }
  if (tl_step_is(step, "BatchToSpaceND")) return tl_restore_dilation(builder, step, better);
  return tl_step_among(step, TL_CONVOLUTIONS) ? tl_absorb_padding(builder, step, better) : TL_OK;
}

tl_code tl_simplify(tl_builder *builder, const tl_step *step, tl_value **better) {
  if (builder->rewrites == DEEPEST_REWRITE) return TL_OK;
  builder->rewrites++;
  tl_code code = rewrite(builder, step, better);
  builder->rewrites--;
  return code;
}
