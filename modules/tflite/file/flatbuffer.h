/* Reads FlatBuffers and FlexBuffers, with no knowledge of any schema. Every read is checked. Once
 * `damaged` is set, tables read as absent and vectors as empty: check it after a unit of work. */
#pragma once

#include "base/memory.h"
#include "models/source.h"

enum { TL_FLAT_PAGES = 8, TL_FLAT_PAGE_BYTES = 2048 };

typedef struct tl_flat {
  tl_source source;
  bool damaged;
  /* Parts of a file may be referred to again and again, so reads are counted. This starts at a
   * multiple of the file's size. */
  uint64_t reads_left;
  size_t page_numbers[TL_FLAT_PAGES]; /* from 1 */
  uint8_t pages[TL_FLAT_PAGES][TL_FLAT_PAGE_BYTES];
} tl_flat;

/* Where a table is in the file; 0 for one that is absent, whose fields all have their defaults. */
typedef size_t tl_table;

/* It lies within the file. */
typedef struct tl_vector {
  size_t at, count, width;
} tl_vector;

/* Zeros, where the bytes are not in the file. */
void tl_flat_copy(tl_flat *flat, uint64_t at, void *to, size_t count);
tl_vector tl_flat_range(tl_flat *flat, uint64_t at, uint64_t count, size_t width);

tl_table tl_flat_root(tl_flat *flat);
/* A signed field of `width` bytes. */
int64_t tl_flat_integer(tl_flat *flat, tl_table table, int field, size_t width, int64_t fallback);
float tl_flat_float(tl_flat *flat, tl_table table, int field);
tl_table tl_flat_table(tl_flat *flat, tl_table table, int field);
/* A string is a vector of bytes, and a vector of tables has a width of 4. */
tl_vector tl_flat_vector(tl_flat *flat, tl_table table, int field, size_t width);

/* An index past the end is damage. */
int64_t tl_flat_item(tl_flat *flat, tl_vector vector, uint64_t index);
tl_table tl_flat_table_at(tl_flat *flat, tl_vector vector, uint64_t index);
/* The start of a string, up to any NUL. */
tl_phrase tl_flat_phrase(tl_flat *flat, tl_vector string);

/* The number under `key`, in a FlexBuffer whose root is a map. */
double tl_flex_number(tl_flat *flat, tl_vector buffer, const char *key, double fallback);
/* A string, in a FlexBuffer whose root is a vector. */
tl_vector tl_flex_string(tl_flat *flat, tl_vector buffer, size_t index);
