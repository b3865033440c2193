/* Joins elementwise ops whose results nothing else reads into one step, with the reduction
 * that reads them if there is one. */
#include <string.h>

#include "chains/chain.h"
#include "chains/reduction.h"
#include "graphs/plan/builder.h"
#include "kernels/elementwise/elementwise_op.h"

/* A chain is slower to start than its ops: unchained, a scan of scalars takes 30% less time. */
enum { FEW_ELEMENTS = 128 };

typedef struct chain {
  /* The last to run first. A step joins after all its users, so this is an order to run them in. */
  tl_step *steps[TL_CHAIN_MOST_STEPS];
  tl_value *inputs[TL_CHAIN_MOST_INPUTS + TL_MOST_OPERANDS];
  int num_steps;
  int num_inputs;
} chain;

static bool is_elementwise(tl_env *env, const tl_step *step) {
  if (!step || !step->operation.def || step->num_outputs != 1 ||
      step->num_inputs > TL_MOST_OPERANDS || !tl_has_rank(&step->outputs[0]->fact)) {
    return false;
  }
  tl_fact *facts[TL_MOST_OPERANDS];
  tl_call call = tl_call_of(env, &step->operation);
  call.in = facts;
  call.num_inputs = step->num_inputs;
  for (int i = 0; i < step->num_inputs; i++) {
    facts[i] = &step->inputs[i]->fact;
    if (!tl_has_rank(facts[i])) return false;
  }
  return tl_can_chain(&call);
}

/* As tl_write_chain_step numbers it, or -1. */
static int operand_of(const chain *it, const tl_value *value) {
  for (int i = 0; i < it->num_inputs + it->num_steps; i++) {
    int back = it->num_inputs + it->num_steps - 1 - i;
    if (value == (i < it->num_inputs ? it->inputs[i] : it->steps[back]->outputs[0])) return i;
  }
  return -1;
}

static void add_step(chain *it, tl_step *step) {
  it->steps[it->num_steps++] = step;
  for (int i = step->num_inputs; i--;) {
    if (operand_of(it, step->inputs[i]) < 0) it->inputs[it->num_inputs++] = step->inputs[i];
  }
}

/* A value that is broadcast stays outside, where it is computed only once. */
static bool may_join(tl_builder *builder, const chain *it, tl_value *value) {
  const tl_fact *output = &it->steps[0]->outputs[0]->fact;
  int uses = 0;
  for (int k = 0; k < it->num_steps; k++) {
    for (int i = 0; i < it->steps[k]->num_inputs; i++) uses += it->steps[k]->inputs[i] == value;
  }
  const tl_step *step = tl_private_producer(value, uses, it->steps[0]);
  return step && it->num_inputs - 1 + step->num_inputs <= TL_CHAIN_MOST_INPUTS &&
         tl_fact_size(&value->fact) == tl_fact_size(output) && is_elementwise(builder->env, step);
}

/* Depth first, so that a step mostly follows the one that makes its first operand. */
static void grow(tl_builder *builder, chain *it) {
  for (int i = it->num_inputs; i-- && it->num_steps < TL_CHAIN_MOST_STEPS;) {
    tl_value *value = it->inputs[i];
    if (!may_join(builder, it, value)) continue;
    it->inputs[i] = it->inputs[--it->num_inputs];
    add_step(it, value->producer);
    value->producer->needed = false;
    /* An input that was passed over may have no other users now. */
    i = it->num_inputs;
  }
}

/* Makes `last` the op `name`, on the chain's inputs and with its program. */
static tl_code replace_step(tl_builder *builder, const chain *it, tl_step *last, const char *name) {
  int length = it->num_steps * TL_CHAIN_STEP_LENGTH;
  int64_t *program = tl_builder_alloc(builder, length, sizeof *program);
  tl_value **inputs =
      tl_arena_copy(builder->env, &builder->program->arena, it->inputs, sizeof it->inputs);
  TL_TRY_ALLOC(program && inputs);
  int64_t *at = program;
  for (int k = it->num_steps; k--; at += TL_CHAIN_STEP_LENGTH) {
    const tl_step *step = it->steps[k];
    int operands[TL_MOST_OPERANDS];
    for (int i = 0; i < step->num_inputs; i++) operands[i] = operand_of(it, step->inputs[i]);
    tl_write_chain_step(&step->operation, step->num_inputs, operands, at);
  }
  TL_TRY(tl_new_operation(builder, name, NULL, &last->operation));
  *tl_attr_named(&last->operation, "program") =
      (tl_attr){TL_ATTR_INTS, length, .integers = program};
  last->inputs = inputs;
  last->num_inputs = it->num_inputs;
  return TL_OK;
}

/* The elementwise step that only this reduction reads, if the two can run as one. */
static tl_step *reduced_step(tl_builder *builder, const tl_step *step) {
  if (!step->operation.def || step->operation.def->role != TL_ROLE_REDUCTION) return NULL;
  const tl_fact *input = &step->inputs[0]->fact;
  const tl_value *axes = step->inputs[1];
  if (!tl_has_shape(input) || !input->rank || !tl_is_constant_value(axes)) return NULL;
  int set = 0;
  for (size_t i = 0; i < axes->tensor->size; i++) {
    set |= 1 << (tl_item(axes->tensor, i) + input->rank) % input->rank;
  }
  tl_step *producer = tl_private_producer(step->inputs[0], 1, step);
  return tl_can_reduce_chain(input, set) && is_elementwise(builder->env, producer) ? producer
                                                                                   : NULL;
}

static tl_code fuse_reduction(tl_builder *builder, tl_step *step, tl_step *producer) {
  tl_operation reduction = step->operation;
  tl_value *axes = step->inputs[1];
  chain it = {.num_steps = 0};
  add_step(&it, producer);
  grow(builder, &it);
  producer->needed = false;
  TL_TRY(replace_step(builder, &it, step, "_ElementwiseReduction"));
  step->inputs[step->num_inputs++] = axes;
  const char *name = reduction.def->name;
  *tl_attr_named(&step->operation, "reduction") =
      (tl_attr){TL_ATTR_STRING, (int)strlen(name), .text = name};
  *tl_attr_named(&step->operation, "keep_dims") = *tl_attr_named(&reduction, "keep_dims");
  step->operation.types[0] = step->outputs[0]->fact.dtype;
  return TL_OK;
}

tl_code tl_fuse_chains(tl_builder *builder) {
  tl_step *last = NULL;
  TL_FOR_EACH_STEP(builder->program, step) {
    step->link = last;
    last = step;
  }
  for (; last; last = last->link) {
    tl_step *reduced = last->needed && !last->rejected ? reduced_step(builder, last) : NULL;
    if (reduced) TL_TRY(fuse_reduction(builder, last, reduced));
    if (!last->needed || !is_elementwise(builder->env, last)) continue;
    if (tl_fact_size(&last->outputs[0]->fact) <= FEW_ELEMENTS) continue;
    chain it = {.num_steps = 0};
    add_step(&it, last);
    grow(builder, &it);
    if (it.num_steps > 1) TL_TRY(replace_step(builder, &it, last, "_Elementwise"));
  }
  return TL_OK;
}
