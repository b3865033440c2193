/* Control flow that is drawn in the graph itself, and not kept in functions. A branch lies between
 * a Switch and a Merge. A loop lies between the Enter and the Exit nodes of one frame, and its
 * NextIteration nodes lead back to its start. Nodes count by their type here, even if refused. */
#pragma once

#include "graphs/graph/graph.h"

/* Whether the edges that leave the node close a loop, so that its users come before it. */
bool tl_loops_back(const tl_node *node);
/* Sets `conditional` and `frame` of the nodes, which are in order from `first` on. */
tl_code tl_mark_dataflow_control(tl_graph *graph, tl_node *first);
