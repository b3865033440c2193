/* Ops that put a border around a tensor. */
#include "ops/moving.h"
#include "ops/timing.h"

/* MirrorPad's modes, in the order of the attribute's choices. */
enum { REFLECT, SYMMETRIC };

static bool mirrors(const tl_call *call) { return call->def->attrs != NULL; }
static int edge_skipped(const tl_call *call) { return call->attrs[0].integer == REFLECT; }

static tl_code pad_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *paddings = call->in[1];
  tl_fact *output = call->out[0];
  TL_TRY(tl_unify_per_axis(call));
  for (int axis = 0; axis < input->rank; axis++) {
    tl_dim length = input->dims[axis];
    tl_margins margins;
    TL_TRY(tl_read_margins(call, paddings, axis, &margins));
    tl_dim wider = TL_MAX(margins.before, margins.after);
    if (mirrors(call) && tl_dim_sub(length, wider) < edge_skipped(call)) {
      return tl_reject(call, "axis %d of %s is too short to mirror %s", axis,
                       tl_shape_phrase(input).text, tl_dim_phrase(wider).text);
    }
    if (length != TL_UNKNOWN) {
      TL_TRY(tl_set_dim(call, output, axis, tl_dim_add(length, margins.both)));
    } else {
      length = tl_dim_sub(output->dims[axis], margins.both);
      TL_TRY(tl_set_dim(call, input, axis, length));
    }
  }
  return TL_OK;
}

static tl_code pad_time(tl_call *call, tl_timing *timing) {
  if (timing->input || !call->in[1]->data) return tl_reject(call, "its paddings are not constant");
  timing->before = tl_item(call->in[1], 2 * (size_t)timing->axis);
  timing->after = tl_item(call->in[1], 2 * (size_t)timing->axis + 1);
  timing->out_axis = timing->axis;
  if (!mirrors(call) || !(timing->before | timing->after)) return TL_OK;
  timing->mirrors = edge_skipped(call) ? TL_MIRROR_AT_EDGE : TL_MIRROR_WITH_EDGE;
  timing->least = TL_MAX(timing->before, timing->after) + edge_skipped(call);
  return TL_OK;
}

static ptrdiff_t margin_of(const tl_call *call, int axis, bool after) {
  const tl_time_window *time_window = tl_time_window_at(call, axis);
  if (time_window) return (ptrdiff_t)(after ? time_window->after : time_window->before);
  return (ptrdiff_t)tl_item(call->in[1], 2 * (size_t)axis + after);
}

/* Writes one side of the border along `axis`. `axes` and `start` describe what is done so far,
 * with output strides on both sides for a mirror, and input strides of 0 for a constant. */
static void write_border(tl_call *call, tl_copy_axis *axes, ptrdiff_t start, int axis, bool after) {
  static const uint64_t zeros[4]; /* an element, and room to read past it */
  const tl_tensor *output = call->out[0];
  tl_copy_axis inside = axes[axis];
  ptrdiff_t length = (ptrdiff_t)inside.count;
  ptrdiff_t margin = margin_of(call, axis, after);
  if (!margin) return;
  ptrdiff_t first = after ? length : -margin;
  ptrdiff_t width = (ptrdiff_t)tl_width(output->dtype);
  char *origin = (char *)output->data + start * width;
  const void *source = call->num_inputs > 2 ? call->in[2]->data : zeros;
  if (mirrors(call)) {
    ptrdiff_t skip = edge_skipped(call);
    source = origin + (after ? length - 1 - skip : margin - 1 + skip) * inside.out * width;
  }
  axes[axis] = (tl_copy_axis){(size_t)margin, -inside.in, inside.out};
  tl_copy_strided(call->env->threads, origin + first * inside.out * width, source, (size_t)width,
                  output->rank, axes);
  axes[axis] = inside;
}

/* Copies the inside, then grows it one axis at a time, from the last. */
static tl_code pad_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  const tl_tensor *output = call->out[0];
  tl_copy_axis axes[TL_MAX_RANK];
  ptrdiff_t leads[TL_MAX_RANK] = {0};
  ptrdiff_t start = 0;
  tl_dense_axes(output, input, axes);
  for (int axis = 0; axis < input->rank; axis++) {
    leads[axis] = margin_of(call, axis, false) * axes[axis].out;
    start += leads[axis];
  }
  if (input->size) tl_move(call, start, input, 0, input->rank, axes);
  for (int axis = 0; axis < input->rank; axis++) {
    axes[axis].in = mirrors(call) ? axes[axis].out : 0;
  }
  for (int axis = input->rank; axis--;) {
    for (int after = 0; after < 2; after++) write_border(call, axes, start, axis, after);
    axes[axis].count = (size_t)output->dims[axis];
    start -= leads[axis];
  }
  return TL_OK;
}

#define PADS                                                                                       \
  TL_MOVED_OUTPUT, .types = {TL_ANY_T, TL_INDEX_TYPE("Tpaddings")}, .flags = TL_OP_MOVES,          \
      .shape = pad_shape, .eval = pad_eval

const tl_op_def tl_padding_ops[] = {
    {
        .name = "Pad",
        .role = TL_ROLE_ZERO_PAD,
        .inputs = {"input|paddings", {TL_T, TL_U}},
        .shape_signature = "* [?,2]",
        .time = pad_time,
        PADS,
    },
    {
        .name = "PadV2",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"input|paddings|constant_values", {TL_T, TL_U, TL_T}},
        .shape_signature = "* [?,2] []",
        .time = pad_time,
        PADS,
    },
    {
        .name = "MirrorPad",
        .role = TL_ROLE_ORDERED_COPY,
        .inputs = {"input|paddings", {TL_T, TL_U}},
        .attrs = TL_ATTRS({"mode", TL_ATTR_STRING, .choices = "REFLECT|SYMMETRIC"}),
        .shape_signature = "* [?,2]",
        .time = pad_time,
        PADS,
    },
    {0},
};
