/* LevelDB's table of keys in rising order, which is how a checkpoint's index is laid out. */
#pragma once

#include "models/protobuf.h"
#include "tensorflow/savedmodel/crc32c.h"

typedef struct tl_table_row {
  tl_bytes key;
  tl_span value; /* within `blocks` */
} tl_table_row;

/* Starts as {0}. */
typedef struct tl_sorted_table {
  tl_table_row *rows;
  size_t count;
  size_t capacity;
  tl_arena keys;
  uint8_t *blocks; /* unpacked, end to end */
  size_t size;
  size_t room;
} tl_sorted_table;

/* Reads every key, and checks every block's checksum. End the table whether or not this fails. */
tl_code tl_sorted_table_read(tl_sorted_table *table, tl_env *env, tl_source file,
                             const tl_crc_table *crc);
/* For decoding the values. */
tl_source tl_sorted_table_source(const tl_sorted_table *table);
void tl_sorted_table_end(tl_sorted_table *table, tl_env *env);
/* NULL if it has no such key. */
const tl_table_row *tl_sorted_table_find(const tl_sorted_table *table, tl_bytes key);
