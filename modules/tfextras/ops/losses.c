/* What losses are made of: products and quotients in which a zero wins over NaN and infinity, and
 * half a sum of squares. */
#include "kernels/cast.h"
#include "ops/elementwise.h"
#include "ops/reducing.h"

enum { MUL_NO_NAN, X_DIV_Y, X_LOG_Y, X_LOG1P_Y };

static tl_code guarded_eval(tl_call *call) {
  int variant = call->def->variant;
  tl_expression e;
  tl_expression_init(&e);
  int x = tl_expression_tensor(&e, call->in[0]);
  int y = tl_expression_tensor(&e, call->in[1]);
  int zero = tl_expression_constant(&e, call->types[0], 0);
  int vanishes =
      tl_expression_apply(&e, TL_PRIMITIVE_EQUAL, variant == MUL_NO_NAN ? y : x, zero, 0);
  if (variant >= X_LOG_Y)
    y = tl_expression_apply(&e, variant == X_LOG_Y ? TL_PRIMITIVE_LOG : TL_PRIMITIVE_LOG1P, y, 0,
                            0);
  int plain =
      tl_expression_apply(&e, variant == X_DIV_Y ? TL_PRIMITIVE_DIV : TL_PRIMITIVE_MUL, x, y, 0);
  tl_expression_apply(&e, TL_PRIMITIVE_SELECT, vanishes, zero, plain);
  tl_expression_eval(call, &e, call->out[0]->data, call->out[0]);
  return TL_OK;
}

static tl_code l2_loss_eval(tl_call *call) {
  tl_tensor squares = *call->in[0];
  squares.dtype = tl_wide_dtype(squares.dtype);
  squares.data = tl_copy_as(call, call->in[0], squares.dtype);
  TL_TRY_ALLOC(squares.data);
  if (squares.size) {
    tl_elementwise_binary(TL_PRIMITIVE_MUL, squares.dtype, squares.data, squares.data, squares.data,
                          squares.size);
  }
  double sum[2] = {0};
  TL_TRY(tl_reduce_axes(call, &squares, TL_REDUCE_SUM, (1 << squares.rank) - 1, sum, TL_FLOAT64));
  sum[0] /= 2;
  tl_cast(call->out[0]->data, call->types[0], sum, TL_FLOAT64, 1);
  return TL_OK;
}

#define GUARDED(op_name, which, dtypes)                                                            \
  {.name = (op_name),                                                                              \
   .inputs = {"x|y", {TL_T, TL_T}},                                                                \
   .outputs = {"z", {TL_T}},                                                                       \
   .types = {{"T", (dtypes)}},                                                                     \
   .variant = (which),                                                                             \
   .shape = tl_broadcast_shape,                                                                    \
   .time = tl_time_by_shape,                                                                       \
   .eval = guarded_eval}

const tl_op_def tl_losses_ops[] = {
    GUARDED("MulNoNan", MUL_NO_NAN, TL_INEXACT),
    GUARDED("Xdivy", X_DIV_Y, TL_INEXACT),
    GUARDED("Xlogy", X_LOG_Y, TL_FLOATS),
    GUARDED("Xlog1py", X_LOG1P_Y, TL_FLOATS),
    {
        .name = "L2Loss",
        .inputs = {"t", {TL_T}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_FLOATS}},
        .shape_signature = "-> []",
        .shape = tl_shape_by_signature,
        .eval = l2_loss_eval,
    },
    {0},
};
