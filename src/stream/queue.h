/* The frames that a lane holds back. Adding frames leaves those that are held as they are, so a
 * push that fails has nothing to undo. */
#pragma once

#include "stream/schedule.h"

/* `flow->rows` rows of `capacity` frames, of which `count` from `start` are held. */
typedef struct tl_queue {
  char *data;
  size_t capacity;
  size_t start;
  size_t count;
} tl_queue;

/* Makes room after the held frames. */
tl_code tl_queue_reserve(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t frames);
/* Stores a chunk in that room. It is not held until `count` says so. */
void tl_queue_write(tl_queue *queue, const tl_flow *flow, const void *chunk, size_t frames);
/* Frames from the `first` that is held, as a dense tensor's data. NULL when out of memory. */
void *tl_queue_read(tl_env *env, const tl_queue *queue, const tl_flow *flow, size_t first,
                    size_t frames);
