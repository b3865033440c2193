/* A graph with the plans that were made for it last. */
#pragma once

#include "api/context.h"
#include "base/cache.h"
#include "graphs/plan/plan.h"

enum { TL_KEPT_PLANS = 8 };

struct tl_session {
  tl_cache cache;
  tl_context *context;
  tl_graph *graph;
  uint64_t loop_limit;
  tl_plan *plans[TL_KEPT_PLANS]; /* the latest used first */
  tl_tensor *variables[];        /* the value of each of the graph's */
};

/* Fails unless the graph was made in this context, or in a trace of it. */
tl_code tl_check_owner(const tl_context *context, const tl_graph *graph);

/* Takes over the reference to `value`. */
void tl_session_assign(tl_session *session, int variable, tl_tensor *value);

/* What the graph, the plans and the variables hold. */
size_t tl_session_bytes(const tl_session *session);

/* As tl_session_run, with the names and the handles looked up. `tensors` holds those of the feeds,
 * and has room for the fetches' after them. `profile` may be NULL. It leaves scratch to be
 * rewound. */
tl_code tl_session_run_on(tl_session *session, const tl_plan_request *request, tl_tensor **tensors,
                          tl_handle *outputs, tl_profile *profile);
