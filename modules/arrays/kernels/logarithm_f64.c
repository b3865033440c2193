#define TL_REAL_BITS 64
#define LOGARITHM tl_logarithm_f64
#include "arrays/kernels/logarithm_template.h"
