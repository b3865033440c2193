#include "tensor/tensor.h"

#include "kernels/fill.h"
#include "tensor/box.h"

tl_code tl_count_elements(tl_env *env, int rank, const tl_dim *dims, size_t *count) {
  if (rank < 0 || rank > TL_MAX_RANK) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "rank %d is outside 0 to %d", rank, TL_MAX_RANK);
  }
  uint64_t product = 1;
  bool too_long = false;
  for (int axis = 0; axis < rank; axis++) {
    if (dims[axis] < 0) {
      return tl_fail(env, TL_INVALID_ARGUMENT, "shape %s has a negative dimension",
                     tl_list_phrase(rank, dims).text);
    }
    too_long |= dims[axis] > TL_LARGEST_DIM;
    product = TL_MIN(product * (uint32_t)dims[axis], (uint64_t)TL_LARGEST_DIM + 1);
  }
  if (too_long || product > TL_LARGEST_DIM) {
    env->refused_bytes = UINT64_MAX;
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "shape %s is too large for 4 GiB of memory",
                   tl_list_phrase(rank, dims).text);
  }
  *count = (size_t)product;
  return TL_OK;
}

/* The header of a tensor of `size` elements, with `room` bytes after it. */
static tl_tensor *create_header(tl_env *env, tl_dtype dtype, int rank, const tl_dim *dims,
                                size_t size, uint64_t room) {
  tl_tensor *tensor = tl_alloc(env, sizeof *tensor + room);
  if (!tensor) {
    tl_fail_within(env, "%s %s", tl_dtype_name(dtype), tl_list_phrase(rank, dims).text);
    return NULL;
  }
  tensor->dtype = dtype;
  tensor->rank = rank;
  for (int axis = 0; axis < rank; axis++) tensor->dims[axis] = dims[axis];
  tensor->size = size;
  tensor->items = NULL;
  tensor->base = NULL;
  tensor->references = 1;
  tensor->handles = 0;
  tensor->finish = NULL;
  return tensor;
}

tl_tensor *tl_tensor_create(tl_env *env, tl_dtype dtype, int rank, const tl_dim *dims) {
  size_t size = 0;
  if (tl_count_elements(env, rank, dims, &size) != TL_OK) return NULL;
  uint64_t bytes = (uint64_t)size * tl_width(dtype);
  /* A sanitized build leaves no slack, so that an overrun is seen. */
  size_t alignment = TL_SANITIZED ? 8 : bytes < 1024 ? 16 : TL_CACHE_LINE;
  tl_tensor *tensor =
      create_header(env, dtype, rank, dims, size, (alignment - 8) + bytes + TL_OVERREAD);
  if (!tensor) return NULL;
  tensor->data = tl_align(tensor + 1, alignment);
  if (tl_dtype_in(dtype, TL_BOXED)) tl_fill(tensor->data, size, sizeof(void *), &(void *){NULL});
  return tensor;
}

tl_tensor *tl_tensor_alias(tl_env *env, tl_tensor *source, tl_dtype dtype, int rank,
                           const tl_dim *dims) {
  size_t size = 0;
  if (tl_count_elements(env, rank, dims, &size) != TL_OK) return NULL;
  tl_tensor *alias = create_header(env, dtype, rank, dims, size, 0);
  if (!alias) return NULL;
  alias->data = source->data;
  alias->base = tl_tensor_retain(tl_storage_of(source));
  return alias;
}

tl_tensor *tl_tensor_copy(tl_env *env, const tl_tensor *source) {
  tl_tensor *copy = tl_tensor_create(env, source->dtype, source->rank, source->dims);
  if (!copy) return NULL;
  tl_copy(copy->data, source->data, tl_tensor_bytes(source));
  if (tl_dtype_in(copy->dtype, TL_BOXED)) tl_boxes_retain(copy->data, copy->size);
  return copy;
}

void tl_tensor_release(tl_env *env, tl_tensor *tensor) {
  if (!tensor || --tensor->references) return;
  if (tensor->finish) tensor->finish(env, tensor, false);
  if (tensor->base) {
    tl_tensor_release(env, tensor->base);
  } else if (tl_dtype_in(tensor->dtype, TL_BOXED)) {
    tl_boxes_release(env, tensor->data, tensor->size);
  }
  tl_free(env, tensor);
}

size_t tl_tensor_bytes(const tl_tensor *tensor) { return tensor->size * tl_width(tensor->dtype); }

size_t tl_tensor_total_bytes(const tl_tensor *tensor) {
  size_t bytes = tl_tensor_bytes(tensor);
  tl_box *const *boxes = tensor->data;
  for (size_t i = 0; tensor->dtype == TL_STRING && i < tensor->size; i++) {
    if (boxes[i]) bytes += (sizeof(tl_box) + boxes[i]->size) / boxes[i]->references;
  }
  return bytes;
}

size_t tl_extent(const tl_tensor *tensor, int begin, int end) {
  size_t product = 1;
  for (int axis = begin; axis < end; axis++) product *= (size_t)tensor->dims[axis];
  return product;
}
