#include "tensorflow/import/data_types.h"

/* Added to a dtype's number for the output of a variable. */
enum { DATA_TYPE_REFERENCE = 100 };

static const uint8_t data_types[TL_DTYPE_COUNT] = {
    [TL_BOOL] = 10,     [TL_INT8] = 6,        [TL_INT16] = 5,   [TL_INT32] = 3,
    [TL_INT64] = 9,     [TL_UINT8] = 4,       [TL_UINT16] = 17, [TL_UINT32] = 22,
    [TL_UINT64] = 23,   [TL_FLOAT16] = 19,    [TL_FLOAT32] = 1, [TL_FLOAT64] = 2,
    [TL_COMPLEX64] = 8, [TL_COMPLEX128] = 18, [TL_STRING] = 7,  [TL_VARIANT] = 21,
};

tl_dtype tl_dtype_from_tensorflow(uint32_t data_type) {
  if (data_type > DATA_TYPE_REFERENCE) data_type -= DATA_TYPE_REFERENCE;
  if (data_type == DATA_TYPE_RESOURCE) return TL_VARIANT;
  for (int dtype = 0; dtype < TL_DTYPE_COUNT; dtype++) {
    if (data_types[dtype] == data_type) return (tl_dtype)dtype;
  }
  return TL_NO_DTYPE;
}

int tl_dtype_to_tensorflow(tl_dtype dtype) { return data_types[dtype]; }
