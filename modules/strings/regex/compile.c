/* From a pattern straight to a program. Jumps are relative, so a part of it can be moved or copied.
 */
#include <string.h>

#include "strings/regex/parser.h"
#include "strings/writing.h"

enum { MOST_INSTRUCTIONS = 1 << 14, MOST_REPEATS = 1000, DEEPEST_GROUP = 100 };
enum { UNBOUNDED = -1 };

/* In the order of FLAG_LETTERS. */
enum { IGNORES_CASE = 1, MULTILINE = 2, DOT_TAKES_NEWLINE = 4, LAZY = 8 };
static const char FLAG_LETTERS[] = "imsU";

bool tl_regex_take(tl_regex_parser *parser, const char *text) {
  size_t size = 0;
  for (; text[size]; size++) {
    if (tl_regex_peek(parser, size) != text[size]) return false;
  }
  parser->at += size;
  return true;
}

tl_code tl_regex_fail(const tl_regex_parser *parser, const char *problem) {
  return tl_fail(parser->regex->env, TL_INVALID_ARGUMENT, "the pattern %s is wrong at byte %zu: %s",
                 tl_quoted(parser->pattern).text, parser->at, problem);
}

/* Opens a gap of `count` instructions at `place`. */
static tl_code make_room(tl_regex_parser *parser, int place, int count) {
  tl_regex *regex = parser->regex;
  if (count > MOST_INSTRUCTIONS - regex->size) return tl_regex_fail(parser, "it is too large");
  TL_TRY(tl_reserve(regex->env, &regex->program, &regex->capacity,
                    (size_t)regex->size + (size_t)count, sizeof *regex->program));
  memmove(regex->program + place + count, regex->program + place,
          (size_t)(regex->size - place) * sizeof *regex->program);
  regex->size += count;
  return TL_OK;
}

static tl_code insert(tl_regex_parser *parser, int place, tl_regex_instruction instruction) {
  TL_TRY(make_room(parser, place, 1));
  parser->regex->program[place] = instruction;
  return TL_OK;
}

static tl_code append(tl_regex_parser *parser, tl_regex_opcode opcode, int a) {
  return insert(parser, parser->regex->size, (tl_regex_instruction){(uint8_t)opcode, .a = a});
}

/* Of the ranges from `first` on. */
static tl_code append_class(tl_regex_parser *parser, int first, bool negated) {
  tl_regex_instruction take = {TL_REGEX_CLASS, negated, parser->flags & IGNORES_CASE, first,
                               parser->regex->num_ranges};
  return insert(parser, parser->regex->size, take);
}

static tl_code insert_choice(tl_regex_parser *parser, int place, int again, int onward, bool lazy) {
  return insert(parser, place,
                (tl_regex_instruction){TL_REGEX_SPLIT, .a = lazy ? onward : again,
                                       .b = lazy ? again : onward});
}

/* ---- Repetition ---- */

/* Repeats the instructions from `start` on. x{2,4} is xx(x(x)?)?, x{2,} is xx+, and x* is (x+)?. */
static tl_code repeat(tl_regex_parser *parser, int start, int least, int most, bool lazy) {
  tl_regex *regex = parser->regex;
  int length = regex->size - start;
  int copies = most == UNBOUNDED ? TL_MAX(least, 1) : most;
  if (!copies) regex->size = start;
  if (!copies || !length) return TL_OK;
  TL_TRY(make_room(parser, regex->size, length * (copies - 1)));
  tl_regex_instruction *first = regex->program + start;
  for (int i = 1; i < copies; i++)
    memcpy(first + (ptrdiff_t)i * length, first, (size_t)length * sizeof *first);
  if (most == UNBOUNDED) TL_TRY(insert_choice(parser, regex->size, -length, 1, lazy));
  for (int i = copies; i-- > least;) {
    int place = start + i * length;
    TL_TRY(insert_choice(parser, place, 1, regex->size - place + 1, lazy));
  }
  return TL_OK;
}

/* -1 if no digit comes next. */
static int take_count(tl_regex_parser *parser) {
  int count = -1;
  for (char digit; (digit = tl_regex_peek(parser, 0)) >= '0' && digit <= '9'; parser->at++) {
    count = TL_MIN(TL_MAX(count, 0) * 10 + digit - '0', MOST_REPEATS + 1);
  }
  return count;
}

/* A brace that starts no counts is a character. */
static bool take_counts(tl_regex_parser *parser, int *least, int *most) {
  size_t start = parser->at;
  *least = tl_regex_peek(parser, 0) == '+';
  *most = tl_regex_peek(parser, 0) == '?' ? 1 : UNBOUNDED;
  if (tl_regex_take(parser, "*") || tl_regex_take(parser, "+") || tl_regex_take(parser, "?"))
    return true;
  if (!tl_regex_take(parser, "{")) return false;
  *least = take_count(parser);
  *most = tl_regex_take(parser, ",") ? take_count(parser) : *least;
  if (*least >= 0 && tl_regex_take(parser, "}")) return true;
  parser->at = start;
  return false;
}

static tl_code parse_repetition(tl_regex_parser *parser, int start) {
  int least;
  int most;
  if (!take_counts(parser, &least, &most)) return TL_OK;
  if (TL_MAX(least, most) > MOST_REPEATS || (most != UNBOUNDED && most < least)) {
    return tl_regex_fail(parser, "counts must rise, and be 1000 at most");
  }
  return repeat(parser, start, least, most, tl_regex_take(parser, "?") != !!(parser->flags & LAZY));
}

/* ---- Groups and atoms ---- */

static tl_code parse_alternatives(tl_regex_parser *parser);

static void take_flags(tl_regex_parser *parser) {
  for (bool clears = false;; parser->at++) {
    char letter = tl_regex_peek(parser, 0);
    const char *known = letter ? strchr(FLAG_LETTERS, letter) : NULL;
    if (!known && (letter != '-' || clears)) return;
    unsigned flag = known ? 1U << (known - FLAG_LETTERS) : 0;
    clears |= !known;
    parser->flags = clears ? parser->flags & ~flag : parser->flags | flag;
  }
}

static bool take_group_name(tl_regex_parser *parser) {
  if (!tl_regex_take(parser, "?P<") && !tl_regex_take(parser, "?<")) return true;
  size_t start = parser->at;
  while (tl_regex_peek(parser, 0) && !strchr(">=!()", tl_regex_peek(parser, 0))) parser->at++;
  return parser->at > start && tl_regex_take(parser, ">");
}

/* After the opening parenthesis. Flags with no colon last to the end of the group around them. */
static tl_code parse_group(tl_regex_parser *parser) {
  unsigned outer_flags = parser->flags;
  if (!take_group_name(parser)) return tl_regex_fail(parser, "that kind of group is not supported");
  bool captures = parser->pattern.data[parser->at - 1] == '>' || !tl_regex_take(parser, "?");
  if (!captures) {
    take_flags(parser);
    if (tl_regex_take(parser, ")")) return TL_OK;
    if (!tl_regex_take(parser, ":"))
      return tl_regex_fail(parser, "that kind of group is not supported");
  }
  int group = captures ? ++parser->regex->num_groups : TL_REGEX_GROUPS;
  if (++parser->depth > DEEPEST_GROUP) return tl_regex_fail(parser, "groups nest too deep");
  if (group < TL_REGEX_GROUPS) TL_TRY(append(parser, TL_REGEX_SAVE, 2 * group));
  TL_TRY(parse_alternatives(parser));
  if (group < TL_REGEX_GROUPS) TL_TRY(append(parser, TL_REGEX_SAVE, 2 * group + 1));
  parser->depth--;
  parser->flags = outer_flags;
  return tl_regex_take(parser, ")") ? TL_OK : tl_regex_fail(parser, "a ) is missing");
}

/* The text after \Q. `*start` becomes that of its last character, which alone may be repeated. */
static tl_code parse_quoted(tl_regex_parser *parser, int *start) {
  while (parser->at < parser->pattern.size && !tl_regex_take(parser, "\\E")) {
    *start = parser->regex->size;
    TL_TRY(tl_regex_parse_literal(parser));
    TL_TRY(append_class(parser, parser->regex->num_ranges - 1, false));
  }
  return TL_OK;
}

static tl_code parse_atom(tl_regex_parser *parser, int *start) {
  static const char *const PLACES[] = {"\\A", "\\z", "^", "$", "\\b", "\\B"};
  for (int place = 0; place <= TL_AT_NO_BOUNDARY; place++) {
    if (!tl_regex_take(parser, PLACES[place])) continue;
    bool of_lines = place == TL_AT_LINE_START || place == TL_AT_LINE_END;
    bool of_text = of_lines && !(parser->flags & MULTILINE);
    return append(parser, TL_REGEX_ASSERT, of_text ? place - TL_AT_LINE_START : place);
  }
  if (take_counts(parser, &(int){0}, &(int){0}))
    return tl_regex_fail(parser, "there is nothing to repeat");
  if (tl_regex_take(parser, "(")) return parse_group(parser);
  if (tl_regex_take(parser, "\\Q")) return parse_quoted(parser, start);
  int first = parser->regex->num_ranges;
  bool negated = tl_regex_take(parser, ".");
  if (negated) {
    if (!(parser->flags & DOT_TAKES_NEWLINE)) TL_TRY(tl_regex_add_range(parser->regex, '\n', '\n'));
  } else if (tl_regex_take(parser, "[")) {
    negated = tl_regex_take(parser, "^");
    TL_TRY(tl_regex_parse_class(parser));
  } else {
    TL_TRY(tl_regex_parse_character(parser));
  }
  return append_class(parser, first, negated);
}

static tl_code parse_sequence(tl_regex_parser *parser) {
  while (parser->at < parser->pattern.size && tl_regex_peek(parser, 0) != '|' &&
         tl_regex_peek(parser, 0) != ')') {
    int start = parser->regex->size;
    TL_TRY(parse_atom(parser, &start));
    TL_TRY(parse_repetition(parser, start));
  }
  return TL_OK;
}

/* The jump at the end of each alternative leads to that of the next. */
static tl_code parse_alternatives(tl_regex_parser *parser) {
  tl_regex *regex = parser->regex;
  for (int jump = -1;;) {
    int start = regex->size;
    TL_TRY(parse_sequence(parser));
    bool has_more = tl_regex_take(parser, "|");
    if (has_more) TL_TRY(insert_choice(parser, start, 1, regex->size - start + 2, false));
    if (jump >= 0) regex->program[jump].a = regex->size - jump;
    if (!has_more) return TL_OK;
    jump = regex->size;
    TL_TRY(append(parser, TL_REGEX_JUMP, 0));
  }
}

tl_code tl_regex_compile(tl_regex *regex, tl_bytes pattern) {
  tl_regex_parser parser = {regex, pattern};
  TL_TRY(append(&parser, TL_REGEX_SAVE, 0));
  TL_TRY(parse_alternatives(&parser));
  if (parser.at < pattern.size) return tl_regex_fail(&parser, "a ( is missing");
  TL_TRY(append(&parser, TL_REGEX_SAVE, 1));
  return append(&parser, TL_REGEX_MATCH, 0);
}

void tl_regex_end(tl_regex *regex) {
  tl_free(regex->env, regex->program);
  tl_free(regex->env, regex->ranges);
  tl_free(regex->env, regex->threads);
}
