#include "graph/feeds.h"

#include "ops/execute.h"
#include "ops/rules.h"

static tl_code check_feed(const tl_graph *graph, tl_symbols *symbols, const tl_node *node,
                          const tl_fact *given) {
  if (node->operation.def != &tl_structure_ops[TL_PLACEHOLDER]) return TL_OK;
  tl_fact declared;
  tl_fact *out = &declared;
  tl_fact_clear(out);
  tl_call call = tl_call_of(graph->env, &node->operation);
  call.symbols = symbols;
  call.num_outputs = 1;
  call.out = &out;
  if (tl_call_infer(&call)) return tl_fail_within_op(graph->env, call.def, node->name);
  tl_fact merged = declared;
  bool fits = !tl_set_dtype(&call, &merged, given->dtype) &&
              !tl_set_shape(&call, &merged, given->rank, given->dims);
  TL_TRY(tl_symbols_status(symbols));
  if (fits) return TL_OK;
  for (int axis = 0; axis < declared.rank; axis++) {
    tl_dim *dim = &declared.dims[axis];
    *dim = tl_dim_is_named(symbols, *dim) ? tl_dim_resolve(symbols, *dim) : TL_UNKNOWN;
  }
  return tl_reject(&call, "input '%s' must be %F, not %F", node->name, &declared, given);
}

tl_code tl_check_feeds(const tl_graph *graph, int count, const tl_edge *feeds,
                       tl_fact *const *facts) {
  tl_env *env = graph->env;
  tl_symbols *symbols = tl_symbols_new(env);
  bool *fed = tl_alloc_zeroed(env, (uint64_t)graph->num_values);
  tl_code code = symbols && fed ? TL_OK : TL_RESOURCE_EXHAUSTED;
  for (int i = 0; code == TL_OK && i < count; i++) {
    const tl_node *node = &graph->nodes[feeds[i].node];
    bool *seen = &fed[tl_value_of(graph, feeds[i])];
    code = *seen ? tl_fail(env, TL_INVALID_ARGUMENT, "'%s' is fed twice", node->name)
                 : check_feed(graph, symbols, node, facts[i]);
    *seen = true;
  }
  tl_free(env, fed);
  tl_symbols_delete(symbols);
  return code;
}
