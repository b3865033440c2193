/* _Elementwise, which a plan puts in place of several elementwise ops; see ops/chain.h. */
#include "ops/chain.h"

#include <string.h>

#include "ops/elementwise.h"

/* A step's numbers. The detail of a cast is its dtype. A PRELU whose second operand is missing
 * has the bits of a float32 slope there. */
enum { MAP, OPERANDS, DETAIL = OPERANDS + TL_MOST_OPERANDS };
enum {
  MISSING = -1,
  MOST_TERMS_A_STEP = (TL_MOST_TERMS - TL_CHAIN_MOST_INPUTS) / TL_CHAIN_MOST_STEPS
};

void tl_write_chain_step(const tl_operation *operation, int num_operands, const int *operands,
                         int64_t *step) {
  step[MAP] = tl_map_of(operation->def);
  for (int i = 0; i < TL_MOST_OPERANDS; i++)
    step[OPERANDS + i] = i < num_operands ? operands[i] : MISSING;
  step[DETAIL] = operation->types[1];
  if (step[MAP] == TL_MAP_PRELU && num_operands == 1) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)operation->attrs[0].real}, sizeof bits);
    step[DETAIL] = bits;
  }
}

/* Arithmetic on bools would give bytes that are neither 0 nor 1. */
static bool suits_bools(tl_map map) {
  return map == TL_MAP_INVERT || map == TL_MAP_EQUAL || map == TL_MAP_NOT_EQUAL ||
         (map >= TL_MAP_AND && map <= TL_MAP_XOR) || map == TL_MAP_SELECT;
}

/* The step's term, or MISSING if it is malformed. `terms` has those of the `known` operands. */
static int add_step(tl_formula *formula, const int64_t *step, const int *terms, int known) {
  if (step[MAP] <= TL_MAP_NONE || step[MAP] >= TL_MAP_COUNT) return MISSING;
  tl_map map = (tl_map)step[MAP];
  int operands[TL_MOST_OPERANDS] = {0};
  tl_dtype dtype = TL_NO_DTYPE;
  for (int i = 0; i < tl_map_arity(map); i++) {
    int64_t operand = step[OPERANDS + i];
    if (map == TL_MAP_PRELU && i && operand == MISSING) {
      float slope;
      memcpy(&slope, &(uint32_t){(uint32_t)step[DETAIL]}, sizeof slope);
      operands[i] = tl_formula_constant(formula, dtype, slope);
      continue;
    }
    if (operand < 0 || operand >= known) return MISSING;
    operands[i] = terms[operand];
    tl_dtype own = formula->terms[operands[i]].dtype;
    bool is_condition = map == TL_MAP_SELECT && !i;
    if (!is_condition && !dtype) dtype = own;
    if (own != (is_condition ? TL_BOOL : dtype) || !tl_dtype_in(own, TL_PLAIN)) return MISSING;
  }
  if (map == TL_MAP_CAST) {
    bool is_plain = step[DETAIL] >= TL_BOOL && step[DETAIL] <= TL_COMPLEX128;
    return is_plain ? tl_formula_cast(formula, operands[0], (tl_dtype)step[DETAIL]) : MISSING;
  }
  if (dtype == TL_BOOL && !suits_bools(map)) return MISSING;
  return tl_formula_apply(formula, map, operands[0], operands[1], operands[2]);
}

static bool build(const tl_call *call, const tl_attr *program, tl_formula *formula) {
  int terms[TL_CHAIN_MOST_INPUTS + TL_CHAIN_MOST_STEPS];
  int steps = program->count / TL_CHAIN_STEP_LENGTH;
  int known = call->num_inputs;
  if (known > TL_CHAIN_MOST_INPUTS || !steps || steps > TL_CHAIN_MOST_STEPS) return false;
  tl_formula_init(formula);
  for (int i = 0; i < known; i++) terms[i] = tl_formula_tensor(formula, call->in[i]);
  for (int i = 0; i < steps; i++, known++) {
    terms[known] =
        add_step(formula, program->integers + (ptrdiff_t)i * TL_CHAIN_STEP_LENGTH, terms, known);
    if (terms[known] == MISSING || formula->failed) return false;
  }
  return true;
}

/* Whether the op is no more than its map of broadcast inputs: it makes no check of their values,
 * and no attribute changes its meaning. */
static bool is_plain_map(const tl_call *call) {
  const tl_op_def *def = call->def;
  if (!(def->variant & TL_MAP_MARK)) return false;
  switch (tl_map_of(def)) {
  case TL_MAP_NONE: return false;
  case TL_MAP_CAST:
  case TL_MAP_ADD: return !def->attrs || !call->attrs[0].integer;
  case TL_MAP_EQUAL:
  case TL_MAP_NOT_EQUAL: return call->attrs[0].integer;
  case TL_MAP_SELECT: return def->eval == tl_map_eval || call->in[0]->rank == call->in[1]->rank;
  case TL_MAP_DIV:
  case TL_MAP_FLOOR_DIV:
  case TL_MAP_FLOOR_MOD:
  case TL_MAP_MOD:
  case TL_MAP_POW: return !tl_dtype_in(call->types[0], TL_INTEGERS);
  default: return true;
  }
}

bool tl_can_chain(const tl_call *call) {
  if (!is_plain_map(call)) return false;
  tl_operation operation = {call->def, (tl_attr *)call->attrs, {call->types[0], call->types[1]}};
  int64_t step[TL_CHAIN_STEP_LENGTH];
  tl_write_chain_step(&operation, call->num_inputs, (const int[]){0, 1, 2}, step);
  tl_formula formula;
  return build(call, &(tl_attr){TL_ATTR_INTS, TL_CHAIN_STEP_LENGTH, .integers = step}, &formula) &&
         formula.count - call->num_inputs <= MOST_TERMS_A_STEP;
}

static tl_code chain_shape(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    if (!call->in[i]->dtype) return TL_OK;
  }
  tl_formula formula;
  if (!build(call, &call->attrs[0], &formula)) return tl_reject(call, "the program is malformed");
  TL_TRY(tl_set_dtype(call, call->out[0], formula.terms[formula.count - 1].dtype));
  return tl_broadcast_shape(call);
}

static tl_code chain_eval(tl_call *call) {
  tl_formula formula;
  if (build(call, &call->attrs[0], &formula))
    tl_formula_eval(call, &formula, call->out[0]->data, call->out[0]);
  return TL_OK;
}

const tl_op_def tl_chain_ops[] = {
    {
        .name = "_Elementwise",
        .inputs = {TL_IN("inputs", TL_MIXED | TL_LIST)},
        .outputs = {"output", {TL_MIXED}},
        .attrs = TL_ATTRS({"program", TL_ATTR_INTS}),
        .list_attr = "T",
        .flags = TL_OP_IN_PLACE | TL_OP_OURS,
        .shape = chain_shape,
        .time = tl_time_by_shape,
        .eval = chain_eval,
    },
    {0},
};
