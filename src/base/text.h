/* Builds messages in a fixed buffer. It knows dtypes and, through an extension, shapes, and is a
 * fifth of the download that the C library's printf would be. */
#pragma once

#include "tensorlet.h"

typedef struct tl_text tl_text;

/* Writes the argument of an upper-case directive. */
typedef void tl_text_extension(tl_text *text, char directive, int64_t value);

/* Always NUL-terminated. What does not fit is cut. */
struct tl_text {
  char *data;
  size_t capacity;
  size_t length;
  tl_text_extension *extension;
};

bool tl_same_bytes(tl_bytes a, tl_bytes b);
/* What follows `prefix` in `text`; NULL when `text` does not start with it. */
const char *tl_after_prefix(const char *text, const char *prefix);

tl_text tl_text_over(char *buffer, size_t capacity);
void tl_text_append(tl_text *text, const char *bytes, size_t count);
void tl_text_add(tl_text *text, const char *string);

/* A format and up to six arguments. Its directives are %d any integer, %g a float or double, %s a C
 * string, %b a tl_bytes pointer, %t a tl_dtype, and %v a count and then a pointer to that many
 * int64_t, written as [1,2,3].
 *
 * Each argument travels as an int64_t. Unlike `...`, that cannot mistake an integer's width, and
 * does not give every function that may fail a stack frame. */
#define tl_text_format(text, ...) tl_text_write(text, TL_FORMAT(__VA_ARGS__))

#define TL_FORMAT_PARAMETERS                                                                       \
  const char *format, int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f
#define TL_FORMAT_PASSED_ON format, a, b, c, d, e, f
#define TL_FORMAT(...) TL_PADDED_FORMAT(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0)
#define TL_PADDED_FORMAT(format, a, b, c, d, e, f, seventh, ...)                                   \
  TL_NO_SEVENTH_##seventh(format), TL_VALUE(a), TL_VALUE(b), TL_VALUE(c), TL_VALUE(d),             \
      TL_VALUE(e), TL_VALUE(f)
#define TL_NO_SEVENTH_0
#define TL_VALUE(x)                                                                                \
  _Generic((x), double: TL_BITS(x, double), float: TL_BITS(x, float), default: (int64_t)(x))
#define TL_BITS(x, type) ((tl_format_value){.real = _Generic((x), type: (x), default: 0)}.integer)

typedef union tl_format_value {
  int64_t integer;
  double real;
} tl_format_value;

static inline const void *tl_format_pointer(int64_t value) {
  return (const void *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

void tl_text_write(tl_text *text, TL_FORMAT_PARAMETERS);
