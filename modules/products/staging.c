#include "products/staging.h"

#include "kernels/strided.h"

tl_dtype tl_working_dtype(tl_dtype dtype) {
  if (tl_dtype_in(dtype, TL_INTEGERS)) return tl_width(dtype) == 8 ? TL_INT64 : TL_INT32;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) return TL_COMPLEX128;
  return dtype == TL_FLOAT64 ? TL_FLOAT64 : TL_FLOAT32;
}

/* Between a dense array and a strided view, which is the source if `gathers`. */
static void copy_view(tl_env *env, void *out, const void *data, size_t width, int rank,
                      const size_t *dims, const size_t *strides, bool gathers) {
  tl_copy_axis axes[TL_MAX_RANK];
  size_t dense = 1;
  for (int axis = rank - 1; axis >= 0; dense *= dims[axis--]) {
    axes[axis] = (tl_copy_axis){dims[axis], (ptrdiff_t)(gathers ? strides[axis] : dense),
                                (ptrdiff_t)(gathers ? dense : strides[axis])};
  }
  if (dense) tl_copy_strided(env->threads, out, data, width, rank, axes);
}

void tl_gather(tl_env *env, void *out, const void *data, size_t width, int rank, const size_t *dims,
               const size_t *strides) {
  copy_view(env, out, data, width, rank, dims, strides, true);
}

void tl_scatter(tl_env *env, void *out, const void *data, size_t width, int rank,
                const size_t *dims, const size_t *strides) {
  copy_view(env, out, data, width, rank, dims, strides, false);
}

void *tl_gathered(tl_env *env, const void *data, size_t width, int rank, const size_t *dims,
                  const size_t *strides) {
  tl_dim bytes = (tl_dim)width;
  for (int axis = 0; axis < rank; axis++) bytes = tl_dim_mul(bytes, (tl_dim)dims[axis]);
  void *copy = data ? tl_scratch(env, (uint64_t)bytes) : NULL;
  if (copy) tl_gather(env, copy, data, width, rank, dims, strides);
  return copy;
}

const void *tl_transposed(tl_env *env, const void *data, size_t width, size_t count, size_t rows,
                          size_t columns) {
  if (rows == 1 || columns == 1) return data;
  return tl_gathered(env, data, width, 3, (size_t[]){count, columns, rows},
                     (size_t[]){rows * columns, 1, columns});
}
