/* Ops that write numbers as text, and read them. */
#include <stdlib.h>
#include <string.h>

#include "kernels/cast.h"
#include "ops/attrs.h"
#include "ops/timing.h"
#include "strings/writing.h"

/* Of a width, and of a precision. The longest float64 has 309 digits before its point. */
enum { MOST_DIGITS = 256, NUMERAL_BYTES = 1024 };

static double real_at(const tl_tensor *tensor, size_t index) {
  double real;
  tl_cast(&real, TL_FLOAT64, (const char *)tensor->data + index * tl_width(tensor->dtype),
          tensor->dtype, 1);
  return real;
}

/* `format` is printf's up to the conversion, which is `conversion` for a float. */
static void append_number(tl_string_builder *builder, const char *format, char conversion,
                          const tl_tensor *tensor, size_t index) {
  char whole[32];
  char numeral[NUMERAL_BYTES];
  tl_text spec = tl_text_over(whole, sizeof whole);
  tl_text text = tl_text_over(numeral, sizeof numeral);
  if (tl_dtype_in(tensor->dtype, TL_FLOATS)) {
    tl_text_format(&spec, "%s%c", format, conversion);
    tl_text_format(&text, whole, real_at(tensor, index));
  } else {
    tl_text_format(&spec, "%s%s", format, tensor->dtype == TL_UINT64 ? PRIu64 : PRId64);
    tl_text_format(&text, whole, tl_load_integer(tensor->dtype, tensor->data, index));
  }
  tl_append_text(builder, numeral);
}

/* ---- AsString ---- */

enum { PRECISION, SCIENTIFIC, SHORTEST, WIDTH, FILL };

static tl_code as_string_shape(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  bool has_style =
      attrs[PRECISION].integer >= 0 || attrs[SCIENTIFIC].integer || attrs[SHORTEST].integer;
  if (has_style && call->types[0] && !tl_dtype_in(call->types[0], TL_FLOATS)) {
    return tl_reject(call, "only floats take 'precision', 'scientific' or 'shortest'");
  }
  if (attrs[SCIENTIFIC].integer && attrs[SHORTEST].integer) {
    return tl_reject(call, "it cannot be both 'scientific' and 'shortest'");
  }
  if (TL_MAX(attrs[PRECISION].integer, attrs[WIDTH].integer) > MOST_DIGITS) {
    return tl_reject(call, "'precision' and 'width' are %d at most", MOST_DIGITS);
  }
  if (attrs[FILL].count && tl_word_index(" |+|-|0|#", tl_attr_text(&attrs[FILL])) < 0) {
    return tl_reject(call, "'fill' must be one of printf's flags, such as 0 or a space");
  }
  return tl_shape_like_input(call);
}

static tl_code as_string(const tl_call *call, void *format, size_t index,
                         tl_string_builder *builder) {
  const tl_tensor *input = call->in[0];
  if (input->dtype == TL_BOOL) {
    tl_append_text(builder, ((const bool *)input->data)[index] ? "true" : "false");
  } else if (input->dtype == TL_STRING) {
    tl_bytes text = tl_string_at(input, index);
    for (int64_t size = (int64_t)text.size; size < call->attrs[WIDTH].integer; size++)
      tl_append_text(builder, " ");
    tl_append(builder, text);
  } else {
    bool is_short = call->attrs[SHORTEST].integer;
    append_number(builder, format, "feg"[is_short ? 2 : call->attrs[SCIENTIFIC].integer], input,
                  index);
  }
  return TL_OK;
}

static tl_code as_string_eval(tl_call *call) {
  const tl_attr *attrs = call->attrs;
  char format[16];
  tl_text text = tl_text_over(format, sizeof format);
  tl_text_format(&text, "%%%.*s", attrs[FILL].count, attrs[FILL].text);
  if (attrs[WIDTH].integer > 0) tl_text_format(&text, "%d", (int)attrs[WIDTH].integer);
  if (attrs[PRECISION].integer >= 0) tl_text_format(&text, ".%d", (int)attrs[PRECISION].integer);
  return tl_make_strings(call, 0, as_string, format);
}

/* ---- StringToNumber ---- */

static bool parse_integer(tl_bytes text, tl_dtype dtype, void *out) {
  bool is_signed = tl_dtype_in(dtype, TL_SIGNED);
  bool negative = is_signed && text.size && *text.data == '-';
  uint64_t most = (UINT64_MAX >> (64 - 8 * tl_width(dtype) + is_signed)) + negative;
  uint64_t number = 0;
  for (size_t i = negative; i < text.size; i++) {
    unsigned digit = (uint8_t)text.data[i] - (unsigned)'0';
    if (digit > 9 || number > (most - digit) / 10) return false;
    number = number * 10 + digit;
  }
  if (negative) number = -number;
  memcpy(out, &number, tl_width(dtype));
  return text.size > negative;
}

static bool parse_real(tl_bytes text, tl_dtype dtype, void *out) {
  char numeral[NUMERAL_BYTES];
  if (!text.size || text.size >= sizeof numeral) return false;
  memcpy(numeral, text.data, text.size);
  numeral[text.size] = 0;
  char *end;
  if (dtype == TL_FLOAT32) {
    *(float *)out = strtof(numeral, &end);
  } else {
    *(double *)out = strtod(numeral, &end);
  }
  return end == numeral + text.size;
}

static tl_code to_number_eval(tl_call *call) {
  tl_dtype dtype = call->types[0];
  for (size_t i = 0; i < call->in[0]->size; i++) {
    tl_bytes text = tl_stripped(tl_string_at(call->in[0], i));
    void *out = (char *)call->out[0]->data + i * tl_width(dtype);
    if ((tl_dtype_in(dtype, TL_FLOATS) ? parse_real : parse_integer)(text, dtype, out)) continue;
    return tl_reject(call, "string %zu, %s, is no %s", i, tl_quoted(text).text,
                     tl_dtype_name(dtype));
  }
  return TL_OK;
}

/* ---- StringFormat ---- */

enum { TEMPLATE, PLACEHOLDER, SUMMARIZE };

static void append_escaped(tl_string_builder *builder, tl_bytes text) {
  static const char SPECIAL[] = "\n\r\t\"'\\";
  tl_append_text(builder, "\"");
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = (uint8_t)text.data[i];
    const char *special = memchr(SPECIAL, byte, sizeof SPECIAL - 1);
    char escape[8];
    tl_text out = tl_text_over(escape, sizeof escape);
    if (special) {
      tl_text_format(&out, "\\%c", "nrt\"'\\"[special - SPECIAL]);
    } else {
      tl_text_format(&out, byte < ' ' || byte == 127 ? "\\%03o" : "%c", byte);
    }
    tl_append_text(builder, escape);
  }
  tl_append_text(builder, "\"");
}

static void append_element(tl_string_builder *builder, const tl_tensor *tensor, size_t index) {
  if (tensor->dtype != TL_STRING) {
    append_number(builder, "%", 'g', tensor, index);
  } else {
    append_escaped(builder, tl_string_at(tensor, index));
  }
}

/* The block at `axis` that starts at element `first`, with `shown` entries at each end of an axis.
 */
static void append_block(tl_string_builder *builder, const tl_tensor *tensor, int axis,
                         size_t first, uint64_t shown) {
  if (axis == tensor->rank) {
    append_element(builder, tensor, first);
    return;
  }
  size_t count = (size_t)tensor->dims[axis];
  tl_append_text(builder, "[");
  for (size_t i = 0; i < count && builder->code == TL_OK; i++) {
    for (int line = axis + 1; i && line < tensor->rank; line++) tl_append_text(builder, "\n");
    for (int space = axis + 1 < tensor->rank ? axis + 1 : 1; i && space; space--)
      tl_append_text(builder, " ");
    if (i == shown && count - i > shown) {
      tl_append_text(builder, "...");
      i = count - (size_t)shown - 1;
    } else {
      append_block(builder, tensor, axis + 1, first + i * tl_extent(tensor, axis + 1, tensor->rank),
                   shown);
    }
  }
  tl_append_text(builder, "]");
}

static tl_code format(const tl_call *call, void *state, size_t index, tl_string_builder *builder) {
  tl_bytes pattern = tl_attr_text(&call->attrs[TEMPLATE]);
  tl_bytes mark = tl_attr_text(&call->attrs[PLACEHOLDER]);
  if (!pattern.size && call->num_inputs) pattern = (tl_bytes){"%s", 2};
  if (!mark.size) mark = (tl_bytes){"%s", 2};
  int count = 0;
  for (size_t at = 0; at < pattern.size;) {
    if (!tl_same_bytes(mark, (tl_bytes){pattern.data + at, TL_MIN(mark.size, pattern.size - at)})) {
      tl_append(builder, (tl_bytes){pattern.data + at++, 1});
      continue;
    }
    if (count < call->num_inputs && call->in[count]->size)
      append_block(builder, call->in[count], 0, 0, (uint64_t)call->attrs[SUMMARIZE].integer);
    count++;
    at += mark.size;
  }
  if (count == call->num_inputs) return TL_OK;
  return tl_reject(call, "the template has %d placeholders, for %d inputs", count,
                   call->num_inputs);
}

static tl_code format_shape(tl_call *call) {
  for (int i = 0; i < call->num_inputs; i++) {
    if (!tl_dtype_in(call->in[i]->dtype, TL_COMPLEXES | TL_SET(TL_VARIANT))) continue;
    return tl_reject(call, "input %d cannot be %s", i, tl_dtype_name(call->in[i]->dtype));
  }
  return tl_set_rank(call, call->out[0], 0);
}

static tl_code format_eval(tl_call *call) { return tl_make_strings(call, 0, format, NULL); }

const tl_op_def tl_numerals_ops[] = {
    {
        .name = "AsString",
        .inputs = {"input", {TL_T}},
        .outputs = {"output", {TL_STRING}},
        .types = {{"T", TL_VALUES & ~TL_COMPLEXES}},
        .attrs = TL_ATTRS({"precision", TL_ATTR_INT, .optional = true, .number = -1},
                          {"scientific", TL_ATTR_BOOL, .optional = true},
                          {"shortest", TL_ATTR_BOOL, .optional = true},
                          {"width", TL_ATTR_INT, .optional = true, .number = -1},
                          {"fill", TL_ATTR_STRING, .optional = true}),
        .shape = as_string_shape,
        .time = tl_time_by_shape,
        .eval = as_string_eval,
    },
    {
        .name = "StringToNumber",
        .inputs = {"string_tensor", {TL_STRING}},
        .outputs = {"output", {TL_T}},
        .types = {{"out_type",
                   TL_INDICES | TL_SET(TL_UINT32) | TL_SET(TL_UINT64) | TL_SET(TL_FLOAT32) |
                       TL_SET(TL_FLOAT64),
                   TL_FLOAT32}},
        .shape = tl_shape_like_input,
        .time = tl_time_by_shape,
        .eval = to_number_eval,
    },
    {
        .name = "StringFormat",
        .inputs = {"inputs", {TL_MIXED | TL_LIST}},
        .outputs = {"output", {TL_STRING}},
        .attrs = TL_ATTRS({"template", TL_ATTR_STRING, .optional = true},
                          {"placeholder", TL_ATTR_STRING, .optional = true},
                          {"summarize", TL_ATTR_INT, .optional = true, .number = 3}),
        .list_attr = "T",
        .shape = format_shape,
        .eval = format_eval,
    },
    {0},
};
