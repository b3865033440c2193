#define TL_REAL_BITS 32
#define SHIFTED_EXP tl_shifted_exp32
#define NORMALISE tl_normalise32

#include "kernels/statistics/softmax_loops.h"
