#define TL_REAL_BITS 64
#define RUN_ROUTINE tl_run_routine_f64
#include "chains/kernels/routine_template.h"
