/* What each dtype is, and sets of dtypes. */
#pragma once

#include "tensorlet.h"

enum { TL_DTYPE_COUNT = TL_VARIANT + 1 };

typedef uint32_t tl_dtype_set;

#define TL_SET(dtype) (1U << (dtype))

enum {
  TL_SIGNED = TL_SET(TL_INT8) | TL_SET(TL_INT16) | TL_SET(TL_INT32) | TL_SET(TL_INT64),
  TL_UNSIGNED = TL_SET(TL_UINT8) | TL_SET(TL_UINT16) | TL_SET(TL_UINT32) | TL_SET(TL_UINT64),
  TL_INTEGERS = TL_SIGNED | TL_UNSIGNED,
  TL_INDICES = TL_SET(TL_INT32) | TL_SET(TL_INT64),
  TL_FLOATS = TL_SET(TL_FLOAT16) | TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64),
  TL_COMPLEXES = TL_SET(TL_COMPLEX64) | TL_SET(TL_COMPLEX128),
  TL_INEXACT = TL_FLOATS | TL_COMPLEXES,
  TL_REALS = TL_INTEGERS | TL_FLOATS,
  TL_NUMBERS = TL_REALS | TL_COMPLEXES,
  TL_PLAIN = TL_NUMBERS | TL_SET(TL_BOOL),
  TL_VALUES = TL_PLAIN | TL_SET(TL_STRING),          /* all that a user can hold */
  TL_BOXED = TL_SET(TL_STRING) | TL_SET(TL_VARIANT), /* elements are tl_box pointers */
  TL_EVERYTHING = TL_PLAIN | TL_BOXED,
};

typedef struct tl_dtype_traits {
  char name[14];
  uint8_t width; /* bytes an element */
} tl_dtype_traits;

extern const tl_dtype_traits tl_dtypes[TL_DTYPE_COUNT];

size_t tl_width(tl_dtype dtype);

static inline bool tl_dtype_in(tl_dtype dtype, tl_dtype_set set) { return set >> dtype & 1; }
/* The same for a number from outside, which may be no dtype at all. */
bool tl_is_dtype_in(int64_t number, tl_dtype_set set);

/* Complex numbers as pairs of floats: the dtype of a part, and else `dtype` itself. */
tl_dtype tl_part_dtype(tl_dtype dtype);
/* The dtype of 32 bits that holds a narrower one, and else `dtype` itself. */
tl_dtype tl_wide_dtype(tl_dtype dtype);
/* The dtype of 64 bits that holds a real or a bool. */
tl_dtype tl_long_dtype(tl_dtype dtype);

/* Element `index` of an array of any integer dtype or bool. uint64 wraps above 2^63. */
int64_t tl_load_integer(tl_dtype dtype, const void *elements, size_t index);
/* Stores into an array of int32 or int64. */
void tl_store_index(tl_dtype dtype, void *elements, size_t index, int64_t value);
