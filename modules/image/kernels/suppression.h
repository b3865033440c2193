/* Greedy non-maximum suppression of boxes given as two opposite corners, y before x. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct tl_suppression {
  const float *boxes;
  float *scores; /* soft suppression lowers them in place */
  size_t count;
  size_t most; /* to select; no more than `count` */
  float iou_threshold;
  float score_threshold;
  float sigma;       /* above 0, an overlap lowers a score in place of removing the box */
  int32_t *selected; /* room for `most` */
  void *work;        /* tl_suppression_work bytes */
} tl_suppression;

static inline uint64_t tl_suppression_work(uint64_t count, uint64_t most) {
  return 2 * sizeof(uint32_t) * count + 6 * sizeof(float) * (most + 4);
}

/* Gives how many it selected: by falling score, and of equal ones the earlier first. */
size_t tl_suppress(const tl_suppression *job);
