/* What the parts of freezing share. A function that gives a pointer gives NULL on failure, with the
 * error in the env. */
#pragma once

#include "tensorflow/freeze/freeze.h"

/* The `variant` of each op of tl_find_resource_op. */
typedef enum tl_resource_op_kind {
  TL_NO_RESOURCE_OP,
  TL_MAKE_VARIABLE,
  TL_MAKE_REFERENCE, /* TensorFlow 1's variable, which any op may read */
  TL_MAKE_TABLE,
  TL_MAKE_MUTABLE_TABLE,
  TL_PASS_HANDLE,
  TL_PRINT,
  TL_READ_FILE,

  /* Input 0 is a variable. */
  TL_READ,
  TL_READ_SHAPE,
  TL_READ_ROWS,
  TL_IS_INITIALIZED,
  TL_UPDATE,
  TL_UPDATE_ROWS,

  /* Input 0 is a table. */
  TL_TABLE_FIND,
  TL_TABLE_SIZE,
  TL_TABLE_EXPORT,
  TL_TABLE_IMPORT,
  TL_TABLE_INSERT,
  TL_TABLE_FROM_TEXT,
} tl_resource_op_kind;

/* Places of attributes. */
enum { TL_SHARED_NAME, TL_RESOURCE_DTYPE, TL_VARIABLE_SHAPE, TL_TABLE_VALUE_DTYPE = 2 };
enum { TL_TEXT_KEY, TL_TEXT_VALUE, TL_TEXT_LINES, TL_TEXT_DELIMITER, TL_TEXT_OFFSET };
enum { TL_STORED_KEY, TL_STORED_SLICE };

tl_resource_op_kind tl_resource_op_kind_of(const tl_node *node);
/* The ordinary op that does a resource op's work on the variable's value; NULL if it needs none. */
const char *tl_ordinary_op_of(const tl_node *node);
/* In the graph of the initialisers: a tensor of the bundle, which is read once it is needed. */
extern const tl_op_def tl_stored_op;

/* A variable has one part. A table has its keys, its values, and the index of its keys. */
enum { TL_KEYS, TL_VALUES_PART, TL_INDEX, TL_MOST_PARTS };

typedef struct tl_resource {
  const char *name;
  const tl_node *maker;
  tl_edge initial[2];       /* in the graph of the initialisers */
  const tl_node *text_file; /* the op that fills a table from the file that initial[0] names */
  tl_tensor *tensors[2];    /* owned, once they are worked out */
  const char *problem;      /* why they cannot be */
  const char *problem_op;

  bool assigned; /* by the signature */
  int variable;  /* then its number in the new graph; -1 until it has one */
  /* The nodes of its parts: in the new graph itself, and in the function that read it last. */
  struct {
    const tl_graph *graph;
    tl_node *parts[TL_MOST_PARTS];
  } copies[2];
} tl_resource;

/* What an output of the source has become. That of TL_CONTROL has the node to wait for, if any. */
typedef struct tl_binding {
  /* Beside a resource it is optional: a value that users of the handle wait for, as they must if it
   * came through a Switch. */
  tl_edge edge;
  tl_resource *resource;
  bool has_effects; /* among the nodes that it depends on */
} tl_binding;

typedef struct tl_freezer {
  const tl_freezing *job;
  tl_env *env;
  tl_arena arena;
  tl_symbol_table resources;    /* of tl_resource, by the name of its node */
  tl_symbol_table shared_names; /* the same, for the nodes in functions */
  tl_graph *initializers;
  bool initializing;
  bool found_assignment; /* to a variable that this pass has taken for a constant */
  int effects;           /* a count of the nodes made so far that have one */
  int depth;             /* of functions */
  int64_t work_left;
} tl_freezer;

/* One walk over the source, or over one call of a function. */
typedef struct tl_copier {
  tl_freezer *freezer;
  const tl_graph *source;
  tl_graph *target;
  const tl_graph *owner; /* whose nodes keep their names: `source`, or what it is inlined into */
  bool *needed;          /* by tl_value_of, as are the bindings */
  tl_binding *bindings;
  bool has_switches;   /* so every control edge matters */
  tl_node *entry;      /* what an inlined call's effects wait for; may be NULL */
  const tl_node *node; /* that is being copied */
} tl_copier;

static inline tl_binding *tl_binding_at(const tl_copier *copier, const tl_edge *edge) {
  return &copier->bindings[tl_value_of(edge)];
}

static inline tl_binding *tl_input_binding(const tl_copier *copier, int input) {
  return tl_binding_at(copier, &copier->node->inputs[input]);
}

static inline tl_binding *tl_output_binding(const tl_copier *copier, int output) {
  return &copier->bindings[copier->node->first_value + output];
}

/* ---- Limits and liveness (liveness.c) ---- */

/* Zeroed, and ends with the freezer. It counts as work. */
void *tl_freezer_alloc(tl_freezer *freezer, int count, size_t item_size);
tl_code tl_freezer_spend(tl_freezer *freezer, int64_t work);
/* Counts one more level of functions, which the caller takes off `depth` again. */
tl_code tl_freezer_descend(tl_freezer *freezer);
/* The function that an attribute of a call, an If or a While names, if it fits the node. */
const tl_graph *tl_callee(tl_freezer *freezer, const tl_node *node, int attr);
/* Adds to `needed` all that the values in it, and the required nodes, depend on. */
tl_code tl_mark_needed(tl_freezer *freezer, const tl_graph *graph, bool *needed);
/* What a function needs for the results that are `wanted`; NULL wants all. */
bool *tl_needed_in_function(tl_freezer *freezer, const tl_graph *function, const bool *wanted);
/* For each argument of a call, an If or a While, whether the `wanted` outputs need it. */
bool *tl_needed_arguments(tl_freezer *freezer, const tl_node *node, const bool *wanted);

/* ---- Making nodes (emit.c) ---- */

/* `name` if it is free, and else a variant of it. Only the node that is being copied, or a
 * resource, `owns` its name. */
const char *tl_free_name(const tl_copier *copier, const char *name, bool owns);
/* With no `role` the node takes the name of the one that is being copied, and else "name/role". */
tl_node *tl_emit_node(const tl_copier *copier, const char *role, const char *type, int num_inputs,
                      const tl_edge *inputs);
const char *tl_name_for(const tl_copier *copier, const char *role);
/* Takes over the reference to `value`, which is NULL if making it failed. */
tl_node *tl_emit_constant(const tl_copier *copier, const char *name, tl_tensor *value);
tl_node *tl_emit_integer(const tl_copier *copier, const char *role, tl_dtype dtype, int64_t value);
/* Makes `node` wait for the control edges of the one that is being copied, and for the values
 * beside its handles. */
tl_code tl_wait_as_original(const tl_copier *copier, tl_node *node, bool has_effect);
/* The same, and binds the outputs to those of `node`, which may be the NULL of a failure. */
tl_code tl_finish_node(const tl_copier *copier, tl_node *node, bool has_effect);
/* Copies the node as one that cannot run. `problem` may be NULL. */
tl_code tl_emit_unsupported(const tl_copier *copier, const char *problem);
/* The value of an input, or of any edge. One of TensorFlow 1's variables is read here. */
tl_code tl_value_at(const tl_copier *copier, const tl_edge *edge, tl_edge *value);
/* The edge that gives the same value, before any Identity. */
tl_edge tl_skip_identities(tl_edge edge);

/* ---- Walking (copy.c, functions.c) ---- */

/* Starts a walk. `needed` may be the NULL of a failure. */
tl_code tl_copier_start(tl_copier *copier, tl_freezer *freezer, const tl_graph *source,
                        tl_graph *target, bool *needed);
/* Copies each needed node that is not bound yet. */
tl_code tl_copy_nodes(tl_copier *copier);
/* A call, an If or a While. */
tl_code tl_copy_caller(const tl_copier *copier);

/* ---- Resources (resources.c, variables.c, tables.c, text_tables.c) ---- */

tl_code tl_bind_resource(const tl_copier *copier);
/* The node that gives a part of a resource that never changes. One that cannot run says why not. */
tl_node *tl_resource_part(const tl_copier *copier, tl_resource *resource, int part);
/* Works out `tensors`, or sets `problem`. */
tl_code tl_settle_resource(tl_freezer *freezer, tl_resource *resource);
/* Whether an initialiser's node is certain to run, and once. If not, the resource has a problem. */
bool tl_may_initialize(const tl_copier *copier, tl_resource *resource);
/* The bytes of the asset that a string scalar names. */
tl_tensor *tl_read_asset(tl_freezer *freezer, const tl_tensor *path);
tl_code tl_copy_restore(const tl_copier *copier);

/* The value of a variable, as the node that is being copied sees it. */
tl_code tl_read_variable(const tl_copier *copier, const tl_binding *handle, tl_edge *value);
tl_code tl_copy_variable_op(const tl_copier *copier, tl_resource_op_kind kind);
tl_code tl_copy_table_op(const tl_copier *copier, tl_resource_op_kind kind);
/* Sets the table's `tensors` from the lines of a string scalar. A column of numbers stays text. */
tl_code tl_parse_text_table(tl_env *env, tl_resource *table, const tl_tensor *contents);

static inline bool tl_is_table(const tl_resource *resource) {
  return tl_resource_op_kind_of(resource->maker) >= TL_MAKE_TABLE;
}
