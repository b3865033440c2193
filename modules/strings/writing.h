/* What the ops that read and make strings are written with. */
#pragma once

#include "ops/eval.h"
#include "tensor/box.h"

static inline tl_bytes tl_string_at(const tl_tensor *tensor, size_t index) {
  return tl_box_bytes(((tl_box *const *)tensor->data)[index]);
}

static inline tl_bytes tl_attr_text(const tl_attr *attr) {
  return (tl_bytes){attr->text, (size_t)attr->count};
}

/* A string that is being put together. Once `code` is an error, nothing more is added. */
typedef struct tl_string_builder {
  tl_env *env;
  tl_code code;
  char *data;
  size_t size;
  size_t capacity;
} tl_string_builder;

void tl_append(tl_string_builder *builder, tl_bytes piece);
void tl_append_text(tl_string_builder *builder, const char *text);
void tl_append_code_point(tl_string_builder *builder, int32_t point);

/* Adds element `index` of an output to an empty builder. */
typedef tl_code tl_string_maker(const tl_call *call, void *state, size_t index,
                                tl_string_builder *builder);
/* Fills an output, from its first element to its last. */
tl_code tl_make_strings(const tl_call *call, int output, tl_string_maker *make, void *state);

/* For messages: the start of a string, in quotes. */
tl_phrase tl_quoted(tl_bytes text);

/* As C's isspace. */
static inline bool tl_is_space(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}
/* Without the white space at its ends. */
tl_bytes tl_stripped(tl_bytes text);
