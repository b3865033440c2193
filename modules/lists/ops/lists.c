/* TensorList* treats a list as a value: a write gives a new one, in place when nothing else sees
 * the old. TensorArray* changes the list behind a handle, and a "flow" scalar orders the changes.
 */
#include "graphs/graph/control.h"
#include "lists/list.h"
#include "ops/rules.h"

/* What the op says of an element: its `element_shape` input or attribute, if it has one. */
static tl_code read_element(const tl_call *call, tl_fact *element) {
  tl_list_kind kind = (tl_list_kind)call->def->variant;
  if (kind < TL_ARRAY_NEW) {
    return tl_list_declared(call, kind == TL_LIST_RESERVE ? 0 : call->num_inputs - 1, element);
  }
  *element = (tl_fact){.dtype = call->types[0], .rank = TL_UNKNOWN_RANK};
  if (kind != TL_ARRAY_NEW && kind != TL_ARRAY_GATHER) return TL_OK;
  element->rank = call->attrs[0].count;
  for (int axis = 0; axis < element->rank; axis++) {
    int64_t size = call->attrs[0].integers[axis];
    element->dims[axis] = size < 0 ? TL_UNKNOWN : tl_dim_of(size);
  }
  return TL_OK;
}

static tl_code scalar_outputs(tl_call *call) {
  for (int i = 0; i < call->num_outputs; i++) TL_TRY(tl_set_rank(call, call->out[i], 0));
  return TL_OK;
}

static tl_code read_shape(tl_call *call) {
  tl_list_kind kind = (tl_list_kind)call->def->variant;
  tl_fact *output = call->out[0];
  tl_fact element;
  TL_TRY(read_element(call, &element));
  if (!tl_has_rank(&element)) return TL_OK;
  bool stacked = kind == TL_LIST_STACK || kind == TL_ARRAY_GATHER;
  TL_TRY(tl_list_shape_output(call, &element, stacked));
  if (kind == TL_ARRAY_GATHER) {
    return tl_set_dim(call, output, 0, tl_fact_size(call->in[1]));
  }
  if (!stacked || call->attrs[0].integer < 0) return TL_OK;
  return tl_set_dim(call, output, 0, tl_dim_of(call->attrs[0].integer));
}

/* An index or a length. */
static tl_code read_index(const tl_call *call, int input, int32_t *index) {
  const tl_tensor *given = call->in[input];
  *index = given->size == 1 ? *(const int32_t *)given->data : -1;
  return *index < 0 ? tl_reject(call, "input %d must be one number, 0 or more", input) : TL_OK;
}

/* Row i of `rows` becomes element indices[i], or element i. */
static tl_code share_rows(tl_call *call, tl_list *list, tl_tensor *rows, const tl_tensor *indices) {
  if (!rows->rank || (indices && (indices->rank != 1 || indices->dims[0] != rows->dims[0]))) {
    return tl_reject(call, "%s does not have one row for each element", tl_shape_phrase(rows).text);
  }
  for (size_t i = 0; i < (size_t)rows->dims[0]; i++) {
    int32_t index = indices ? ((const int32_t *)indices->data)[i] : (int32_t)i;
    TL_TRY(tl_list_share(call, list, index, rows, i));
  }
  return TL_OK;
}

static tl_code create_eval(tl_call *call) {
  tl_list_kind kind = (tl_list_kind)call->def->variant;
  tl_fact element;
  tl_list *list;
  int32_t length = 0;
  TL_TRY(read_element(call, &element));
  if (kind != TL_LIST_FROM_TENSOR) TL_TRY(read_index(call, kind == TL_LIST_RESERVE, &length));
  TL_TRY(tl_list_create(call->env, call->out[0], &element, &list));
  list->length = (size_t)length;
  list->grows = kind == TL_LIST_FROM_TENSOR;
  if (kind == TL_ARRAY_NEW) {
    list->grows = call->attrs[1].integer;
    *(float *)call->out[1]->data = 0;
  }
  return kind == TL_LIST_FROM_TENSOR ? share_rows(call, list, call->in[0], NULL) : TL_OK;
}

static tl_code read_eval(tl_call *call) {
  tl_list_kind kind = (tl_list_kind)call->def->variant;
  tl_fact element;
  tl_list *list;
  TL_TRY(tl_list_open(call, call->in[0], &list));
  TL_TRY(read_element(call, &element));
  if (kind == TL_LIST_STACK) {
    int64_t expected = call->attrs[0].integer;
    if (expected >= 0 && (uint64_t)expected != list->length) {
      return tl_reject(call, "the list has %zu elements, not %" PRId64, list->length, expected);
    }
    return tl_list_read(call, list, &element, list->length, NULL, true);
  }
  if (kind != TL_ARRAY_GATHER) TL_TRY(read_index(call, 1, &(int32_t){0}));
  const tl_tensor *indices = call->in[1];
  return tl_list_read(call, list, &element, indices->size, indices->data, kind == TL_ARRAY_GATHER);
}

static tl_code write_eval(tl_call *call) {
  tl_list_kind kind = (tl_list_kind)call->def->variant;
  tl_list *list;
  int32_t index = 0;
  TL_TRY(tl_list_open(call, call->in[0], &list));
  if (kind == TL_LIST_SET) {
    TL_TRY(tl_list_unshare(call->env, call->in[0], &call->out[0], &list));
    list->grows = call->attrs[0].integer;
  } else {
    *(float *)call->out[0]->data = 0;
  }
  if (kind == TL_ARRAY_SCATTER) return share_rows(call, list, call->in[2], call->in[1]);
  TL_TRY(read_index(call, 1, &index));
  return tl_list_write(call, list, index, call->in[2]);
}

static tl_code length_eval(tl_call *call) {
  tl_list *list;
  TL_TRY(tl_list_open(call, call->in[0], &list));
  *(int32_t *)call->out[0]->data = (int32_t)list->length;
  return TL_OK;
}

#define ELEMENT_SHAPE {"element_shape", TL_ATTR_SHAPE, .optional = true}
#define NAMED(op_name, kind) .name = (op_name), .role = TL_ROLE_LIST, .variant = (kind)
#define OP(op_name, kind, dtype_name) NAMED(op_name, kind), .types[0] = {(dtype_name), TL_VALUES}
#define MAKES .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE, .shape = scalar_outputs, .eval = create_eval
#define WRITES(more)                                                                               \
  .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE | (more), .shape = scalar_outputs, .eval = write_eval
#define MEASURES                                                                                   \
  .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE, .shape = scalar_outputs, .eval = length_eval
#define READS                                                                                      \
  .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE | TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY,               \
  .shape = read_shape, .eval = read_eval

const tl_op_def tl_lists_ops[] = {
    {
        OP("TensorListReserve", TL_LIST_RESERVE, "element_dtype"),
        .types[1] = {"shape_type", TL_INDICES},
        .inputs = {"element_shape|num_elements", {TL_U, TL_INT32}},
        .outputs = {"handle", {TL_VARIANT}},
        MAKES,
    },
    {
        OP("TensorListFromTensor", TL_LIST_FROM_TENSOR, "element_dtype"),
        .types[1] = {"shape_type", TL_INDICES},
        .inputs = {"tensor|element_shape", {TL_T, TL_U}},
        .outputs = {"output_handle", {TL_VARIANT}},
        MAKES,
    },
    {
        OP("TensorListGetItem", TL_LIST_GET, "element_dtype"),
        .inputs = {"input_handle|index|element_shape", {TL_VARIANT, TL_INT32, TL_INT32}},
        .outputs = {"item", {TL_T}},
        READS,
    },
    {
        OP("TensorListSetItem", TL_LIST_SET, "element_dtype"),
        .inputs = {"input_handle|index|item", {TL_VARIANT, TL_INT32, TL_T}},
        .outputs = {"output_handle", {TL_VARIANT}},
        .attrs = TL_ATTRS({"resize_if_index_out_of_bounds", TL_ATTR_BOOL, .optional = true}),
        WRITES(TL_OP_OWNS_OUTPUTS),
    },
    {
        OP("TensorListStack", TL_LIST_STACK, "element_dtype"),
        .inputs = {"input_handle|element_shape", {TL_VARIANT, TL_INT32}},
        .outputs = {"tensor", {TL_T}},
        .attrs = TL_ATTRS({"num_elements", TL_ATTR_INT, .optional = true, .number = -1}),
        READS,
    },
    {
        NAMED("TensorListLength", TL_LIST_LENGTH),
        .inputs = {"input_handle", {TL_VARIANT}},
        .outputs = {"length", {TL_INT32}},
        MEASURES,
    },
    {
        OP("TensorArrayV3", TL_ARRAY_NEW, "dtype"),
        .inputs = {"size", {TL_INT32}},
        .outputs = {"handle|flow", {TL_VARIANT, TL_FLOAT32}},
        .attrs = TL_ATTRS(ELEMENT_SHAPE, {"dynamic_size", TL_ATTR_BOOL, .optional = true},
                          {"clear_after_read", TL_ATTR_BOOL, .optional = true, .number = 1},
                          {"identical_element_shapes", TL_ATTR_BOOL, .optional = true}),
        MAKES,
    },
    {
        OP("TensorArrayReadV3", TL_ARRAY_READ, "dtype"),
        .inputs = {"handle|index|flow_in", {TL_VARIANT, TL_INT32, TL_FLOAT32}},
        .outputs = {"value", {TL_T}},
        READS,
    },
    {
        OP("TensorArrayWriteV3", TL_ARRAY_WRITE, "T"),
        .inputs = {"handle|index|value|flow_in", {TL_VARIANT, TL_INT32, TL_T, TL_FLOAT32}},
        .outputs = {"flow_out", {TL_FLOAT32}},
        WRITES(0),
    },
    {
        OP("TensorArrayScatterV3", TL_ARRAY_SCATTER, "T"),
        .inputs = {"handle|indices|value|flow_in", {TL_VARIANT, TL_INT32, TL_T, TL_FLOAT32}},
        .outputs = {"flow_out", {TL_FLOAT32}},
        WRITES(0),
    },
    {
        OP("TensorArrayGatherV3", TL_ARRAY_GATHER, "dtype"),
        .inputs = {"handle|indices|flow_in", {TL_VARIANT, TL_INT32, TL_FLOAT32}},
        .outputs = {"value", {TL_T}},
        .attrs = TL_ATTRS(ELEMENT_SHAPE),
        READS,
    },
    {
        NAMED("TensorArraySizeV3", TL_ARRAY_SIZE),
        .inputs = {"handle|flow_in", {TL_VARIANT, TL_FLOAT32}},
        .outputs = {"size", {TL_INT32}},
        MEASURES,
    },
    {0},
};
