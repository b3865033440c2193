/* Small sums and matrix products. Generated code must round as the op's kernel does, so it must add
 * in the same order. That order is not restated here: the kernel is run on trial values, and its
 * results pick one of the orders that vector code can have. If none fits, the kernel is called. */
#pragma once

#include "graphs/plan/program.h"

enum { TL_MOST_ADDENDS = 12, TL_PARTIAL_SUMS = 8 };

/* The elements of the inputs that make one element of the result. Each addend is `first + k * step`
 * of input 0, times that of input 1 in a product. */
typedef struct tl_addends {
  int count;
  size_t first[2];
  size_t step[2];
} tl_addends;

/* Partial sum `to` takes an addend, or another partial sum. It starts as its first, but a product
 * is added to zero. The result is partial sum 0. */
typedef struct tl_addition {
  uint8_t to;
  uint8_t from;
  bool is_addend;
} tl_addition;

typedef struct tl_sum_order {
  tl_addends addends;
  int length;
  tl_addition additions[TL_MOST_ADDENDS + TL_PARTIAL_SUMS];
  bool adds_zero; /* at the end, which turns -0 into 0 */
} tl_sum_order;

bool tl_is_product(const tl_step *step);
/* Whether the result is each sum divided by its number of addends. */
bool tl_is_mean(const tl_step *step);
/* An order for each element of the step's result, in scratch. NULL if it is no such small sum or
 * product, if no order fits, or when out of memory. */
const tl_sum_order *tl_find_sum_orders(const tl_step *step);
