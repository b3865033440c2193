/* UTF-8, and the case of letters. */
#pragma once

#include "strings/unicode_tables.h"
#include "tensorlet.h"

enum { TL_LAST_CODE_POINT = 0x10ffff, TL_REPLACEMENT_CHARACTER = 0xfffd };
/* In place of a code point: bytes that are no UTF-8. */
enum { TL_MALFORMED = -1 };

/* Decodes the code point at `*at`, which is within the text, and moves past it. Malformed bytes are
 * taken for as long as they could have begun one. */
int32_t tl_utf8_next(tl_bytes text, size_t *at);
/* Writes up to four bytes, and gives how many. */
size_t tl_utf8_put(char *out, int32_t point);

static inline bool tl_is_scalar_value(int64_t point) {
  return point >= 0 && point <= TL_LAST_CODE_POINT && (point < 0xd800 || point > 0xdfff);
}

static inline bool tl_starts_character(char byte) { return ((uint8_t)byte & 0xc0) != 0x80; }

/* Itself if it has no other case that is one code point. */
int32_t tl_change_case(const tl_case_table *to, int32_t point);
/* The three code points, of which the last may be 0, that it becomes; NULL if it becomes one. */
const uint16_t *tl_expand_case(const tl_case_table *to, int32_t point);
