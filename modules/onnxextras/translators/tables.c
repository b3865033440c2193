#include <string.h>

#include "onnxextras/translators/extras.h"

static const tl_onnx_op *const TABLES[] = {tl_onnx_function_ops, tl_onnx_selection_ops,
                                           tl_onnx_scatter_ops,  tl_onnx_statistic_ops,
                                           tl_onnx_block_ops,    tl_onnx_image_ops,
                                           tl_onnx_signal_ops,   tl_onnx_attention_ops,
                                           tl_onnx_fused_ops,    tl_onnx_quantized_ops,
                                           tl_onnx_product_ops,  tl_onnx_loop_ops,
                                           tl_onnx_sequence_ops, NULL};

tl_graph *tl_onnx_read_in_full(const tl_model *model) { return tl_onnx_read(model, TABLES); }

const char *tl_onnx_op_name_at(int index) {
  for (int common = 0; common < 2; common++) {
    for (const tl_onnx_op *const *table = common ? tl_onnx_common_ops : TABLES; *table; table++) {
      for (const tl_onnx_op *op = *table; op->name; op++) {
        if (common && tl_onnx_find_op(TABLES, op->name)) continue;
        if (!index--) return op->name;
      }
    }
  }
  return NULL;
}
