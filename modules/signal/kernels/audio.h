/* The loops of speech features. They work in float64, as TensorFlow's do: a cepstrum takes the
 * logarithm of bins that float32 rounding would drown. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Samples that lie `step` apart, times a periodic Hann window; `roots` are those of its length. */
void tl_hann_frame(double *out, const float *samples, size_t step, const double *roots,
                   size_t count);
/* The magnitudes of complex128 bins, or their squares. */
void tl_magnitudes(float *out, const double *bins, size_t count, bool squared);

/* Splits the root of each power between two bands: `shares` of it to the one in `lower_bands`, the
 * rest to the next. */
void tl_add_to_bands(double *bands, const float *powers, const uint32_t *lower_bands,
                     const double *shares, size_t count);
/* The first `count` terms of the DCT-II of `length` values; `roots` are those of 4 * length. */
void tl_cosine_transform(float *out, size_t count, const double *values, size_t length,
                         const double *roots);
