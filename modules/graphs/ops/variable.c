/* The descriptors of variables; see graphs/graph/variables.h. */
#include "graphs/graph/variables.h"
#include "ops/rules.h"

/* Its shape may change from run to run. */
static tl_code variable_shape(tl_call *call) {
  return tl_set_dtype(call, call->out[0], call->attrs[0].tensor->dtype);
}

static tl_code read_shape(tl_call *call) { return tl_set_declared_shape(call, &call->attrs[1]); }

#define VARIABLE_FLAGS .flags = (TL_OP_GRAPH_ONLY | TL_OP_IMPURE | TL_OP_OURS)

const tl_op_def tl_variable_ops[] = {
    [TL_VARIABLE] =
        {
            .name = "ModelVariable",
            .outputs = {"value", {TL_MIXED}},
            .attrs = TL_ATTRS({"value", TL_ATTR_TENSOR}),
            VARIABLE_FLAGS,
            .shape = variable_shape,
        },
    [TL_READ_VARIABLE] =
        {
            .name = "ReadVariable",
            .outputs = {"value", {TL_T}},
            .types = {{"dtype", TL_VALUES}},
            .attrs =
                TL_ATTRS({"variable", TL_ATTR_INT}, {"shape", TL_ATTR_SHAPE, .optional = true}),
            VARIABLE_FLAGS,
            .shape = read_shape,
        },
    [TL_ASSIGN_VARIABLE] =
        {
            .name = "AssignVariable",
            .inputs = {"value", {TL_T}},
            .types = {{"dtype", TL_VALUES}},
            .attrs = TL_ATTRS({"variable", TL_ATTR_INT}),
            VARIABLE_FLAGS,
            .shape = tl_shape_by_signature,
        },
    {0},
};
