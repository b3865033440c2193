/* Walks the operators of a subgraph, which a file lists in the order that they run. */
#include "graphs/graph/variables.h"
#include "tflite/translate/operator.h"

enum { DEEPEST_SUBGRAPH = 32 };

int64_t tl_lite_byte(tl_lite *r, const tl_lite_operator *op, int field) {
  return tl_flat_integer(&r->file, op->options, field, 1, 0);
}

int64_t tl_lite_int(tl_lite *r, const tl_lite_operator *op, int field, int64_t fallback) {
  return tl_flat_integer(&r->file, op->options, field, 4, fallback);
}

int tl_lite_axes(tl_lite *r, const tl_lite_operator *op, int field, int64_t *items) {
  tl_vector vector = tl_flat_vector(&r->file, op->options, field, 4);
  if (vector.count > TL_MAX_RANK) {
    tl_lite_refuse(r, "it lists more than %d axes", TL_MAX_RANK);
    return 0;
  }
  for (size_t i = 0; i < vector.count; i++) items[i] = tl_flat_item(&r->file, vector, i);
  return (int)vector.count;
}

void tl_lite_give(tl_lite_tensor *tensor, tl_edge stored) {
  tensor->edge = stored;
  tensor->is_constant = false;
}

void tl_lite_give_real(tl_lite *r, const tl_lite_operator *op, tl_edge real) {
  tl_lite_give(op->out[0], tl_lite_quantize(r, real, op->out[0]));
}

void tl_lite_give_all(const tl_lite_operator *op, tl_edge node) {
  for (size_t i = 0; i < op->num_outputs; i++)
    tl_lite_give(op->out[i], (tl_edge){node.node, (int)i});
}

bool tl_lite_open_subgraph(tl_lite *r, int64_t index, tl_lite_subgraph *subgraph) {
  tl_flat *file = &r->file;
  tl_table table = tl_flat_table_at(file, r->subgraphs, (uint64_t)index);
  tl_vector tensors = tl_flat_vector(file, table, SUBGRAPH_TENSORS, 4);
  *subgraph = (tl_lite_subgraph){table, tensors.count, NULL,
                                 tl_flat_vector(file, table, SUBGRAPH_INPUTS, 4),
                                 tl_flat_vector(file, table, SUBGRAPH_OUTPUTS, 4)};
  if (r->depth >= DEEPEST_SUBGRAPH)
    tl_lite_reject(r, "its subgraphs nest more than %d deep", DEEPEST_SUBGRAPH);
  tl_lite_spend_items(r, (uint64_t)1 + tensors.count + subgraph->inputs.count +
                             subgraph->outputs.count);
  subgraph->tensors = tl_lite_alloc(r, tensors.count + 1, sizeof *subgraph->tensors);
  for (size_t i = 0; i < tensors.count && tl_lite_ok(r); i++) {
    subgraph->tensors[i].graph = r->graph;
    tl_lite_read_tensor(r, tl_flat_table_at(file, tensors, i), &subgraph->tensors[i]);
  }
  return tl_lite_ok(r);
}

tl_lite_tensor *tl_lite_tensor_at(tl_lite *r, const tl_lite_subgraph *subgraph, int64_t number) {
  if ((uint64_t)number >= subgraph->num_tensors)
    tl_lite_reject(r, "a subgraph has no tensor number %d", (int)number);
  return tl_lite_ok(r) ? &subgraph->tensors[number] : NULL;
}

static tl_lite_tensor **read_operands(tl_lite *r, const tl_lite_subgraph *subgraph, tl_table table,
                                      int field, size_t *count) {
  tl_vector numbers = tl_flat_vector(&r->file, table, field, 4);
  tl_lite_spend_items(r, *count = numbers.count);
  tl_lite_tensor **operands = tl_lite_alloc(r, numbers.count + 1, sizeof(tl_lite_tensor *));
  for (size_t i = 0; i < numbers.count && tl_lite_ok(r); i++) {
    int64_t number = tl_flat_item(&r->file, numbers, i);
    if (number != -1 || field == OPERATOR_OUTPUTS)
      operands[i] = tl_lite_tensor_at(r, subgraph, number);
  }
  return operands;
}

static void read_options(tl_flat *file, tl_table table, tl_lite_operator *op) {
  op->options = tl_flat_table(file, table, OPERATOR_OPTIONS);
  if (!op->options) op->options = tl_flat_table(file, table, OPERATOR_LATER_OPTIONS);
  uint64_t offset = (uint64_t)tl_flat_integer(file, table, OPERATOR_LARGE_OPTIONS_OFFSET, 8, 0);
  uint64_t size = (uint64_t)tl_flat_integer(file, table, OPERATOR_LARGE_OPTIONS_SIZE, 8, 0);
  op->custom_options = offset > 1 ? tl_flat_range(file, offset, size, 1)
                                  : tl_flat_vector(file, table, OPERATOR_CUSTOM_OPTIONS, 1);
}

/* Sets the kind, and gives its name. */
static tl_phrase read_kind(tl_lite *r, tl_table table, tl_lite_operator *op) {
  tl_flat *file = &r->file;
  uint32_t index = (uint32_t)tl_flat_integer(file, table, OPERATOR_CODE, 4, 0);
  tl_table entry = tl_flat_table_at(file, r->operator_codes, index);
  /* Codes once had a byte; a file has the larger of the two. */
  int64_t old = tl_flat_integer(file, entry, CODE_SHORT_BUILTIN, 1, 0);
  int64_t code = tl_flat_integer(file, entry, CODE_BUILTIN, 4, 0);
  code = TL_MAX(code, old);
  tl_phrase name = tl_flat_phrase(file, tl_flat_vector(file, entry, CODE_CUSTOM, 1));
  op->kind = tl_lite_kind_of(code, name.text);
  if (op->kind->name || !*name.text) {
    tl_text text = tl_text_over(name.text, sizeof name.text);
    op->kind->name ? tl_text_add(&text, op->kind->name)
                   : tl_text_format(&text, "BUILTIN_%d", (int)code);
  }
  return name;
}

static void check_operands(tl_lite *r, const tl_lite_operator *op) {
  for (size_t i = 0; i < op->kind->inputs; i++) {
    if (!tl_lite_optional(op, i)) tl_lite_refuse(r, "it lacks input %d", (int)i);
  }
  if (!op->num_outputs && !op->kind->gives_nothing) tl_lite_refuse(r, "it has no output");
  for (size_t i = 0; i < op->num_inputs + op->num_outputs; i++) {
    const tl_lite_tensor *operand = i < op->num_inputs ? op->in[i] : op->out[i - op->num_inputs];
    if (operand && !operand->dtype) {
      tl_lite_refuse(r, "Tensorlet lacks the type, the rank or the quantisation of '%s'",
                     tl_flat_phrase(&r->file, operand->name).text);
    }
  }
}

/* Stands in for an operator that we cannot run, which is an error only if a run needs it. */
static void add_unsupported(tl_lite *r, const tl_lite_operator *op, const char *name,
                            const char *type) {
  const char *problem = r->code == TL_UNIMPLEMENTED ? r->env->message : NULL;
  r->code = TL_OK;
  tl_node *node =
      tl_lite_got(r, tl_graph_add_unsupported(r->graph, tl_lite_unique_name(r->graph, name).text,
                                              type, problem));
  for (size_t i = 0; i < op->num_inputs && tl_lite_ok(r); i++) {
    if (op->in[i] && op->in[i]->edge.node)
      tl_lite_check(r, tl_graph_add_input(r->graph, node, op->in[i]->edge));
  }
  tl_lite_give_all(op, (tl_edge){node});
  *op->effect = op->num_outputs ? NULL : node;
}

static void translate_operator(tl_lite *r, const tl_lite_subgraph *subgraph, tl_table table) {
  tl_node *effect = NULL;
  tl_lite_operator op = {.effect = &effect};
  tl_phrase type = read_kind(r, table, &op);
  op.in = read_operands(r, subgraph, table, OPERATOR_INPUTS, &op.num_inputs);
  op.out = read_operands(r, subgraph, table, OPERATOR_OUTPUTS, &op.num_outputs);
  read_options(&r->file, table, &op);
  if (!tl_lite_spend_items(r, 1)) return;
  tl_phrase name = op.num_outputs ? tl_flat_phrase(&r->file, op.out[0]->name) : type;
  size_t first = r->num_pending;
  tl_graph *graph = r->graph;
  if (op.kind->translate) check_operands(r, &op);
  if (op.kind->translate && tl_lite_ok(r)) op.kind->translate(r, &op);
  r->graph = graph;
  if (tl_lite_ok(r) ? !op.kind->translate : r->code == TL_UNIMPLEMENTED)
    add_unsupported(r, &op, name.text, type.text);
  tl_lite_name_nodes(r, first, name.text, op.num_outputs ? op.out[0]->edge.node : NULL, type.text);
  if (effect && tl_lite_ok(r)) tl_lite_check(r, tl_graph_add_effect(graph, effect));
}

void tl_lite_translate_subgraph(tl_lite *r, const tl_lite_subgraph *subgraph) {
  tl_vector operators = tl_flat_vector(&r->file, subgraph->table, SUBGRAPH_OPERATORS, 4);
  r->depth++;
  for (size_t i = 0; i < operators.count && tl_lite_ok(r); i++)
    translate_operator(r, subgraph, tl_flat_table_at(&r->file, operators, i));
  r->depth--;
}
