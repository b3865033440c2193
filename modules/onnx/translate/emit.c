/* Adding ops to the graph, or computing them at once. */
#include <string.h>

#include "base/scratch.h"
#include "onnx/model/reader.h"
#include "ops/elementwise.h"
#include "ops/execute.h"
#include "ops/lookup.h"

/* A folded result may be four times its inputs, as dequantised weights are, and this much more.
 * What is larger is left to a plan, or to each run. */
enum { FOLDING_GROWTH = 4, FOLDING_SLACK_BYTES = 16 << 10 };
enum { LONGEST_NAME = 120 };

tl_attr tl_onnx_string(const char *text) {
  return (tl_attr){TL_ATTR_STRING, (int)strlen(text), .text = text};
}

/* ---- Nodes and edges ---- */

/* The names of tensors are not used, since no node need hold one in the file's order of axes. */
const char *tl_onnx_new_name(tl_onnx_node *node, const char *part) {
  tl_onnx_reader *reader = node->reader;
  tl_text text = tl_text_over(reader->name, sizeof reader->name);
  tl_text_append(&text, node->name, TL_MIN(strlen(node->name), LONGEST_NAME));
  if (part) tl_text_format(&text, "/%s", part);
  size_t stem = text.length;
  while (!text.length || tl_symbol_table_find(&reader->scope->graph->nodes, text.data, NULL)) {
    text.length = stem;
    tl_text_format(&text, "_%d", ++reader->serial);
  }
  return text.data;
}

static tl_node *add_typed(tl_onnx_node *node, const char *type, tl_dtype dtype) {
  tl_graph *graph = node->reader->scope->graph;
  tl_node *added =
      tl_onnx_failed(node) ? NULL : tl_graph_add_node(graph, tl_onnx_new_name(node, type), type);
  if (!tl_onnx_got(node, added) || !added) return NULL;
  /* A value with no dtype is never computed. */
  added->operation.types[0] = dtype ? dtype : TL_FLOAT32;
  return added;
}

tl_onnx_value *tl_onnx_outputs_of(tl_onnx_node *node, tl_node *added, int count) {
  if (tl_onnx_got(node, added) && added->operation.def)
    added->source_type = node->op ? node->op->name : NULL;
  tl_onnx_value *values = tl_onnx_alloc(node, TL_MAX(count, 1), sizeof *values);
  if (!values) return tl_onnx_new_value(node);
  for (int i = 0; i < TL_MAX(count, 1); i++) {
    values[i].fact.rank = TL_UNKNOWN_RANK;
    values[i].home = (tl_onnx_place){node->reader->scope, {added, i}};
  }
  return values;
}

tl_onnx_value *tl_onnx_nth(tl_onnx_node *node, tl_onnx_value *first, int index) {
  return tl_onnx_failed(node) ? tl_onnx_new_value(node) : first + index;
}

tl_onnx_value *tl_onnx_placeholder(tl_onnx_node *node, const tl_fact *fact) {
  tl_onnx_value *value = tl_onnx_outputs_of(node, add_typed(node, "Placeholder", fact->dtype), 1);
  tl_copy_shape(&value->fact, fact);
  value->fails = !fact->dtype;
  return value;
}

/* Branches often make the same of the same weights. */
static tl_tensor *held_already(const tl_graph *graph, tl_tensor *tensor) {
  enum { MOST_COMPARED = 1024 };
  size_t bytes = tl_tensor_bytes(tensor);
  if (bytes < TL_ONNX_LARGE_BYTES) return tensor;
  for (int i = TL_MAX(graph->num_tensors - MOST_COMPARED, 0); i < graph->num_tensors; i++) {
    tl_tensor *held = graph->tensors[i];
    if (tl_fact_admits(held, tensor) && !memcmp(held->data, tensor->data, bytes)) return held;
  }
  return tensor;
}

static tl_edge add_constant(tl_onnx_node *node, tl_tensor *tensor) {
  tensor = held_already(node->reader->graph, tensor);
  tl_node *added = add_typed(node, "Const", tensor->dtype);
  tl_attr value = {TL_ATTR_TENSOR, .tensor = tensor};
  if (added)
    tl_onnx_check(node, tl_graph_set_attr(node->reader->scope->graph, added, "value", &value));
  return (tl_edge){added};
}

static tl_edge capture(tl_onnx_node *node, tl_onnx_value *value) {
  tl_onnx_scope *scope = node->reader->scope;
  if (value->items || !value->home.scope || !scope->outer) {
    tl_onnx_refuse(node, "it takes a sequence where only a tensor is supported");
  }
  tl_onnx_capture *captured = tl_onnx_alloc(node, 1, sizeof *captured);
  if (!captured) return (tl_edge){0};
  *captured = (tl_onnx_capture){value, tl_onnx_placeholder(node, &value->fact), scope->captures};
  scope->captures = captured;
  return captured->inside->home.edge;
}

tl_edge tl_onnx_edge(tl_onnx_node *node, tl_onnx_value *value) {
  const tl_onnx_scope *scope = node->reader->scope;
  value = tl_onnx_made(node, value);
  if (tl_onnx_failed(node)) return (tl_edge){0};
  if (value->home.scope == scope) return value->home.edge;
  if (value->guest.scope == scope) return value->guest.edge;
  tl_edge edge = value->tensor ? add_constant(node, value->tensor) : capture(node, value);
  if (!tl_onnx_failed(node)) {
    *(value->home.scope ? &value->guest : &value->home) = (tl_onnx_place){scope, edge};
  }
  return edge;
}

/* ---- Ops ---- */

typedef struct application {
  tl_onnx_node *node;
  tl_operation operation;
  int num_inputs;
  int num_outputs;
  tl_onnx_value **inputs;
  tl_call *call; /* on facts */
  bool inferred;
} application;

static void set_attributes(application *it, const tl_onnx_setting *settings) {
  tl_onnx_reader *reader = it->node->reader;
  tl_code code = TL_OK;
  for (; code == TL_OK && settings && settings->name; settings++) {
    int index = tl_attr_index(it->operation.def, settings->name);
    code = tl_operation_set(reader->env, &reader->inference->arena, &it->operation, index,
                            settings->value);
  }
  if (code == TL_OK) {
    code = tl_operation_check(reader->env, &it->operation, it->num_inputs, &it->num_outputs);
  }
  tl_onnx_check(it->node, code);
}

/* An op that its rule rejects is added all the same, and fails a run that reaches it. */
static void infer(application *it) {
  tl_onnx_reader *reader = it->node->reader;
  tl_call *call = tl_blank_call(reader->env, &it->operation, it->num_inputs, it->num_outputs);
  if (!tl_onnx_got(it->node, call)) return;
  it->call = call;
  for (int i = 0; i < it->num_inputs; i++) {
    *call->in[i] = it->inputs[i]->fact;
    if (!call->in[i]->dtype) return;
  }
  tl_code code = tl_call_infer(call);
  if (code == TL_OK) code = tl_infer_values(reader->inference, call);
  if (code == TL_RESOURCE_EXHAUSTED) tl_onnx_check(it->node, code);
  it->inferred = code == TL_OK;
  if (it->inferred) memcpy(it->operation.types, call->types, sizeof call->types);
}

/* Whether the op can be run now, and its results are worth their memory. */
static bool is_foldable(const application *it) {
  const tl_op_def *def = it->operation.def;
  if (!it->inferred || def->flags & (TL_OP_IMPURE | TL_OP_GRAPH_ONLY)) return false;
  int64_t read = 0;
  int64_t written = 0;
  for (int i = 0; i < it->num_inputs; i++) {
    if (!it->inputs[i]->tensor) return false;
    read += (int64_t)tl_tensor_bytes(it->inputs[i]->tensor);
  }
  if (def->flags & TL_OP_SHARES) return true;
  for (int i = 0; i < it->num_outputs; i++) {
    tl_dim size = tl_constant_size(it->call->out[i]);
    if (size > TL_LARGEST_DIM) return false;
    written += size * (int64_t)tl_width(it->call->out[i]->dtype);
  }
  int64_t *room = &it->node->reader->folding_room;
  if (written > TL_MIN(read * FOLDING_GROWTH + FOLDING_SLACK_BYTES, *room)) return false;
  *room -= written;
  return true;
}

/* NULL if the kernel rejects its inputs, which is then left for a run to report. */
static tl_onnx_value *fold(const application *it) {
  tl_onnx_node *node = it->node;
  tl_call *call = tl_blank_call(it->call->env, &it->operation, it->num_inputs, it->num_outputs);
  tl_onnx_got(node, call);
  tl_onnx_value *outputs = tl_onnx_alloc(node, it->num_outputs, sizeof *outputs);
  if (!outputs) return NULL;
  for (int i = 0; i < it->num_inputs; i++) call->in[i] = it->inputs[i]->tensor;
  tl_code code = tl_call_execute(call);
  if (code == TL_RESOURCE_EXHAUSTED) tl_onnx_check(node, code);
  if (code != TL_OK) return NULL;
  for (int i = 0; i < it->num_outputs; i++) tl_onnx_hold(node, &outputs[i], call->out[i]);
  return outputs;
}

static void describe_output(const application *it, int index, tl_onnx_value *output) {
  if (it->inferred) output->fact = *it->call->out[index];
  output->fails = !it->inferred;
  output->from_shapes = !(it->operation.def->flags & TL_OP_IMPURE);
  for (int i = 0; i < it->num_inputs; i++) {
    const tl_onnx_value *input = it->inputs[i];
    output->from_shapes &= input->from_shapes || it->operation.def->flags & TL_OP_READS_SHAPES;
    output->fails |= input->fails;
    if (input->culprit) output->culprit = input->culprit;
  }
  output->fact.data = NULL;
}

static tl_onnx_value *add(const application *it) {
  tl_onnx_node *node = it->node;
  tl_onnx_reader *reader = node->reader;
  /* Inference may have worked out a small value from a shape. */
  if (it->inferred && it->num_outputs == 1 && it->call->out[0]->data &&
      tl_dtype_in(it->call->out[0]->dtype, TL_INDICES) &&
      it->call->out[0]->size <= TL_SMALL_VALUE) {
    return tl_onnx_constant(node, tl_tensor_copy(reader->env, it->call->out[0]));
  }
  tl_edge *edges = tl_scratch(reader->env, (uint64_t)it->num_inputs * sizeof *edges);
  for (int i = 0; tl_onnx_got(node, edges) && i < it->num_inputs; i++) {
    edges[i] = tl_onnx_edge(node, it->inputs[i]);
  }
  if (tl_onnx_failed(node)) return NULL;
  const char *name = tl_onnx_new_name(node, it->operation.def->name);
  tl_node *added =
      tl_graph_add_operation(reader->scope->graph, name, &it->operation, it->num_inputs, edges);
  tl_onnx_value *outputs = tl_onnx_outputs_of(node, added, it->num_outputs);
  for (int i = 0; i < it->num_outputs && !tl_onnx_failed(node); i++)
    describe_output(it, i, &outputs[i]);
  return outputs;
}

static bool is_elementwise(const tl_op_def *def) {
  return def->variant & TL_PRIMITIVE_MARK || !strcmp(def->name, "Cast") ||
         !strcmp(def->name, "SelectV2");
}

static tl_onnx_value *apply_def(tl_onnx_node *node, const tl_op_def *def,
                                const tl_onnx_setting *settings, int count,
                                tl_onnx_value *const *inputs) {
  tl_attr attrs[TL_MAX_ATTRS];
  application it = {node, .num_inputs = count};
  it.inputs =
      (tl_onnx_value **)tl_scratch(node->reader->env, (uint64_t)count * sizeof(tl_onnx_value *));
  if (!tl_onnx_got(node, it.inputs)) return NULL;
  for (int i = 0; i < count; i++) it.inputs[i] = inputs[i];
  const tl_onnx_value *order =
      is_elementwise(def) ? tl_onnx_store_alike(node, count, it.inputs) : NULL;
  for (int i = 0; i < count; i++) {
    it.inputs[i] = tl_onnx_made(node, it.inputs[i]);
    if (it.inputs[i]->items) tl_onnx_refuse(node, "it takes a sequence where it needs a tensor");
  }
  if (tl_onnx_failed(node)) return NULL;
  tl_operation_init(&it.operation, def, attrs);
  set_attributes(&it, settings);
  if (tl_onnx_spend(node, it.num_outputs)) infer(&it);
  if (tl_onnx_failed(node)) return NULL;
  tl_onnx_value *result = is_foldable(&it) ? fold(&it) : NULL;
  if (!result && !tl_onnx_failed(node)) result = add(&it);
  return result && order ? tl_onnx_viewed_as(node, result, order, 0) : result;
}

tl_onnx_value *tl_onnx_apply(tl_onnx_node *node, const char *type, const tl_onnx_setting *settings,
                             int count, tl_onnx_value *const *inputs) {
  tl_onnx_reader *reader = node->reader;
  if (!tl_onnx_spend(node, count)) return tl_onnx_new_value(node);
  const tl_op_def *def = tl_op_find(type);
  if (!def) {
    tl_onnx_refuse(node, "it needs %s", type);
    reader->missing = type;
  }
  size_t mark = tl_scratch_mark(reader->env);
  tl_onnx_value *result = def ? apply_def(node, def, settings, count, inputs) : NULL;
  tl_scratch_rewind(reader->env, mark);
  return tl_onnx_failed(node) ? tl_onnx_new_value(node) : result;
}

tl_onnx_value *tl_onnx_unary(tl_onnx_node *node, const char *type, tl_onnx_value *x) {
  return tl_onnx_apply(node, type, NULL, 1, &x);
}

tl_onnx_value *tl_onnx_binary(tl_onnx_node *node, const char *type, tl_onnx_value *a,
                              tl_onnx_value *b) {
  return tl_onnx_apply(node, type, NULL, TL_ONNX_LIST(a, b));
}

tl_onnx_value *tl_onnx_ternary(tl_onnx_node *node, const char *type, tl_onnx_value *a,
                               tl_onnx_value *b, tl_onnx_value *c) {
  return tl_onnx_apply(node, type, NULL, TL_ONNX_LIST(a, b, c));
}
