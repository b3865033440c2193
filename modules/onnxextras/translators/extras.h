/* The ops that fewer models have. Where one of these tables has a common op too, it stands in for
 * that, to add its rarer cases. */
#pragma once

#include "onnx/model/onnx.h"
#include "onnx/translators/translators.h"

extern const tl_onnx_op tl_onnx_function_ops[], tl_onnx_selection_ops[], tl_onnx_scatter_ops[],
    tl_onnx_statistic_ops[], tl_onnx_block_ops[], tl_onnx_image_ops[], tl_onnx_signal_ops[],
    tl_onnx_attention_ops[], tl_onnx_fused_ops[], tl_onnx_quantized_ops[], tl_onnx_product_ops[],
    tl_onnx_loop_ops[], tl_onnx_sequence_ops[];

tl_model_reader tl_onnx_read_in_full;
/* Each op once, and NULL past the last. */
const char *tl_onnx_op_name_at(int index);

#define TL_ONNX_MICROSOFT(name) "com.microsoft." name

void tl_onnx_translate_resize(tl_onnx_node *node);
/* Cuts the last axis to an int64 scalar, or fills it up. */
tl_onnx_value *tl_onnx_with_length(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *length,
                                   tl_onnx_value *filler);
/* ONNX Runtime's Attention, from the queries, keys and values side by side. `mask` and `past`
 * say which of the node's inputs those are. */
void tl_onnx_attend_packed(tl_onnx_node *node, tl_onnx_value *packed, int mask, int past,
                           tl_onnx_value *bias);

/* ---- sequences.c ---- */

/* A sequence as a tensor list, which a loop can carry. */
tl_onnx_value *tl_onnx_as_list(tl_onnx_node *node, tl_onnx_value *sequence);
/* Applies an op whose `element_dtype` is that of `element`. */
tl_onnx_value *tl_onnx_apply_to_list(tl_onnx_node *node, const char *type, const tl_fact *element,
                                     int count, tl_onnx_value *const *inputs);
/* As those ops take it. It is said where it is known, since an empty list cannot show it. */
tl_onnx_value *tl_onnx_element_shape(tl_onnx_node *node, const tl_fact *element);
tl_onnx_value *tl_onnx_stack_list(tl_onnx_node *node, tl_onnx_value *list, const tl_fact *element);

/* ---- quantized.c ---- */

/* Integers that stand for (levels - zero_point) * scale. */
typedef struct tl_onnx_quantized {
  tl_onnx_value *levels, *scale, *zero_point;
} tl_onnx_quantized;

/* From those inputs. With no zero point it is 0, and a `scale` of -1 is 1. */
tl_onnx_quantized tl_onnx_quantized_inputs(tl_onnx_node *node, int levels, int scale,
                                           int zero_point);
/* The same for a result, whose zero point is of `dtype` if there is none. */
tl_onnx_quantized tl_onnx_quantized_result(tl_onnx_node *node, int scale, int zero_point,
                                           tl_dtype dtype);
/* How a QuantizeLinear node quantises. */
tl_onnx_quantized tl_onnx_quantization_of(tl_onnx_node *node);
