#include "base/text.h"

#include <math.h>
#include <string.h>

bool tl_same_bytes(tl_bytes a, tl_bytes b) {
  return a.size == b.size && (!a.size || !memcmp(a.data, b.data, a.size));
}

const char *tl_after_prefix(const char *text, const char *prefix) {
  while (*prefix) {
    if (*text++ != *prefix++) return NULL;
  }
  return text;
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

/* The last `decimals` digits come after a point. */
static void append_digits(tl_text *text, uint64_t value, int decimals) {
  if (value >= 10 || decimals > 0) append_digits(text, value / 10, decimals - 1);
  if (decimals == 1) tl_text_add(text, ".");
  tl_text_append(text, &"0123456789"[value % 10], 1);
}

static void append_integer(tl_text *text, int64_t value) {
  if (value < 0) tl_text_add(text, "-");
  append_digits(text, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
}

/* Six decimals, with an exponent for very large and very small values. */
static void append_real(tl_text *text, double value) {
  if (value < 0) tl_text_add(text, "-");
  value = fabs(value);
  if (!isfinite(value)) {
    tl_text_add(text, isnan(value) ? "NaN" : "Infinity");
    return;
  }
  int exponent = 0;
  if (value >= 1e13 || (value > 0 && value < 1e-3)) {
    for (; value >= 10; exponent++) value /= 10;
    for (; value < 1; exponent--) value *= 10;
  }
  uint64_t digits = (uint64_t)(value * 1e6 + 0.5);
  int decimals = 6;
  for (; decimals && digits % 10 == 0; decimals--) digits /= 10;
  append_digits(text, digits, decimals);
  if (exponent) tl_text_format(text, "e%d", exponent);
}

static void append_list(tl_text *text, int count, const int64_t *values) {
  tl_text_add(text, "[");
  for (int i = 0; i < count; i++) tl_text_format(text, i ? ",%d" : "%d", values[i]);
  tl_text_add(text, "]");
}

static void append_argument(tl_text *text, char directive, int64_t value) {
  const tl_bytes *bytes = tl_format_pointer(value);
  switch (directive) {
  case 's': tl_text_add(text, tl_format_pointer(value)); break;
  case 'd': append_integer(text, value); break;
  case 'g': append_real(text, (tl_format_value){value}.real); break;
  case 't': tl_text_add(text, tl_dtype_name((tl_dtype)value)); break;
  case 'b': tl_text_append(text, bytes->data, bytes->size); break;
  default: text->extension(text, directive, value);
  }
}

void tl_text_write(tl_text *text, TL_FORMAT_PARAMETERS) {
  const int64_t *next = (const int64_t[]){a, b, c, d, e, f};
  for (; *format; format++) {
    if (*format != '%') {
      tl_text_append(text, format, 1);
    } else if (*++format == 'v') {
      append_list(text, (int)next[0], tl_format_pointer(next[1]));
      next += 2;
    } else {
      append_argument(text, *format, *next++);
    }
  }
}
