/* Where memory comes from. The C library uses the program's malloc (heap.c), and the wasm binaries
 * manage linear memory themselves (heap_linear.c). */
#pragma once

#include <stddef.h>

/* As malloc: NULL on failure, and `free` takes the block back. */
void *tl_heap_alloc(size_t bytes);
