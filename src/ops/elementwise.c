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

int tl_formula_tensor(tl_formula *formula, const tl_tensor *tensor) {
  return tl_formula_input(formula, tensor->dtype, tensor->rank, tensor->dims, tensor->data);
}

int tl_formula_vector(tl_formula *formula, tl_dtype dtype, const void *data, const tl_tensor *whole,
                      int axis, tl_dim *dims) {
  for (int i = 0; i < whole->rank; i++) dims[i] = i == axis ? whole->dims[i] : 1;
  return tl_formula_input(formula, dtype, whole->rank, dims, data);
}

void tl_formula_eval(const tl_call *call, const tl_formula *formula, void *out,
                     const tl_tensor *like) {
  if (like->size) tl_formula_run(formula, call->env->threads, out, like->rank, like->dims);
}

/* One call of one loop, where that is all it takes. */
static bool runs_directly(const tl_call *call) {
  const tl_tensor *output = call->out[0];
  tl_dtype dtype = call->in[call->num_inputs - 1]->dtype;
  tl_map map = tl_map_of(call->def);
  bool mirrored = map == TL_MAP_GREATER || map == TL_MAP_GREATER_EQUAL;
  tl_loop *loop = tl_find_loop(mirrored ? map - (TL_MAP_GREATER - TL_MAP_LESS) : map, dtype);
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

tl_code tl_map_eval(tl_call *call) {
  if (runs_directly(call)) return TL_OK;
  tl_formula formula;
  tl_formula_init(&formula);
  for (int i = 0; i < call->num_inputs; i++) tl_formula_tensor(&formula, call->in[i]);
  tl_formula_apply(&formula, tl_map_of(call->def), 0, 1, 2);
  tl_formula_eval(call, &formula, call->out[0]->data, call->out[0]);
  return TL_OK;
}

void *tl_broadcast_boxes(const tl_call *call, const tl_tensor *strings) {
  void *boxes = tl_scratch(call->env, (uint64_t)call->out[0]->size * sizeof(void *));
  tl_formula formula;
  tl_formula_init(&formula);
  tl_formula_cast(&formula, tl_formula_tensor(&formula, strings), TL_STRING);
  if (boxes) tl_formula_eval(call, &formula, boxes, call->out[0]);
  return boxes;
}

tl_code tl_find_element(const tl_call *call, const tl_tensor *tensor, tl_map map, double value,
                        bool *found) {
  void *answers = tl_scratch(call->env, tensor->size);
  TL_TRY_ALLOC(answers);
  tl_formula formula;
  tl_formula_init(&formula);
  int x = tl_formula_tensor(&formula, tensor);
  tl_formula_apply(&formula, map, x, tl_formula_constant(&formula, tensor->dtype, value), 0);
  tl_formula_eval(call, &formula, answers, tensor);
  *found = tl_count_true(answers, tensor->size);
  return TL_OK;
}
