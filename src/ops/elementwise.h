/* What the elementwise families share. */
#pragma once

#include "kernels/elementwise/expression.h"
#include "ops/timing.h"

/* An elementwise op's `variant` is its tl_primitive with this bit, which no other op has. */
enum { TL_PRIMITIVE_MARK = 1 << 15 };

static inline tl_primitive tl_primitive_of(const tl_op_def *def) {
  return def->variant & ~TL_PRIMITIVE_MARK;
}

/* The output is the broadcast of the inputs. */
tl_code tl_broadcast_shape(tl_call *call);
/* Applies the op's primitive to its inputs. */
tl_code tl_elementwise_eval(tl_call *call);

int tl_expression_tensor(tl_expression *expression, const tl_tensor *tensor);
/* A vector that runs along `axis` of a shape of `rank`. `dims` is room that the expression borrows.
 */
int tl_expression_vector(tl_expression *expression, tl_dtype dtype, const void *data,
                         const tl_tensor *whole, int axis, tl_dim *dims);
/* Computes the expression's last term into `out`, in the shape of `like`. */
void tl_expression_eval(const tl_call *call, const tl_expression *expression, void *out,
                        const tl_tensor *like);
/* The boxes of a string tensor, broadcast to the output's shape in scratch. NULL when out of
 * memory. */
void *tl_broadcast_boxes(const tl_call *call, const tl_tensor *strings);
/* Sets `*found` if the comparison `primitive` of any element with `value` is true; a test such as
 * TL_PRIMITIVE_IS_NAN ignores the value. */
tl_code tl_find_element(const tl_call *call, const tl_tensor *tensor, tl_primitive primitive,
                        double value, bool *found);

#define TL_ELEMENTWISE(op_name, primitive, dtypes)                                                 \
  .name = (op_name), .types[0] = {"T", dtypes},                                                    \
  .variant = TL_PRIMITIVE_MARK | TL_PRIMITIVE_##primitive, .flags = TL_OP_IN_PLACE,                \
  .time = tl_time_by_shape
#define TL_UNARY_OP(op_name, primitive, dtypes)                                                    \
  {TL_ELEMENTWISE(op_name, primitive, dtypes), .inputs = {"x", {TL_T}}, .outputs = {"y", {TL_T}},  \
   .shape = tl_shape_like_input, .eval = tl_elementwise_eval}
#define TL_BINARY(op_name, primitive, dtypes)                                                      \
  TL_ELEMENTWISE(op_name, primitive, dtypes), .inputs = {"x|y", {TL_T, TL_T}},                     \
      .outputs = {"z", {TL_T}}, .shape = tl_broadcast_shape
#define TL_BINARY_OP(op_name, primitive, dtypes)                                                   \
  {TL_BINARY(op_name, primitive, dtypes), .eval = tl_elementwise_eval}
