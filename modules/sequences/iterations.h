/* What the steps of a loop have to do with the number of its iteration, t, which starts at 0. */
#pragma once

#include "sequences/patterns.h"

/* rate * t + offset */
typedef struct tl_linear {
  int64_t rate, offset;
} tl_linear;

/* A step that picks one index of one axis of a tensor from outside the loop. */
typedef struct tl_row_read {
  tl_value *source;
  int axis;
  tl_linear index;
} tl_row_read;

/* Whether the value may differ from one iteration to the next. */
bool tl_is_in_loop(const tl_added_loop *loop, const tl_value *value);
/* What the body gives a variable for the next iteration. */
tl_value *tl_next_value(const tl_added_loop *loop, int variable);
/* Element `index` of an integer value. False unless it is known to be linear. */
bool tl_read_linear(const tl_added_loop *loop, const tl_value *value, size_t index,
                    tl_linear *linear);
/* The step may be outside the loop, and may be NULL. */
bool tl_read_row(const tl_added_loop *loop, const tl_step *step, tl_row_read *read);
/* TL_UNKNOWN unless the condition only holds counters against bounds that are known. */
tl_dim tl_count_iterations(const tl_added_loop *loop);
