/* Inference, by the names of tensors. */
#include "api/facts.h"

tl_code tl_fact_parse(tl_env *env, tl_symbols *symbols, tl_dtype dtype, const char *shape,
                      tl_fact *fact) {
  *fact = (tl_fact){.dtype = dtype, .rank = TL_UNKNOWN_RANK};
  if ((unsigned)dtype >= TL_DTYPE_COUNT) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "%d is not a dtype", dtype);
  }
  return shape ? tl_dims_parse(symbols, shape, &fact->rank, fact->dims) : TL_OK;
}

tl_fact tl_fact_for_user(const tl_fact *fact) {
  tl_fact plain = {.dtype = fact->dtype, .rank = fact->rank};
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_dim dim = tl_dim_resolve(fact->dims[axis]);
    plain.dims[axis] = tl_dim_is_named(dim) ? dim : TL_UNKNOWN;
  }
  return plain;
}

void tl_fact_describe(tl_env *env, const tl_fact *fact, tl_dtype *dtype, const char **shape) {
  tl_fact plain = tl_fact_for_user(fact);
  tl_text text = tl_fact_text_over(env->message, sizeof env->message);
  tl_text_format(&text, "%S", &plain);
  *dtype = fact->dtype;
  *shape = tl_has_rank(fact) ? text.data : NULL;
}

tl_code tl_facts_new(tl_graph *graph, tl_facts **facts) {
  tl_facts *made = tl_alloc_zeroed(graph->env, sizeof *made);
  TL_TRY_ALLOC(made);
  made->graph = tl_graph_retain(graph);
  made->reasoner = (tl_reasoner){tl_symbols_new(graph->env), &made->arena};
  if (!made->reasoner.symbols || tl_inference_start(&made->inference, graph, &made->reasoner)) {
    tl_facts_delete(made);
    return TL_RESOURCE_EXHAUSTED;
  }
  *facts = made;
  return TL_OK;
}

void tl_facts_delete(tl_facts *facts) {
  if (!facts) return;
  tl_env *env = facts->graph->env;
  tl_inference_end(&facts->inference);
  tl_symbols_delete(facts->reasoner.symbols);
  tl_arena_free(env, &facts->arena);
  tl_graph_release(facts->graph);
  tl_free(env, facts);
}

tl_code tl_facts_assume(tl_facts *facts, const char *name, tl_dtype dtype, const char *shape) {
  tl_edge edge;
  tl_fact fact;
  TL_TRY(tl_graph_find_feed(facts->graph, name, &edge));
  TL_TRY(tl_fact_parse(facts->graph->env, facts->reasoner.symbols, dtype, shape, &fact));
  return tl_inference_assume(&facts->inference, edge, &fact);
}

tl_code tl_facts_infer(tl_facts *facts) { return tl_inference_run(&facts->inference); }

tl_code tl_facts_get(tl_facts *facts, const char *name, tl_dtype *dtype, const char **shape) {
  tl_edge edge;
  TL_TRY(tl_graph_find(facts->graph, name, &edge));
  tl_fact_describe(facts->graph->env, tl_fact_at(&facts->inference, edge), dtype, shape);
  return tl_symbols_status(facts->reasoner.symbols);
}
