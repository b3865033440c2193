#include "ops/dense/staging.h"

#include "kernels/cast.h"
#include "kernels/strided.h"

tl_dtype tl_working_dtype(tl_dtype dtype) {
  if (tl_dtype_in(dtype, TL_INTEGERS)) return tl_width(dtype) == 8 ? TL_INT64 : TL_INT32;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) return TL_COMPLEX128;
  return dtype == TL_FLOAT64 ? TL_FLOAT64 : TL_FLOAT32;
}

const void *tl_converted(tl_env *env, const void *data, size_t count, tl_dtype from, tl_dtype to) {
  if (from == to || !data) return data;
  void *converted = tl_scratch(env, (uint64_t)count * tl_width(to));
  if (converted) tl_cast(converted, to, data, from, count);
  return converted;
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

const void *tl_stage_input(tl_env *env, const tl_tensor *input, tl_dtype type,
                           bool channels_first) {
  const void *data = input->data;
  if (channels_first) {
    data = tl_transposed(env, data, tl_width(input->dtype), (size_t)input->dims[0],
                         (size_t)input->dims[1], tl_extent(input, 2, 4));
  }
  return tl_converted(env, data, input->size, input->dtype, type);
}

void *tl_stage_output(tl_env *env, const tl_tensor *output, tl_dtype type, bool channels_first) {
  if (type == output->dtype && !channels_first) return output->data;
  return tl_scratch(env, (uint64_t)output->size * tl_width(type));
}

tl_code tl_commit_output(tl_env *env, tl_tensor *output, const void *staged, tl_dtype type,
                         bool channels_first) {
  if (staged == output->data) return TL_OK;
  if (channels_first) {
    staged = tl_transposed(env, staged, tl_width(type), (size_t)output->dims[0],
                           tl_extent(output, 2, 4), (size_t)output->dims[1]);
    TL_TRY_ALLOC(staged);
  }
  tl_cast(output->data, output->dtype, staged, type, output->size);
  return TL_OK;
}

void *tl_worker_scratch(tl_env *env, uint64_t bytes) {
  return tl_scratch(env, TL_MIN(bytes, UINT32_MAX) * (uint64_t)tl_worker_count(env->threads));
}
