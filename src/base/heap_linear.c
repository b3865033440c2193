/* dlmalloc, with linear memory grown ahead of it.
 *
 * Once sbrk has refused it, dlmalloc never again extends the free block at the top of the heap, and
 * so wastes up to half of the 4 GiB. It is therefore allowed to call sbrk only for memory that the
 * host has given already. */
#include <emscripten/heap.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"

/* Of dlmalloc, but in no header. 1 forbids it to call sbrk, and SIZE_MAX allows it. */
size_t malloc_set_footprint_limit(size_t bytes);

enum {
  /* More than dlmalloc adds to a request for its headers and for rounding to 4 kB. */
  PADDING_BYTES = 16 << 10,
  /* Finding the size of the top block walks the heap, which only this share of it pays for. */
  LARGE_SHARE = 32,
  LARGE_BYTES = 4 << 20,
  /* A block this large gets a gap below it for the small blocks that come after. Above it, they
   * would cut its space off from the top once it is freed. */
  HUGE_BYTES = 64 << 20,
  GAP_BYTES = 1 << 20,
  /* Large sizes are rounded up past so many leading bits. Else data that grows a little each time
   * would never fit the block that it had before. */
  SIZE_CLASS_BITS = 8,
};

/* Whether linear memory has, or could be given, that many bytes past the end of the heap. */
static bool extend(uint64_t bytes) {
  uint64_t end = *emscripten_get_sbrk_ptr() + bytes + PADDING_BYTES;
  return end <= emscripten_get_heap_size() || (end <= SIZE_MAX && emscripten_resize_heap(end));
}

static void *grow_and_take(size_t bytes) {
  if (bytes > emscripten_get_heap_size() / LARGE_SHARE || !extend(bytes)) {
    size_t top = (size_t)mallinfo().keepcost;
    if (!extend(bytes > top ? bytes - top : 0)) return NULL;
  }
  malloc_set_footprint_limit(SIZE_MAX);
  void *block = malloc(bytes);
  malloc_set_footprint_limit(1);
  return block;
}

static void *take(size_t bytes) {
  void *block = malloc(bytes);
  return block ? block : grow_and_take(bytes);
}

void *tl_heap_alloc(size_t bytes) {
  if (bytes < LARGE_BYTES) return take(bytes);
  /* Volatile, or the compiler would leave out a block that is only freed. */
  void *volatile gap = bytes < HUGE_BYTES ? NULL : take(GAP_BYTES);
  void *block = take(bytes | SIZE_MAX >> (__builtin_clzl(bytes) + SIZE_CLASS_BITS));
  free(gap);
  return block ? block : take(bytes);
}

/* Each block of the list starts with the address of the next. */
static void free_list(void **list) {
  while (list) {
    void **next = (void **)*list;
    free((void *)list);
    list = next;
  }
}

/* dlmalloc has no way to ask for a low address, so this takes every free block that would do, the
 * largest first, and gives back the lower ones for it to choose from. */
void *tl_heap_move_down(void *block) {
  size_t bytes = malloc_usable_size(block);
  void **lower = NULL;
  void **higher = NULL;
  for (size_t size = emscripten_get_heap_size(); size >= bytes;) {
    void **taken = (void **)malloc(size);
    if (taken) {
      void ***list = (uintptr_t)taken < (uintptr_t)block ? &lower : &higher;
      *taken = (void *)*list;
      *list = taken;
    } else {
      size = size > bytes && size / 2 < bytes ? bytes : size / 2;
    }
  }
  free_list(lower);
  void *moved = malloc(bytes);
  free_list(higher);
  if (!moved) return block;
  memcpy(moved, block, bytes);
  free(block);
  return moved;
}

/* The first block sets dlmalloc up, which the limit needs. */
__attribute__((constructor)) static void forbid_growth(void) {
  void *volatile first = malloc(1);
  free(first);
  malloc_set_footprint_limit(1);
}
