#include "tflite/translate/emit.h"

#include <string.h>

#include "base/scratch.h"
#include "graphs/graph/facts.h"
#include "kernels/cast.h"
#include "ops/attrs.h"
#include "ops/execute.h"

/* Nodes that tl_lite_evaluate runs, and the elements that each may make beyond those that it reads.
 */
enum { MOST_EVALUATED = 32, MOST_NEW_ELEMENTS = 1 << 24 };
/* Leaves a phrase room for what makes it unique. */
enum { LONGEST_BASE = 230 };

tl_edge tl_lite_emit(tl_lite *r, const char *type, size_t count, const tl_edge *inputs) {
  if (!tl_lite_spend_items(r, 1) ||
      !tl_lite_check(r, tl_reserve(r->env, &r->pending, &r->pending_capacity, r->num_pending + 1,
                                   sizeof *r->pending))) {
    return (tl_edge){0};
  }
  tl_node *node = tl_lite_got(r, tl_graph_new_node(r->graph, type));
  for (size_t i = 0; i < count && tl_lite_ok(r); i++)
    tl_lite_check(r, tl_graph_add_input(r->graph, node, inputs[i]));
  if (!tl_lite_ok(r)) return (tl_edge){0};
  r->pending[r->num_pending++] = (tl_lite_pending){r->graph, node};
  return (tl_edge){node};
}

tl_edge tl_lite_set(tl_lite *r, tl_edge edge, const char *name, tl_attr value) {
  if (tl_lite_ok(r)) tl_lite_check(r, tl_graph_set_attr(r->graph, edge.node, name, &value));
  return edge;
}

tl_edge tl_lite_set_int(tl_lite *r, tl_edge edge, const char *name, int64_t value) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_INT, .integer = value});
}

tl_edge tl_lite_set_flag(tl_lite *r, tl_edge edge, const char *name, bool value) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_BOOL, .integer = value});
}

tl_edge tl_lite_set_float(tl_lite *r, tl_edge edge, const char *name, double value) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_FLOAT, .real = value});
}

tl_edge tl_lite_set_type(tl_lite *r, tl_edge edge, const char *name, tl_dtype value) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_TYPE, .integer = value});
}

tl_edge tl_lite_set_text(tl_lite *r, tl_edge edge, const char *name, const char *value) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_STRING, (int)strlen(value), .text = value});
}

tl_edge tl_lite_set_ints(tl_lite *r, tl_edge edge, const char *name, int count,
                         const int64_t *values) {
  return tl_lite_set(r, edge, name, (tl_attr){TL_ATTR_INTS, count, .integers = values});
}

static tl_phrase numbered_name(const tl_graph *graph, const char *base, const char *joint) {
  tl_phrase name;
  int64_t number = 0;
  do {
    tl_text text = tl_text_over(name.text, sizeof name.text);
    tl_text_append(&text, base, TL_MIN(strlen(base), LONGEST_BASE));
    tl_text_format(&text, "%s%" PRId64, joint, number += graph->nodes.count + 1);
  } while (tl_symbol_table_find(&graph->nodes, name.text, NULL));
  return name;
}

tl_phrase tl_lite_unique_name(const tl_graph *graph, const char *base) {
  tl_phrase name;
  tl_text text = tl_text_over(name.text, sizeof name.text);
  tl_text_add(&text, base);
  bool taken = !*base || tl_symbol_table_find(&graph->nodes, name.text, NULL);
  return taken ? numbered_name(graph, *base ? base : "tensor", "_") : name;
}

void tl_lite_name_nodes(tl_lite *r, size_t first, const char *base, const tl_node *result,
                        const char *type) {
  for (size_t i = first; i < r->num_pending && tl_lite_ok(r); i++) {
    tl_lite_pending *it = &r->pending[i];
    if (it->node->name) continue;
    bool constant = tl_node_constant(it->node);
    tl_phrase name = it->node == result ? tl_lite_unique_name(it->graph, base)
                     : constant         ? numbered_name(it->graph, "constant", "_")
                                : numbered_name(it->graph, *base ? base : "tensor", "/step_");
    if (tl_lite_got(r, tl_graph_name_node(it->graph, name.text, it->node)) && type && !constant)
      tl_lite_check(r, tl_graph_set_source_type(it->graph, it->node, type));
  }
  r->num_pending = first;
}

tl_edge tl_lite_constant(tl_lite *r, tl_tensor *value) {
  tl_edge edge = tl_lite_emit(r, "Const", 0, NULL);
  if (value) {
    tl_lite_set(r, edge, "value", (tl_attr){TL_ATTR_TENSOR, .tensor = value});
    tl_lite_set_type(r, edge, "dtype", value->dtype);
  }
  tl_tensor_release(r->env, value);
  return edge;
}

tl_edge tl_lite_scalar(tl_lite *r, tl_dtype dtype, double value) {
  tl_tensor *scalar = tl_lite_new_tensor(r, dtype, 0, NULL);
  if (scalar && tl_dtype_in(dtype, TL_PLAIN)) tl_cast(scalar->data, dtype, &value, TL_FLOAT64, 1);
  return tl_lite_constant(r, scalar);
}

tl_edge tl_lite_index(tl_lite *r, int64_t value) {
  return tl_lite_scalar(r, TL_INT32, (double)value);
}

tl_edge tl_lite_indices(tl_lite *r, int count, const int64_t *values) {
  tl_tensor *vector = tl_lite_new_tensor(r, TL_INT32, 1, &(tl_dim){count});
  if (vector) tl_cast(vector->data, TL_INT32, values, TL_INT64, (size_t)count);
  return tl_lite_constant(r, vector);
}

tl_edge tl_lite_cast(tl_lite *r, tl_edge x, tl_dtype dtype) {
  return tl_lite_set_type(r, TL_EMIT(r, "Cast", x), "DstT", dtype);
}

tl_edge tl_lite_as_scalar(tl_lite *r, tl_edge x) {
  return TL_EMIT(r, "Reshape", x, tl_lite_indices(r, 0, &(int64_t){0}));
}

tl_edge tl_lite_length(tl_lite *r, tl_edge x, int axis) {
  tl_edge item = TL_EMIT(r, "StridedSlice", TL_EMIT(r, "Shape", x), TL_INDICES_OF(r, axis),
                         TL_INDICES_OF(r, axis + (int64_t)1), TL_INDICES_OF(r, 1));
  return tl_lite_set_int(r, item, "shrink_axis_mask", 1);
}

tl_edge tl_lite_range(tl_lite *r, tl_edge count) {
  return TL_EMIT(r, "Range", tl_lite_index(r, 0), count, tl_lite_index(r, 1));
}

tl_edge tl_lite_clip(tl_lite *r, tl_edge x, tl_dtype dtype, double least, double most) {
  x = TL_EMIT(r, "Maximum", x, tl_lite_scalar(r, dtype, least));
  return TL_EMIT(r, "Minimum", x, tl_lite_scalar(r, dtype, most));
}

tl_edge tl_lite_activate(tl_lite *r, tl_edge x, tl_dtype dtype, int64_t activation) {
  switch (activation) {
  case TL_LITE_NO_ACTIVATION: return x;
  case TL_LITE_RELU: return TL_EMIT(r, "Relu", x);
  case TL_LITE_RELU_N1_TO_1: return tl_lite_clip(r, x, dtype, -1, 1);
  case TL_LITE_RELU6: return TL_EMIT(r, "Relu6", x);
  case TL_LITE_TANH: return TL_EMIT(r, "Tanh", x);
  default: tl_lite_refuse(r, "its activation is number %d", (int)activation); return (tl_edge){0};
  }
}

/* Of an op with one output. The caller owns the result. */
static tl_tensor *run_now(tl_lite *r, const tl_operation *operation, int count,
                          tl_tensor *const *inputs) {
  size_t mark = tl_scratch_mark(r->env);
  tl_call *call = tl_lite_got(r, tl_blank_call(r->env, operation, count, 1));
  tl_dim allowed = MOST_NEW_ELEMENTS;
  for (int i = 0; call && i < count; i++) {
    call->in[i] = inputs[i];
    allowed += (tl_dim)inputs[i]->size;
  }
  tl_tensor *result = NULL;
  if (call && tl_lite_check(r, tl_call_infer(call))) {
    if (tl_fact_size(call->out[0]) > allowed)
      tl_lite_refuse(r, "its value is too large to compute while loading");
    if (tl_lite_ok(r) && tl_lite_check(r, tl_call_execute(call))) result = call->out[0];
  }
  tl_scratch_rewind(r->env, mark);
  return result;
}

tl_tensor *tl_lite_transpose_now(tl_lite *r, tl_tensor *value, const int64_t *permutation) {
  if (!value) return NULL;
  tl_operation transpose;
  tl_operation_init(&transpose, tl_op_find("Transpose"), NULL);
  int64_t order[TL_MAX_RANK + 2];
  memcpy(order, permutation, (size_t)value->rank * sizeof *order);
  tl_tensor axes = {{value->rank}, TL_INT64, 1, (size_t)value->rank, order};
  tl_tensor *result = run_now(r, &transpose, 2, (tl_tensor *[]){value, &axes});
  tl_tensor_release(r->env, value);
  return result;
}

static bool is_evaluable(tl_lite *r, tl_edge edge) {
  tl_node *node = edge.node;
  if (!tl_lite_check(r, tl_graph_count_outputs(r->graph, node, node->num_inputs))) return false;
  const tl_op_def *def = node->operation.def;
  return def && (def->eval || def->flags & TL_OP_SHARES) &&
         !(def->flags & (TL_OP_IMPURE | TL_OP_GRAPH_ONLY)) && node->num_outputs == 1 &&
         !edge.output && node->num_inputs <= TL_MAX_ARGS;
}

static tl_tensor *evaluate(tl_lite *r, tl_edge edge, int *nodes_left) {
  if (!tl_lite_ok(r)) return NULL;
  const tl_node *node = edge.node;
  if (tl_node_constant(node)) return tl_tensor_retain(tl_node_constant(node));
  if (--*nodes_left < 0 || !is_evaluable(r, edge)) {
    tl_lite_refuse(r, "its value cannot be computed while loading");
    return NULL;
  }
  tl_tensor *inputs[TL_MAX_ARGS];
  for (int i = 0; i < node->num_inputs; i++) inputs[i] = evaluate(r, node->inputs[i], nodes_left);
  tl_tensor *result = tl_lite_ok(r) ? run_now(r, &node->operation, node->num_inputs, inputs) : NULL;
  for (int i = 0; i < node->num_inputs; i++) tl_tensor_release(r->env, inputs[i]);
  if (!result || tl_lite_spend_bytes(r, tl_tensor_bytes(result))) return result;
  tl_tensor_release(r->env, result);
  return NULL;
}

tl_tensor *tl_lite_evaluate(tl_lite *r, tl_edge edge) {
  return evaluate(r, edge, &(int){MOST_EVALUATED});
}
