/* A cascade of recursive filters along the middle axis of an array, worked in float64.
 *
 * A section keeps its last two outputs, and the partial sums of its other terms, as the transposed
 * direct form does. So only one multiply-add lies between one output and the next. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef struct tl_iir {
  bool wide;    /* the samples are float64, not float32 */
  bool reverse; /* from the last sample to the first */
  tl_around shape;
  size_t sections;
  size_t order;               /* of each section: 2, or at least 4 */
  const double *coefficients; /* [sections, 2, order + 1]: b, then a, whose first is 1 */
  double *state;              /* zeros are at rest */
  const char *in;
  char *out;
} tl_iir;

uint64_t tl_iir_state_bytes(const tl_iir *iir);
/* Sets the state that the first sample would have led to, had it always been there. */
void tl_iir_settle(const tl_iir *iir);
/* Add to the state, and read it, as the delays of the transposed direct form II:
 * [sections, outer, count, inner], where `count` is the order that the caller knows. */
void tl_iir_add_delays(const tl_iir *iir, const double *delays, size_t count);
void tl_iir_read_delays(const tl_iir *iir, double *delays, size_t count);

void tl_iir_run(tl_threads *threads, tl_iir *iir);
/* What that does for just one series. The bits are the same. */
void tl_iir_run_single(const tl_iir *iir);

/* The state is [groups, sections, slots, TL_IIR_GROUP], for groups of series that run together. Its
 * slots are the last output, the one before, and a partial sum for each delay. */
enum { TL_IIR_GROUP = 4 };
enum { TL_IIR_LAST, TL_IIR_SECOND_LAST, TL_IIR_SUMS };

typedef struct tl_iir_section {
  size_t order;
  const double *b;
  const double *a;
  double *state; /* of one group */
} tl_iir_section;

static inline tl_iir_section tl_iir_section_of(const tl_iir *iir, size_t group, size_t index) {
  size_t order = iir->order, slots = (group * iir->sections + index) * (TL_IIR_SUMS + order);
  const double *b = iir->coefficients + 2 * index * (order + 1);
  return (tl_iir_section){order, b, b + order + 1, iir->state + slots * TL_IIR_GROUP};
}
