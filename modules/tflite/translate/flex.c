/* Flex operators, which are TensorFlow's own ops. Their options are the op's name and its NodeDef.
 */
#include "graphs/graph/control.h"
#include "tflite/translate/node_def.h"
#include "tflite/translate/operator.h"

enum { OP_NAME, NODE_DEF };
enum { LONGEST_NODE_DEF = 1 << 16 };

static void set_attrs(tl_lite *r, const tl_lite_operator *op, tl_node *node) {
  tl_vector stored = tl_flex_string(&r->file, op->custom_options, NODE_DEF);
  if (stored.count > LONGEST_NODE_DEF) tl_lite_refuse(r, "its attributes are too long");
  char *bytes = tl_lite_alloc(r, stored.count + 1, 1);
  if (!bytes) return;
  tl_flat_copy(&r->file, stored.at, bytes, stored.count);
  tl_decoder decoder = {tl_source_in_memory((tl_bytes){bytes, stored.count})};
  tl_lite_check(
      r, tl_set_node_def_attrs(r->graph, node, &decoder, tl_span_of(0, (uint32_t)stored.count)));
  r->file.damaged |= decoder.damaged;
}

void tl_lite_flex(tl_lite *r, const tl_lite_operator *op) {
  tl_phrase type = tl_flat_phrase(&r->file, tl_flex_string(&r->file, op->custom_options, OP_NAME));
  const tl_op_def *def = tl_op_find(type.text);
  if (def && (def->flags & TL_OP_OURS || def->role == TL_ROLE_INPUT || tl_control_kind_of(def)))
    tl_lite_refuse(r, "it cannot be a Flex operator");
  tl_edge *inputs = tl_lite_alloc(r, op->num_inputs + 1, sizeof *inputs);
  size_t count = 0;
  for (size_t i = 0; inputs && i < op->num_inputs; i++) {
    if (op->in[i]) inputs[count++] = tl_lite_stored(r, op->in[i]);
  }
  tl_edge node = tl_lite_emit(r, type.text, count, inputs);
  if (node.node) set_attrs(r, op, node.node);
  tl_lite_give_all(op, node);
  if (!op->num_outputs) *op->effect = node.node;
}
