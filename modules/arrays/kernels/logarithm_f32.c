#define TL_REAL_BITS 32
#define LOGARITHM tl_logarithm_f32
#include "arrays/kernels/logarithm_template.h"
