#define TL_REAL_BITS 32
#define LOGARITHM tl_logarithm_f32
#define HYPOT tl_hypot_f32
#define LOG_ADD_EXP tl_log_add_exp_f32
#include "arrays/kernels/special_template.h"
