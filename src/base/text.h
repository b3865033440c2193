/* Builds text in a fixed buffer. */
#pragma once

#include <inttypes.h>
#include <stdarg.h>

#include "tensorlet.h"

/* Has the compiler check a function's format and arguments, as it does printf's. */
#define TL_PRINTF(format_place) __attribute__((format(printf, format_place, (format_place) + 1)))

/* Always NUL-terminated. What does not fit is cut. */
typedef struct tl_text {
  char *data;
  size_t capacity;
  size_t length;
} tl_text;

/* A short text, returned by value so that it can be the argument of a format: its `text` lasts
 * until the end of the statement. */
typedef struct tl_phrase {
  char text[256];
} tl_phrase;

static inline bool tl_is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool tl_same_bytes(tl_bytes a, tl_bytes b);
/* -1, 0 or 1, in dictionary order. For UTF-8 that is the order of the code points. */
int tl_compare_bytes(tl_bytes a, tl_bytes b);
/* What follows `prefix` in `text`; NULL when `text` does not start with it. */
static inline const char *tl_after_prefix(const char *text, const char *prefix) {
  while (*prefix) {
    if (*text++ != *prefix++) return NULL;
  }
  return text;
}

tl_text tl_text_over(char *buffer, size_t capacity);
void tl_text_append(tl_text *text, const char *bytes, size_t count);
void tl_text_add(tl_text *text, const char *string);
TL_PRINTF(2) void tl_text_format(tl_text *text, const char *format, ...);
void tl_text_vformat(tl_text *text, const char *format, va_list arguments);

/* Such as [1,2,3]. */
tl_phrase tl_list_phrase(int count, const int64_t *values);
