/* Ops that grow a list, or read and write several of its elements. Those that every recurrent model
 * needs are in lists.c. */
#include <string.h>

#include "lists/list.h"
#include "ops/eval.h"

/* ---- Writing ---- */

static tl_code list_shape(tl_call *call) { return tl_set_rank(call, call->out[0], 0); }

static tl_code create(tl_call *call, int shape_input, tl_list **list) {
  tl_fact element;
  TL_TRY(tl_list_declared(call, shape_input, &element));
  TL_TRY(tl_list_create(call->env, call->out[0], &element, list));
  (*list)->grows = true;
  return TL_OK;
}

/* Makes output 0 a list with the elements of input 0, which may be changed. */
static tl_code take_over(tl_call *call, tl_list **list) {
  TL_TRY(tl_list_open(call, call->in[0], list));
  TL_TRY(tl_list_unshare(call->env, call->in[0], &call->out[0], list));
  (*list)->grows = true;
  return TL_OK;
}

static tl_code empty_eval(tl_call *call) { return create(call, 0, &(tl_list *){NULL}); }

static tl_code push_eval(tl_call *call) {
  tl_list *list;
  TL_TRY(take_over(call, &list));
  return tl_list_write(call, list, (int32_t)list->length, call->in[1]);
}

/* Row i of the input `first` becomes the element that item i of the next names. */
static tl_code scatter(tl_call *call, tl_list *list, int first) {
  const tl_tensor *rows = call->in[first];
  const tl_tensor *indices = call->in[first + 1];
  if (!rows->rank || indices->rank != 1 || indices->dims[0] != rows->dims[0]) {
    return tl_reject(call, "%s does not have one row for each index", tl_shape_phrase(rows).text);
  }
  tl_tensor *block = tl_tensor_copy(call->env, rows);
  TL_TRY_ALLOC(block);
  tl_code code = TL_OK;
  for (size_t i = 0; code == TL_OK && i < indices->size; i++) {
    code = tl_list_share(call, list, ((const int32_t *)indices->data)[i], block, i);
  }
  tl_tensor_release(call->env, block);
  return code;
}

static tl_code scatter_into_eval(tl_call *call) {
  tl_list *list;
  TL_TRY(take_over(call, &list));
  return scatter(call, list, 1);
}

static tl_code scatter_eval(tl_call *call) {
  tl_list *list;
  TL_TRY(create(call, 2, &list));
  list->length = (size_t)TL_MAX(*(const int32_t *)call->in[3]->data, 0);
  return scatter(call, list, 0);
}

/* ---- Reading ---- */

static tl_code gather_shape(tl_call *call) {
  tl_fact element;
  TL_TRY(tl_list_declared(call, 2, &element));
  if (!tl_has_rank(&element)) return TL_OK;
  TL_TRY(tl_list_shape_output(call, &element, true));
  return tl_set_dim(call, call->out[0], 0, tl_fact_size(call->in[1]));
}

static tl_code gather_eval(tl_call *call) {
  tl_fact element;
  tl_list *list;
  TL_TRY(tl_list_open(call, call->in[0], &list));
  TL_TRY(tl_list_declared(call, 2, &element));
  return tl_list_read(call, list, &element, call->in[1]->size, call->in[1]->data, true);
}

/* Gives the shape of them all, joined along their first axis, and stores the length of each. */
static tl_code measure(const tl_call *call, const tl_list *list, tl_fact *joined,
                       int64_t *lengths) {
  tl_dim total = 0;
  for (size_t i = 0; i < list->length; i++) {
    const tl_tensor *block = i < list->num_elements ? list->elements[i].block : NULL;
    if (!block || block->rank < 2)
      return tl_reject(call, "element %zu is a scalar, or was never written", i);
    tl_fact element = {.rank = block->rank - 1};
    memcpy(element.dims + 1, block->dims + 2, (size_t)(element.rank - 1) * sizeof(tl_dim));
    TL_TRY(tl_set_shape(call, joined, element.rank, element.dims));
    total += lengths[i] = block->dims[1];
  }
  if (!tl_has_rank(joined)) joined->rank = 1;
  joined->dims[0] = total;
  return tl_has_shape(joined)
             ? TL_OK
             : tl_reject(call, "the list is empty, and the shape of its elements is unknown");
}

static tl_code concat_eval(tl_call *call) {
  tl_list *list;
  TL_TRY(tl_list_open(call, call->in[0], &list));
  TL_TRY(tl_create_output(call, 1, TL_INT64, 1, &(tl_dim){(tl_dim)list->length}));
  tl_fact joined = list->element;
  if (joined.rank < 1) joined.rank = TL_UNKNOWN_RANK;
  joined.dims[0] = 0;
  TL_TRY(measure(call, list, &joined, call->out[1]->data));
  TL_TRY(tl_create_output(call, 0, list->element.dtype, joined.rank, joined.dims));
  char *out = call->out[0]->data;
  for (size_t i = 0; i < list->length; i++) {
    const tl_tensor *block = list->elements[i].block;
    size_t bytes = tl_tensor_bytes(block) / (size_t)block->dims[0];
    memcpy(out, (const char *)block->data + list->elements[i].row * bytes, bytes);
    out += bytes;
  }
  return TL_OK;
}

#define LIST_OP(op_name, more) .name = (op_name), .flags = TL_OP_GRAPH_ONLY | TL_OP_IMPURE | (more)
#define ELEMENT_TYPE .types[0] = {"element_dtype", TL_VALUES}
#define SHAPE_TYPE .types[1] = {"shape_type", TL_INDICES}
#define GIVES_LIST(output) .outputs = {(output), {TL_VARIANT}}, ELEMENT_TYPE, .shape = list_shape
#define JOINS .shape_signature = "-> * [?]", .shape = tl_shape_by_signature, .eval = concat_eval

const tl_op_def tl_list_editing_ops[] = {
    {
        LIST_OP("EmptyTensorList", 0),
        .inputs = {"element_shape|max_num_elements", {TL_U, TL_INT32}},
        GIVES_LIST("handle"),
        SHAPE_TYPE,
        .eval = empty_eval,
    },
    {
        LIST_OP("TensorListPushBack", TL_OP_OWNS_OUTPUTS),
        .inputs = {"input_handle|tensor", {TL_VARIANT, TL_T}},
        GIVES_LIST("output_handle"),
        .eval = push_eval,
    },
    {
        LIST_OP("TensorListScatterV2", 0),
        .inputs = {"tensor|indices|element_shape|num_elements", {TL_T, TL_INT32, TL_U, TL_INT32}},
        GIVES_LIST("output_handle"),
        SHAPE_TYPE,
        .shape_signature = "* * * []",
        .eval = scatter_eval,
    },
    {
        LIST_OP("TensorListScatterIntoExistingList", TL_OP_OWNS_OUTPUTS),
        .inputs = {"input_handle|tensor|indices", {TL_VARIANT, TL_T, TL_INT32}},
        GIVES_LIST("output_handle"),
        .eval = scatter_into_eval,
    },
    {
        LIST_OP("TensorListGather", TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY),
        .inputs = {"input_handle|indices|element_shape", {TL_VARIANT, TL_INT32, TL_INT32}},
        .outputs = {"values", {TL_T}},
        ELEMENT_TYPE,
        .shape = gather_shape,
        .eval = gather_eval,
    },
    {
        LIST_OP("TensorListConcatV2", TL_OP_SIZED_BY_DATA),
        .inputs = {"input_handle|element_shape|leading_dims", {TL_VARIANT, TL_U, TL_INT64}},
        .outputs = {"tensor|lengths", {TL_T, TL_INT64}},
        ELEMENT_TYPE,
        SHAPE_TYPE,
        JOINS,
    },
    {
        LIST_OP("TensorArrayConcatV3", TL_OP_SIZED_BY_DATA),
        .inputs = {"handle|flow_in", {TL_VARIANT, TL_FLOAT32}},
        .outputs = {"value|lengths", {TL_T, TL_INT64}},
        .types = {{"dtype", TL_VALUES}},
        JOINS,
    },
    {0},
};
