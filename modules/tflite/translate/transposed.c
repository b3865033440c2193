/* Transposed convolutions of bytes. With a stride of s, the outputs at each of the s * s places
 * within a block are a plain convolution by every s-th tap. So they are one convolution with s * s
 * times the channels, which DepthToSpace then spreads out. */
#include <string.h>

#include "tflite/translate/product.h"

enum { SHAPE, WEIGHTS, INPUT, BIAS };
enum { PADDING, STRIDE_ACROSS, STRIDE_DOWN, ACTIVATION };
enum { LONGEST_STRIDE = 8 };

/* [place down, place across, out] by [height, width, in], with the taps reversed. */
static tl_tensor *phase_filter(tl_lite *r, const tl_lite_tensor *weights, size_t stride) {
  tl_tensor *whole = tl_lite_load(r, weights);
  if (!whole) return NULL;
  const tl_dim *sizes = whole->dims;
  tl_dim dims[] = {sizes[0] * (tl_dim)(stride * stride), tl_dim_div_up(sizes[1], (tl_dim)stride),
                   tl_dim_div_up(sizes[2], (tl_dim)stride), sizes[3]};
  tl_tensor *phases = tl_lite_new_tensor(r, whole->dtype, 4, dims);
  if (phases) memset(phases->data, weights->zero_point, phases->size);
  tl_dim s = (tl_dim)stride;
  for (tl_dim tap = 0; phases && tap < sizes[0] * sizes[1] * sizes[2]; tap++) {
    tl_dim x = tap % sizes[2];
    tl_dim y = tap / sizes[2] % sizes[1];
    tl_dim channel = (y % s * s + x % s) * sizes[0] + tap / sizes[2] / sizes[1];
    tl_dim place = ((channel + 1) * dims[1] - y / s) * dims[2] - 1 - x / s;
    memcpy((char *)phases->data + place * dims[3], (const char *)whole->data + tap * dims[3],
           (size_t)dims[3]);
  }
  tl_tensor_release(r->env, whole);
  return phases;
}

static tl_lite_tensor phase_weights(tl_lite *r, const tl_lite_tensor *weights, size_t stride) {
  tl_lite_tensor phases = {
      .dtype = weights->dtype, .zero_point = weights->zero_point, .graph = r->graph};
  phases.edge = tl_lite_constant(r, phase_filter(r, weights, stride));
  size_t count = weights->num_scales > 1 ? weights->num_scales * stride * stride : 1;
  float *scales = tl_lite_alloc(r, count, sizeof *scales);
  for (size_t i = 0; scales && i < count; i++) scales[i] = weights->scales[i % weights->num_scales];
  phases.scales = scales;
  phases.num_scales = count;
  return phases;
}

/* Cuts the result out of all that the taps reach. SAME drops half of what they overhang it by. */
static tl_edge crop(tl_lite *r, const tl_lite_operator *op, tl_edge whole, int64_t stride) {
  const tl_dim *taps = op->in[WEIGHTS]->dims;
  tl_edge shape = tl_lite_stored(r, op->in[SHAPE]);
  tl_edge start = TL_INDICES_OF(r, 0, 0, 0, 0);
  if (!tl_lite_byte(r, op, PADDING)) {
    tl_edge last = TL_EMIT(r, "FloorMod", TL_EMIT(r, "Sub", shape, tl_lite_index(r, 1)),
                           TL_INDICES_OF(r, 1, stride, stride, 1));
    tl_edge overhang = TL_EMIT(r, "Sub", TL_INDICES_OF(r, 0, taps[1] - 1, taps[2] - 1, 0), last);
    start = TL_EMIT(r, "FloorDiv", TL_EMIT(r, "Maximum", overhang, start), tl_lite_index(r, 2));
  }
  return TL_EMIT(r, "Slice", whole, start, shape);
}

/* Whether a VALID output might go on past the last block that a tap reaches. */
static bool may_overrun(const tl_lite_operator *op, int axis, int64_t stride) {
  bool fixed = op->out[0]->rank == 4 && op->in[INPUT]->rank == 4 &&
               !((op->out[0]->varying_axes | op->in[INPUT]->varying_axes) >> axis & 1);
  tl_dim reach = (op->in[INPUT]->dims[axis] - 1) * stride + op->in[WEIGHTS]->dims[axis];
  return !fixed || op->out[0]->dims[axis] > reach;
}

bool tl_lite_transpose_conv_bytes(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_product p = {op->in[INPUT], op->in[WEIGHTS], tl_lite_optional(op, BIAS), op->out[0],
                       tl_lite_byte(r, op, ACTIVATION)};
  int64_t stride = tl_lite_int(r, op, STRIDE_DOWN, 0);
  bool has_plain_bias =
      !p.bias || (p.bias->rank == 1 && (tl_lite_gives_bytes(&p) || !tl_lite_is_quantized(p.bias)));
  if (!tl_lite_runs_as_integers(&p, 0) || !p.weights->is_constant || p.weights->rank != 4 ||
      p.weights->zero_points || !has_plain_bias || stride != tl_lite_int(r, op, STRIDE_ACROSS, 0) ||
      stride < 1 || stride > LONGEST_STRIDE) {
    return false;
  }
  int64_t pads[8] = {0};
  for (int axis = 1; axis <= 2; axis++) {
    int64_t *pair = &pads[2 * (size_t)axis];
    pair[0] = (p.weights->dims[axis] - 1) / stride;
    pair[1] = pair[0] + (tl_lite_byte(r, op, PADDING) && may_overrun(op, axis, stride));
  }
  tl_lite_tensor weights = phase_weights(r, p.weights, (size_t)stride);
  tl_lite_tensor bias = {.graph = r->graph};
  p.weights = &weights;
  if (p.bias) {
    bias.dtype = p.bias->dtype;
    bias.edge = TL_EMIT(r, "Tile", tl_lite_stored(r, p.bias), TL_INDICES_OF(r, stride * stride));
    p.bias = &bias;
  }
  tl_edge node =
      tl_lite_emit_integer(r, "IntegerConv2D", &p, tl_lite_stored(r, p.input), weights.edge);
  tl_lite_set_ints(r, node, "strides", 4, (int64_t[]){1, 1, 1, 1});
  tl_lite_set_ints(r, tl_lite_set_text(r, node, "padding", "EXPLICIT"), "explicit_paddings", 8,
                   pads);
  node = tl_lite_finish_integer(r, &p, node);
  if (stride > 1) node = tl_lite_set_int(r, TL_EMIT(r, "DepthToSpace", node), "block_size", stride);
  tl_lite_give(p.output, crop(r, op, node, stride));
  return true;
}
