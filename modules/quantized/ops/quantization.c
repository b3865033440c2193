/* Between floats and the integers that stand for them, with ONNX's meaning. */
#include "base/parallel.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "ops/timing.h"
#include "quantized/kernels/linear.h"
#include "quantized/parameters.h"
#include "quantized/rewrites.h"

enum { X, SCALE, ZERO_POINT };
enum { AXIS, BLOCK_SIZE };
enum { ELEMENT_COST = 3, GRAIN = 1024 };

static tl_code check_blocks(const tl_call *call, int axis) {
  const tl_fact *x = call->in[X];
  tl_dim dims[TL_MAX_RANK];
  for (int i = 0; i < x->rank; i++) dims[i] = x->dims[i];
  dims[axis] = tl_dim_div_up(dims[axis], tl_dim_of(call->attrs[BLOCK_SIZE].integer));
  return tl_set_shape(call, call->in[SCALE], x->rank, dims);
}

/* Whether it may have more than one element, and is known well enough to check. */
static bool may_vary(const tl_fact *fact) { return tl_has_rank(fact) && tl_fact_size(fact) != 1; }

static tl_code linear_shape(tl_call *call) {
  tl_fact *x = call->in[X];
  TL_TRY(tl_shape_like_input(call));
  TL_TRY(tl_require_least(call, "block_size", tl_dim_of(call->attrs[BLOCK_SIZE].integer), 0));
  tl_dim zero_points = may_vary(call->in[ZERO_POINT]) ? tl_fact_size(call->in[ZERO_POINT]) : 1;
  if (zero_points != 1 && tl_is_constant(zero_points))
    TL_TRY(tl_unify_shape(call, call->in[SCALE], call->in[ZERO_POINT]));
  if (!tl_has_rank(x) || !may_vary(call->in[SCALE])) return TL_OK;
  int axis = 0;
  TL_TRY(tl_resolve_axis(call, call->attrs[AXIS].integer, x->rank, &axis));
  return call->attrs[BLOCK_SIZE].integer ? check_blocks(call, axis)
                                         : tl_require_one_or(call, SCALE, x->dims[axis]);
}

static tl_code linear_time(tl_call *call, tl_timing *timing) {
  int64_t axis = call->attrs[AXIS].integer;
  bool along = call->attrs[BLOCK_SIZE].integer || axis == timing->axis ||
               axis == timing->axis - call->in[X]->rank;
  bool local = timing->input == X && !(along && may_vary(call->in[SCALE]));
  return local ? TL_OK : tl_time_not_local(call, timing);
}

/* The elements are [outer, length, inner], with parameters along the middle axis. */
typedef struct conversion {
  const tl_tensor *in, *out;
  const float *scales, *zero_points;
  size_t length, inner;
  size_t block; /* if not 0, the parameters are [outer, length / block, inner] */
} conversion;

/* The parameters of element `at`, and how many elements they go on for. */
static tl_linear parameters_at(const conversion *job, size_t at, size_t *run) {
  size_t along = at / job->inner % job->length;
  size_t index = along;
  size_t moves = job->block ? job->inner > 1 : job->inner == 1 && job->length > 1;
  *run = job->inner - at % job->inner;
  if (job->block) {
    size_t blocks = (job->length - 1) / job->block + 1;
    index = (at / job->inner / job->length * blocks + along / job->block) * job->inner +
            at % job->inner;
    if (!moves) *run = TL_MIN(job->block - along % job->block, job->length - along);
  } else if (moves) {
    *run = job->length - along;
  }
  return (tl_linear){job->scales + index, job->zero_points + index, moves};
}

static void convert(void *argument, size_t begin, size_t end, int worker) {
  const conversion *job = argument;
  for (size_t at = begin, run; at < end; at += run) {
    tl_linear linear = parameters_at(job, at, &run);
    run = TL_MIN(run, end - at);
    const void *in = (const char *)job->in->data + at * tl_width(job->in->dtype);
    void *out = (char *)job->out->data + at * tl_width(job->out->dtype);
    job->in->dtype == TL_FLOAT32 ? tl_quantize_run(out, job->out->dtype, in, run, linear)
                                 : tl_dequantize_run(out, in, job->in->dtype, run, linear);
  }
}

static void run_conversion(const tl_call *call, conversion *job) {
  tl_parallel_for(call->env->threads, job->in->size, GRAIN, ELEMENT_COST, convert, job);
}

static tl_code linear_eval(tl_call *call) {
  const tl_tensor *x = call->in[X];
  tl_tensor zero_points = {.dtype = call->in[ZERO_POINT]->dtype, .size = call->in[SCALE]->size};
  zero_points.data = (void *)tl_spread(call, ZERO_POINT, zero_points.size);
  TL_TRY_ALLOC(zero_points.data);
  conversion job = {
      x, call->out[0], call->in[SCALE]->data, tl_copy_as(call, &zero_points, TL_FLOAT32),
      1, x->size};
  TL_TRY_ALLOC(job.zero_points);
  if (zero_points.size > 1) {
    int axis = (int)(call->attrs[AXIS].integer + x->rank) % x->rank;
    job.length = (size_t)x->dims[axis];
    job.inner = tl_extent(x, axis + 1, x->rank);
    job.block = (size_t)TL_MIN(call->attrs[BLOCK_SIZE].integer, x->dims[axis]);
  }
  run_conversion(call, &job);
  return TL_OK;
}

static tl_code dynamic_eval(tl_call *call) {
  const tl_tensor *x = call->in[X];
  float bounds[] = {0, 0};
  tl_widen_bounds(bounds, x->data, x->size);
  tl_linear_range range = tl_range_over(bounds);
  *(float *)call->out[SCALE]->data = range.scale;
  *(uint8_t *)call->out[ZERO_POINT]->data = (uint8_t)range.zero_point;
  run_conversion(call, &(conversion){x, call->out[X], &range.scale,
                                     &(float){(float)range.zero_point}, 1, x->size});
  return TL_OK;
}

static const tl_attr_def ATTRS[] = {{"axis", TL_ATTR_INT, .optional = true, .number = -1},
                                    {"block_size", TL_ATTR_INT, .optional = true},
                                    {0}};
static const tl_op_rewrites QUANTIZE_REWRITES = {.simplify = tl_stay_in_bytes};

#define LINEAR                                                                                     \
  .types = {{"T", TL_BYTES | TL_SET(TL_INT16) | TL_SET(TL_UINT16) | TL_SET(TL_INT32)}},            \
  .attrs = ATTRS, .flags = TL_OP_OURS, .shape = linear_shape, .time = linear_time,                 \
  .eval = linear_eval

const tl_op_def tl_quantization_ops[] = {
    {
        .name = "QuantizeLinear",
        .inputs = {"x|scale|zero_point", {TL_FLOAT32, TL_FLOAT32, TL_T}},
        .outputs = {"y", {TL_T}},
        LINEAR,
        .rewrites = &QUANTIZE_REWRITES,
    },
    {
        .name = "DequantizeLinear",
        .inputs = {"x|scale|zero_point", {TL_T, TL_FLOAT32, TL_T}},
        .outputs = {"y", {TL_FLOAT32}},
        LINEAR,
    },
    {
        .name = "DynamicQuantizeLinear",
        .inputs = {"x", {TL_FLOAT32}},
        .outputs = {"y|scale|zero_point", {TL_UINT8, TL_FLOAT32, TL_UINT8}},
        .flags = TL_OP_OURS,
        .shape_signature = "* -> * [] []",
        .shape = tl_shape_like_input,
        .eval = dynamic_eval,
    },
    {0},
};
