#include "networks/kernels/local_response.h"

#include <string.h>

#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/tile_helpers.h"

/* About this many values go at a time, so that their passes stay in the first-level cache. */
enum { BLOCK = 1024, AT_ONCE = 4, SLACK_BYTES = AT_ONCE * VECTOR_BYTES };

static size_t block_pixels(const tl_local_response *job) { return divide_up(BLOCK, job->channels); }

/* Room for a block of pixels with `radius` zeros before, between and after them. */
static uint64_t spaced_bytes(const tl_local_response *job) {
  uint64_t values = (uint64_t)block_pixels(job) * (job->channels + job->radius) + job->radius;
  return (values * lane_bytes(job->type) + SLACK_BYTES + TL_CACHE_LINE) & -(uint64_t)TL_CACHE_LINE;
}

uint64_t tl_local_response_scratch_bytes(const tl_local_response *job) {
  return 3 * spaced_bytes(job);
}

TL_INLINE v128_t lanes_of(tl_dtype type, double value) {
  return type == TL_FLOAT32 ? wasm_f32x4_splat((float)value) : wasm_f64x2_splat(value);
}

/* Writes bias + alpha * s for each value, and up to SLACK_BYTES more. */
TL_INLINE void find_bases(tl_dtype type, const tl_local_response *job, char *bases, char *spaced,
                          const char *in, size_t pixels) {
  size_t bytes = job->channels * lane_bytes(type);
  size_t gap = job->radius * lane_bytes(type);
  v128_t zeros = wasm_f32x4_splat(0);
  for (size_t pixel = 0; pixel < pixels; pixel++, in += bytes) {
    char *squares = spaced + gap + pixel * (bytes + gap);
    for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
      v128_t x = wasm_v128_load(in + at);
      wasm_v128_store(squares + at, lanes_madd(type, x, x, zeros));
    }
    wasm_v128_store(squares + bytes, zeros);
  }
  v128_t alpha = lanes_of(type, job->alpha);
  v128_t bias = lanes_of(type, job->bias);
  for (size_t pixel = 0; pixel < pixels; pixel++, bases += bytes, spaced += bytes + gap) {
    for (size_t at = 0; at < bytes; at += SLACK_BYTES) {
      v128_t sums[AT_ONCE];
      EACH(v, AT_ONCE) sums[v] = wasm_v128_load(spaced + at + v * VECTOR_BYTES);
      for (size_t tap = at + lane_bytes(type); tap <= at + 2 * gap; tap += lane_bytes(type)) {
        EACH(v, AT_ONCE)
        sums[v] = lanes_add(type, sums[v], wasm_v128_load(spaced + tap + v * VECTOR_BYTES));
      }
      EACH(v, AT_ONCE)
      wasm_v128_store(bases + at + v * VECTOR_BYTES, lanes_madd(type, sums[v], alpha, bias));
    }
  }
}

/* In place. The powers that networks use are roots; others go by logarithms, as in TensorFlow. */
static void raise(const tl_local_response *job, char *bases, char *spare, size_t count) {
  tl_dtype type = job->type;
  if (job->beta == 0.5 || job->beta == 0.75) {
    tl_elementwise_unary(TL_PRIMITIVE_SQRT, type, bases, bases, count);
    if (job->beta == 0.5) return;
    tl_elementwise_unary(TL_PRIMITIVE_SQRT, type, spare, bases, count);
    tl_elementwise_binary(TL_PRIMITIVE_MUL, type, bases, bases, spare, count);
  } else if (job->beta != 1) {
    tl_cast(spare, type, &job->beta, TL_FLOAT64, 1);
    tl_elementwise_unary(TL_PRIMITIVE_LOG, type, bases, bases, count);
    tl_elementwise_scalar(TL_PRIMITIVE_MUL, type, bases, bases, spare, count);
    tl_elementwise_unary(TL_PRIMITIVE_EXP, type, bases, bases, count);
  }
}

static void pixels_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_local_response *job = shared;
  size_t room = (size_t)spaced_bytes(job);
  char *spaced = memset(job->scratch + (size_t)worker * 3 * room, 0, room);
  char *bases = spaced + room;
  for (size_t first = begin, pixels; first < end; first += pixels) {
    pixels = TL_MIN(block_pixels(job), end - first);
    size_t at = first * job->channels * lane_bytes(job->type);
    job->type == TL_FLOAT32 ? find_bases(TL_FLOAT32, job, bases, spaced, job->in + at, pixels)
                            : find_bases(TL_FLOAT64, job, bases, spaced, job->in + at, pixels);
    raise(job, bases, bases + room, pixels * job->channels);
    tl_elementwise_binary(TL_PRIMITIVE_DIV, job->type, job->out + at, job->in + at, bases,
                          pixels * job->channels);
  }
}

void tl_normalize_locally(tl_threads *threads, const tl_local_response *job) {
  tl_parallel_for(threads, job->pixels, block_pixels(job), 10 * TL_MIN(job->channels, 1U << 20),
                  pixels_task, (void *)job);
}
