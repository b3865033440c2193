#include "tensorflow/savedmodel/crc32c.h"

#include <string.h>

#define REVERSED_POLYNOMIAL 0x82f63b78U
#define MASK_OFFSET 0xa282ead8U

void tl_crc_table_fill(tl_crc_table *table) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int row = 0; row < 8; row++) {
      for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? REVERSED_POLYNOMIAL : 0);
      table->rows[row][byte] = crc;
    }
  }
}

static uint32_t look_up_word(const uint32_t (*rows)[256], uint32_t word) {
  return rows[3][word & 255] ^ rows[2][word >> 8 & 255] ^ rows[1][word >> 16 & 255] ^
         rows[0][word >> 24];
}

uint32_t tl_crc_extend(const tl_crc_table *table, uint32_t crc, const void *bytes, size_t size) {
  const uint8_t *at = bytes;
  crc = ~crc;
  for (; size >= 8; size -= 8, at += 8) {
    uint32_t words[2];
    memcpy(words, at, sizeof words);
    crc = look_up_word(table->rows + 4, words[0] ^ crc) ^ look_up_word(table->rows, words[1]);
  }
  for (; size; size--) crc = crc >> 8 ^ table->rows[0][(crc ^ *at++) & 255];
  return ~crc;
}

uint32_t tl_crc_masked(uint32_t crc) { return (crc >> 15 | crc << 17) + MASK_OFFSET; }
