/* If. */
#include <math.h>

#include "onnx/model/reader.h"
#include "onnx/translate/functions.h"
#include "onnx/translators/translators.h"

static tl_onnx_value **translate_branch(tl_onnx_node *node, bool taken) {
  int count;
  tl_onnx_value **results =
      tl_onnx_translate_subgraph(node, taken ? "then_branch" : "else_branch", 0, NULL, &count);
  if (count != node->num_outputs)
    tl_onnx_refuse(node, "a branch gives %d outputs, not %d", count, node->num_outputs);
  return tl_onnx_failed(node) ? NULL : results;
}

/* What holds of a result whichever branch gives it. One that cannot run has no say. */
static tl_fact common_fact(const tl_onnx_value *a, const tl_onnx_value *b) {
  tl_fact fact = {0};
  tl_copy_shape(&fact, a->fact.dtype ? &a->fact : &b->fact);
  if (b->fact.dtype) tl_fact_widen(&fact, &b->fact);
  return fact;
}

static void call_either(tl_onnx_node *node, tl_onnx_value *condition) {
  tl_onnx_scope *branches[2];
  tl_onnx_value **results[2];
  for (int i = 0; i < 2; i++) {
    branches[i] = tl_onnx_begin_function(node, "branch");
    results[i] = translate_branch(node, !i);
    for (int k = 0; results[i] && k < node->num_outputs; k++) tl_onnx_return(node, results[i][k]);
    tl_onnx_end_function(node, branches[i]);
  }
  tl_onnx_list arguments = {0};
  tl_onnx_append(node, &arguments, tl_onnx_as_scalar(node, condition));
  for (int reader = 0; reader < 2; reader++) {
    for (int i = 0; i < 2; i++) tl_onnx_accept_captures(node, branches[i], branches[reader], false);
    tl_onnx_pass_captures(node, &arguments, branches[reader]);
  }
  int64_t *dtypes = tl_onnx_alloc(node, node->num_outputs, sizeof *dtypes);
  if (!dtypes || !results[0] || !results[1]) return;
  for (int k = 0; k < node->num_outputs; k++) {
    tl_dtype dtype = common_fact(results[0][k], results[1][k]).dtype;
    dtypes[k] = dtype ? dtype : TL_FLOAT32;
  }
  const tl_onnx_setting settings[] = {
      {"then_branch", tl_onnx_function_name(branches[0])},
      {"else_branch", tl_onnx_function_name(branches[1])},
      {"Tout", {TL_ATTR_TYPES, node->num_outputs, .integers = dtypes}},
      {0}};
  tl_onnx_value *outputs = tl_onnx_apply(node, "If", settings, arguments.count, arguments.items);
  for (int k = 0; k < node->num_outputs; k++) {
    tl_fact fact = common_fact(results[0][k], results[1][k]);
    tl_onnx_output(node, k, tl_onnx_described(node, outputs, k, &fact));
  }
}

static void branch(tl_onnx_node *node) {
  tl_onnx_value *condition = tl_onnx_input(node, 0);
  double known = tl_onnx_sole_element(condition);
  if (isnan(known)) {
    call_either(node, condition);
    return;
  }
  tl_onnx_value **results = translate_branch(node, known != 0);
  for (int k = 0; results && k < node->num_outputs; k++) tl_onnx_output(node, k, results[k]);
}

const tl_onnx_op tl_onnx_branch_ops[] = {{"If", branch}, {0}};
