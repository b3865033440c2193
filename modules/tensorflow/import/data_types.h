/* The numbers of TensorFlow's DataType. */
#pragma once

#include "base/dtype.h"

enum { DATA_TYPE_RESOURCE = 20 };

/* A reference dtype is its plain dtype, and a resource is a variant. TL_NO_DTYPE for one that
 * Tensorlet lacks. */
tl_dtype tl_dtype_from_tensorflow(uint32_t data_type);
/* 0 for TL_NO_DTYPE. */
int tl_dtype_to_tensorflow(tl_dtype dtype);
