/* The state of one reading, and the names of the file's graphs. */
#pragma once

#include "graphs/graph/infer.h"
#include "models/protobuf.h"
#include "onnx/model/onnx.h"
#include "onnx/translate/translate.h"

/* Of subgraphs and of calls of the model's functions. */
enum { TL_ONNX_DEEPEST = 32 };
/* From this size on, a constant is worth some trouble to hold only once. */
enum { TL_ONNX_LARGE_BYTES = 4 << 10 };

/* What a function reads from around it, and the Placeholder that stands for that. */
typedef struct tl_onnx_capture {
  tl_onnx_value *outside, *inside;
  struct tl_onnx_capture *next;
} tl_onnx_capture;

/* The graph that ops are added to: the model's, or a function for a branch or a loop's body. */
struct tl_onnx_scope {
  tl_graph *graph;
  tl_onnx_scope *outer;
  tl_onnx_capture *captures;
};

/* A tensor's name. Its value comes from a constant in the file, or from a node, when asked for. */
typedef struct tl_onnx_name {
  const char *text;
  struct tl_onnx_names *owner;
  tl_onnx_value *value;
  tl_span constant; /* a TensorProto */
  bool sparse;      /* ... or a SparseTensorProto */
  bool is_holder;   /* it counts among those of its value */
  bool left_out;    /* an input of a function that the call does not give */
  tl_span declared; /* a TypeProto */
  tl_onnx_node *producer;
  tl_onnx_node *reader; /* the latest in its own graph */
  int reads;            /* by the nodes of its own graph that are translated */
  int uses;             /* as an input or an output, as far as the file has been read */
} tl_onnx_name;

/* Those of one graph of the file, or of one call of a function. */
typedef struct tl_onnx_names {
  tl_symbol_table table;
  struct tl_onnx_names *outer; /* whose names a subgraph sees too */
  tl_onnx_node *call;          /* whose attributes a function's nodes may refer to */
  tl_span function;
  tl_onnx_scope *scope;
  int opset;
} tl_onnx_names;

typedef struct tl_onnx_attribute {
  const char *name;
  tl_span message;
} tl_onnx_attribute;

struct tl_onnx_reader {
  tl_env *env;
  tl_graph *graph;
  const tl_model *model;
  const tl_onnx_op *const *extras;
  tl_decoder decoder;
  tl_inference *inference; /* whose arena has all that ends with the reading */
  tl_symbol_table functions;
  tl_symbol_table files; /* of external data, as far as they have been read */
  tl_onnx_scope *scope;
  tl_onnx_value *constants;
  tl_onnx_value *small_indices[TL_MAX_RANK + 2]; /* from -1 on, once they are made */
  tl_onnx_value unknown;                         /* what is given after a failure */
  tl_code failure;     /* TL_UNIMPLEMENTED refuses the present node, and any other the file */
  const char *missing; /* the op that refuses it, by being in a module that is not linked */
  char name[256];      /* see tl_onnx_new_name */
  int depth;
  int serial;
  int64_t work_left;     /* in ops, names and the fields of messages */
  int64_t folding_room;  /* the bytes of constants that may yet be computed */
  int64_t loadable_left; /* in bytes, so that no constant is read over and over */
};

/* Lets the reading cost more, for a file of that size (read.c). */
void tl_onnx_allow_for(tl_onnx_reader *reader, size_t file_bytes);

/* ---- Failures (nodes.c) ---- */

/* Notes the code of a call that may have failed, and says whether all is well so far. */
bool tl_onnx_check(tl_onnx_node *node, tl_code code);
/* The same for a pointer that is NULL with the error in the env. */
bool tl_onnx_got(tl_onnx_node *node, const void *pointer);
/* Refuses the whole file. */
TL_PRINTF(2) void tl_onnx_reject(tl_onnx_node *node, const char *format, ...);
/* False once the model has grown too large. */
bool tl_onnx_spend(tl_onnx_node *node, int64_t work);
/* The same, for looking through a message, which may be done again and again. */
static inline bool tl_onnx_spend_on(tl_onnx_node *node, tl_span message) {
  return tl_onnx_spend(node, 1 + tl_span_size(message) / 64);
}

/* ---- Fields (fields.c) ---- */

/* A string; empty after a failure. */
const char *tl_onnx_text_at(tl_onnx_node *node, tl_span span);
const char *tl_onnx_text_field(tl_onnx_node *node, tl_span message, uint32_t tag);
int tl_onnx_count_fields(tl_onnx_node *node, tl_span message, uint32_t tag);
/* An op's type after its domain, unless that is ONNX's own. */
const char *tl_onnx_qualified(tl_onnx_node *node, const char *domain, const char *type);
/* The version of ONNX's own ops that a model or a function imports. */
int tl_onnx_read_opset(tl_onnx_node *node, tl_span message, uint32_t tag, int fallback);

/* ---- Tensors (tensors.c) ---- */

/* Refuses the node for one that we do not have. */
tl_dtype tl_onnx_dtype_numbered(tl_onnx_node *node, int64_t number);
/* Opens the files of all the initializers, so that a host can fetch them at once. */
void tl_onnx_ask_for_files(tl_onnx_node *node, tl_span graph);
tl_onnx_value *tl_onnx_read_tensor(tl_onnx_node *node, tl_span message);
tl_onnx_value *tl_onnx_read_sparse_tensor(tl_onnx_node *node, tl_span message);
/* A vector of the items of a repeated field. */
tl_onnx_value *tl_onnx_read_list(tl_onnx_node *node, tl_span message, uint32_t tag, tl_dtype dtype);

/* ---- Attributes (attributes.c) ---- */

void tl_onnx_read_attributes(tl_onnx_node *node, tl_span message);
/* The message in a field of an attribute; 0 if there is none. */
tl_span tl_onnx_attribute_message(tl_onnx_node *node, const char *name, uint32_t tag);

/* ---- Graphs (graphs.c) ---- */

/* The name in that graph or one around it; else a new one. NULL for "", and after a failure. */
tl_onnx_name *tl_onnx_find_name(tl_onnx_node *node, tl_onnx_names *names, const char *text);
/* The name in that very graph. */
tl_onnx_name *tl_onnx_own_name(tl_onnx_node *node, tl_onnx_names *names, const char *text);
tl_onnx_value *tl_onnx_value_of(tl_onnx_node *node, tl_onnx_name *name);
void tl_onnx_bind(tl_onnx_name *name, tl_onnx_value *value);
/* Within a model float16 is float32, as ONNX Runtime has it on a CPU: our kernels would widen it at
 * every op, and round at every op. */
static inline tl_onnx_value *tl_onnx_widened(tl_onnx_node *node, tl_onnx_value *value) {
  return value->fact.dtype == TL_FLOAT16 ? tl_onnx_cast(node, value, TL_FLOAT32) : value;
}
/* Counts a reading. After the last, a large constant is freed; should a subgraph that is yet to be
 * read need it after all, it is computed again. */
void tl_onnx_count_read(tl_onnx_reader *reader, tl_onnx_name *name);
/* Names for a GraphProto in the present scope, with its constants. NULL after a failure. */
tl_onnx_names *tl_onnx_open_graph(tl_onnx_node *node, tl_span graph);
/* Translates the nodes of a graph whose inputs are bound, and gives its `*count` outputs. */
tl_onnx_value **tl_onnx_translate_graph(tl_onnx_node *node, tl_onnx_names *names, tl_span graph,
                                        int *count);
/* The same for the subgraph in an attribute, on these arguments. */
tl_onnx_value **tl_onnx_translate_subgraph(tl_onnx_node *node, const char *attribute,
                                           int num_arguments, tl_onnx_value *const *arguments,
                                           int *count);
void tl_onnx_read_functions(tl_onnx_node *node, tl_span model);
/* 0 unless the node calls a function of the model. */
tl_span tl_onnx_function_called(tl_onnx_node *node);
/* Translates a node that calls a function of the model. */
void tl_onnx_inline(tl_onnx_node *node, tl_span function);

/* ---- Nodes (nodes.c) ---- */

/* NULL after a failure. */
tl_onnx_node *tl_onnx_read_node(tl_onnx_node *parent, tl_onnx_names *names, tl_span message);
/* Gives its outputs values, whether or not it can run. Harmless if it has begun. */
void tl_onnx_translate(tl_onnx_node *node);

/* ---- Edges and functions (translate/emit.c) ---- */

/* One that no node of the present scope has: the node's own name, with `part` after it. */
const char *tl_onnx_new_name(tl_onnx_node *node, const char *part);
/* In the present scope. After a failure it is of no use. */
tl_edge tl_onnx_edge(tl_onnx_node *node, tl_onnx_value *value);
/* The `count` outputs of a node that was just added, and is NULL if that failed; see tl_onnx_nth.
 */
tl_onnx_value *tl_onnx_outputs_of(tl_onnx_node *node, tl_node *added, int count);
/* In the present scope, with the dtype and the shape of `fact`. Only the dtype is declared. */
tl_onnx_value *tl_onnx_placeholder(tl_onnx_node *node, const tl_fact *fact);
/* Makes a new value that constant, and takes over the reference. */
void tl_onnx_hold(tl_onnx_node *node, tl_onnx_value *value, tl_tensor *tensor);
void tl_onnx_drop(tl_onnx_reader *reader, tl_onnx_value *constant);
/* Frees the constants since `mark`, an earlier head of the list, that nothing else holds. */
void tl_onnx_drop_constants(tl_onnx_reader *reader, const tl_onnx_value *mark);
