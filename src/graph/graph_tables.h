/* What the files that implement graph/graph.h share. */
#pragma once

#include "graph/graph.h"

/* Names of each space are apart from those of the others. */
typedef enum tl_name_space {
  TL_INPUT_NAMES = TL_PORT_INPUT,
  TL_OUTPUT_NAMES = TL_PORT_OUTPUT,
  TL_NODE_NAMES,
  TL_FUNCTION_NAMES,
} tl_name_space;

typedef struct tl_name {
  const char *text; /* NULL in an empty bucket */
  tl_name_space space;
  int32_t index;
} tl_name;

/* An input or a port as it was given: by `text` or, when that is NULL, by `edge`. */
typedef struct tl_reference {
  const char *text;
  tl_edge edge;
  int32_t user;     /* the node that it is an input of, or -1 - its tl_port_kind */
  const char *name; /* of a port */
} tl_reference;

typedef struct tl_graph_tables {
  tl_name *names; /* open addressing */
  size_t num_names;
  size_t name_capacity;
  tl_reference *references; /* until sealing */
  size_t num_references;
  size_t reference_capacity;
  tl_tensor **tensors; /* those of attributes */
  size_t num_tensors;
  size_t tensor_capacity;
  size_t node_capacity;
  size_t function_capacity;
} tl_graph_tables;

/* -1 when there is no such name. */
int32_t tl_names_find(const tl_graph *graph, tl_name_space space, tl_bytes name);
/* `name` must last as long as the graph. It is an error if it is taken; an empty one is left out.
 */
tl_code tl_names_add(tl_graph *graph, tl_name_space space, const char *name, int32_t index);
/* Reads any form of tl_graph_add_input. False when it names no node, or no argument of its op. */
bool tl_names_resolve(const tl_graph *graph, const char *reference, tl_edge *edge);

/* Makes a node one that cannot run, with the latest message as the reason. */
tl_code tl_node_refuse(tl_graph *graph, tl_node *node);
