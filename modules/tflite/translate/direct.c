/* Operators that are one op of ours, with the same inputs in the same order. */
#include "tflite/translate/operator.h"

static tl_edge apply_option(tl_lite *r, const tl_lite_operator *op, const tl_lite_option *option,
                            tl_edge node) {
  const char *name = option->name;
  int field = option->field;
  switch (option->kind) {
  case TL_LITE_FLAG: return tl_lite_set_flag(r, node, name, tl_lite_byte(r, op, field));
  case TL_LITE_INT: return tl_lite_set_int(r, node, name, tl_lite_int(r, op, field, 0));
  case TL_LITE_FLOAT:
    return tl_lite_set_float(r, node, name, tl_flat_float(&r->file, op->options, field));
  case TL_LITE_FIXED_FLAG: return tl_lite_set_flag(r, node, name, field);
  case TL_LITE_OUTPUT_TYPE:
    return (size_t)field < op->num_outputs ? tl_lite_set_type(r, node, name, op->out[field]->dtype)
                                           : node;
  default:
    return tl_lite_activate(r, node, tl_lite_real_dtype(op->out[0]), tl_lite_byte(r, op, field));
  }
}

/* Integers of 32 bits or more are themselves, whatever scale a converter has left on them. */
static bool stands_for_reals(const tl_lite_tensor *tensor) { return tl_width(tensor->dtype) < 4; }

static void translate(tl_lite *r, const tl_lite_operator *op, size_t real_inputs) {
  tl_edge *inputs = tl_lite_alloc(r, op->num_inputs + 1, sizeof *inputs);
  for (size_t i = 0; i < op->num_inputs && tl_lite_ok(r); i++) {
    tl_lite_tensor *input = op->in[i];
    if (!input) {
      tl_lite_refuse(r, "it lacks input %d", (int)i);
      return;
    }
    inputs[i] = i < real_inputs && stands_for_reals(input) ? tl_lite_real(r, input)
                                                           : tl_lite_stored(r, input);
    if (i < 8 && op->kind->scalars >> i & 1 && input->rank)
      inputs[i] = tl_lite_as_scalar(r, inputs[i]);
  }
  tl_edge node = tl_lite_emit(r, op->kind->op, op->num_inputs, inputs);
  for (const tl_lite_option *option = op->kind->options; option && option->kind; option++)
    node = apply_option(r, op, option, node);
  tl_lite_give_all(op, node);
  if (real_inputs && stands_for_reals(op->out[0])) tl_lite_give_real(r, op, node);
}

void tl_lite_on_stored(tl_lite *r, const tl_lite_operator *op) { translate(r, op, 0); }

void tl_lite_on_real(tl_lite *r, const tl_lite_operator *op) { translate(r, op, SIZE_MAX); }

void tl_lite_on_first_real(tl_lite *r, const tl_lite_operator *op) { translate(r, op, 1); }
