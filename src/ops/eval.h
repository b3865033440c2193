/* What the kernels of ops are written with. A pointer that comes back is to scratch unless it says
 * otherwise, and is NULL when out of memory. */
#pragma once

#include "ops/rules.h"

/* In a kernel flagged TL_OP_SIZED_BY_DATA: makes call->out[index], replacing any that is there. */
tl_code tl_create_output(tl_call *call, int index, tl_dtype dtype, int rank, const tl_dim *dims);
/* Fills an output with zeros, or empty strings, and gives its elements. */
void *tl_clear_output(const tl_call *call, int index);

/* The axis of input 0 that an item of `input` names, which the shape rule has checked. */
int tl_given_axis(const tl_call *call, int input, size_t item);
/* A bit for each of those that input 1 names. */
int tl_given_axes(const tl_call *call);

/* Room for `count` items of `width` bytes. */
void *tl_room(const tl_call *call, size_t count, size_t width);
void *tl_zeroed_room(const tl_call *call, size_t count, size_t width);
/* The state of an op that walks along an axis: zeroed at the start of the input, and in a stream
 * whatever the last chunk left. It holds no pointers. `bytes` is its first size; see also
 * tl_resize_carried_state. */
void *tl_carried_state(tl_call *call, uint64_t bytes);

/* A copy of the elements, cast. */
void *tl_copy_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype);
/* The same, or the elements themselves if they have that dtype. */
const void *tl_elements_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype);
/* Where a kernel writes elements of `dtype` that tl_unstage then casts into `output`: the output
 * itself when the widths agree. */
void *tl_staging(const tl_call *call, const tl_tensor *output, tl_dtype dtype);
void tl_unstage(const tl_tensor *output, const void *staged, tl_dtype dtype);

static inline tl_code tl_check_fraction(const tl_call *call, const char *name, double value) {
  if (value >= 0 && value <= 1) return TL_OK;
  return tl_reject(call, "'%s' must be from 0 to 1, not %g", name, value);
}
