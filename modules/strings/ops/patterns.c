/* Ops that match and replace by a regular expression. The pattern is an attribute, or an input. */
#include "ops/timing.h"
#include "strings/regex/regex.h"
#include "strings/unicode.h"
#include "strings/writing.h"

enum { PATTERN, REWRITE };

/* The attributes of the static ops start with these. */
static tl_bytes argument(const tl_call *call, int which) {
  return call->num_inputs > 1 ? tl_string_at(call->in[1 + which], 0)
                              : tl_attr_text(&call->attrs[which]);
}

/* \0 to \9 stand for the groups, and \\ for a backslash. */
static tl_code check_rewrite(const tl_call *call, const tl_regex *regex) {
  tl_bytes rewrite = argument(call, REWRITE);
  for (size_t i = 0; i < rewrite.size; i++) {
    if (rewrite.data[i] != '\\') continue;
    int letter = ++i < rewrite.size ? (uint8_t)rewrite.data[i] : 0;
    if (letter == '\\' || (letter >= '0' && letter <= '0' + TL_MIN(regex->num_groups, 9))) continue;
    return tl_reject(
        call,
        "in the rewrite %s, a backslash must come before another, or before the number of a group",
        tl_quoted(rewrite).text);
  }
  return TL_OK;
}

static void append_between(tl_string_builder *builder, tl_bytes text, size_t start, size_t end) {
  if (start < end) tl_append(builder, (tl_bytes){text.data + start, end - start});
}

static void append_rewrite(tl_string_builder *builder, tl_bytes rewrite, tl_bytes text,
                           const tl_regex_match *match) {
  for (size_t i = 0; i < rewrite.size; i++) {
    bool is_escaped = rewrite.data[i] == '\\';
    i += is_escaped;
    if (!is_escaped || rewrite.data[i] == '\\') {
      append_between(builder, rewrite, i, i + 1);
      continue;
    }
    const size_t *marks = match->marks + 2 * (size_t)(rewrite.data[i] - '0');
    append_between(builder, text, marks[0], marks[1]);
  }
}

/* An empty match right after another does not count. */
static tl_code replace(const tl_call *call, void *regex, size_t index, tl_string_builder *builder) {
  tl_bytes text = tl_string_at(call->in[0], index);
  bool everywhere = call->attrs[call->num_inputs > 1 ? 0 : 2].integer;
  size_t copied = 0;
  bool has_matched = false;
  for (size_t start = 0; everywhere || !has_matched;) {
    tl_regex_match match;
    bool found;
    TL_TRY(tl_regex_search(regex, text, start, false, &match, &found));
    if (!found) break;
    if (has_matched && match.marks[1] == copied) {
      if (start == text.size) break;
      tl_utf8_next(text, &start);
      continue;
    }
    append_between(builder, text, copied, match.marks[0]);
    append_rewrite(builder, argument(call, REWRITE), text, &match);
    start = copied = match.marks[1];
    has_matched = true;
  }
  append_between(builder, text, copied, text.size);
  return TL_OK;
}

static tl_code apply(tl_call *call, tl_regex *regex) {
  TL_TRY(tl_regex_compile(regex, argument(call, PATTERN)));
  if (call->out[0]->dtype == TL_STRING) {
    TL_TRY(check_rewrite(call, regex));
    return tl_make_strings(call, 0, replace, regex);
  }
  bool *matches = call->out[0]->data;
  tl_regex_match match;
  for (size_t i = 0; i < call->in[0]->size; i++) {
    TL_TRY(tl_regex_search(regex, tl_string_at(call->in[0], i), 0, true, &match, &matches[i]));
  }
  return TL_OK;
}

static tl_code pattern_eval(tl_call *call) {
  tl_regex regex = {call->env};
  tl_code code = apply(call, &regex);
  tl_regex_end(&regex);
  return code;
}

#define PATTERN_OP(op_name, dtype)                                                                 \
  .name = (op_name), .outputs = {"output", {dtype}}, .flags = TL_OP_RUNS_EMPTY,                    \
  .shape = tl_shape_like_input, .time = tl_time_by_shape, .eval = pattern_eval
#define REPLACE_GLOBAL {"replace_global", TL_ATTR_BOOL, .optional = true, .number = 1}

const tl_op_def tl_patterns_ops[] = {
    {
        PATTERN_OP("StaticRegexReplace", TL_STRING),
        .inputs = {"input", {TL_STRING}},
        .attrs = TL_ATTRS({"pattern", TL_ATTR_STRING}, {"rewrite", TL_ATTR_STRING}, REPLACE_GLOBAL),
    },
    {
        PATTERN_OP("RegexReplace", TL_STRING),
        .inputs = {"input|pattern|rewrite", {TL_STRING, TL_STRING, TL_STRING}},
        .attrs = TL_ATTRS(REPLACE_GLOBAL),
        .shape_signature = "* [] []",
    },
    {
        PATTERN_OP("StaticRegexFullMatch", TL_BOOL),
        .inputs = {"input", {TL_STRING}},
        .attrs = TL_ATTRS({"pattern", TL_ATTR_STRING}),
    },
    {
        PATTERN_OP("RegexFullMatch", TL_BOOL),
        .inputs = {"input|pattern", {TL_STRING, TL_STRING}},
        .shape_signature = "* []",
    },
    {0},
};
