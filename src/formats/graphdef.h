/* TensorFlow's frozen GraphDef, in and out. */
#pragma once

#include "formats/protobuf.h"
#include "graph/graph.h"

/* Gives a sealed graph, which the caller owns. */
tl_code tl_graphdef_read(tl_env *env, tl_source source, tl_graph **graph);
/* Gives an owned uint8 vector. */
tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes);
