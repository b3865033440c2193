#define IS_SINGLE
#define ROUTINES tl_float32_routines
#include "linalg/kernels/table.h"
