/* Tensors and buffers, for JS. A shape or an index prefix is a count and its items in the argument
 * buffer.
 */
#include "exports/exports.h"
#include "kernels/cast.h"
#include "tensor/block.h"

typedef struct axes {
  int count;
  int64_t items[TL_MAX_RANK];
} axes;

static tl_code read_axes(axes *list) {
  const double *cursor = tl_js.arguments;
  return tl_js_read_integers(&cursor, TL_MAX_RANK, &list->count, list->items);
}

static int32_t adopt(tl_slot_kind kind, tl_tensor *tensor) {
  tl_handle handle;
  return tl_js_tagged_handle(tl_context_adopt(tl_js.context, kind, tensor, &handle), &handle);
}

/* JS reads the struct in place, by the offsets in constants.c. */
TL_EXPORT("headerAt") tl_tensor *tl_js_header(uint32_t slot) {
  return tl_js.context->handles->slots[slot].tensor;
}

static tl_tensor *computed_at(uint32_t slot) {
  return tl_tensor_computed(tl_js.context->env, tl_js_header(slot));
}

TL_EXPORT("elementsAt") void *tl_js_elements(uint32_t slot) { return computed_at(slot)->data; }

/* Uninitialised, for JS to fill at once. With a `source` slot, on that one's storage instead. */
TL_EXPORT("createHandle") int32_t tl_js_create(tl_dtype dtype, bool buffer, uint32_t source) {
  tl_env *env = tl_js.context->env;
  axes shape;
  if (read_axes(&shape) != TL_OK) return -(int32_t)env->code;
  return adopt(buffer ? TL_SLOT_BUFFER : TL_SLOT_TENSOR,
               source ? tl_tensor_alias(env, computed_at(source), dtype, shape.count, shape.items)
                      : tl_tensor_create(env, dtype, shape.count, shape.items));
}

/* The argument buffer holds the shape, the strides, then the offset. */
TL_EXPORT("createStrided") int32_t tl_js_create_strided(uint32_t source) {
  const double *cursor = tl_js.arguments;
  const tl_tensor *flat = computed_at(source);
  axes shape;
  axes strides;
  tl_handle handle;
  tl_code code = tl_js_read_integers(&cursor, TL_MAX_RANK, &shape.count, shape.items);
  if (code == TL_OK)
    code = tl_js_read_integers(&cursor, shape.count, &strides.count, strides.items);
  if (code == TL_OK) {
    code = tl_gather_strided(tl_js.context, flat, shape.count, shape.items, strides.items,
                             (int64_t)*cursor, &handle);
  }
  return tl_js_tagged_handle(code, &handle);
}

TL_EXPORT("shareHandle") int32_t tl_js_share(uint32_t slot) {
  tl_handle handle;
  return tl_js_tagged_handle(tl_share(tl_js.context, tl_js_handle(slot), &handle), &handle);
}

TL_EXPORT("releaseHandle") void tl_js_release(uint32_t slot) {
  tl_release(tl_js.context, tl_js_handle(slot));
}

TL_EXPORT("freezeBuffer") int32_t tl_js_freeze(uint32_t slot) {
  tl_handle handle;
  return tl_js_tagged_handle(tl_buffer_freeze(tl_js.context, tl_js_handle(slot), &handle), &handle);
}

TL_EXPORT("isUnique") bool tl_js_is_unique(uint32_t slot) {
  return tl_tensor_is_unique(tl_js_header(slot));
}

/* Gives a buffer storage of its own, so that JS may write to it. */
TL_EXPORT("unshare") int32_t tl_js_unshare(uint32_t slot) {
  tl_context *context = tl_js.context;
  tl_tensor *copy = tl_tensor_copy(context->env, tl_js_header(slot));
  if (!copy) return -TL_RESOURCE_EXHAUSTED;
  tl_handles_replace(context->env, context->handles, &context->handles->slots[slot], copy);
  return TL_OK;
}

static tl_code find_block(uint32_t slot, tl_block *block) {
  axes prefix;
  TL_TRY(read_axes(&prefix));
  return tl_block_find(tl_js.context->env, tl_js_header(slot), prefix.count, prefix.items, block);
}

/* Leaves the block's offset and count in the argument buffer. */
TL_EXPORT("findBlock") int32_t tl_js_find_block(uint32_t slot) {
  tl_block block = {0};
  tl_code code = find_block(slot, &block);
  tl_js.arguments[0] = block.offset;
  tl_js.arguments[1] = block.count;
  return -(int32_t)code;
}

/* Writes to a buffer, or to a tensor that `createHandle` has just made. With `repeat`, fills the
 * block with the first element. */
TL_EXPORT("assignBlock")
int32_t tl_js_assign(uint32_t slot, const void *elements, size_t count, bool repeat) {
  tl_env *env = tl_js.context->env;
  tl_block block;
  if (find_block(slot, &block) != TL_OK || (!tl_js_is_unique(slot) && tl_js_unshare(slot))) {
    return -(int32_t)env->code;
  }
  return -(int32_t)tl_write_held_block(tl_js.context, tl_js_header(slot), block, elements, count,
                                       repeat);
}

TL_EXPORT("widenHalves") void tl_js_widen_halves(float *floats, const void *halves, size_t count) {
  tl_cast(floats, TL_FLOAT32, halves, TL_FLOAT16, count);
}

TL_EXPORT("totalBytes") double tl_js_total_bytes(uint32_t slot) {
  return tl_tensor_total_bytes(tl_js_header(slot));
}
