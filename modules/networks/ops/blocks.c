/* Ops that move blocks of space into the batch or the channels, and back. */
#include "convolution/rewrites.h"
#include "ops/moving.h"
#include "ops/timing.h"

enum { FROM_SPACE, TO_SPACE };
enum { NHWC, NCHW };
/* The attributes of SpaceToDepth and DepthToSpace. */
enum { BLOCK_SIZE, DATA_FORMAT };

/* Sets an axis of the output to `length` divided or multiplied by `factor`. */
static tl_code set_scaled(tl_call *call, int axis, tl_dim length, tl_dim factor, bool divides) {
  tl_dim remainder = divides ? tl_dim_mod(length, factor) : 0;
  if (remainder && tl_is_constant(remainder)) {
    return tl_reject(call, "%s, from axis %d of %s, is not a multiple of %s",
                     tl_dim_phrase(length).text, axis, tl_shape_phrase(call->in[0]).text,
                     tl_dim_phrase(factor).text);
  }
  tl_dim scaled = divides ? tl_dim_div(length, factor) : tl_dim_mul(length, factor);
  return tl_set_dim(call, call->out[0], axis, scaled);
}

static tl_code batch_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_fact *output = call->out[0];
  bool to_space = call->def->variant == TO_SPACE;
  tl_dim blocks[TL_MAX_RANK];
  int count;
  TL_TRY(tl_read_vector(call, call->in[1], &count, blocks));
  TL_TRY(tl_unify_rank(call, input, output));
  if (count < 0 || !tl_has_rank(input)) return TL_OK;
  TL_TRY(tl_require_rank(call, input, count + 1));
  for (int i = 0; i < count; i++) {
    tl_margins margins;
    tl_dim length = input->dims[i + 1];
    TL_TRY(tl_read_margins(call, call->in[2], i, &margins));
    TL_TRY(tl_require_least(call, "'block_shape'", blocks[i], 1));
    if (to_space) {
      length = tl_dim_mul(length, blocks[i]);
      TL_TRY(tl_set_dim(call, output, i + 1, tl_dim_sub(length, margins.both)));
    } else {
      TL_TRY(set_scaled(call, i + 1, tl_dim_add(length, margins.both), blocks[i], true));
    }
  }
  TL_TRY(set_scaled(call, 0, input->dims[0], tl_dim_product(count, blocks), to_space));
  return tl_unify_run(call, input, count + 1, output, count + 1, input->rank - count - 1);
}

static void swap_sides(tl_copy_axis *axes, int count) {
  for (int i = 0; i < count; i++) axes[i] = (tl_copy_axis){axes[i].count, axes[i].out, axes[i].in};
}

/* Copies the elements that have one position within their blocks, the `phase`th. */
static void copy_phase(tl_call *call, const tl_tensor *space, const tl_tensor *batch,
                       size_t phase) {
  tl_copy_axis axes[TL_MAX_RANK];
  tl_dense_axes(batch, space, axes);
  ptrdiff_t in_space = 0;
  ptrdiff_t in_batch = (ptrdiff_t)(phase * axes[0].count) * axes[0].out;
  for (size_t i = call->in[1]->size; i--;) {
    tl_copy_axis *axis = &axes[i + 1];
    tl_dim block = tl_item(call->in[1], i);
    tl_dim shift = (tl_dim)phase % block - tl_item(call->in[2], 2 * i);
    tl_dim first = tl_dim_div_up(-shift, block);
    tl_dim end = tl_dim_div_up((tl_dim)axis->count - shift, block);
    if (first >= end) return;
    phase /= (size_t)block;
    in_space += tl_narrow_axis(axis, first * block + shift, block, end - first);
    in_batch += (ptrdiff_t)first * axis->out;
  }
  if (call->def->variant == TO_SPACE) {
    swap_sides(axes, space->rank);
    tl_move(call, in_space, batch, in_batch, space->rank, axes);
  } else {
    tl_move(call, in_batch, space, in_space, space->rank, axes);
  }
}

static tl_code batch_eval(tl_call *call) {
  bool to_space = call->def->variant == TO_SPACE;
  const tl_tensor *space = to_space ? call->out[0] : call->in[0];
  const tl_tensor *batch = to_space ? call->in[0] : call->out[0];
  if (call->out[0]->size > call->in[0]->size) tl_clear_output(call, 0);
  size_t phases = space->size ? (size_t)(batch->dims[0] / space->dims[0]) : 0;
  for (size_t phase = 0; phase < phases; phase++) copy_phase(call, space, batch, phase);
  return TL_OK;
}

static int channel_axis(const tl_call *call) {
  return call->attrs[DATA_FORMAT].integer == NCHW ? 1 : 3;
}

static tl_code depth_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  tl_dim block = tl_dim_of(call->attrs[BLOCK_SIZE].integer);
  bool to_space = call->def->variant == TO_SPACE;
  TL_TRY(tl_require_least(call, "'block_size'", block, 2));
  for (int axis = 1; axis < 4; axis++) {
    bool channels = axis == channel_axis(call);
    tl_dim factor = channels ? tl_dim_mul(block, block) : block;
    TL_TRY(set_scaled(call, axis, input->dims[axis], factor, channels == to_space));
  }
  return TL_OK;
}

/* Along the height or the width, each frame of DepthToSpace becomes a block of them. */
static tl_code depth_time(tl_call *call, tl_timing *timing) {
  if (call->def->variant != TO_SPACE || !timing->axis || timing->axis == channel_axis(call)) {
    return tl_time_by_shape(call, timing);
  }
  timing->out_axis = timing->axis;
  timing->up = call->attrs[BLOCK_SIZE].integer;
  return TL_OK;
}

static tl_code depth_eval(tl_call *call) {
  bool to_space = call->def->variant == TO_SPACE;
  const tl_tensor *space = to_space ? call->out[0] : call->in[0];
  const tl_tensor *depth = to_space ? call->in[0] : call->out[0];
  ptrdiff_t block = (ptrdiff_t)call->attrs[BLOCK_SIZE].integer;
  tl_copy_axis axes[6];
  tl_dense_axes(depth, space, axes);
  const tl_copy_axis *channels = &axes[channel_axis(call)];
  tl_copy_axis *height = &axes[channel_axis(call) == 1 ? 2 : 1];
  ptrdiff_t out_stride = channels->out * (ptrdiff_t)channels->count;
  /* The width and then the height each split into whole blocks, and the place within one. */
  for (int i = 1; i >= 0; i--, out_stride *= block) {
    axes[4 + i] = (tl_copy_axis){(size_t)block, height[i].in, out_stride};
    height[i].count /= (size_t)block;
    height[i].in *= block;
  }
  if (to_space) swap_sides(axes, 6);
  tl_move(call, 0, call->in[0], 0, 6, axes);
  return TL_OK;
}

static const tl_op_rewrites TO_SPACE_REWRITES = {.simplify = tl_restore_dilation};

#define BATCH_OP(op_name, margins, direction)                                                      \
  .name = (op_name), .inputs = {"input|block_shape|" margins, {TL_T, TL_U, TL_V}},                 \
  TL_MOVED_OUTPUT,                                                                                 \
  .types = {{"T", TL_VALUES}, TL_INDEX_TYPE("Tblock_shape"), TL_INDEX_TYPE("T" margins)},          \
  .variant = (direction), .shape_signature = "* [m] [m,2]", .shape = batch_shape,                  \
  .eval = batch_eval
#define DEPTH_OP(op_name, direction)                                                               \
  {.name = (op_name),                                                                              \
   .inputs = {"input", {TL_T}},                                                                    \
   TL_MOVED_OUTPUT,                                                                                \
   .attrs = TL_ATTRS({"block_size", TL_ATTR_INT},                                                  \
                     {"data_format", TL_ATTR_STRING, .optional = true, .choices = "NHWC|NCHW"}),   \
   .types = {{"T", TL_VALUES}},                                                                    \
   .variant = (direction),                                                                         \
   .shape_signature = "[n,?,?,?] -> [n,?,?,?]",                                                    \
   .shape = depth_shape,                                                                           \
   .time = depth_time,                                                                             \
   .eval = depth_eval}

const tl_op_def tl_blocks_ops[] = {
    {BATCH_OP("SpaceToBatchND", "paddings", FROM_SPACE), .role = TL_ROLE_SPACE_TO_BATCH},
    {BATCH_OP("BatchToSpaceND", "crops", TO_SPACE), .rewrites = &TO_SPACE_REWRITES},
    DEPTH_OP("SpaceToDepth", FROM_SPACE),
    DEPTH_OP("DepthToSpace", TO_SPACE),
    {0},
};
