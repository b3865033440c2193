/* Graphs and their inference, for JS. An edge crosses as its node and its output. */
#include "graphs/api/facts.h"
#include "graphs/exports/exports.h"

const double *tl_js_read_edges(const tl_graph *graph, const double *cursor, int count,
                               tl_edge *edges) {
  for (int i = 0; i < count; i++, cursor += 2) {
    edges[i] = (tl_edge){graph->nodes.items[(int)cursor[0]], (int)cursor[1]};
  }
  return cursor;
}

static void transfer(void *bytes, size_t count) {
  if (count) tl_js_transfer(bytes, count, 0);
}

tl_archive tl_js_archive(void) { return (tl_archive){tl_js.context->env, transfer}; }

TL_EXPORT("releaseGraph") void tl_js_release_graph(tl_graph *graph) { tl_graph_release(graph); }

/* Leaves its scale and its zero point in the argument buffer. 0 past the last. */
TL_EXPORT("portName") const char *tl_js_port_name(const tl_graph *graph, bool input, int index) {
  tl_quantization quantization = input ? tl_graph_input_quantization(graph, index)
                                       : tl_graph_output_quantization(graph, index);
  tl_js.arguments[0] = quantization.scale;
  tl_js.arguments[1] = quantization.zero_point;
  return tl_graph_port_name(graph, input ? TL_PORT_INPUT : TL_PORT_OUTPUT, index);
}

/* Leaves the address of its name in the argument buffer. 0 past the last. */
TL_EXPORT("functionAt") const tl_graph *tl_js_function_at(const tl_graph *graph, int index) {
  if (index >= graph->functions.count) return NULL;
  const tl_graph *function = graph->functions.items[index];
  tl_js.arguments[0] = (uintptr_t)function->name;
  return function;
}

/* Gives the node, and leaves the output in the argument buffer. */
TL_EXPORT("findTensor")
int32_t tl_js_find_tensor(const tl_graph *graph, const char *name, bool feed) {
  tl_edge edge;
  if (tl_graph_find(graph, name, feed ? TL_PORT_INPUT : TL_PORT_OUTPUT, &edge))
    return -TL_NOT_FOUND;
  tl_js.arguments[0] = edge.output;
  return edge.node->index;
}

/* Leaves in the argument buffer the addresses of the node's name, type, source type and problem,
 * the number of its outputs, and the edge of each input. Gives how many numbers those are: 0 past
 * the last node. */
TL_EXPORT("describeNode") int32_t tl_js_describe_node(const tl_graph *graph, int index) {
  if (index >= graph->nodes.count) return 0;
  const tl_node *node = graph->nodes.items[index];
  size_t count = 5 + 2 * (size_t)node->num_inputs;
  if (tl_reserve(graph->env, &tl_js.arguments, &tl_js.argument_capacity, count, sizeof(double))) {
    return -TL_RESOURCE_EXHAUSTED;
  }
  double *out = tl_js.arguments;
  *out++ = (uintptr_t)node->name;
  *out++ = (uintptr_t)node->type;
  *out++ = (uintptr_t)node->source_type;
  *out++ = (uintptr_t)(node->operation.def || node->problem ? node->problem : "no such op");
  *out++ = node->num_outputs;
  for (int i = 0; i < node->num_inputs; i++) {
    *out++ = node->inputs[i].node->index;
    *out++ = node->inputs[i].output;
  }
  return (int32_t)count;
}

TL_EXPORT("newFacts") int32_t tl_js_new_facts(tl_graph *graph) {
  tl_facts *facts;
  return TL_JS_ADDRESS(tl_facts_new(graph, &facts), &facts);
}

TL_EXPORT("deleteFacts") void tl_js_delete_facts(tl_facts *facts) { tl_facts_delete(facts); }

/* An empty `shape` says nothing. */
TL_EXPORT("assume")
int32_t tl_js_assume(tl_facts *facts, const char *name, tl_dtype dtype, const char *shape) {
  return -(int32_t)tl_facts_assume(facts, name, dtype, *shape ? shape : NULL);
}

TL_EXPORT("infer") int32_t tl_js_infer(tl_facts *facts, bool lenient) {
  facts->inference->lenient = lenient;
  return -(int32_t)tl_facts_infer(facts);
}

tl_dtype tl_js_post_fact(const tl_fact *fact) {
  tl_fact_describe(tl_js.context->env, fact);
  return fact->dtype;
}

/* The shape of the fact that was asked for last, as text. */
TL_EXPORT("describedShape") const char *tl_js_described_shape(void) {
  return tl_js.context->env->description;
}

TL_EXPORT("factAt") tl_dtype tl_js_fact_at(tl_facts *facts, int node, int output) {
  return tl_js_post_fact(tl_fact_at(facts, &(tl_edge){facts->graph->nodes.items[node], output}));
}
