/* The loops that a transform is made of, once for each precision. Counts are of complex values. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A pass takes time in proportion to its radix; near this one Bluestein's three transforms cost
 * the same. */
enum { TL_LARGEST_RADIX = 61 };

typedef struct tl_fft_loops {
  /* One pass of Stockham's self-sorting transform of radix * groups * stride points, where
   * `stride` is the product of the earlier radices. The first pass may write one value too many. */
  void (*pass)(void *out, const void *in, const void *roots, size_t radix, size_t groups,
               size_t stride, bool inverse);
  /* Turns the transform of a real signal's `half` pairs into its spectrum, or back, times
   * `factor`. Both sides have half + 1 values, the transform's last being its first again. */
  void (*untangle)(void *out, const void *in, const void *roots, size_t half, double factor,
                   bool inverse);
  /* in * conj(by) * factor, and for an inverse transform in * by * factor. A NULL `by` is ones. */
  void (*modulate)(void *out, const void *in, const void *by, size_t count, double factor,
                   bool inverse);
  /* out[k] = table[k * k % modulus], where the modulus is at least 2 * count. */
  void (*gather_squares)(void *out, const void *table, size_t count, size_t modulus);
  /* row[length - k] = row[k], conjugated or not, for k from 1 to `count`. */
  void (*mirror)(void *row, size_t length, size_t count, bool conjugate);
} tl_fft_loops;

extern const tl_fft_loops tl_fft_loops_f32;
extern const tl_fft_loops tl_fft_loops_f64;
