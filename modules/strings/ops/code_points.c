/* Ops between UTF-8 strings and rows of code points. */
#include "ragged/splits.h"
#include "strings/unicode.h"
#include "strings/writing.h"

enum { ENCODING, ERRORS, REPLACEMENT, REPLACES_CONTROLS };
enum { STRICT, REPLACE, IGNORE };

static tl_code check_replacement(tl_call *call) {
  if (tl_is_scalar_value(call->attrs[REPLACEMENT].integer)) return TL_OK;
  return tl_reject(call, "'replacement_char' is no code point");
}

static tl_code decode_shape(tl_call *call) {
  TL_TRY(tl_set_dim(call, call->out[0], 0, tl_dim_add(tl_fact_size(call->in[0]), 1)));
  tl_set_fresh_dim(call, call->out[0], 0);
  return check_replacement(call);
}

/* Counts the code points and, with `store`, writes them out. */
static tl_code walk_points(tl_call *call, bool store, tl_dim *total) {
  int64_t errors = call->attrs[ERRORS].integer;
  *total = 0;
  for (size_t row = 0; row < call->in[0]->size; row++) {
    tl_bytes text = tl_string_at(call->in[0], row);
    for (size_t at = 0, start = 0; at < text.size; start = at) {
      int32_t point = tl_utf8_next(text, &at);
      if (point == TL_MALFORMED && errors == STRICT) {
        return tl_reject(call, "string %zu is not UTF-8 at byte %zu", row, start);
      }
      if (point == TL_MALFORMED || (point < ' ' && call->attrs[REPLACES_CONTROLS].integer)) {
        if (errors == IGNORE) continue;
        point = (int32_t)call->attrs[REPLACEMENT].integer;
      }
      if (store) ((int32_t *)call->out[1]->data)[*total] = point;
      if (store && call->num_outputs > 2) ((uint64_t *)call->out[2]->data)[*total] = start;
      ++*total;
    }
    tl_store_index(call->types[0], call->out[0]->data, row + 1, *total);
  }
  return TL_OK;
}

static tl_code decode_eval(tl_call *call) {
  tl_dim total;
  tl_clear_output(call, 0);
  TL_TRY(walk_points(call, false, &total));
  TL_TRY(tl_create_output(call, 1, TL_INT32, 1, &total));
  if (call->num_outputs > 2) TL_TRY(tl_create_output(call, 2, TL_INT64, 1, &total));
  return walk_points(call, true, &total);
}

static tl_code encode_shape(tl_call *call) {
  TL_TRY(tl_require_size(call, call->in[1], 0, 1));
  TL_TRY(tl_set_dim(call, call->out[0], 0, tl_dim_sub(call->in[1]->dims[0], 1)));
  return check_replacement(call);
}

static tl_code encode_row(const tl_call *call, void *state, size_t row,
                          tl_string_builder *builder) {
  const tl_tensor *splits = call->in[1];
  int64_t end = tl_load_integer(splits->dtype, splits->data, row + 1);
  for (int64_t i = tl_load_integer(splits->dtype, splits->data, row); i < end; i++) {
    int32_t point = ((const int32_t *)call->in[0]->data)[i];
    bool is_noncharacter = (point >= 0xfdd0 && point <= 0xfdef) || (point & 0xfffe) == 0xfffe;
    if (!tl_is_scalar_value(point) || is_noncharacter) {
      if (call->attrs[ERRORS].integer == STRICT)
        return tl_reject(call, "%d is no character", point);
      if (call->attrs[ERRORS].integer == REPLACE) point = (int32_t)call->attrs[REPLACEMENT].integer;
    }
    /* Where errors are ignored, a surrogate is still replaced, as in TensorFlow. */
    if (point < 0 || point > TL_LAST_CODE_POINT) continue;
    if (!tl_is_scalar_value(point)) point = TL_REPLACEMENT_CHARACTER;
    tl_append_code_point(builder, point);
  }
  return TL_OK;
}

static tl_code encode_eval(tl_call *call) {
  TL_TRY(tl_check_splits(call, call->in[1], call->in[0]->dims[0]));
  return tl_make_strings(call, 0, encode_row, NULL);
}

#define HANDLING                                                                                   \
  {"errors", TL_ATTR_STRING, .optional = true, .number = REPLACE,                                  \
   .choices = "strict|replace|ignore"},                                                            \
  {                                                                                                \
    "replacement_char", TL_ATTR_INT, .optional = true, .number = TL_REPLACEMENT_CHARACTER          \
  }
#define SPLITS_TYPE .types = {{"Tsplits", TL_INDICES, TL_INT64}}

static const tl_attr_def decode_attrs[] = {
    {"input_encoding", TL_ATTR_STRING, .choices = "UTF-8|utf-8|UTF8|utf8"},
    HANDLING,
    {"replace_control_characters", TL_ATTR_BOOL, .optional = true},
    {0},
};

#define DECODES(op_name)                                                                           \
  .name = (op_name), .inputs = {"input", {TL_STRING}}, .attrs = decode_attrs, SPLITS_TYPE,         \
  .flags = TL_OP_SIZED_BY_DATA, .shape = decode_shape, .eval = decode_eval

const tl_op_def tl_code_points_ops[] = {
    {
        DECODES("UnicodeDecode"),
        .outputs = {"row_splits|char_values", {TL_T, TL_INT32}},
        .shape_signature = "* -> [?] [K]",
    },
    {
        DECODES("UnicodeDecodeWithOffsets"),
        .outputs = {"row_splits|char_values|char_to_byte_starts", {TL_T, TL_INT32, TL_INT64}},
        .shape_signature = "* -> [?] [K] [K]",
    },
    {
        .name = "UnicodeEncode",
        .inputs = {"input_values|input_splits", {TL_INT32, TL_T}},
        .outputs = {"output", {TL_STRING}},
        .attrs = TL_ATTRS({"output_encoding", TL_ATTR_STRING, .choices = "UTF-8"}, HANDLING),
        SPLITS_TYPE,
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "[?] [?] -> [?]",
        .shape = encode_shape,
        .eval = encode_eval,
    },
    {0},
};
