/* Raising a loop to a scan: recognize.c finds out whether it can be, and raise.c does it.
 *
 * The loop must run once for each row of the tensors that it reads in
 * order, and may fill lists in that order. Its other variables become the states.
 *
 * tf.scan with no initial value takes row 0 for the first state, and loops over the others. Such a
 * loop is "seeded": the scan has a step for row 0 too, whose results it passes over. */
#pragma once

#include "sequences/iterations.h"
#include "sequences/splices.h"

typedef enum tl_variable_role {
  TL_STAYS,
  TL_STATE,
  TL_STACKS, /* a list, an array's flow or a tensor, that gets an element on each iteration */
  TL_KEEPS,  /* a list of one element, which each iteration replaces */
} tl_variable_role;

typedef struct tl_loop_variable {
  tl_variable_role role;
  tl_value *next;       /* of a state; for a list, the element */
  const tl_step *write; /* of a list */
  tl_row_read seed;     /* of a state that starts as row 0; else its source is NULL */
  tl_scan_port *port;
  tl_splice splice; /* of a list that is a tensor; else its element is NULL */
} tl_loop_variable;

typedef struct tl_raising {
  tl_builder *builder;
  const tl_added_loop *loop;
  tl_value *guard; /* of the body */
  tl_dim rows;
  bool seeded;
  tl_loop_variable *variables;
  tl_scan_draft draft;
} tl_raising;

#define TL_FOR_EACH_IN_LOOP(it, own)                                                               \
  for (tl_step *own = (it)->loop->step->next; own; own = own->next)

/* Whether a scan of `rows` does what the loop does, `seeded` or not. If so, it has set `variables`.
 */
bool tl_recognize_scan(const tl_raising *it);

bool tl_runs_every_iteration(const tl_raising *it, const tl_step *step);
/* The steps that make it a loop, which a scan has no need of. */
bool tl_is_loop_machinery(const tl_raising *it, const tl_step *step);
/* Whether the step reads the row of a tensor that the iteration is at, and then sets `read`. */
bool tl_reads_item(const tl_raising *it, const tl_step *step, tl_row_read *read);
