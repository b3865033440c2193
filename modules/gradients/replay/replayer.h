/* What the parts of a replay share. A failure is the emitter's. */
#pragma once

#include "gradients/replay/replay.h"

/* Of calls and loops. */
enum { TL_DEEPEST_REPLAY = 64 };

typedef struct tl_replayer {
  tl_emitter *emitter;
  uint64_t iterations_left;
  int depth;
  tl_term *variables; /* the latest value of each of the graph's; NULL if there is no session */
} tl_replayer;

/* Runs the nodes that the fetches need (walk.c). `fetches` may be `feeds`. */
void tl_replay_graph(tl_replayer *it, const tl_graph *graph, const tl_plan_request *request,
                     const tl_replayed *feeds, tl_replayed *fetches);

/* ---- nodes.c ---- */

/* Any node but those of TensorFlow 1's control flow. It may overwrite `inputs`. */
void tl_replay_node(tl_replayer *it, const tl_graph *graph, const tl_node *node,
                    tl_replayed *inputs, tl_replayed *outputs);
void tl_replay_call(tl_replayer *it, const tl_graph *function, int num_arguments,
                    const tl_replayed *arguments, int num_results, tl_replayed *results);
/* Whether a condition is true, as an If sees it. Fails if that is not known. */
bool tl_replay_holds(tl_replayer *it, tl_replayed condition);
/* Counts an iteration. False after any failure, such as passing the limit. */
bool tl_replay_may_repeat(tl_replayer *it);
