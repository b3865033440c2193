#include "ops/moving.h"

void tl_dense_axes(const tl_tensor *out, const tl_tensor *in, tl_copy_axis *axes) {
  size_t in_stride = in->size != 0;
  size_t out_stride = out->size != 0;
  for (int axis = in->rank; axis--;) {
    axes[axis] =
        (tl_copy_axis){(size_t)in->dims[axis], (ptrdiff_t)in_stride, (ptrdiff_t)out_stride};
    in_stride *= (size_t)in->dims[axis];
    out_stride *= (size_t)out->dims[axis];
  }
}

ptrdiff_t tl_narrow_axis(tl_copy_axis *axis, tl_dim begin, tl_dim step, tl_dim count) {
  ptrdiff_t offset = (ptrdiff_t)begin * axis->in;
  axis->count = (size_t)count;
  /* A step that is never taken may be of any size. */
  if (count > 1) axis->in *= (ptrdiff_t)step;
  return offset;
}

void tl_move(const tl_call *call, ptrdiff_t out_offset, const tl_tensor *in, ptrdiff_t in_offset,
             int rank, const tl_copy_axis *axes) {
  ptrdiff_t width = (ptrdiff_t)tl_width(in->dtype);
  tl_copy_strided(call->env->threads, (char *)call->out[0]->data + out_offset * width,
                  (const char *)in->data + in_offset * width, (size_t)width, rank, axes);
}

void tl_move_in_order(const tl_call *call, const tl_tensor *in, ptrdiff_t in_offset, int rank,
                      tl_copy_axis *axes) {
  size_t stride = 1;
  for (int axis = rank; axis--; stride *= axes[axis].count) axes[axis].out = (ptrdiff_t)stride;
  tl_move(call, 0, in, in_offset, rank, axes);
}
