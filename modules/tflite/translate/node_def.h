#pragma once

#include "graphs/graph/graph.h"
#include "models/protobuf.h"

/* Gives a node the attributes of a NodeDef. One that it cannot take refuses the node. */
tl_code tl_set_node_def_attrs(tl_graph *graph, tl_node *node, tl_decoder *decoder,
                              tl_span node_def);
