/* The numbers of TensorFlow's DataType. They are inline, for TensorFlow Lite's reader too. */
#pragma once

#include "base/dtype.h"

/* The second is added to a dtype's number for the output of a variable. */
enum { DATA_TYPE_RESOURCE = 20, DATA_TYPE_REFERENCE = 100 };

/* 0 for TL_NO_DTYPE. */
static inline int tl_dtype_to_tensorflow(tl_dtype dtype) {
  static const uint8_t data_types[TL_DTYPE_COUNT] = {
      [TL_BOOL] = 10,     [TL_INT8] = 6,        [TL_INT16] = 5,   [TL_INT32] = 3,
      [TL_INT64] = 9,     [TL_UINT8] = 4,       [TL_UINT16] = 17, [TL_UINT32] = 22,
      [TL_UINT64] = 23,   [TL_FLOAT16] = 19,    [TL_FLOAT32] = 1, [TL_FLOAT64] = 2,
      [TL_COMPLEX64] = 8, [TL_COMPLEX128] = 18, [TL_STRING] = 7,  [TL_VARIANT] = 21,
  };
  return data_types[dtype];
}

/* A reference dtype is its plain dtype, and a resource is a variant. TL_NO_DTYPE for one that
 * Tensorlet lacks. */
static inline tl_dtype tl_dtype_from_tensorflow(uint32_t data_type) {
  if (data_type > DATA_TYPE_REFERENCE) data_type -= DATA_TYPE_REFERENCE;
  if (data_type == DATA_TYPE_RESOURCE) return TL_VARIANT;
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    if ((uint32_t)tl_dtype_to_tensorflow((tl_dtype)dtype) == data_type) return (tl_dtype)dtype;
  }
  return TL_NO_DTYPE;
}
