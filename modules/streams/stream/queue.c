#include "streams/stream/queue.h"

#include <string.h>

/* A queue this large that is mostly empty was grown by a long chunk, and gives that room back. */
enum { LARGEST_IDLE_BYTES = 256 << 10, IDLE_FACTOR = 16 };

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

static uint64_t frame_bytes(const tl_flow *flow) {
  return TL_MAX((uint64_t)flow->rows * flow->bytes, 1);
}

/* Moves the held frames to the start of `data`, which may be where they are. */
static void move_to(tl_env *env, tl_queue *queue, const tl_flow *flow, char *data,
                    size_t capacity) {
  if (queue->data) {
    move_rows(flow, data, capacity, frame_at(queue, flow, 0), queue->capacity, queue->count);
  }
  if (data != queue->data) tl_free(env, queue->data);
  *queue = (tl_queue){data, capacity, 0, queue->count};
}

tl_code tl_queue_reserve(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t frames) {
  uint64_t needed = (uint64_t)queue->count + frames;
  if (queue->data && queue->start + needed <= queue->capacity) return TL_OK;
  /* With room for the held frames twice over, they move once for as many that are pushed. */
  uint64_t roomy = needed + queue->count;
  if (queue->data && roomy <= queue->capacity) {
    move_to(env, queue, flow, queue->data, queue->capacity);
    return TL_OK;
  }
  if (roomy * frame_bytes(flow) < LARGEST_IDLE_BYTES / 2) roomy *= 2;
  tl_dim bytes = tl_dim_mul((tl_dim)roomy, (tl_dim)frame_bytes(flow));
  char *data = tl_alloc(env, (uint64_t)bytes + TL_OVERREAD);
  TL_TRY_ALLOC(data);
  move_to(env, queue, flow, data, (size_t)roomy);
  return TL_OK;
}

void tl_queue_keep(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t added, size_t kept) {
  queue->start = kept ? queue->start + queue->count + added - kept : 0;
  queue->count = kept;
  if (queue->capacity * frame_bytes(flow) <= LARGEST_IDLE_BYTES ||
      queue->capacity / IDLE_FACTOR <= kept) {
    return;
  }
  char *data = tl_try_alloc(env, 2 * kept * frame_bytes(flow) + TL_OVERREAD);
  if (data) move_to(env, queue, flow, data, 2 * kept);
}

void tl_queue_transfer(const tl_archive *archive, const tl_queue *queue, const tl_flow *flow) {
  for (size_t row = 0; queue->count && flow->bytes && row < flow->rows; row++) {
    archive->transfer(frame_at(queue, flow, 0) + row * queue->capacity * flow->bytes,
                      queue->count * flow->bytes);
  }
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
