/* Reads and writes the block of a tensor that lies under an index prefix. Elements come and go in
 * their public form: strings as tl_bytes, and bools as any byte, stored as 0 or 1. */
#pragma once

#include "tensor/tensor.h"

/* Both in elements. */
typedef struct tl_block {
  size_t offset;
  size_t count;
} tl_block;

tl_code tl_block_find(tl_env *env, const tl_tensor *tensor, int prefix_length,
                      const int64_t *prefix, tl_block *block);
tl_code tl_block_read(tl_env *env, const tl_tensor *tensor, tl_block block, void *elements,
                      size_t count);
/* The tensor must not be shared. On failure it is as it was. */
/* A string with no `data` and a `size` of n is the one n places before it, and shares its text. */
tl_code tl_block_write(tl_env *env, tl_tensor *tensor, tl_block block, const void *elements,
                       size_t count);
tl_code tl_block_fill(tl_env *env, tl_tensor *tensor, tl_block block, const void *element);

/* Bytes of one element in its public form. */
static inline size_t tl_public_width(tl_dtype dtype) {
  return dtype == TL_STRING ? sizeof(tl_bytes) : tl_width(dtype);
}
