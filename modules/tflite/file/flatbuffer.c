#include "tflite/file/flatbuffer.h"

#include <string.h>

enum { OFFSET_BYTES = 4, SLOT_BYTES = 2, FIRST_SLOT = 4 };

tl_vector tl_flat_range(tl_flat *flat, uint64_t at, uint64_t count, size_t width) {
  size_t size = flat->source.size;
  flat->damaged |= at > size || count > (size - at) / width;
  return flat->damaged ? (tl_vector){0, 0, width} : (tl_vector){(size_t)at, (size_t)count, width};
}

static const uint8_t *page_at(tl_flat *flat, size_t number) {
  size_t slot = number % TL_FLAT_PAGES;
  if (flat->page_numbers[slot] != number + 1) {
    size_t start = number * TL_FLAT_PAGE_BYTES;
    flat->source.read(flat->source.state, start, flat->pages[slot],
                      TL_MIN(TL_FLAT_PAGE_BYTES, flat->source.size - start));
    flat->page_numbers[slot] = number + 1;
  }
  return flat->pages[slot];
}

void tl_flat_copy(tl_flat *flat, uint64_t at, void *to, size_t count) {
  flat->damaged |= !flat->reads_left || at > flat->source.size || count > flat->source.size - at;
  if (flat->damaged) {
    memset(to, 0, count);
    return;
  }
  flat->reads_left--;
  size_t within = (size_t)at % TL_FLAT_PAGE_BYTES;
  if (count > TL_FLAT_PAGE_BYTES - within) {
    flat->source.read(flat->source.state, (size_t)at, to, count);
  } else if (count) {
    const uint8_t *from = page_at(flat, (size_t)at / TL_FLAT_PAGE_BYTES) + within;
    /* A copy of a constant length is one instruction. */
    count == OFFSET_BYTES ? memcpy(to, from, OFFSET_BYTES)
    : count == SLOT_BYTES ? memcpy(to, from, SLOT_BYTES)
                          : memcpy(to, from, count);
  }
}

static uint64_t unsigned_at(tl_flat *flat, uint64_t at, size_t width) {
  uint64_t bits = 0;
  tl_flat_copy(flat, at, &bits, width);
  return bits;
}

static int64_t signed_at(tl_flat *flat, uint64_t at, size_t width) {
  uint64_t sign = (uint64_t)1 << (8 * width - 1);
  return (int64_t)((unsigned_at(flat, at, width) ^ sign) - sign);
}

/* What the offset at `at` points to. */
static size_t follow(tl_flat *flat, size_t at) {
  return tl_flat_range(flat, at + unsigned_at(flat, at, OFFSET_BYTES), 1, OFFSET_BYTES).at;
}

/* 0 if the table lacks the field. */
static size_t field_at(tl_flat *flat, tl_table table, int field) {
  if (!table) return 0;
  uint64_t slots = (uint64_t)((int64_t)table - signed_at(flat, table, OFFSET_BYTES));
  size_t slot = FIRST_SLOT + SLOT_BYTES * (size_t)field;
  if (slot + SLOT_BYTES > unsigned_at(flat, slots, SLOT_BYTES)) return 0;
  uint64_t offset = unsigned_at(flat, slots + slot, SLOT_BYTES);
  return offset ? tl_flat_range(flat, table + offset, 1, 1).at : 0;
}

tl_table tl_flat_root(tl_flat *flat) { return follow(flat, 0); }

int64_t tl_flat_integer(tl_flat *flat, tl_table table, int field, size_t width, int64_t fallback) {
  size_t at = field_at(flat, table, field);
  return at ? signed_at(flat, at, width) : fallback;
}

static double real_of(uint64_t bits, size_t width) {
  float single;
  double real;
  memcpy(&single, &bits, sizeof single);
  memcpy(&real, &bits, sizeof real);
  return width == sizeof real ? real : single;
}

float tl_flat_float(tl_flat *flat, tl_table table, int field) {
  return (float)real_of((uint64_t)tl_flat_integer(flat, table, field, sizeof(float), 0),
                        sizeof(float));
}

tl_table tl_flat_table(tl_flat *flat, tl_table table, int field) {
  size_t at = field_at(flat, table, field);
  return at ? follow(flat, at) : 0;
}

tl_vector tl_flat_vector(tl_flat *flat, tl_table table, int field, size_t width) {
  uint64_t at = tl_flat_table(flat, table, field);
  if (!at) return (tl_vector){0, 0, width};
  return tl_flat_range(flat, at + OFFSET_BYTES, unsigned_at(flat, at, OFFSET_BYTES), width);
}

int64_t tl_flat_item(tl_flat *flat, tl_vector vector, uint64_t index) {
  flat->damaged |= index >= vector.count;
  return flat->damaged ? 0 : signed_at(flat, vector.at + index * vector.width, vector.width);
}

tl_table tl_flat_table_at(tl_flat *flat, tl_vector vector, uint64_t index) {
  flat->damaged |= index >= vector.count;
  return flat->damaged ? 0 : follow(flat, vector.at + (size_t)index * OFFSET_BYTES);
}

tl_phrase tl_flat_phrase(tl_flat *flat, tl_vector string) {
  tl_phrase phrase;
  size_t length = TL_MIN(string.count, sizeof phrase.text - 1);
  tl_flat_copy(flat, string.at, phrase.text, length);
  phrase.text[length] = 0;
  return phrase;
}

/* ---- FlexBuffers ----
 * The root is at the end, and offsets point backwards. A type's byte has, in its low two bits, the
 * width of what the value points to. A vector has its length before it and its items' types after
 * it; a map has, before those, an offset to its keys and their width. */

enum { FLEX_INT = 1, FLEX_UINT, FLEX_FLOAT, FLEX_MAP = 9, FLEX_BOOL = 26 };

static size_t checked_width(tl_flat *flat, uint64_t width) {
  flat->damaged |= width != 1 && width != 2 && width != 4 && width != 8;
  return flat->damaged ? 1 : (size_t)width;
}

static uint64_t follow_back(tl_flat *flat, uint64_t at, size_t width) {
  return at - unsigned_at(flat, at, width);
}

static tl_vector flex_root(tl_flat *flat, tl_vector buffer, unsigned *type) {
  uint64_t end = (uint64_t)buffer.at + buffer.count;
  size_t width = checked_width(flat, unsigned_at(flat, end - 1, 1));
  unsigned packed = (unsigned)unsigned_at(flat, end - 2, 1);
  uint64_t at = follow_back(flat, end - 2 - width, width);
  size_t item_width = (size_t)1 << (packed & 3);
  *type = packed >> 2;
  return tl_flat_range(flat, at, unsigned_at(flat, at - item_width, item_width), item_width);
}

static unsigned packed_type_at(tl_flat *flat, tl_vector items, size_t index) {
  return (unsigned)unsigned_at(flat,
                               (uint64_t)items.at + (uint64_t)items.count * items.width + index, 1);
}

static bool is_key(tl_flat *flat, uint64_t at, const char *key) {
  do {
    if (unsigned_at(flat, at++, 1) != (uint8_t)*key) return false;
  } while (*key++);
  return true;
}

double tl_flex_number(tl_flat *flat, tl_vector buffer, const char *key, double fallback) {
  if (!buffer.count) return fallback;
  unsigned type;
  tl_vector values = flex_root(flat, buffer, &type);
  if (type != FLEX_MAP) return fallback;
  uint64_t keys = follow_back(flat, values.at - 3 * (uint64_t)values.width, values.width);
  size_t key_width =
      checked_width(flat, unsigned_at(flat, values.at - 2 * (uint64_t)values.width, values.width));
  for (size_t i = 0; i < values.count && !flat->damaged; i++) {
    if (!is_key(flat, follow_back(flat, keys + (uint64_t)i * key_width, key_width), key)) continue;
    size_t at = values.at + i * values.width;
    switch (packed_type_at(flat, values, i) >> 2) {
    case FLEX_INT: return (double)signed_at(flat, at, values.width);
    case FLEX_UINT:
    case FLEX_BOOL: return (double)unsigned_at(flat, at, values.width);
    case FLEX_FLOAT: return real_of(unsigned_at(flat, at, values.width), values.width);
    default: break;
    }
  }
  return fallback;
}

tl_vector tl_flex_string(tl_flat *flat, tl_vector buffer, size_t index) {
  enum { FLEX_VECTOR = 10 };
  unsigned type;
  tl_vector items = flex_root(flat, buffer, &type);
  flat->damaged |= index >= items.count;
  /* In a vector of one type, a length has the width of the items. */
  size_t width =
      type == FLEX_VECTOR ? (size_t)1 << (packed_type_at(flat, items, index) & 3) : items.width;
  uint64_t at = follow_back(flat, items.at + (uint64_t)index * items.width, items.width);
  return tl_flat_range(flat, at, unsigned_at(flat, at - width, width), 1);
}
