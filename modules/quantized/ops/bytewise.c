/* What a plan makes of float arithmetic between a DequantizeLinear and a QuantizeLinear. */
#include "quantized/kernels/bytewise.h"

#include "base/parallel.h"
#include "ops/elementwise.h"
#include "quantized/parameters.h"

enum { A, B, A_ZERO_POINT, B_ZERO_POINT, SCALES, OUTPUT_ZERO_POINT };
enum { ADDS, MULTIPLIES };
enum { ELEMENT_COST = 3, GRAIN = 1024 };

static tl_code lookup_shape(tl_call *call) {
  TL_TRY(tl_set_shape(call, call->in[1], 1, &(tl_dim){256}));
  return tl_shape_like_input(call);
}

static tl_code lookup_time(tl_call *call, tl_timing *timing) {
  return timing->input ? tl_time_not_local(call, timing) : TL_OK;
}

static void look_up(void *job, size_t begin, size_t end, int worker) {
  const tl_call *call = job;
  tl_look_up_bytes((uint8_t *)call->out[0]->data + begin,
                   (const uint8_t *)call->in[0]->data + begin, end - begin, call->in[1]->data);
}

static tl_code lookup_eval(tl_call *call) {
  tl_parallel_for(call->env->threads, call->out[0]->size, GRAIN, ELEMENT_COST, look_up, call);
  return TL_OK;
}

/* But for leading axes of size 1, the shape of b ends that of a. */
static tl_code arithmetic_shape(tl_call *call) {
  tl_fact *a = call->in[A];
  tl_fact *b = call->in[B];
  TL_TRY(tl_shape_like_input(call));
  if (!tl_has_rank(a) || !tl_has_rank(b)) return TL_OK;
  TL_TRY(tl_require_rank(call, a, b->rank));
  int axis = 0;
  while (axis < b->rank && b->dims[axis] == 1) axis++;
  for (; axis < b->rank; axis++) TL_TRY(tl_unify_dim(call, a, axis + a->rank - b->rank, b, axis));
  return TL_OK;
}

typedef struct combination {
  const tl_call *call;
  tl_byte_arithmetic how;
} combination;

static void combine(void *argument, size_t begin, size_t end, int worker) {
  const combination *job = argument;
  const tl_tensor *b = job->call->in[B];
  for (size_t at = begin, run; at < end; at += run) {
    run = TL_MIN(b->size - at % b->size, end - at);
    tl_combine_bytes(&job->how, (uint8_t *)job->call->out[0]->data + at,
                     (const uint8_t *)job->call->in[A]->data + at,
                     (const uint8_t *)b->data + at % b->size, run);
  }
}

static tl_code arithmetic_eval(tl_call *call) {
  combination job = {call,
                     {.multiplies = call->def->variant == MULTIPLIES,
                      .output = tl_output_range(call->in[OUTPUT_ZERO_POINT], call->attrs)}};
  for (int i = 0; i < 2; i++) {
    const tl_tensor *zero_point = call->in[A_ZERO_POINT + i];
    job.how.operands[i] = tl_encoding_of(zero_point->dtype, tl_zero_point_in(zero_point), false);
    job.how.scales[i] = ((const float *)call->in[SCALES]->data)[i];
  }
  tl_parallel_for(call->env->threads, call->out[0]->size, GRAIN, ELEMENT_COST, combine, &job);
  return TL_OK;
}

static tl_code arithmetic_time(tl_call *call, tl_timing *timing) {
  return timing->input > B ? tl_time_not_local(call, timing) : TL_OK;
}

static const tl_attr_def ATTRS[] = {TL_CLAMP_ATTRS, {0}};

#define ARITHMETIC                                                                                 \
  .inputs = {"a|b|a_zero_point|b_zero_point|scales|output_zero_point",                             \
             {TL_T, TL_U, TL_T, TL_U, TL_FLOAT32, TL_V}},                                          \
  .outputs = {"output", {TL_V}},                                                                   \
  .types = {{"Ta", TL_BYTES}, {"Tb", TL_BYTES}, {"Tout", TL_BYTES}}, .attrs = ATTRS,               \
  .flags = TL_OP_OURS | TL_OP_IN_PLACE, .shape_signature = "* * [] [] [2] []",                     \
  .shape = arithmetic_shape, .time = arithmetic_time, .eval = arithmetic_eval

const tl_op_def tl_bytewise_ops[] = {
    {
        /* The table is indexed by the input's bits, as uint8. */
        .name = "_LookUpBytes",
        .inputs = {"x|table", {TL_T, TL_U}},
        .outputs = {"y", {TL_U}},
        .types = {{"T", TL_BYTES}, {"Tout", TL_BYTES}},
        .flags = TL_OP_OURS | TL_OP_IN_PLACE,
        .shape = lookup_shape,
        .time = lookup_time,
        .eval = lookup_eval,
    },
    {.name = "_AddBytes", .variant = ADDS, ARITHMETIC},
    {.name = "_MultiplyBytes", .variant = MULTIPLIES, ARITHMETIC},
    {0},
};
