/* What the ops that only move elements share. */
#pragma once

#include "kernels/strided.h"
#include "ops/rules.h"

/* The descriptor's parts for an op from T to T. */
#define TL_MOVED_OUTPUT .outputs = {"output", {TL_T}}
#define TL_ANY_T {"T", TL_EVERYTHING}
#define TL_INDEX_TYPE(name) {name, TL_INDICES, TL_INT32}

/* Axes with the dense strides of two tensors of one rank, and the counts of `in`. */
void tl_dense_axes(const tl_tensor *out, const tl_tensor *in, tl_copy_axis *axes);
/* A strided copy into output 0 from `in`. Offsets count elements. */
void tl_move(const tl_call *call, ptrdiff_t out_offset, const tl_tensor *in, ptrdiff_t in_offset,
             int rank, const tl_copy_axis *axes);

/* Fills output 0 with zeros, or empty strings. */
void tl_clear_output(const tl_call *call);

/* These pass what is not known yet. */
tl_code tl_require_rank(const tl_call *call, const tl_fact *fact, int least);
tl_code tl_require_least(const tl_call *call, const char *what, tl_dim value, int least);

/* Input 1 has `rank` and one row for each axis of input 0, whose rank output 0 shares. */
tl_code tl_unify_per_axis(const tl_call *call, int rank);
/* Reads an input that is one axis of `rank`. `*axis` is -1 until both are known. */
tl_code tl_read_axis(const tl_call *call, int input, int rank, int *axis);
/* Gives output 0 the shape that an input lists. */
tl_code tl_set_listed_shape(const tl_call *call, int input);

/* What is added to or cropped from the two ends of an axis. */
typedef struct tl_margins {
  tl_dim before;
  tl_dim after;
  tl_dim both;
} tl_margins;

/* Reads one row of a fact of shape [n, 2]. A negative margin is an error. */
tl_code tl_read_margins(const tl_call *call, const tl_fact *pairs, int row, tl_margins *margins);

/* Unifies every dimension but `skipped` of two facts of one known rank. */
tl_code tl_unify_others(const tl_call *call, tl_fact *a, tl_fact *b, int skipped);
/* Unifies `count` dimensions of `a` from `first_a` with those of `b` from `first_b`. */
tl_code tl_unify_run(const tl_call *call, tl_fact *a, int first_a, tl_fact *b, int first_b,
                     int count);
/* `wide` is `narrow` with one more axis, at `axis`. The rank of one of them must be known. */
tl_code tl_unify_inserted(const tl_call *call, tl_fact *wide, int axis, tl_fact *narrow);
