/* Writes the names of nodes, and references to their outputs. */
#include <string.h>

#include "ops/lookup.h"
#include "tensorflow/graphdef/writer.h"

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

static bool has_valid_name(const tl_node *node) {
  return *node->name && !node->name[tl_valid_name_length(node->name)];
}

/* A node whose name TensorFlow would refuse goes by its number. */
static void append_name(tl_writer *writer, const tl_node *node, int step) {
  if (has_valid_name(node)) {
    append(writer, node->name);
  } else {
    append_number(writer, "tensorlet_node_", node->index);
  }
  if (step) append_number(writer, "/step_", step);
}

void tl_write_name(tl_writer *writer, uint32_t tag, const tl_node *node, int step) {
  tl_encode_open(&writer->encoder, tag);
  append_name(writer, node, step);
  tl_encode_close(&writer->encoder);
}

bool tl_is_argument(const tl_graph *graph, const tl_node *node) {
  return graph->name && node->operation.def == &tl_structure_ops[TL_PLACEHOLDER];
}

void tl_write_step_output(tl_writer *writer, uint32_t tag, const tl_edge *edge, int step,
                          const tl_op_def *def) {
  const tl_node *node = edge->node;
  int output = edge->output;
  tl_encode_open(&writer->encoder, tag);
  if (output == TL_CONTROL) append(writer, "^");
  append_name(writer, node, step);
  bool named = output != TL_CONTROL && writer->graph->name && !tl_is_argument(writer->graph, node);
  if (named) {
    if (!step) def = tl_is_expanded(node) ? tl_op_find("Identity") : node->operation.def;
    tl_bytes name =
        tl_word_at(def->outputs.names, tl_arg_at(def->outputs.args, node->num_outputs, &output));
    append(writer, ":");
    tl_encode_raw(&writer->encoder, name.data, name.size);
  }
  if (named || output > 0) append_number(writer, ":", output);
  tl_encode_close(&writer->encoder);
}

void tl_write_edge(tl_writer *writer, uint32_t tag, const tl_edge *edge) {
  tl_write_step_output(writer, tag, edge, 0, NULL);
}

void tl_begin_node(tl_writer *writer, const tl_node *node, int step, const char *type) {
  tl_encode_open(&writer->encoder, writer->graph->name ? FUNCTION_NODE : GRAPH_NODE);
  tl_write_name(writer, NAME, node, step);
  tl_write_text(writer, NODE_OP, type);
  if (!step && *node->name && !has_valid_name(node))
    tl_write_text(writer, NODE_TRUE_NAME, node->name);
  if (node->source_type) tl_write_text(writer, NODE_SOURCE_OP, node->source_type);
}

void tl_write_sources(tl_writer *writer, const tl_node *node, int first) {
  for (int i = first; i < node->num_sources; i++)
    tl_write_edge(writer, NODE_INPUT, &node->inputs[i]);
}

void tl_write_result_name(tl_writer *writer, int number) {
  tl_encode_open(&writer->encoder, NAME);
  append_number(writer, "result_", number);
  tl_encode_close(&writer->encoder);
}
