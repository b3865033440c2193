/* Written by scripts/fit-coefficients.py. Polynomials start at their constant term. */
#pragma once

#include <stdint.h>

/* e^x = 1 + x p(x), within 1.6 and 0.044 ULP. */
extern const float tl_exp32[5];
extern const double tl_exp64[11];
/* e^x - 1 = x + x^2 p(x), within 0.23 and 0.033 ULP. */
extern const float tl_expm132[5];
extern const double tl_expm164[11];
/* 2 atanh(s) = 2 s + s^3 p(s^2), within 0.017 and 0.018 ULP. */
extern const float tl_log32[3];
extern const double tl_log64[7];
/* 2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 p(s^2), within 0.0001 ULP. */
extern const double tl_log_tail64[7];
/* sin(x) = x + x^3 p(x^2), within 0.11 and 0.015 ULP. */
extern const float tl_sin32[4];
extern const double tl_sin64[8];
/* tan(x) = x + x^3 p(x^2), within 0.12 ULP. */
extern const double tl_tan64[14];
/* asin(x) = x + x^3 p(x^2), within 0.14 ULP. */
extern const double tl_asin64[12];
/* atan(x) = x + x^3 p(x^2), within 0.37 and 0.22 ULP. */
extern const float tl_atan32[8];
extern const double tl_atan64[20];
/* erfc(x) = e^(-x - x p(x)), within 0.075 and 0.21 ULP. */
extern const float tl_erf32[9];
extern const double tl_erf64[24];
/* erfc(x) = e^(-x^2) (1 + p((x - 4) / (x + 4))) / (1 + 2 x), within 0.099 ULP. */
extern const double tl_erfc64[22];
/* ln 2 as a sum; all terms but the last are short. */
extern const float tl_ln2_parts32[2];
extern const double tl_ln2_parts64[2];
/* pi / 2 as a sum; all terms but the last are short. */
extern const float tl_half_pi_parts32[4];
extern const double tl_half_pi_parts64[4];
/* 2 / pi, from its whole part of 0 on. */
extern const uint32_t tl_two_over_pi[38];
