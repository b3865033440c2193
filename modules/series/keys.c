#include "series/keys.h"

#include <math.h>
#include <string.h>

#include "distributions/kernels/merge_sort.h"
#include "hashing/fingerprint.h"
#include "kernels/cast.h"
#include "tensor/box.h"

/* 2^64 over the golden ratio, which spreads evenly spaced keys evenly. */
#define GOLDEN 0x9e3779b97f4a7c15U

enum { SLOTS_A_KEY = 2, FIRST_SLOTS = 64, MOST_RECENT_BITS = 12 };

typedef struct key {
  uint64_t bits;   /* of a 64-bit number, or the hash of a string */
  uint32_t offset; /* of its text */
  uint32_t size;
} key;

/* A slot of the hash table holds the number of a key plus one. Gives the key's, or a free one. */
static uint32_t *find_slot(const tl_grouping *grouping, uint64_t bits, tl_bytes text) {
  const key *keys = tl_section_at(grouping, TL_SECTION_KEYS);
  const char *texts = tl_section_at(grouping, TL_SECTION_TEXT);
  uint32_t *slots = tl_section_at(grouping, TL_SECTION_SLOTS);
  size_t mask = tl_section_bytes(grouping, TL_SECTION_SLOTS) / sizeof *slots - 1;
  uint64_t mixed = (bits ^ bits >> 32) * GOLDEN;
  for (size_t at = (size_t)((mixed ^ mixed >> 32) * GOLDEN >> 32);; at++) {
    uint32_t *slot = slots + (at & mask);
    if (!*slot) return slot;
    const key *held = keys + *slot - 1;
    if (held->bits != bits || held->size != text.size) continue;
    if (!text.size || tl_same_bytes(text, (tl_bytes){texts + held->offset, held->size}))
      return slot;
  }
}

static tl_bytes text_of(const tl_grouping *grouping, const key *held) {
  return (tl_bytes){(char *)tl_section_at(grouping, TL_SECTION_TEXT) + held->offset, held->size};
}

static tl_code grow_table(tl_grouping *grouping) {
  uint64_t bytes = TL_MAX(2 * (uint64_t)tl_section_bytes(grouping, TL_SECTION_SLOTS),
                          FIRST_SLOTS * sizeof(uint32_t));
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_SLOTS, bytes));
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_KEYS,
                            bytes / sizeof(uint32_t) / SLOTS_A_KEY * sizeof(key)));
  memset(tl_section_at(grouping, TL_SECTION_SLOTS), 0, (size_t)bytes);
  const key *keys = tl_section_at(grouping, TL_SECTION_KEYS);
  for (uint32_t i = 0; i < grouping->state->keys; i++) {
    *find_slot(grouping, keys[i].bits, text_of(grouping, keys + i)) = i + 1;
  }
  return TL_OK;
}

/* `elements` are strings, int32, or 64-bit numbers. */
static tl_code number_key(tl_grouping *grouping, tl_dtype dtype, const void *elements, size_t index,
                          int32_t *id) {
  tl_bytes text = {"", 0};
  tl_wide value;
  if (dtype == TL_STRING) {
    text = tl_box_bytes(((tl_box *const *)elements)[index]);
    value.integer = tl_fingerprint(text.data, text.size);
  } else {
    value.integer = dtype == TL_INT32 ? (uint64_t)((const int32_t *)elements)[index]
                                      : ((const uint64_t *)elements)[index];
  }
  *id = -1;
  if (dtype == TL_FLOAT64) {
    if (isnan(value.real)) return TL_OK;
    value.real += 0.0; /* the two zeros are one key */
  }
  size_t count = grouping->state->keys, offset = grouping->state->text;
  if (count * sizeof(key) == tl_section_bytes(grouping, TL_SECTION_KEYS)) {
    TL_TRY(grow_table(grouping));
  }
  uint32_t *slot = find_slot(grouping, value.integer, text);
  *id = (int32_t)(*slot ? *slot - 1 : count);
  if (*slot) return TL_OK;
  *slot = (uint32_t)++grouping->state->keys;
  ((key *)tl_section_at(grouping, TL_SECTION_KEYS))[count] =
      (key){value.integer, (uint32_t)offset, (uint32_t)text.size};
  if (!text.size) return TL_OK;
  TL_TRY(tl_reserve_section(grouping, TL_SECTION_TEXT, (uint64_t)offset + text.size));
  memcpy((char *)tl_section_at(grouping, TL_SECTION_TEXT) + offset, text.data, text.size);
  grouping->state->text += text.size;
  return TL_OK;
}

/* An element as it is stored, which for a string is a pointer that its equals often share. */
typedef struct recent_key {
  uint64_t element;
  int32_t id;
} recent_key;

static inline uint64_t element_at(const void *elements, bool narrow, size_t index) {
  return narrow ? ((const uint32_t *)elements)[index] : ((const uint64_t *)elements)[index];
}

static inline recent_key *recent_place(recent_key *recent, int bits, uint64_t element) {
  return recent + ((element ^ element >> 32) * GOLDEN >> (64 - bits));
}

/* Numbers the elements from `index` on that are in the cache, and gives the first that is not. */
static __attribute__((noinline)) size_t number_recent(recent_key *recent, int bits, int32_t *ids,
                                                      const void *elements, bool narrow,
                                                      size_t index, size_t count) {
  for (; index < count; index++) {
    uint64_t element = element_at(elements, narrow, index);
    const recent_key *place = recent_place(recent, bits, element);
    if (place->element != element) break;
    ids[index] = place->id;
  }
  return index;
}

tl_code tl_number_keys(tl_grouping *grouping, const tl_tensor *keys, int32_t *ids) {
  size_t count = keys->size;
  if (!count) return TL_OK;
  tl_dtype dtype = keys->dtype;
  if (dtype != TL_STRING && dtype != TL_INT32) dtype = tl_long_dtype(dtype);
  int bits = TL_MIN(32 - __builtin_clz((uint32_t)count), MOST_RECENT_BITS);
  const void *elements = tl_elements_as(grouping->call, keys, dtype);
  recent_key *recent = tl_room(grouping->call, (size_t)1 << bits, sizeof *recent);
  TL_TRY_ALLOC(elements && recent);
  bool narrow = tl_width(dtype) == 4;
  for (size_t i = 0; i < count;
       i = number_recent(recent, bits, ids, elements, narrow, i + 1, count)) {
    TL_TRY(number_key(grouping, dtype, elements, i, ids + i));
    recent_key seen = {element_at(elements, narrow, i), ids[i]};
    *recent_place(recent, bits, seen.element) = seen;
    /* No entry is ever blank. */
    for (size_t place = 0; !i && place < (size_t)1 << bits; place++) recent[place] = seen;
  }
  return TL_OK;
}

tl_code tl_write_keys(const tl_grouping *grouping, tl_dtype dtype, uint32_t **order) {
  tl_call *call = grouping->call;
  size_t count = grouping->state->keys, made = 0;
  const key *keys = tl_section_at(grouping, TL_SECTION_KEYS);
  bool strings = dtype == TL_STRING;
  tl_dtype held = strings ? dtype : tl_long_dtype(dtype);
  TL_TRY(tl_create_output(call, 0, dtype, 1, &(tl_dim){(tl_dim)count}));
  tl_ranked *room = tl_room(call, count, 2 * sizeof *room);
  uint64_t *numbers = tl_room(call, count, sizeof *numbers);
  tl_box **boxes = (tl_box **)numbers;
  *order = tl_room(call, count, sizeof **order);
  TL_TRY_ALLOC(room && numbers && *order);
  for (; made < count; made++) {
    if (!strings) {
      numbers[made] = keys[made].bits;
    } else if (tl_box_string(call->env, text_of(grouping, keys + made), boxes + made) != TL_OK) {
      /* The output takes those that were made, and frees them with itself. */
      memcpy(call->out[0]->data, numbers, made * sizeof(void *));
      return TL_RESOURCE_EXHAUSTED;
    }
  }
  const tl_ranked *sorted = tl_merge_sort(room, held, numbers, count, false);
  for (size_t i = 0; i < count; i++) {
    size_t place = sorted[i].place;
    (*order)[i] = (uint32_t)place;
    if (strings) {
      ((tl_box **)call->out[0]->data)[i] = boxes[place];
    } else {
      tl_cast((char *)call->out[0]->data + i * tl_width(dtype), dtype, numbers + place, held, 1);
    }
  }
  return TL_OK;
}
