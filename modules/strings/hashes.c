/* Every constant and rotation here is fixed by the definitions of the hashes. */
#include "strings/hashes.h"

#include <string.h>

static const uint64_t MURMUR_FACTOR = 0xc6a4a7935bd1e995;

/* The next eight bytes, or those that are left. */
static uint64_t word_at(tl_bytes text, size_t at) {
  uint64_t word = 0;
  memcpy(&word, text.data + at, text.size - at < 8 ? text.size - at : 8);
  return word;
}

static uint64_t fold(uint64_t word) { return word ^ word >> 47; }

static uint64_t absorb(uint64_t hash, uint64_t word) {
  return (hash ^ fold(word * MURMUR_FACTOR) * MURMUR_FACTOR) * MURMUR_FACTOR;
}

static uint64_t finish(uint64_t hash) { return fold(fold(hash) * MURMUR_FACTOR); }

uint64_t tl_murmur_hash(tl_bytes text) {
  uint64_t hash = 0xdecafcaffe ^ text.size * MURMUR_FACTOR;
  size_t at = 0;
  for (; text.size - at >= 8; at += 8) hash = absorb(hash, word_at(text, at));
  return finish(at < text.size ? (hash ^ word_at(text, at)) * MURMUR_FACTOR : hash);
}

uint64_t tl_join_fingerprints(uint64_t first, uint64_t second) {
  return finish(absorb(first ^ MURMUR_FACTOR, second));
}

static uint64_t rotate(uint64_t word, int bits) { return word << bits | word >> (64 - bits); }

static void sip_rounds(uint64_t *v, int count) {
  for (; count; count--) {
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
  }
}

uint64_t tl_sip_hash(tl_bytes text, uint64_t key_low, uint64_t key_high) {
  uint64_t v[] = {key_low ^ 0x736f6d6570736575, key_high ^ 0x646f72616e646f6d,
                  key_low ^ 0x6c7967656e657261, key_high ^ 0x7465646279746573};
  for (size_t at = 0; at <= text.size; at += 8) {
    uint64_t word = word_at(text, at);
    if (text.size - at < 8) word |= (uint64_t)text.size << 56;
    v[3] ^= word;
    sip_rounds(v, 2);
    v[0] ^= word;
  }
  v[2] ^= 0xff;
  sip_rounds(v, 4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}
