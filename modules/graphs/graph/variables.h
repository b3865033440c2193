/* Variables: values that a graph assigns, and that a session keeps from one run to the next.
 *
 * Each is a node of the outermost graph, and is known by its number among those, in functions too.
 * To feed that node's output is to give the variable's value before a run, which is otherwise its
 * initial one. To fetch it is to get the value after. So a plan has no state of its own. */
#pragma once

#include "graphs/graph/graph.h"

/* Ended by {0}. None has a kernel. */
extern const tl_op_def tl_variable_ops[];

/* Indices into tl_variable_ops. Attribute 0 of the last two is the variable's number. */
enum { TL_VARIABLE, TL_READ_VARIABLE, TL_ASSIGN_VARIABLE };

static inline bool tl_is_variable_op(const tl_node *node, int which) {
  return node->operation.def == &tl_variable_ops[which];
}

static inline tl_tensor *tl_variable_initial(const tl_node *variable) {
  return variable->attrs[0].tensor;
}

/* ---- Building ---- */

/* Retains `initial`. `graph` may be a function. */
tl_code tl_graph_add_variable(tl_graph *graph, const char *name, tl_tensor *initial, int *variable);
/* Its `shape` attribute is that of the initial value. Set it again if assignments change that. */
tl_node *tl_graph_add_read(tl_graph *graph, const char *name, int variable);
tl_node *tl_graph_add_assignment(tl_graph *graph, const char *name, int variable, tl_edge value);
/* Makes a node part of every run of its graph or function, after the effects that were added before
 * it. Only edges order reads and assignments, and the calls that hold them. */
tl_code tl_graph_add_effect(tl_graph *graph, tl_node *node);

/* For sealing: lists the variables of the outermost graph, however their nodes were added. */
tl_code tl_list_variables(tl_graph *graph);
