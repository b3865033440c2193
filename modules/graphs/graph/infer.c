/* The worklist. A rule runs on copies of its facts, and only what is better than before is kept,
 * so each fact changes a bounded number of times. Nodes that cannot run teach nothing, and those
 * that may not run, behind a Switch or in a branch, only teach forwards. */
#include "graphs/graph/infer.h"

#include "ops/execute.h"
#include "ops/rules.h"

tl_inference *tl_inference_new(tl_env *env) {
  tl_inference *inference = tl_alloc_zeroed(env, sizeof *inference);
  if (!inference) return NULL;
  inference->env = env;
  inference->symbols = tl_symbols_new(env);
  if (inference->symbols) return inference;
  tl_inference_delete(inference);
  return NULL;
}

void tl_inference_delete(tl_inference *inference) {
  if (!inference) return;
  tl_symbols_delete(inference->symbols);
  tl_arena_free(inference->env, &inference->arena);
  tl_free(inference->env, inference);
}

void *tl_inference_alloc(tl_inference *inference, size_t bytes) {
  return tl_arena_alloc(inference->env, &inference->arena, bytes);
}

tl_code tl_infer_call(tl_inference *inference, const tl_graph *library, tl_call *call) {
  call->symbols = inference->symbols;
  tl_code code = tl_call_infer(call);
  if (code == TL_OK) code = tl_infer_functions(inference, library, call);
  if (code == TL_OK) code = tl_infer_values(inference, call);
  TL_TRY(tl_symbols_status(inference->symbols));
  return code;
}

tl_facts *tl_facts_within(tl_graph *graph, tl_inference *inference) {
  size_t count = (size_t)graph->num_values;
  tl_facts *facts = tl_alloc_zeroed(graph->env, sizeof *facts + count * sizeof(tl_finding));
  if (!facts) return NULL;
  facts->graph = graph;
  facts->inference = inference;
  for (size_t i = 0; i < count; i++) facts->findings[i].fact.rank = TL_UNKNOWN_RANK;
  return facts;
}

tl_code tl_facts_new(tl_graph *graph, tl_facts **facts) {
  tl_inference *inference = tl_inference_new(graph->env);
  tl_facts *made = inference ? tl_facts_within(graph, inference) : NULL;
  if (!made) {
    tl_inference_delete(inference);
    return TL_RESOURCE_EXHAUSTED;
  }
  tl_graph_retain(graph);
  *facts = made;
  return TL_OK;
}

void tl_facts_delete(tl_facts *facts) {
  if (!facts) return;
  tl_graph *graph = facts->graph;
  tl_inference_delete(facts->inference);
  tl_free(graph->env, facts);
  tl_graph_release(graph);
}

tl_fact *tl_fact_at(tl_facts *facts, const tl_edge *edge) {
  return &facts->findings[tl_value_of(edge)].fact;
}

void tl_facts_feed(tl_facts *facts, const tl_edge *edge, const tl_fact *fact) {
  tl_finding *finding = &facts->findings[tl_value_of(edge)];
  finding->fed = true;
  tl_fact_learn(&finding->fact, fact);
}

tl_code tl_facts_add(tl_facts *facts, const tl_edge *edge, const tl_fact *fact) {
  tl_call call = {.env = facts->graph->env, .symbols = facts->inference->symbols};
  if (tl_fact_impose(&call, tl_fact_at(facts, edge), fact) == TL_OK) return TL_OK;
  return tl_fail_within_node(call.env, edge->node);
}

static tl_finding *outputs_of(tl_facts *facts, const tl_node *node) {
  return &facts->findings[node->first_value];
}

static void enqueue(tl_facts *facts, const tl_node *node, bool has_news) {
  tl_finding *entry = outputs_of(facts, node) + TL_CONTROL;
  entry->has_news |= has_news;
  if (entry->queued) return;
  entry->queued = node;
  entry->next = NULL;
  *facts->end = entry;
  facts->end = &entry->next;
}

static tl_code apply_rule(tl_facts *facts, const tl_node *node) {
  tl_inference *inference = facts->inference;
  tl_finding *outputs = outputs_of(facts, node);
  if (!node->operation.def || (node->num_outputs == 1 && outputs->fed)) return TL_OK;
  tl_call *call =
      tl_blank_call(inference->env, &node->operation, node->num_inputs, node->num_outputs);
  TL_TRY_ALLOC(call);
  for (int i = 0; i < node->num_inputs; i++) *call->in[i] = *tl_fact_at(facts, &node->inputs[i]);
  for (int i = 0; i < node->num_outputs; i++) {
    if (!outputs[i].fed) *call->out[i] = outputs[i].fact;
  }
  bool guarded = node->conditional;
  tl_symbols_pause(inference->symbols, guarded);
  tl_code code = tl_infer_call(inference, facts->graph, call);
  tl_symbols_pause(inference->symbols, -guarded);
  if (code == TL_RESOURCE_EXHAUSTED || (code != TL_OK && !guarded && !inference->lenient)) {
    return tl_fail_within_node(inference->env, node);
  }
  for (int i = 0; i < node->num_outputs; i++) {
    if (code != TL_OK) call->out[i]->rank = TL_UNKNOWN_RANK;
    if (outputs[i].fed) continue;
    outputs[TL_CONTROL].has_news |= tl_fact_learn(&outputs[i].fact, call->out[i]);
  }
  for (int i = 0; code == TL_OK && !guarded && i < node->num_inputs; i++) {
    const tl_edge *input = &node->inputs[i];
    if (tl_fact_learn(tl_fact_at(facts, input), call->in[i])) enqueue(facts, input->node, true);
  }
  return TL_OK;
}

/* Replaces bound symbols in the node's outputs, and says whether there were any. */
static bool resolve_outputs(tl_facts *facts, const tl_node *node) {
  bool changed = false;
  for (int i = 0; i < node->num_outputs; i++) {
    tl_fact *fact = &outputs_of(facts, node)[i].fact;
    changed |= tl_fact_learn(fact, fact);
    for (size_t k = 0; fact->items && k < fact->size; k++) {
      changed |= tl_dim_resolve(fact->items[k]) != fact->items[k];
    }
  }
  return changed;
}

/* Empties the worklist that starts at `entry`, after an error too. */
static tl_code work_through(tl_facts *facts, tl_finding *entry) {
  tl_env *env = facts->inference->env;
  tl_code code = TL_OK;
  while (entry) {
    const tl_node *node = entry->queued;
    size_t mark = tl_scratch_mark(env);
    if (code == TL_OK) code = apply_rule(facts, node);
    tl_scratch_rewind(env, mark);
    for (int i = 0; entry->has_news && i < node->num_users; i++) {
      enqueue(facts, node->users[i], false);
    }
    entry->has_news = false;
    entry->queued = NULL;
    entry = entry->next;
  }
  return code;
}

/* The first round looks at every node, and later ones at those whose symbols have been bound. */
tl_code tl_facts_infer(tl_facts *facts) {
  tl_symbols *symbols = facts->inference->symbols;
  for (bool first = true;; first = false) {
    size_t bindings = tl_symbols_bindings(symbols);
    tl_finding *worklist = NULL;
    facts->end = &worklist;
    TL_FOR_EACH_NODE(facts->graph, node) {
      bool changed = resolve_outputs(facts, node);
      if (changed || first) enqueue(facts, node, changed);
    }
    TL_TRY(work_through(facts, worklist));
    if (bindings == tl_symbols_bindings(symbols)) return tl_symbols_status(symbols);
  }
}
