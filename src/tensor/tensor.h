/* Tensors: dense, row-major, reference-counted, and never changed once they are shared. */
#pragma once

#include "base/dtype.h"
#include "tensor/dim.h"

#define TL_LARGEST_DIM ((tl_dim)UINT32_MAX)

enum { TL_UNKNOWN_RANK = -1 };

/* A tensor is the fact in which everything is known (see tensor/fact.h), so the two share one
 * struct, and a shape rule reads eager inputs with no conversion. */
typedef struct tl_tensor {
  tl_dim dims[TL_MAX_RANK]; /* first, which spares every indexing an offset */
  tl_dtype dtype;
  int rank;
  size_t size; /* elements; in a fact, only when `data` or `items` is set */
  void *data;
  const tl_dim *items;    /* facts only */
  struct tl_tensor *base; /* the tensor whose allocation holds `data`, when that is another */
  uint32_t references;
  uint32_t handles; /* how many handles hold this tensor's allocation */
  /* Set while the elements are yet to be computed, which only a tensor that handles alone hold may
   * be; see modules/fusion. It computes them, or else gives that up, and cannot fail. */
  void (*finish)(tl_env *env, struct tl_tensor *tensor, bool computes);
} tl_tensor;

/* Whatever takes a tensor from a handle calls this before it reads or shares the elements. */
static inline tl_tensor *tl_tensor_computed(tl_env *env, tl_tensor *tensor) {
  if (tensor->finish) tensor->finish(env, tensor, true);
  return tensor;
}

/* The number of elements, or an error for a negative, too large or overflowing shape. */
tl_code tl_count_elements(tl_env *env, int rank, const tl_dim *dims, size_t *count);

/* Plain elements are uninitialised and boxed ones NULL. The caller holds the one reference.
 * NULL on failure, with the error in env->code. */
tl_tensor *tl_tensor_create(tl_env *env, tl_dtype dtype, int rank, const tl_dim *dims);
/* The storage of `source` under another dtype and shape, which must cover the same bytes. */
tl_tensor *tl_tensor_alias(tl_env *env, tl_tensor *source, tl_dtype dtype, int rank,
                           const tl_dim *dims);
tl_tensor *tl_tensor_copy(tl_env *env, const tl_tensor *source);

static inline tl_tensor *tl_tensor_retain(tl_tensor *tensor) {
  tensor->references++;
  return tensor;
}

/* NULL is harmless. */
void tl_tensor_release(tl_env *env, tl_tensor *tensor);

static inline tl_tensor *tl_storage_of(tl_tensor *tensor) {
  return tensor->base ? tensor->base : tensor;
}

/* Whether the caller's reference is the only way to reach the elements. */
static inline bool tl_tensor_is_unique(tl_tensor *tensor) {
  return tensor->references == 1 && tl_storage_of(tensor)->references == 1;
}

size_t tl_tensor_bytes(const tl_tensor *tensor);
/* The same, with the text of its strings. A string that several elements share is split evenly. */
size_t tl_tensor_total_bytes(const tl_tensor *tensor);
/* The part of the storage that one reference answers for, so that the parts add up to the whole.
 * 0 for NULL, and for storage that a handle holds, which the handle table counts. */
static inline size_t tl_tensor_share(tl_tensor *tensor) {
  if (!tensor) return 0;
  const tl_tensor *storage = tl_storage_of(tensor);
  if (storage->handles) return 0;
  size_t bytes = (sizeof *storage + tl_tensor_total_bytes(storage)) / storage->references;
  return storage == tensor ? bytes : bytes / tensor->references;
}

/* The product of dims[begin, end). */
size_t tl_extent(const tl_tensor *tensor, int begin, int end);
