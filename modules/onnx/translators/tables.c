#include <string.h>

#include "onnx/translators/translators.h"

const tl_onnx_op *const tl_onnx_common_ops[] = {tl_onnx_elementwise_ops, tl_onnx_shape_ops,
                                                tl_onnx_indexing_ops,    tl_onnx_reduction_ops,
                                                tl_onnx_layer_ops,       tl_onnx_convolution_ops,
                                                tl_onnx_pooling_ops,     tl_onnx_recurrent_ops,
                                                tl_onnx_branch_ops,      NULL};

const tl_onnx_op *tl_onnx_find_op(const tl_onnx_op *const *tables, const char *type) {
  for (; tables && *tables; tables++) {
    for (const tl_onnx_op *op = *tables; op->name; op++) {
      if (*op->name == *type && !strcmp(op->name, type)) return op;
    }
  }
  return NULL;
}
