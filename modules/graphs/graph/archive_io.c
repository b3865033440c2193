#include "graphs/graph/archive_io.h"

#include "tensor/box.h"

/* In place of a string's size: it is the same box as the one before. */
#define REPEATED SIZE_MAX

void tl_archive_write_bytes(const tl_archive *archive, const void *bytes, size_t count) {
  TL_TRANSFER(archive, count);
  archive->transfer((void *)bytes, count);
}

void *tl_archive_read_bytes(const tl_archive *archive, tl_arena *arena) {
  size_t count = 0;
  TL_TRANSFER(archive, count);
  void *bytes = tl_arena_alloc(archive->env, arena, (uint64_t)count + 1);
  if (bytes) archive->transfer(bytes, count);
  return bytes;
}

void tl_archive_write_elements(const tl_archive *archive, const tl_tensor *tensor) {
  if (tensor->dtype != TL_STRING) {
    archive->transfer(tensor->data, tl_tensor_bytes(tensor));
    return;
  }
  tl_box *const *boxes = tensor->data;
  for (size_t i = 0; i < tensor->size; i++) {
    tl_bytes string = tl_box_bytes(boxes[i]);
    size_t size = i && boxes[i] == boxes[i - 1] ? REPEATED : string.size;
    TL_TRANSFER(archive, size);
    if (size != REPEATED) archive->transfer((void *)string.data, size);
  }
}

static tl_code read_strings(const tl_archive *archive, tl_box **boxes, size_t count) {
  tl_box *box = NULL;
  for (size_t i = 0; i < count; i++) {
    size_t size = 0;
    TL_TRANSFER(archive, size);
    if (size != REPEATED) {
      box = size ? tl_box_create(archive->env, size) : NULL;
      TL_TRY_ALLOC(box || !size);
      if (box) archive->transfer(box->payload, size);
    }
    boxes[i] = box;
    tl_boxes_retain(&box, 1);
  }
  return TL_OK;
}

tl_code tl_archive_read_elements(const tl_archive *archive, const tl_tensor *tensor) {
  if (tensor->dtype == TL_STRING) return read_strings(archive, tensor->data, tensor->size);
  archive->transfer(tensor->data, tl_tensor_bytes(tensor));
  return TL_OK;
}

void tl_archive_write_tensor(const tl_archive *archive, const tl_tensor *tensor) {
  TL_TRANSFER(archive, *tensor);
  tl_archive_write_elements(archive, tensor);
}

tl_tensor *tl_archive_read_tensor(const tl_archive *archive) {
  tl_tensor header = {0};
  TL_TRANSFER(archive, header);
  tl_tensor *tensor = tl_tensor_create(archive->env, header.dtype, header.rank, header.dims);
  if (!tensor || tl_archive_read_elements(archive, tensor) == TL_OK) return tensor;
  tl_tensor_release(archive->env, tensor);
  return NULL;
}
