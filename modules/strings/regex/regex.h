/* Regular expressions in RE2's syntax, over UTF-8. A search takes time in the product of the sizes
 * of the pattern and the text, whatever they are. */
#pragma once

#include "base/memory.h"

/* The whole match, and the groups that a replacement can name. */
enum { TL_REGEX_GROUPS = 10 };

typedef enum tl_regex_opcode {
  TL_REGEX_CLASS,  /* takes a character that is in the ranges [a, b) */
  TL_REGEX_SPLIT,  /* goes on `a` instructions further and, with less priority, `b` further */
  TL_REGEX_JUMP,   /* goes on `a` further */
  TL_REGEX_SAVE,   /* stores the position as mark `a` */
  TL_REGEX_ASSERT, /* goes on if tl_regex_place `a` holds */
  TL_REGEX_MATCH,
} tl_regex_opcode;

typedef enum tl_regex_place {
  TL_AT_START,
  TL_AT_END,
  TL_AT_LINE_START,
  TL_AT_LINE_END,
  TL_AT_BOUNDARY,
  TL_AT_NO_BOUNDARY,
} tl_regex_place;

typedef struct tl_regex_instruction {
  uint8_t opcode;
  bool negated;
  bool ignores_case;
  int a, b;
} tl_regex_instruction;

typedef struct tl_code_range {
  int32_t first, last;
} tl_code_range;

/* Starts as {env}. */
typedef struct tl_regex {
  tl_env *env;
  tl_regex_instruction *program;
  int size;
  size_t capacity;
  tl_code_range *ranges;
  int num_ranges;
  size_t range_capacity;
  int num_groups;
  void *threads; /* made by the first search */
} tl_regex;

/* End it whether or not this fails. */
tl_code tl_regex_compile(tl_regex *regex, tl_bytes pattern);
void tl_regex_end(tl_regex *regex);

/* Where each group starts and ends, in bytes; both are SIZE_MAX if it took no part. */
typedef struct tl_regex_match {
  size_t marks[2 * TL_REGEX_GROUPS];
} tl_regex_match;

/* Finds the first match from byte `start` on or, if `whole`, one of all the text. */
tl_code tl_regex_search(tl_regex *regex, tl_bytes text, size_t start, bool whole,
                        tl_regex_match *match, bool *found);
