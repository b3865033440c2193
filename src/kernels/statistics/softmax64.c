#define TL_REAL_BITS 64
#define SHIFTED_EXP tl_shifted_exp64
#define NORMALISE tl_normalise64

#include "kernels/statistics/softmax_loops.h"
