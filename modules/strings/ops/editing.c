/* Ops that change or measure each string on its own. */
#include <string.h>

#include "ops/axes.h"
#include "ops/timing.h"
#include "strings/unicode.h"
#include "strings/writing.h"

/* ---- StringLower and StringUpper ---- */

enum { CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2 };

static bool is_cased(int32_t point) {
  return tl_change_case(&tl_lower_case, point) != point ||
         tl_change_case(&tl_upper_case, point) != point || tl_expand_case(&tl_upper_case, point);
}

/* The punctuation and the combining accents that a word may hold. */
static bool is_within_word(int32_t point) {
  return point == '\'' || point == '.' || point == ':' || point == 0x2019 ||
         (point >= 0x300 && point < 0x370);
}

static bool word_goes_on(tl_bytes text, size_t at) {
  while (at < text.size) {
    int32_t point = tl_utf8_next(text, &at);
    if (!is_within_word(point)) return is_cased(point);
  }
  return false;
}

static void append_in_case(tl_string_builder *builder, tl_bytes text, const tl_case_table *to) {
  int32_t before = ' ';
  for (size_t at = 0; at < text.size;) {
    int32_t point = tl_utf8_next(text, &at);
    if (point == TL_MALFORMED) point = TL_REPLACEMENT_CHARACTER;
    const uint16_t *several = tl_expand_case(to, point);
    for (int i = 0; several && i < 3 && several[i]; i++) tl_append_code_point(builder, several[i]);
    bool ends_word = to == &tl_lower_case && point == CAPITAL_SIGMA && is_cased(before) &&
                     !word_goes_on(text, at);
    if (!several)
      tl_append_code_point(builder, ends_word ? FINAL_SIGMA : tl_change_case(to, point));
    if (!is_within_word(point)) before = point;
  }
}

static tl_code change_case(const tl_call *call, void *state, size_t index,
                           tl_string_builder *builder) {
  tl_bytes text = tl_string_at(call->in[0], index);
  bool raises = call->def->variant;
  if (call->attrs[0].count) {
    append_in_case(builder, text, raises ? &tl_upper_case : &tl_lower_case);
    return TL_OK;
  }
  tl_append(builder, text);
  for (size_t i = 0; i < builder->size; i++) {
    if ((uint8_t)(builder->data[i] - (raises ? 'a' : 'A')) < 26) builder->data[i] ^= 'a' - 'A';
  }
  return TL_OK;
}

static tl_code case_shape(tl_call *call) {
  tl_bytes encoding = tl_attr_text(&call->attrs[0]);
  if (!encoding.size || tl_same_bytes(encoding, (tl_bytes){"utf-8", 5}))
    return tl_shape_like_input(call);
  return tl_reject(call, "the encoding must be 'utf-8', or '' for ASCII, not %s",
                   tl_quoted(encoding).text);
}

static tl_code case_eval(tl_call *call) { return tl_make_strings(call, 0, change_case, NULL); }

/* ---- StringStrip, StringLength and Substr ---- */

static tl_code strip_eval(tl_call *call) {
  tl_box **boxes = call->out[0]->data;
  for (size_t i = 0; i < call->in[0]->size; i++) {
    TL_TRY(tl_box_string(call->env, tl_stripped(tl_string_at(call->in[0], i)), &boxes[i]));
  }
  return TL_OK;
}

/* In the op's unit. */
static size_t length_of(const tl_call *call, tl_bytes text) {
  if (!call->attrs[0].integer) return text.size;
  size_t length = 0;
  for (size_t i = 0; i < text.size; i++) length += tl_starts_character(text.data[i]);
  return length;
}

static tl_code length_eval(tl_call *call) {
  uint32_t *lengths = call->out[0]->data;
  for (size_t i = 0; i < call->in[0]->size; i++) {
    lengths[i] = (uint32_t)length_of(call, tl_string_at(call->in[0], i));
  }
  return TL_OK;
}

/* The bytes that the first `count` units take, or all. */
static size_t bytes_in(const tl_call *call, tl_bytes text, uint64_t count) {
  if (!call->attrs[0].integer) return (size_t)TL_MIN(count, text.size);
  size_t at = 0;
  for (; count && at < text.size; count--) {
    for (at++; at < text.size && !tl_starts_character(text.data[at]);) at++;
  }
  return at;
}

static tl_code substring_shape(tl_call *call) {
  TL_TRY(tl_unify_shape(call, call->in[1], call->in[2]));
  return tl_set_broadcast(call, call->out[0], 2, call->in);
}

/* The element of an input that is broadcast to element `index` of the output. */
static size_t source_of(const tl_tensor *input, const tl_tensor *output, size_t index) {
  size_t source = 0;
  size_t stride = 1;
  for (int back = 1; back <= input->rank; back++) {
    size_t size = (size_t)input->dims[input->rank - back];
    size_t whole = (size_t)output->dims[output->rank - back];
    source += index % whole % size * stride;
    stride *= size;
    index /= whole;
  }
  return source;
}

static tl_code substring_eval(tl_call *call) {
  tl_tensor *output = call->out[0];
  for (size_t i = 0; i < output->size; i++) {
    tl_bytes text = tl_string_at(call->in[0], source_of(call->in[0], output, i));
    size_t which = source_of(call->in[1], output, i);
    int64_t start = tl_load_integer(call->types[0], call->in[1]->data, which);
    int64_t count = tl_load_integer(call->types[0], call->in[2]->data, which);
    int64_t length = (int64_t)length_of(call, text);
    if (start < -length || start > length) {
      return tl_reject(call, "position %" PRId64 " is outside %s", start, tl_quoted(text).text);
    }
    size_t skipped = bytes_in(call, text, (uint64_t)(start < 0 ? start + length : start));
    text = (tl_bytes){text.data + skipped, text.size - skipped};
    text.size = bytes_in(call, text, (uint64_t)count);
    TL_TRY(tl_box_string(call->env, text, (tl_box **)output->data + i));
  }
  return TL_OK;
}

/* ---- DecodeRaw ---- */

static tl_code raw_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  if (!tl_has_rank(input)) return TL_OK;
  TL_TRY(tl_set_rank(call, call->out[0], input->rank + 1));
  TL_TRY(tl_unify_run(call, input, 0, call->out[0], 0, input->rank));
  tl_set_fresh_dim(call, call->out[0], input->rank);
  return TL_OK;
}

static tl_code raw_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  tl_dtype dtype = call->types[0];
  size_t size = input->size ? tl_string_at(input, 0).size : 0;
  for (size_t i = 0; i < input->size; i++) {
    if (tl_string_at(input, i).size == size && size % tl_width(dtype) == 0) continue;
    return tl_reject(call, "string %zu has %zu bytes, but all must hold equally many %s", i,
                     tl_string_at(input, i).size, tl_dtype_name(dtype));
  }
  tl_dim dims[TL_MAX_RANK];
  memcpy(dims, input->dims, sizeof dims);
  dims[input->rank] = (tl_dim)(size / tl_width(dtype));
  TL_TRY(tl_create_output(call, 0, dtype, input->rank + 1, dims));
  uint8_t *out = call->out[0]->data;
  size_t swapped = call->attrs[0].integer ? 0 : tl_width(tl_part_dtype(dtype)) - 1;
  for (size_t i = 0; i < input->size; i++) {
    const uint8_t *bytes = (const uint8_t *)tl_string_at(input, i).data;
    for (size_t k = 0; k < size; k++)
      *out++ = dtype == TL_BOOL ? bytes[k] != 0 : bytes[k ^ swapped];
  }
  return TL_OK;
}

#define EACH_STRING(op_name, dtype)                                                                \
  .name = (op_name), .inputs = {"input", {TL_STRING}}, .outputs = {"output", {dtype}},             \
  .time = tl_time_by_shape
#define CASE_OP(op_name, raises)                                                                   \
  {EACH_STRING(op_name, TL_STRING), .variant = (raises),                                           \
   .attrs = TL_ATTRS({"encoding", TL_ATTR_STRING, .optional = true}), .shape = case_shape,         \
   .eval = case_eval}

static const tl_attr_def unit_attrs[] = {
    {"unit", TL_ATTR_STRING, .optional = true, .choices = "BYTE|UTF8_CHAR"},
    {0},
};

const tl_op_def tl_editing_ops[] = {
    CASE_OP("StringLower", false),
    CASE_OP("StringUpper", true),
    {EACH_STRING("StringStrip", TL_STRING), .shape = tl_shape_like_input, .eval = strip_eval},
    {
        EACH_STRING("StringLength", TL_INT32),
        .attrs = unit_attrs,
        .shape = tl_shape_like_input,
        .eval = length_eval,
    },
    {
        .name = "Substr",
        .inputs = {"input|pos|len", {TL_STRING, TL_T, TL_T}},
        .outputs = {"output", {TL_STRING}},
        .types = {{"T", TL_INDICES}},
        .attrs = unit_attrs,
        .shape = substring_shape,
        .time = tl_time_by_shape,
        .eval = substring_eval,
    },
    {
        .name = "DecodeRaw",
        .inputs = {"bytes", {TL_STRING}},
        .outputs = {"output", {TL_T}},
        .types = {{"out_type", TL_PLAIN}},
        .attrs = TL_ATTRS({"little_endian", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .flags = TL_OP_SIZED_BY_DATA,
        .shape = raw_shape,
        .eval = raw_eval,
    },
    {0},
};
