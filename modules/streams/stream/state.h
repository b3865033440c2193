/* One stream's state, apart from the schedule that it shares. */
#pragma once

#include "streams/stream/queue.h"

/* What is kept from one push to the next: for a stage the first two, and for a stage input the
 * last. */
typedef struct tl_stream_cell {
  int64_t total;
  tl_carry carry;
  tl_queue queue;
} tl_stream_cell;

typedef struct tl_stream_state {
  tl_schedule *schedule;
  bool started; /* and not reset since */
  bool ended;
  /* A hash of the sizes in the last push, if that needed no memory beyond the scratch block. */
  uint64_t steady;
  tl_stream_cell cells[];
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
