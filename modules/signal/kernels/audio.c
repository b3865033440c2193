#include "signal/kernels/audio.h"

void tl_hann_frame(double *out, const float *samples, size_t step, const double *roots,
                   size_t count) {
  for (size_t i = 0; i < count; i++) out[i] = samples[i * step] * (0.5 - 0.5 * roots[2 * i]);
}

void tl_magnitudes(float *out, const double *bins, size_t count, bool squared) {
  for (size_t i = 0; i < count; i++, bins += 2) {
    float power = (float)(bins[0] * bins[0] + bins[1] * bins[1]);
    out[i] = squared ? power : __builtin_sqrtf(power);
  }
}

void tl_add_to_bands(double *bands, const float *powers, const uint32_t *lower_bands,
                     const double *shares, size_t count) {
  for (size_t i = 0; i < count; i++) {
    double magnitude = __builtin_sqrt(powers[i]);
    double lower = magnitude * shares[i];
    bands[lower_bands[i]] += lower;
    bands[lower_bands[i] + 1] += magnitude - lower;
  }
}

void tl_cosine_transform(float *out, size_t count, const double *values, size_t length,
                         const double *roots) {
  double scale = __builtin_sqrt(2 / (double)length);
  for (size_t k = 0; k < count; k++) {
    double sum = 0;
    for (size_t i = 0, angle = k; i < length; i++) {
      sum += values[i] * roots[2 * angle];
      angle += 2 * k;
      if (angle >= 4 * length) angle -= 4 * length;
    }
    out[k] = (float)(sum * scale);
  }
}
