/* Payne and Hanek's method: x is an integer times a power of two, so only a short window of the
 * bits of 2 / pi decides x * 2 / pi modulo 4. */
#include "kernels/elementwise/far_angle.h"

#include <stdint.h>
#include <string.h>

#include "kernels/elementwise/coefficients.h"

/* 53 bits of the significand, 62 that can cancel, and 64 of the result fit in six words. */
enum { WINDOW_WORDS = 6, ZEROS_BEFORE_POINT = 32 };

double tl_reduce_far_angle(double x, unsigned *turns) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  int first = (int)(bits >> 52) - 1075 - 2 + ZEROS_BEFORE_POINT;

  /* Least significant word first; the binary point lies two bits below the top. */
  uint32_t product[WINDOW_WORDS + 1] = {0};
  for (int half = 0; half < 2; half++, significand >>= 32) {
    uint64_t carry = 0;
    for (int i = 0; i < WINDOW_WORDS; i++, carry >>= 32) {
      const uint32_t *words = tl_two_over_pi + first / 32 + WINDOW_WORDS - 1 - i;
      uint32_t window = (uint32_t)(((uint64_t)words[0] << 32 | words[1]) >> (32 - first % 32));
      carry += (uint64_t)window * (uint32_t)significand + product[i + half];
      product[i + half] = (uint32_t)carry;
    }
  }
  uint64_t top = (uint64_t)product[5] << 32 | product[4];
  uint64_t next = (uint64_t)product[3] << 32 | product[2];
  *turns = (unsigned)((top + (1ULL << 61)) >> 62);
  /* The fraction is signed. Where it is tiny, its low word is taken with a sign too, so that the
   * sum does not cancel. */
  int64_t high = (int64_t)(top << 2) / 4 + (int64_t)(next >> 63);
  double fraction = (double)high + (double)(int64_t)next * 0x1p-64;
  return fraction * (0x1p-62 * 1.57079632679489661923) + x * 0;
}
