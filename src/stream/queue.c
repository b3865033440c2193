#include "stream/queue.h"

#include <string.h>

/* A queue this large that is mostly empty was grown by one huge chunk, and shrinks again. */
enum { LARGEST_IDLE_BYTES = 1 << 20, IDLE_FACTOR = 16 };

/* Strides count frames. The rows of `to` may start earlier within those of `from`. */
static void move_rows(const tl_flow *flow, char *to, size_t to_stride, const char *from,
                      size_t from_stride, size_t frames) {
  for (size_t row = 0; frames && flow->bytes && row < flow->rows; row++) {
    memmove(to + row * to_stride * flow->bytes, from + row * from_stride * flow->bytes,
            frames * flow->bytes);
  }
}

static char *frame_at(const tl_queue *queue, const tl_flow *flow, size_t index) {
  /* With no rows nothing is stored, however wide a row's frame would be. */
  return queue->data + (flow->rows ? (queue->start + index) * flow->bytes : 0);
}

tl_code tl_queue_reserve(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t frames) {
  uint64_t needed = (uint64_t)queue->count + frames;
  uint64_t frame_bytes = TL_MAX((uint64_t)flow->rows * flow->bytes, 1);
  bool idle =
      queue->capacity > needed * IDLE_FACTOR && queue->capacity * frame_bytes > LARGEST_IDLE_BYTES;
  if (queue->data && queue->start + needed <= queue->capacity && !idle) return TL_OK;
  tl_queue moved = {queue->data, queue->capacity, 0, queue->count};
  /* With room for the held frames twice over, they move once for as many that are pushed. */
  uint64_t roomy = needed + queue->count;
  if (!queue->data || roomy > queue->capacity || idle) {
    if (roomy * frame_bytes < LARGEST_IDLE_BYTES) roomy *= 2;
    tl_dim bytes = tl_dim_mul((tl_dim)roomy, (tl_dim)frame_bytes);
    moved.capacity = (size_t)roomy;
    moved.data = tl_alloc(env, (uint64_t)bytes + TL_OVERREAD);
    TL_TRY_ALLOC(moved.data);
  }
  if (queue->data) {
    move_rows(flow, moved.data, moved.capacity, frame_at(queue, flow, 0), queue->capacity,
              queue->count);
  }
  if (moved.data != queue->data) tl_free(env, queue->data);
  *queue = moved;
  return TL_OK;
}

void tl_queue_write(tl_queue *queue, const tl_flow *flow, const void *chunk, size_t frames) {
  move_rows(flow, frame_at(queue, flow, queue->count), queue->capacity, chunk, frames, frames);
}

void *tl_queue_read(tl_env *env, const tl_queue *queue, const tl_flow *flow, size_t first,
                    size_t frames) {
  char *start = frame_at(queue, flow, first);
  if (flow->rows == 1) return start;
  char *dense = tl_scratch(env, (uint64_t)flow->rows * frames * flow->bytes);
  if (dense) move_rows(flow, dense, frames, start, queue->capacity, frames);
  return dense;
}
