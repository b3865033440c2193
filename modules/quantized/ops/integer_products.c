/* Convolutions and matrix products of 8-bit integers. Each sums
 * (input - input_zero_point) * (filter - filter_zero_point) onto `bias`, exactly. The dtype of
 * `output_zero_point` then chooses the result: for int32 the sum, for float32
 * sum * scale + output_zero_point, and for 8 bits the same with the product rounded. A float32
 * input is first quantised, each image or row over its own range. */
#include <string.h>

#include "base/parallel.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "quantized/kernels/convolution.h"
#include "quantized/parameters.h"
#include "windows/window.h"

enum { INPUT, FILTER, INPUT_ZERO_POINT, FILTER_ZERO_POINT, BIAS, SCALE, OUTPUT_ZERO_POINT };
enum { PLAIN, DEPTHWISE, MATRICES };
/* So that a packed panel of the filter is far below 4 GiB. */
enum { DEEPEST_SUM = 1 << 24 };

static tl_code check_parameters(const tl_call *call, tl_dim channels, tl_dim depth) {
  tl_dtype result = call->out[0]->dtype;
  if (call->in[INPUT]->dtype == TL_FLOAT32 && result && result != TL_FLOAT32)
    return tl_reject(call, "a float32 input cannot give %s", tl_dtype_name(result));
  if (!depth || (tl_is_constant(depth) && depth > DEEPEST_SUM)) {
    return tl_reject(call, "the filter %s must have 1 to %d weights for each output",
                     tl_shape_phrase(call->in[FILTER]).text, DEEPEST_SUM);
  }
  TL_TRY(tl_require_one_or(call, INPUT_ZERO_POINT, 1));
  for (int i = FILTER_ZERO_POINT; i <= SCALE; i++) TL_TRY(tl_require_one_or(call, i, channels));
  return tl_require_one_or(call, OUTPUT_ZERO_POINT, !result || result == TL_FLOAT32 ? channels : 1);
}

/* The filter's height and width first, as windows take them. */
static tl_fact taps_of(const tl_fact *filter) {
  return (tl_fact){.dims = {filter->dims[1], filter->dims[2], 1, 1}, .rank = 4};
}

static bool may_divide(tl_dim part, tl_dim whole) {
  return part && whole && (!tl_is_constant(part) || !tl_is_constant(whole) || !(whole % part));
}

static tl_code convolution_shape(tl_call *call) {
  tl_fact *input = call->in[INPUT];
  tl_fact *filter = call->in[FILTER];
  bool depthwise = call->def->variant == DEPTHWISE;
  tl_dim channels = filter->dims[depthwise ? 3 : 0];
  tl_dim taken = depthwise ? 1 : filter->dims[3];
  tl_fact taps = taps_of(filter);
  TL_TRY(check_parameters(call, channels, tl_dim_mul(tl_fact_size(&taps), taken)));
  if (!may_divide(taken, input->dims[3]) ||
      !may_divide(tl_dim_div(input->dims[3], taken), channels)) {
    return tl_reject(call, "the filter %s does not fit the channels of %s",
                     tl_shape_phrase(filter).text, tl_shape_phrase(input).text);
  }
  tl_window window;
  TL_TRY(tl_read_window(call, input, &taps, &window));
  TL_TRY(tl_unify_windowed(call, &window, input, call->out[0]));
  return tl_set_dim(call, call->out[0], 3, channels);
}

static tl_code convolution_time(tl_call *call, tl_timing *timing) {
  /* The range of a whole image is not known until it ends. */
  if (timing->input || (timing->axis && call->in[INPUT]->dtype == TL_FLOAT32))
    return tl_time_not_local(call, timing);
  tl_fact taps = taps_of(call->in[FILTER]);
  tl_call plain = *call;
  plain.num_inputs = 2;
  plain.in = (tl_fact *[]){call->in[INPUT], &taps};
  return tl_time_windowed(&plain, timing);
}

/* The input is [..., rows, depth] or [depth], and the filter [..., columns, depth]. */
static tl_code matmul_shape(tl_call *call) {
  tl_fact *input = call->in[INPUT];
  tl_fact *filter = call->in[FILTER];
  if (!tl_has_rank(input) || !tl_has_rank(filter)) return TL_OK;
  tl_dim dims[TL_MAX_RANK];
  int batch_rank = TL_MAX(input->rank - 2, 0);
  if (input->rank < 1 || filter->rank < 2 ||
      !tl_broadcast_dims(batch_rank, input->dims, filter->rank - 2, filter->dims, dims) ||
      tl_unify_dim(call, input, input->rank - 1, filter, filter->rank - 1) != TL_OK) {
    return tl_reject(call, "cannot multiply the rows of %s by those of %s",
                     tl_shape_phrase(input).text, tl_shape_phrase(filter).text);
  }
  int rank = TL_MAX(batch_rank, filter->rank - 2);
  if (input->rank > 1) dims[rank++] = input->dims[batch_rank];
  dims[rank++] = filter->dims[filter->rank - 2];
  TL_TRY(check_parameters(call, dims[rank - 1], filter->dims[filter->rank - 1]));
  return tl_set_shape(call, call->out[0], rank, dims);
}

static tl_code matmul_time(tl_call *call, tl_timing *timing) {
  return timing->input > FILTER ? tl_time_not_local(call, timing) : tl_time_not_last(call, timing);
}

typedef struct ranging {
  const float *in;
  uint8_t *out;
  tl_linear_range *ranges;
  size_t length;
} ranging;

static void quantize_images(void *argument, size_t begin, size_t end, int worker) {
  const ranging *job = argument;
  for (size_t i = begin; i < end; i++) {
    const float *in = job->in + i * job->length;
    float bounds[] = {0, 0};
    tl_widen_bounds(bounds, in, job->length);
    tl_linear_range *range = &job->ranges[i];
    *range = tl_range_over(bounds);
    tl_quantize_run(job->out + i * job->length, TL_UINT8, in, job->length,
                    (tl_linear){&range->scale, &(float){(float)range->zero_point}});
  }
}

/* The input is `count` images. */
static tl_code read_input(const tl_call *call, size_t count, tl_integer_convolution *c) {
  const tl_tensor *input = call->in[INPUT];
  c->images.in = input->data;
  c->input_dtype = input->dtype;
  if (input->dtype != TL_FLOAT32) {
    c->input_zero_point = tl_zero_point_in(call->in[INPUT_ZERO_POINT]);
    return TL_OK;
  }
  ranging job = {input->data, tl_room(call, input->size, 1),
                 tl_room(call, count, sizeof *job.ranges), input->size / count};
  TL_TRY_ALLOC(job.out && job.ranges);
  tl_parallel_for(call->env->threads, count, 1, 4 * job.length, quantize_images, &job);
  c->images.in = job.out;
  c->input_dtype = TL_UINT8;
  c->ranges = job.ranges;
  return TL_OK;
}

static bool suits_quads(const tl_call *call) {
  const tl_tensor *zero_points = call->in[FILTER_ZERO_POINT];
  const uint8_t *bytes = zero_points->data;
  int centre = 0x80 ^ tl_sign_flip(zero_points->dtype);
  return (bytes[0] == centre || call->def->variant != DEPTHWISE) &&
         !memcmp(bytes, bytes + 1, zero_points->size - 1);
}

static tl_code read_parameters(const tl_call *call, tl_integer_convolution *c) {
  const tl_tensor *output = call->out[0];
  const tl_attr *clamp = call->attrs + (call->def->variant == MATRICES ? 0 : TL_WINDOW_ATTR_COUNT);
  size_t channels = c->out_channels = (size_t)output->dims[output->rank - 1];
  c->images.out = output->data;
  c->filter = call->in[FILTER]->data;
  c->filter_dtype = call->in[FILTER]->dtype;
  c->lanes = suits_quads(call) ? tl_best_lane_kind() : TL_WORD_PAIRS;
  c->filter_zero_points = tl_spread(call, FILTER_ZERO_POINT, channels);
  c->bias = tl_spread(call, BIAS, channels);
  c->scales = tl_spread(call, SCALE, channels);
  TL_TRY_ALLOC(c->filter_zero_points && c->bias && c->scales);
  c->output.dtype = output->dtype;
  if (tl_width(output->dtype) == 1) c->output = tl_output_range(call->in[OUTPUT_ZERO_POINT], clamp);
  if (output->dtype != TL_FLOAT32) return TL_OK;
  c->least = (float)clamp[0].real;
  c->most = (float)clamp[1].real;
  c->offsets = tl_spread(call, OUTPUT_ZERO_POINT, channels);
  return c->offsets ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static void *gemm_scratch(tl_env *env, const tl_integer_convolution *c) {
  return tl_worker_scratch(env, env->threads,
                           tl_integer_gemm_bytes(c, tl_worker_count(env->threads)));
}

/* Repeats each channel of the input for each output that it has. */
static tl_code repeat_channels(const tl_call *call, tl_integer_convolution *c) {
  size_t times = c->out_channels / c->images.channels;
  if (times == 1) return TL_OK;
  size_t size = call->in[INPUT]->size;
  uint8_t *out = tl_room(call, size, times);
  TL_TRY_ALLOC(out);
  const uint8_t *in = c->images.in;
  c->images.in = out;
  c->images.channels = c->out_channels;
  for (size_t i = 0; i < size; i++) {
    for (size_t left = times; left; left--) *out++ = in[i];
  }
  return TL_OK;
}

static tl_code convolution_eval(tl_call *call) {
  tl_env *env = call->env;
  tl_fact taps = taps_of(call->in[FILTER]);
  tl_window window;
  TL_TRY(tl_read_window(call, call->in[INPUT], &taps, &window));
  tl_integer_convolution c = {tl_images_of(&window, call->in[INPUT])};
  TL_TRY(read_input(call, c.images.count, &c));
  TL_TRY(read_parameters(call, &c));
  if (call->def->variant == DEPTHWISE) {
    TL_TRY(repeat_channels(call, &c));
    void *filter = tl_scratch(env, tl_integer_depthwise_filter_bytes(&c));
    void *scratch = tl_worker_scratch(env, env->threads, tl_integer_depthwise_bytes(&c));
    TL_TRY_ALLOC(filter && scratch);
    tl_integer_depthwise(env->threads, &c, filter, scratch);
    return TL_OK;
  }
  c.groups = c.images.channels / (size_t)call->in[FILTER]->dims[3];
  void *scratch = gemm_scratch(env, &c);
  TL_TRY_ALLOC(scratch);
  tl_integer_gemm(env->threads, &c, scratch);
  return TL_OK;
}

/* Which matrix of `factor` goes into matrix `index` of a batch of that shape. */
static size_t matrix_for(const tl_tensor *factor, int rank, const tl_dim *dims, size_t index) {
  size_t own = 0;
  size_t stride = 1;
  for (int axis = factor->rank - 3; axis >= 0; axis--) {
    size_t length = (size_t)dims[--rank];
    if (factor->dims[axis] > 1) own += index % length * stride;
    stride *= (size_t)factor->dims[axis];
    index /= length;
  }
  return own;
}

static tl_code matmul_eval(tl_call *call) {
  const tl_tensor *input = call->in[INPUT];
  const tl_tensor *filter = call->in[FILTER];
  const tl_tensor *output = call->out[0];
  size_t depth = (size_t)input->dims[input->rank - 1];
  int batch_rank = output->rank - TL_MIN(input->rank, 2);
  bool shares_filter = tl_extent(filter, 0, filter->rank - 2) == 1;
  size_t count = shares_filter ? 1 : tl_extent(output, 0, batch_rank);
  tl_window_geometry point = {1, 1, 1, 1, 1};
  tl_integer_convolution all = {{.channels = depth, .y = point, .x = point}, .groups = 1};
  TL_TRY(read_input(call, input->size / depth, &all));
  TL_TRY(read_parameters(call, &all));
  size_t rows = all.images.count = output->size / all.out_channels / count;
  void *scratch = gemm_scratch(call->env, &all);
  TL_TRY_ALLOC(scratch);
  for (size_t i = 0; i < count; i++) {
    tl_integer_convolution c = all;
    size_t first_row = matrix_for(input, batch_rank, output->dims, i) * rows;
    c.images.in = (const char *)all.images.in + first_row * depth;
    if (c.ranges) c.ranges += first_row;
    c.filter += matrix_for(filter, batch_rank, output->dims, i) * c.out_channels * depth;
    c.images.out = (char *)output->data + i * rows * c.out_channels * tl_width(output->dtype);
    tl_integer_gemm(call->env->threads, &c, scratch);
  }
  return TL_OK;
}

static const tl_attr_def CONVOLUTION_ATTRS[] = {
    {"strides", TL_ATTR_INTS},
    {"padding", TL_ATTR_STRING, .choices = "SAME|VALID|EXPLICIT"},
    {"data_format", TL_ATTR_STRING, .optional = true, .choices = "NHWC"},
    {"dilations", TL_ATTR_INTS, .optional = true},
    {"explicit_paddings", TL_ATTR_INTS, .optional = true},
    TL_CLAMP_ATTRS,
    {0}};

#define INTEGER_PRODUCT                                                                            \
  .inputs = {"input|filter|input_zero_point|filter_zero_point|bias|scale|output_zero_point",       \
             {TL_T, TL_U, TL_T, TL_U, TL_INT32, TL_FLOAT32, TL_V}},                                \
  .outputs = {"output", {TL_V}},                                                                   \
  .types = {{"T", TL_BYTES | TL_SET(TL_FLOAT32)},                                                  \
            {"Tfilter", TL_BYTES},                                                                 \
            {"Tout", TL_BYTES | TL_SET(TL_INT32) | TL_SET(TL_FLOAT32)}},                           \
  .flags = TL_OP_OURS
#define CONVOLUTION                                                                                \
  INTEGER_PRODUCT, .role = TL_ROLE_CONVOLUTION, .attrs = CONVOLUTION_ATTRS,                        \
      .shape = convolution_shape, .time = convolution_time, .eval = convolution_eval

const tl_op_def tl_integer_products_ops[] = {
    {
        .name = "IntegerConv2D",
        .variant = PLAIN,
        .shape_signature = "[?,?,?,?] [?,?,?,?] -> [?,?,?,?]",
        CONVOLUTION,
    },
    {
        .name = "IntegerDepthwiseConv2D",
        .variant = DEPTHWISE,
        .shape_signature = "[?,?,?,?] [1,?,?,?] -> [?,?,?,?]",
        CONVOLUTION,
    },
    {
        .name = "IntegerMatMul",
        INTEGER_PRODUCT,
        .attrs = TL_ATTRS(TL_CLAMP_ATTRS),
        .variant = MATRICES,
        .shape = matmul_shape,
        .time = matmul_time,
        .eval = matmul_eval,
    },
    {0},
};
