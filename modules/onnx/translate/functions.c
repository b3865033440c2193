#include "onnx/translate/functions.h"

#include <string.h>

#include "graphs/graph/control.h"
#include "onnx/model/reader.h"

static const char *numbered(tl_onnx_reader *reader, const char *stem) {
  tl_text text = tl_text_over(reader->name, sizeof reader->name);
  tl_text_format(&text, "%s_%d", stem, ++reader->serial);
  return text.data;
}

tl_onnx_scope *tl_onnx_begin_function(tl_onnx_node *node, const char *stem) {
  tl_onnx_reader *reader = node->reader;
  tl_onnx_scope *scope = tl_onnx_alloc(node, 1, sizeof *scope);
  if (!scope) return NULL;
  *scope =
      (tl_onnx_scope){tl_graph_add_function(reader->graph, numbered(reader, stem)), reader->scope};
  if (!tl_onnx_got(node, scope->graph)) return NULL;
  return reader->scope = scope;
}

static void add_port(tl_onnx_node *node, tl_port_kind kind, tl_onnx_value *value) {
  tl_onnx_reader *reader = node->reader;
  tl_edge edge = tl_onnx_edge(node, value);
  if (tl_onnx_failed(node)) return;
  tl_onnx_check(node,
                tl_graph_add_port(reader->scope->graph, kind, numbered(reader, "port"), edge));
}

tl_onnx_value *tl_onnx_parameter(tl_onnx_node *node, const tl_fact *fact) {
  tl_onnx_value *value = tl_onnx_placeholder(node, fact);
  add_port(node, TL_PORT_INPUT, value);
  return value;
}

void tl_onnx_return(tl_onnx_node *node, tl_onnx_value *value) {
  add_port(node, TL_PORT_OUTPUT, value);
}

void tl_onnx_end_function(tl_onnx_node *node, const tl_onnx_scope *function) {
  if (function) node->reader->scope = function->outer;
}

void tl_onnx_accept_captures(tl_onnx_node *node, tl_onnx_scope *function,
                             const tl_onnx_scope *reader, bool returns) {
  if (tl_onnx_failed(node)) return;
  node->reader->scope = function;
  for (const tl_onnx_capture *it = reader->captures; it; it = it->next) {
    tl_onnx_value *inside =
        function == reader ? it->inside : tl_onnx_placeholder(node, &it->inside->fact);
    add_port(node, TL_PORT_INPUT, inside);
    if (returns) tl_onnx_return(node, inside);
  }
  tl_onnx_end_function(node, function);
}

void tl_onnx_append(tl_onnx_node *node, tl_onnx_list *list, tl_onnx_value *value) {
  /* It is full whenever its count is a power of two. */
  if (!(list->count & (list->count - 1))) {
    tl_onnx_value **larger =
        tl_onnx_alloc(node, 2 * (int64_t)list->count + 1, sizeof(tl_onnx_value *));
    if (!larger) return;
    for (int i = 0; i < list->count; i++) larger[i] = list->items[i];
    list->items = larger;
  }
  list->items[list->count++] = value;
}

void tl_onnx_pass_captures(tl_onnx_node *node, tl_onnx_list *arguments,
                           const tl_onnx_scope *reader) {
  for (const tl_onnx_capture *it = reader ? reader->captures : NULL; it; it = it->next) {
    tl_onnx_append(node, arguments, it->outside);
  }
}

tl_attr tl_onnx_function_name(const tl_onnx_scope *function) {
  tl_attr name = tl_onnx_string(function ? function->graph->name : "");
  name.kind = TL_ATTR_FUNC;
  return name;
}

tl_onnx_value *tl_onnx_described(tl_onnx_node *node, tl_onnx_value *outputs, int index,
                                 const tl_fact *fact) {
  tl_onnx_value *output = tl_onnx_nth(node, outputs, index);
  tl_copy_shape(&output->fact, fact);
  output->fails |= !fact->dtype;
  return output;
}

tl_fact tl_onnx_stacked(tl_onnx_node *node, const tl_fact *row, tl_dim count) {
  tl_fact stack = {{count}, row->dtype, tl_has_rank(row) ? row->rank + 1 : TL_UNKNOWN_RANK};
  memcpy(stack.dims + 1, row->dims, (TL_MAX_RANK - 1) * sizeof(tl_dim));
  if (stack.rank > TL_MAX_RANK) {
    tl_onnx_refuse(node, "it needs more than %d axes", TL_MAX_RANK);
    stack.rank = TL_UNKNOWN_RANK;
  }
  return stack;
}

/* ---- Scans ---- */

static bool make_room(tl_onnx_node *node, tl_onnx_scan *scan) {
  if (scan->num_results < scan->num_states) tl_onnx_refuse(node, "its body gives too few outputs");
  scan->stacks = tl_onnx_alloc(node, scan->num_results + scan->num_states, sizeof(tl_onnx_value *));
  if (scan->stacks) scan->last = scan->stacks + scan->num_results;
  return scan->stacks;
}

static bool run_one_step(tl_onnx_node *node, tl_onnx_scan *scan, tl_onnx_value **arguments) {
  for (int i = 0; i < scan->num_states + scan->num_items; i++) {
    tl_onnx_value *given = scan->arguments[i];
    arguments[i] = i < scan->num_states ? given : tl_onnx_squeeze(node, given, 0);
  }
  tl_onnx_value **results = scan->step(node, scan->context, arguments, &scan->num_results);
  if (!make_room(node, scan)) return false;
  for (int i = 0; i < scan->num_results; i++)
    scan->stacks[i] = tl_onnx_unsqueeze(node, results[i], 0);
  for (int i = 0; i < scan->num_states; i++) scan->last[i] = results[i];
  return !tl_onnx_failed(node);
}

static tl_onnx_value *add_scan(tl_onnx_node *node, const tl_onnx_scan *scan,
                               const tl_onnx_scope *step) {
  tl_onnx_list inputs = {0};
  int count = scan->num_states + scan->num_items;
  for (int i = 0; i < count; i++) {
    tl_onnx_append(node, &inputs, scan->arguments[(i + scan->num_states) % count]);
  }
  tl_onnx_pass_captures(node, &inputs, step);
  tl_edge *edges = tl_onnx_alloc(node, inputs.count, sizeof *edges);
  for (int i = 0; edges && i < inputs.count; i++) edges[i] = tl_onnx_edge(node, inputs.items[i]);
  tl_node *added = NULL;
  if (!tl_onnx_failed(node)) {
    added = tl_graph_add_scan(node->reader->scope->graph, tl_onnx_new_name(node, "Scan"),
                              step->graph, scan->num_items, scan->num_states, inputs.count, edges);
  }
  return tl_onnx_outputs_of(node, added, scan->num_results + scan->num_states);
}

bool tl_onnx_run_scan(tl_onnx_node *node, tl_onnx_scan *scan) {
  int count = scan->num_states + scan->num_items;
  tl_onnx_value **arguments = tl_onnx_alloc(node, count, sizeof(tl_onnx_value *));
  if (!arguments) return false;
  const tl_fact *first_item = &scan->arguments[scan->num_states]->fact;
  tl_dim length = first_item->rank > 0 ? first_item->dims[0] : TL_UNKNOWN;
  if (length == 1) return run_one_step(node, scan, arguments);

  tl_onnx_scope *step = tl_onnx_begin_function(node, "step");
  for (int i = 0; i < count; i++) {
    const tl_fact *given = &scan->arguments[i]->fact;
    tl_fact fact = *given;
    if (i >= scan->num_states && given->rank > 0) tl_set_row_shape(&fact, given);
    arguments[i] = tl_onnx_parameter(node, &fact);
  }
  tl_onnx_value **results = scan->step(node, scan->context, arguments, &scan->num_results);
  for (int i = 0; i < scan->num_results && !tl_onnx_failed(node); i++)
    tl_onnx_return(node, results[i]);
  tl_onnx_end_function(node, step);
  tl_onnx_accept_captures(node, step, step, false);
  if (!make_room(node, scan)) return false;
  tl_onnx_value *outputs = add_scan(node, scan, step);
  for (int i = 0; i < scan->num_results; i++) {
    tl_fact stack = tl_onnx_stacked(node, &results[i]->fact, length);
    scan->stacks[i] = tl_onnx_described(node, outputs, i, &stack);
    if (i >= scan->num_states) continue;
    scan->last[i] = tl_onnx_described(node, outputs, scan->num_results + i, &results[i]->fact);
  }
  return !tl_onnx_failed(node);
}
