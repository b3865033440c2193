/* The index has a header under the empty key, and for each tensor an entry that says where in which
 * shard its bytes lie, or lists the slices that it was saved in. */
#include "tensorflow/savedmodel/bundle.h"

#include <string.h>

#include "tensor/box.h"
#include "tensorflow/graphdef/values.h"
#include "tensorflow/savedmodel/slices.h"
#include "tensorflow/savedmodel/sorted_table.h"

#define INDEX_PATH "variables/variables.index"

enum {
  HEADER_SHARDS = TL_NUMBER_FIELD(1),
  HEADER_IS_BIG_ENDIAN = TL_NUMBER_FIELD(2),

  STORED_DTYPE = TL_NUMBER_FIELD(1),
  STORED_SHAPE = TL_BYTES_FIELD(2),
  STORED_SHARD = TL_NUMBER_FIELD(3),
  STORED_OFFSET = TL_NUMBER_FIELD(4),
  STORED_SIZE = TL_NUMBER_FIELD(5),
  STORED_CHECKSUM = TL_TAG(6, TL_FIXED32),
  STORED_SLICE = TL_BYTES_FIELD(7),
};

enum { MOST_SHARDS = 4096 };
/* Entries may share bytes, and a slice is read again for each part that it overlaps. All the
 * tensors that are made may take this many times the shards' size: a string of one byte becomes a
 * pointer. */
enum { MOST_GROWTH = 64, SPARE_BYTES = 1 << 20 };

struct tl_bundle {
  const tl_model *model;
  tl_reader index;
  tl_sorted_table entries;
  int num_shards;
  uint64_t bytes_left;
  tl_crc_table crc;
};

static tl_phrase shard_path(const tl_bundle *bundle, int shard) {
  tl_phrase path;
  tl_text text = tl_text_over(path.text, sizeof path.text);
  tl_text_format(&text, "variables/variables.data-%05d-of-%05d", shard, bundle->num_shards);
  return path;
}

static tl_code read_index(tl_bundle *bundle, tl_source file) {
  tl_env *env = bundle->model->env;
  tl_decoder *decoder = &bundle->index.decoder;
  tl_crc_table_fill(&bundle->crc);
  TL_TRY(tl_sorted_table_read(&bundle->entries, env, file, &bundle->crc));
  decoder->source = tl_sorted_table_source(&bundle->entries);
  const tl_table_row *header = tl_sorted_table_find(&bundle->entries, (tl_bytes){"", 0});
  if (!header) return tl_fail(env, TL_DATA_LOSS, "it has no header");
  uint64_t num_shards = tl_decode_last(decoder, header->value, HEADER_SHARDS);
  if (num_shards > MOST_SHARDS) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "a checkpoint has at most %d shards", MOST_SHARDS);
  }
  if (tl_decode_last(decoder, header->value, HEADER_IS_BIG_ENDIAN)) {
    return tl_fail(env, TL_UNIMPLEMENTED, "it was saved on a big-endian machine");
  }
  bundle->num_shards = (int)num_shards;
  return TL_OK;
}

static tl_code open_files(tl_bundle *bundle) {
  const tl_model *model = bundle->model;
  tl_source index;
  tl_code code = tl_model_open(model, INDEX_PATH, &index);
  if (code != TL_OK) return code == TL_NOT_FOUND ? TL_OK : code;
  if (read_index(bundle, index) != TL_OK) return tl_fail_within(model->env, INDEX_PATH);
  bundle->bytes_left = SPARE_BYTES;
  for (int i = 0; i < bundle->num_shards; i++) {
    tl_source shard = {0};
    code = tl_model_open(model, shard_path(bundle, i).text, &shard);
    if (code != TL_OK && code != TL_NOT_FOUND) return code;
    bundle->bytes_left += (uint64_t)shard.size * MOST_GROWTH;
  }
  return TL_OK;
}

tl_bundle *tl_bundle_open(const tl_model *model) {
  tl_bundle *bundle = tl_alloc_zeroed(model->env, sizeof *bundle);
  if (!bundle) return NULL;
  bundle->model = model;
  bundle->index.env = model->env;
  if (open_files(bundle) == TL_OK) return bundle;
  tl_bundle_close(bundle);
  return NULL;
}

void tl_bundle_close(tl_bundle *bundle) {
  if (!bundle) return;
  tl_env *env = bundle->model->env;
  tl_sorted_table_end(&bundle->entries, env);
  tl_arena_free(env, &bundle->index.arena);
  tl_free(env, bundle);
}

/* ---- Tensors ---- */

static tl_code fail_damaged_entry(const tl_bundle *bundle) {
  return tl_fail(bundle->model->env, TL_DATA_LOSS, "its entry in " INDEX_PATH " is damaged");
}

/* Sets the dtype and the shape of `fact`. */
static tl_code describe(tl_bundle *bundle, tl_span entry, tl_tensor *fact) {
  tl_reader *index = &bundle->index;
  int64_t dtype;
  tl_attr shape;
  tl_arena_clear(index->env, &index->arena);
  TL_TRY(tl_read_dtype(index, tl_decode_last(&index->decoder, entry, STORED_DTYPE), TL_VALUES,
                       &dtype));
  TL_TRY(tl_read_shape(index, tl_decode_message(&index->decoder, entry, STORED_SHAPE), &shape));
  if (index->decoder.damaged || shape.count < 0) return fail_damaged_entry(bundle);
  *fact = (tl_tensor){.dtype = (tl_dtype)dtype, .rank = shape.count};
  memcpy(fact->dims, shape.integers, (size_t)shape.count * sizeof(tl_dim));
  return tl_count_elements(index->env, fact->rank, fact->dims, &fact->size);
}

static tl_code spend(tl_bundle *bundle, uint64_t bytes) {
  if (bytes > bundle->bytes_left) {
    tl_fail(bundle->model->env, TL_DATA_LOSS, "it is larger than the shards can hold");
    return TL_DATA_LOSS;
  }
  bundle->bytes_left -= bytes;
  return TL_OK;
}

static tl_code create(tl_bundle *bundle, const tl_tensor *fact, tl_tensor **tensor) {
  tl_env *env = bundle->model->env;
  size_t size;
  TL_TRY(tl_count_elements(env, fact->rank, fact->dims, &size));
  TL_TRY(spend(bundle, (uint64_t)size * tl_width(fact->dtype) + sizeof *fact));
  *tensor = tl_tensor_create(env, fact->dtype, fact->rank, fact->dims);
  return *tensor ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

/* A run of a shard's bytes. */
typedef struct extent {
  tl_source shard;
  size_t offset;
} extent;

static void read_extent(const void *state, size_t offset, void *to, size_t count) {
  const extent *it = state;
  it->shard.read(it->shard.state, it->offset + offset, to, count);
}

/* Every length comes first, as a varint; then the checksum of the lengths, and then the text. */
static tl_code read_strings(tl_bundle *bundle, tl_source bytes, tl_tensor *tensor, uint32_t *crc) {
  tl_env *env = bundle->model->env;
  if (bytes.size > TL_LONGEST_MESSAGE) return fail_damaged_entry(bundle);
  TL_TRY(spend(bundle, bytes.size));
  tl_decoder decoder = {bytes};
  tl_span lengths = tl_span_of(0, (uint32_t)bytes.size);
  tl_span rest = lengths;
  for (size_t i = 0; i < tensor->size && !decoder.damaged; i++) {
    uint32_t length = (uint32_t)tl_decode_value(&decoder, &rest, TL_VARINT);
    *crc = tl_crc_extend(&bundle->crc, *crc, &length, sizeof length);
  }
  uint32_t crc_of_lengths = (uint32_t)tl_decode_value(&decoder, &rest, TL_FIXED32);
  *crc = tl_crc_extend(&bundle->crc, *crc, &crc_of_lengths, sizeof crc_of_lengths);
  for (size_t i = 0; i < tensor->size && !decoder.damaged; i++) {
    tl_span text = tl_decode_bytes(&decoder, &rest, tl_decode_value(&decoder, &lengths, TL_VARINT));
    if (!tl_span_size(text)) continue;
    tl_box *box = ((tl_box **)tensor->data)[i] = tl_box_create(env, tl_span_size(text));
    TL_TRY_ALLOC(box);
    tl_boxes_retain(&box, 1);
    tl_decode_copy(&decoder, text, box->payload);
    *crc = tl_crc_extend(&bundle->crc, *crc, box->payload, box->size);
  }
  return TL_OK;
}

/* `*tensor` is set on some failures too. */
static tl_code read_entry(tl_bundle *bundle, tl_span entry, const tl_tensor *fact,
                          tl_tensor **tensor) {
  tl_env *env = bundle->model->env;
  tl_decoder *index = &bundle->index.decoder;
  uint64_t shard = tl_decode_last(index, entry, STORED_SHARD);
  uint64_t offset = tl_decode_last(index, entry, STORED_OFFSET);
  uint64_t size = tl_decode_last(index, entry, STORED_SIZE);
  bool is_text = fact->dtype == TL_STRING;
  if (shard >= (uint64_t)bundle->num_shards ||
      (!is_text && size != (uint64_t)fact->size * tl_width(fact->dtype))) {
    return fail_damaged_entry(bundle);
  }
  tl_phrase path = shard_path(bundle, (int)shard);
  extent bytes = {.offset = (size_t)offset};
  TL_TRY(tl_model_open(bundle->model, path.text, &bytes.shard));
  if (offset > bytes.shard.size || size > bytes.shard.size - offset) {
    return tl_fail(env, TL_DATA_LOSS, "%s is cut off: it has only %zu bytes", path.text,
                   bytes.shard.size);
  }
  TL_TRY(create(bundle, fact, tensor));
  uint8_t *data = (*tensor)->data;
  uint32_t crc = 0;
  if (is_text) {
    TL_TRY(read_strings(bundle, (tl_source){(size_t)size, read_extent, &bytes}, *tensor, &crc));
  } else {
    read_extent(&bytes, 0, data, (size_t)size);
    crc = tl_crc_extend(&bundle->crc, 0, data, (size_t)size);
    for (size_t i = 0; fact->dtype == TL_BOOL && i < size; i++) data[i] = data[i] != 0;
  }
  if (tl_crc_masked(crc) == tl_decode_last(index, entry, STORED_CHECKSUM)) return TL_OK;
  return tl_fail(env, TL_DATA_LOSS, "its checksum fails: %s is damaged, or is of another model",
                 path.text);
}

/* A slice that is being put together. */
typedef struct assembly {
  const char *key;
  tl_tensor whole; /* only its dtype and shape */
  tl_slice slice;
  tl_tensor *tensor;
  size_t filled; /* elements */
} assembly;

static bool overlaps(const assembly *it, const tl_slice *slice, const tl_dim *dims) {
  for (int axis = 0; axis < it->whole.rank; axis++) {
    int64_t start = it->slice.starts[axis];
    if (slice->starts[axis] >= start + it->tensor->dims[axis]) return false;
    if (slice->starts[axis] + dims[axis] <= start) return false;
  }
  return true;
}

/* `entry` is NULL if the index lacks it. */
static tl_code add_part(tl_bundle *bundle, assembly *it, const tl_table_row *entry,
                        const tl_slice *slice) {
  tl_env *env = bundle->model->env;
  tl_dim dims[TL_MAX_RANK];
  tl_slice_dims(slice, &it->whole, dims);
  if (!overlaps(it, slice, dims)) return TL_OK;
  tl_tensor fact = {0};
  if (!entry) return fail_damaged_entry(bundle);
  TL_TRY(describe(bundle, entry->value, &fact));
  if (fact.dtype != it->whole.dtype || fact.rank != it->whole.rank ||
      memcmp(fact.dims, dims, (size_t)fact.rank * sizeof *dims) != 0) {
    return fail_damaged_entry(bundle);
  }
  tl_tensor *part = NULL;
  tl_code code = read_entry(bundle, entry->value, &fact, &part);
  if (code == TL_OK) it->filled += tl_slice_copy(env, it->tensor, &it->slice, part, slice);
  tl_tensor_release(env, part);
  return code;
}

static tl_code assemble(tl_bundle *bundle, assembly *it, const tl_table_row *entry) {
  tl_env *env = bundle->model->env;
  tl_decoder *index = &bundle->index.decoder;
  tl_tensor fact = it->whole;
  tl_slice_dims(&it->slice, &it->whole, fact.dims);
  TL_TRY(create(bundle, &fact, &it->tensor));
  memset(it->tensor->data, 0, tl_tensor_bytes(it->tensor));
  tl_slice slice;
  bool is_sliced = false;
  for (tl_span rest = entry->value, listed; tl_decode_next(index, &rest, STORED_SLICE, &listed);) {
    is_sliced = true;
    if (!tl_slice_decode(index, listed, &it->whole, &slice)) return fail_damaged_entry(bundle);
    tl_bytes key = tl_slice_key(env, it->key, fact.rank, &slice);
    TL_TRY_ALLOC(key.data);
    const tl_table_row *part = tl_sorted_table_find(&bundle->entries, key);
    tl_free(env, (void *)key.data);
    TL_TRY(add_part(bundle, it, part, &slice));
  }
  if (!is_sliced) {
    tl_slice_parse("", &it->whole, &slice);
    TL_TRY(add_part(bundle, it, entry, &slice));
  }
  return it->filled == it->tensor->size ? TL_OK : fail_damaged_entry(bundle);
}

static tl_code read_slice(tl_bundle *bundle, assembly *it, const char *slice) {
  tl_env *env = bundle->model->env;
  tl_decoder *index = &bundle->index.decoder;
  const tl_table_row *entry =
      tl_sorted_table_find(&bundle->entries, (tl_bytes){it->key, strlen(it->key)});
  if (!entry) return tl_fail(env, TL_DATA_LOSS, INDEX_PATH " lacks it, so it is of another model");
  TL_TRY(describe(bundle, entry->value, &it->whole));
  if (!tl_slice_parse(slice, &it->whole, &it->slice)) {
    return tl_fail(env, TL_DATA_LOSS, "it is %s, which has no slice '%s'",
                   tl_fact_phrase(&it->whole).text, slice);
  }
  if (*slice || tl_decode_last(index, entry->value, STORED_SLICE))
    return assemble(bundle, it, entry);
  return read_entry(bundle, entry->value, &it->whole, &it->tensor);
}

tl_code tl_bundle_read(tl_bundle *bundle, const char *key, const char *slice, tl_tensor **tensor) {
  tl_env *env = bundle->model->env;
  if (!bundle->entries.count) return tl_model_open(bundle->model, INDEX_PATH, &(tl_source){0});
  assembly it = {key};
  if (read_slice(bundle, &it, slice) == TL_OK) {
    *tensor = it.tensor;
    return TL_OK;
  }
  tl_tensor_release(env, it.tensor);
  return tl_fail_within(env, "the saved tensor '%s'", key);
}
