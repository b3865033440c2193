/* What the shape rules of ops that work on chosen axes are written with. A set of axes has a bit
 * for each. */
#pragma once

#include "ops/rules.h"

/* Turns an axis in [-rank, rank) into one in [0, rank). */
tl_code tl_resolve_axis(const tl_call *call, int64_t axis, int rank, int *resolved);
/* Reads an input that is one axis of `rank`. `*axis` is -1 until both are known. */
tl_code tl_read_axis(const tl_call *call, int input, int rank, int *axis);
/* The same for the axis of input 0 that the scalar input 1 names. */
tl_code tl_read_along(const tl_call *call, int *axis);
/* Adds item `index` of input 1 to a set of input 0's axes, which must not have it yet. `*axis` is
 * -1 while it is unknown. */
tl_code tl_add_axis(const tl_call *call, int index, int *axes, int *axis);

/* What is added to or cropped from the two ends of an axis. */
typedef struct tl_margins {
  tl_dim before;
  tl_dim after;
  tl_dim both;
} tl_margins;

/* Reads one row of a fact of shape [n, 2]. A negative margin is an error. */
tl_code tl_read_margins(const tl_call *call, const tl_fact *pairs, int row, tl_margins *margins);

/* Input 1, whose rank is known, has one row for each axis of input 0, whose rank output 0 shares.
 */
tl_code tl_unify_per_axis(const tl_call *call);
/* Unifies `count` dimensions of `a` from `first_a` with those of `b` from `first_b`. */
tl_code tl_unify_run(const tl_call *call, tl_fact *a, int first_a, tl_fact *b, int first_b,
                     int count);
/* Unifies the ranks, and every dimension outside the set `skipped`. */
tl_code tl_unify_others(const tl_call *call, tl_fact *a, tl_fact *b, int skipped);
/* `narrow` is `wide` without the set `dropped`. */
tl_code tl_unify_dropped(const tl_call *call, tl_fact *wide, int dropped, tl_fact *narrow);
/* Gives output 0 the shape of input 0 but for `axis`, whose size it sets to `dim`. With an `axis`
 * below 0, only the rank. */
tl_code tl_unify_except(const tl_call *call, int axis, tl_dim dim);
/* Gives a set of axes the size 1. */
tl_code tl_set_ones(const tl_call *call, tl_fact *fact, int axes);

/* The shape rule of an op that walks along the axis of tl_read_along and keeps the shape. */
tl_code tl_shape_along_axis(tl_call *call);
/* The shape rule of an op that works along the last axis and keeps the shape. */
static inline tl_code tl_shape_along_last(tl_call *call) {
  TL_TRY(tl_shape_like_input(call));
  return tl_require_rank(call, call->in[0], 1);
}
/* The shape rule of an op that makes, of the rows of input 0, as many as the data call for. */
static inline tl_code tl_shape_regrouping(tl_call *call) {
  TL_TRY(tl_unify_others(call, call->in[0], call->out[0], 1));
  if (call->in[0]->rank > 0) tl_set_fresh_dim(call, call->out[0], 0);
  return tl_require_rank(call, call->in[0], 1);
}
/* The same, where input 1 is a vector that gives each row its group. */
static inline tl_code tl_shape_grouping_rows(tl_call *call) {
  TL_TRY(tl_shape_regrouping(call));
  return tl_has_rank(call->in[0]) ? tl_unify_dim(call, call->in[0], 0, call->in[1], 0) : TL_OK;
}
/* `data` has a cell for each of `indices`, and `rows` is a list of such cells, of any length. */
static inline tl_code tl_unify_cells(const tl_call *call, tl_fact *indices, tl_fact *data,
                                     tl_fact *rows) {
  if (!tl_has_rank(data) || !tl_has_rank(indices)) return TL_OK;
  if (indices->rank > data->rank ||
      tl_unify_run(call, data, 0, indices, 0, indices->rank) != TL_OK) {
    return tl_reject(call, "data %s does not start with the shape of the ids, %s",
                     tl_shape_phrase(data).text, tl_shape_phrase(indices).text);
  }
  TL_TRY(tl_set_rank(call, rows, data->rank - indices->rank + 1));
  return tl_unify_run(call, data, indices->rank, rows, 1, rows->rank - 1);
}
/* The shape rule of an op of data, the segment of each of its cells, and the number of segments. */
static inline tl_code tl_shape_unsorted_segments(tl_call *call) {
  TL_TRY(tl_require_count(call, 2, "'num_segments'", 0));
  TL_TRY(tl_unify_cells(call, call->in[1], call->in[0], call->out[0]));
  return call->out[0]->rank > 0 ? tl_set_dim(call, call->out[0], 0, tl_item(call->in[2], 0))
                                : TL_OK;
}
