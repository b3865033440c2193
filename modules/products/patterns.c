#include "products/patterns.h"

#include "ops/elementwise.h"

tl_primitive tl_step_primitive(const tl_step *step) {
  const tl_op_def *def = step ? step->operation.def : NULL;
  return def && def->variant & TL_PRIMITIVE_MARK ? tl_primitive_of(def) : TL_PRIMITIVE_NONE;
}

/* One that leaves the shape of a matrix or of images as it is. */
static bool is_scalar(const tl_value *value, float number) {
  const tl_fact *fact = &value->fact;
  return tl_is_constant_value(value) && fact->dtype == TL_FLOAT32 && fact->size == 1 &&
         fact->rank <= 1 && *(const float *)fact->data == number;
}

/* The other operand of a commutative step, if one is that number. */
static tl_value *operand_beside(const tl_step *step, tl_primitive primitive, float number) {
  for (int i = 0; tl_step_primitive(step) == primitive && i < 2; i++) {
    if (is_scalar(step->inputs[i], number)) return step->inputs[!i];
  }
  return NULL;
}

/* What the step, which may be NULL, takes a sixth of; or NULL. */
static tl_value *whole_of_sixth(const tl_step *step) {
  if (tl_step_primitive(step) == TL_PRIMITIVE_DIV && is_scalar(step->inputs[1], 6)) {
    return step->inputs[0];
  }
  return operand_beside(step, TL_PRIMITIVE_MUL, 1.0F / 6);
}

/* Whether `gate` is Relu6(x + 3), and x has one other use. */
static bool is_gate_of(const tl_value *gate, const tl_value *x, const tl_step *last) {
  const tl_step *clamp = tl_private_producer(gate, 1, last);
  if (x->uses != 2 || tl_step_primitive(clamp) != TL_PRIMITIVE_RELU6) return false;
  return operand_beside(tl_private_producer(clamp->inputs[0], 1, last), TL_PRIMITIVE_ADD, 3) == x;
}

static tl_fused_op form_of(tl_sixth_of whole, const tl_step *sixth) {
  bool divides = tl_step_primitive(sixth) == TL_PRIMITIVE_DIV;
  return (divides ? TL_FUSED_DIVIDED_SWISH : TL_FUSED_SCALED_SWISH) + whole;
}

tl_value *tl_hard_swish_input(const tl_step *last, tl_fused_op *form) {
  const tl_value *whole = whole_of_sixth(last);
  const tl_step *product = whole ? tl_private_producer(whole, 1, last) : last;
  if (tl_step_primitive(product) != TL_PRIMITIVE_MUL) return NULL;
  for (int i = 0; i < 2; i++) {
    tl_value *one = product->inputs[i];
    tl_value *other = product->inputs[1 - i];
    if (!one || !other) return NULL;
    if (whole) {
      *form = form_of(TL_SIXTH_OF_PRODUCT, last);
      if (is_gate_of(other, one, last)) return one;
      continue;
    }
    const tl_step *sixth = tl_private_producer(one, 1, last);
    tl_value *scaled = whole_of_sixth(sixth);
    if (!scaled) continue;
    bool scales_gate = is_gate_of(scaled, other, last);
    *form = form_of(scales_gate ? TL_SIXTH_OF_GATE : TL_SIXTH_OF_INPUT, sixth);
    if (scales_gate) return other;
    if (is_gate_of(other, scaled, last)) return scaled;
  }
  return NULL;
}
