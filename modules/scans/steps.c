/* Translates one step. Each way gives false, having written nothing, if it does not suit the op. */
#include "base/scratch.h"
#include "chains/chain.h"
#include "ops/attrs.h"
#include "ops/eval.h"
#include "ops/execute.h"
#include "scans/sums.h"
#include "scans/translation.h"

/* A kernel does an elementwise op on more in less time, its call included. */
enum { MOST_MAPPED_SCALARS = 16, MOST_MOVED_SOURCES = 1024 };

static size_t size_of(const tl_value *value) {
  return tl_extent(&value->fact, 0, value->fact.rank);
}

static bool share(tl_translation *it, const tl_step *step) {
  /* A shape that comes from data would have to be checked at each row. */
  for (int i = step->num_outputs; i < step->num_inputs; i++)
    it->failed |= step->inputs[i]->home != TL_CONSTANT;
  for (int i = 0; i < step->num_outputs; i++) {
    tl_held source = *tl_held_of(it, step->inputs[i]);
    it->failed |= step->inputs[i]->fact.dtype != step->outputs[i]->fact.dtype;
    source.value = step->outputs[i];
    it->values[it->num_values++] = source;
  }
  return true;
}

/* ---- Moving ops: the kernel is run on the numbers of the elements, to see where they go ---- */

static bool is_moved(const tl_step *step, int input) {
  const tl_arg *args = step->operation.def->inputs.args;
  for (const tl_arg *arg = args;; arg++) {
    input -= *arg & TL_LIST ? tl_list_length(args, step->num_inputs) : 1;
    if (input < 0) return tl_arg_type(*arg) == TL_T;
  }
}

/* Elements count from 1 through all the moved inputs, which leaves 0 for a zero of the op's own. */
static tl_tensor *numbered(const tl_call *call, const tl_value *value, int64_t *next) {
  size_t size = size_of(value);
  tl_tensor *header = tl_zeroed_room(call, 1, sizeof *header + size * sizeof(int64_t));
  if (!header) return NULL;
  *header = value->fact;
  header->dtype = TL_INT64;
  header->size = size;
  header->items = NULL;
  int64_t *numbers = header->data = header + 1;
  for (size_t i = 0; next && i < size; i++) numbers[i] = (*next)++;
  return header;
}

static tl_local element_numbered(tl_translation *it, const tl_step *step, size_t number) {
  for (int i = 0; number && i < step->num_inputs; i++) {
    if (!is_moved(step, i)) continue;
    tl_held *source = tl_held_of(it, step->inputs[i]);
    if (number <= source->size) return tl_element_of(it, source, number - 1);
    number -= source->size;
  }
  return it->code.zero;
}

static bool move(tl_translation *it, const tl_step *step) {
  tl_call call = *step->call;
  call.types[0] = TL_INT64;
  call.in = tl_room(&call, (size_t)step->num_inputs + (size_t)step->num_outputs, sizeof *call.in);
  if (!call.in) return false;
  call.out = call.in + step->num_inputs;
  int64_t next = 1;
  for (int i = 0; i < step->num_inputs; i++) {
    const tl_value *input = step->inputs[i];
    bool moves = is_moved(step, i);
    if (moves ? size_of(input) > MOST_MOVED_SOURCES : input->home != TL_CONSTANT) return false;
    call.in[i] = moves ? numbered(&call, input, &next) : input->tensor;
    if (!call.in[i]) return false;
  }
  for (int i = 0; i < step->num_outputs; i++) {
    if (size_of(step->outputs[i]) > TL_MOST_SCALARS) return false;
    call.out[i] = numbered(&call, step->outputs[i], NULL);
    if (!call.out[i]) return false;
  }
  if (tl_call_kernel(&call) != TL_OK) return false;
  for (int i = 0; i < step->num_outputs; i++) {
    tl_held *result = tl_hold(it, step->outputs[i]);
    for (size_t k = 0; !it->failed && k < result->size; k++) {
      result->elements[k] = element_numbered(it, step, (size_t)((int64_t *)call.out[i]->data)[k]);
    }
  }
  return true;
}

/* ---- Elementwise ops ---- */

static size_t broadcast_index(const tl_fact *input, const tl_fact *output, size_t index) {
  size_t place = 0;
  for (int back = 1; back <= input->rank; back++) {
    size_t size = (size_t)output->dims[output->rank - back];
    if (input->dims[input->rank - back] != 1)
      place += index % size * tl_extent(input, input->rank - back + 1, input->rank);
    index /= size;
  }
  return place;
}

static tl_local constant_of(tl_translation *it, tl_dtype dtype, const void *value) {
  void *kept = tl_keep_for_code(it, tl_width(dtype));
  if (kept) __builtin_memcpy(kept, value, tl_width(dtype));
  return tl_load_elements(&it->code, &it->code.before, dtype, tl_address_of(kept), 1);
}

static bool express(const tl_step *step, tl_expression *expression) {
  tl_call call = *step->call;
  tl_fact *facts[TL_MOST_OPERANDS];
  if (step->num_inputs > TL_MOST_OPERANDS || step->num_outputs != 1) return false;
  for (int i = 0; i < step->num_inputs; i++) facts[i] = &step->inputs[i]->fact;
  call.in = facts;
  if (!tl_can_chain(&call)) return false;
  int64_t program[TL_CHAIN_STEP_LENGTH];
  tl_write_chain_step(&step->operation, step->num_inputs, (const int[]){0, 1, 2}, program);
  return tl_build_chain(expression, step->num_inputs, facts, 1, program);
}

static tl_dtype operand_dtype(const tl_expression *expression, const tl_term *term) {
  return expression->terms[term->operands[TL_MOST_OPERANDS - 1]].dtype;
}

static bool map(tl_translation *it, const tl_step *step) {
  tl_expression expression;
  if (!express(step, &expression)) return false;
  const tl_term *terms = expression.terms;
  bool is_inline = size_of(step->outputs[0]) <= MOST_MAPPED_SCALARS;
  for (const tl_term *term = terms; term < terms + expression.count; term++) {
    if (term->primitive) is_inline &= tl_has_instructions(term, operand_dtype(&expression, term));
  }
  if (!is_inline) {
    bool is_one_loop =
        expression.count == 2 && terms[1].loop && tl_primitive_arity(terms[1].primitive) == 1;
    if (is_one_loop) tl_translate_call(it, step, terms[1].loop);
    return is_one_loop;
  }
  tl_held *result = tl_hold(it, step->outputs[0]);
  tl_local locals[TL_MOST_TERMS] = {0};
  for (size_t k = 0; !it->failed && k < result->size; k++) {
    for (int i = 0; i < expression.count; i++) {
      const tl_term *term = &terms[i];
      if (i < step->num_inputs) {
        size_t index = broadcast_index(&step->inputs[i]->fact, &result->value->fact, k);
        locals[i] = tl_element_of(it, tl_held_of(it, step->inputs[i]), index);
      } else if (term->primitive) {
        tl_local operands[] = {locals[term->operands[0]], locals[term->operands[1]],
                               locals[term->operands[2]]};
        locals[i] = tl_apply_term(&it->code, term, operand_dtype(&expression, term), operands);
      } else if (!k) {
        locals[i] = constant_of(it, term->dtype, term->data);
      }
    }
    result->elements[k] = locals[expression.count - 1];
  }
  return true;
}

/* ---- Sums and products ---- */

static tl_local addend_of(tl_translation *it, const tl_step *step, int input,
                          const tl_addends *addends, size_t k) {
  return tl_element_of(it, tl_held_of(it, step->inputs[input]),
                       addends->first[input] + k * addends->step[input]);
}

/* A product with such a factor is exact, so an addition gives the same, and sooner. */
static bool is_one(const tl_step *step, int input, const tl_addends *addends, size_t k) {
  const tl_value *value = step->inputs[input];
  size_t at = addends->first[input] + k * addends->step[input];
  if (value->home != TL_CONSTANT) return false;
  const void *data = value->tensor->data;
  return (value->fact.dtype == TL_FLOAT32 ? ((const float *)data)[at]
                                          : ((const double *)data)[at]) == 1;
}

static tl_local add_up(tl_translation *it, const tl_step *step, const tl_sum_order *order) {
  tl_vector_code *code = &it->code;
  tl_dtype dtype = step->outputs[0]->fact.dtype;
  tl_local sums[TL_PARTIAL_SUMS] = {0};
  for (const tl_addition *next = order->additions; next < order->additions + order->length;
       next++) {
    tl_local *sum = &sums[next->to];
    tl_local a =
        next->is_addend ? addend_of(it, step, 0, &order->addends, next->from) : sums[next->from];
    if (next->is_addend && tl_is_product(step)) {
      tl_local b = addend_of(it, step, 1, &order->addends, next->from);
      tl_local before = *sum ? *sum : code->zero;
      tl_local only = is_one(step, 0, &order->addends, next->from)   ? b
                      : is_one(step, 1, &order->addends, next->from) ? a
                                                                     : TL_NO_LOCAL;
      *sum = only ? tl_apply_binary(code, TL_PRIMITIVE_ADD, dtype, only, before)
                  : tl_multiply_add(code, dtype, a, b, before);
    } else {
      *sum = *sum ? tl_apply_binary(code, TL_PRIMITIVE_ADD, dtype, *sum, a) : a;
    }
  }
  if (order->adds_zero)
    sums[0] = tl_apply_binary(code, TL_PRIMITIVE_ADD, dtype, sums[0], code->zero);
  if (!tl_is_mean(step)) return sums[0];
  double wide = order->addends.count;
  float narrow = (float)wide;
  tl_local count = constant_of(it, dtype, dtype == TL_FLOAT32 ? (void *)&narrow : &wide);
  return tl_apply_binary(code, TL_PRIMITIVE_DIV, dtype, sums[0], count);
}

static bool sum(tl_translation *it, const tl_step *step) {
  const tl_sum_order *orders =
      step->num_outputs == 1 && step->num_inputs == 2 ? tl_find_sum_orders(step) : NULL;
  if (!orders) return false;
  tl_held *result = tl_hold(it, step->outputs[0]);
  for (size_t k = 0; !it->failed && k < result->size; k++)
    result->elements[k] = add_up(it, step, &orders[k]);
  return true;
}

void tl_translate_step(tl_translation *it, const tl_step *step) {
  unsigned flags = step->operation.def->flags;
  bool is_done = flags & TL_OP_SHARES  ? share(it, step)
                 : flags & TL_OP_MOVES ? move(it, step)
                                       : map(it, step) || sum(it, step);
  if (!is_done) tl_translate_call(it, step, NULL);
}
