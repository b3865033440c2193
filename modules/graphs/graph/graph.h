/* A dataflow graph, and the builder through which traces and the readers of every format make one.
 * Once sealed, a graph never changes, and plans and streams share it. */
#pragma once

#include "graphs/graph/symbol_table.h"
#include "ops/op.h"

typedef struct tl_node tl_node;

/* As an edge's output: no value, only the fact that the node has run. */
enum { TL_CONTROL = -1 };

/* An output of a node. */
typedef struct tl_edge {
  tl_node *node;
  int output;
} tl_edge;

struct tl_node {
  const char *name;
  /* `def` is NULL when we cannot run the node. That is only an error if a fetch needs it. */
  tl_operation operation;
  const char *type;        /* the op's name as written */
  const char *problem;     /* why an op that we know cannot run, such as a bad attribute; or NULL */
  const char *source_type; /* the op of another format that it stands for, or is part of; or NULL */
  int index;               /* among the graph's nodes */
  tl_edge *inputs;         /* and after them, the control edges */
  int num_inputs;
  int num_sources; /* inputs and control edges */

  /* Sealing sets the rest. */
  int num_outputs; /* of a node that cannot run: one past the last that is used, and 1 at least */
  int first_value; /* see tl_value_of */
  tl_node **users; /* the node of each input and control edge that leaves this one */
  int num_users;
  tl_node *next; /* in an order where each follows its sources, but for a NextIteration */

  /* For control flow that is drawn with Switch and Merge nodes; see dataflow_control.h. */
  bool conditional; /* a Switch decides whether its outputs exist */
  tl_node *frame;   /* of an Enter: a node outside the graph, which reads each Enter of the loop */
  tl_attr attrs[];
};

/* A name for an edge: in the graph's signature, or in that of a function. */
typedef struct tl_port {
  const char *name;
  tl_edge edge;
  tl_quantization quantization;
} tl_port;

/* A function's arguments are Placeholder nodes, listed in order as its inputs. Where a graph was
 * given no inputs, sealing lists the placeholders that it needs.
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
  const struct tl_model_rewrites *rewrites; /* see plan/scan.h; only a loaded graph has any */
  tl_symbol_table functions;                /* of tl_graph */
  tl_tensor **tensors;                      /* those of attributes */
  int num_tensors;
  tl_node **variables; /* see variables.h */
  int num_variables;
  struct tl_schedule *schedules; /* of its streams, which keep this list */
  tl_arena arena;
};

/* The ops that give a graph its constants, inputs and checks, ended by {0}. */
extern const tl_op_def tl_structure_ops[];

/* Indices into tl_structure_ops. */
enum { TL_CONST, TL_PLACEHOLDER, TL_PLACEHOLDER_WITH_DEFAULT, TL_NO_OP, TL_ASSERT };

/* For shape rules: gives output 0 what an attribute says of its shape. */
tl_code tl_set_declared_shape(tl_call *call, const tl_attr *shape);

/* ---- Building (graph.c, seal.c) ----
 * A function that gives a pointer gives NULL on failure, with the error in the env. Whatever fails,
 * but for sealing, leaves the graph as it was. */

tl_graph *tl_graph_create(tl_env *env);
/* For a function, this and tl_graph_release act on the graph whose library it is in. */
tl_graph *tl_graph_retain(tl_graph *graph);

/* What the graph and its functions hold, with their share of the constants. */
size_t tl_graph_bytes(const tl_graph *graph);

/* A node with no inputs yet, and with the op's default attributes. An unknown type makes a node
 * that cannot run, and is no error here. */
tl_node *tl_graph_add_node(tl_graph *graph, const char *name, const char *type);
/* The same in two halves, for a reader that learns a node's name only after it has connected it.
 * Every new node that another reads must be named before sealing. */
tl_node *tl_graph_new_node(tl_graph *graph, const char *type);
tl_node *tl_graph_name_node(tl_graph *graph, const char *name, tl_node *node);
/* A node that cannot run, even if Tensorlet has an op of that name. `problem` may be NULL. */
tl_node *tl_graph_add_unsupported(tl_graph *graph, const char *name, const char *type,
                                  const char *problem);
/* Messages then name the node's op as its file does. */
tl_code tl_graph_set_source_type(tl_graph *graph, tl_node *node, const char *type);
/* An attribute that the op lacks, or that does not fit, refuses the node. Tensors are retained. */
tl_code tl_graph_set_attr(tl_graph *graph, tl_node *node, const char *name, const tl_attr *value);
/* Gives the node its next input. Nodes may be connected in any order, at any time until sealing. */
tl_code tl_graph_add_input(tl_graph *graph, tl_node *node, tl_edge input);
/* Makes `node` run after `source`, without reading a value of it. */
tl_code tl_graph_add_dependency(tl_graph *graph, tl_node *node, tl_node *source);
/* Adds a whole node, with copies of the attributes and the inputs. */
tl_node *tl_graph_add_operation(tl_graph *graph, const char *name, const tl_operation *operation,
                                int num_inputs, const tl_edge *inputs);
/* Makes a node one that cannot run, with the latest message as the reason. */
tl_code tl_graph_refuse(tl_graph *graph, tl_node *node);
/* Sets `num_outputs` for that many inputs, or refuses the node if its op does not take them or
 * misses an attribute. Sealing does this too; a reader calls it if it must know sooner. */
tl_code tl_graph_count_outputs(tl_graph *graph, tl_node *node, int num_inputs);
/* Whether a node whose outputs are counted has this one. One that cannot run is taken to. */
bool tl_edge_exists(tl_edge edge);

/* Of the edge of a required port, only the node matters. */
tl_code tl_graph_add_port(tl_graph *graph, tl_port_kind kind, const char *name, tl_edge edge);
/* An empty function in the library. */
tl_graph *tl_graph_add_function(tl_graph *graph, const char *name);

/* Checks the structure and orders the nodes, of the functions too. A function may be sealed alone.
 */
tl_code tl_graph_seal(tl_graph *graph);
/* The same for a format that need not name its outputs. If the graph has none, `add_outputs` is
 * called to choose them, once the nodes know their users. */
tl_code tl_graph_seal_choosing_outputs(tl_graph *graph, tl_code (*add_outputs)(tl_graph *graph));

/* ---- Names (names.c) ---- */

/* NULL when the library has none of that name. */
tl_graph *tl_graph_function(const tl_graph *graph, const char *name);
/* The colon before the number that ends a name such as "node:1", with that number in `*output`.
 * NULL if it does not end so. */
const char *tl_split_output(const char *name, int *output);
/* Reads "node" or "node:1". False when there is no such node; the output is not checked. */
bool tl_graph_lookup(const tl_graph *graph, const char *name, tl_edge *edge);
/* Finds "node", "node:1" or a name of the signature, where ports of that kind come first. The error
 * lists the nearest names. */
tl_code tl_graph_find(const tl_graph *graph, const char *name, tl_port_kind kind, tl_edge *edge);
/* How much of `name` is portable: letters, digits, dots and, after the first, any of "_-/". */
size_t tl_valid_name_length(const char *name);

/* ---- Reading ---- */

/* The `num_values` of a sealed graph and of all its functions. */
static inline int64_t tl_library_values(const tl_graph *library) {
  int64_t values = library->num_values;
  for (int i = 0; i < library->functions.count; i++) {
    values += ((const tl_graph *)library->functions.items[i])->num_values;
  }
  return values;
}
/* Whether a function has that many inputs and outputs. NULL has not. */
bool tl_function_fits(const tl_graph *function, int num_inputs, int num_outputs);
/* "inputs" or "outputs", for messages. */
const char *tl_port_kind_plural(tl_port_kind kind);
/* NULL past the last. */
const char *tl_graph_port_name(const tl_graph *graph, tl_port_kind kind, int index);
bool tl_node_is(const tl_node *node, const char *type);
/* The value of a Const node; NULL for any other. */
tl_tensor *tl_node_constant(const tl_node *node);
/* The name of its op in messages. */
const char *tl_shown_type(const tl_node *node);
/* Puts the node in front of the latest message. */
tl_code tl_fail_within_node(tl_env *env, const tl_node *node);

/* Every output of a sealed graph has a number below `num_values`, and so has each TL_CONTROL. */
static inline int tl_value_of(const tl_edge *edge) {
  return edge->node->first_value + edge->output;
}

static inline tl_edge *tl_port_edge(const tl_symbol_table *ports, int index) {
  return &((tl_port *)ports->items[index])->edge;
}

/* The one that was added last. */
static inline tl_port *tl_graph_last_port(const tl_graph *graph, tl_port_kind kind) {
  return graph->ports[kind].items[graph->ports[kind].count - 1];
}

#define TL_FOR_EACH_NODE(graph, node) for (tl_node *node = (graph)->first; node; node = node->next)
