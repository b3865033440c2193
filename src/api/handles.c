#include "api/handles.h"

#include <stdatomic.h>

#include "tensor/box.h"

/* From the top of a handle: 26 bits of generation, 14 of table, 24 of index. */
enum { TABLE_BITS = 14 };
#define GENERATION ((uint64_t)1 << (TL_INDEX_BITS + TABLE_BITS))

void tl_handles_init(tl_handles *handles) {
  /* Past 2^14 tables the count runs on into the generation, which still sets them apart. */
  static atomic_uint tables_made;
  *handles = (tl_handles){.length = 1, .first_stamp = (uint64_t)++tables_made << TL_INDEX_BITS};
}

void tl_handles_free(tl_env *env, tl_handles *handles) {
  for (uint32_t index = 1; index < handles->length; index++) {
    if (handles->slots[index].kind) tl_handles_remove(env, handles, &handles->slots[index]);
  }
  tl_free(env, handles->slots);
}

tl_code tl_handles_reserve(tl_env *env, tl_handles *handles, size_t count) {
  size_t needed = handles->count + 1 + count;
  if (needed <= handles->capacity) return TL_OK;
  if (needed > 1U << TL_INDEX_BITS) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "a context holds under %d handles",
                   1 << TL_INDEX_BITS);
  }
  return tl_reserve(env, &handles->slots, &handles->capacity, needed, sizeof(tl_slot));
}

void tl_handles_count_strings(tl_handles *handles, const tl_tensor *tensor, size_t first,
                              size_t count, bool held) {
  tl_box *const *boxes = (tl_box *const *)tensor->data + first;
  for (size_t i = 0; i < count; i++) {
    tl_box *box = boxes[i];
    if (box && held && !box->handles++) handles->bytes += box->size;
    if (box && !held && !--box->handles) handles->bytes -= box->size;
  }
}

static void hold(tl_handles *handles, tl_tensor *tensor) {
  tl_tensor *storage = tl_storage_of(tensor);
  if (storage->handles++) return;
  handles->bytes += tl_tensor_bytes(storage);
  if (storage->dtype == TL_STRING)
    tl_handles_count_strings(handles, storage, 0, storage->size, true);
}

static void let_go(tl_env *env, tl_handles *handles, tl_tensor *tensor) {
  tl_tensor *storage = tl_storage_of(tensor);
  if (!--storage->handles) {
    handles->bytes -= tl_tensor_bytes(storage);
    if (storage->dtype == TL_STRING) {
      tl_handles_count_strings(handles, storage, 0, storage->size, false);
    }
  }
  tl_tensor_release(env, tensor);
}

tl_handle tl_handles_add(tl_handles *handles, tl_slot_kind kind, void *contents) {
  uint32_t index = handles->first_free ? handles->first_free : handles->length++;
  tl_slot *slot = &handles->slots[index];
  if (handles->first_free) {
    handles->first_free = slot->next_free;
  } else {
    slot->stamp = handles->first_stamp;
  }
  slot->kind = kind;
  slot->tensor = contents;
  handles->count++;
  if (kind != TL_SLOT_TRACED) hold(handles, contents);
  return slot->stamp | index;
}

void tl_handles_remove(tl_env *env, tl_handles *handles, tl_slot *slot) {
  if (slot->kind != TL_SLOT_TRACED) let_go(env, handles, slot->tensor);
  slot->stamp += GENERATION;
  slot->kind = TL_SLOT_FREE;
  slot->next_free = handles->first_free;
  handles->first_free = (uint32_t)(slot - handles->slots);
  handles->count--;
}

void tl_handles_replace(tl_env *env, tl_handles *handles, tl_slot *slot, tl_tensor *tensor) {
  hold(handles, tensor);
  let_go(env, handles, slot->tensor);
  slot->tensor = tensor;
}

tl_slot *tl_handles_find(tl_env *env, const tl_handles *handles, tl_handle handle, unsigned kinds) {
  static const char *const problems[] = {
      [TL_SLOT_FREE] = "the handle was released, or belongs to another context",
      [TL_SLOT_TENSOR] = "a tensor never changes: thaw it to get a buffer",
      [TL_SLOT_BUFFER] = "a buffer is not a tensor: freeze it first",
      [TL_SLOT_TRACED] = "a traced tensor has no data: it stands for a value of a later run",
  };
  uint32_t index = tl_index_of(handle);
  tl_slot_kind kind = TL_SLOT_FREE;
  if (handle && tl_handle_at(handles, index) == handle) kind = handles->slots[index].kind;
  if (kinds >> kind & 1) return &handles->slots[index];
  tl_fail(env, TL_FAILED_PRECONDITION, "%s", problems[kind]);
  return NULL;
}
