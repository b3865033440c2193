#include "ops/elementwise.h"

#include "kernels/gather.h"

/* Up to this many elements, planning blocks would take a good part of the time. */
enum { FEW_ELEMENTS = 4096 };

/* What no other input accounts for in the output must come from input `index`. */
static tl_code infer_input(tl_call *call, int index) {
  tl_fact *input = call->in[index];
  tl_fact *output = call->out[0];
  int other_rank = -1;
  unsigned explained = 0; /* axes, from the last, where another input may be longer than 1 */
  for (int i = 0; i < call->num_inputs; i++) {
    const tl_fact *other = call->in[i];
    if (other == input) continue;
    if (!tl_has_rank(other)) return TL_OK;
    other_rank = TL_MAX(other_rank, other->rank);
    for (int back = 0; back < other->rank; back++) {
      explained |= (unsigned)(other->dims[other->rank - 1 - back] != 1) << back;
    }
  }
  if (other_rank < output->rank || !output->rank) TL_TRY(tl_set_rank(call, input, output->rank));
  for (int back = 0; back < TL_MIN(input->rank, output->rank); back++) {
    tl_dim dim = output->dims[output->rank - 1 - back];
    if (dim == 1 || !(explained >> back & 1))
      TL_TRY(tl_set_dim(call, input, input->rank - 1 - back, dim));
  }
  return TL_OK;
}

/* The common eager call: the other inputs are scalars, or have the shape of the first. */
static bool copies_first_shape(tl_call *call) {
  const tl_fact *first = call->in[0];
  tl_fact *output = call->out[0];
  if (call->symbols || tl_has_rank(output)) return false;
  for (int i = 1; i < call->num_inputs; i++) {
    const tl_fact *other = call->in[i];
    if (other->rank && other->rank != first->rank) return false;
    for (int axis = 0; axis < other->rank; axis++) {
      if (other->dims[axis] != first->dims[axis]) return false;
    }
  }
  output->rank = first->rank;
  for (int axis = 0; axis < first->rank; axis++) output->dims[axis] = first->dims[axis];
  return true;
}

tl_code tl_broadcast_shape(tl_call *call) {
  if (copies_first_shape(call)) return TL_OK;
  TL_TRY(tl_set_broadcast(call, call->out[0], call->num_inputs, call->in));
  for (int i = 0; call->symbols && tl_has_rank(call->out[0]) && i < call->num_inputs; i++) {
    TL_TRY(infer_input(call, i));
  }
  return TL_OK;
}

int tl_expression_tensor(tl_expression *expression, const tl_tensor *tensor) {
  return tl_expression_input(expression, tensor->dtype, tensor->rank, tensor->dims, tensor->data);
}

int tl_expression_vector(tl_expression *expression, tl_dtype dtype, const void *data,
                         const tl_tensor *whole, int axis, tl_dim *dims) {
  for (int i = 0; i < whole->rank; i++) dims[i] = i == axis ? whole->dims[i] : 1;
  return tl_expression_input(expression, dtype, whole->rank, dims, data);
}

void tl_expression_eval(const tl_call *call, const tl_expression *expression, void *out,
                        const tl_tensor *like) {
  if (like->size) tl_expression_run(expression, call->env->threads, out, like->rank, like->dims);
}

/* One call of one loop, where that is all it takes. */
static bool runs_directly(const tl_call *call) {
  const tl_tensor *output = call->out[0];
  tl_dtype dtype = call->in[call->num_inputs - 1]->dtype;
  tl_primitive primitive = tl_primitive_of(call->def);
  bool mirrored = primitive == TL_PRIMITIVE_GREATER || primitive == TL_PRIMITIVE_GREATER_EQUAL;
  tl_loop *loop = tl_find_loop(
      mirrored ? primitive - (TL_PRIMITIVE_GREATER - TL_PRIMITIVE_LESS) : primitive, dtype);
  if (!loop || output->size > FEW_ELEMENTS) return false;
  _Alignas(16) char room[TL_MOST_OPERANDS][TL_REPEAT_BYTES];
  tl_operand operands[TL_MOST_OPERANDS];
  for (int i = 0; i < call->num_inputs; i++) {
    const tl_tensor *input = call->in[i ^ mirrored];
    if (input->size == output->size) {
      operands[i] = (tl_operand){input->data, 1};
    } else if (input->size == 1) {
      operands[i] = tl_repeat(room[i], input->data, tl_width(input->dtype));
    } else {
      return false;
    }
  }
  loop(output->data, operands, output->size * tl_width(dtype));
  return true;
}

tl_code tl_elementwise_eval(tl_call *call) {
  if (runs_directly(call)) return TL_OK;
  tl_expression expression;
  tl_expression_init(&expression);
  for (int i = 0; i < call->num_inputs; i++) tl_expression_tensor(&expression, call->in[i]);
  tl_expression_apply(&expression, tl_primitive_of(call->def), 0, 1, 2);
  tl_expression_eval(call, &expression, call->out[0]->data, call->out[0]);
  return TL_OK;
}

void *tl_broadcast_boxes(const tl_call *call, const tl_tensor *strings) {
  void *boxes = tl_scratch(call->env, (uint64_t)call->out[0]->size * sizeof(void *));
  tl_expression expression;
  tl_expression_init(&expression);
  tl_expression_cast(&expression, tl_expression_tensor(&expression, strings), TL_STRING);
  if (boxes) tl_expression_eval(call, &expression, boxes, call->out[0]);
  return boxes;
}

tl_code tl_find_element(const tl_call *call, const tl_tensor *tensor, tl_primitive primitive,
                        double value, bool *found) {
  void *answers = tl_scratch(call->env, tensor->size);
  TL_TRY_ALLOC(answers);
  tl_expression expression;
  tl_expression_init(&expression);
  int x = tl_expression_tensor(&expression, tensor);
  tl_expression_apply(&expression, primitive, x,
                      tl_expression_constant(&expression, tensor->dtype, value), 0);
  tl_expression_eval(call, &expression, answers, tensor);
  *found = tl_count_true(answers, tensor->size);
  return TL_OK;
}
