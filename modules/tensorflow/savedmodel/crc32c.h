/* The checksum of TensorFlow's files: CRC-32 with Castagnoli's polynomial. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What each value of a byte adds, at each of eight places from the end. */
typedef struct tl_crc_table {
  uint32_t rows[8][256];
} tl_crc_table;

void tl_crc_table_fill(tl_crc_table *table);
/* The checksum of the bytes that gave `crc`, which is 0 for none, followed by these. */
uint32_t tl_crc_extend(const tl_crc_table *table, uint32_t crc, const void *bytes, size_t size);
/* As files hold it, so that it can be among the bytes of another. */
uint32_t tl_crc_masked(uint32_t crc);
