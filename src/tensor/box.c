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

tl_box *tl_box_join(tl_env *env, const tl_box *head, const tl_box *tail) {
  tl_bytes first = tl_box_bytes(head);
  tl_bytes second = tl_box_bytes(tail);
  tl_box *joined = tl_box_create(env, (uint64_t)first.size + second.size);
  if (!joined) return NULL;
  tl_copy(joined->payload, first.data, first.size);
  tl_copy(joined->payload + first.size, second.data, second.size);
  return joined;
}

bool tl_same_strings(const tl_box *a, const tl_box *b) {
  return tl_same_bytes(tl_box_bytes(a), tl_box_bytes(b));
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
