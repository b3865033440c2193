/* One stream's state, apart from the schedule that it shares. */
#pragma once

#include "stream/queue.h"

/* A lane's queue, and what the push in progress does with it. */
typedef struct tl_passage {
  tl_queue queue;
  size_t added; /* the frames of the chunk */
  size_t first; /* the first frame that the kernel reads, counted from the queue's */
  size_t read;
  size_t kept; /* how many of the last frames a later push needs */
  bool queued; /* the chunk cannot go straight to the kernel */
  tl_excerpt excerpt;
  tl_tensor window; /* the header of what is read from the queue */
} tl_passage;

typedef struct tl_stream_state {
  tl_schedule *schedule;
  bool started;
  bool ended;
  int64_t *totals;      /* of each flow, so far */
  int64_t *next;        /* the same after the push in progress */
  tl_tensor *chunks;    /* of each flow, the new frames of the push in progress */
  tl_passage *passages; /* of each lane */
  tl_carry *carries;    /* of each stage */
  tl_tensor **finals;   /* of each flow that is made at the flush, while that lasts */
  tl_tensor **arguments;
  /* A hash of the sizes in the last push, if that needed no memory beyond the scratch block. */
  uint64_t steady;
} tl_stream_state;

/* Takes over the reference to the schedule, or releases it on failure. */
tl_code tl_stream_state_new(tl_schedule *schedule, tl_stream_state **state);
void tl_stream_state_delete(tl_stream_state *state);
void tl_stream_state_reset(tl_stream_state *state);
/* Of the frames that are held back, and of carried state. */
size_t tl_stream_state_size(const tl_stream_state *state);

/* Takes a chunk that fits each streamed input or, for NULL, the end of them all. `outputs` gets an
 * owned reference for each fetch. On failure the state is as it was. */
tl_code tl_stream_advance(tl_stream_state *state, tl_tensor *const *chunks, tl_tensor **outputs);
