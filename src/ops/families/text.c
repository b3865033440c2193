/* Ops that cut strings into tokens, join tokens into n-grams, and hash them. */
#include <string.h>

#include "kernels/fingerprint.h"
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
  bool skip_empty = call->attrs[0].integer || !delimiter.size;
  int64_t *dense_shape = call->out[2]->data;
  dense_shape[0] = call->in[0]->dims[0];
  dense_shape[1] = *total = 0;
  for (size_t row = 0; row < call->in[0]->size; row++) {
    tl_bytes text = string_at(call->in[0], row);
    int64_t column = 0;
    for (size_t start = 0, end; text.size && start <= text.size; start = end + !!delimiter.size) {
      end = start + !delimiter.size;
      while (delimiter.size && end < text.size && !ends_token[(uint8_t)text.data[end]]) end++;
      if (skip_empty && (end == start || start == text.size)) continue;
      if (store) {
        int64_t *position = (int64_t *)call->out[0]->data + 2 * *total;
        position[0] = (int64_t)row;
        position[1] = column;
        TL_TRY(tl_box_string(call->env, (tl_bytes){text.data + start, end - start},
                             (tl_box **)call->out[1]->data + *total));
      }
      column++;
      ++*total;
    }
    dense_shape[1] = TL_MAX(dense_shape[1], column);
  }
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
      return tl_reject(call, "width %d must be positive, with at most %d of padding", width,
                       WIDEST_PADDING);
    }
  }
  return TL_OK;
}

/* The tokens [begin, end) of the data. */
typedef struct sequence {
  int64_t begin, end;
} sequence;

/* Joins the tokens of `window`, which are padding where it reaches outside `row`, and gives the
 * size. A NULL `out` only measures. */
static uint64_t join(const tl_call *call, sequence row, sequence window, char *out) {
  uint64_t size = 0;
  for (int64_t step = 2 * window.begin; step < 2 * window.end - 1; step++) {
    int64_t token = step / 2;
    bool inside = !(step & 1) && token >= row.begin && token < row.end;
    const tl_attr *filler = &call->attrs[step & 1            ? SEPARATOR
                                         : token < row.begin ? LEFT_PAD
                                                             : RIGHT_PAD];
    tl_bytes piece = inside ? string_at(call->in[0], (size_t)token)
                            : (tl_bytes){filler->text, (size_t)filler->count};
    if (out && piece.size) memcpy(out + size, piece.data, piece.size);
    size += piece.size;
  }
  return size;
}

/* Adds a row's n-grams of one width to `total`, and writes them if `boxes` is given. */
static tl_code emit_ngrams(tl_call *call, sequence row, int64_t width, int64_t padding,
                           tl_box **boxes, tl_dim *total) {
  int64_t count = TL_MAX(0, row.end - row.begin + 2 * padding - width + 1);
  for (int64_t i = 0; boxes && i < count; i++) {
    sequence window = {row.begin - padding + i, row.begin - padding + i + width};
    tl_box *box = tl_box_create(call->env, join(call, row, window, NULL));
    TL_TRY_ALLOC(box);
    join(call, row, window, box->payload);
    boxes[*total + i] = box;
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
    row = (sequence){row.end, tl_load_integer(splits->dtype, splits->data, i)};
    if (row.end < row.begin || row.end > (i ? tokens : 0) ||
        (i + 1 == splits->size && row.end != tokens)) {
      return tl_reject(call, "splits must rise from 0 to %d, but split %d is %d", tokens, i,
                       row.end);
    }
    tl_dim before = *total;
    for (int k = 0; i && tokens && k < widths->count; k++) {
      int64_t width = widths->integers[k];
      TL_TRY(emit_ngrams(call, row, width, padding_for(call, width), boxes, total));
    }
    if (call->attrs[PRESERVE_SHORT].integer && *total == before && row.end > row.begin) {
      int64_t padding = call->attrs[PAD_WIDTH].integer;
      if (padding < 0 || padding > WIDEST_PADDING) {
        return tl_reject(call, "pad_width %d cannot preserve a short sequence", padding);
      }
      TL_TRY(emit_ngrams(call, row, row.end - row.begin + 2 * padding, padding, boxes, total));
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

const tl_op_def tl_text_ops[] = {
    {
        .name = "StringSplit",
        .inputs = {TL_IN("input", TL_STRING), TL_IN("delimiter", TL_STRING)},
        .outputs = {"indices|values|shape", {TL_INT64, TL_STRING, TL_INT64}},
        .attrs = TL_ATTRS({"skip_empty", TL_ATTR_BOOL, .optional = true, .number = 1}),
        .flags = TL_OP_SIZED_BY_DATA,
        .layout = "[?] [] -> [N,2] [N] [2]",
        .shape = tl_shape_by_layout,
        .eval = split_eval,
    },
    {
        .name = "StringNGrams",
        .inputs = {TL_IN("data", TL_STRING), TL_IN("data_splits", TL_T)},
        .outputs = {"ngrams|ngrams_splits", {TL_STRING, TL_T}},
        .attrs = TL_ATTRS({"separator", TL_ATTR_STRING}, {"ngram_widths", TL_ATTR_INTS},
                          {"left_pad", TL_ATTR_STRING}, {"right_pad", TL_ATTR_STRING},
                          {"pad_width", TL_ATTR_INT}, {"preserve_short_sequences", TL_ATTR_BOOL}),
        .types = {{"Tsplits", TL_INDICES, TL_INT64}},
        .flags = TL_OP_SIZED_BY_DATA,
        .layout = "[?] [n] -> [K] [n]",
        .shape = ngrams_shape,
        .eval = ngrams_eval,
    },
    {
        .name = "StringToHashBucketFast",
        .inputs = {TL_IN("input", TL_STRING)},
        .outputs = {"output", {TL_INT64}},
        .attrs = TL_ATTRS({"num_buckets", TL_ATTR_INT}),
        .shape = hash_shape,
        .time = tl_time_by_shape,
        .eval = hash_eval,
    },
    {0},
};
