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

void tl_shape_write(tl_text *text, const tl_fact *fact) {
  tl_text_add(text, tl_has_rank(fact) ? "[" : "[...");
  for (int axis = 0; axis < fact->rank; axis++) {
    if (axis) tl_text_add(text, ",");
    tl_dim_write(text, fact->dims[axis]);
  }
  tl_text_add(text, "]");
}

tl_phrase tl_dim_phrase(tl_dim dim) {
  tl_phrase phrase;
  tl_text text = tl_text_over(phrase.text, sizeof phrase.text);
  tl_dim_write(&text, dim);
  return phrase;
}

tl_phrase tl_shape_phrase(const tl_fact *fact) {
  tl_phrase phrase;
  tl_text text = tl_text_over(phrase.text, sizeof phrase.text);
  tl_shape_write(&text, fact);
  return phrase;
}

tl_phrase tl_fact_phrase(const tl_fact *fact) {
  tl_phrase phrase;
  tl_text text = tl_text_over(phrase.text, sizeof phrase.text);
  tl_text_format(&text, "%s ", tl_dtype_name(fact->dtype));
  tl_shape_write(&text, fact);
  return phrase;
}
