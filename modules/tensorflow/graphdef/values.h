/* Reads the values in a GraphDef: names, dtypes, tensors and attributes. */
#pragma once

#include "ops/op.h"
#include "tensorflow/graphdef/schema.h"

typedef struct tl_reader {
  tl_decoder decoder;
  tl_env *env;
  tl_arena arena;          /* what has been read of the current node */
  uint64_t constant_bytes; /* how many more the constants may take */
  int producer;            /* the version that wrote the file */
  bool out_of_memory;
} tl_reader;

/* Zeroed room in the arena. Out of memory, it is NULL and the reading stops as at damage. */
void *tl_reader_room(tl_reader *reader, uint64_t bytes);
/* A copy of a string in the arena, with a NUL after it; empty when out of memory. */
const char *tl_read_text(tl_reader *reader, tl_span span);
/* The same for the last field with `tag`. */
const char *tl_text_of(tl_reader *reader, tl_span message, uint32_t tag);
/* Three texts end to end, in the arena; empty when out of memory. */
const char *tl_read_joined(tl_reader *reader, const char *head, const char *between,
                           const char *tail);
/* Finds the value under a key, in the map that has `tag`. */
bool tl_find_entry(tl_reader *reader, tl_span message, uint32_t tag, const char *key,
                   tl_span *value);
/* The AttrValue of that name in a NodeDef; 0 if it has none. */
tl_span tl_find_attr(tl_reader *reader, tl_span node, const char *name);
/* What some reading that gave `code` has come to. Damage outranks the errors that it causes. */
tl_code tl_reader_verdict(const tl_reader *reader, tl_code code, const char *format);

tl_code tl_read_dtype(tl_reader *reader, uint64_t data_type, tl_dtype_set allowed, int64_t *dtype);
/* The dimensions lie in the arena. */
tl_code tl_read_shape(tl_reader *reader, tl_span message, tl_attr *shape);
/* Lists and text lie in the arena, and the caller owns a tensor. Fails with TL_UNIMPLEMENTED for a
 * value that is well formed but that Tensorlet cannot hold. */
tl_code tl_read_attr(tl_reader *reader, tl_span message, tl_attr *attr);
