/* The text by which TensorFlow names an edge: "node", "node:1", "node:output_name:0" or "^node". */
#pragma once

#include "graphs/graph/graph.h"

static inline bool tl_is_control_reference(const char *reference) { return *reference == '^'; }

/* False when it names no node, or no output argument of the node's op. The outputs of the nodes
 * must have been counted. `aliases` has a tl_port for each further name of a node. */
bool tl_resolve_reference(const tl_graph *graph, const tl_symbol_table *aliases,
                          const char *reference, tl_edge *edge);
