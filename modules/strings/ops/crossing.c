/* SparseCross: for each row, every way to take one value from each feature, as text or hashed.
 *
 * The inputs are the indices of the N sparse features, their values, their shapes, and then the
 * dense features. */
#include "hashing/fingerprint.h"
#include "strings/hashes.h"
#include "strings/writing.h"

enum { SPARSE_COUNT, IS_HASHED, BUCKETS, HASH_KEY };

static tl_code cross_shape(tl_call *call) {
  int64_t sparse = call->attrs[SPARSE_COUNT].integer;
  if (sparse < 0 || sparse > call->num_inputs / 3) {
    return tl_reject(call, "%d inputs do not hold N = %" PRId64 " sparse tensors", call->num_inputs,
                     sparse);
  }
  TL_TRY(tl_require_least(call, "'num_buckets'", call->attrs[BUCKETS].integer, 0));
  for (int i = 0; i < call->num_inputs; i++) {
    tl_fact *input = call->in[i];
    int64_t group = i < 3 * sparse ? i / sparse : 3;
    bool has_values = group % 2;
    TL_TRY(tl_set_rank(call, input, group == 1 || group == 2 ? 1 : 2));
    if (!has_values) TL_TRY(tl_set_dim(call, input, input->rank - 1, 2));
    if (group == 1) TL_TRY(tl_unify_dim(call, input, 0, call->in[i - sparse], 0));
    if (!has_values || (input->dtype && input->dtype != TL_STRING))
      TL_TRY(tl_set_dtype(call, input, TL_INT64));
  }
  return tl_set_dtype(call, call->out[1], call->attrs[IS_HASHED].integer ? TL_INT64 : TL_STRING);
}

typedef struct feature {
  const tl_tensor *values;
  const int64_t *indices; /* NULL if it is dense */
  size_t start;           /* of the row's values */
  size_t count;
  size_t chosen;
} feature;

typedef struct crosser {
  feature *features;
  int num_features;
  int64_t num_rows;
  int64_t row;
  uint64_t crosses; /* in the row */
  uint64_t column;
} crosser;

static tl_code start(const tl_call *call, crosser *it) {
  int sparse = (int)call->attrs[SPARSE_COUNT].integer;
  it->row = -1;
  it->crosses = it->column = 0;
  for (int i = 0; i < it->num_features; i++) {
    const tl_tensor *last = call->in[2 * sparse + i];
    it->features[i] =
        i < sparse ? (feature){call->in[sparse + i], call->in[i]->data} : (feature){last};
    int64_t rows = i < sparse ? *(const int64_t *)last->data : last->dims[0];
    if (!i) it->num_rows = rows;
    if (rows == it->num_rows && rows >= 0 && rows <= INT32_MAX) continue;
    return tl_reject(call, "the features must have equally many rows, but one has %" PRId64, rows);
  }
  return TL_OK;
}

/* Moves to the next row that has any crosses. False after the last. */
static bool next_row(crosser *it) {
  for (it->crosses = 0; !it->crosses;) {
    const feature *first = it->features;
    size_t next = first->start + first->count;
    if (next == first->values->size) return false;
    int64_t row = first->indices ? first->indices[2 * next] : it->row + 1;
    if (row <= it->row || row >= it->num_rows) return false;
    it->row = row;
    it->crosses = 1;
    for (feature *own = it->features; own < it->features + it->num_features; own++) {
      if (!own->indices) {
        own->count = (size_t)own->values->dims[1];
        own->start = (size_t)row * own->count;
      } else {
        size_t end = own->start + own->count;
        while (end < own->values->size && own->indices[2 * end] < row) end++;
        for (own->start = end; end < own->values->size && own->indices[2 * end] == row;) end++;
        own->count = end - own->start;
      }
      it->crosses = TL_MIN(it->crosses * own->count, UINT32_MAX);
    }
  }
  it->column = 0;
  return true;
}

/* Chooses the values of the next cross, the last feature's fastest, and writes its position. */
static void next_cross(const tl_call *call, crosser *it, size_t index) {
  if (it->column == it->crosses) next_row(it);
  uint64_t rest = it->column;
  for (int i = it->num_features; i--;) {
    feature *own = &it->features[i];
    own->chosen = own->start + (size_t)(rest % own->count);
    rest /= own->count;
  }
  uint64_t *position = (uint64_t *)call->out[0]->data + 2 * index;
  position[0] = (uint64_t)it->row;
  position[1] = it->column++;
}

static tl_code spell_cross(const tl_call *call, void *state, size_t index,
                           tl_string_builder *builder) {
  crosser *it = state;
  next_cross(call, it, index);
  for (int i = 0; i < it->num_features; i++) {
    const feature *own = &it->features[i];
    if (i) tl_append_text(builder, "_X_");
    if (own->values->dtype == TL_STRING) {
      tl_append(builder, tl_string_at(own->values, own->chosen));
      continue;
    }
    char digits[24];
    tl_text text = tl_text_over(digits, sizeof digits);
    tl_text_format(&text, "%" PRId64, ((const int64_t *)own->values->data)[own->chosen]);
    tl_append_text(builder, digits);
  }
  return TL_OK;
}

static uint64_t hash_cross(const tl_call *call, const crosser *it) {
  uint64_t hash = (uint64_t)call->attrs[HASH_KEY].integer;
  for (const feature *own = it->features; own < it->features + it->num_features; own++) {
    bool is_text = own->values->dtype == TL_STRING;
    tl_bytes text = is_text ? tl_string_at(own->values, own->chosen) : (tl_bytes){0};
    hash = tl_join_fingerprints(hash, is_text ? tl_fingerprint(text.data, text.size)
                                              : ((const uint64_t *)own->values->data)[own->chosen]);
  }
  int64_t buckets = call->attrs[BUCKETS].integer;
  return hash % (uint64_t)(buckets ? buckets : INT64_MAX);
}

static tl_code cross_eval(tl_call *call) {
  crosser it = {.num_features = call->num_inputs - 2 * (int)call->attrs[SPARSE_COUNT].integer};
  it.features = tl_room(call, (size_t)it.num_features, sizeof *it.features);
  TL_TRY_ALLOC(it.features);
  TL_TRY(start(call, &it));
  tl_dim dims[] = {0, 2};
  uint64_t *dense_shape = tl_clear_output(call, 2);
  dense_shape[0] = (uint64_t)it.num_rows;
  while (next_row(&it)) {
    dims[0] += (tl_dim)it.crosses;
    dense_shape[1] = TL_MAX(dense_shape[1], it.crosses);
  }
  bool is_hashed = call->attrs[IS_HASHED].integer;
  TL_TRY(tl_create_output(call, 0, TL_INT64, 2, dims));
  TL_TRY(tl_create_output(call, 1, is_hashed ? TL_INT64 : TL_STRING, 1, dims));
  TL_TRY(start(call, &it));
  if (!is_hashed) return tl_make_strings(call, 1, spell_cross, &it);
  for (size_t i = 0; i < call->out[1]->size; i++) {
    next_cross(call, &it, i);
    ((uint64_t *)call->out[1]->data)[i] = hash_cross(call, &it);
  }
  return TL_OK;
}

/* The last four attributes are only kept for TensorFlow, in a saved graph. */
const tl_op_def tl_crossing_ops[] = {
    {
        .name = "SparseCross",
        .inputs = {"features", {TL_MIXED | TL_LIST}},
        .outputs = {"output_indices|output_values|output_shape", {TL_INT64, TL_MIXED, TL_INT64}},
        .attrs = TL_ATTRS({"N", TL_ATTR_INT}, {"hashed_output", TL_ATTR_BOOL},
                          {"num_buckets", TL_ATTR_INT}, {"hash_key", TL_ATTR_INT},
                          {"sparse_types", TL_ATTR_TYPES, .optional = true},
                          {"dense_types", TL_ATTR_TYPES, .optional = true},
                          {"out_type", TL_ATTR_TYPE, .optional = true, .number = TL_INT64},
                          {"internal_type", TL_ATTR_TYPE, .optional = true, .number = TL_INT64}),
        .shortest_list = 1,
        .flags = TL_OP_SIZED_BY_DATA,
        .shape_signature = "-> [K,2] [K] [2]",
        .shape = cross_shape,
        .eval = cross_eval,
    },
    {0},
};
