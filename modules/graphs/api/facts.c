/* Inference, by the names of tensors. */
#include "graphs/api/facts.h"

tl_code tl_fact_parse(const tl_inference *inference, tl_dtype dtype, const char *shape,
                      tl_fact *fact) {
  *fact = (tl_fact){.dtype = dtype, .rank = TL_UNKNOWN_RANK};
  if ((unsigned)dtype >= TL_DTYPE_COUNT) {
    return tl_fail(inference->env, TL_INVALID_ARGUMENT, "%d is not a dtype", dtype);
  }
  return shape ? tl_dims_parse(inference->symbols, shape, &fact->rank, fact->dims) : TL_OK;
}

tl_dim tl_dim_for_user(tl_dim dim) {
  dim = tl_dim_resolve(dim);
  return tl_dim_is_named(dim) ? dim : TL_UNKNOWN;
}

const char *tl_fact_describe(tl_env *env, const tl_fact *fact) {
  tl_fact plain = *fact;
  for (int axis = 0; axis < fact->rank; axis++)
    plain.dims[axis] = tl_dim_for_user(fact->dims[axis]);
  tl_text text = tl_text_over(env->description, sizeof env->description);
  tl_shape_write(&text, &plain);
  return tl_has_rank(fact) ? env->description : NULL;
}

tl_code tl_facts_assume(tl_facts *facts, const char *name, tl_dtype dtype, const char *shape) {
  tl_edge edge;
  tl_fact fact;
  TL_TRY(tl_graph_find(facts->graph, name, TL_PORT_INPUT, &edge));
  TL_TRY(tl_fact_parse(facts->inference, dtype, shape, &fact));
  return tl_facts_add(facts, &edge, &fact);
}

tl_code tl_facts_get(tl_facts *facts, const char *name, tl_dtype *dtype, const char **shape) {
  tl_edge edge;
  TL_TRY(tl_graph_find(facts->graph, name, TL_PORT_OUTPUT, &edge));
  const tl_fact *fact = tl_fact_at(facts, &edge);
  *dtype = fact->dtype;
  *shape = tl_fact_describe(facts->graph->env, fact);
  return tl_symbols_status(facts->inference->symbols);
}
