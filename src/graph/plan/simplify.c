/* Rewrites that look back from one op. What they bypass is left for pruning. */
#include <string.h>

#include "graph/plan/builder.h"

/* A rewrite's own ops are simplified too, to this depth. */
enum { DEEPEST_REWRITE = 8 };
/* Past this, a second copy of the weights costs more than their slower layout. */
enum { LARGEST_TRANSPOSED_BYTES = 1 << 20 };

static tl_code transpose_weights(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_tensor *weights = step->inputs[1]->tensor;
  if (!weights || !tl_attr_named(&step->operation, "transpose_b")->integer ||
      tl_tensor_bytes(weights) > LARGEST_TRANSPOSED_BYTES) {
    return TL_OK;
  }
  tl_operation operation;
  tl_value *inputs[TL_MOST_FUSED_INPUTS];
  tl_value *pair[] = {step->inputs[1], tl_new_integers(builder, 2, (int32_t[]){1, 0})};
  TL_TRY_ALLOC(pair[1]);
  memcpy(inputs, step->inputs, (size_t)step->num_inputs * sizeof(tl_value *));
  TL_TRY(tl_new_operation(builder, "Transpose", NULL, &operation));
  TL_TRY(tl_emit(builder, &operation, 2, pair, 1, &inputs[1]));
  TL_TRY(tl_new_operation(builder, step->operation.def->name, &step->operation, &operation));
  tl_attr_named(&operation, "transpose_b")->integer = false;
  return tl_emit(builder, &operation, step->num_inputs, inputs, 1, better);
}

static tl_code rewrite(tl_builder *builder, const tl_step *step, tl_value **better) {
  if (tl_step_among(step, TL_PRODUCTS)) return transpose_weights(builder, step, better);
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
