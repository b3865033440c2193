/* What TensorFlow's Fourier ops share, in one dimension and in two. */
#pragma once

#include "signal/fourier.h"

/* The bits of their `variant`. */
enum { TL_FOURIER_INVERSE = 1, TL_FOURIER_REAL = 2 };

#define TL_COMPLEX_TYPE {"Tcomplex", TL_COMPLEXES, TL_COMPLEX64}
#define TL_COMPLEX_TO_COMPLEX                                                                      \
  .inputs = {"input", {TL_T}}, .outputs = {"output", {TL_T}}, .types = {TL_COMPLEX_TYPE}
#define TL_WITH_FFT_LENGTH(from, to, signature)                                                    \
  .inputs = {"input|fft_length", {from, TL_INT32}}, .outputs = {"output", {to}},                   \
  .shape_signature = (signature),                                                                  \
  .types = {{"Treal", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64), TL_FLOAT32}, TL_COMPLEX_TYPE}

/* Checks that an axis of the input is empty, or has the `needed` values for that `length`. */
tl_code tl_fourier_fits(const tl_call *call, int axis, tl_dim length, tl_dim needed);
/* The size of a real transform's last axis. It reads the first `length` samples, or the bins that
 * they would give. */
tl_code tl_fourier_real_length(const tl_call *call, tl_dim length, tl_dim *produced);
/* The transform along the last axis, and its tables as a `prepare`. */
tl_fft tl_fourier_of(const tl_call *call);
tl_code tl_fourier_prepare_last(tl_call *call, tl_tensor **prepared);
