/* The file ends with the place of an index block, whose values are the places of the data blocks.
 * In a block, each key shares a prefix with the one before. */
#include "tensorflow/savedmodel/sorted_table.h"

#include <string.h>

#include "tensorflow/savedmodel/snappy.h"

#define MAGIC 0xdb4775248b80fb57U

enum { FOOTER_BYTES = 48, TRAILER_BYTES = 5 };
enum { PLAIN, SNAPPY };
/* A block's keys may take this many times its size once their prefixes are spelled out. A writer
 * spells out every 16th. */
enum { KEY_GROWTH = 32 };

typedef struct reader {
  tl_env *env;
  tl_source file;
  const tl_crc_table *crc;
  uint64_t next_block; /* blocks do not overlap */
} reader;

static tl_code fail_damaged(const reader *it) {
  tl_fail(it->env, TL_DATA_LOSS, "it is cut off or damaged, or is no checkpoint's index");
  return TL_DATA_LOSS;
}

static uint32_t word_at(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

/* After a block come a byte for its compression, and the checksum of both. */
static tl_code unpack_block(const reader *it, const uint8_t *bytes, size_t size,
                            tl_sorted_table *table) {
  tl_bytes packed = {(const char *)bytes, size};
  uint8_t compression = bytes[size];
  if (tl_crc_masked(tl_crc_extend(it->crc, 0, bytes, size + 1)) != word_at(bytes + size + 1) ||
      compression > SNAPPY || (compression == SNAPPY && !tl_snappy_size(&packed, &size)) ||
      size < 4 || size > TL_LONGEST_MESSAGE - table->size) {
    return fail_damaged(it);
  }
  TL_TRY(tl_reserve(it->env, &table->blocks, &table->room, table->size + size, 1));
  uint8_t *out = table->blocks + table->size;
  table->size += size;
  if (compression == SNAPPY) return tl_snappy_unpack(packed, out, size) ? TL_OK : fail_damaged(it);
  memcpy(out, bytes, size);
  return TL_OK;
}

/* Takes a block's place off `handle`, and adds the block to the table's. */
static tl_code fetch_block(reader *it, tl_decoder *decoder, tl_span handle,
                           tl_sorted_table *table) {
  uint64_t offset = tl_decode_value(decoder, &handle, TL_VARINT);
  uint64_t size = tl_decode_value(decoder, &handle, TL_VARINT);
  uint64_t end = it->file.size - TRAILER_BYTES;
  if (decoder->damaged || offset < it->next_block || offset > end || size > end - offset) {
    return fail_damaged(it);
  }
  it->next_block = offset + size;
  uint8_t *bytes = tl_alloc(it->env, size + TRAILER_BYTES);
  TL_TRY_ALLOC(bytes);
  it->file.read(it->file.state, (size_t)offset, bytes, (size_t)size + TRAILER_BYTES);
  tl_code code = unpack_block(it, bytes, (size_t)size, table);
  tl_free(it->env, bytes);
  return code;
}

/* A block ends with the places where a search may start, and their count. */
static tl_code read_block(reader *it, tl_decoder *handles, tl_span handle, tl_sorted_table *table) {
  size_t start = table->size;
  TL_TRY(fetch_block(it, handles, handle, table));
  uint64_t size = table->size - start;
  uint64_t restart_bytes = 4 * ((uint64_t)word_at(table->blocks + table->size - 4) + 1);
  if (restart_bytes > size) return fail_damaged(it);
  tl_span rows = tl_span_of((uint32_t)start, (uint32_t)(size - restart_bytes));
  tl_decoder decoder = {tl_sorted_table_source(table)};
  uint64_t key_bytes = size * KEY_GROWTH;
  tl_bytes before = {"", 0};
  while (tl_span_size(rows)) {
    uint64_t shared = tl_decode_value(&decoder, &rows, TL_VARINT);
    uint64_t own = tl_decode_value(&decoder, &rows, TL_VARINT);
    uint64_t value_size = tl_decode_value(&decoder, &rows, TL_VARINT);
    tl_span suffix = tl_decode_bytes(&decoder, &rows, own);
    tl_span value = tl_decode_bytes(&decoder, &rows, value_size);
    if (decoder.damaged || shared > before.size || shared + own > key_bytes) {
      return fail_damaged(it);
    }
    key_bytes -= shared + own;
    char *key = tl_arena_alloc(it->env, &table->keys, shared + own + 1);
    TL_TRY_ALLOC(key);
    memcpy(key, before.data, (size_t)shared);
    tl_decode_copy(&decoder, suffix, key + shared);
    before = (tl_bytes){key, (size_t)(shared + own)};
    if (table->count && tl_compare_bytes(table->rows[table->count - 1].key, before) >= 0) {
      return fail_damaged(it);
    }
    TL_TRY(
        tl_reserve(it->env, &table->rows, &table->capacity, table->count + 1, sizeof *table->rows));
    table->rows[table->count++] = (tl_table_row){before, value};
  }
  return TL_OK;
}

static tl_code read_blocks(reader *it, tl_sorted_table *index, tl_sorted_table *table) {
  size_t size = it->file.size;
  if (size < FOOTER_BYTES || size > TL_LONGEST_MESSAGE) return fail_damaged(it);
  tl_decoder decoder = {it->file};
  tl_span magic = tl_span_of((uint32_t)size - 8, 8);
  if (tl_decode_value(&decoder, &magic, TL_FIXED64) != MAGIC) return fail_damaged(it);
  tl_span footer = tl_span_of((uint32_t)size - FOOTER_BYTES, FOOTER_BYTES);
  /* The first place is that of a block which TensorFlow leaves empty. */
  for (int i = 0; i < 2; i++) tl_decode_value(&decoder, &footer, TL_VARINT);
  TL_TRY(read_block(it, &decoder, footer, index));
  it->next_block = 0;
  decoder = (tl_decoder){tl_sorted_table_source(index)};
  for (size_t i = 0; i < index->count; i++) {
    TL_TRY(read_block(it, &decoder, index->rows[i].value, table));
  }
  return TL_OK;
}

tl_code tl_sorted_table_read(tl_sorted_table *table, tl_env *env, tl_source file,
                             const tl_crc_table *crc) {
  reader it = {env, file, crc};
  tl_sorted_table index = {0};
  tl_code code = read_blocks(&it, &index, table);
  tl_sorted_table_end(&index, env);
  return code;
}

tl_source tl_sorted_table_source(const tl_sorted_table *table) {
  return tl_source_in_memory((tl_bytes){(const char *)table->blocks, table->size});
}

void tl_sorted_table_end(tl_sorted_table *table, tl_env *env) {
  tl_free(env, table->rows);
  tl_free(env, table->blocks);
  tl_arena_free(env, &table->keys);
}

const tl_table_row *tl_sorted_table_find(const tl_sorted_table *table, tl_bytes key) {
  for (size_t low = 0, high = table->count; low < high;) {
    size_t middle = (low + high) / 2;
    int order = tl_compare_bytes(table->rows[middle].key, key);
    if (!order) return &table->rows[middle];
    if (order < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}
