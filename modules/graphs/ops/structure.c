/* The ops that give a graph its constants, inputs and checks. */
#include <string.h>

#include "graphs/graph/facts.h"
#include "graphs/graph/graph.h"
#include "kernels/cast.h"
#include "ops/timing.h"
#include "tensor/box.h"

static tl_code const_shape(tl_call *call) {
  return tl_fact_impose(call, call->out[0], call->attrs[0].tensor);
}

static tl_code const_eval(tl_call *call) {
  call->out[0] = tl_tensor_retain(call->attrs[0].tensor);
  return TL_OK;
}

tl_code tl_set_declared_shape(tl_call *call, const tl_attr *shape) {
  TL_TRY(tl_set_rank(call, call->out[0], shape->count));
  for (int axis = 0; axis < shape->count; axis++) {
    int64_t dim = shape->integers[axis];
    if (dim >= 0) TL_TRY(tl_set_dim(call, call->out[0], axis, tl_dim_of(dim)));
  }
  return TL_OK;
}

/* `_dims` holds each axis's expression, or nothing. An expression that a caller gives for the same
 * axis takes its place, since the two may use one name in different ways. */
static tl_code placeholder_shape(tl_call *call) {
  tl_fact *fact = call->out[0];
  const tl_attr *dims = &call->attrs[1];
  TL_TRY(tl_set_declared_shape(call, &call->attrs[0]));
  for (int axis = 0, at = 0; call->symbols && axis < fact->rank; axis++) {
    const char *text = at < dims->count ? dims->text + at : "";
    at += (int)strlen(text) + 1;
    tl_dim dim = TL_UNKNOWN;
    if (*text) TL_TRY(tl_dim_parse(call->symbols, text, &dim));
    if (!tl_is_symbolic(fact->dims[axis])) {
      TL_TRY(tl_set_dim(call, fact, axis, dim));
    } else if (*text) {
      tl_dim_equate(fact->dims[axis], dim);
    }
    tl_set_fresh_dim(call, fact, axis);
  }
  return TL_OK;
}

static tl_code placeholder_eval(tl_call *call) { return tl_reject(call, "it must be fed a value"); }

static tl_code ensure_shape(tl_call *call) {
  TL_TRY(tl_set_declared_shape(call, &call->attrs[0]));
  return tl_shape_like_input(call);
}

static tl_code no_op(tl_call *call) { return TL_OK; }

static tl_code assert_shape(tl_call *call) {
  tl_dim holds;
  return tl_read_scalar(call, call->in[0], &holds);
}

static tl_code assert_eval(tl_call *call) {
  if (*(const bool *)call->in[0]->data) return TL_OK;
  size_t most = (size_t)TL_MIN((uint64_t)call->attrs[0].integer, TL_MESSAGE_CAPACITY);
  tl_text text = tl_text_over(call->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "assertion failed:");
  for (int i = 1; i < call->num_inputs; i++) {
    const tl_tensor *data = call->in[i];
    for (size_t k = 0; k < most && k < data->size && data->dtype != TL_VARIANT; k++) {
      const char *element = (char *)data->data + k * tl_width(data->dtype);
      if (data->dtype == TL_STRING) {
        tl_bytes string = tl_box_bytes(*(tl_box *const *)element);
        tl_text_format(&text, " [%.*s]", (int)string.size, string.data);
      } else {
        double value;
        tl_cast(&value, TL_FLOAT64, element, data->dtype, 1);
        tl_text_format(&text, " [%g]", value);
      }
    }
  }
  return call->env->code = TL_INVALID_ARGUMENT;
}

#define GIVES_DTYPE .outputs = {"output", {TL_T}}, .types = {{"dtype", TL_EVERYTHING}}

const tl_op_def tl_structure_ops[] = {
    [TL_CONST] =
        {
            .name = "Const",
            GIVES_DTYPE,
            .attrs = TL_ATTRS({"value", TL_ATTR_TENSOR}),
            .flags = TL_OP_OWNS_OUTPUTS | TL_OP_ALWAYS_RECORDED,
            .shape = const_shape,
            .eval = const_eval,
        },
    [TL_PLACEHOLDER] =
        {
            .name = "Placeholder",
            .role = TL_ROLE_INPUT,
            GIVES_DTYPE,
            .attrs = TL_ATTRS({"shape", TL_ATTR_SHAPE, .optional = true},
                              {"_dims", TL_ATTR_STRINGS, .optional = true}),
            .flags = TL_OP_OWNS_OUTPUTS | TL_OP_IMPURE,
            .shape = placeholder_shape,
            .eval = placeholder_eval,
        },
    [TL_PLACEHOLDER_WITH_DEFAULT] =
        {
            .name = "PlaceholderWithDefault",
            .inputs = {"input", {TL_T}},
            GIVES_DTYPE,
            .attrs = TL_ATTRS({"shape", TL_ATTR_SHAPE, .optional = true}),
            .flags = TL_OP_SHARES | TL_OP_ALWAYS_RECORDED,
            .shape = ensure_shape,
            .time = tl_time_by_shape,
        },
    [TL_NO_OP] = {.name = "NoOp",
                  .role = TL_ROLE_FORWARD,
                  .flags = TL_OP_ALWAYS_RECORDED,
                  .shape = no_op,
                  .eval = no_op},
    [TL_ASSERT] =
        {
            .name = "Assert",
            .inputs = {"condition|data", {TL_BOOL, TL_MIXED | TL_LIST}},
            .attrs = TL_ATTRS({"summarize", TL_ATTR_INT, .optional = true, .number = 3}),
            .list_attr = "T",
            .flags = TL_OP_IMPURE,
            .shape = assert_shape,
            .eval = assert_eval,
        },
    {
        .name = "EnsureShape",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_ATTRS({"shape", TL_ATTR_SHAPE}),
        .types = {{"T", TL_EVERYTHING}},
        .flags = TL_OP_SHARES | TL_OP_ALWAYS_RECORDED,
        .shape = ensure_shape,
        .time = tl_time_by_shape,
    },
    {0},
};
