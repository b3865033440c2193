#include "sequences/rewrites.h"

#include "sequences/patterns.h"

static tl_code simplify(tl_builder *builder, const tl_step *step, tl_value **better) {
  if (tl_list_kind_of(step->operation.def)) return tl_see_through_lists(builder, step, better);
  if (!builder->inference) return TL_OK;
  if (tl_is_gather(step)) {
    bool is_vector = step->inputs[1]->fact.rank == 1;
    return (is_vector ? tl_find_edge_padding : tl_find_framing)(builder, step, better);
  }
  if (tl_step_is(step, "ConcatV2")) return tl_find_joined_padding(builder, step, better);
  if (tl_step_is(step, "ResizeBilinear")) return tl_find_linear_upsampling(builder, step, better);
  if (tl_step_is(step, "Range") || tl_step_is(step, "Cast")) {
    return tl_find_positions(builder, step, better);
  }
  if (tl_step_is(step, "Fill")) return tl_find_filled_frames(builder, step, better);
  if (tl_step_is(step, "Sum")) return tl_find_overlap(builder, step, better);
  return tl_step_is(step, "Pack") ? tl_find_unrolled_map(builder, step, better) : TL_OK;
}

const tl_model_rewrites tl_sequence_rewrites = {tl_raise_loop, tl_hoist_rows, simplify};
