#include "gradients/rule.h"

#include <stdatomic.h>

#include "ops/attrs.h"

static const tl_rule *const tables[] = {
    tl_elementwise_rules, tl_shared_functions, tl_movement_rules,  tl_reduction_rules,
    tl_product_rules,     tl_matrix_rules,     tl_network_rules,   tl_image_rules,
    tl_signal_rules,      tl_series_rules,     tl_selection_rules, tl_control_rules,
};

const tl_rule *tl_find_rule(tl_bytes name) {
  static const tl_rule *_Atomic recent[TL_CACHED_NAMES];
  size_t place = tl_place_of_name(name);
  const tl_rule *rule = recent[place];
  if (rule && tl_word_index(rule->names, name) >= 0) return rule;
  for (size_t i = 0; i < TL_COUNT_OF(tables); i++) {
    for (rule = tables[i]; rule->names; rule++) {
      if (tl_word_index(rule->names, name) < 0) continue;
      recent[place] = rule;
      return rule;
    }
  }
  return NULL;
}

bool tl_is_piecewise_constant(const tl_op_def *def) {
  if (def->flags & TL_OP_READS_SHAPES) return true;
  const tl_rule *rule = tl_find_rule(tl_bytes_of(def->name));
  return rule && !rule->formula && !rule->derive;
}

bool tl_quantizes(const tl_op_def *def) {
  return tl_word_index("QuantizeLinear|DynamicQuantizeLinear", tl_bytes_of(def->name)) >= 0;
}

static bool is_in(const tl_rule *table, const tl_rule *rule) {
  while (table->names && table != rule) table++;
  return table == rule;
}

static void conjugate_all(tl_emitter *emitter, int count, tl_term *terms) {
  for (int i = 0; i < count; i++) terms[i] = tl_emit_conjugate(emitter, terms[i]);
}

void tl_apply_rule(tl_derivation *it) {
  const tl_rule *rule = tl_find_rule(tl_bytes_of(it->operation->def->name));
  if (!rule) tl_emit_refuse(it->emitter, "there is no rule for it: use customGrad or stopGradient");
  if (!rule || it->emitter->code != TL_OK) return;
  bool conjugates = is_in(tl_matrix_rules, rule);
  if (conjugates) conjugate_all(it->emitter, it->num_outputs, it->output_gradients);
  if (rule->derive) {
    rule->derive(it);
  } else {
    tl_derive_by_formula(it, rule);
  }
  if (conjugates) conjugate_all(it->emitter, it->num_inputs, it->input_gradients);
  if (!is_in(tl_elementwise_rules, rule) || it->num_inputs == 1) return;
  for (int i = 0; i < it->num_inputs; i++) {
    it->input_gradients[i] = tl_unbroadcast(it, it->input_gradients[i], it->inputs[i]);
  }
}

tl_term tl_output_gradient(tl_derivation *it, int output) {
  tl_term gradient = it->output_gradients[output];
  return gradient.handle ? gradient : TL_EMIT(it->emitter, "ZerosLike", it->outputs[output]);
}
