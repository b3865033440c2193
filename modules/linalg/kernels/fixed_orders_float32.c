#define IS_SINGLE
#define FIXED_ORDERS tl_float32_fixed_orders
#include "linalg/kernels/side_by_side.h"
