/* The graphs and functions of the file, and the names in them. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnx/model/schema.h"

/* ---- Names ---- */

tl_onnx_name *tl_onnx_own_name(tl_onnx_node *node, tl_onnx_names *names, const char *text) {
  if (!*text || tl_onnx_failed(node)) return NULL;
  tl_onnx_name *name = tl_symbol_table_find(&names->table, text, NULL);
  if (name) return name;
  tl_onnx_reader *reader = node->reader;
  name = tl_symbol_table_add(reader->env, &reader->inference->arena, &names->table, "tensors", text,
                             tl_onnx_alloc(node, 1, sizeof *name));
  if (!tl_onnx_got(node, name)) return NULL;
  name->owner = names;
  return name;
}

tl_onnx_name *tl_onnx_find_name(tl_onnx_node *node, tl_onnx_names *names, const char *text) {
  for (const tl_onnx_names *at = names; at; at = at->outer) {
    tl_onnx_name *name = tl_symbol_table_find(&at->table, text, NULL);
    if (!name || !(name->value || name->constant || name->producer || name->left_out)) continue;
    /* A subgraph's reading makes it a value that others read too. */
    name->uses += at != names;
    return name;
  }
  return tl_onnx_own_name(node, names, text);
}

void tl_onnx_bind(tl_onnx_name *name, tl_onnx_value *value) {
  name->value = value;
  name->is_holder = true;
  tl_onnx_stored(value)->holders++;
}

void tl_onnx_count_read(tl_onnx_reader *reader, tl_onnx_name *name) {
  if (++name->reads != name->uses || !name->is_holder) return;
  tl_onnx_value *stored = tl_onnx_stored(name->value);
  tl_onnx_node *producer = name->constant ? NULL : name->producer;
  bool can_return = name->constant || (producer && producer->op && producer->num_outputs == 1);
  if (!can_return || !stored->tensor || tl_tensor_bytes(stored->tensor) < TL_ONNX_LARGE_BYTES)
    return;
  name->value = NULL;
  name->is_holder = false;
  if (producer) producer->begun = false;
  if (!--stored->holders) tl_onnx_drop(reader, stored);
}

tl_onnx_value *tl_onnx_value_of(tl_onnx_node *node, tl_onnx_name *name) {
  if (name && name->constant && (!name->value || name->value->dropped)) {
    tl_onnx_value *read =
        (name->sparse ? tl_onnx_read_sparse_tensor : tl_onnx_read_tensor)(node, name->constant);
    read = tl_onnx_widened(node, read);
    name->value = tl_onnx_failed(node) ? NULL : read;
    /* It outlasts this node only for others of its own graph, whose readings are counted. */
    if (name->value && name->owner == node->names && name->uses - name->reads > 1)
      tl_onnx_bind(name, read);
  }
  if (name && !name->value && name->producer) tl_onnx_translate(name->producer);
  if (!name || !name->value) {
    tl_onnx_reject(node, "nothing in the model gives '%s' a value before '%s' reads it",
                   name ? name->text : "", node->name);
  }
  return !name || tl_onnx_failed(node) ? tl_onnx_new_value(node) : name->value;
}

static tl_onnx_names *new_names(tl_onnx_node *node) {
  if (node->reader->depth > TL_ONNX_DEEPEST) {
    tl_onnx_reject(node,
                   "subgraphs and functions nest more than %d deep, or a function calls itself",
                   TL_ONNX_DEEPEST);
  }
  tl_onnx_names *names = tl_onnx_alloc(node, 1, sizeof *names);
  if (!names) return NULL;
  names->scope = node->reader->scope;
  names->opset = node->opset;
  return names;
}

/* ---- Graphs ---- */

static void name_constant(tl_onnx_node *node, tl_onnx_names *names, tl_span message, bool sparse) {
  tl_span named =
      sparse ? tl_decode_message(&node->reader->decoder, message, SPARSE_VALUES) : message;
  tl_onnx_name *name = tl_onnx_own_name(node, names, tl_onnx_text_field(node, named, TENSOR_NAME));
  if (!name) return;
  name->constant = message;
  name->sparse = sparse;
}

tl_onnx_names *tl_onnx_open_graph(tl_onnx_node *node, tl_span graph) {
  tl_decoder *decoder = &node->reader->decoder;
  tl_onnx_names *names = new_names(node);
  if (!names) return NULL;
  names->outer = node->names;
  if (node->names) {
    names->call = node->names->call;
    names->function = node->names->function;
  }
  uint32_t tag;
  for (tl_span field;
       tl_onnx_spend(node, 1) && (tag = tl_decode_next(decoder, &graph, 0, &field));) {
    if (tag == GRAPH_INITIALIZER || tag == GRAPH_SPARSE_INITIALIZER) {
      name_constant(node, names, field, tag == GRAPH_SPARSE_INITIALIZER);
    } else if (tag == GRAPH_VALUE_INFO) {
      tl_onnx_name *name =
          tl_onnx_own_name(node, names, tl_onnx_text_field(node, field, VALUE_NAME));
      if (name) name->declared = tl_decode_last(decoder, field, VALUE_TYPE);
    }
  }
  return tl_onnx_failed(node) ? NULL : names;
}

/* Its result may be read as integers, and then it is never made. */
static bool waits_for_reader(const tl_onnx_node *node) {
  return !strcmp(node->type, "DequantizeLinear") ||
         !strcmp(node->type, "com.microsoft.DequantizeLinear");
}

/* The nodes should be in the order that they run, but not every tool that edits a model keeps it.
 */
static void translate_after_sources(tl_onnx_node *node) {
  while (node) {
    if (node->cursor >= node->num_inputs) {
      if (!waits_for_reader(node) && node->cursor++ == node->num_inputs) tl_onnx_translate(node);
      tl_onnx_node *waiter = node->waiter;
      node->waiter = NULL;
      node = waiter;
      continue;
    }
    const tl_onnx_name *name = node->inputs[node->cursor++];
    tl_onnx_node *source = name && name->owner == node->names ? name->producer : NULL;
    if (!source || source->cursor || source->begun) continue;
    source->waiter = node;
    node = source;
  }
}

/* For a GraphProto, or a FunctionProto, which lists its outputs as plain strings. */
static tl_onnx_value **translate_body(tl_onnx_node *node, tl_onnx_names *names, tl_span body,
                                      bool is_function, int *count) {
  tl_decoder *decoder = &node->reader->decoder;
  uint32_t node_tag = is_function ? FUNCTION_NODE : GRAPH_NODE;
  uint32_t output_tag = is_function ? FUNCTION_OUTPUT : GRAPH_OUTPUT;
  tl_onnx_node *first = NULL;
  tl_onnx_node **end = &first;
  tl_span field;
  for (tl_span rest = body; tl_decode_next(decoder, &rest, node_tag, &field); end = &(*end)->next) {
    *end = tl_onnx_read_node(node, names, field);
    if (!*end) break;
  }
  *count = tl_onnx_count_fields(node, body, output_tag);
  tl_onnx_name **outputs = tl_onnx_alloc(node, *count, sizeof(tl_onnx_name *));
  tl_onnx_value **values = tl_onnx_alloc(node, *count, sizeof(tl_onnx_value *));
  for (int i = 0; values && i < *count && tl_decode_next(decoder, &body, output_tag, &field); i++) {
    if (!is_function) field = tl_decode_last(decoder, field, VALUE_NAME);
    outputs[i] = tl_onnx_find_name(node, names, tl_onnx_text_at(node, field));
    if (outputs[i]) outputs[i]->uses++;
  }
  for (tl_onnx_node *at = first; at; at = at->next) translate_after_sources(at);
  for (int i = 0; values && i < *count; i++) values[i] = tl_onnx_value_of(node, outputs[i]);
  if (!tl_onnx_failed(node)) return values;
  *count = 0;
  return NULL;
}

tl_onnx_value **tl_onnx_translate_graph(tl_onnx_node *node, tl_onnx_names *names, tl_span graph,
                                        int *count) {
  return translate_body(node, names, graph, false, count);
}

tl_onnx_value **tl_onnx_translate_subgraph(tl_onnx_node *node, const char *attribute,
                                           int num_arguments, tl_onnx_value *const *arguments,
                                           int *count) {
  tl_span graph = tl_onnx_attribute_message(node, attribute, ATTRIBUTE_GRAPH);
  if (!graph) tl_onnx_refuse(node, "attribute '%s' is missing", attribute);
  tl_onnx_names *names = tl_onnx_open_graph(node, graph);
  int taken = 0;
  tl_span input;
  for (tl_span rest = graph;
       names && tl_decode_next(&node->reader->decoder, &rest, GRAPH_INPUT, &input);) {
    tl_onnx_name *name = tl_onnx_own_name(node, names, tl_onnx_text_field(node, input, VALUE_NAME));
    if (name && name->constant) continue;
    if (name && taken < num_arguments) tl_onnx_bind(name, arguments[taken]);
    taken++;
  }
  if (taken != num_arguments) {
    tl_onnx_refuse(node, "its %s takes %d inputs, not %d", attribute, taken, num_arguments);
  }
  return translate_body(node, names, graph, false, count);
}

/* ---- Functions ---- */

typedef struct function_entry {
  const char *key;
  tl_span message;
} function_entry;

static const char *key_of(tl_onnx_node *node, const char *type, const char *overload) {
  return *overload ? tl_onnx_qualified(node, type, overload) : type;
}

void tl_onnx_read_functions(tl_onnx_node *node, tl_span model) {
  tl_onnx_reader *reader = node->reader;
  for (tl_span message; tl_decode_next(&reader->decoder, &model, MODEL_FUNCTION, &message);) {
    const char *domain = tl_onnx_text_field(node, message, FUNCTION_DOMAIN);
    const char *type =
        tl_onnx_qualified(node, domain, tl_onnx_text_field(node, message, FUNCTION_NAME));
    const char *key = key_of(node, type, tl_onnx_text_field(node, message, FUNCTION_OVERLOAD));
    function_entry *entry = tl_onnx_alloc(node, 1, sizeof *entry);
    if (!entry) return;
    entry->message = message;
    tl_onnx_got(node, tl_symbol_table_add(reader->env, &reader->inference->arena,
                                          &reader->functions, "functions", key, entry));
  }
}

tl_span tl_onnx_function_called(tl_onnx_node *node) {
  const function_entry *entry = tl_symbol_table_find(
      &node->reader->functions, key_of(node, node->type, node->overload), NULL);
  return entry ? entry->message : 0;
}

void tl_onnx_inline(tl_onnx_node *node, tl_span function) {
  tl_onnx_spend_on(node, function);
  tl_onnx_names *names = new_names(node);
  if (!names) return;
  names->call = node;
  names->function = function;
  names->opset = tl_onnx_read_opset(node, function, FUNCTION_OPSET, node->opset);
  tl_span rest = function;
  tl_span input;
  for (int i = 0; tl_decode_next(&node->reader->decoder, &rest, FUNCTION_INPUT, &input); i++) {
    tl_onnx_name *name = tl_onnx_own_name(node, names, tl_onnx_text_at(node, input));
    if (!name || !tl_onnx_spend(node, 1)) continue;
    name->left_out = !tl_onnx_has_input(node, i);
    if (!name->left_out) tl_onnx_bind(name, tl_onnx_input(node, i));
  }
  int count;
  tl_onnx_value **results = translate_body(node, names, function, true, &count);
  for (int i = 0; i < count; i++) tl_onnx_output(node, i, results[i]);
}
