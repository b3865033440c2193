/* Checking what is fed to a graph. */
#pragma once

#include "graph/graph.h"

/* Fails if a tensor is fed twice, or a placeholder gets another dtype or shape than it declares.
 * Placeholders that share a symbol must agree on it. An unknown dimension passes. */
tl_code tl_check_feeds(const tl_graph *graph, int count, const tl_edge *feeds,
                       tl_fact *const *facts);
