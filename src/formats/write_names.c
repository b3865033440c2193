/* Writes the names of nodes, and references to their outputs. */
#include <string.h>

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

void tl_write_name(tl_writer *writer, uint32_t tag, int32_t index, int step) {
  tl_encode_open(&writer->encoder, tag);
  append_name(writer, index);
  if (step) append_number(writer, "/step_", step);
  tl_encode_close(&writer->encoder);
}

bool tl_is_argument(const tl_graph *graph, const tl_node *node) {
  return graph->outer && node->operation.def == &tl_structure_ops[TL_PLACEHOLDER];
}

void tl_write_operand(tl_writer *writer, uint32_t tag, const tl_operand *value) {
  const tl_node *node = &writer->graph->nodes[value->edge.node];
  int output = value->edge.output;
  tl_encode_open(&writer->encoder, tag);
  if (output == TL_CONTROL) append(writer, "^");
  append_name(writer, value->edge.node);
  if (value->step) append_number(writer, "/step_", value->step);
  if (output != TL_CONTROL && writer->graph->outer && !tl_is_argument(writer->graph, node)) {
    const tl_op_def *def = tl_is_expanded(node) ? tl_op_find("Identity") : node->operation.def;
    const tl_outputs_def *outputs = &(value->step ? value->def : def)->outputs;
    tl_bytes name =
        tl_word_at(outputs->names, tl_arg_at(outputs->args, node->num_outputs, &output));
    append(writer, ":");
    tl_encode_raw(&writer->encoder, name.data, name.size);
    append_number(writer, ":", output);
  } else if (output > 0) {
    append_number(writer, ":", output);
  }
  tl_encode_close(&writer->encoder);
}

void tl_write_edge(tl_writer *writer, uint32_t tag, tl_edge edge) {
  tl_write_operand(writer, tag, &(tl_operand){edge});
}

void tl_begin_node(tl_writer *writer, int32_t index, int step, const char *type) {
  tl_encode_open(&writer->encoder, writer->graph->outer ? FUNCTION_NODE : GRAPH_NODE);
  tl_write_name(writer, NAME, index, step);
  tl_write_text(writer, NODE_OP, type);
}

void tl_write_controls(tl_writer *writer, const tl_node *node) {
  for (int i = 0; i < node->num_controls; i++) {
    tl_write_edge(writer, NODE_INPUT, (tl_edge){node->controls[i], TL_CONTROL});
  }
}

void tl_write_result_name(tl_writer *writer, int number) {
  tl_encode_open(&writer->encoder, NAME);
  append_number(writer, "result_", number);
  tl_encode_close(&writer->encoder);
}
