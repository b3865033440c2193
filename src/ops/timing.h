/* What time rules are written with. A rule is asked once for each input of an op that is streamed,
 * on facts whose other dimensions are mostly known. A frame is one index along the time axis. */
#pragma once

#include <string.h>

#include "ops/rules.h"

typedef enum tl_time_kind {
  /* The kernel gives the right frames when it is run on some of the input's. */
  TL_TIME_LOCAL,
  /* In the next four, the kernel gets each frame once, with equally many of every streamed input,
   * and keeps what it needs in tl_carried_state. It may change that and then fail: the stream goes
   * back to an earlier state, and gives it the frames since then again. */
  /* The window only counts the frames of the outputs, which may be none. If it has `after` or
   * `covers`, the kernel also runs at the flush. */
  TL_TIME_CARRIED,
  /* The data decide the count. The kernel makes its outputs, with equally many frames in each, and
   * also runs at the flush. The window only gives the least delay. */
  TL_TIME_IRREGULAR,
  /* A reduction whose results can be reduced again. The stream does that in place of the kernel. */
  TL_TIME_TOTAL,
  /* Any other total. Its outputs are NULL until the flush, when it runs as an eager op does. */
  TL_TIME_SUMMARY,
  /* The op reads only the last `span` frames, and runs on those at the flush as an eager op does.
   */
  TL_TIME_TAIL,
} tl_time_kind;

/* Whether padding reflects the frames, and then whether it leaves out the one at the edge. */
typedef enum tl_mirroring { TL_NO_MIRROR, TL_MIRROR_WITH_EDGE, TL_MIRROR_AT_EDGE } tl_mirroring;

/* As `out_axis`: wherever the shape rule puts the axis. It is refused unless that is one place. */
enum { TL_BY_SHAPE = -1 };

/* Frame j of the outputs comes from the `span` frames of the input that start at
 * j * stride - before. A rule gets the values for an op that goes frame by frame.
 *
 * Where the rate rises, input frame i counts as lying at position i * up, and the window is
 * measured in positions. */
struct tl_timing {
  int input; /* given */
  int axis;  /* given */
  tl_time_kind kind;
  int out_axis; /* or the last axis, of an output that has fewer */
  int64_t span;
  int64_t stride;
  int64_t before; /* frames of padding; or, if negative, of the input that are skipped */
  int64_t after;
  int64_t up;
  int64_t least;        /* an input of fewer positions is an error */
  uint32_t together;    /* a bit for each input that must be streamed if this one is */
  int64_t limit;        /* the most frames that the op gives */
  tl_mirroring mirrors; /* what the stream pads with, if the kernel is not to */
  bool regroups;     /* the elements stay in order, and the shapes say how frames split or join */
  bool covers;       /* the end is padded until there is a frame for each stride of input */
  bool centred;      /* ... and half of that padding goes before, as in SAME */
  bool must_fit;     /* an input much shorter than the span is an error */
  bool needs_input;  /* a window of padding alone is an error */
  bool takes_length; /* other inputs may spell the length of time, which the kernel then ignores */
  /* Of a total that is no plain reduction: stands in for tl_reduce_axes. Applied to the results of
   * two parts, it must give that of the whole. */
  tl_code (*reduce)(const tl_call *call, const tl_tensor *input, unsigned how, int axes, void *out,
                    tl_dtype dtype);
};

/* What a rule is given. */
static inline tl_timing tl_plain_timing(int input, int axis) {
  return (tl_timing){input, axis, TL_TIME_LOCAL, TL_BY_SHAPE, 1, 1, .up = 1, .limit = TL_DIM_LIMIT};
}

static inline bool tl_goes_frame_by_frame(const tl_timing *timing) {
  return timing->kind == TL_TIME_LOCAL && timing->span == 1 && timing->stride == 1 &&
         timing->up == 1 && !timing->before && !timing->after && timing->limit == TL_DIM_LIMIT;
}

/* What the kernel of an op with a window gets in a stream: its streamed input holds exactly the
 * frames that the outputs need, but for this padding, which replaces whatever the op says for that
 * axis. It is in positions, of which the first frame given is at 0. */
struct tl_time_window {
  int axis;
  int64_t before;
  int64_t after;
  int64_t start; /* where the first window starts, counted from the stream's first window */
};

/* NULL unless `axis` of the streamed input is a window. */
static inline const tl_time_window *tl_time_window_at(const tl_call *call, int axis) {
  return call->time_window && call->time_window->axis == axis ? call->time_window : NULL;
}

/* Whether no frames will follow these, as is so in a whole run and at the flush. */
static inline bool tl_input_has_ended(const tl_call *call) {
  return !call->carry || call->carry->ended;
}

/* Replaces the carried `state` by one of `bytes`, zeroed but for the first `kept` of the old. NULL
 * when out of memory. */
static inline void *tl_resize_carried_state(tl_call *call, void *state, size_t kept,
                                            uint64_t bytes) {
  tl_carry *carry = call->carry;
  char *resized = carry ? tl_alloc(call->env, bytes + TL_OVERREAD) : tl_scratch(call->env, bytes);
  if (!resized) return NULL;
  memcpy(resized, state, kept);
  memset(resized + kept, 0, (size_t)bytes - kept);
  if (!carry) return resized;
  tl_free(call->env, state);
  carry->bytes = (size_t)bytes;
  return carry->state = resized;
}

/* For an op in which no element depends on those elsewhere on an axis that it keeps whole. */
tl_code tl_time_by_shape(tl_call *call, tl_timing *timing);
/* The same, but for the last axis, or the last two. */
tl_code tl_time_not_last(tl_call *call, tl_timing *timing);
tl_code tl_time_not_last_two(tl_call *call, tl_timing *timing);
/* Refuses the axis. */
tl_code tl_time_not_local(const tl_call *call, const tl_timing *timing);
/* Only the first axis of the first input. */
static inline tl_code tl_time_in_batch(tl_call *call, tl_timing *timing) {
  return timing->input || timing->axis ? tl_time_not_local(call, timing) : TL_OK;
}
/* Whether the axis is among `axes`, which may be negative, or might be. */
bool tl_time_is_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes);
/* Refuses the axis if it is. */
tl_code tl_time_not_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes);
/* For an op that walks forwards along the axis in input 1, with tl_carried_state. */
tl_code tl_time_walks(tl_call *call, tl_timing *timing);
