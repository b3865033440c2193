/* Ops that cut strings into tokens, and join tokens into n-grams. */
#include <string.h>

#include "ragged/splits.h"
#include "strings/writing.h"

/* ---- StringSplit and StringSplitV2 ---- */

/* Counts the tokens and, if it `stores`, writes them out. */
typedef struct tokenizer {
  const tl_call *call;
  bool stores;
  tl_bytes separator;
  bool ends_token[256]; /* the bytes of the separator */
  size_t row;
  size_t column;
  size_t total;
} tokenizer;

static tl_code add_token(tokenizer *it, tl_bytes text, size_t start, size_t end) {
  size_t place = it->total++;
  size_t column = it->column++;
  if (!it->stores) return TL_OK;
  uint64_t *position = (uint64_t *)it->call->out[0]->data + 2 * place;
  position[0] = it->row;
  position[1] = column;
  return tl_box_string(it->call->env, (tl_bytes){text.data + start, end - start},
                       (tl_box **)it->call->out[1]->data + place);
}

/* Any byte of the separator ends a token; with no separator, each byte is one. */
static tl_code split_at_bytes(tokenizer *it, tl_bytes text) {
  size_t gap = it->separator.size != 0;
  for (size_t start = 0, end; text.size && start < text.size + gap; start = end + gap) {
    end = start + !gap;
    while (gap && end < text.size && !it->ends_token[(uint8_t)text.data[end]]) end++;
    if (end > start || !it->call->attrs[0].integer) TL_TRY(add_token(it, text, start, end));
  }
  return TL_OK;
}

/* After `maxsplit` tokens, the rest is one. */
static bool takes_rest(const tokenizer *it) {
  return (int64_t)it->column == it->call->attrs[0].integer;
}

static tl_code split_at_spaces(tokenizer *it, tl_bytes text) {
  if (takes_rest(it)) return add_token(it, text, 0, text.size);
  for (size_t start = 0, end;; start = end) {
    while (start < text.size && tl_is_space(text.data[start])) start++;
    if (takes_rest(it)) return add_token(it, text, start, text.size);
    if (start == text.size) return TL_OK;
    for (end = start; end < text.size && !tl_is_space(text.data[end]);) end++;
    TL_TRY(add_token(it, text, start, end));
  }
}

static tl_code split_at_separator(tokenizer *it, tl_bytes text) {
  tl_bytes separator = it->separator;
  size_t start = 0;
  for (size_t at = 0; text.size - at >= separator.size && !takes_rest(it);) {
    if (!tl_same_bytes(separator, (tl_bytes){text.data + at, separator.size})) {
      at++;
      continue;
    }
    TL_TRY(add_token(it, text, start, at));
    start = at += separator.size;
  }
  return add_token(it, text, start, text.size);
}

static tl_code walk_tokens(tl_call *call, bool stores, tl_dim *total) {
  tokenizer it = {call, stores, tl_string_at(call->in[1], 0)};
  for (size_t i = 0; i < it.separator.size; i++)
    it.ends_token[(uint8_t)it.separator.data[i]] = true;
  size_t widest = 0;
  for (; it.row < call->in[0]->size; it.row++, it.column = 0) {
    tl_bytes text = tl_string_at(call->in[0], it.row);
    TL_TRY(!call->def->variant ? split_at_bytes(&it, text)
           : it.separator.size ? split_at_separator(&it, text)
                               : split_at_spaces(&it, text));
    widest = TL_MAX(widest, it.column);
  }
  uint64_t *dense_shape = call->out[2]->data;
  dense_shape[0] = call->in[0]->size;
  dense_shape[1] = widest;
  *total = (tl_dim)it.total;
  return TL_OK;
}

static tl_code split_eval(tl_call *call) {
  tl_dim dims[] = {0, 2};
  TL_TRY(walk_tokens(call, false, dims));
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, dims));
  TL_TRY(tl_create_output(call, 1, TL_STRING, 1, dims));
  return walk_tokens(call, true, dims);
}

/* ---- StringNGrams ---- */

enum { SEPARATOR, NGRAM_WIDTHS, LEFT_PAD, RIGHT_PAD, PAD_WIDTH, PRESERVE_SHORT };
/* Padding takes time that no input pays for, in the square of its width. */
enum { WIDEST_PADDING = 1024 };

static int64_t padding_for(const tl_call *call, int64_t width) {
  int64_t asked = call->attrs[PAD_WIDTH].integer;
  return asked < 0 ? width - 1 : TL_MIN(asked, width - 1);
}

static tl_code ngrams_shape(tl_call *call) {
  const tl_attr *widths = &call->attrs[NGRAM_WIDTHS];
  for (int i = 0; i < widths->count; i++) {
    int64_t width = widths->integers[i];
    if (width < 1 || padding_for(call, width) > WIDEST_PADDING) {
      return tl_reject(call, "width %" PRId64 " must be positive, with at most %d of padding",
                       width, WIDEST_PADDING);
    }
  }
  return TL_OK;
}

/* The tokens [begin, end) of the data. */
typedef struct sequence {
  ptrdiff_t begin, end;
} sequence;

/* Copies a piece to `at` bytes into `out`, unless that is NULL, and gives where it ends. */
static uint64_t put(char *out, uint64_t at, const char *piece, size_t size) {
  if (out) memcpy(out + at, piece, size);
  return at + size;
}

/* Joins the tokens of `window`, which are padding where it reaches outside `row`, and gives the
 * size. A NULL `out` only measures. */
static uint64_t join(const tl_call *call, sequence row, sequence window, char *out) {
  const tl_attr *separator = &call->attrs[SEPARATOR];
  uint64_t size = 0;
  for (ptrdiff_t token = window.begin; token < window.end; token++) {
    const tl_attr *pad = &call->attrs[token < row.begin ? LEFT_PAD : RIGHT_PAD];
    tl_bytes piece = token >= row.begin && token < row.end
                         ? tl_string_at(call->in[0], (size_t)token)
                         : (tl_bytes){pad->text, (size_t)pad->count};
    if (token > window.begin) size = put(out, size, separator->text, (size_t)separator->count);
    size = put(out, size, piece.data, piece.size);
  }
  return size;
}

/* Adds a row's n-grams of one width to `total`, and writes them if `boxes` is given. */
static tl_code emit_ngrams(tl_call *call, sequence row, int64_t width, ptrdiff_t padding,
                           tl_box **boxes, tl_dim *total) {
  ptrdiff_t length = row.end - row.begin + 2 * padding;
  ptrdiff_t count = width > length ? 0 : length - (ptrdiff_t)width + 1;
  for (ptrdiff_t i = 0; boxes && i < count; i++) {
    sequence window = {row.begin - padding + i, row.begin - padding + i + (ptrdiff_t)width};
    tl_box *box = boxes[*total + i] = tl_box_create(call->env, join(call, row, window, NULL));
    TL_TRY_ALLOC(box);
    join(call, row, window, box->payload);
  }
  *total += count;
  return TL_OK;
}

static tl_code walk_ngrams(tl_call *call, tl_box **boxes, tl_dim *total) {
  const tl_tensor *splits = call->in[1];
  const tl_attr *widths = &call->attrs[NGRAM_WIDTHS];
  int64_t tokens = call->in[0]->dims[0];
  sequence row = {0};
  *total = 0;
  for (size_t i = 0; i < splits->size; i++) {
    int64_t split = tl_load_integer(splits->dtype, splits->data, i);
    row = (sequence){row.end, (ptrdiff_t)split};
    tl_dim before = *total;
    for (int k = 0; i && tokens && k < widths->count; k++) {
      int64_t width = widths->integers[k];
      TL_TRY(emit_ngrams(call, row, width, (ptrdiff_t)padding_for(call, width), boxes, total));
    }
    if (call->attrs[PRESERVE_SHORT].integer && *total == before && row.end > row.begin) {
      int64_t padding = call->attrs[PAD_WIDTH].integer;
      if (padding < 0 || padding > WIDEST_PADDING) {
        return tl_reject(call, "pad_width %" PRId64 " cannot preserve a short sequence", padding);
      }
      TL_TRY(emit_ngrams(call, row, row.end - row.begin + 2 * padding, (ptrdiff_t)padding, boxes,
                         total));
    }
    tl_store_index(splits->dtype, call->out[1]->data, i, *total);
  }
  return TL_OK;
}

static tl_code ngrams_eval(tl_call *call) {
  tl_dim total;
  if (call->in[1]->size) TL_TRY(tl_check_splits(call, call->in[1], call->in[0]->dims[0]));
  TL_TRY(walk_ngrams(call, NULL, &total));
  TL_TRY(tl_create_output(call, 0, TL_STRING, 1, &total));
  return walk_ngrams(call, call->out[0]->data, &total);
}

#define SPLITS(op_name, input_names)                                                               \
  .name = (op_name), .inputs = {(input_names), {TL_STRING, TL_STRING}},                            \
  .outputs = {"indices|values|shape", {TL_INT64, TL_STRING, TL_INT64}},                            \
  .flags = TL_OP_SIZED_BY_DATA, .shape_signature = "[?] [] -> [N,2] [N] [2]",                      \
  .shape = tl_shape_by_signature, .eval = split_eval

const tl_op_def tl_strings_ops[] = {
    {
        SPLITS("StringSplit", "input|delimiter"),
        .attrs = TL_ATTRS({"skip_empty", TL_ATTR_BOOL, .optional = true, .number = 1}),
    },
    {
        .name = "StringNGrams",
        .inputs = {"data|data_splits", {TL_STRING, TL_T}},
        .outputs = {"ngrams|ngrams_splits", {TL_STRING, TL_T}},
        .attrs = TL_ATTRS({"separator", TL_ATTR_STRING}, {"ngram_widths", TL_ATTR_INTS},
                          {"left_pad", TL_ATTR_STRING}, {"right_pad", TL_ATTR_STRING},
                          {"pad_width", TL_ATTR_INT}, {"preserve_short_sequences", TL_ATTR_BOOL}),
        .types = {{"Tsplits", TL_INDICES, TL_INT64}},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "[?] [n] -> [K] [n]",
        .shape = ngrams_shape,
        .eval = ngrams_eval,
    },
    {
        SPLITS("StringSplitV2", "input|sep"),
        .variant = true,
        .attrs = TL_ATTRS({"maxsplit", TL_ATTR_INT, .optional = true, .number = -1}),
    },
    {0},
};
