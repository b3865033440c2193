/* A lookup table is three plain tensors: its keys, its values, and a hash index of the keys. Where
 * the keys are constants, a plan builds the index once. */
#include <string.h>

#include "hashing/fingerprint.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "tensor/box.h"

enum { QUERIES, FALLBACK, KEYS, VALUES, INDEX };

/* The index has this many slots for each key, and one more. A slot is 0, or a key's place plus 1.
 */
enum { SLOTS_A_KEY = 2 };

static uint32_t hash_of(const tl_tensor *keys, size_t place) {
  size_t width = tl_width(keys->dtype);
  tl_bytes bytes = keys->dtype == TL_STRING
                       ? tl_box_bytes(((tl_box *const *)keys->data)[place])
                       : (tl_bytes){(const char *)keys->data + place * width, width};
  return (uint32_t)tl_fingerprint(bytes.data, bytes.size);
}

static bool same_key(const tl_tensor *a, size_t i, const tl_tensor *b, size_t k) {
  if (a->dtype == TL_STRING) {
    return tl_same_strings(((tl_box *const *)a->data)[i], ((tl_box *const *)b->data)[k]);
  }
  return tl_load_integer(a->dtype, a->data, i) == tl_load_integer(b->dtype, b->data, k);
}

/* The slot that holds query `place`, or the empty one where it belongs. NULL if `index` is none of
 * these keys. */
static uint32_t *find_slot(const tl_tensor *index, const tl_tensor *keys, const tl_tensor *queries,
                           size_t place) {
  uint32_t *slots = index->data;
  size_t at = (size_t)((uint64_t)hash_of(queries, place) * index->size >> 32);
  for (size_t left = index->size; left && slots[at] <= keys->size; left--) {
    if (!slots[at] || same_key(keys, slots[at] - 1, queries, place)) return &slots[at];
    if (++at == index->size) at = 0;
  }
  return NULL;
}

static tl_code index_shape(tl_call *call) {
  tl_dim count = tl_has_rank(call->in[0]) ? call->in[0]->dims[0] : TL_UNKNOWN;
  return tl_set_dim(call, call->out[0], 0, tl_dim_add(tl_dim_mul(count, SLOTS_A_KEY), 1));
}

/* It starts as zeros. Of equal keys, the last counts. */
static void fill_index(const tl_tensor *index, const tl_tensor *keys) {
  for (size_t i = 0; i < keys->size; i++) *find_slot(index, keys, keys, i) = (uint32_t)i + 1;
}

static tl_code index_eval(tl_call *call) {
  tl_clear_output(call, 0);
  fill_index(call->out[0], call->in[0]);
  return TL_OK;
}

static tl_code find_shape(tl_call *call) {
  tl_fact *queries = call->in[QUERIES];
  tl_fact *values = call->in[VALUES];
  tl_fact *out = call->out[0];
  TL_TRY(tl_require_rank(call, values, 1));
  if (!tl_has_rank(values)) return TL_OK;
  TL_TRY(tl_unify_dim(call, values, 0, call->in[KEYS], 0));
  if (!tl_has_rank(queries)) return TL_OK;
  TL_TRY(tl_set_rank(call, out, queries->rank + values->rank - 1));
  for (int axis = 0; axis < out->rank; axis++) {
    bool of_queries = axis < queries->rank;
    TL_TRY(tl_unify_dim(call, out, axis, of_queries ? queries : values,
                        of_queries ? axis : axis - queries->rank + 1));
  }
  return TL_OK;
}

static tl_code find_eval(tl_call *call) {
  const tl_tensor *queries = call->in[QUERIES];
  const tl_tensor *values = call->in[VALUES];
  const tl_tensor *fallback = call->in[FALLBACK];
  size_t row_size = tl_extent(values, 1, values->rank);
  size_t row_bytes = row_size * tl_width(values->dtype);
  if (fallback->size != row_size && fallback->size != call->out[0]->size) {
    return tl_reject(call, "the default is %s: it must be one value, or one for each key",
                     tl_shape_phrase(fallback).text);
  }
  size_t fallback_step = fallback->size == row_size ? 0 : row_bytes;
  for (size_t i = 0; i < queries->size; i++) {
    const uint32_t *slot = find_slot(call->in[INDEX], call->in[KEYS], queries, i);
    if (!slot) return tl_reject(call, "the index is not that of the keys");
    const char *row = *slot ? (const char *)values->data + (*slot - 1) * row_bytes
                            : (const char *)fallback->data + i * fallback_step;
    memcpy((char *)call->out[0]->data + i * row_bytes, row, row_bytes);
  }
  return TL_OK;
}

/* The items of x that y lacks, with their places. */
static tl_code difference_eval(tl_call *call) {
  const tl_tensor *x = call->in[0];
  const tl_tensor *y = call->in[1];
  tl_tensor index = {.size = y->size * SLOTS_A_KEY + 1};
  index.data = tl_zeroed_room(call, y->size + 1, SLOTS_A_KEY * sizeof(uint32_t));
  size_t *kept = tl_room(call, x->size, sizeof *kept);
  TL_TRY_ALLOC(index.data && kept);
  fill_index(&index, y);
  tl_dim count = 0;
  for (size_t i = 0; i < x->size; i++) {
    if (!*find_slot(&index, y, x, i)) kept[count++] = i;
  }
  TL_TRY(tl_create_output(call, 0, x->dtype, 1, &count));
  TL_TRY(tl_create_output(call, 1, call->types[1], 1, &count));
  size_t width = tl_width(x->dtype);
  for (size_t i = 0; i < (size_t)count; i++) {
    memcpy((char *)call->out[0]->data + i * width, (const char *)x->data + kept[i] * width, width);
    tl_store_index(call->types[1], call->out[1]->data, i, (int64_t)kept[i]);
  }
  return TL_OK;
}

static tl_code find_time(tl_call *call, tl_timing *timing) {
  return timing->input == QUERIES ? tl_time_by_shape(call, timing)
                                  : tl_time_not_local(call, timing);
}

#define KEY_TYPE {"T", TL_INTEGERS | TL_SET(TL_STRING)}

const tl_op_def tl_tables_ops[] = {
    {
        .name = "HashIndex",
        .inputs = {"keys", {TL_T}},
        .outputs = {"index", {TL_UINT32}},
        .types = {KEY_TYPE},
        .flags = TL_OP_OURS,
        .shape_signature = "[?] -> [?]",
        .shape = index_shape,
        .eval = index_eval,
    },
    {
        .name = "TableFind",
        .inputs = {"queries|default_value|keys|values|index", {TL_T, TL_U, TL_T, TL_U, TL_UINT32}},
        .outputs = {"output", {TL_U}},
        .types = {KEY_TYPE, {"Tout", TL_VALUES}},
        .flags = TL_OP_OURS,
        .shape_signature = "* * [?] * [?]",
        .shape = find_shape,
        .time = find_time,
        .eval = find_eval,
    },
    {
        .name = "ListDiff",
        .inputs = {"x|y", {TL_T, TL_T}},
        .outputs = {"out|idx", {TL_T, TL_U}},
        .types = {KEY_TYPE, TL_INDEX_TYPE("out_idx")},
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "[?] [?] -> [K] [K]",
        .shape = tl_shape_by_signature,
        .eval = difference_eval,
    },
    {0},
};
