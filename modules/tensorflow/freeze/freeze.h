/* Freezing makes a graph that can run out of one that refers to variables and tables by handles.
 *
 * It copies what the signature needs, inlines calls, and follows each handle to the resource that
 * it stands for. A variable that is only read becomes a constant, one that is assigned becomes a
 * variable of the graph, and a table becomes its keys and values. The initialisers are copied in
 * the same way, into a graph of their own, of which only those values are worked out that the
 * signature reads. */
#pragma once

#include "models/model.h"
#include "tensorflow/savedmodel/bundle.h"

/* The descriptor of an op that only freezing understands; NULL for any other. */
const tl_op_def *tl_find_resource_op(const char *name);
/* Their names; NULL past the last. */
const char *tl_resource_op_at(int index);

typedef struct tl_freezing {
  const tl_graph *source;         /* sealed; its ports are the signature */
  const tl_node *initializers[2]; /* which run in this order; each may be NULL */
  int num_kept; /* the first nodes, which are copied even if the signature does not need them */
  tl_bundle *bundle;     /* what RestoreV2 reads; may be NULL */
  const tl_model *model; /* whose assets may be read; may be NULL */
} tl_freezing;

/* Gives a sealed graph, which the caller owns; or NULL, with the error in the env. */
tl_graph *tl_freeze(const tl_freezing *job);
