/* The state of reading one model. The first failure stays in `code`, and from then on every
 * function does nothing and gives NULL, or an edge of no node. So a translation reads as its
 * formula does. */
#pragma once

#include "graphs/graph/graph.h"
#include "tflite/file/flatbuffer.h"
#include "tflite/file/schema.h"

typedef struct tl_lite_tensor tl_lite_tensor;

/* A variable or a table, which every subgraph knows by name. */
typedef struct tl_lite_resource {
  const char *name;
  int variable; /* -1 until it has a first value */
  tl_tensor *keys, *values;
} tl_lite_resource;

struct tl_lite_tensor {
  tl_table table;
  tl_vector name;
  int type;       /* the file's */
  tl_dtype dtype; /* TL_NO_DTYPE where we cannot hold it */
  int rank;
  tl_dim dims[TL_MAX_RANK];
  unsigned varying_axes; /* a bit for each whose size may differ from that in `dims` */
  bool has_rank;         /* as the file says, which old ones never do */

  /* If `num_scales` is not 0: real = (stored - zero point) * scale, along `axis` if there are
   * several. */
  size_t num_scales;
  const float *scales;
  int axis;
  int32_t zero_point;
  const int64_t *zero_points; /* NULL where all are the same */

  /* A constant has bytes in the file, or is its `parts` in its own dtype, one after another. */
  bool is_constant;
  tl_vector data;
  tl_table sparsity;
  tl_lite_tensor *parts[4];

  bool is_state; /* its ops keep it from run to run */
  tl_lite_resource *resource;

  tl_edge edge; /* its value; a constant has none until it is used */
  tl_graph *graph;
  /* Constants that are made once for all its readers. */
  tl_edge permuted, scale_edge, zero_point_edge;
  int64_t permutation[TL_MAX_RANK];
};

typedef struct tl_lite_pending {
  tl_graph *graph;
  tl_node *node;
} tl_lite_pending;

typedef struct tl_lite {
  tl_env *env;
  /* TL_UNIMPLEMENTED only refuses the operator that is being read. */
  tl_code code;
  tl_graph *graph; /* that nodes are being added to */
  tl_vector operator_codes, subgraphs, buffers;
  tl_symbol_table resources;
  tl_arena arena;
  uint64_t bytes_left; /* for constants */
  int64_t items_left;  /* tensors, operands and nodes */
  int depth;           /* of subgraphs */
  bool initialises;    /* what is being read runs once, before all else */
  bool marks_ranks;    /* so an empty shape without the mark is unknown, and no scalar's */
  bool has_initialised;
  int64_t initialiser; /* the subgraph that did */

  /* The nodes of the operators that are being read, which have no names yet. */
  tl_lite_pending *pending;
  size_t num_pending, pending_capacity;
  tl_flat file;
} tl_lite;

/* ---- Failing (reader.c) ---- */

/* Whether nothing has failed, the file's bounds included. */
bool tl_lite_ok(tl_lite *r);
/* Takes note of a result, and gives tl_lite_ok. */
bool tl_lite_check(tl_lite *r, tl_code code);
/* Gives `pointer`, and takes NULL for a failure that is in the env. */
void *tl_lite_got(tl_lite *r, void *pointer);
/* The file is invalid; or the operator is one that we cannot run. */
TL_PRINTF(2) void tl_lite_reject(tl_lite *r, const char *format, ...);
TL_PRINTF(2) void tl_lite_refuse(tl_lite *r, const char *format, ...);

/* Count against the limits. */
bool tl_lite_spend_items(tl_lite *r, uint64_t count);
bool tl_lite_spend_bytes(tl_lite *r, uint64_t count);
/* Zeroed, and lasts until the model is read. */
void *tl_lite_alloc(tl_lite *r, uint64_t count, size_t item_size);
/* The caller owns it. */
tl_tensor *tl_lite_new_tensor(tl_lite *r, tl_dtype dtype, int rank, const tl_dim *dims);

/* ---- Tensors (tensors.c, sparse.c) ---- */

void tl_lite_read_tensor(tl_lite *r, tl_table table, tl_lite_tensor *tensor);
/* The value of a constant, which the caller owns. */
tl_tensor *tl_lite_load(tl_lite *r, const tl_lite_tensor *tensor);
/* Spreads the stored values of a sparse constant over `dense`, which holds zeros. */
void tl_lite_densify(tl_lite *r, tl_table sparsity, const tl_tensor *values, tl_tensor *dense);

static inline bool tl_lite_is_quantized(const tl_lite_tensor *tensor) { return tensor->num_scales; }
