/* An element of a string or variant tensor is a pointer to a reference-counted box, so that the
 * kernels that move elements by width move these too. NULL is the empty string. */
#pragma once

#include "base/memory.h"

typedef struct tl_box {
  size_t references;
  void (*finish)(tl_env *env, struct tl_box *box); /* lets go of what the payload holds */
  size_t size;
  size_t handles; /* how many of the references are in tensors that a handle holds */
  _Alignas(8) char payload[];
} tl_box;

/* `size` uninitialised bytes and no references: the tensor that it is stored in takes the first.
 * NULL when out of memory. */
tl_box *tl_box_create(tl_env *env, uint64_t size);
/* Stores a copy of `string`, with no references yet. */
tl_code tl_box_string(tl_env *env, tl_bytes string, tl_box **element);

/* A string of both, with no references yet. NULL when out of memory. */
tl_box *tl_box_join(tl_env *env, const tl_box *head, const tl_box *tail);

static inline tl_bytes tl_box_bytes(const tl_box *box) {
  return box ? (tl_bytes){box->payload, box->size} : (tl_bytes){"", 0};
}

bool tl_same_strings(const tl_box *a, const tl_box *b);

void tl_boxes_retain(tl_box *const *boxes, size_t count);
void tl_boxes_release(tl_env *env, tl_box *const *boxes, size_t count);
