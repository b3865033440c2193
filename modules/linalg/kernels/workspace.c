#include "linalg/kernels/workspace.h"

#include <string.h>

#include "products/kernels/gemm.h"

/* A complex product is a real one in which each element of B is a 2 by 2 block. B is written out
 * that way in squares with this side. */
enum { COMPLEX_SIDE = 128 };

static size_t product_room(tl_dtype type, size_t longest, int workers) {
  if (type == TL_COMPLEX128) longest = 2 * TL_MIN(longest, COMPLEX_SIDE);
  return tl_most_product_scratch_bytes(longest) * (size_t)workers;
}

static size_t square_room(size_t longest) {
  size_t side = 2 * TL_MIN(longest, COMPLEX_SIDE);
  return side * side * sizeof(double);
}

uint64_t tl_view_product_room(tl_dtype type, size_t longest, int workers) {
  longest = TL_MAX(longest, TL_ROOMY_SIDE);
  return product_room(type, longest, workers) + (type == TL_COMPLEX128 ? square_room(longest) : 0);
}

static void multiply_reals(tl_workspace space, tl_dtype type, unsigned how, tl_matrix out,
                           tl_matrix a, tl_matrix b) {
  tl_product product = {
      .type = type,
      .rows = out.rows,
      .columns = out.columns,
      .a = a.data,
      .grid = {a.rows, 1, a.step * tl_width(type)},
      .runs = &(size_t){0},
      .run_count = 1,
      .run_length = a.columns,
      .b = b.data,
      .b_transposed = how & TL_ADJOINT_B,
      .b_step = b.step,
      .out = out.data,
      .out_step = out.step,
      .subtracts = how & TL_SUBTRACT,
  };
  tl_multiply(space.threads, &product, space.for_products);
}

/* Fills `square` from the part of B that starts at (`depth`, `column`), times `sign`. */
static void write_out(tl_matrix square, tl_matrix b, bool adjoint, size_t depth, size_t column,
                      double sign) {
  size_t down = 2 * (adjoint ? 1 : b.step);
  size_t across = 2 * (adjoint ? b.step : 1);
  for (size_t i = 0; i < square.rows; i += 2) {
    const double *in = (double *)b.data + (depth + i / 2) * down + column * across;
    double *upper = (double *)square.data + i * square.step;
    double *lower = upper + square.step;
    for (size_t j = 0; j < square.columns; j += 2, in += across) {
      upper[j] = lower[j + 1] = sign * in[0];
      upper[j + 1] = (adjoint ? -sign : sign) * in[1];
      lower[j] = -upper[j + 1];
    }
  }
}

/* `count` complex columns from `first` on, as twice as many real ones. */
static tl_matrix as_reals(tl_matrix view, size_t first, size_t count) {
  return (tl_matrix){(double *)view.data + 2 * first, view.rows, 2 * count, 2 * view.step};
}

static void multiply_complex(tl_workspace space, unsigned how, tl_matrix out, tl_matrix a,
                             tl_matrix b) {
  void *room = space.for_products;
  space.for_products = (char *)room + square_room(TL_MAX(a.columns, out.columns));
  for (size_t column = 0; column < out.columns; column += COMPLEX_SIDE) {
    tl_matrix sums = as_reals(out, column, TL_MIN(COMPLEX_SIDE, out.columns - column));
    for (size_t depth = 0; depth < a.columns; depth += COMPLEX_SIDE) {
      tl_matrix left = as_reals(a, depth, TL_MIN(COMPLEX_SIDE, a.columns - depth));
      tl_matrix square = {room, left.columns, sums.columns, sums.columns};
      bool adds = depth && !(how & TL_SUBTRACT);
      write_out(square, b, how & TL_ADJOINT_B, depth, column, adds ? -1 : 1);
      multiply_reals(space, TL_FLOAT64, adds ? TL_SUBTRACT : how & TL_SUBTRACT, sums, left, square);
    }
  }
}

void tl_multiply_views(tl_workspace space, tl_dtype type, unsigned how, tl_matrix out, tl_matrix a,
                       tl_matrix b) {
  if (!out.rows || !out.columns) return;
  if (a.columns && type == TL_COMPLEX128) {
    multiply_complex(space, how, out, a, b);
  } else if (a.columns) {
    multiply_reals(space, type, how, out, a, b);
  } else if (!(how & TL_SUBTRACT)) {
    size_t width = tl_width(type);
    for (size_t i = 0; i < out.rows; i++) {
      memset((char *)out.data + i * out.step * width, 0, out.columns * width);
    }
  }
}
