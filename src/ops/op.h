/* One constant descriptor an op. Eager calls, tracing, inference, planning and streaming all read
 * it. A file NAME.c in src/ops/families, or in a module's ops folder, defines
 * `const tl_op_def tl_NAME_ops[]`, ended by {0}, and the build puts it in the table. */
#pragma once

#include "tensor/fact.h"

typedef struct tl_call tl_call;
typedef struct tl_op_rewrites tl_op_rewrites;
typedef struct tl_timing tl_timing;
typedef struct tl_time_window tl_time_window;

enum { TL_MAX_ATTRS = 12, TL_MAX_TYPES = 3, TL_MAX_ARGS = 7 };

/* An argument's type is a fixed dtype, or one of these. */
enum {
  TL_T = 32, /* the op's types[0] */
  TL_U,      /* types[1] */
  TL_V,      /* types[2] */
  TL_MIXED,  /* any dtype, each its own; the shape rule sets those of outputs */
};

/* An argument's type, perhaps with TL_LIST. A zero ends an array of them. At most one input and one
 * output is a list. */
typedef uint8_t tl_arg;
enum { TL_LIST = 64 };

static inline int tl_arg_type(tl_arg arg) { return arg & ~TL_LIST; }

/* The inputs of an op, or its outputs. */
typedef struct tl_args_def {
  const char *names; /* "values|indices" */
  tl_arg args[TL_MAX_ARGS + 1];
} tl_args_def;

/* A dtype attribute, such as T. It is read off the inputs, or set, or else `fallback`. */
typedef struct tl_type_def {
  const char *name;
  tl_dtype_set allowed;
  uint8_t fallback;
} tl_type_def;

#define TL_INDEX_TYPE(name) {name, TL_INDICES, TL_INT32}

typedef struct tl_attr_def {
  const char *name;
  uint8_t kind; /* a tl_attr_kind */
  bool optional;
  bool counts_outputs; /* its value, or its length, is the length of the output list */
  float number;        /* the default of a scalar or a choice; lists and strings default to empty */

  /* Makes a string one of "A|B|C", which a call holds as a TL_ATTR_INT: the choice's index. */
  const char *choices;
} tl_attr_def;

enum {
  /* Output k is input k's storage under the inferred shape and dtype. There is no kernel. */
  TL_OP_SHARES = 1 << 0,
  /* The kernel only copies elements of type T from inputs to outputs, by width, so inference may
   * run it on symbolic items held as int64. */
  TL_OP_MOVES = 1 << 1,
  /* The kernel reads its inputs' shapes and never their data, so inference may run it on facts,
   * with int64 outputs that receive dimensions. */
  TL_OP_READS_SHAPES = 1 << 2,
  /* An output whose shape the rule cannot know arrives NULL, and the kernel makes it with
   * tl_create_output. Such outputs live outside a plan's arena. */
  TL_OP_SIZED_BY_DATA = 1 << 3,
  /* Every output arrives NULL; the kernel stores an owned reference to a finished tensor. */
  TL_OP_OWNS_OUTPUTS = 1 << 4,
  /* The kernel runs even when every output is empty, for checks that it must still make. */
  TL_OP_RUNS_EMPTY = 1 << 5,
  /* Equal inputs may give another result, so it is never folded or merged. */
  TL_OP_IMPURE = 1 << 6,
  /* Output 0 may lie over any input of its own shape and width. */
  TL_OP_IN_PLACE = 1 << 7,
  /* TensorFlow has no such op. */
  TL_OP_OURS = 1 << 8,
  /* TensorFlow has no attribute for types[1] or types[2], or for types[0]. */
  TL_OP_HIDES_U_V = 1 << 9,
  TL_OP_HIDES_T = 1 << 10,
  /* It cannot run by itself, as control flow and tensor lists cannot. */
  TL_OP_GRAPH_ONLY = 1 << 11,
  /* A trace records it even when all its inputs are constants. */
  TL_OP_ALWAYS_RECORDED = 1 << 12,
};

/* What an op is to the passes that look for patterns. An elementwise op needs none: its primitive
 * says what it is; see ops/elementwise.h. */
typedef enum tl_op_role {
  TL_NO_ROLE,
  TL_ROLE_INPUT,          /* it has only the value that it is fed */
  TL_ROLE_FORWARD,        /* output k is input k, with nothing to check */
  TL_ROLE_CHECK,          /* its kernel may reject floats for their values */
  TL_ROLE_SUM,            /* of inputs of one shape */
  TL_ROLE_REDUCTION,      /* its kernel is tl_reduce_axes, and its variant says how */
  TL_ROLE_MATRIX_PRODUCT, /* its first two attributes say whether each input is transposed */
  TL_ROLE_INSERT_AXIS,    /* where input 1 says */
  TL_ROLE_REMOVE_AXES,    /* those in `squeeze_dims` */
  TL_ROLE_TRANSPOSE,      /* input 1 is the permutation */
  TL_ROLE_ORDERED_COPY, /* an output of the size and dtype of input 0 has its elements, in order */
  TL_ROLE_ZERO_PAD,     /* an ordered copy; input 1 has the amounts before and after each axis */
  TL_ROLE_STRIDED_COPY, /* an ordered copy, if the strides in its last input are positive */
  TL_ROLE_CONVOLUTION,  /* with the attributes of a window */
  TL_ROLE_SPACE_TO_BATCH, /* inputs 1 and 2 are the block and the paddings */
  TL_ROLE_LIST,           /* on a tensor list or array; its variant is a tl_list_kind */
} tl_op_role;

typedef struct tl_op_def {
  const char *name;
  tl_args_def inputs;
  tl_args_def outputs;
  tl_type_def types[TL_MAX_TYPES];
  const tl_attr_def *attrs;
  /* The attribute that the input list determines: its length (N), or for TL_MIXED its dtypes. */
  const char *list_attr;
  uint8_t shortest_list; /* of the inputs, or of the outputs where an attribute counts them */
  uint8_t role;          /* a tl_op_role */
  uint16_t flags;        /* TL_OP_* */
  uint16_t variant;      /* tells apart the ops that share a rule and a kernel */

  /* Optional: ranks and shared sizes, which hold by the time `shape` runs; see
   * ops/shape_signature.h. */
  const char *shape_signature;
  /* Adds what follows to the facts of the inputs and outputs, and rejects what cannot run. It may
   * be rerun, and any part of any fact may be unknown; see ops/rules.h. Dtypes are settled before
   * it runs. It allocates nothing and never sets `data` or `items`. */
  tl_code (*shape)(tl_call *call);
  /* Optional: the arithmetic of a binary op or a reduction, on symbolic items. */
  tl_dim (*on_dims)(tl_dim a, tl_dim b);
  /* Says how the op treats a streamed axis. NULL: it does not stream. */
  tl_code (*time)(tl_call *call, tl_timing *timing);
  /* Optional, once a plan: works ahead on concrete shapes and constant inputs (those with `data`),
   * for example packing weights. What it makes comes back as call->prepared. In a stream the
   * time dimension is symbolic: prepare nothing that depends on it. */
  tl_code (*prepare)(tl_call *call, tl_tensor **prepared);
  /* Fills the outputs, which the runtime has allocated; see ops/eval.h. It checks what depends on
   * data, such as indices. Boxed elements are stored without being retained; the runtime does that
   * after. */
  tl_code (*eval)(tl_call *call);
  union {
    /* Optional: what the op's own module does to it in a plan; see graphs/plan/rewrites.h. */
    const tl_op_rewrites *rewrites;
    /* Of an op that is never called: what another module looks it up for, if it is linked. */
    const void *service;
  };
} tl_op_def;

#define TL_ATTRS(...) ((const tl_attr_def[]){__VA_ARGS__, {0}})

/* An op with its attributes set. */
typedef struct tl_operation {
  const tl_op_def *def;
  tl_attr *attrs;               /* in the order of def->attrs */
  tl_dtype types[TL_MAX_TYPES]; /* TL_NO_DTYPE until set or settled */
} tl_operation;

/* What an op keeps from one chunk of a stream to the next; see tl_carried_state. */
typedef struct tl_carry {
  void *state; /* from tl_alloc */
  size_t bytes;
  bool ended; /* this is the flush */
} tl_carry;

/* One use of an op: on facts for its shape rule, on tensors for its kernel. */
struct tl_call {
  tl_env *env;
  tl_symbols *symbols; /* NULL outside inference */
  const tl_op_def *def;
  const tl_attr *attrs;
  tl_dtype types[TL_MAX_TYPES];
  int num_inputs;
  int num_outputs;
  tl_tensor **in;
  tl_tensor **out;
  const tl_tensor *prepared;         /* NULL outside a plan */
  tl_carry *carry;                   /* NULL outside a stream */
  const tl_time_window *time_window; /* NULL outside a stream; see ops/timing.h */
  struct tl_reduce_source *source;   /* of a reduction whose input 0 has no data; else NULL */
  bool approximates;                 /* it is part of an imported network; see tl_graph */
};

static inline tl_call tl_call_of(tl_env *env, const tl_operation *operation) {
  const tl_dtype *types = operation->types;
  return (tl_call){.env = env,
                   .def = operation->def,
                   .attrs = operation->attrs,
                   .types = {types[0], types[1], types[2]}};
}

/* ---- The table of ops (table.c) ---- */

typedef struct tl_op_family {
  const char *module;
  const tl_op_def *ops;
} tl_op_family;

/* Those of the modules that were linked together with the core, ended by {0}. The build writes it.
 */
extern const tl_op_family tl_linked_families[];
/* The core counts as one. The build checks that there are no more. */
enum { TL_MOST_MODULES = 64 };
/* Adds those of a module that was linked at run time, which each module may do once. */
void tl_add_op_families(const tl_op_family *families);

/* NULL when there is none of that name. */
const tl_op_def *tl_op_find(const char *name);
/* The fusion module has an op whose `eval` stands in for tl_call_execute, in any eager call with an
 * input of this many elements. No smaller tensor is deferred. */
enum { TL_LEAST_DEFERRED = 1 << 15 };
static inline void tl_find_deferrer(tl_env *env) { env->deferrals.op = tl_op_find("_Defer"); }
/* NULL past the last. */
const tl_op_def *tl_op_at(size_t index);
/* The name of the module that the op at that index is in. */
const char *tl_op_module_at(size_t index);
