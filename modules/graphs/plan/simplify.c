/* Cheaper ways to what a new step computes: copies that change nothing are left out, transposes
 * are joined, and the op's own module has its say. */
#include "graphs/plan/scan.h"

/* What a rewrite adds is looked at again, to this depth. */
enum { DEEPEST_REWRITE = 8 };

/* Its rule has checked the permutation. */
static tl_dim source_axis(const tl_step *transpose, tl_dim axis) {
  tl_dim source = tl_item(&transpose->inputs[1]->fact, (size_t)axis);
  return source < 0 ? source + transpose->outputs[0]->fact.rank : source;
}

static bool is_known_transpose(const tl_step *step) {
  return tl_role_of(step) == TL_ROLE_TRANSPOSE && step->inputs[1]->fact.data &&
         tl_has_rank(&step->inputs[0]->fact);
}

static bool moves_only_unit_axes(const tl_step *transpose) {
  const tl_fact *output = &transpose->outputs[0]->fact;
  tl_dim latest = -1;
  for (int axis = 0; axis < output->rank; axis++) {
    if (output->dims[axis] == 1) continue;
    if (source_axis(transpose, axis) < latest) return false;
    latest = source_axis(transpose, axis);
  }
  return true;
}

static bool are_all_positive(const tl_fact *integers) {
  for (size_t i = 0; i < integers->size; i++) {
    if (tl_item(integers, i) <= 0) return false;
  }
  return true;
}

/* Whether an output with as many elements as input 0 has them in the same order. */
static bool keeps_order(const tl_step *step) {
  /* What is only known at run time is yet to be checked. */
  for (int i = 1; i < step->num_inputs; i++) {
    if (!step->inputs[i]->fact.data) return false;
  }
  switch (tl_role_of(step)) {
  case TL_ROLE_ORDERED_COPY:
  case TL_ROLE_ZERO_PAD: return true;
  case TL_ROLE_STRIDED_COPY: return are_all_positive(&step->inputs[step->num_inputs - 1]->fact);
  case TL_ROLE_TRANSPOSE: return moves_only_unit_axes(step);
  default: return step->operation.def->flags & TL_OP_SHARES;
  }
}

static tl_code avoid_copy(tl_builder *builder, const tl_step *step, tl_value **better) {
  tl_value *input = step->inputs[0];
  const tl_fact *output = &step->outputs[0]->fact;
  if (input->fact.dtype != output->dtype || !tl_has_shape(&input->fact) || !tl_has_shape(output) ||
      !keeps_order(step)) {
    return TL_OK;
  }
  if (tl_same_constant_shape(&input->fact, output)) {
    *better = input;
    return TL_OK;
  }
  bool copies = !(step->operation.def->flags & TL_OP_SHARES);
  tl_dim size = tl_constant_size(output);
  if (!copies || size > TL_LARGEST_DIM || size != tl_constant_size(&input->fact)) return TL_OK;
  return tl_emit_reshape(builder, input, output->rank, output->dims, better);
}

static tl_code join_transposes(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_step *first = step->inputs[0]->producer;
  if (!is_known_transpose(first)) return TL_OK;
  int rank = step->outputs[0]->fact.rank;
  tl_dim axes[TL_MAX_RANK];
  bool cancel = true;
  for (int axis = 0; axis < rank; axis++) {
    axes[axis] = source_axis(first, source_axis(step, axis));
    cancel &= axes[axis] == axis;
  }
  if (!cancel) {
    return tl_emit_with_vector(builder, step->operation.def->name, first->inputs[0], rank, axes,
                               better);
  }
  *better = first->inputs[0];
  return TL_OK;
}

static tl_code try_rewrites(tl_builder *builder, const tl_step *step, tl_value **better) {
  if (is_known_transpose(step)) TL_TRY(join_transposes(builder, step, better));
  /* A stream must see where time goes, even if it is one frame long. It avoids that copy itself. */
  bool moves_time =
      tl_role_of(step) == TL_ROLE_TRANSPOSE && builder->inference && !step->place.loop;
  if (!*better && !moves_time) TL_TRY(avoid_copy(builder, step, better));
  const tl_model_rewrites *loaded = tl_rewrites_of(builder);
  if (!*better && loaded) TL_TRY(loaded->simplify(builder, step, better));
  const tl_op_rewrites *own = step->operation.def->rewrites;
  return !*better && own && own->simplify ? own->simplify(builder, step, better) : TL_OK;
}

tl_code tl_simplify(tl_builder *builder, const tl_step *step, tl_value **output) {
  if (!step->num_inputs || builder->rewrites == DEEPEST_REWRITE) return TL_OK;
  tl_value *better = NULL;
  builder->rewrites++;
  tl_code code = try_rewrites(builder, step, &better);
  builder->rewrites--;
  if (better) *output = better;
  return code;
}
