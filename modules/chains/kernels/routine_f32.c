#define TL_REAL_BITS 32
#define RUN_ROUTINE tl_run_routine_f32
#include "chains/kernels/routine_template.h"
