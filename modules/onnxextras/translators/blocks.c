/* Ops that move blocks of pixels. */
#include "onnxextras/translators/extras.h"

static tl_onnx_value *move_blocks(tl_onnx_node *node, tl_onnx_value *x, int size) {
  tl_onnx_value *y = tl_onnx_apply(node, node->type, TL_ONNX_WITH(TL_ONNX_INT("block_size", size)),
                                   TL_ONNX_LIST(tl_onnx_permute(node, x, "0231")));
  return tl_onnx_permute(node, y, "0312");
}

static void space_to_depth(tl_onnx_node *node) {
  tl_onnx_result(node,
                 move_blocks(node, tl_onnx_input(node, 0), tl_onnx_count(node, "blocksize", 0)));
}

static void depth_to_space(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_ranked(node, tl_onnx_input(node, 0), 4);
  int size = tl_onnx_count(node, "blocksize", 0);
  if (!tl_onnx_choice(node, "mode", "DCR|CRD")) {
    tl_onnx_result(node, move_blocks(node, x, size));
    return;
  }
  /* From [n, c, i, j, h, w] to [n, h, i, w, j, c]. */
  x = tl_onnx_split_axis(node, tl_onnx_split_axis(node, x, 1, -1, size), 1, -1, size);
  x = tl_onnx_made(node, tl_onnx_permute(node, x, "042531"));
  tl_onnx_result(
      node, tl_onnx_permute(node, tl_onnx_merge_axes(node, tl_onnx_merge_axes(node, x, 3, 2), 1, 2),
                            "0312"));
}

static void center_crop_pad(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *given = tl_onnx_attribute_value(node, "axes");
  int64_t axes[TL_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
  int count = given ? tl_onnx_items(node, given, TL_MAX_RANK, axes) : tl_onnx_rank(node, x);
  tl_onnx_value *margins[2 * TL_MAX_RANK];
  int rank = tl_onnx_rank(node, x);
  for (int side = 0; side < 2 * rank; side++) margins[side] = tl_onnx_index(node, 0);
  for (int i = 0; i < count; i++) {
    int axis = tl_onnx_axis(node, x, axes[i]);
    tl_onnx_value *wanted =
        tl_onnx_cast(node, tl_onnx_pick(node, tl_onnx_input(node, 1), 0, i), TL_INT64);
    tl_onnx_value *more = tl_onnx_sub(node, wanted, tl_onnx_length(node, x, axis));
    tl_onnx_value *begin = tl_onnx_against(
        node, "FloorDiv", tl_onnx_unary(node, "Relu", tl_onnx_unary(node, "Neg", more)), 2);
    x = tl_onnx_slice_by(node, x, axis, begin, tl_onnx_add(node, begin, wanted), NULL);
    more = tl_onnx_unary(node, "Relu", more);
    margins[2 * axis] = tl_onnx_against(node, "FloorDiv", more, 2);
    margins[2 * axis + 1] = tl_onnx_sub(node, more, margins[2 * axis]);
  }
  tl_onnx_value *paddings =
      tl_onnx_reshape_to(node, tl_onnx_pack(node, 2 * rank, margins), 2, (int64_t[]){rank, 2});
  tl_onnx_result(node, tl_onnx_binary(node, "Pad", x, paddings));
}

const tl_onnx_op tl_onnx_block_ops[] = {{"SpaceToDepth", space_to_depth},
                                        {"DepthToSpace", depth_to_space},
                                        {"CenterCropPad", center_crop_pad},
                                        {0}};
