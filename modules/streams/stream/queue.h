/* The frames that a stage input holds back. Adding frames leaves those that are held as they are,
 * so a push that fails has nothing to undo. */
#pragma once

#include "graphs/graph/archive_io.h"
#include "streams/stream/schedule.h"

/* `flow->rows` rows of `capacity` frames, of which `count` from `start` are held. It has a
 * reference to each string in those. */
typedef struct tl_queue {
  char *data;
  size_t capacity;
  size_t start;
  size_t count;
} tl_queue;

/* Makes room after the held frames. */
tl_code tl_queue_reserve(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t frames);
/* Stores a chunk in that room. It is not held until tl_queue_keep. */
void tl_queue_write(tl_queue *queue, const tl_flow *flow, const void *chunk, size_t frames);
/* Ends a push that has `added` frames, by holding the last `kept` of all. It cannot fail. */
void tl_queue_keep(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t added, size_t kept);
/* Gives back the room that a long chunk needed. */
void tl_queue_trim(tl_env *env, tl_queue *queue, const tl_flow *flow);
/* Leaves it empty, with no room. */
void tl_queue_free(tl_env *env, tl_queue *queue, const tl_flow *flow);
/* Of the held frames, with the text of their strings. */
size_t tl_queue_bytes(const tl_queue *queue, const tl_flow *flow);
void tl_archive_write_queue(const tl_archive *archive, const tl_queue *queue, const tl_flow *flow);
/* Fills an empty queue. */
tl_code tl_archive_read_queue(const tl_archive *archive, tl_queue *queue, const tl_flow *flow);
/* Copies frames from the `first` that is held into rows that are `stride` frames apart. */
void tl_queue_copy(const tl_queue *queue, const tl_flow *flow, size_t first, size_t frames,
                   char *to, size_t stride);
/* Frames from the `first` that is held, as a dense tensor's data. NULL when out of memory. */
void *tl_queue_read(tl_env *env, const tl_queue *queue, const tl_flow *flow, size_t first,
                    size_t frames);
