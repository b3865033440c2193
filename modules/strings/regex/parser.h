/* What the two halves of the compiler share. */
#pragma once

#include "strings/regex/regex.h"

typedef struct tl_regex_parser {
  tl_regex *regex;
  tl_bytes pattern;
  size_t at;
  int depth;
  unsigned flags;
} tl_regex_parser;

/* 0 at the end. */
static inline char tl_regex_peek(const tl_regex_parser *parser, size_t ahead) {
  return parser->at + ahead < parser->pattern.size ? parser->pattern.data[parser->at + ahead] : 0;
}

/* Moves past `text` if that comes next. */
bool tl_regex_take(tl_regex_parser *parser, const char *text);
tl_code tl_regex_fail(const tl_regex_parser *parser, const char *problem);

/* ---- Characters (classes.c). Each adds to the ranges. ---- */

tl_code tl_regex_add_range(tl_regex *regex, int32_t first, int32_t last);
/* One character as it stands. */
tl_code tl_regex_parse_literal(tl_regex_parser *parser);
/* A character, or an escape that stands for one or for a class. */
tl_code tl_regex_parse_character(tl_regex_parser *parser);
/* What follows "[" or "[^", with its closing bracket. */
tl_code tl_regex_parse_class(tl_regex_parser *parser);
