#include "graph/feeds.h"

#include "graph/infer.h"
#include "ops/execute.h"
#include "ops/rules.h"

static tl_code check_feed(tl_env *env, tl_symbols *symbols, const tl_node *node,
                          const tl_fact *given) {
  if (node->operation.def != &tl_structure_ops[TL_PLACEHOLDER]) return TL_OK;
  tl_call *call = tl_blank_call(env, &node->operation, 0, 1);
  TL_TRY_ALLOC(call);
  tl_fact *declared = call->out[0];
  call->symbols = symbols;
  if (tl_call_infer(call)) return tl_fail_within_op(env, call->def, node->name);
  tl_fact_learn(declared, declared);
  tl_fact merged = *declared;
  bool fits = !tl_set_dtype(call, &merged, given->dtype) &&
              !tl_set_shape(call, &merged, given->rank, given->dims);
  TL_TRY(tl_symbols_status(symbols));
  if (fits) return TL_OK;
  return tl_reject(call, "input '%s' must be %F, not %F", node->name, declared, given);
}

tl_code tl_check_feeds(const tl_graph *graph, int count, const tl_edge *feeds,
                       tl_fact *const *facts) {
  tl_env *env = graph->env;
  size_t mark = tl_scratch_mark(env);
  tl_symbols *symbols = tl_symbols_new(env);
  bool *fed = tl_alloc_zeroed(env, (uint64_t)graph->num_values);
  tl_code code = symbols && fed ? TL_OK : TL_RESOURCE_EXHAUSTED;
  for (int i = 0; code == TL_OK && i < count; i++) {
    const tl_node *node = &graph->nodes[feeds[i].node];
    bool *seen = &fed[tl_value_of(graph, feeds[i])];
    code = *seen ? tl_fail(env, TL_INVALID_ARGUMENT, "'%s' is fed twice", node->name)
                 : check_feed(env, symbols, node, facts[i]);
    *seen = true;
  }
  tl_scratch_rewind(env, mark);
  tl_free(env, fed);
  tl_symbols_delete(symbols);
  return code;
}
