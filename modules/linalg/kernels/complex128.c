#define IS_COMPLEX
#define ROUTINES tl_complex128_routines
#include "linalg/kernels/table.h"
