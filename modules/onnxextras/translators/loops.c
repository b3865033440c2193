/* Loop and Scan. */
#include "onnx/model/reader.h"
#include "onnx/translate/functions.h"
#include "onnxextras/translators/extras.h"

/* The first inputs of a Loop, the first arguments of its body, and the first variables of our
 * While, which has the trip count after the carried values. */
enum { COUNT, CONDITION, CARRIED };

/* The lengths of a carried value may change from trip to trip, and its rank is taken not to. */
static tl_fact carried_fact(const tl_onnx_value *first) {
  tl_fact fact = {.dtype = first->fact.dtype, .rank = first->fact.rank};
  for (int axis = 0; axis < fact.rank; axis++) fact.dims[axis] = TL_UNKNOWN;
  return fact;
}

typedef struct loop {
  tl_onnx_list variables; /* their first values */
  int num_carried;
  int num_stacked;
  tl_onnx_value **results; /* of the body: the condition, the carried values and the stacked ones */
  tl_onnx_scope *body;
} loop;

/* Says of a list what is known of the items of another. */
static tl_onnx_value *with_items_of(tl_onnx_value *list, const tl_onnx_value *other) {
  list->item_dtype = other->item_dtype;
  list->any_item = other->any_item;
  return list;
}

static tl_onnx_list add_parameters(tl_onnx_node *node, const loop *it) {
  tl_onnx_list parameters = {0};
  for (int i = 0; i < it->variables.count; i++) {
    tl_fact fact = carried_fact(it->variables.items[i]);
    tl_onnx_append(node, &parameters,
                   with_items_of(tl_onnx_parameter(node, &fact), it->variables.items[i]));
  }
  return parameters;
}

static bool write_body(tl_onnx_node *node, loop *it) {
  it->body = tl_onnx_begin_function(node, "body");
  tl_onnx_list arguments = add_parameters(node, it);
  int count;
  it->results =
      tl_onnx_translate_subgraph(node, "body", CARRIED + it->num_carried, arguments.items, &count);
  it->num_stacked = count - 1 - it->num_carried;
  if (it->num_stacked < 0) tl_onnx_refuse(node, "its body gives too few outputs");
  if (!arguments.items || tl_onnx_failed(node)) return false;
  tl_onnx_return(node, tl_onnx_plus(node, arguments.items[COUNT], 1));
  /* With no condition, the body's is passed over. */
  tl_onnx_return(node, tl_onnx_has_input(node, CONDITION) ? tl_onnx_as_scalar(node, it->results[0])
                                                          : arguments.items[CONDITION]);
  for (int i = 0; i < it->num_carried; i++) {
    int rank = arguments.items[CARRIED + i]->fact.rank;
    if (it->results[1 + i]->items) it->results[1 + i] = tl_onnx_as_list(node, it->results[1 + i]);
    tl_onnx_return(node,
                   rank < 0 ? it->results[1 + i] : tl_onnx_ranked(node, it->results[1 + i], rank));
  }
  tl_onnx_return(node, arguments.items[CARRIED + it->num_carried]);
  tl_onnx_value *index = tl_onnx_cast(node, arguments.items[COUNT], TL_INT32);
  for (int i = 0; i < it->num_stacked; i++) {
    tl_onnx_value *list = tl_onnx_parameter(node, &(tl_fact){.dtype = TL_VARIANT});
    tl_onnx_return(node,
                   tl_onnx_apply(node, "TensorListSetItem",
                                 TL_ONNX_WITH(TL_ONNX_BOOL("resize_if_index_out_of_bounds", true)),
                                 TL_ONNX_LIST(list, index, it->results[1 + it->num_carried + i])));
  }
  tl_onnx_end_function(node, it->body);
  tl_onnx_accept_captures(node, it->body, it->body, true);
  return !tl_onnx_failed(node);
}

static tl_onnx_scope *write_condition(tl_onnx_node *node, const loop *it) {
  tl_onnx_scope *function = tl_onnx_begin_function(node, "condition");
  tl_onnx_list arguments = add_parameters(node, it);
  if (!arguments.items || tl_onnx_failed(node)) return NULL;
  tl_onnx_value *is_early = tl_onnx_binary(node, "Less", arguments.items[COUNT],
                                           arguments.items[CARRIED + it->num_carried]);
  tl_onnx_return(node, tl_onnx_binary(node, "LogicalAnd", is_early, arguments.items[CONDITION]));
  tl_onnx_end_function(node, function);
  return function;
}

static void run_while(tl_onnx_node *node, loop *it) {
  if (!write_body(node, it)) return;
  int first_list = it->variables.count;
  tl_onnx_value *const *stacked = it->results + 1 + it->num_carried;
  for (int i = 0; i < it->num_stacked; i++) {
    const tl_fact *row = &stacked[i]->fact;
    tl_onnx_value *empty = tl_onnx_apply_to_list(
        node, "TensorListReserve", row,
        TL_ONNX_LIST(tl_onnx_element_shape(node, row), tl_onnx_scalar(node, TL_INT32, 0)));
    tl_onnx_append(node, &it->variables, empty);
  }
  tl_onnx_pass_captures(node, &it->variables, it->body);
  const tl_onnx_setting functions[] = {{"cond", tl_onnx_function_name(write_condition(node, it))},
                                       {"body", tl_onnx_function_name(it->body)},
                                       {0}};
  tl_onnx_value *finals =
      tl_onnx_apply(node, "While", functions, it->variables.count, it->variables.items);
  for (int i = 0; i < it->num_carried && !tl_onnx_failed(node); i++) {
    tl_fact fact = carried_fact(it->variables.items[CARRIED + i]);
    tl_onnx_output(
        node, i,
        with_items_of(tl_onnx_described(node, finals, CARRIED + i, &fact), it->results[1 + i]));
  }
  for (int i = 0; i < it->num_stacked; i++) {
    const tl_fact *row = &stacked[i]->fact;
    tl_onnx_value *list =
        tl_onnx_described(node, finals, first_list + i, &(tl_fact){.dtype = TL_VARIANT});
    tl_onnx_output(node, it->num_carried + i, tl_onnx_stack_list(node, list, row));
  }
}

static void translate_loop(tl_onnx_node *node) {
  loop it = {.num_carried = TL_MAX(node->num_inputs - CARRIED, 0)};
  tl_onnx_value *condition = tl_onnx_optional(node, CONDITION);
  tl_onnx_value *trips = tl_onnx_optional(node, COUNT);
  tl_onnx_append(node, &it.variables, tl_onnx_index(node, 0));
  tl_onnx_append(node, &it.variables,
                 condition ? tl_onnx_as_scalar(node, condition) : tl_onnx_scalar(node, TL_BOOL, 1));
  for (int i = 0; i < it.num_carried; i++) {
    tl_onnx_value *first = tl_onnx_input(node, CARRIED + i);
    tl_onnx_append(node, &it.variables, first->items ? tl_onnx_as_list(node, first) : first);
  }
  tl_onnx_append(node, &it.variables,
                 trips ? tl_onnx_as_scalar(node, trips) : tl_onnx_index(node, INT64_MAX));
  if (!tl_onnx_failed(node)) run_while(node, &it);
}

/* ---- Scan ---- */

static tl_onnx_value **scan_step(tl_onnx_node *node, const void *context, tl_onnx_value **arguments,
                                 int *count) {
  return tl_onnx_translate_subgraph(node, "body", node->num_inputs, arguments, count);
}

/* Item `index` of a list of integers, or 0. */
static int64_t listed(tl_onnx_node *node, const tl_onnx_value *list, int index) {
  double item = list ? tl_onnx_element(list, (size_t)index) : 0;
  if (item >= -TL_MAX_RANK && item < TL_MAX_RANK) return (int64_t)item;
  tl_onnx_refuse(node, "it lacks an axis or a direction for each input and output");
  return 0;
}

static void scan(tl_onnx_node *node) {
  if (node->opset < 9)
    tl_onnx_refuse(node, "the Scan of opset 8, with a batch axis, is not supported");
  int items = tl_onnx_count(node, "num_scan_inputs", 0);
  if (items > node->num_inputs) tl_onnx_refuse(node, "it has too few inputs");
  tl_onnx_scan it = {scan_step, NULL, node->num_inputs - items, items, tl_onnx_inputs(node, 0)};
  const tl_onnx_value *axes = tl_onnx_attribute_value(node, "scan_input_axes");
  const tl_onnx_value *directions = tl_onnx_attribute_value(node, "scan_input_directions");
  for (int i = 0; i < items && !tl_onnx_failed(node); i++) {
    tl_onnx_value **item = &it.arguments[it.num_states + i];
    *item = tl_onnx_move_axis(node, *item, listed(node, axes, i), 0);
    if (listed(node, directions, i)) *item = tl_onnx_reverse(node, *item, 0);
  }
  if (!tl_onnx_run_scan(node, &it)) return;
  for (int i = 0; i < it.num_states; i++) tl_onnx_output(node, i, it.last[i]);
  axes = tl_onnx_attribute_value(node, "scan_output_axes");
  directions = tl_onnx_attribute_value(node, "scan_output_directions");
  for (int i = 0; i < it.num_results - it.num_states; i++) {
    tl_onnx_value *stack = it.stacks[it.num_states + i];
    if (listed(node, directions, i)) stack = tl_onnx_reverse(node, stack, 0);
    tl_onnx_output(node, it.num_states + i,
                   tl_onnx_move_axis(node, stack, 0, listed(node, axes, i)));
  }
}

const tl_onnx_op tl_onnx_loop_ops[] = {{"Loop", translate_loop}, {"Scan", scan}, {0}};
