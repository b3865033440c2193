#include "graphs/graph/feeds.h"

#include "graphs/graph/facts.h"
#include "ops/execute.h"
#include "ops/rules.h"

static tl_code check_feed(tl_env *env, tl_symbols *symbols, const tl_node *node,
                          const tl_tensor *given) {
  if (node->operation.def != &tl_structure_ops[TL_PLACEHOLDER]) return TL_OK;
  tl_call *call = tl_blank_call(env, &node->operation, 0, 1);
  TL_TRY_ALLOC(call);
  tl_fact *declared = call->out[0];
  call->symbols = symbols;
  if (tl_call_infer(call)) return tl_fail_within_node(env, node);
  tl_fact_learn(declared, declared);
  tl_fact merged = *declared;
  bool fits = tl_fact_impose(call, &merged, given) == TL_OK;
  TL_TRY(tl_symbols_status(symbols));
  if (fits) return TL_OK;
  return tl_reject(call, "input '%s' must be %s, not %s", node->name, tl_fact_phrase(declared).text,
                   tl_fact_phrase(given).text);
}

tl_code tl_check_feeds(tl_env *env, const tl_plan_request *request, int first,
                       tl_tensor *const *tensors) {
  tl_symbols *symbols = tl_symbols_new(env);
  TL_TRY_ALLOC(symbols);
  size_t mark = tl_scratch_mark(env);
  tl_code code = TL_OK;
  for (int i = first; code == TL_OK && i < request->num_feeds; i++) {
    code = check_feed(env, symbols, request->edges[i].node, tensors[i]);
  }
  tl_scratch_rewind(env, mark);
  tl_symbols_delete(symbols);
  return code;
}
