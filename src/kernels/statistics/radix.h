/* A stable sort of 32-bit keys, each with a place beside it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The key in the high half, the place in the low. */
typedef uint64_t tl_keyed;

static inline uint32_t tl_key_of(tl_keyed item) { return (uint32_t)(item >> 32); }
static inline uint32_t tl_place_of(tl_keyed item) { return (uint32_t)item; }

/* Sorts by key, given bounds on the keys. Returns whichever of the two arrays holds the result. */
tl_keyed *tl_sort_keyed(tl_keyed *items, tl_keyed *spare, size_t count, uint32_t least,
                        uint32_t most);
