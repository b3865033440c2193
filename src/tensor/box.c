#include "tensor/box.h"

#include "kernels/fill.h"

tl_box *tl_box_create(tl_env *env, uint64_t size) {
  tl_box *box = tl_alloc(env, sizeof *box + size);
  if (box) *box = (tl_box){.size = (size_t)size};
  return box;
}

tl_code tl_box_string(tl_env *env, tl_bytes string, tl_box **element) {
  *element = NULL;
  if (!string.size) return TL_OK;
  *element = tl_box_create(env, string.size);
  TL_TRY_ALLOC(*element);
  tl_copy((*element)->payload, string.data, string.size);
  return TL_OK;
}

void tl_boxes_retain(tl_box *const *boxes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (boxes[i]) boxes[i]->references++;
  }
}

void tl_boxes_release(tl_env *env, tl_box *const *boxes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    tl_box *box = boxes[i];
    if (!box || --box->references) continue;
    if (box->finish) box->finish(env, box);
    tl_free(env, box);
  }
}
