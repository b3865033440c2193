#include "tensor/block.h"

#include <string.h>

#include "base/scratch.h"
#include "kernels/fill.h"
#include "tensor/box.h"
#include "tensor/fact.h"

tl_code tl_block_find(tl_env *env, const tl_tensor *tensor, int prefix_length,
                      const int64_t *prefix, tl_block *block) {
  if (prefix_length < 0 || prefix_length > tensor->rank) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "an index of length %d does not fit %s", prefix_length,
                   tl_shape_phrase(tensor).text);
  }
  size_t row = 0;
  for (int axis = 0; axis < prefix_length; axis++) {
    if (prefix[axis] < 0 || prefix[axis] >= tensor->dims[axis]) {
      return tl_fail(env, TL_OUT_OF_RANGE, "index %s is outside %s",
                     tl_list_phrase(prefix_length, prefix).text, tl_shape_phrase(tensor).text);
    }
    row = row * (size_t)tensor->dims[axis] + (size_t)prefix[axis];
  }
  size_t count = tl_extent(tensor, prefix_length, tensor->rank);
  *block = (tl_block){row * count, count};
  return TL_OK;
}

static void *start_of(const tl_tensor *tensor, tl_block block) {
  return (char *)tensor->data + block.offset * tl_width(tensor->dtype);
}

static tl_code check_count(tl_env *env, const tl_tensor *tensor, tl_block block, size_t count) {
  if (count == block.count) return TL_OK;
  return tl_fail(env, TL_INVALID_ARGUMENT, "%zu values do not fit a block of %zu in %s", count,
                 block.count, tl_shape_phrase(tensor).text);
}

tl_code tl_block_read(tl_env *env, const tl_tensor *tensor, tl_block block, void *elements,
                      size_t count) {
  TL_TRY(check_count(env, tensor, block, count));
  if (tensor->dtype != TL_STRING) {
    tl_copy(elements, start_of(tensor, block), count * tl_width(tensor->dtype));
    return TL_OK;
  }
  tl_box *const *boxes = start_of(tensor, block);
  for (size_t i = 0; i < count; i++) ((tl_bytes *)elements)[i] = tl_box_bytes(boxes[i]);
  return TL_OK;
}

/* Boxes every string before it replaces any, so that a failure changes nothing. */
static tl_code write_strings(tl_env *env, tl_box **target, const tl_bytes *strings, size_t count) {
  tl_box **boxes = tl_scratch(env, (uint64_t)count * sizeof(void *));
  TL_TRY_ALLOC(boxes);
  size_t made = 0;
  for (; made < count; made++) {
    tl_bytes string = strings[made];
    if (!string.data && string.size && string.size <= made) {
      boxes[made] = boxes[made - string.size];
    } else if (tl_box_string(env, string, &boxes[made]) != TL_OK) {
      break;
    }
  }
  tl_boxes_retain(boxes, made);
  if (made < count) {
    tl_boxes_release(env, boxes, made);
    return TL_RESOURCE_EXHAUSTED;
  }
  tl_boxes_release(env, target, count);
  tl_copy(target, boxes, count * sizeof(void *));
  return TL_OK;
}

tl_code tl_block_write(tl_env *env, tl_tensor *tensor, tl_block block, const void *elements,
                       size_t count) {
  TL_TRY(check_count(env, tensor, block, count));
  uint8_t *target = start_of(tensor, block);
  if (tensor->dtype == TL_STRING) {
    size_t mark = tl_scratch_mark(env);
    tl_code code = write_strings(env, (tl_box **)target, elements, count);
    tl_scratch_rewind(env, mark);
    return code;
  }
  /* The source may be a view of this very buffer. */
  if (count) memmove(target, elements, count * tl_width(tensor->dtype));
  if (tensor->dtype == TL_BOOL) {
    for (size_t i = 0; i < count; i++) target[i] = target[i] != 0;
  }
  return TL_OK;
}

tl_code tl_block_fill(tl_env *env, tl_tensor *tensor, tl_block block, const void *element) {
  if (!block.count) return TL_OK;
  TL_TRY(tl_block_write(env, tensor, (tl_block){block.offset, 1}, element, 1));
  size_t width = tl_width(tensor->dtype);
  char *first = start_of(tensor, block);
  void *rest = first + width;
  bool boxed = tensor->dtype == TL_STRING;
  if (boxed) tl_boxes_release(env, rest, block.count - 1);
  /* A plain fill starts at the first element again, to keep the block's alignment. */
  tl_fill(first, block.count, width, first);
  if (boxed) tl_boxes_retain(rest, block.count - 1);
  return TL_OK;
}
