/* The worklist. A rule runs on copies of its facts, and only what is better than before is kept,
 * so each fact changes a bounded number of times. */
#include "graph/infer.h"

#include <string.h>

#include "ops/execute.h"
#include "ops/rules.h"

enum { QUEUED = 1, HAS_NEWS = 2 /* its users have not seen all that is known of its outputs */ };

static int grade(tl_dim dim) {
  return tl_is_constant(dim) ? 3 : dim == TL_UNKNOWN ? 0 : 1 + tl_dim_is_named(dim);
}

tl_dim tl_dim_learn(tl_dim held, tl_dim offered) {
  tl_dim resolved = tl_dim_resolve(held);
  if (resolved != TL_UNKNOWN) held = resolved;
  offered = tl_dim_resolve(offered);
  return grade(offered) > grade(held) ? offered : held;
}

bool tl_fact_learn(tl_fact *fact, const tl_fact *other) {
  bool changed = !fact->dtype && other->dtype;
  if (changed) fact->dtype = other->dtype;
  if (!tl_has_rank(fact) && tl_has_rank(other)) {
    changed = true;
    fact->rank = other->rank;
    for (int axis = 0; axis < fact->rank; axis++) fact->dims[axis] = TL_UNKNOWN;
  }
  if (fact->rank != other->rank) return changed;
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim dim = tl_dim_learn(fact->dims[axis], other->dims[axis]);
    changed |= dim != fact->dims[axis];
    fact->dims[axis] = dim;
  }
  if (fact->data || !(other->data || other->items) || !tl_has_shape(fact)) return changed;
  bool better = other->data || !fact->items;
  for (size_t i = 0; !better && i < fact->size; i++) {
    better = tl_dim_learn(fact->items[i], other->items[i]) != fact->items[i] &&
             other->items[i] != fact->items[i];
  }
  if (!better || tl_fact_size(fact) != (tl_dim)other->size) return changed;
  fact->size = other->size;
  fact->data = other->data;
  fact->items = other->items;
  return true;
}

tl_call *tl_blank_call(tl_env *env, const tl_operation *operation, int num_inputs,
                       int num_outputs) {
  size_t count = (size_t)num_inputs + (size_t)num_outputs;
  tl_fact *facts =
      tl_scratch(env, sizeof(tl_call) + (uint64_t)count * (sizeof *facts + sizeof(void *)));
  if (!facts) return NULL;
  tl_call *call = (tl_call *)(facts + count);
  *call = tl_call_of(env, operation);
  call->num_inputs = num_inputs;
  call->num_outputs = num_outputs;
  call->in = (tl_fact **)(call + 1);
  call->out = call->in + num_inputs;
  for (size_t i = 0; i < count; i++)
    *(call->in[i] = &facts[i]) = (tl_fact){.rank = TL_UNKNOWN_RANK};
  return call;
}

tl_code tl_infer_call(tl_reasoner *reasoner, const tl_graph *library, tl_call *call) {
  call->symbols = reasoner->symbols;
  size_t mark = tl_scratch_mark(call->env);
  tl_code code = tl_call_infer(call);
  if (code == TL_OK) code = tl_infer_functions(reasoner, library, call);
  if (code == TL_OK) code = tl_infer_values(reasoner, call);
  tl_scratch_rewind(call->env, mark);
  TL_TRY(tl_symbols_status(reasoner->symbols));
  return code;
}

tl_code tl_inference_start(tl_inference *inference, const tl_graph *graph, tl_reasoner *reasoner) {
  size_t values = (size_t)graph->num_values;
  size_t nodes = (size_t)graph->num_nodes;
  *inference = (tl_inference){.graph = graph, .reasoner = reasoner};
  inference->facts =
      tl_alloc_zeroed(graph->env, values * (sizeof(tl_fact) + 1) + nodes * (sizeof(int32_t) + 1));
  TL_TRY_ALLOC(inference->facts);
  inference->queue = (int32_t *)(inference->facts + values);
  inference->node_flags = (uint8_t *)(inference->queue + nodes);
  inference->fed = (bool *)(inference->node_flags + nodes);
  for (size_t i = 0; i < values; i++) tl_fact_clear(&inference->facts[i]);
  return TL_OK;
}

void tl_inference_end(tl_inference *inference) {
  if (inference->facts) tl_free(inference->graph->env, inference->facts);
  inference->facts = NULL;
}

void tl_inference_feed(tl_inference *inference, tl_edge edge, const tl_fact *fact) {
  inference->fed[tl_value_of(inference->graph, edge)] = true;
  tl_fact_learn(tl_fact_at(inference, edge), fact);
}

tl_code tl_inference_assume(tl_inference *inference, tl_edge edge, const tl_fact *fact) {
  tl_call call = {.env = inference->graph->env, .symbols = inference->reasoner->symbols};
  tl_fact *held = tl_fact_at(inference, edge);
  if (!tl_set_dtype(&call, held, fact->dtype) &&
      !tl_set_shape(&call, held, fact->rank, fact->dims)) {
    return TL_OK;
  }
  return tl_fail_within(call.env, "'%s'", inference->graph->nodes[edge.node].name);
}

static void enqueue(tl_inference *inference, int32_t node, unsigned flags) {
  if (!(inference->node_flags[node] & QUEUED)) {
    int place = inference->queue_start + inference->queue_length++;
    inference->queue[place % inference->graph->num_nodes] = node;
  }
  inference->node_flags[node] |= (uint8_t)(QUEUED | flags);
}

static tl_code apply_rule(tl_inference *inference, int32_t index) {
  const tl_graph *graph = inference->graph;
  const tl_node *node = &graph->nodes[index];
  tl_reasoner *reasoner = inference->reasoner;
  tl_call *call = tl_blank_call(graph->env, &node->operation, node->num_inputs, node->num_outputs);
  TL_TRY_ALLOC(call);
  for (int i = 0; i < node->num_inputs; i++) *call->in[i] = *tl_fact_at(inference, node->inputs[i]);
  for (int i = 0; i < node->num_outputs; i++) {
    if (!inference->fed[node->first_value + i])
      *call->out[i] = inference->facts[node->first_value + i];
  }
  bool guarded = node->guards > 0;
  tl_symbols_pause(reasoner->symbols, guarded);
  tl_code code = tl_infer_call(reasoner, graph, call);
  tl_symbols_pause(reasoner->symbols, -guarded);
  if (code == TL_RESOURCE_EXHAUSTED || (code != TL_OK && !guarded && !reasoner->lenient)) {
    return tl_fail_within_op(graph->env, call->def, node->name);
  }
  for (int i = 0; i < node->num_outputs; i++) {
    int32_t value = node->first_value + i;
    if (code != TL_OK) call->out[i]->rank = TL_UNKNOWN_RANK;
    if (inference->fed[value]) continue;
    if (tl_fact_learn(&inference->facts[value], call->out[i])) {
      inference->node_flags[index] |= HAS_NEWS;
    }
  }
  for (int i = 0; code == TL_OK && !guarded && i < node->num_inputs; i++) {
    if (tl_fact_learn(tl_fact_at(inference, node->inputs[i]), call->in[i])) {
      enqueue(inference, node->inputs[i].node, HAS_NEWS);
    }
  }
  return TL_OK;
}

static tl_code visit(tl_inference *inference, int32_t index) {
  const tl_graph *graph = inference->graph;
  const tl_node *node = &graph->nodes[index];
  bool replaced = node->num_outputs == 1 && inference->fed[node->first_value];
  if (node->operation.def && !replaced) {
    size_t mark = tl_scratch_mark(graph->env);
    tl_code code = apply_rule(inference, index);
    tl_scratch_rewind(graph->env, mark);
    TL_TRY(code);
  }
  bool has_news = inference->node_flags[index] & HAS_NEWS;
  inference->node_flags[index] = 0;
  for (int i = 0; has_news && i < node->num_users; i++) enqueue(inference, node->users[i], 0);
  return TL_OK;
}

/* Queues the nodes whose outputs mention a symbol that has been bound. */
static void resolve_facts(tl_inference *inference) {
  const tl_graph *graph = inference->graph;
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[graph->order[i]];
    for (int output = 0; output < node->num_outputs; output++) {
      tl_fact *fact = &inference->facts[node->first_value + output];
      bool changed = tl_fact_learn(fact, fact);
      for (size_t k = 0; fact->items && k < fact->size; k++) {
        changed |= tl_dim_resolve(fact->items[k]) != fact->items[k];
      }
      if (changed) enqueue(inference, graph->order[i], HAS_NEWS);
    }
  }
}

tl_code tl_inference_run(tl_inference *inference) {
  const tl_graph *graph = inference->graph;
  tl_symbols *symbols = inference->reasoner->symbols;
  size_t bindings = 0;
  /* An earlier run may have failed midway. */
  inference->queue_length = 0;
  memset(inference->node_flags, 0, (size_t)graph->num_nodes);
  for (int i = 0; i < graph->num_nodes; i++) enqueue(inference, graph->order[i], 0);
  while (inference->queue_length) {
    int32_t node = inference->queue[inference->queue_start];
    inference->queue_start = (inference->queue_start + 1) % graph->num_nodes;
    inference->queue_length--;
    TL_TRY(visit(inference, node));
    if (!inference->queue_length && bindings != tl_symbols_bindings(symbols)) {
      bindings = tl_symbols_bindings(symbols);
      resolve_facts(inference);
    }
  }
  return tl_symbols_status(symbols);
}
