#define ROUTINES tl_float64_routines
#include "linalg/kernels/table.h"
