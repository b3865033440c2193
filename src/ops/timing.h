/* What time rules are written with. A rule is asked once for each input of an op that is streamed,
 * on facts whose other dimensions are mostly known. A frame is one index along the time axis. */
#pragma once

#include "ops/rules.h"

typedef enum tl_time_kind {
  /* The kernel gives the right frames when it is run on some of the input's. */
  TL_TIME_LOCAL,
  /* The same, if it keeps its tl_carried_state from one run to the next. */
  TL_TIME_CARRIED,
  /* A reduction whose results can be reduced again. */
  TL_TIME_TOTAL,
} tl_time_kind;

/* As `out_axis`: wherever the shape rule puts the axis. It is refused unless that is one place. */
enum { TL_BY_SHAPE = -1 };

/* Frame j of the outputs comes from the `span` frames of the input that start at
 * j * stride - before. A rule gets the values for an op that goes frame by frame. */
struct tl_timing {
  int input; /* given */
  int axis;  /* given */
  tl_time_kind kind;
  int out_axis;
  int64_t span;
  int64_t stride;
  int64_t before; /* frames of padding; or, if negative, of the input that are skipped */
  int64_t after;
  int64_t limit;     /* the most frames that the op gives */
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

/* What the kernel of an op with a window gets in a stream: input 0 holds exactly the frames that
 * the outputs need, but for this padding, which replaces whatever the op says for that axis. */
struct tl_time_window {
  int axis;
  int64_t before;
  int64_t after;
};

/* NULL unless `axis` of input 0 is a window. */
static inline const tl_time_window *tl_time_window_at(const tl_call *call, int axis) {
  return call->time_window && call->time_window->axis == axis ? call->time_window : NULL;
}

/* For an op in which no element depends on those elsewhere on an axis that it keeps whole. */
tl_code tl_time_by_shape(tl_call *call, tl_timing *timing);
/* The same, but for the last axis, or the last two. */
tl_code tl_time_not_last(tl_call *call, tl_timing *timing);
tl_code tl_time_not_last_two(tl_call *call, tl_timing *timing);
/* Only the first axis of the first input. */
tl_code tl_time_in_batch(tl_call *call, tl_timing *timing);
/* Refuses the axis. */
tl_code tl_time_not_local(const tl_call *call, const tl_timing *timing);
/* Whether the axis is among `axes`, which may be negative, or might be. */
bool tl_time_is_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes);
/* Refuses the axis if it is. */
tl_code tl_time_not_among(const tl_call *call, const tl_timing *timing, const tl_fact *axes);
/* For an op that walks forwards along the axis in input 1, with tl_carried_state. */
tl_code tl_time_walks(tl_call *call, tl_timing *timing);
