/* After the size comes a run of elements, each bytes as they are or a copy of earlier output. The
 * low two bits of an element's first byte say which. */
#include "tensorflow/savedmodel/snappy.h"

#include <string.h>

enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };
/* From this length on, the first byte says how many more bytes spell a literal's. */
enum { LONG_LITERAL = 61 };
/* Three bytes copy 64 at most. */
enum { MOST_GROWTH = 22 };

/* A little-endian number of up to four bytes. */
static bool take(tl_bytes *packed, size_t count, uint32_t *number) {
  if (count > packed->size) return false;
  *number = 0;
  memcpy(number, packed->data, count);
  *packed = (tl_bytes){packed->data + count, packed->size - count};
  return true;
}

bool tl_snappy_size(tl_bytes *packed, size_t *size) {
  uint64_t total = 0;
  uint32_t byte = 128;
  for (int shift = 0; byte >= 128; shift += 7) {
    if (shift > 28 || !take(packed, 1, &byte)) return false;
    total |= (uint64_t)(byte & 127) << shift;
  }
  *size = (size_t)total;
  return total <= INT32_MAX && total <= (uint64_t)packed->size * MOST_GROWTH;
}

bool tl_snappy_unpack(tl_bytes packed, uint8_t *out, size_t size) {
  size_t at = 0;
  for (uint32_t first, more; take(&packed, 1, &first);) {
    uint32_t kind = first & 3;
    uint64_t length = kind == NEAR_COPY ? (first >> 2 & 7) + 4 : (first >> 2) + 1;
    if (kind == LITERAL) {
      if (length >= LONG_LITERAL) {
        if (!take(&packed, (size_t)length - LONG_LITERAL + 1, &more)) return false;
        length = (uint64_t)more + 1;
      }
      if (length > packed.size || length > size - at) return false;
      memcpy(out + at, packed.data, (size_t)length);
      packed = (tl_bytes){packed.data + length, packed.size - (size_t)length};
      at += (size_t)length;
      continue;
    }
    if (!take(&packed, kind == FAR_COPY ? 4 : kind, &more)) return false;
    uint32_t distance = kind == NEAR_COPY ? (first >> 5) << 8 | more : more;
    if (!distance || distance > at || length > size - at) return false;
    for (; length; length--, at++) out[at] = out[at - distance];
  }
  return at == size;
}
