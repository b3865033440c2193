/* The handle table. A handle is a slot's index with the slot's stamp above it; the stamp holds the
 * table's number and a generation, so a stale or foreign handle matches no slot. */
#pragma once

#include "tensor/fact.h"

typedef enum tl_slot_kind {
  TL_SLOT_FREE,
  TL_SLOT_TENSOR,
  TL_SLOT_BUFFER,
  TL_SLOT_TRACED, /* a value of a trace; it has no tensor */
} tl_slot_kind;

typedef struct tl_slot {
  uint64_t stamp; /* in place, as the upper bits of a handle */
  tl_slot_kind kind;
  union {
    tl_tensor *tensor;
    struct tl_traced *traced; /* NULL once its trace has ended */
    uint32_t next_free;
  };
} tl_slot;

enum { TL_INDEX_BITS = 24 };

typedef struct tl_handles {
  size_t count; /* slots in use */
  size_t bytes; /* what they hold, shared storage once */
  tl_slot *slots;
  size_t capacity;
  uint32_t length; /* slots ever used; slot 0 never is */
  uint32_t first_free;
  uint64_t first_stamp;
} tl_handles;

void tl_handles_init(tl_handles *handles);
void tl_handles_free(tl_env *env, tl_handles *handles);

/* Makes sure that the next `count` handles can be added. */
tl_code tl_handles_reserve(tl_env *env, tl_handles *handles, size_t count);
/* Fills a reserved slot with a tensor, taking over the reference, or with a traced value. */
tl_handle tl_handles_add(tl_handles *handles, tl_slot_kind kind, void *contents);
void tl_handles_remove(tl_env *env, tl_handles *handles, tl_slot *slot);
/* Puts another tensor in a slot, taking over the reference. */
void tl_handles_replace(tl_env *env, tl_handles *handles, tl_slot *slot, tl_tensor *tensor);

/* Adds the text of some elements of a string tensor to `bytes`, or takes it off. Whoever changes
 * the elements under a handle calls it before and after. */
void tl_handles_count_strings(tl_handles *handles, const tl_tensor *tensor, size_t first,
                              size_t count, bool held);

static inline uint32_t tl_index_of(tl_handle handle) {
  return (uint32_t)handle & ((1U << TL_INDEX_BITS) - 1);
}

/* The current handle of a slot; 0 when there is no such slot. */
static inline tl_handle tl_handle_at(const tl_handles *handles, uint32_t index) {
  return index && index < handles->length ? handles->slots[index].stamp | index : 0;
}

/* `kinds` has bit 1 << kind for each kind that will do. The slot moves when the table grows. NULL,
 * with TL_FAILED_PRECONDITION in the env, when the handle is no such thing. */
tl_slot *tl_handles_find(tl_env *env, const tl_handles *handles, tl_handle handle, unsigned kinds);
