#include "streams/stream/queue.h"

#include <string.h>

#include "tensor/box.h"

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

/* Some frames of one row, as a vector. */
static tl_tensor row_of(const tl_queue *queue, const tl_flow *flow, size_t row, size_t first,
                        size_t frames) {
  size_t size = frames * flow->bytes / tl_width(flow->chunk.dtype);
  char *data = frame_at(queue, flow, first) + row * queue->capacity * flow->bytes;
  return (tl_tensor){{(tl_dim)size}, flow->chunk.dtype, 1, size, data};
}

/* Those that hold anything. */
static size_t rows_in(const tl_flow *flow, size_t frames) {
  return frames && flow->bytes ? flow->rows : 0;
}

static void keep_strings(tl_env *env, const tl_queue *queue, const tl_flow *flow, size_t added,
                         size_t kept) {
  size_t dropped = queue->count + added - kept;
  for (size_t row = 0; row < rows_in(flow, queue->count + kept); row++) {
    tl_tensor coming = row_of(queue, flow, row, TL_MAX(dropped, queue->count), TL_MIN(added, kept));
    tl_tensor going = row_of(queue, flow, row, 0, TL_MIN(dropped, queue->count));
    tl_boxes_retain(coming.data, coming.size);
    tl_boxes_release(env, going.data, going.size);
  }
}

void tl_queue_keep(tl_env *env, tl_queue *queue, const tl_flow *flow, size_t added, size_t kept) {
  if (flow->chunk.dtype == TL_STRING) keep_strings(env, queue, flow, added, kept);
  queue->start = kept ? queue->start + queue->count + added - kept : 0;
  queue->count = kept;
}

void tl_queue_trim(tl_env *env, tl_queue *queue, const tl_flow *flow) {
  if (queue->capacity * frame_bytes(flow) <= LARGEST_IDLE_BYTES ||
      queue->capacity / IDLE_FACTOR <= queue->count) {
    return;
  }
  char *data = tl_try_alloc(env, 2 * queue->count * frame_bytes(flow) + TL_OVERREAD);
  if (data) move_to(env, queue, flow, data, 2 * queue->count);
}

void tl_queue_free(tl_env *env, tl_queue *queue, const tl_flow *flow) {
  tl_queue_keep(env, queue, flow, 0, 0);
  tl_free(env, queue->data);
  *queue = (tl_queue){0};
}

size_t tl_queue_bytes(const tl_queue *queue, const tl_flow *flow) {
  if (flow->chunk.dtype != TL_STRING) return queue->count * flow->rows * flow->bytes;
  size_t bytes = 0;
  for (size_t row = 0; row < rows_in(flow, queue->count); row++) {
    tl_tensor held = row_of(queue, flow, row, 0, queue->count);
    bytes += tl_tensor_total_bytes(&held);
  }
  return bytes;
}

void tl_archive_write_queue(const tl_archive *archive, const tl_queue *queue, const tl_flow *flow) {
  TL_TRANSFER(archive, queue->count);
  for (size_t row = 0; row < rows_in(flow, queue->count); row++) {
    tl_tensor held = row_of(queue, flow, row, 0, queue->count);
    tl_archive_write_elements(archive, &held);
  }
}

tl_code tl_archive_read_queue(const tl_archive *archive, tl_queue *queue, const tl_flow *flow) {
  size_t count = 0;
  TL_TRANSFER(archive, count);
  if (!count) return TL_OK;
  TL_TRY(tl_queue_reserve(archive->env, queue, flow, count));
  memset(queue->data, 0, queue->capacity * flow->rows * flow->bytes);
  queue->count = count;
  for (size_t row = 0; row < rows_in(flow, count); row++) {
    tl_tensor held = row_of(queue, flow, row, 0, count);
    TL_TRY(tl_archive_read_elements(archive, &held));
  }
  return TL_OK;
}

void tl_queue_write(tl_queue *queue, const tl_flow *flow, const void *chunk, size_t frames) {
  move_rows(flow, frame_at(queue, flow, queue->count), queue->capacity, chunk, frames, frames);
}

void tl_queue_copy(const tl_queue *queue, const tl_flow *flow, size_t first, size_t frames,
                   char *to, size_t stride) {
  move_rows(flow, to, stride, frame_at(queue, flow, first), queue->capacity, frames);
}

void *tl_queue_read(tl_env *env, const tl_queue *queue, const tl_flow *flow, size_t first,
                    size_t frames) {
  char *start = frame_at(queue, flow, first);
  if (flow->rows == 1) return start;
  char *dense = tl_scratch(env, (uint64_t)flow->rows * frames * flow->bytes);
  if (dense) tl_queue_copy(queue, flow, first, frames, dense, frames);
  return dense;
}
