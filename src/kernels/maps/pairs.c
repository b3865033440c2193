#include "kernels/maps/pairs.h"

#define TL_REAL_BITS 32
#include "kernels/maps/loop.h"
#include "kernels/maps/real.h"

typedef reals lanes;

_Static_assert(TL_MAP_SUB == TL_MAP_ADD + 1 && TL_MAP_MUL == TL_MAP_ADD + 2, "rows of the table");

#define PAIR_LOOPS(name, first)                                                                    \
  static LOOP(name##_square, 2, (first) * (first));                                                \
  static LOOP(name##_abs, 2, magnitude(first));                                                    \
  static LOOP(name##_sqrt, 2, square_root(first));                                                 \
  static LOOP(name##_relu, 2, at_least(first, ZERO));                                              \
  static LOOP(name##_add, 3, (first) + c);                                                         \
  static LOOP(name##_mul, 3, (first) * c)
#define ROW(name) {name##_square, name##_abs, name##_sqrt, name##_relu, name##_add, name##_mul}

PAIR_LOOPS(add, a + b);
PAIR_LOOPS(sub, a - b);
PAIR_LOOPS(mul, a *b);

static const uint8_t seconds[] = {TL_MAP_SQUARE, TL_MAP_ABS, TL_MAP_SQRT,
                                  TL_MAP_RELU,   TL_MAP_ADD, TL_MAP_MUL};
static tl_loop *const loops[][sizeof seconds] = {ROW(add), ROW(sub), ROW(mul)};

tl_loop *tl_find_pair_loop(tl_map first, tl_map second) {
  for (size_t i = 0; first >= TL_MAP_ADD && first <= TL_MAP_MUL && i < sizeof seconds; i++) {
    if (seconds[i] == second) return loops[first - TL_MAP_ADD][i];
  }
  return NULL;
}
