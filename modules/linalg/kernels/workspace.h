/* Views of matrices, the room that a factorization works in, and products of views. */
#pragma once

#include "base/dtype.h"
#include "base/memory.h"
#include "base/parallel.h"

/* Part of a row-major matrix. `step` counts the elements from one row to the next. */
typedef struct tl_matrix {
  void *data;
  size_t rows, columns, step;
} tl_matrix;

/* It is passed by value, so what a function takes is free again when it returns. Beside each
 * function that takes room stands one that says how many bytes that can be. */
typedef struct tl_workspace {
  tl_threads *threads;
  void *for_products; /* tl_view_product_room bytes */
  char *free, *end;
} tl_workspace;

/* What the rounding in tl_take can add to the room of one routine. */
enum { TL_ROOM_SLACK = 1024 };

static inline void *tl_take(tl_workspace *space, size_t count, size_t width) {
  char *taken = space->free;
  space->free += (count * width + 15) & ~(size_t)15;
  if (TL_SANITIZED && space->free > space->end) __builtin_trap();
  return taken;
}

static inline tl_matrix tl_take_matrix(tl_workspace *space, size_t rows, size_t columns,
                                       size_t width) {
  return (tl_matrix){tl_take(space, rows * columns, width), rows, columns, columns};
}

enum {
  TL_ASSIGN = 0,
  TL_SUBTRACT = 1,  /* the product is taken off what is there */
  TL_ADJOINT_B = 2, /* B's conjugate transpose stands for B */
};

/* out = a times b, in float32, float64 or complex128. Any of them may be empty. */
void tl_multiply_views(tl_workspace space, tl_dtype type, unsigned how, tl_matrix out, tl_matrix a,
                       tl_matrix b);
/* For views with no side over `longest`, or else over TL_ROOMY_SIDE. */
enum { TL_ROOMY_SIDE = 32 };
uint64_t tl_view_product_room(tl_dtype type, size_t longest, int workers);
