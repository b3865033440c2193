/* Translates TensorFlow's nodes, functions and signatures into calls of the graph builder,
 * whichever file they were read from. TensorFlow names a node's inputs by references, which may
 * lead to nodes that come later, so the importer keeps them and connects the graph at the end.
 *
 * A function that gives a pointer gives NULL on failure, with the error in the env. */
#pragma once

#include "graphs/graph/graph.h"

typedef struct tl_imported_port {
  const char *name;
  const char *reference;
  tl_dtype dtype; /* as a function's signature declares it */
  tl_quantization quantization;
} tl_imported_port;

/* That of a graph, or of one of its functions. */
typedef struct tl_importer {
  const char *name; /* of a function */
  tl_graph *graph;
  struct tl_importer *outermost;
  tl_node *node;                               /* the latest, which takes attributes and inputs */
  tl_symbol_table ports[TL_PORT_REQUIRED + 1]; /* of tl_imported_port, by kind */
  tl_symbol_table aliases;                     /* of tl_port */
  struct tl_imported_input *first_input;       /* of those that are not connected yet */
  struct tl_imported_input *last_input;
  bool counted;        /* the nodes know how many outputs they have */
  uint64_t definition; /* of a function: for its reader, where its body lies */
  /* The functions in use, in a list from the outermost importer on; see tl_import_use. */
  struct tl_importer *next_used;
  bool is_used;

  /* Only the outermost importer has these. */
  /* The graph is to be frozen: it keeps the ops of variables and tables, and leaves the functions
   * that are not in use empty. */
  bool keeps_resources;
  struct tl_importer *last_used;
  tl_symbol_table replacements; /* of tl_port, by the numbers of the edge replaced */
  tl_symbol_table functions;    /* of tl_importer */
  tl_arena arena;
} tl_importer;

/* Starts an empty graph, which is marked as `imported`. */
tl_importer *tl_importer_new(tl_env *env);
/* Ends those of its functions too. */
void tl_importer_delete(tl_importer *importer);
/* Adds an empty function to the library of the outermost importer, which `importer` is. */
tl_importer *tl_import_function(tl_importer *importer, const char *name);

/* Says that a node names the function, if there is one of that name. */
void tl_import_use(tl_importer *importer, const char *function);

tl_code tl_import_node(tl_importer *importer, const char *name, const char *op);
/* A node whose op is the name of a function, which is how TensorFlow 1 calls one. The callee has
 * all its output ports. */
tl_code tl_import_call(tl_importer *importer, const char *name, const tl_importer *callee);
/* Whether the latest node has a use for the attribute. TensorFlow writes many that only tune its
 * executor or annotate the graph, such as `use_cudnn_on_gpu` and `_output_shapes`. */
bool tl_import_needs_attr(const tl_importer *importer, const char *name);
/* Sets an attribute of the latest node, if it needs it. */
tl_code tl_import_attr(tl_importer *importer, const char *name, const tl_attr *value);
/* Makes the latest node, a Const, give `value`. It takes over that reference. */
tl_code tl_import_value(tl_importer *importer, tl_tensor *value);
/* Gives the latest node its next input: "node", "node:1", "node:output_name:0" as in a function, or
 * "^node" for a control dependency. */
tl_code tl_import_input(tl_importer *importer, const char *reference);

/* References may give the latest node this name, in place of its own. */
tl_code tl_import_alias(tl_importer *importer, const char *name);
/* Whatever reads the tensor, in the outermost graph, reads the latest node instead. */
tl_code tl_import_replacement(tl_importer *importer, const char *reference);

tl_imported_port *tl_import_port(tl_importer *importer, tl_port_kind kind, const char *name,
                                 const char *reference);
/* Changes what an output port reads. It does nothing if there is no such port. */
tl_code tl_import_result(tl_importer *importer, const char *name, const char *reference);

/* Connects and seals the graph, and gives a reference to it. */
tl_graph *tl_import_finish(tl_importer *importer);
