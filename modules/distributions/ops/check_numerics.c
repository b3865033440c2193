/* Passes values on, unless one is NaN or infinite. */
#include <string.h>

#include "ops/elementwise.h"

static tl_code check_numerics_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  bool has_nan;
  bool has_infinity;
  TL_TRY(tl_find_element(call, input, TL_PRIMITIVE_IS_NAN, 0, &has_nan));
  TL_TRY(tl_find_element(call, input, TL_PRIMITIVE_IS_INF, 0, &has_infinity));
  if (has_nan || has_infinity) {
    return tl_reject(call, "%s: %s holds %s", call->attrs[0].text, tl_fact_phrase(input).text,
                     has_nan ? "NaN" : "an infinity");
  }
  memmove(call->out[0]->data, input->data, tl_tensor_bytes(input));
  return TL_OK;
}

const tl_op_def tl_check_numerics_ops[] = {
    {
        TL_ELEMENTWISE("CheckNumerics", NONE, TL_FLOATS),
        .role = TL_ROLE_CHECK,
        .inputs = {"tensor", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"message", TL_ATTR_STRING}),
        .shape = tl_shape_like_input,
        .eval = check_numerics_eval,
    },
    {0},
};
