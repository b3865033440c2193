/* Discrete Fourier transforms of any length in O(n log n): mixed radix where the length has only
 * small prime factors, and Bluestein's convolution otherwise. Complex values lie as re, im. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tl_fft {
  size_t length; /* at least 1 */
  bool wide;     /* float64 parts, not float32 */
  bool real;     /* the signal is real, and its spectrum has length / 2 + 1 bins */
  bool inverse;  /* which also divides by the length */

  /* Set by tl_fft_plan. The rest is of use only if these two sizes can be allocated. */
  uint64_t table_bytes;
  uint64_t work_bytes;
  size_t row_bytes;    /* of each table, and each row of the working space */
  size_t points;       /* of the complex transform: an even real signal is taken in pairs */
  size_t core;         /* of the mixed-radix one: `points`, or the length of the convolution */
  uint8_t radices[32]; /* the factors of `core`, ended by 0 */
} tl_fft;

void tl_fft_plan(tl_fft *fft);
void tl_fft_fill_tables(const tl_fft *fft, void *tables, void *work);
/* Transforms one row. `out` does not overlap `in`. */
void tl_fft_row(const tl_fft *fft, const void *tables, void *out, const void *in, void *work);

/* The cosine and sine of 2πk/n for each k below `count`, which is at most n. */
void tl_unit_roots(void *out, size_t count, size_t n, bool wide);
