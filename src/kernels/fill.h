/* Fills and copies by element width, at any alignment. */
#pragma once

#include <stddef.h>

/* Repeats one element of 1, 2, 4, 8 or 16 bytes. */
void tl_fill(void *out, size_t count, size_t width, const void *element);
/* The two ranges must not overlap. */
void tl_copy(void *out, const void *in, size_t bytes);
