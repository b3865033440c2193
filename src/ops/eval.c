#include "ops/eval.h"

#include <string.h>

#include "kernels/cast.h"

tl_code tl_create_output(tl_call *call, int index, tl_dtype dtype, int rank, const tl_dim *dims) {
  tl_tensor *output = tl_tensor_create(call->env, dtype, rank, dims);
  if (!output) return call->env->code;
  tl_tensor_release(call->env, call->out[index]);
  call->out[index] = output;
  return TL_OK;
}

void *tl_clear_output(const tl_call *call, int index) {
  return memset(call->out[index]->data, 0, tl_tensor_bytes(call->out[index]));
}

int tl_given_axis(const tl_call *call, int input, size_t item) {
  const tl_tensor *list = call->in[input];
  int axis = (int)tl_load_integer(list->dtype, list->data, item);
  return axis < 0 ? axis + call->in[0]->rank : axis;
}

int tl_given_axes(const tl_call *call) {
  int axes = 0;
  for (size_t i = 0; i < call->in[1]->size; i++) axes |= 1 << tl_given_axis(call, 1, i);
  return axes;
}

void *tl_room(const tl_call *call, size_t count, size_t width) {
  return tl_scratch(call->env, (uint64_t)count * width);
}

void *tl_zeroed_room(const tl_call *call, size_t count, size_t width) {
  void *room = tl_room(call, count, width);
  return room ? memset(room, 0, count * width) : NULL;
}

void *tl_carried_state(tl_call *call, uint64_t bytes) {
  tl_carry *carry = call->carry;
  if (!carry) return tl_zeroed_room(call, (size_t)TL_MIN(bytes, SIZE_MAX), 1);
  if (!carry->state) {
    carry->state = tl_alloc_zeroed(call->env, bytes + TL_OVERREAD);
    carry->bytes = carry->state ? (size_t)bytes : 0;
  }
  return carry->state;
}

void *tl_copy_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype) {
  void *copy = tl_room(call, tensor->size, tl_width(dtype));
  if (copy) tl_cast(copy, dtype, tensor->data, tensor->dtype, tensor->size);
  return copy;
}

const void *tl_elements_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype) {
  return tensor->dtype == dtype ? tensor->data : tl_copy_as(call, tensor, dtype);
}

void *tl_staging(const tl_call *call, const tl_tensor *output, tl_dtype dtype) {
  if (tl_width(output->dtype) == tl_width(dtype)) return output->data;
  return tl_room(call, output->size, tl_width(dtype));
}

void tl_unstage(const tl_tensor *output, const void *staged, tl_dtype dtype) {
  if (staged != output->data) tl_cast(output->data, output->dtype, staged, dtype, output->size);
}
