/* What the signs of a formula do. */
#pragma once

#include "gradients/emitter.h"

typedef struct tl_operator {
  char sign[3];
  uint8_t precedence; /* from 1 */
  const char *op;
} tl_operator;

/* The one that `text` starts with, or NULL. */
const tl_operator *tl_find_operator(const char *text);
tl_term tl_apply_operator(tl_emitter *emitter, const tl_operator *it, tl_term a, tl_term b);
/* One vector of the numbers, the scalars and the vectors. */
tl_term tl_join_items(tl_emitter *emitter, int count, const tl_term *items);
/* Along axis 0. With no `end`, that axis goes. */
tl_term tl_index_items(tl_emitter *emitter, tl_term items, tl_term start, const tl_term *end);
/* A term as a value for the op's attribute of that name. A tensor stands for its dtype. */
tl_attr tl_term_as_attribute(tl_emitter *emitter, const tl_op_def *def, const char *name,
                             tl_term term);
/* An attribute as a term. One that the op lacks is 0. Given a `choice`, whether it is that one. */
tl_term tl_attribute_as_term(tl_emitter *emitter, const tl_operation *operation, const char *name,
                             tl_bytes choice);
