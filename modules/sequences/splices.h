/* TensorFlow Lite has no lists. Its converter keeps one as a tensor, and sets an element by joining
 * the rows before it, the new row and the rows after it, or else by updating a slice. */
#pragma once

#include "sequences/iterations.h"

typedef struct tl_splice {
  const tl_step *before, *after; /* the two slices of a join; NULL for an update */
  const tl_value *row;
  tl_value *element; /* the new row, without its first axis if there is such a value */
  tl_linear index;
} tl_splice;

/* Whether the step gives `rows` with one of them replaced. It may be NULL. */
bool tl_read_splice(const tl_added_loop *loop, const tl_step *step, const tl_value *rows,
                    tl_splice *splice);
/* The element that a join of rows starts with; or NULL. */
const tl_value *tl_first_element(const tl_value *rows);
