/* A sealed graph in an archive. Unlike a saved file, it comes back node for node, with the nodes
 * that cannot run too, so the numbers of its nodes and outputs stay valid. */
#pragma once

#include "graphs/graph/archive_io.h"
#include "graphs/graph/graph.h"

void tl_archive_write_graph(const tl_archive *archive, const tl_graph *graph);
/* NULL when out of memory. */
tl_graph *tl_archive_read_graph(const tl_archive *archive);

void tl_archive_write_edge(const tl_archive *archive, tl_edge edge);
tl_edge tl_archive_read_edge(const tl_archive *archive, const tl_graph *graph);
