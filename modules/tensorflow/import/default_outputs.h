/* A frozen GraphDef does not say which of its tensors are the results. */
#pragma once

#include "graphs/graph/graph.h"

/* Lists the tensors that nothing consumes as the outputs, for tl_graph_seal_choosing_outputs. */
tl_code tl_add_default_outputs(tl_graph *graph);
