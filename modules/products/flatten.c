#include "products/rewrites.h"

static bool is_filled_float32(const tl_fact *fact) {
  return fact->dtype == TL_FLOAT32 && tl_has_shape(fact) && tl_fact_size(fact) > 0;
}

tl_code tl_flatten_batch(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_builder_calls *calls = builder->calls;
  const tl_fact *batch = &step->inputs[0]->fact;
  const tl_fact *matrix = &step->inputs[1]->fact;
  const tl_fact *output = &step->outputs[0]->fact;
  if (matrix->rank != 2 || tl_attr_named(&step->operation, "adj_x")->integer ||
      !is_filled_float32(batch) || !is_filled_float32(matrix) || !is_filled_float32(output)) {
    return TL_OK;
  }
  tl_value *factors[] = {NULL, step->inputs[1]};
  tl_dim rows[] = {-1, batch->dims[batch->rank - 1]};
  TL_TRY(calls->emit_reshape(builder, step->inputs[0], 2, rows, &factors[0]));
  tl_operation operation;
  TL_TRY(calls->new_operation(builder, "MatMul", NULL, &operation));
  *tl_attr_named(&operation, "transpose_b") = *tl_attr_named(&step->operation, "adj_y");
  tl_value *product;
  TL_TRY(calls->emit(builder, &operation, 2, factors, 1, &product));
  return calls->emit_reshape(builder, product, output->rank, output->dims, better);
}
