/* What the ops that work along an axis have in common. */
#pragma once

#include "kernels/statistics/reduce.h"
#include "ops/rules.h"

/* The axis of input 0 that the scalar input 1 names; -1 while either is unknown. */
tl_code tl_read_along(const tl_call *call, int *axis);
/* A bit for each axis of input 0 that input 1 lists; -1 while any is unknown. */
tl_code tl_read_axes(const tl_call *call, int *axes);
/* The shape rule of an op that walks along the axis of tl_read_along and keeps the shape. */
tl_code tl_shape_along_axis(tl_call *call);
/* Refuses a scalar as input 0. */
tl_code tl_require_axis(const tl_call *call);
/* The shape rule of an op that works along the last axis and keeps the shape. */
tl_code tl_shape_along_last(tl_call *call);
/* The shape rule of an op that groups the rows of input 0 by the vector that is input 1, into as
 * many groups as the data call for. */
tl_code tl_shape_grouping_rows(tl_call *call);
/* Gives `out` the shape of `in` but for `axis`, whose size it sets to `dim`. */
tl_code tl_unify_except(const tl_call *call, tl_fact *in, tl_fact *out, int axis, tl_dim dim);
/* Scalar input `index`, as far as it is known, which must be at least `least`. */
tl_code tl_read_count(const tl_call *call, int index, const char *name, tl_dim least,
                      tl_dim *count);
tl_code tl_check_fraction(const tl_call *call, const char *name, double value);

tl_around tl_around_axis(const tl_tensor *tensor, int axis);
/* Complex numbers as pairs of floats: the dtype of a part, and else `dtype` itself. */
tl_dtype tl_part_dtype(tl_dtype dtype);
/* The dtype of 32 bits that holds a narrower one, and else `dtype` itself. */
tl_dtype tl_wide_dtype(tl_dtype dtype);
/* The dtype of 64 bits that holds a real or a bool. */
tl_dtype tl_long_dtype(tl_dtype dtype);
/* The elements themselves, or a copy in scratch that is cast. NULL when out of memory. */
const void *tl_elements_as(const tl_call *call, const tl_tensor *tensor, tl_dtype dtype);
/* Where a kernel writes elements of `dtype` that tl_unstage then casts into `output`: the output
 * itself when the widths agree. NULL when out of memory. */
void *tl_staging(const tl_call *call, const tl_tensor *output, tl_dtype dtype);
void tl_unstage(const tl_tensor *output, const void *staged, tl_dtype dtype);
/* In scratch. NULL when out of memory. */
uint32_t *tl_zeroed_counts(const tl_call *call, size_t size);

/* Reduces the axes that have a bit in `axes`; `how` is of TL_REDUCE_*. */
tl_code tl_reduce_axes(const tl_call *call, const tl_tensor *input, unsigned how, int axes,
                       void *out, tl_dtype dtype);
