/* What the ops that only move elements share. Offsets and strides count elements. */
#pragma once

#include "kernels/strided.h"
#include "ops/axes.h"
#include "ops/eval.h"

/* The descriptor's parts for an op from T to T. */
#define TL_MOVED_OUTPUT .outputs = {"output", {TL_T}}
#define TL_ANY_T {"T", TL_EVERYTHING}

/* Axes with the dense strides of two tensors of one rank, and the counts of `in`. */
void tl_dense_axes(const tl_tensor *out, const tl_tensor *in, tl_copy_axis *axes);
/* Keeps `count` indices of the input's side of an axis, `step` apart, and gives the offset of the
 * first, which is `begin`. */
ptrdiff_t tl_narrow_axis(tl_copy_axis *axis, tl_dim begin, tl_dim step, tl_dim count);
/* A strided copy into output 0 from `in`. */
void tl_move(const tl_call *call, ptrdiff_t out_offset, const tl_tensor *in, ptrdiff_t in_offset,
             int rank, const tl_copy_axis *axes);
/* The same, to fill the output in the order of the axes, whose `out` it sets. */
void tl_move_in_order(const tl_call *call, const tl_tensor *in, ptrdiff_t in_offset, int rank,
                      tl_copy_axis *axes);
