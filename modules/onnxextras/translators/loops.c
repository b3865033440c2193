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

/* Its shape where that is known, since no trip may show it. */
static tl_onnx_value *element_shape(tl_onnx_node *node, const tl_fact *element) {
  if (!tl_has_shape(element)) return tl_onnx_scalar(node, TL_INT32, -1);
  return tl_onnx_cast(node, tl_onnx_vector(node, element->rank, element->dims), TL_INT32);
}

static tl_onnx_value *list_op(tl_onnx_node *node, const char *type, const tl_fact *element,
                              tl_onnx_value *a, tl_onnx_value *b) {
  tl_dtype dtype = element->dtype ? element->dtype : TL_FLOAT32;
  return tl_onnx_apply(node, type, TL_ONNX_WITH(TL_ONNX_TYPE("element_dtype", dtype)),
                       TL_ONNX_LIST(a, b));
}

typedef struct loop {
  tl_onnx_list variables; /* their first values */
  int num_carried;
  int num_stacked;
  tl_onnx_value **results; /* of the body: the condition, the carried values and the stacked ones */
  tl_onnx_scope *body;
} loop;

static bool write_body(tl_onnx_node *node, loop *it) {
  it->body = tl_onnx_begin_function(node, "body");
  tl_onnx_list arguments = {0};
  for (int i = 0; i < it->variables.count; i++) {
    tl_fact fact = carried_fact(it->variables.items[i]);
    tl_onnx_append(node, &arguments, tl_onnx_parameter(node, &fact));
  }
  int count;
  it->results =
      tl_onnx_translate_subgraph(node, "body", CARRIED + it->num_carried, arguments.items, &count);
  it->num_stacked = count - 1 - it->num_carried;
  if (it->num_stacked < 0) tl_onnx_refuse(node, "its body gives too few outputs");
  if (tl_onnx_failed(node)) return false;
  tl_onnx_return(node, tl_onnx_plus(node, arguments.items[COUNT], 1));
  /* With no condition, the body's is passed over. */
  tl_onnx_return(node, tl_onnx_has_input(node, CONDITION) ? tl_onnx_as_scalar(node, it->results[0])
                                                          : arguments.items[CONDITION]);
  for (int i = 0; i < it->num_carried; i++) {
    int rank = arguments.items[CARRIED + i]->fact.rank;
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
  tl_onnx_list arguments = {0};
  for (int i = 0; i < it->variables.count; i++) {
    tl_fact fact = carried_fact(it->variables.items[i]);
    tl_onnx_append(node, &arguments, tl_onnx_parameter(node, &fact));
  }
  if (tl_onnx_failed(node)) return NULL;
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
    tl_onnx_value *empty =
        list_op(node, "TensorListReserve", &stacked[i]->fact,
                element_shape(node, &stacked[i]->fact), tl_onnx_scalar(node, TL_INT32, 0));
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
    tl_onnx_output(node, i, tl_onnx_described(node, finals, CARRIED + i, &fact));
  }
  for (int i = 0; i < it->num_stacked; i++) {
    const tl_fact *row = &stacked[i]->fact;
    tl_onnx_value *list =
        tl_onnx_described(node, finals, first_list + i, &(tl_fact){.dtype = TL_VARIANT});
    tl_fact stack = tl_onnx_stacked(node, row, TL_UNKNOWN);
    tl_onnx_value *all = list_op(node, "TensorListStack", row, list, element_shape(node, row));
    tl_onnx_output(node, it->num_carried + i, tl_onnx_described(node, all, 0, &stack));
  }
}

/* A sequence exists only while the file is read, so a loop that carries one is written out. */
static void unroll(tl_onnx_node *node, loop *it) {
  tl_onnx_value **arguments = it->variables.items;
  int64_t trips = 0;
  bool known = tl_onnx_items(node, arguments[CARRIED + it->num_carried], 1, &trips) == 1;
  for (int64_t trip = 0; known && trip < trips && !tl_onnx_failed(node); trip++) {
    double goes_on = tl_onnx_sole_element(arguments[CONDITION]);
    known = goes_on == 0 || goes_on == 1;
    if (goes_on != 1) break;
    arguments[COUNT] = tl_onnx_index(node, trip);
    int count;
    tl_onnx_value **results =
        tl_onnx_translate_subgraph(node, "body", CARRIED + it->num_carried, arguments, &count);
    if (count != 1 + it->num_carried) {
      tl_onnx_refuse(node, "it both carries a sequence and stacks values");
      return;
    }
    for (int i = !tl_onnx_has_input(node, CONDITION); i < count; i++)
      arguments[CONDITION + i] = results[i];
  }
  if (!known)
    tl_onnx_refuse(node,
                   "it carries a sequence, and its trips are not known before the model runs");
  for (int i = 0; i < it->num_carried; i++) tl_onnx_output(node, i, arguments[CARRIED + i]);
}

static void translate_loop(tl_onnx_node *node) {
  loop it = {.num_carried = TL_MAX(node->num_inputs - CARRIED, 0)};
  tl_onnx_value *condition = tl_onnx_optional(node, CONDITION);
  tl_onnx_value *trips = tl_onnx_optional(node, COUNT);
  tl_onnx_append(node, &it.variables, tl_onnx_index(node, 0));
  tl_onnx_append(node, &it.variables,
                 condition ? tl_onnx_as_scalar(node, condition) : tl_onnx_scalar(node, TL_BOOL, 1));
  bool has_sequence = false;
  for (int i = 0; i < it.num_carried; i++) {
    tl_onnx_value *first = tl_onnx_input(node, CARRIED + i);
    has_sequence |= first->items != NULL;
    tl_onnx_append(node, &it.variables, first);
  }
  tl_onnx_append(node, &it.variables,
                 trips ? tl_onnx_as_scalar(node, trips) : tl_onnx_index(node, INT64_MAX));
  if (!tl_onnx_failed(node)) (has_sequence ? unroll : run_while)(node, &it);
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
