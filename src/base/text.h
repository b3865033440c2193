/* Builds messages in a fixed buffer. It knows dtypes and, through an extension, shapes, and is a
 * fifth of the download that the C library's printf would be. */
#pragma once

#include <stdarg.h>

#include "tensorlet.h"

typedef struct tl_text tl_text;

/* Writes the argument of an upper-case directive. */
typedef void tl_text_extension(tl_text *text, char directive, va_list *args);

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

/* %s C string, %b tl_bytes pointer, %d int, %z size_t, %l int64_t, %g double, %t tl_dtype,
 * %v an int count and then a pointer to that many int64_t, written as [1,2,3]. */
void tl_text_format(tl_text *text, const char *format, ...);
void tl_text_vformat(tl_text *text, const char *format, va_list *args);
