/* One walk over a graph, or over one call of a function. */
#pragma once

#include "graph/control.h"
#include "graph/plan/builder.h"

typedef enum tl_visit_state { TL_UNSEEN, TL_WAITING, TL_DONE } tl_visit_state;

typedef struct tl_visit {
  tl_visit_state state;
  int32_t waiter; /* the node that the walk came from; once done, the node done before it */
  int32_t cursor; /* how far through its sources the walk is */
  tl_value *guard;
  /* A hash table of the Enter nodes by their frame's name. Links are an index plus one. */
  int32_t first_enter;
  int32_t next_enter;
} tl_visit;

typedef struct tl_scope {
  tl_builder *builder;
  const tl_graph *graph;
  tl_visit *visits; /* by node */
  tl_wire *wires;   /* by tl_value_of */
  bool *fed;        /* likewise */
  int32_t latest;   /* the node done last, or -1 */
} tl_scope;

enum { TL_NO_NODE = -1 };

/* Adds the steps for `edge` and all that it needs. An output of TL_CONTROL stands for the node. */
tl_code tl_demand(tl_scope *scope, tl_edge edge, tl_wire *wire);
/* Records that a node is done behind the builder's guard. */
void tl_mark_done(tl_scope *scope, int32_t node);
/* Gives an output its value, unless it is fed. */
void tl_set_wire(tl_scope *scope, tl_edge edge, tl_value *value, tl_value *guard);

/* ---- TensorFlow 1's loops (frames.c) ---- */

void tl_index_frames(tl_scope *scope);
/* The Enter nodes of an Exit's frame, one after another, from and to TL_NO_NODE. */
int32_t tl_next_enter(const tl_scope *scope, const tl_node *exit, int32_t previous);
/* Adds the loop that `exit` leaves, whose Enter nodes are done. Then all its Exit nodes are. */
tl_code tl_lower_frame(tl_scope *scope, const tl_node *exit);
