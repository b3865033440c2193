/* Writes a graph as a GraphDef that TensorFlow can import. */
#include <string.h>

#include "formats/graphdef.h"
#include "formats/writer.h"
#include "ops/attrs.h"

static void append(tl_writer *writer, const char *text) {
  tl_encode_raw(&writer->encoder, text, strlen(text));
}

static void append_number(tl_writer *writer, const char *prefix, int number) {
  char digits[16];
  tl_text text = tl_text_over(digits, sizeof digits);
  tl_text_format(&text, "%d", number);
  append(writer, prefix);
  append(writer, digits);
}

static bool suits_tensorflow(const char *name) {
  for (const char *at = name; *at; at++) {
    bool starts = (*at >= '0' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z');
    if (!starts && *at != '.' && (at == name || (*at != '_' && *at != '-' && *at != '/'))) {
      return false;
    }
  }
  return *name;
}

/* A node whose name TensorFlow would refuse goes by its number. The signature keeps any name. */
static void append_name(tl_writer *writer, int32_t index) {
  const char *name = writer->graph->nodes[index].name;
  if (suits_tensorflow(name)) {
    append(writer, name);
  } else {
    append_number(writer, "tensorlet_node_", index);
  }
}

/* With a `step` other than 0, the name of that part of a fused node. */
static void write_name(tl_writer *writer, uint32_t tag, int32_t index, int step) {
  uint64_t field = tl_encode_open(&writer->encoder, tag);
  append_name(writer, index);
  if (step) append_number(writer, "/unfused_", step);
  tl_encode_close(&writer->encoder, field);
}

static bool is_argument(const tl_graph *graph, const tl_node *node) {
  return graph->outer && node->operation.def == &tl_structure_ops[TL_PLACEHOLDER];
}

/* For an op that only the TF.js converter writes: the op of TensorFlow's that it starts with. */
static const tl_op_def *first_step_of(const tl_node *node) {
  static const char *const steps[][2] = {{"_FusedConv2D", "Conv2D"},
                                         {"_FusedMatMul", "MatMul"},
                                         {"FusedDepthwiseConv2dNative", "DepthwiseConv2dNative"},
                                         {"Prelu", "Identity"}};
  for (size_t i = 0; i < TL_COUNT_OF(steps); i++) {
    if (tl_node_is(node, steps[i][0])) return tl_op_find(steps[i][1]);
  }
  return NULL;
}

/* An output of a node, or with `step` the one output of that part of it. */
typedef struct operand {
  tl_edge edge;
  int step;
  const tl_op_def *def; /* of the step */
} operand;

/* "node", "node:1" or "^node"; in a function, "argument" or "node:output_name:0". */
static void write_operand(tl_writer *writer, uint32_t tag, operand value) {
  const tl_node *node = &writer->graph->nodes[value.edge.node];
  int output = value.edge.output;
  uint64_t field = tl_encode_open(&writer->encoder, tag);
  if (output == TL_CONTROL) append(writer, "^");
  append_name(writer, value.edge.node);
  if (value.step) append_number(writer, "/unfused_", value.step);
  if (output != TL_CONTROL && writer->graph->outer && !is_argument(writer->graph, node)) {
    const tl_op_def *def = first_step_of(node) ? tl_op_find("Identity") : node->operation.def;
    const tl_arg_def *outputs = (value.step ? value.def : def)->outputs;
    const tl_arg_def *arg = outputs;
    for (;; arg++) {
      int count = arg->list ? tl_list_length(outputs, node->num_outputs) : 1;
      if (output < count) break;
      output -= count;
    }
    append(writer, ":");
    append(writer, arg->name);
    append_number(writer, ":", output);
  } else if (output > 0) {
    append_number(writer, ":", output);
  }
  tl_encode_close(&writer->encoder, field);
}

static void write_edge(tl_writer *writer, uint32_t tag, tl_edge edge) {
  write_operand(writer, tag, (operand){edge});
}

static uint64_t begin_node(tl_writer *writer, int32_t index, int step, const char *type) {
  uint64_t start =
      tl_encode_open(&writer->encoder, writer->graph->outer ? FUNCTION_NODE : GRAPH_NODE);
  write_name(writer, NAME, index, step);
  tl_write_text(writer, NODE_OP, type);
  return start;
}

static void write_controls(tl_writer *writer, const tl_node *node) {
  for (int i = 0; i < node->num_controls; i++) {
    write_edge(writer, NODE_INPUT, (tl_edge){node->controls[i], TL_CONTROL});
  }
}

typedef struct unfusing {
  tl_writer *writer;
  int32_t index;
  int steps; /* written so far; -1 before the last, which takes the node's own name */
} unfusing;

/* Writes one of TensorFlow's ops, with whichever of the fused node's attributes it has. */
static operand write_step(unfusing *fused, const char *type, operand a, operand b) {
  tl_writer *writer = fused->writer;
  const tl_node *node = &writer->graph->nodes[fused->index];
  const tl_op_def *def = tl_op_find(type);
  operand result = {{fused->index, 0}, ++fused->steps, def};
  uint64_t start = begin_node(writer, fused->index, result.step, type);
  write_operand(writer, NODE_INPUT, a);
  if (def->inputs[1].name) write_operand(writer, NODE_INPUT, b);
  write_controls(writer, node);
  tl_dtype dtype = tl_fact_at(&writer->inference, result.edge)->dtype;
  tl_write_attr(writer, "T", (tl_attr){TL_ATTR_TYPE, .integer = dtype}, NULL);
  const tl_attr *value = node->operation.attrs;
  for (const tl_attr_def *attr = node->operation.def->attrs; attr && attr->name; attr++, value++) {
    const char *name = strcmp(attr->name, "leakyrelu_alpha") ? attr->name : "alpha";
    if (tl_attr_index(def, name) != TL_NO_ATTR) tl_write_attr(writer, name, *value, attr);
  }
  tl_encode_close(&writer->encoder, start);
  return result;
}

/* relu(x) - alpha * relu(-x) */
static operand write_prelu(unfusing *fused, operand x, operand alpha) {
  operand below = write_step(fused, "Relu", write_step(fused, "Neg", x, x), x);
  operand scaled = write_step(fused, "Mul", below, alpha);
  return write_step(fused, "Sub", write_step(fused, "Relu", x, x), scaled);
}

static tl_code write_unfused(tl_writer *writer, int32_t index, const tl_op_def *first) {
  const tl_node *node = &writer->graph->nodes[index];
  unfusing fused = {writer, index};
  int listed = tl_attr_index(node->operation.def, "fused_ops");
  bool is_prelu = listed == TL_NO_ATTR;
  tl_attr steps = is_prelu ? (tl_attr){.count = sizeof "Prelu", .text = "Prelu"}
                           : node->operation.attrs[listed];
  operand x =
      write_step(&fused, first->name, (operand){node->inputs[0]}, (operand){node->inputs[1]});
  int input = is_prelu ? 1 : 2;
  for (int at = 0; at < steps.count; at += (int)strlen(steps.text + at) + 1) {
    const tl_op_def *def = tl_op_find(steps.text + at);
    bool is_binary = def && def->inputs && def->inputs[1].name;
    if (!def || !def->inputs || !def->outputs || (is_binary && input == node->num_inputs)) {
      return tl_fail(writer->graph->env, TL_UNIMPLEMENTED, "cannot save the %s in '%s'",
                     steps.text + at, node->name);
    }
    operand other = is_binary ? (operand){node->inputs[input++]} : x;
    x = strcmp(def->name, "Prelu") ? write_step(&fused, def->name, x, other)
                                   : write_prelu(&fused, x, other);
  }
  fused.steps = -1;
  write_step(&fused, "Identity", x, x);
  return TL_OK;
}

static tl_code write_node(tl_writer *writer, int32_t index) {
  const tl_node *node = &writer->graph->nodes[index];
  const tl_op_def *first = first_step_of(node);
  if (first) return write_unfused(writer, index, first);
  if (is_argument(writer->graph, node)) return TL_OK;
  uint64_t start = begin_node(writer, index, 0, node->type);
  for (int i = 0; i < node->num_inputs; i++) write_edge(writer, NODE_INPUT, node->inputs[i]);
  write_controls(writer, node);
  tl_write_attrs(writer, index);
  tl_encode_close(&writer->encoder, start);
  return TL_OK;
}

static void write_result_name(tl_writer *writer, int number) {
  uint64_t field = tl_encode_open(&writer->encoder, NAME);
  append_number(writer, "result_", number);
  tl_encode_close(&writer->encoder, field);
}

static void write_function_signature(tl_writer *writer) {
  const tl_graph *function = writer->graph;
  tl_encoder *encoder = &writer->encoder;
  uint64_t signature = tl_encode_open(encoder, FUNCTION_SIGNATURE);
  tl_write_text(writer, NAME, function->name);
  for (int i = -function->num_inputs; i < function->num_outputs; i++) {
    tl_edge edge =
        i < 0 ? function->inputs[function->num_inputs + i].edge : function->outputs[i].edge;
    uint64_t argument = tl_encode_open(encoder, i < 0 ? SIGNATURE_INPUT : SIGNATURE_OUTPUT);
    if (i < 0) {
      write_name(writer, NAME, edge.node, 0);
    } else {
      write_result_name(writer, i);
    }
    tl_encode_number(encoder, ARGUMENT_TYPE, (uint64_t)tl_data_type_of(writer, edge));
    tl_encode_close(encoder, argument);
  }
  tl_encode_number(encoder, SIGNATURE_IS_STATEFUL, true);
  for (int i = 0; i < function->num_required; i++) {
    write_name(writer, SIGNATURE_CONTROL_OUTPUT, function->required[i], 0);
  }
  tl_encode_close(encoder, signature);
  for (int i = 0; i < function->num_required; i++) {
    uint64_t entry = tl_encode_open(encoder, FUNCTION_CONTROL_RETURN);
    write_name(writer, ENTRY_KEY, function->required[i], 0);
    write_name(writer, ENTRY_VALUE, function->required[i], 0);
    tl_encode_close(encoder, entry);
  }
}

static void write_ports(tl_writer *writer, uint32_t tag, const tl_port *ports, int count) {
  for (int i = 0; i < count; i++) {
    uint64_t entry = tl_encode_open(&writer->encoder, tag);
    if (tag == FUNCTION_RETURN) {
      write_result_name(writer, i);
    } else {
      tl_write_text(writer, ENTRY_KEY, ports[i].name);
    }
    write_edge(writer, ENTRY_VALUE, ports[i].edge);
    tl_encode_close(&writer->encoder, entry);
  }
}

static tl_code write_inferred(tl_writer *writer, tl_reasoner *reasoner) {
  const tl_graph *graph = writer->graph;
  TL_TRY(tl_inference_start(&writer->inference, graph, reasoner));
  TL_TRY(tl_inference_run(&writer->inference));
  for (int i = 0; i < graph->num_nodes; i++) TL_TRY(write_node(writer, i));
  if (graph->outer) {
    write_function_signature(writer);
  } else {
    write_ports(writer, GRAPH_INPUT, graph->inputs, graph->num_inputs);
  }
  write_ports(writer, graph->outer ? FUNCTION_RETURN : GRAPH_OUTPUT, graph->outputs,
              graph->num_outputs);
  return TL_OK;
}

/* The nodes and the signature of the graph or of a function. */
static tl_code write_body(tl_writer *writer, const tl_graph *graph) {
  tl_env *env = graph->env;
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[i];
    if (node->operation.def) continue;
    return tl_fail(env, TL_UNIMPLEMENTED, "cannot save %s '%s': %s", node->type, node->name,
                   node->problem ? node->problem : "the op is not supported");
  }
  tl_arena arena = {0};
  tl_reasoner reasoner = {tl_symbols_new(env), &arena, .lenient = true};
  TL_TRY_ALLOC(reasoner.symbols);
  writer->graph = graph;
  tl_code code = write_inferred(writer, &reasoner);
  tl_inference_end(&writer->inference);
  tl_symbols_delete(reasoner.symbols);
  tl_arena_free(env, &arena);
  return code;
}

static tl_code write_file(tl_writer *writer, const tl_graph *graph) {
  tl_encoder *encoder = &writer->encoder;
  TL_TRY(write_body(writer, graph));
  uint64_t library = tl_encode_open(encoder, GRAPH_LIBRARY);
  for (int i = 0; i < graph->num_functions; i++) {
    uint64_t function = tl_encode_open(encoder, LIBRARY_FUNCTION);
    TL_TRY(write_body(writer, graph->functions[i]));
    tl_encode_close(encoder, function);
  }
  tl_encode_close(encoder, library);
  uint64_t versions = tl_encode_open(encoder, GRAPH_VERSIONS);
  tl_encode_number(encoder, VERSIONS_PRODUCER, VERSION_WRITTEN);
  tl_encode_close(encoder, versions);
  return TL_OK;
}

tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes) {
  tl_env *env = graph->env;
  tl_writer writer = {0};
  TL_TRY(write_file(&writer, graph));
  if (writer.encoder.peak > INT32_MAX) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "a GraphDef holds less than 2 GiB");
  }
  tl_tensor *file = tl_tensor_create(env, TL_UINT8, 1, &(tl_dim){(tl_dim)writer.encoder.peak});
  TL_TRY_ALLOC(file);
  writer.encoder = (tl_encoder){file->data};
  tl_code code = write_file(&writer, graph);
  file->size = (size_t)(file->dims[0] = (tl_dim)writer.encoder.size);
  if (code == TL_OK) {
    *bytes = file;
  } else {
    tl_tensor_release(env, file);
  }
  return code;
}
