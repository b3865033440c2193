#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool tl_same_bytes(tl_bytes a, tl_bytes b) {
  return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

int tl_compare_bytes(tl_bytes a, tl_bytes b) {
  size_t shared = a.size < b.size ? a.size : b.size;
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  if (order) return order < 0 ? -1 : 1;
  return (a.size > b.size) - (a.size < b.size);
}

tl_text tl_text_over(char *buffer, size_t capacity) {
  buffer[0] = '\0';
  return (tl_text){.data = buffer, .capacity = capacity};
}

void tl_text_append(tl_text *text, const char *bytes, size_t count) {
  for (size_t i = 0; i < count && text->length + 1 < text->capacity; i++) {
    text->data[text->length++] = bytes[i];
  }
  text->data[text->length] = '\0';
}

void tl_text_add(tl_text *text, const char *string) {
  tl_text_append(text, string, strlen(string));
}

void tl_text_vformat(tl_text *text, const char *format, va_list arguments) {
  size_t room = text->capacity - text->length;
  size_t length = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
  text->length += length < room ? length : room - 1;
}

void tl_text_format(tl_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  tl_text_vformat(text, format, arguments);
  va_end(arguments);
}

tl_phrase tl_list_phrase(int count, const int64_t *values) {
  tl_phrase phrase;
  tl_text text = tl_text_over(phrase.text, sizeof phrase.text);
  tl_text_add(&text, "[");
  for (int i = 0; i < count; i++) tl_text_format(&text, "%s%" PRId64, i ? "," : "", values[i]);
  tl_text_add(&text, "]");
  return phrase;
}
