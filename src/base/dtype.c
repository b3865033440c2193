#include "base/dtype.h"

const tl_dtype_traits tl_dtypes[TL_DTYPE_COUNT] = {
    [TL_NO_DTYPE] = {"unknown", 0},
    [TL_BOOL] = {"bool", 1},
    [TL_INT8] = {"int8", 1},
    [TL_INT16] = {"int16", 2},
    [TL_INT32] = {"int32", 4},
    [TL_INT64] = {"int64", 8},
    [TL_UINT8] = {"uint8", 1},
    [TL_UINT16] = {"uint16", 2},
    [TL_UINT32] = {"uint32", 4},
    [TL_UINT64] = {"uint64", 8},
    [TL_FLOAT16] = {"float16", 2},
    [TL_FLOAT32] = {"float32", 4},
    [TL_FLOAT64] = {"float64", 8},
    [TL_COMPLEX64] = {"complex64", 8},
    [TL_COMPLEX128] = {"complex128", 16},
    [TL_STRING] = {"string", sizeof(void *)},
    [TL_VARIANT] = {"variant", sizeof(void *)},
};

size_t tl_width(tl_dtype dtype) { return tl_dtypes[dtype].width; }

bool tl_is_dtype_in(int64_t number, tl_dtype_set set) {
  return number >= 0 && number < TL_DTYPE_COUNT && tl_dtype_in((tl_dtype)number, set);
}

const char *tl_dtype_name(tl_dtype dtype) {
  return tl_dtypes[tl_is_dtype_in(dtype, TL_EVERYTHING) ? dtype : TL_NO_DTYPE].name;
}

int64_t tl_load_integer(tl_dtype dtype, const void *elements, size_t index) {
  switch (dtype) {
  case TL_INT32: return ((const int32_t *)elements)[index];
  case TL_INT8: return ((const int8_t *)elements)[index];
  case TL_INT16: return ((const int16_t *)elements)[index];
  case TL_BOOL:
  case TL_UINT8: return ((const uint8_t *)elements)[index];
  case TL_UINT16: return ((const uint16_t *)elements)[index];
  case TL_UINT32: return ((const uint32_t *)elements)[index];
  default: return ((const int64_t *)elements)[index];
  }
}

void tl_store_index(tl_dtype dtype, void *elements, size_t index, int64_t value) {
  if (dtype == TL_INT32) {
    ((int32_t *)elements)[index] = (int32_t)value;
  } else {
    ((int64_t *)elements)[index] = value;
  }
}

tl_dtype tl_part_dtype(tl_dtype dtype) {
  return dtype == TL_COMPLEX64 ? TL_FLOAT32 : dtype == TL_COMPLEX128 ? TL_FLOAT64 : dtype;
}

tl_dtype tl_wide_dtype(tl_dtype dtype) {
  return tl_width(dtype) >= 4 ? dtype : dtype == TL_FLOAT16 ? TL_FLOAT32 : TL_INT32;
}

tl_dtype tl_long_dtype(tl_dtype dtype) {
  return tl_dtype_in(dtype, TL_FLOATS) ? TL_FLOAT64 : dtype == TL_UINT64 ? dtype : TL_INT64;
}
