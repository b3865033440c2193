/* Inference: what is known of every value of a graph, with no data. */
#pragma once

#include "graphs/graph/facts.h"
#include "graphs/graph/graph.h"

/* Values of up to this many elements are worked out, as `data` or as symbolic `items`. */
enum { TL_SMALL_VALUE = 64 };

/* What the inferences of a graph and of the functions that it calls share. */
typedef struct tl_inference {
  tl_env *env;
  tl_symbols *symbols;
  tl_arena arena; /* gets the `data` and `items` of facts */
  bool lenient;   /* a contradiction is no error: the node only teaches nothing */
  int depth;      /* of function calls */
  size_t spent;   /* nodes and values of functions looked at */
} tl_inference;

/* NULL when out of memory. */
tl_inference *tl_inference_new(tl_env *env);
/* NULL is harmless. */
void tl_inference_delete(tl_inference *inference);
/* Zeroed, and ends with the inference context. NULL when out of memory. */
void *tl_inference_alloc(tl_inference *inference, size_t bytes);

/* One step, for any list of nodes: the dtypes and the shape rule, in both directions, and then the
 * outputs' values where they are small and follow from the inputs'. Calls, If and While are
 * followed into the functions of `library`. It may be rerun. The error does not name the node. */
tl_code tl_infer_call(tl_inference *inference, const tl_graph *library, tl_call *call);
/* The parts of tl_infer_call that come after the shape rule. */
tl_code tl_infer_values(tl_inference *inference, tl_call *call);
tl_code tl_infer_functions(tl_inference *inference, const tl_graph *library, tl_call *call);

/* One for each tl_value_of. That of a node's TL_CONTROL holds the node's place in the worklist. */
typedef struct tl_finding {
  tl_fact fact;
  bool fed;
  bool has_news;         /* the node's users have not seen all that is known of its outputs */
  const tl_node *queued; /* the node, while it is in the worklist */
  struct tl_finding *next;
} tl_finding;

/* Those of tl_facts_new hold a reference to the graph, and have an inference context of their own.
 */
struct tl_facts {
  tl_graph *graph; /* sealed */
  tl_inference *inference;
  tl_finding **end; /* of the worklist: the link that the next node goes in */
  tl_finding findings[];
};

/* Facts that borrow the inference context, to be ended by tl_free. NULL when out of memory. */
tl_facts *tl_facts_within(tl_graph *graph, tl_inference *inference);
tl_fact *tl_fact_at(tl_facts *facts, const tl_edge *edge);
/* Cuts a value off from its node, as a feed does, and says what is known of it. */
void tl_facts_feed(tl_facts *facts, const tl_edge *edge, const tl_fact *fact);
/* Adds a dtype and a shape, or any part of them, to what is known of a value. */
tl_code tl_facts_add(tl_facts *facts, const tl_edge *edge, const tl_fact *fact);
