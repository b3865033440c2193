#include "tensor/fact.h"

bool tl_has_shape(const tl_fact *fact) {
  for (int axis = 0; axis < fact->rank; axis++) {
    if (!tl_is_constant(fact->dims[axis])) return false;
  }
  return tl_has_rank(fact);
}

tl_dim tl_fact_size(const tl_fact *fact) {
  return tl_has_rank(fact) ? tl_dim_product(fact->rank, fact->dims) : TL_UNKNOWN;
}

tl_dim tl_item(const tl_fact *fact, size_t index) {
  if (fact->data) return tl_dim_of(tl_load_integer(fact->dtype, fact->data, index));
  return fact->items ? fact->items[index] : TL_UNKNOWN;
}

static void write_fact_argument(tl_text *text, char directive, int64_t value) {
  if (directive == 'D') {
    tl_dim_write(text, value);
    return;
  }
  const tl_fact *fact = tl_format_pointer(value);
  if (directive == 'F') tl_text_format(text, "%t ", fact->dtype);
  tl_text_add(text, tl_has_rank(fact) ? "[" : "[...");
  for (int axis = 0; axis < fact->rank; axis++) {
    tl_text_format(text, axis ? ",%D" : "%D", fact->dims[axis]);
  }
  tl_text_add(text, "]");
}

tl_text tl_fact_text_over(char *buffer, size_t capacity) {
  tl_text text = tl_text_over(buffer, capacity);
  text.extension = write_fact_argument;

  return text;
}

tl_code tl_fact_fail_with(tl_env *env, tl_code code, TL_FORMAT_PARAMETERS) {
  tl_text text = tl_fact_text_over(env->message, sizeof env->message);
  tl_text_write(&text, TL_FORMAT_PASSED_ON);
  env->code = code;
  return code;
}
