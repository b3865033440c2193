/* Running a graph one node at a time through the op builder, so that tapes see its ops. Calls,
 * branches and loops are followed as they come. */
#pragma once

#include "gradients/emitter.h"
#include "graphs/graph/control.h"
#include "graphs/plan/plan.h"

/* `handles` has the feeds, and gets new handles on the fetches after them. A `loop_limit` of 0 is
 * the default. The graph's `session` holds its variables, and may be NULL if it has none. */
tl_code tl_replay(tl_context *context, tl_graph *graph, tl_session *session,
                  const tl_plan_request *request, uint64_t loop_limit, tl_handle *handles);
/* The same for a function, from all its arguments to all its results. */
void tl_replay_function(tl_emitter *emitter, const tl_graph *function, const tl_term *arguments,
                        tl_term *results);

/* ---- Tensor lists and arrays, which no handle can hold (lists.c) ---- */

/* A value of a graph: a tensor, or a list of them. */
typedef struct tl_replayed {
  tl_term term;
  struct tl_replayed_list *list;
  bool dead; /* it lies behind a Switch that chose otherwise */
} tl_replayed;

void tl_replay_list_op(tl_emitter *emitter, const tl_node *node, const tl_replayed *inputs,
                       tl_replayed *outputs);
/* The rows along axis 0, whose number must be known; or NULL. */
tl_term *tl_emit_rows(tl_emitter *emitter, tl_term tensor, int *count);

/* ---- Scans (scans.c) ---- */

/* All zero after a failure. */
tl_scan_counts tl_counts_of_scan(tl_emitter *emitter, const tl_operation *scan, int num_inputs,
                                 int num_outputs);

/* Runs the ops of a step with an emitter of the step's own trace. */
typedef void tl_step_body(void *state, tl_emitter *emitter, const tl_term *arguments,
                          tl_term *results);
/* Under a trace, records a Recurrence (see graphs/graph/control.h), and gives its outputs or NULL.
 */
tl_term *tl_emit_recurrence(tl_emitter *emitter, tl_scan_counts counts, int num_inputs,
                            const tl_term *inputs, tl_step_body *body, void *state);
/* The same for the step of a graph, in any context. */
tl_term *tl_replay_scan(tl_emitter *emitter, const tl_graph *step, tl_scan_counts counts,
                        int num_inputs, const tl_term *inputs);
