/* What shape rules are written with.
 *
 * A rule sees facts, of which any part may be unknown, and changes them only through tl_set_* and
 * tl_unify_*, which add knowledge or fail on a contradiction. Used on an input they check it, and
 * reason backwards. A rule that lacks something returns TL_OK and is run again later. Checks such
 * as `dim < 0` are safe on any tl_dim, since what is not constant compares above every constant;
 * `dim > n` and `dim != n` need tl_is_constant. */
#pragma once

#include "base/scratch.h"
#include "ops/op.h"

/* Fails with TL_INVALID_ARGUMENT. The op's name is put in front on the way up. */
#define tl_reject(call, ...) tl_fail((call)->env, TL_INVALID_ARGUMENT, __VA_ARGS__)

/* An unknown `rank` adds nothing. */
tl_code tl_set_rank(const tl_call *call, tl_fact *fact, int rank);
/* The fact's rank must be known. An unknown `dim` adds nothing; a negative one is an error. */
tl_code tl_set_dim(const tl_call *call, tl_fact *fact, int axis, tl_dim dim);
tl_code tl_set_shape(const tl_call *call, tl_fact *fact, int rank, const tl_dim *dims);
tl_code tl_set_dtype(const tl_call *call, tl_fact *fact, tl_dtype dtype);

/* These flow both ways. */
tl_code tl_unify_rank(const tl_call *call, tl_fact *a, tl_fact *b);
tl_code tl_unify_dim(const tl_call *call, tl_fact *a, int axis_a, tl_fact *b, int axis_b);
tl_code tl_unify_shape(const tl_call *call, tl_fact *a, tl_fact *b);

/* The shape rule of an op whose shape signature says it all. */
tl_code tl_shape_by_signature(tl_call *call);
/* The shape rule of an op whose output 0 has the shape of input 0. */
tl_code tl_shape_like_input(tl_call *call);

/* These pass what is not known yet. `what` is for the message. */
tl_code tl_require_rank(const tl_call *call, const tl_fact *fact, int least);
tl_code tl_require_size(const tl_call *call, const tl_fact *fact, int axis, int least);
tl_code tl_require_least(const tl_call *call, const char *what, tl_dim value, int least);
/* The same for an input that is an integer scalar. */
tl_code tl_require_count(const tl_call *call, int input, const char *what, int least);

/* The one element of an integer or bool fact, as far as it is known. It may be of any rank, as
 * TensorFlow mostly allows; where it insists on a scalar, say so in the shape signature too. */
tl_code tl_read_scalar(const tl_call *call, const tl_fact *fact, tl_dim *value);
/* The items of an integer vector or scalar of at most TL_MAX_RANK, as far as they are known.
 * `*count` is TL_UNKNOWN_RANK when its length is not. */
tl_code tl_read_vector(const tl_call *call, const tl_fact *fact, int *count, tl_dim *items);
/* Gives output 0 the shape that an input lists. */
tl_code tl_set_listed_shape(const tl_call *call, int input);
/* The broadcast of two shapes, aligned at their ends; `dims` gets the longer one's rank. An
 * unknown or symbolic dimension beside a constant above 1 gives the constant, and two different
 * symbols are taken to be one. False when they do not broadcast. */
bool tl_broadcast_dims(int rank_a, const tl_dim *a, int rank_b, const tl_dim *b, tl_dim *dims);
/* Sets `out` to the broadcast of the facts, once their ranks are known. */
tl_code tl_set_broadcast(const tl_call *call, tl_fact *out, int count, tl_fact *const *facts);
/* For a dimension that depends on data: a fresh symbol, unless something is known of it. */
void tl_set_fresh_dim(const tl_call *call, tl_fact *fact, int axis);
