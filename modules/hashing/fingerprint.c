/* Every constant and rotation here is fixed by the definition of the hash. */
#include "hashing/fingerprint.h"

#include <string.h>

static const uint64_t PRIME_0 = 0xc3a5c85c97cb3127;
static const uint64_t PRIME_1 = 0xb492b66fbe98f273;
static const uint64_t PRIME_2 = 0x9ae16a3b2f90404f;

static uint64_t read64(const char *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static uint64_t read32(const char *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static uint64_t rotate(uint64_t word, int bits) { return word >> bits | word << (64 - bits); }

static uint64_t fold(uint64_t word) { return word ^ word >> 47; }

__attribute__((noinline)) static uint64_t mix_two(uint64_t a, uint64_t b, uint64_t factor) {
  return fold((b ^ fold((a ^ b) * factor)) * factor) * factor;
}

static uint64_t hash_up_to_16(const char *bytes, size_t size, uint64_t factor) {
  if (size >= 8) {
    uint64_t head = read64(bytes) + PRIME_2;
    uint64_t tail = read64(bytes + size - 8);
    return mix_two(rotate(tail, 37) * factor + head, (rotate(head, 25) + tail) * factor, factor);
  }
  if (size >= 4) return mix_two(size + (read32(bytes) << 3), read32(bytes + size - 4), factor);
  if (!size) return PRIME_2;
  const uint8_t *octets = (const uint8_t *)bytes;
  uint64_t head = octets[0] + ((uint64_t)octets[size / 2] << 8);
  uint64_t tail = size + ((uint64_t)octets[size - 1] << 2);
  return fold(head * PRIME_2 ^ tail * PRIME_0) * PRIME_2;
}

/* Takes 16 bytes from each end, and for more than 32 bytes the next 16 from each. */
static uint64_t hash_up_to_64(const char *bytes, size_t size, uint64_t factor) {
  const char *end = bytes + size;
  uint64_t first = read64(bytes) * (size <= 32 ? PRIME_1 : PRIME_2);
  uint64_t second = read64(bytes + 8);
  uint64_t last = read64(end - 8) * factor;
  uint64_t sum = rotate(first + second, 43) + rotate(last, 30) + read64(end - 16) * PRIME_2;
  uint64_t outer = mix_two(sum, first + rotate(second + PRIME_2, 18) + last, factor);
  if (size <= 32) return outer;
  uint64_t third = read64(bytes + 16) * factor;
  uint64_t fourth = read64(bytes + 24);
  last = (sum + read64(end - 32)) * factor;
  sum = rotate(third + fourth, 43) + rotate(last, 30) + (outer + read64(end - 24)) * factor;
  return mix_two(sum, third + rotate(fourth + first, 18) + last, factor);
}

typedef struct long_state {
  uint64_t x, y, z;
  uint64_t low[2];  /* follows the first half of each block */
  uint64_t high[2]; /* and the second */
} long_state;

__attribute__((noinline)) static void absorb_half(uint64_t *pair, const char *bytes, uint64_t a,
                                                  uint64_t b) {
  uint64_t start = a + read64(bytes);
  uint64_t middle = start + read64(bytes + 8) + read64(bytes + 16);
  uint64_t last = read64(bytes + 24);
  pair[0] = middle + last;
  pair[1] = rotate(b + start + last, 21) + rotate(middle, 44) + start;
}

__attribute__((noinline)) static void absorb_block(long_state *state, const char *block,
                                                   uint64_t factor, uint64_t weight) {
  uint64_t *low = state->low;
  uint64_t *high = state->high;
  uint64_t x = rotate(state->x + state->y + low[0] + read64(block + 8), 37) * factor;
  state->y = rotate(state->y + low[1] + read64(block + 48), 42) * factor + low[0] * weight +
             read64(block + 40);
  state->x = rotate(state->z + high[0], 33) * factor;
  state->z = x ^ high[1] * weight;
  absorb_half(low, block, low[1] * factor, state->z + high[0]);
  absorb_half(high, block + 32, state->x + high[1], state->y + read64(block + 16));
}

static uint64_t hash_long(const char *bytes, size_t size) {
  const uint64_t seed = 81;
  long_state state = {.x = seed * PRIME_2 + read64(bytes), .y = seed * PRIME_1 + 113};
  state.z = fold(state.y * PRIME_2 + 113) * PRIME_2;
  for (size_t done = 0; size - done > 64; done += 64) {
    absorb_block(&state, bytes + done, PRIME_1, 1);
  }
  uint64_t factor = PRIME_1 + 2 * (state.z & 0xff);
  state.high[0] += (size - 1) % 64;
  state.low[0] += state.high[0];
  state.high[0] += state.low[0];
  absorb_block(&state, bytes + size - 64, factor, 9);
  return mix_two(mix_two(state.low[0], state.high[0], factor) + fold(state.y) * PRIME_0 + state.z,
                 mix_two(state.low[1], state.high[1], factor) + state.x, factor);
}

uint64_t tl_fingerprint(const char *bytes, size_t size) {
  if (size > 64) return hash_long(bytes, size);
  uint64_t factor = PRIME_2 + 2 * size;
  return size > 16 ? hash_up_to_64(bytes, size, factor) : hash_up_to_16(bytes, size, factor);
}
