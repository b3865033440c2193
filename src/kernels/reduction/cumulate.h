/* Recurrences along the middle axis of [outer, length, inner], where each frame's result follows
 * from the one before. Frames are taken strictly in turn, so it never matters how they are cut into
 * calls. */
#pragma once

#include "kernels/reduction/reduce.h"

typedef enum tl_recurrence {
  TL_RUNNING_SUM,
  TL_RUNNING_PRODUCT,
} tl_recurrence;

typedef struct tl_cumulation {
  tl_recurrence kind;
  tl_dtype dtype; /* float32, float64, int32, int64 or complex */
  bool exclusive;
  bool reverse;
  tl_around shape;
  const void *in;
  void *out;   /* apart from `in` */
  void *state; /* [outer, inner] of tl_cumulation_state: the latest result of each series */
} tl_cumulation;

tl_dtype tl_cumulation_state(const tl_cumulation *job);
void tl_cumulate(tl_threads *threads, tl_cumulation *job);
