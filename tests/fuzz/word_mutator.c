/* Most of a FlatBuffer is offsets, which random bytes only break. So half the changes set one
 * aligned word that holds a small number, as an index, a size or an enum does, to another. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum { SMALL = 256, MOST_TRIES = 16 };

static uint32_t draw(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 33);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static const int32_t EXTREMES[] = {-1, 0, INT32_MIN, INT32_MAX, 1 << 16, 1 << 30};
  uint64_t state = seed;
  if (size < 4 || draw(&state) % 2) return LLVMFuzzerMutate(data, size, capacity);
  for (int tries = 0; tries < MOST_TRIES; tries++) {
    uint8_t *at = data + draw(&state) % (size / 4) * 4;
    int32_t word;
    memcpy(&word, at, sizeof word);
    if (word < -1 || word >= SMALL) continue;
    switch (draw(&state) % 4) {
    case 0: word = EXTREMES[draw(&state) % (sizeof EXTREMES / sizeof *EXTREMES)]; break;
    case 1: word = (int32_t)(draw(&state) % SMALL); break;
    default: word += (int32_t)(draw(&state) % 7) - 3;
    }
    memcpy(at, &word, sizeof word);
    break;
  }
  return size;
}
