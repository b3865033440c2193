/* A dataflow graph, as traced or as read from a file. Nodes are added in any order and name their
 * inputs; once sealed, the graph never changes, and plans and streams share it. */
#pragma once

#include "graphs/graph/symbol_table.h"
#include "ops/op.h"

typedef struct tl_node tl_node;

/* As an edge's output. */
enum {
  TL_CONTROL = -1,    /* the fact that the node has run */
  TL_UNRESOLVED = -2, /* until sealing, the edge is a `reference` */
};

/* An output of a node. */
typedef struct tl_edge {
  union {
    tl_node *node;
    const char *reference;
  };
  int output;
} tl_edge;

struct tl_node {
  const char *name;
  /* `def` is NULL when we cannot run the node. That is only an error if a fetch needs it. */
  tl_operation operation;
  const char *type;    /* the op's name as written */
  const char *problem; /* why an op that we know cannot run, such as a bad attribute; or NULL */
  int index;           /* among the graph's nodes */
  tl_edge *inputs;     /* and after them, the control edges */
  int num_inputs;
  int num_sources; /* inputs and control edges */

  /* Sealing sets the rest. */
  int num_outputs; /* of a node that cannot run: one past the last that is used, and 1 at least */
  int first_value; /* see tl_value_of */
  tl_node **users; /* the node of each input and control edge that leaves this one */
  int num_users;
  tl_node *next;   /* in an order where each follows its sources, but for a NextIteration */
  int waiting;     /* sources that are not in that order yet */
  int guards;      /* how many Switch nodes decide whether its outputs exist */
  bool heads_loop; /* it reads a NextIteration */
  /* Of an Enter: a node outside the graph, whose inputs are all the Enter nodes of the frame. */
  tl_node *frame;
  tl_attr attrs[];
};

/* A name for an edge: in the graph's signature, or in that of a function. */
typedef struct tl_port {
  const char *name;
  tl_edge edge;
  tl_dtype declared; /* of an output of a function in a GraphDef */
} tl_port;

/* A function's arguments are Placeholder nodes, listed in order as its inputs. Where a graph was
 * given no signature, sealing lists the tensors that nothing consumes, and the placeholders that
 * they need.
 * Required nodes are part of every run for their effect, as an Assert is. */
typedef enum tl_port_kind { TL_PORT_INPUT, TL_PORT_OUTPUT, TL_PORT_REQUIRED } tl_port_kind;

struct tl_graph {
  const char *name; /* of a function; NULL otherwise */
  tl_env *env;
  tl_graph *library;                           /* the outermost graph, which may be this one */
  tl_symbol_table nodes;                       /* of tl_node */
  tl_symbol_table ports[TL_PORT_REQUIRED + 1]; /* of tl_port, by kind */
  tl_node *first;                              /* in the order of `next`; NULL until sealed */
  int num_values;
  bool sealed;
  tl_code verdict; /* of sealing, which is tried only once */

  /* Only the outermost graph has these. */
  uint32_t references;
  /* A network from another tool, whose plans may round differently to gain speed: they fold scales
   * into weights, and convolve by Winograd's method. */
  bool imported;
  tl_symbol_table functions; /* of tl_graph */
  tl_tensor **tensors;       /* those of attributes */
  int num_tensors;
  struct tl_schedule *schedules; /* of its streams, which keep this list */
  tl_arena arena;
};

/* The ops that give a graph its constants, inputs and checks, ended by {0}. */
extern const tl_op_def tl_structure_ops[];

/* The places of the first of tl_structure_ops. */
enum { TL_CONST, TL_PLACEHOLDER, TL_PLACEHOLDER_WITH_DEFAULT, TL_NO_OP, TL_ASSERT };

/* ---- Building (graph.c, seal.c) ----
 * A function that gives a pointer gives NULL on failure, with the error in the env. Whatever fails,
 * but for sealing, leaves the graph as it was. */

tl_graph *tl_graph_create(tl_env *env);
/* For a function, this and tl_graph_release act on the graph whose library it is in. */
tl_graph *tl_graph_retain(tl_graph *graph);

/* What the graph and its functions hold, with their share of the constants. */
size_t tl_graph_bytes(const tl_graph *graph);

/* An unknown type makes a node that cannot run, and is no error here. */
tl_code tl_graph_add_node(tl_graph *graph, const char *name, const char *type);
/* These three act on the node that was added last. An attribute that does not fit refuses the node,
 * and one that the op does not have is ignored; tensors are retained. */
tl_code tl_graph_set_attr(tl_graph *graph, const char *name, const tl_attr *value);
/* "node", "node:1", "^node" or, in a function, "node:output_name:0". */
tl_code tl_graph_add_input(tl_graph *graph, const char *reference);
tl_node *tl_graph_last_node(const tl_graph *graph);

/* Makes a node one that cannot run, with the latest message as the reason. */
tl_code tl_graph_refuse(tl_graph *graph, tl_node *node);
/* Adds a whole node, with copies of the attributes and the inputs. */
tl_node *tl_graph_add_operation(tl_graph *graph, const char *name, const tl_operation *operation,
                                int num_inputs, const tl_edge *inputs);
tl_port *tl_graph_add_port(tl_graph *graph, tl_port_kind kind, const char *name,
                           const char *reference);
/* Makes `edge` stand for a reference. */
tl_code tl_graph_refer(tl_graph *graph, tl_edge *edge, const char *reference);
/* An empty function in the library. */
tl_graph *tl_graph_add_function(tl_graph *graph, const char *name);
/* Resolves names and checks the structure, of the functions too. A function may be sealed alone. */
tl_code tl_graph_seal(tl_graph *graph);

/* ---- Names (names.c) ---- */

/* NULL when the library has none of that name. */
tl_graph *tl_graph_function(const tl_graph *graph, const char *name);
/* Reads any form of tl_graph_add_input. False when it names no node, or no argument of its op. */
bool tl_graph_resolve(const tl_graph *graph, const char *reference, tl_edge *edge);
/* Finds "node", "node:1" or a name of the signature, where ports of that kind come first. The error
 * lists the nearest names. */
tl_code tl_graph_find(const tl_graph *graph, const char *name, tl_port_kind kind, tl_edge *edge);
/* How much of `name` TensorFlow would accept as a node's. */
size_t tl_valid_name_length(const char *name);

/* ---- Reading ---- */

/* Whether a function has that many inputs and outputs. NULL has not. */
bool tl_function_fits(const tl_graph *function, int num_inputs, int num_outputs);
/* NULL past the last. */
const char *tl_graph_port_name(const tl_graph *graph, tl_port_kind kind, int index);
bool tl_node_is(const tl_node *node, const char *type);
/* The value of a Const node; NULL for any other. */
tl_tensor *tl_node_constant(const tl_node *node);
/* Puts the node in front of the latest message. */
tl_code tl_fail_within_node(tl_env *env, const tl_node *node);

/* Every output of a sealed graph has a number below `num_values`, and so has each TL_CONTROL. */
static inline int tl_value_of(const tl_edge *edge) {
  return edge->node->first_value + edge->output;
}

static inline tl_edge *tl_port_edge(const tl_symbol_table *ports, int index) {
  return &((tl_port *)ports->items[index])->edge;
}

#define TL_FOR_EACH_NODE(graph, node) for (tl_node *node = (graph)->first; node; node = node->next)
