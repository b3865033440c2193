/* Filters of finite impulse response, with a change of rate, along the middle axis of an array.
 *
 * Sample i of a series stands at position i * up, and every other position holds zero. Output j is
 * the weighted sum of the `taps` positions from j * down - before. */
#pragma once

#include "kernels/reduction/reduce.h"

/* The weights in the order of their positions, dealt into phases: phase p has weights p, p + up and
 * so on, and then zeros. A weight that is not finite stands as 1 or -1. */
typedef struct tl_phases {
  bool all_finite;
  size_t count;  /* the last phase is all zeros, and stands for any beyond it */
  size_t stride; /* in weights: whole vectors */
  double rows[]; /* of the signal's dtype */
} tl_phases;

typedef struct tl_fir {
  bool wide;       /* float64, not float32 */
  tl_around shape; /* of the input */
  size_t produced; /* outputs of each series */
  size_t taps;
  size_t up;
  size_t down;
  int64_t before;
  const void *kernel; /* the weights, last first, as a convolution lists them */
  const tl_phases *phases;
  const char *in;
  char *out;
  char *work;
  size_t worker_bytes;
} tl_fir;

/* These two read only `wide`, `taps`, `up` and `kernel`. */
uint64_t tl_phases_bytes(const tl_fir *fir);
void tl_fill_phases(const tl_fir *fir, tl_phases *phases);

/* The direct sum. The order of an output's terms depends only on the filter and on `shape.inner`,
 * so any stretch of a signal gives the same bits. */
uint64_t tl_fir_worker_bytes(const tl_fir *fir);
void tl_fir_direct(tl_threads *threads, tl_fir *fir);

/* Adds the terms of the weights that are not finite to just the outputs in which they meet a
 * sample. As part of the sum they would also have spoilt those in which they meet padding. */
void tl_fir_add_unbounded(const tl_fir *fir);

/* The two forms of the direct sum: vectors of outputs, and vectors of one output's terms. */
void tl_fir_slide(tl_threads *threads, tl_fir *fir);
void tl_fir_polyphase(tl_threads *threads, tl_fir *fir);
uint64_t tl_polyphase_worker_bytes(const tl_fir *fir);

/* The first sample in an output's window, which may lie outside the signal, and its phase. */
typedef struct tl_fir_place {
  int64_t sample;
  size_t phase;
} tl_fir_place;

tl_fir_place tl_fir_place_of(const tl_fir *fir, size_t output);
