/* What the rewrites share for reading steps, and for adding them. A step may be NULL. */
#pragma once

#include "graphs/plan/scan.h"
#include "kernels/elementwise/elementwise_op.h"

/* ---- Reading ---- */

bool tl_step_is(const tl_step *step, const char *op);
/* An elementwise op that does just this. */
bool tl_step_does(const tl_step *step, tl_primitive primitive);
tl_list_kind tl_list_step(const tl_step *step);
/* An attribute that the op has. */
int64_t tl_step_integer(const tl_step *step, const char *attr);
/* The value of an integer tensor of one element, as far as it is known. */
tl_dim tl_only_item(const tl_value *value);
/* A Gather or a GatherV2 with no batch axes. */
bool tl_is_gather(const tl_step *step);
/* -1 if it is not known. */
int tl_gather_axis(const tl_step *gather);
/* Whether a length is a symbol, as that of time is in a stream. */
static inline bool tl_is_open(tl_dim length) {
  return length != TL_UNKNOWN && !tl_is_constant(length);
}
/* A StridedSlice that keeps the start of every axis. */
bool tl_takes_start(const tl_step *step);
/* Whether the axes before `axis` are alike, and so are those after the next `of_a` and `of_b`. */
bool tl_alike_around(const tl_fact *a, int of_a, const tl_fact *b, int of_b, int axis);

/* An integer tensor whose element at (i, j, ...) is first + i * steps[0] + j * steps[1] + ... */
typedef struct tl_progression {
  int64_t first;
  int64_t steps[TL_MAX_RANK]; /* 0 along an axis of length 1 */
} tl_progression;

/* False unless the value is known to be one (progressions.c). */
bool tl_read_progression(const tl_value *value, tl_progression *progression);
/* Whether it is the vector 0, 1, ... of that length. */
bool tl_counts_up_to(const tl_value *value, tl_dim length);

/* The tensor whose rows are the elements of a list, or of an array after that flow; or NULL
 * (lists.c). */
tl_value *tl_rows_in_list(const tl_value *list);
tl_value *tl_rows_in_array(const tl_value *handle, const tl_value *flow);

/* ---- Adding. Each gives NULL on failure, and for an input that is NULL. ---- */

#define TL_INPUTS(...)                                                                             \
  (int)TL_COUNT_OF(((tl_value *[]){__VA_ARGS__})), (tl_value *[]) { __VA_ARGS__ }

/* An op with its default attributes and one output. */
tl_value *tl_apply(tl_builder *builder, const char *op, int count, tl_value *const *inputs);
tl_value *tl_apply_operation(tl_builder *builder, const tl_operation *operation, int count,
                             tl_value *const *inputs);
/* An int32 constant of that shape. */
tl_value *tl_integers(tl_builder *builder, int rank, const tl_dim *dims, const tl_dim *items);
tl_value *tl_integer(tl_builder *builder, tl_dim item);
/* The paddings of a Pad that adds to one axis. */
tl_value *tl_margins(tl_builder *builder, int rank, int axis, tl_dim before, tl_dim after);
/* Pads an axis with copies of its first and its last frame (edges.c). */
tl_value *tl_repeat_edges(tl_builder *builder, tl_value *value, int axis, tl_dim before,
                          tl_dim after);
/* A scalar of a real dtype. */
tl_value *tl_scalar(tl_builder *builder, tl_dtype dtype, double number);
/* A constant of the fact's dtype and shape, which are known. */
tl_value *tl_zeros_like(tl_builder *builder, const tl_fact *fact);
/* With as many rows as it takes, each of a constant shape that is not empty. */
tl_value *tl_as_rows(tl_builder *builder, tl_value *value, int rank, const tl_dim *row);
tl_value *tl_move_axis(tl_builder *builder, tl_value *value, int from, int to);
