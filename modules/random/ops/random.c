/* Random tensors. The same seeds give the same numbers on every call; with both seeds 0, each call
 * draws afresh. */
#include "random/kernels/random.h"

#include "base/parallel.h"
#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "ops/rules.h"

enum { UNIFORM, NORMAL };
enum { BLOCK = 512, BLOCK_COST = 10 * BLOCK };

static tl_code random_shape(tl_call *call) { return tl_set_listed_shape(call, 0); }

typedef struct random_job {
  tl_tensor *output;
  uint64_t key[2];
  bool normal;
} random_job;

static void apply_constant(tl_primitive primitive, tl_dtype dtype, void *values, double constant,
                           size_t count) {
  double scalar[2];
  tl_cast(scalar, dtype, &constant, TL_FLOAT64, 1);
  tl_elementwise_scalar(primitive, dtype, values, values, scalar, count);
}

/* Box and Muller's transform, in place: the first half gives radii, and the second angles. */
static void make_normal(char *values, tl_dtype dtype, size_t half) {
  double radii[BLOCK / 2 + TL_OVERREAD];
  char *angles = values + half * tl_width(dtype);
  apply_constant(TL_PRIMITIVE_MUL, dtype, values, -1, half);
  apply_constant(TL_PRIMITIVE_ADD, dtype, values, 1, half);
  tl_elementwise_unary(TL_PRIMITIVE_LOG, dtype, radii, values, half);
  apply_constant(TL_PRIMITIVE_MUL, dtype, radii, -2, half);
  tl_elementwise_unary(TL_PRIMITIVE_SQRT, dtype, radii, radii, half);
  apply_constant(TL_PRIMITIVE_MUL, dtype, angles, 6.283185307179586, half);
  tl_elementwise_unary(TL_PRIMITIVE_COS, dtype, values, angles, half);
  tl_elementwise_unary(TL_PRIMITIVE_SIN, dtype, angles, angles, half);
  tl_elementwise_binary(TL_PRIMITIVE_MUL, dtype, values, values, radii, half);
  tl_elementwise_binary(TL_PRIMITIVE_MUL, dtype, angles, angles, radii, half);
}

static void draw_blocks(void *context, size_t begin, size_t end, int worker) {
  const random_job *job = context;
  const tl_tensor *output = job->output;
  tl_dtype drawn = output->dtype == TL_FLOAT64 ? TL_FLOAT64 : TL_FLOAT32;
  size_t group = TL_RANDOM_GROUP_BYTES / tl_width(drawn);
  double values[BLOCK + TL_OVERREAD];
  for (size_t start = begin * BLOCK; start < end * BLOCK; start += BLOCK) {
    size_t count = TL_MIN(output->size - start, BLOCK);
    tl_random_uniform(values, job->normal ? drawn : output->dtype, job->key,
                      (uint32_t)(start / group), (count + group - 1) / group);
    if (job->normal) make_normal((char *)values, drawn, (count + 1) / 2);
    tl_cast((char *)output->data + start * tl_width(output->dtype), output->dtype, values, drawn,
            count);
  }
}

static tl_code random_eval(tl_call *call) {
  random_job job = {call->out[0],
                    {(uint64_t)call->attrs[0].integer, (uint64_t)call->attrs[1].integer},
                    call->def->variant == NORMAL};
  if (!job.key[0] && !job.key[1]) {
    job.key[0] = call->env->random_draws++;
    job.key[1] = INT64_MAX;
  }
  tl_parallel_for(call->env->threads, (job.output->size + BLOCK - 1) / BLOCK, 1, BLOCK_COST,
                  draw_blocks, &job);
  return TL_OK;
}

#define RANDOM(op_name, distribution)                                                              \
  {.name = (op_name),                                                                              \
   .inputs = {"shape", {TL_T}},                                                                    \
   .outputs = {"output", {TL_U}},                                                                  \
   .attrs = TL_ATTRS({"seed", TL_ATTR_INT, .optional = true},                                      \
                     {"seed2", TL_ATTR_INT, .optional = true}),                                    \
   .types = {TL_INDEX_TYPE("T"), {"dtype", TL_FLOATS}},                                            \
   .flags = TL_OP_IMPURE,                                                                          \
   .variant = (distribution),                                                                      \
   .shape_signature = "[?]",                                                                       \
   .shape = random_shape,                                                                          \
   .eval = random_eval}

const tl_op_def tl_random_ops[] = {
    RANDOM("RandomUniform", UNIFORM),
    RANDOM("RandomStandardNormal", NORMAL),
    {0},
};
