/* Where memory comes from. The C library uses the program's malloc (heap.c), and the wasm binaries
 * manage linear memory themselves (heap_linear.c). */
#pragma once

#include <stddef.h>

/* As malloc: NULL on failure, and `free` takes the block back. */
void *tl_heap_alloc(size_t bytes);

/* Where the block is after moving it to a lower address, if there is room, so that a small block
 * that lives long does not cut the free space in two. Only heap_linear.c has it. */
void *tl_heap_move_down(void *block);
