/* Inference: what is known of every value of a graph, with no data. */
#pragma once

#include "graph/graph.h"

/* Values of up to this many elements are worked out, as `data` or as symbolic `items`. */
enum { TL_SMALL_VALUE = 64 };

/* What the inferences of a graph and of the functions that it calls share. */
typedef struct tl_reasoner {
  tl_symbols *symbols; /* never NULL */
  tl_arena *arena;     /* gets the `data` and `items` of facts */
  bool lenient;        /* a contradiction is no error: the node only teaches nothing */
  int depth;           /* of function calls */
  size_t spent;        /* nodes of functions looked at */
} tl_reasoner;

/* A call of the operation, in scratch, on facts of which nothing is known. `out` follows `in`.
 * NULL when out of memory. */
tl_call *tl_blank_call(tl_env *env, const tl_operation *operation, int num_inputs, int num_outputs);

/* One step, for any list of nodes: the dtypes and the shape rule, in both directions, and then the
 * outputs' values where they are small and follow from the inputs'. Calls, If and While are
 * followed into the functions of `library`. It may be rerun. The error does not name the node. */
tl_code tl_infer_call(tl_reasoner *reasoner, const tl_graph *library, tl_call *call);

/* Adds to `fact` what `other` knows better, trusting that they agree, and replaces bound symbols.
 * Says whether it changed. */
bool tl_fact_learn(tl_fact *fact, const tl_fact *other);

/* Keeps of `fact` only what holds for `other` too. Says whether it changed. */
bool tl_fact_widen(tl_fact *fact, const tl_fact *other);

/* The parts of tl_infer_call that come after the shape rule. */
tl_code tl_infer_values(tl_reasoner *reasoner, tl_call *call);
tl_code tl_infer_functions(tl_reasoner *reasoner, const tl_graph *library, tl_call *call);
/* The more telling of two dimensions that are equal; `held` where they tell the same. */
tl_dim tl_dim_learn(tl_dim held, tl_dim offered);

typedef struct tl_inference {
  const tl_graph *graph; /* sealed */
  tl_reasoner *reasoner;
  tl_fact *facts; /* by tl_value_of */
  bool *fed;
  uint8_t *node_flags;
  int32_t *queue; /* a ring of the nodes to look at */
  int queue_start;
  int queue_length;
} tl_inference;

/* Starts with nothing known. End it whether or not this fails. */
tl_code tl_inference_start(tl_inference *inference, const tl_graph *graph, tl_reasoner *reasoner);
void tl_inference_end(tl_inference *inference);
/* Cuts a value off from its node, as a feed does, and says what is known of it. */
void tl_inference_feed(tl_inference *inference, tl_edge edge, const tl_fact *fact);
/* Adds a dtype and a shape, or any part of them, to what is known of a value. */
tl_code tl_inference_assume(tl_inference *inference, tl_edge edge, const tl_fact *fact);
/* Reasons to a fixed point. A contradiction names the node and both facts. Nodes that cannot run
 * teach nothing, and those that may not run, behind a Switch or in a branch, only teach forwards.
 */
tl_code tl_inference_run(tl_inference *inference);

static inline tl_fact *tl_fact_at(const tl_inference *inference, tl_edge edge) {
  return &inference->facts[tl_value_of(inference->graph, edge)];
}
