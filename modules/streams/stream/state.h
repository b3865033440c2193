/* One stream's state, apart from the schedule that it shares. */
#pragma once

#include "streams/stream/queue.h"

/* What a stage keeps from one push to the next. */
typedef struct tl_stage_cell {
  int64_t total;
  tl_carry carry;
  size_t carried_bytes; /* after the last push that succeeded */
  /* For going back after an error; see carry.c. */
  tl_carry checkpoint;
  bool has_checkpoint; /* the checkpoint and the logs add up to the state */
  bool behind;         /* the state has yet to take the frames in the logs */
} tl_stage_cell;

/* What a stage input keeps. */
typedef struct tl_input_cell {
  tl_queue queue;
  tl_queue log;
} tl_input_cell;

typedef struct tl_stream_state {
  tl_schedule *schedule;
  bool started; /* and not reset since */
  bool ended;
  tl_input_cell *inputs;
  tl_stage_cell cells[];
} tl_stream_state;

/* Takes over the reference to the schedule, which may be the NULL of a failure. Gives NULL on
 * failure, with the error in the env. */
tl_stream_state *tl_stream_state_new(tl_schedule *schedule);
void tl_stream_state_delete(tl_stream_state *state);

/* Of the frames that are held back, and of carried state. */
size_t tl_stream_state_size(const tl_stream_state *state);

/* All that it has allocated, with its share of the schedule; 0 for NULL. */
size_t tl_stream_state_memory(const tl_stream_state *state);

void tl_archive_write_state(const tl_archive *archive, const tl_stream_state *state);
/* Fills a new state of a schedule like the one that was written. */
tl_code tl_archive_read_state(const tl_archive *archive, tl_stream_state *state);

/* Takes a chunk that fits each streamed input or, for NULL, the end of them all. `outputs` gets an
 * owned reference for each fetch. On failure the state is as it was. */
tl_code tl_stream_advance(tl_stream_state *state, tl_tensor *const *chunks, tl_tensor **outputs);

/* ---- Running one stage, whose call has its inputs ---- */

/* Gives a header of the flow that many frames. */
static inline void tl_set_frames(tl_tensor *header, const tl_flow *flow, size_t frames) {
  header->dims[flow->axis] = (tl_dim)frames * (tl_dim)flow->merged;
  header->size = tl_extent(header, 0, header->rank);
}

/* Gives the stage's flows their chunks, of `frames` where that is known ahead (kernels.c). */
tl_code tl_run_kernel(const tl_stage *stage, size_t frames);
/* The same for a stage that has nothing to do. */
void tl_skip_kernel(const tl_stage *stage);
/* Lets go of the chunks. */
void tl_drop_chunks(tl_env *env, const tl_stage *stage);

/* Runs the kernel on its carried state. Then one of the next two must follow (carry.c). */
tl_code tl_run_carried(tl_stream_state *state, tl_stage *stage, bool ending);
void tl_keep_carried(tl_stream_state *state, const tl_stage *stage);
void tl_undo_carried(tl_stream_state *state, const tl_stage *stage);
