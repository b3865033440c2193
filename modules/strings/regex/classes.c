/* Parses characters and classes of them into ranges of code points. */
#include <string.h>

#include "strings/regex/parser.h"
#include "strings/unicode.h"

enum { MOST_RANGES = 1 << 16 };

/* Each lists the ends of its ranges, rising. The first three are \d, \s and \w. */
static const struct {
  char name[7];
  tl_bytes ends;
} ascii_classes[] = {
#define ENDS(text) {(text), sizeof(text) - 1}
    {"digit", ENDS("09")},      {"", ENDS("\t\n\f\r  ")},
    {"word", ENDS("09AZ__az")}, {"alnum", ENDS("09AZaz")},
    {"alpha", ENDS("AZaz")},    {"ascii", ENDS("\0\x7f")},
    {"blank", ENDS("\t\t  ")},  {"cntrl", ENDS("\0\x1f\x7f\x7f")},
    {"graph", ENDS("!~")},      {"lower", ENDS("az")},
    {"print", ENDS(" ~")},      {"punct", ENDS("!/:@[`{~")},
    {"space", ENDS("\t\r  ")},  {"upper", ENDS("AZ")},
    {"xdigit", ENDS("09AFaf")},
};

tl_code tl_regex_add_range(tl_regex *regex, int32_t first, int32_t last) {
  if (first > last) return TL_OK;
  if (regex->num_ranges == MOST_RANGES) {
    return tl_fail(regex->env, TL_INVALID_ARGUMENT, "the pattern has over %d ranges of characters",
                   MOST_RANGES);
  }
  TL_TRY(tl_reserve(regex->env, &regex->ranges, &regex->range_capacity,
                    (size_t)regex->num_ranges + 1, sizeof *regex->ranges));
  regex->ranges[regex->num_ranges++] = (tl_code_range){first, last};
  return TL_OK;
}

static tl_code add_ascii_class(tl_regex *regex, size_t which, bool negated) {
  tl_bytes ends = ascii_classes[which].ends;
  int32_t next = 0;
  for (size_t i = 0; i < ends.size; i += 2) {
    int32_t first = (uint8_t)ends.data[i];
    int32_t last = (uint8_t)ends.data[i + 1];
    TL_TRY(negated ? tl_regex_add_range(regex, next, first - 1)
                   : tl_regex_add_range(regex, first, last));
    next = last + 1;
  }
  return negated ? tl_regex_add_range(regex, next, TL_LAST_CODE_POINT) : TL_OK;
}

/* A name of one letter takes in the categories that start with it. Unassigned points have none. */
static bool is_in_category(tl_bytes name, int category) {
  const char *own = tl_category_names + (size_t)category * 2;
  if (tl_same_bytes(name, (tl_bytes){"Any", 3})) return true;
  return name.size && name.size <= 2 && !memcmp(own, name.data, name.size) &&
         memcmp(own, "Cn", 2) != 0;
}

static tl_code add_category(tl_regex_parser *parser, tl_bytes name, bool negated) {
  bool is_known = false;
  int32_t first = 0; /* of the range so far */
  int32_t end = 0;
  for (const uint16_t *run = tl_category_runs; *run; run++) {
    bool is_member = is_in_category(name, *run & 31);
    is_known |= is_member;
    if (is_member == negated) TL_TRY(tl_regex_add_range(parser->regex, first, end - 1));
    end += *run >> 5;
    if (is_member == negated) first = end;
  }
  if (!is_known) return tl_regex_fail(parser, "\\p takes only a general category, such as L or Nd");
  return tl_regex_add_range(parser->regex, first, end - 1);
}

/* Takes off the text up to `end`, and that too. Its `data` is NULL if there is no `end`. */
static tl_bytes take_until(tl_regex_parser *parser, char end) {
  enum { LONGEST_NAME = 32 };
  const char *start = parser->pattern.data + parser->at;
  const char *found = memchr(start, end, TL_MIN(parser->pattern.size - parser->at, LONGEST_NAME));
  if (!found) return (tl_bytes){0};
  parser->at += (size_t)(found - start) + 1;
  return (tl_bytes){start, (size_t)(found - start)};
}

static tl_code parse_category(tl_regex_parser *parser, bool negated) {
  if (tl_regex_take(parser, "{")) {
    negated ^= tl_regex_take(parser, "^");
    return add_category(parser, take_until(parser, '}'), negated);
  }
  tl_bytes name = {parser->pattern.data + parser->at, parser->at < parser->pattern.size};
  parser->at += name.size;
  return add_category(parser, name, negated);
}

/* Of `least` to `most` digits; -1 if there are fewer. */
static int32_t take_number(tl_regex_parser *parser, int base, int least, int most) {
  int32_t number = 0;
  for (int count = 0; count < most && number <= TL_LAST_CODE_POINT; count++, parser->at++) {
    int letter = (uint8_t)tl_regex_peek(parser, 0);
    int digit = letter >= '0' && letter <= '9' ? letter - '0'
                : letter >= 'A'                ? (letter | 32) - 'a' + 10
                                               : base;
    if (digit < 0 || digit >= base) return count < least ? -1 : number;
    number = number * base + digit;
  }
  return number;
}

/* After the backslash; -1 if it is no escape of one character. */
static int32_t take_escaped(tl_regex_parser *parser) {
  static const char LETTERS[] = "afnrtv";
  char letter = tl_regex_peek(parser, 0);
  /* One digit alone would refer to a group. */
  if (letter >= '0' && letter <= '7') return take_number(parser, 8, letter == '0' ? 1 : 2, 3);
  if (!letter) return -1;
  parser->at++;
  if (letter == 'x') {
    if (!tl_regex_take(parser, "{")) return take_number(parser, 16, 2, 2);
    int32_t point = take_number(parser, 16, 1, INT32_MAX);
    return tl_regex_take(parser, "}") && point <= TL_LAST_CODE_POINT ? point : -1;
  }
  const char *known = strchr(LETTERS, letter);
  if (known) return "\a\f\n\r\t\v"[known - LETTERS];
  bool is_word = (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
  return is_word || (uint8_t)letter > 127 ? -1 : letter;
}

static tl_code take_point(tl_regex_parser *parser, bool escapes, int32_t *point) {
  bool is_escape = escapes && tl_regex_take(parser, "\\");
  *point = is_escape ? take_escaped(parser) : tl_utf8_next(parser->pattern, &parser->at);
  return *point >= 0
             ? TL_OK
             : tl_regex_fail(parser, is_escape ? "the escape is unknown" : "it is not UTF-8");
}

/* Says in `*found` whether an escape for a class comes next. */
static tl_code parse_class_escape(tl_regex_parser *parser, bool *found) {
  static const char LETTERS[] = "dswpDSWP";
  char letter = tl_regex_peek(parser, 1);
  const char *known = tl_regex_peek(parser, 0) == '\\' && letter ? strchr(LETTERS, letter) : NULL;
  *found = known;
  if (!known) return TL_OK;
  parser->at += 2;
  size_t which = (size_t)(known - LETTERS);
  return which % 4 == 3 ? parse_category(parser, which >= 4)
                        : add_ascii_class(parser->regex, which % 4, which >= 4);
}

static tl_code parse_point(tl_regex_parser *parser, bool escapes) {
  int32_t point;
  TL_TRY(take_point(parser, escapes, &point));
  return tl_regex_add_range(parser->regex, point, point);
}

tl_code tl_regex_parse_literal(tl_regex_parser *parser) { return parse_point(parser, false); }

tl_code tl_regex_parse_character(tl_regex_parser *parser) {
  bool is_class;
  TL_TRY(parse_class_escape(parser, &is_class));
  return is_class ? TL_OK : parse_point(parser, true);
}

/* Says in `*found` whether such a class as [:alpha:] comes next. */
static tl_code parse_named_class(tl_regex_parser *parser, bool *found) {
  size_t start = parser->at;
  *found = tl_regex_take(parser, "[:");
  if (!*found) return TL_OK;
  bool negated = tl_regex_take(parser, "^");
  tl_bytes name = take_until(parser, ':');
  *found = name.size && tl_regex_take(parser, "]");
  if (!*found) {
    parser->at = start;
    return TL_OK;
  }
  for (size_t i = 0; i < TL_COUNT_OF(ascii_classes); i++) {
    const char *own = ascii_classes[i].name;
    if (tl_same_bytes(name, (tl_bytes){own, strlen(own)}))
      return add_ascii_class(parser->regex, i, negated);
  }
  return tl_regex_fail(parser, "the class is unknown");
}

tl_code tl_regex_parse_class(tl_regex_parser *parser) {
  do {
    if (parser->at == parser->pattern.size) return tl_regex_fail(parser, "a ] is missing");
    bool is_class;
    TL_TRY(parse_named_class(parser, &is_class));
    if (!is_class) TL_TRY(parse_class_escape(parser, &is_class));
    if (is_class) continue;
    int32_t first;
    TL_TRY(take_point(parser, true, &first));
    int32_t last = first;
    bool has_more = parser->at + 1 < parser->pattern.size && tl_regex_peek(parser, 1) != ']';
    if (has_more && tl_regex_take(parser, "-")) TL_TRY(take_point(parser, true, &last));
    if (last < first) return tl_regex_fail(parser, "a range runs backwards");
    TL_TRY(tl_regex_add_range(parser->regex, first, last));
  } while (!tl_regex_take(parser, "]"));
  return TL_OK;
}
