/* A dataflow graph, as traced or as read from a file. Nodes are added in any order and name their
 * inputs; once sealed, the graph never changes, and plans and streams share it. */
#pragma once

#include "ops/op.h"

/* An output of a node. */
typedef struct tl_edge {
  int32_t node;
  int32_t output;
} tl_edge;

typedef struct tl_node {
  const char *name;
  /* `def` is NULL when we cannot run the node. That is only an error if a fetch needs it. */
  tl_operation operation;
  const char *type;    /* the op's name as written */
  const char *problem; /* why an op that we know cannot run, such as a bad attribute; or NULL */
  tl_edge *inputs;
  int32_t *controls; /* nodes that must run first */
  int num_inputs;
  int num_controls;
  int num_outputs; /* of a node that cannot run: one past the last that is used, and 1 at least */
  int num_users;
  int32_t *users;      /* the node of each input and control edge that leaves this one */
  int32_t first_value; /* the number of output 0 among all the graph's values */
  int32_t guards;      /* how many Switch nodes decide whether its outputs exist */
} tl_node;

/* A name for an edge: an input or output of the graph's signature, or of a function. */
typedef struct tl_port {
  const char *name;
  tl_edge edge;
} tl_port;

struct tl_graph {
  tl_env *env;
  uint32_t references;
  const char *name;       /* of a function; NULL otherwise */
  struct tl_graph *outer; /* of a function: the graph whose library it is in */
  tl_node *nodes;
  int num_nodes;
  int num_values; /* the outputs of all nodes */
  int32_t *order; /* every node after its inputs and controls, those from NextIteration aside */
  /* A function's arguments are Placeholder nodes, listed here in order. Where no signature was
   * given, sealing lists the placeholders, and the outputs that nothing consumes. */
  tl_port *inputs;
  tl_port *outputs;
  int num_inputs;
  int num_outputs;
  int32_t *required; /* nodes that a function must run for their effect, such as an Assert */
  int num_required;
  struct tl_graph **functions;
  int num_functions;
  struct tl_schedule *schedules;  /* of its streams, which keep this list */
  tl_arena arena;                 /* names, edges and attributes */
  struct tl_graph_tables *tables; /* private: name index, unresolved names, held tensors */
};

enum { TL_MOST_NODES = 1 << 21, TL_MOST_VALUES = 1 << 21 };

/* The tables of ops that only a graph can run, each ended by {0}. */
extern const tl_op_def tl_structure_ops[];

/* The places of the first of tl_structure_ops. */
enum { TL_CONST, TL_PLACEHOLDER, TL_PLACEHOLDER_WITH_DEFAULT, TL_NO_OP, TL_ASSERT };

/* An op of tl_op_find, or one that only a graph can run: structure, control flow and lists. */
const tl_op_def *tl_graph_op_find(const char *name);
const tl_op_def *tl_graph_op_at(size_t index);

/* NULL when out of memory. */
tl_graph *tl_graph_create(tl_env *env);
/* For a function, this and tl_graph_release act on the graph whose library it is in. */
tl_graph *tl_graph_retain(tl_graph *graph);

/* Building. Each of these but the first acts on the node that was added last. An unknown type, or
 * an attribute that does not fit, marks the node and is no error here. Attributes that the op does
 * not have are ignored; tensors are retained. */
tl_code tl_graph_add_node(tl_graph *graph, const char *name, const char *type);
tl_code tl_graph_set_attr(tl_graph *graph, const char *name, tl_attr value);
tl_code tl_graph_mark_unsupported(tl_graph *graph, const char *problem);
tl_code tl_graph_add_edge(tl_graph *graph, tl_edge input);
/* "node", "node:1", "^node" or, in a function, "node:output_name:0". Resolved by sealing. */
tl_code tl_graph_add_input(tl_graph *graph, const char *reference);
/* Adds a whole node, or nothing, copying the attributes. A node with an empty name cannot be found
 * by it. An edge whose output is TL_CONTROL is a control edge. */
tl_code tl_graph_add_operation(tl_graph *graph, tl_bytes name, const tl_operation *operation,
                               int num_inputs, const tl_edge *inputs);

enum { TL_CONTROL = -1 };

typedef enum tl_port_kind { TL_PORT_INPUT, TL_PORT_OUTPUT, TL_PORT_REQUIRED } tl_port_kind;

tl_code tl_graph_add_port(tl_graph *graph, tl_port_kind kind, const char *name,
                          const char *reference);
tl_code tl_graph_add_port_at(tl_graph *graph, tl_port_kind kind, tl_bytes name, tl_edge edge);
/* An empty function in the library of the outermost graph, which owns it. */
tl_code tl_graph_add_function(tl_graph *graph, tl_bytes name, tl_graph **function);
/* Resolves names and checks the structure, of the functions too. A function may be sealed alone. */
tl_code tl_graph_seal(tl_graph *graph);

/* NULL when the library has none of that name. */
const tl_graph *tl_graph_function(const tl_graph *graph, const char *name);
/* Finds "node", "node:1" or a name of the signature. The error lists the nearest names. */
tl_code tl_graph_find(const tl_graph *graph, const char *name, tl_edge *edge);
/* The same, but where an input and an output of the signature share a name, the input. */
tl_code tl_graph_find_feed(const tl_graph *graph, const char *name, tl_edge *edge);
/* The index of a node, or -1. It works before sealing too. */
int32_t tl_graph_node_named(const tl_graph *graph, tl_bytes name);
bool tl_node_is(const tl_node *node, const char *type);
/* The value of a Const node; NULL for any other. */
tl_tensor *tl_node_constant(const tl_node *node);

static inline int32_t tl_value_of(const tl_graph *graph, tl_edge edge) {
  return graph->nodes[edge.node].first_value + edge.output;
}

static inline tl_bytes tl_bytes_of(const char *text) {
  return (tl_bytes){text, __builtin_strlen(text)};
}
