/* A list that holds the rows of one tensor need not be made, to be stacked or measured. */
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

tl_value *tl_rows_in_list(const tl_value *list) {
  const tl_step *step = list->producer;
  bool made = tl_list_step(step) == TL_LIST_FROM_TENSOR && step->inputs[0]->fact.rank > 0;
  return made ? step->inputs[0] : NULL;
}

tl_value *tl_rows_in_array(const tl_value *handle, const tl_value *flow) {
  const tl_step *array = handle->producer;
  const tl_step *scatter = flow->producer;
  if (tl_list_step(array) != TL_ARRAY_NEW || tl_list_step(scatter) != TL_ARRAY_SCATTER ||
      scatter->inputs[0] != handle || scatter->inputs[3] != array->outputs[1]) {
    return NULL;
  }
  tl_value *rows = scatter->inputs[2];
  tl_dim length = tl_only_item(array->inputs[0]);
  bool fills = rows->fact.rank > 0 && rows->fact.dims[0] == length &&
               rows->fact.dtype == array->operation.types[0] &&
               tl_counts_up_to(scatter->inputs[1], length);
  return fills ? rows : NULL;
}

/* Whether the rows are all that the graph says of the output. */
static bool agrees(const tl_fact *output, const tl_fact *rows) {
  bool same = output->dtype == rows->dtype && (!tl_has_rank(output) || output->rank == rows->rank);
  for (int axis = 0; same && axis < output->rank; axis++) {
    same = output->dims[axis] == TL_UNKNOWN || output->dims[axis] == rows->dims[axis];
  }
  return same;
}

tl_code tl_see_through_lists(tl_builder *builder, const tl_step *step, tl_value **better) {
  tl_value *const *inputs = step->inputs;
  tl_list_kind kind = tl_list_step(step);
  tl_value *rows = NULL;
  if (kind == TL_ARRAY_SIZE && tl_rows_in_array(inputs[0], inputs[1])) {
    tl_value *size = inputs[0]->producer->inputs[0];
    if (!size->fact.rank) *better = size;
  } else if (kind == TL_LIST_STACK) {
    rows = tl_rows_in_list(inputs[0]);
  } else if (kind == TL_ARRAY_GATHER) {
    rows = tl_rows_in_array(inputs[0], inputs[2]);
    if (rows && !tl_counts_up_to(inputs[1], rows->fact.dims[0])) rows = NULL;
  }
  if (rows && agrees(&step->outputs[0]->fact, &rows->fact)) *better = rows;
  return TL_OK;
}
