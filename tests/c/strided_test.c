/* The strided copy against a plain loop, on random views. Each array is allocated to its exact
 * size, so a sanitized build also sees any access beyond what the kernel is allowed. */
#include "kernels/strided.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "check.h"

enum { MOST_AXES = 4, MOST_ELEMENTS = 6000 };

static size_t below(uint32_t *seed, size_t bound) {
  *seed = *seed * 1664525 + 1013904223;
  return (*seed >> 8) % bound;
}

typedef struct view {
  ptrdiff_t strides[MOST_AXES];
  ptrdiff_t offset;
  size_t span; /* elements from the lowest to the highest */
} view;

/* The axes in any order, now and then with gaps, backwards or, for an input, repeated. */
static view random_view(uint32_t *seed, int rank, const size_t *counts, bool repeats) {
  view made = {.span = 1};
  size_t first = below(seed, (size_t)rank);
  for (size_t i = 0; i < (size_t)rank; i++) {
    size_t axis = (first + i) % (size_t)rank;
    size_t kind = below(seed, 12);
    size_t stride = kind == 0 && repeats ? 0 : made.span + (kind == 1) * (1 + below(seed, 5));
    made.span += stride * (counts[axis] - 1);
    made.strides[axis] = kind == 2 ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
    if (kind == 2) made.offset += (ptrdiff_t)(stride * (counts[axis] - 1));
  }
  return made;
}

static size_t place_of(const view *of, const size_t *counts, int rank, size_t element) {
  ptrdiff_t place = of->offset;
  for (int axis = 0; axis < rank; element /= counts[axis++]) {
    place += (ptrdiff_t)(element % counts[axis]) * of->strides[axis];
  }
  return (size_t)place;
}

static void check_random_copy(uint32_t *seed) {
  static const size_t lengths[] = {1, 2, 3, 3, 4, 5, 8, 17, 67, 128, 256, 301};
  size_t width = (size_t)1 << below(seed, 5);
  int rank = 1 + (int)below(seed, MOST_AXES);
  size_t counts[MOST_AXES];
  size_t size = 1;
  for (int axis = 0; axis < rank; size *= counts[axis++]) {
    counts[axis] = lengths[below(seed, TL_COUNT_OF(lengths))];
    if (size * counts[axis] > MOST_ELEMENTS) counts[axis] = MOST_ELEMENTS / size;
  }
  view from = random_view(seed, rank, counts, true);
  view to = random_view(seed, rank, counts, false);
  char *in = malloc(from.span * width + TL_OVERREAD);
  char *out = calloc(to.span, width);
  char *expected = calloc(to.span, width);
  for (size_t i = 0; i < from.span * width + TL_OVERREAD; i++) in[i] = (char)(1 + below(seed, 127));
  for (size_t i = 0; i < size; i++) {
    memcpy(expected + place_of(&to, counts, rank, i) * width,
           in + place_of(&from, counts, rank, i) * width, width);
  }
  tl_copy_axis axes[MOST_AXES];
  for (int axis = 0; axis < rank; axis++) {
    axes[axis] = (tl_copy_axis){counts[axis], from.strides[axis], to.strides[axis]};
  }
  tl_copy_strided(NULL, out + (size_t)to.offset * width, in + (size_t)from.offset * width, width,
                  rank, axes);
  CHECK(!memcmp(out, expected, to.span * width));
  free(in);
  free(out);
  free(expected);
}

static void random_views_are_copied(tl_context *context) {
  uint32_t seed = 1;
  for (int round = 0; round < 4000; round++) check_random_copy(&seed);
}

RUN_TESTS(TEST(random_views_are_copied))
