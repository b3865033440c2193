/* One walk over a graph, or over one call of a function. */
#pragma once

#include "graphs/graph/control.h"
#include "graphs/plan/builder.h"

typedef enum tl_visit_state { TL_UNSEEN, TL_WAITING, TL_DONE } tl_visit_state;

/* One for each tl_value_of. That of a node's TL_CONTROL has the guard that the node ran behind, and
 * the state of the walk there. */
typedef struct tl_visit {
  tl_wire wire;
  bool fed;
  tl_visit_state state;
  const tl_node *waiter; /* the node that the walk came from; once done, the node done before it */
  int cursor;            /* how many of its sources the walk has been to */
} tl_visit;

typedef struct tl_scope {
  tl_builder *builder;
  const tl_graph *graph;
  const tl_node *latest; /* the node done last */
  tl_visit visits[];
} tl_scope;

tl_visit *tl_visit_of(tl_scope *scope, const tl_node *node, int output);
/* Adds the steps for an output and all that it needs; for TL_CONTROL, `wire` is NULL. */
tl_code tl_demand(tl_scope *scope, const tl_node *node, int output, tl_wire *wire);
/* Gives an output its value behind the builder's guard, unless it is fed. */
void tl_set_wire(tl_scope *scope, const tl_node *node, int output, tl_value *value);
/* Records that a node is done behind the builder's guard. */
void tl_mark_done(tl_scope *scope, const tl_node *node);

/* ---- TensorFlow 1's loops (frames.c) ---- */

/* The frame that an Exit leaves, as in tl_node; NULL if there is none. */
const tl_node *tl_frame_of(const tl_node *exit);
/* Adds the loop that `exit` leaves, whose Enter nodes are done. Then all its Exit nodes are. */
tl_code tl_lower_frame(tl_scope *scope, const tl_node *exit);
