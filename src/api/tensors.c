/* Making tensors and buffers, and getting at their elements. */
#include <string.h>

#include "api/context.h"

#include "kernels/fill.h"
#include "kernels/strided.h"
#include "tensor/block.h"
#include "tensor/box.h"

static tl_tensor *create(tl_env *env, tl_dtype dtype, int rank, const int64_t *dims) {
  if (tl_is_dtype_in(dtype, TL_VALUES)) return tl_tensor_create(env, dtype, rank, dims);
  tl_fail(env, TL_INVALID_ARGUMENT, "%d is not a dtype", dtype);
  return NULL;
}

static tl_tensor *create_from(tl_env *env, tl_dtype dtype, int rank, const int64_t *dims,
                              const void *elements, size_t count) {
  tl_tensor *made = create(env, dtype, rank, dims);
  if (!made || tl_block_write(env, made, (tl_block){0, made->size}, elements, count) == TL_OK) {
    return made;
  }
  tl_tensor_release(env, made);
  return NULL;
}

tl_code tl_tensor_new(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                      const void *elements, size_t count, tl_handle *tensor) {
  tl_tensor *made = create_from(context->env, dtype, rank, dims, elements, count);
  return tl_context_adopt(context, TL_SLOT_TENSOR, made, tensor);
}

/* The block of `count` elements that the strides reach; empty for a shape with no elements. */
static tl_code find_reach(tl_env *env, int rank, const int64_t *dims, const int64_t *strides,
                          int64_t offset, size_t count, tl_block *reach) {
  size_t size = 0;
  *reach = (tl_block){0};
  TL_TRY(tl_count_elements(env, rank, dims, &size));
  if (!size) return TL_OK;
  tl_dim lowest = tl_dim_of(offset);
  tl_dim highest = lowest;
  for (int axis = 0; axis < rank; axis++) {
    tl_dim *end = strides[axis] < 0 ? &lowest : &highest;
    *end = tl_dim_add(*end, tl_dim_mul(tl_dim_of(strides[axis]), dims[axis] - 1));
  }
  *reach = (tl_block){(size_t)lowest, (size_t)(highest - lowest + 1)};
  if (lowest >= 0 && highest < (tl_dim)count) return TL_OK;
  return tl_fail(
      env, TL_OUT_OF_RANGE, "shape %s with strides %s from %" PRId64 " reaches outside %zu values",
      tl_list_phrase(rank, dims).text, tl_list_phrase(rank, strides).text, offset, count);
}

tl_code tl_gather_strided(tl_context *context, const tl_tensor *flat, int rank, const int64_t *dims,
                          const int64_t *strides, int64_t offset, tl_handle *tensor) {
  tl_env *env = context->env;
  TL_TRY(find_reach(env, rank, dims, strides, offset, flat->size, &(tl_block){0}));
  tl_tensor *made = tl_tensor_create(env, flat->dtype, rank, dims);
  if (made && made->size) {
    tl_copy_axis axes[TL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
      axes[axis] = (tl_copy_axis){(size_t)dims[axis], dims[axis] > 1 ? (ptrdiff_t)strides[axis] : 0,
                                  (ptrdiff_t)tl_extent(made, axis + 1, rank)};
    }
    size_t width = tl_width(flat->dtype);
    tl_copy_strided(env->threads, made->data, (const char *)flat->data + (size_t)offset * width,
                    width, rank, axes);
    if (flat->dtype == TL_STRING) tl_boxes_retain(made->data, made->size);
  }
  return tl_context_adopt(context, TL_SLOT_TENSOR, made, tensor);
}

/* The kernel reads a little past its input, which the caller's array does not allow. */
tl_code tl_tensor_new_strided(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                              const int64_t *strides, int64_t offset, const void *elements,
                              size_t count, tl_handle *tensor) {
  tl_env *env = context->env;
  tl_block reach;
  TL_TRY(find_reach(env, rank, dims, strides, offset, count, &reach));
  if (!reach.count || !tl_is_dtype_in(dtype, TL_VALUES)) {
    return tl_tensor_new(context, dtype, rank, dims, elements, 0, tensor);
  }
  const char *first = (const char *)elements + reach.offset * tl_public_width(dtype);
  tl_tensor *flat = create_from(env, dtype, 1, &(tl_dim){(tl_dim)reach.count}, first, reach.count);
  if (!flat) return env->code;
  tl_code code =
      tl_gather_strided(context, flat, rank, dims, strides, offset - (int64_t)reach.offset, tensor);
  tl_tensor_release(env, flat);
  return code;
}

tl_code tl_get(tl_context *context, tl_handle handle, int prefix_length, const int64_t *prefix,
               void *elements, size_t count) {
  tl_tensor *tensor;
  tl_block block;
  TL_TRY(tl_context_tensor(context, handle, TL_A_TENSOR | TL_A_BUFFER, &tensor));
  TL_TRY(tl_block_find(context->env, tensor, prefix_length, prefix, &block));
  return tl_block_read(context->env, tensor, block, elements, count);
}

tl_code tl_buffer_new(tl_context *context, tl_dtype dtype, int rank, const int64_t *dims,
                      tl_handle *buffer) {
  tl_tensor *made = create(context->env, dtype, rank, dims);
  if (made) tl_fill(made->data, tl_tensor_bytes(made), 1, "");
  return tl_context_adopt(context, TL_SLOT_BUFFER, made, buffer);
}

/* Finds a block of a buffer, and gives the buffer storage of its own if it has none. */
static tl_code open_for_writing(tl_context *context, tl_handle buffer, int prefix_length,
                                const int64_t *prefix, tl_tensor **tensor, tl_block *block) {
  tl_slot *slot = tl_handles_find(context->env, context->handles, buffer, TL_A_BUFFER);
  if (!slot) return TL_FAILED_PRECONDITION;
  TL_TRY(tl_block_find(context->env, slot->tensor, prefix_length, prefix, block));
  if (!tl_tensor_is_unique(slot->tensor)) {
    tl_tensor *copy = tl_tensor_copy(context->env, slot->tensor);
    TL_TRY_ALLOC(copy);
    tl_handles_replace(context->env, context->handles, slot, copy);
  }
  *tensor = slot->tensor;
  return TL_OK;
}

tl_code tl_write_held_block(tl_context *context, tl_tensor *tensor, tl_block block,
                            const void *elements, size_t count, bool repeat) {
  size_t strings = tensor->dtype == TL_STRING ? block.count : 0;
  if (strings) tl_handles_count_strings(context->handles, tensor, block.offset, strings, false);
  tl_code code = repeat ? tl_block_fill(context->env, tensor, block, elements)
                        : tl_block_write(context->env, tensor, block, elements, count);
  if (strings) tl_handles_count_strings(context->handles, tensor, block.offset, strings, true);
  return code;
}

tl_code tl_buffer_assign(tl_context *context, tl_handle buffer, int prefix_length,
                         const int64_t *prefix, const void *elements, size_t count) {
  tl_tensor *tensor;
  tl_block block;
  TL_TRY(open_for_writing(context, buffer, prefix_length, prefix, &tensor, &block));
  return tl_write_held_block(context, tensor, block, elements, count, false);
}

tl_code tl_buffer_fill(tl_context *context, tl_handle buffer, int prefix_length,
                       const int64_t *prefix, const void *element) {
  tl_tensor *tensor;
  tl_block block;
  TL_TRY(open_for_writing(context, buffer, prefix_length, prefix, &tensor, &block));
  return tl_write_held_block(context, tensor, block, element, 1, true);
}

tl_code tl_buffer_freeze(tl_context *context, tl_handle buffer, tl_handle *tensor) {
  tl_tensor *frozen;
  TL_TRY(tl_context_tensor(context, buffer, TL_A_BUFFER, &frozen));
  /* A mutable view may have stored any byte, and kernels rely on 0 or 1. */
  if (frozen->dtype == TL_BOOL && tl_tensor_is_unique(frozen)) {
    TL_TRY(tl_block_write(context->env, frozen, (tl_block){0, frozen->size}, frozen->data,
                          frozen->size));
  }
  tl_tensor_retain(frozen);
  TL_TRY(tl_release(context, buffer));
  *tensor = tl_handles_add(context->handles, TL_SLOT_TENSOR, frozen);
  return TL_OK;
}

tl_code tl_tensor_thaw(tl_context *context, tl_handle tensor, tl_handle *buffer) {
  tl_tensor *source;
  TL_TRY(tl_context_tensor(context, tensor, TL_A_TENSOR, &source));
  return tl_context_adopt(context, TL_SLOT_BUFFER, tl_tensor_retain(source), buffer);
}

tl_code tl_view_of(tl_context *context, tl_handle handle, tl_dtype dtype, tl_view *view) {
  tl_tensor *tensor;
  TL_TRY(tl_context_tensor(context, handle, TL_A_TENSOR | TL_A_BUFFER, &tensor));
  if (dtype && dtype != tensor->dtype) {
    tl_fail(context->env, TL_INVALID_ARGUMENT, "%s cannot be viewed as %s",
            tl_fact_phrase(tensor).text, tl_dtype_name(dtype));
    return TL_INVALID_ARGUMENT;
  }
  *view = (tl_view){.dtype = tensor->dtype, .rank = tensor->rank, .size = tensor->size};
  memcpy(view->dims, tensor->dims, (size_t)tensor->rank * sizeof(tl_dim));
  if (tensor->dtype != TL_STRING) view->data = tensor->data;
  return TL_OK;
}

tl_code tl_mutable_view_of(tl_context *context, tl_handle buffer, tl_dtype dtype,
                           tl_mutable_view *view) {
  tl_tensor *tensor;
  tl_block block;
  tl_view readable;
  TL_TRY(open_for_writing(context, buffer, 0, NULL, &tensor, &block));
  TL_TRY(tl_view_of(context, buffer, dtype, &readable));
  _Static_assert(sizeof readable == sizeof *view, "the views differ only in const");
  memcpy(view, &readable, sizeof *view);
  return TL_OK;
}
