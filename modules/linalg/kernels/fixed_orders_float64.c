#define FIXED_ORDERS tl_float64_fixed_orders
#include "linalg/kernels/side_by_side.h"
