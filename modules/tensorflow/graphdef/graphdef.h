/* TensorFlow's frozen GraphDef, in and out. */
#pragma once

#include "graphs/graph/graph.h"
#include "tensorflow/graphdef/protobuf.h"

/* Gives a sealed graph, which the caller owns; or NULL, with the error in the env. */
tl_graph *tl_graphdef_read(tl_env *env, size_t size, tl_read_bytes *read, const void *state);
/* Gives an owned uint8 vector. */
tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes);
