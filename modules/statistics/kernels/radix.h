/* Sorts by counting: a stable one of 32-bit keys with a place beside each, and one of bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The key in the high half, the place in the low. */
typedef uint64_t tl_keyed;

static inline uint32_t tl_key_of(tl_keyed item) { return (uint32_t)(item >> 32); }
static inline uint32_t tl_place_of(tl_keyed item) { return (uint32_t)item; }

/* Sorts by key, given bounds on the keys. Returns whichever of the two arrays holds the result. */
tl_keyed *tl_sort_keyed(tl_keyed *items, tl_keyed *spare, size_t count, uint32_t least,
                        uint32_t most);

/* Sorts each of some adjacent rows of bytes. */
void tl_sort_bytes(uint8_t *out, const uint8_t *in, size_t rows, size_t length, bool is_signed);
