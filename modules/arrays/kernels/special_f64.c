#define TL_REAL_BITS 64
#define LOGARITHM tl_logarithm_f64
#define HYPOT tl_hypot_f64
#define LOG_ADD_EXP tl_log_add_exp_f64
#include "arrays/kernels/special_template.h"
