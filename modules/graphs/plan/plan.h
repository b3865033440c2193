/* A graph made ready to run for one set of feeds, fetches and input shapes. A plan never changes
 * what it computes, and holds a reference to its graph. */
#pragma once

#include "graphs/graph/graph.h"

typedef struct tl_plan tl_plan;

typedef struct tl_plan_request {
  int num_feeds;
  int num_fetches;
  const tl_edge *edges; /* of the feeds, and then of the fetches */
} tl_plan_request;

/* Time spent in each node of the graph. A fused step is charged to the last node in it. */
typedef struct tl_profile {
  double (*now)(void);
  double *elapsed; /* a sum for each node, in the unit of `now` */
  bool *ran;       /* for each node, whether it had a step that did work of its own */
} tl_profile;

/* Plans for the dtypes and shapes of `inputs`, one for each feed; their data is not read. Fails,
 * listing them all, if the fetches need ops that we cannot run. */
tl_code tl_plan_create(tl_graph *graph, const tl_plan_request *request, tl_tensor *const *inputs,
                       tl_plan **plan);
void tl_plan_delete(tl_plan *plan);
/* As tl_program_bytes; 0 for NULL. */
size_t tl_plan_bytes(const tl_plan *plan);
bool tl_plan_matches(const tl_plan *plan, const tl_plan_request *request, tl_tensor *const *inputs);
/* `outputs` gets an owned reference for each fetch, or nothing on failure. `loop_limit` is as in
 * tl_session_set_loop_limit, and `profile` may be NULL. */
tl_code tl_plan_run(tl_plan *plan, tl_tensor *const *inputs, tl_tensor **outputs,
                    uint64_t loop_limit, tl_profile *profile);
