#include "chains/chain.h"

#include <string.h>

#include "ops/elementwise.h"

/* A step's numbers. The detail of a cast is its dtype. A PRELU whose second operand is missing
 * has the bits of a float32 slope there. */
enum { MAP, OPERANDS = TL_CHAIN_FIRST_OPERAND, DETAIL = OPERANDS + TL_MOST_OPERANDS };
enum {
  MISSING = -1,
  MOST_TERMS_A_STEP = (TL_MOST_TERMS - TL_CHAIN_MOST_INPUTS - 1) / TL_CHAIN_MOST_STEPS
};

void tl_write_chain_step(const tl_operation *operation, int num_operands, const int *operands,
                         int64_t *step) {
  step[MAP] = tl_primitive_of(operation->def);
  for (int i = 0; i < TL_MOST_OPERANDS; i++)
    step[OPERANDS + i] = i < num_operands ? operands[i] : MISSING;
  step[DETAIL] = operation->types[1];
  if (step[MAP] == TL_PRIMITIVE_PRELU && num_operands == 1) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)operation->attrs[0].real}, sizeof bits);
    step[DETAIL] = bits;
  }
}

/* Arithmetic on bools would give bytes that are neither 0 nor 1. */
static bool suits_bools(tl_primitive primitive) {
  return primitive == TL_PRIMITIVE_INVERT || primitive == TL_PRIMITIVE_EQUAL ||
         primitive == TL_PRIMITIVE_NOT_EQUAL ||
         (primitive >= TL_PRIMITIVE_AND && primitive <= TL_PRIMITIVE_XOR) ||
         primitive == TL_PRIMITIVE_SELECT;
}

/* The step's term, or MISSING if it is malformed. `terms` has those of the `known` operands. */
static int add_step(tl_expression *expression, const int64_t *step, const int *terms, int known) {
  if (step[MAP] <= TL_PRIMITIVE_NONE || step[MAP] >= TL_PRIMITIVE_COUNT) return MISSING;
  tl_primitive primitive = (tl_primitive)step[MAP];
  int operands[TL_MOST_OPERANDS] = {0};
  tl_dtype dtype = TL_NO_DTYPE;
  for (int i = 0; i < tl_primitive_arity(primitive); i++) {
    int64_t operand = step[OPERANDS + i];
    if (primitive == TL_PRIMITIVE_PRELU && i && operand == MISSING) {
      float slope;
      memcpy(&slope, &(uint32_t){(uint32_t)step[DETAIL]}, sizeof slope);
      operands[i] = tl_expression_constant(expression, dtype, slope);
      continue;
    }
    if (operand < 0 || operand >= known) return MISSING;
    operands[i] = terms[operand];
    tl_dtype own = expression->terms[operands[i]].dtype;
    bool is_condition = primitive == TL_PRIMITIVE_SELECT && !i;
    if (!is_condition && !dtype) dtype = own;
    if (own != (is_condition ? TL_BOOL : dtype) || !tl_dtype_in(own, TL_PLAIN)) return MISSING;
  }
  if (primitive == TL_PRIMITIVE_CAST) {
    bool is_plain = step[DETAIL] >= TL_BOOL && step[DETAIL] <= TL_COMPLEX128;
    return is_plain ? tl_expression_cast(expression, operands[0], (tl_dtype)step[DETAIL]) : MISSING;
  }
  if (dtype == TL_BOOL && !suits_bools(primitive)) return MISSING;
  return tl_expression_apply(expression, primitive, operands[0], operands[1], operands[2]);
}

bool tl_build_chain(tl_expression *expression, int num_inputs, tl_tensor *const *inputs,
                    int num_steps, const int64_t *steps) {
  int terms[TL_CHAIN_MOST_INPUTS + TL_CHAIN_MOST_STEPS];
  int known = num_inputs;
  if (known > TL_CHAIN_MOST_INPUTS || !num_steps || num_steps > TL_CHAIN_MOST_STEPS) return false;
  tl_expression_init(expression);
  for (int i = 0; i < known; i++) terms[i] = tl_expression_tensor(expression, inputs[i]);
  for (int i = 0; i < num_steps; i++, known++, steps += TL_CHAIN_STEP_LENGTH) {
    terms[known] = add_step(expression, steps, terms, known);
    if (terms[known] == MISSING || expression->failed) return false;
  }
  return true;
}

/* Whether the op is no more than its primitive of broadcast inputs: it makes no check of their
 * values, and no attribute changes its meaning. */
static bool is_plain_primitive(const tl_call *call) {
  const tl_op_def *def = call->def;
  if (!(def->variant & TL_PRIMITIVE_MARK)) return false;
  switch (tl_primitive_of(def)) {
  case TL_PRIMITIVE_NONE: return false;
  case TL_PRIMITIVE_CAST:
  case TL_PRIMITIVE_ADD: return !def->attrs || !call->attrs[0].integer;
  case TL_PRIMITIVE_EQUAL:
  case TL_PRIMITIVE_NOT_EQUAL: return call->attrs[0].integer;
  case TL_PRIMITIVE_SELECT:
    return def->eval == tl_elementwise_eval || call->in[0]->rank == call->in[1]->rank;
  case TL_PRIMITIVE_DIV:
  case TL_PRIMITIVE_FLOOR_DIV:
  case TL_PRIMITIVE_FLOOR_MOD:
  case TL_PRIMITIVE_MOD:
  case TL_PRIMITIVE_POW: return !tl_dtype_in(call->types[0], TL_INTEGERS);
  default: return true;
  }
}

bool tl_can_chain(const tl_call *call) {
  if (!is_plain_primitive(call)) return false;
  tl_operation operation = {call->def, (tl_attr *)call->attrs, {call->types[0], call->types[1]}};
  int64_t step[TL_CHAIN_STEP_LENGTH];
  tl_write_chain_step(&operation, call->num_inputs, (const int[]){0, 1, 2}, step);
  tl_expression expression;
  return tl_build_chain(&expression, call->num_inputs, call->in, 1, step) &&
         expression.count - call->num_inputs <= MOST_TERMS_A_STEP;
}
