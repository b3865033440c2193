/* Ops that cut strings into tokens, join tokens into n-grams, and hash them. */
#include <string.h>

#include "hashing/fingerprint.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "tensor/box.h"

static tl_bytes string_at(const tl_tensor *tensor, size_t index) {
  return tl_box_bytes(((tl_box *const *)tensor->data)[index]);
}

/* ---- StringSplit ---- */

/* Counts the tokens and, with `store`, writes them out. Any byte of the delimiter ends a token;
 * with no delimiter, each byte is one. */
static tl_code walk_tokens(tl_call *call, bool store, tl_dim *total) {
  tl_bytes delimiter = string_at(call->in[1], 0);
  bool ends_token[256] = {0};
  for (size_t i = 0; i < delimiter.size; i++) ends_token[(uint8_t)delimiter.data[i]] = true;
  size_t gap = delimiter.size != 0;
  size_t widest = 0;
  *total = 0;
  for (size_t row = 0; row < call->in[0]->size; row++) {
    tl_bytes text = string_at(call->in[0], row);
    size_t column = 0;
    for (size_t start = 0, end; text.size && start < text.size + gap; start = end + gap) {
      end = start + !gap;
      while (gap && end < text.size && !ends_token[(uint8_t)text.data[end]]) end++;
      if (end == start && call->attrs[0].integer) continue;
      if (store) {
        uint64_t *position = (uint64_t *)call->out[0]->data + 2 * *total;
        position[0] = row;
        position[1] = column;
        TL_TRY(tl_box_string(call->env, (tl_bytes){text.data + start, end - start},
                             (tl_box **)call->out[1]->data + *total));
      }
      column++;
      ++*total;
    }
    widest = TL_MAX(widest, column);
  }
  uint64_t *dense_shape = call->out[2]->data;
  dense_shape[0] = call->in[0]->size;
  dense_shape[1] = widest;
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
                         ? string_at(call->in[0], (size_t)token)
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
    if (split < row.end || split > (i ? tokens : 0) || (i + 1 == splits->size && split != tokens)) {
      return tl_reject(call, "splits must rise from 0 to %" PRId64 ", but split %zu is %" PRId64,
                       tokens, i, split);
    }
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
  TL_TRY(walk_ngrams(call, NULL, &total));
  TL_TRY(tl_create_output(call, 0, TL_STRING, 1, &total));
  return walk_ngrams(call, call->out[0]->data, &total);
}

/* ---- StringToHashBucketFast ---- */

static tl_code hash_shape(tl_call *call) {
  TL_TRY(tl_require_least(call, "'num_buckets'", call->attrs[0].integer, 1));
  return tl_shape_like_input(call);
}

static tl_code hash_eval(tl_call *call) {
  uint64_t *out = call->out[0]->data;
  for (size_t i = 0; i < call->in[0]->size; i++) {
    tl_bytes text = string_at(call->in[0], i);
    out[i] = tl_fingerprint(text.data, text.size) % (uint64_t)call->attrs[0].integer;
  }
  return TL_OK;
}

const tl_op_def tl_strings_ops[] = {
    {
        .name = "StringSplit",
        .inputs = {"input|delimiter", {TL_STRING, TL_STRING}},
        .outputs = {"indices|values|shape", {TL_INT64, TL_STRING, TL_INT64}},
        .attrs = TL_ATTRS({"skip_empty", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "[?] [] -> [N,2] [N] [2]",
        .shape = tl_shape_by_signature,
        .eval = split_eval,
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
        .name = "StringToHashBucketFast",
        .inputs = {"input", {TL_STRING}},
        .outputs = {"output", {TL_INT64}},
        .attrs = TL_ATTRS({"num_buckets", TL_ATTR_INT}),
        .shape = hash_shape,
        .time = tl_time_by_shape,
        .eval = hash_eval,
    },
    {0},
};
