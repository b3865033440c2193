/* Moves the values along an axis, with NaN coming in. */
#include "kernels/fill.h"
#include "series/walking.h"

enum { X, AXIS, COUNT };

static tl_code shift_time(tl_call *call, tl_timing *timing) {
  TL_TRY(tl_time_walks(call, timing));
  if (timing->kind == TL_TIME_LOCAL) return TL_OK;
  if (!call->in[COUNT]->data) return tl_time_not_local(call, timing);
  timing->after = TL_MAX(-tl_item(call->in[COUNT], 0), 0);
  timing->span = timing->after + 1;
  return TL_OK;
}

/* Frame t waits at place t modulo the shift, so the ring has grown in full before it first wraps.
 */
typedef struct shift_state {
  int64_t frames;
  int64_t results;
  int64_t capacity;
  char ring[];
} shift_state;

/* Copies the frames [begin, end) of one row, which lie together at `frames`, to or from the ring.
 */
static void exchange(char *ring, size_t stride, int64_t period, int64_t begin, int64_t end,
                     char *frames, size_t bytes, bool stores) {
  for (int64_t place = begin < end ? begin % period : 0; begin < end; begin++, frames += bytes) {
    char *held = ring + (size_t)place * stride;
    tl_copy(stores ? held : frames, stores ? frames : held, bytes);
    if (++place == period) place = 0;
  }
}

static tl_code shift_eval(tl_call *call) {
  tl_walk walk = tl_walk_of(call, X);
  size_t bytes = walk.shape.inner * tl_width(call->types[0]), stride = walk.shape.outer * bytes;
  if (walk.whole && !call->in[X]->size) return TL_OK;
  shift_state *state = tl_carried_state(call, sizeof *state);
  TL_TRY_ALLOC(state);
  int64_t count = tl_item(call->in[COUNT], 0), before = state->frames;
  int64_t after = before + (int64_t)walk.shape.length;
  int64_t held = tl_input_has_ended(call) ? 0 : tl_clamp(count, 0, after);
  if (held > state->capacity) {
    int64_t capacity = tl_clamp(2 * state->capacity, held, count);
    state = tl_resize_carried_state(call, state, sizeof *state + (size_t)state->capacity * stride,
                                    sizeof *state + (uint64_t)capacity * stride);
    TL_TRY_ALLOC(state);
    state->capacity = capacity;
  }
  /* The results are the frames [first, last): gaps, the ring's, the chunk's, and gaps again. */
  int64_t first = state->results - count, last = first + (int64_t)walk.results;
  int64_t from_ring = tl_clamp(0, first, last), from_chunk = tl_clamp(before, first, last);
  int64_t past_chunk = tl_clamp(after, first, last), stored = TL_MAX(before, after - held);
  for (size_t row = 0; row < walk.shape.outer; row++) {
    char *in = (char *)walk.in + row * walk.shape.length * bytes, *ring = state->ring + row * bytes;
    char *out = (char *)walk.out + row * walk.results * bytes;
    /* Bytes of all ones make NaN. */
    memset(out, 0xff, (size_t)(from_ring - first) * bytes);
    memset(out + (size_t)(past_chunk - first) * bytes, 0xff, (size_t)(last - past_chunk) * bytes);
    exchange(ring, stride, count, from_ring, from_chunk, out + (size_t)(from_ring - first) * bytes,
             bytes, false);
    if (from_chunk < past_chunk) {
      tl_copy(out + (size_t)(from_chunk - first) * bytes,
              in + (size_t)(from_chunk - before) * bytes,
              (size_t)(past_chunk - from_chunk) * bytes);
    }
    exchange(ring, stride, count, stored, after, in + (size_t)(stored - before) * bytes, bytes,
             true);
  }
  state->frames = after;
  state->results += (int64_t)walk.results;
  return TL_OK;
}

const tl_op_def tl_shift_ops[] = {
    {
        .name = "Shift",
        .inputs = {"x|axis|n", {TL_T, TL_INT32, TL_INT64}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_FLOATS}},
        .flags = TL_OP_OURS | TL_OP_RUNS_EMPTY,
        .shape_signature = "* * []",
        .shape = tl_shape_along_axis,
        .time = shift_time,
        .eval = shift_eval,
    },
    {0},
};
