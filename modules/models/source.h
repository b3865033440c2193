/* Bytes that are fetched piece by piece, so that a file need not be in memory beside its graph. */
#pragma once

#include "tensorlet.h"

/* The caller has checked that the piece lies within the file. */
typedef void tl_read_bytes(const void *state, size_t offset, void *to, size_t count);

typedef struct tl_source {
  size_t size;
  tl_read_bytes *read;
  const void *state;
} tl_source;

/* It borrows the bytes. */
tl_source tl_source_in_memory(tl_bytes bytes);
