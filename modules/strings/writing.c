#include "strings/writing.h"

#include <string.h>

#include "strings/unicode.h"

void tl_append(tl_string_builder *builder, tl_bytes piece) {
  if (builder->code != TL_OK || !piece.size) return;
  size_t size = (size_t)TL_MIN((uint64_t)builder->size + piece.size, SIZE_MAX);
  builder->code = tl_reserve(builder->env, &builder->data, &builder->capacity, size, 1);
  if (builder->code != TL_OK) return;
  memcpy(builder->data + builder->size, piece.data, piece.size);
  builder->size = size;
}

void tl_append_text(tl_string_builder *builder, const char *text) {
  tl_append(builder, (tl_bytes){text, strlen(text)});
}

void tl_append_code_point(tl_string_builder *builder, int32_t point) {
  char bytes[4];
  tl_append(builder, (tl_bytes){bytes, tl_utf8_put(bytes, point)});
}

tl_code tl_make_strings(const tl_call *call, int output, tl_string_maker *make, void *state) {
  tl_string_builder builder = {call->env};
  tl_box **boxes = call->out[output]->data;
  tl_code code = TL_OK;
  for (size_t i = 0; code == TL_OK && i < call->out[output]->size; i++) {
    builder.size = 0;
    code = make(call, state, i, &builder);
    if (code == TL_OK) code = builder.code;
    if (code == TL_OK)
      code = tl_box_string(call->env, (tl_bytes){builder.data, builder.size}, &boxes[i]);
  }
  tl_free(call->env, builder.data);
  return code;
}

tl_phrase tl_quoted(tl_bytes text) {
  enum { LONGEST = 100 };
  tl_phrase phrase;
  tl_text out = tl_text_over(phrase.text, sizeof phrase.text);
  tl_text_format(&out, "'%.*s%s'", (int)TL_MIN(text.size, LONGEST), text.data,
                 text.size > LONGEST ? "..." : "");
  return phrase;
}

tl_bytes tl_stripped(tl_bytes text) {
  for (; text.size && tl_is_space(*text.data); text.size--) text.data++;
  while (text.size && tl_is_space(text.data[text.size - 1])) text.size--;
  return text;
}
