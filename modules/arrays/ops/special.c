/* Logarithms to other bases, hypotenuses, sums of exponentials, and the gamma functions. */
#include "arrays/kernels/special.h"

#include <math.h>

#include "base/parallel.h"
#include "ops/elementwise.h"
#include "ops/eval.h"

enum { LOG2, LOG10, LGAMMA, DIGAMMA };
enum { HYPOT, LOG_ADD_EXP };
enum { GRAIN = 512, LOGARITHM_COST = 15, GAMMA_COST = 300 };

typedef struct special_job {
  int function;
  tl_dtype dtype;
  const void *in;
  void *out;
} special_job;

static void special_task(void *argument, size_t begin, size_t end, int worker) {
  const special_job *job = argument;
  bool decimal = job->function == LOG10;
  if (job->dtype == TL_FLOAT32) {
    tl_logarithm_f32((float *)job->out + begin, (const float *)job->in + begin, end - begin,
                     decimal);
    return;
  }
  const double *in = job->in;
  double *out = job->out;
  if (job->function < LGAMMA) {
    tl_logarithm_f64(out + begin, in + begin, end - begin, decimal);
    return;
  }
  for (size_t i = begin; i < end; i++) {
    out[i] = job->function == LGAMMA ? lgamma(in[i]) : tl_digamma(in[i]);
  }
}

static tl_code special_eval(tl_call *call) {
  bool is_gamma = call->def->variant >= LGAMMA;
  special_job job = {call->def->variant, is_gamma ? TL_FLOAT64 : tl_wide_dtype(call->types[0])};
  job.in = tl_elements_as(call, call->in[0], job.dtype);
  job.out = tl_staging(call, call->out[0], job.dtype);
  TL_TRY_ALLOC(job.in && job.out);
  tl_parallel_for(call->env->threads, call->in[0]->size, GRAIN,
                  is_gamma ? GAMMA_COST : LOGARITHM_COST, special_task, &job);
  tl_unstage(call->out[0], job.out, job.dtype);
  return TL_OK;
}

static tl_code binary_eval(tl_call *call) {
  static tl_loop *const LOOPS[][2] = {
      [HYPOT] = {tl_hypot_f32, tl_hypot_f64},
      [LOG_ADD_EXP] = {tl_log_add_exp_f32, tl_log_add_exp_f64},
  };
  tl_dtype dtype = tl_wide_dtype(call->types[0]);
  tl_expression expression;
  tl_expression_init(&expression);
  int operands[2];
  for (int i = 0; i < 2; i++) {
    operands[i] = tl_expression_tensor(&expression, call->in[i]);
    if (dtype != call->types[0]) operands[i] = tl_expression_cast(&expression, operands[i], dtype);
  }
  /* It takes the place of another function of two operands. */
  int result = tl_expression_apply(&expression, TL_PRIMITIVE_ATAN2, operands[0], operands[1], 0);
  expression.terms[result].loop = LOOPS[call->def->variant][dtype == TL_FLOAT64];
  if (dtype != call->types[0]) tl_expression_cast(&expression, result, call->types[0]);
  tl_expression_eval(call, &expression, call->out[0]->data, call->out[0]);
  return TL_OK;
}

#define SPECIAL(op_name, function)                                                                 \
  .name = (op_name), .inputs = {"x", {TL_T}}, .outputs = {"y", {TL_T}},                            \
  .types = {{"T", TL_FLOATS}}, .variant = (function), .shape = tl_shape_like_input,                \
  .time = tl_time_by_shape, .eval = special_eval

#define BINARY(op_name, function)                                                                  \
  .name = (op_name), .inputs = {"x|y", {TL_T, TL_T}}, .outputs = {"z", {TL_T}},                    \
  .types = {{"T", TL_FLOATS}}, .flags = TL_OP_OURS, .variant = (function),                         \
  .shape = tl_broadcast_shape, .time = tl_time_by_shape, .eval = binary_eval

const tl_op_def tl_special_ops[] = {
    {SPECIAL("Log2", LOG2), .flags = TL_OP_OURS},
    {SPECIAL("Log10", LOG10), .flags = TL_OP_OURS},
    {SPECIAL("Lgamma", LGAMMA)},
    {SPECIAL("Digamma", DIGAMMA)},
    {BINARY("Hypot", HYPOT)},
    {BINARY("LogAddExp", LOG_ADD_EXP)},
    {0},
};
