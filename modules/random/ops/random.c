/* Tensors of numbers from a distribution. */
#include "base/parallel.h"
#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "ops/axes.h"
#include "ops/eval.h"
#include "random/source.h"

enum { UNIFORM, NORMAL, TRUNCATED_NORMAL, GAMMA };
enum { BLOCK = TL_RANDOM_BLOCK, BLOCK_COST = 10 * BLOCK };

static tl_code random_shape(tl_call *call) { return tl_set_listed_shape(call, 0); }

/* The listed shape, and then that of the parameters. */
static tl_code gamma_shape(tl_call *call) {
  tl_fact *alpha = call->in[1];
  tl_dim dims[TL_MAX_RANK];
  int rank;
  TL_TRY(tl_read_vector(call, call->in[0], &rank, dims));
  if (rank == TL_UNKNOWN_RANK || !tl_has_rank(alpha)) return TL_OK;
  TL_TRY(tl_set_rank(call, call->out[0], rank + alpha->rank));
  for (int axis = 0; axis < rank; axis++) TL_TRY(tl_set_dim(call, call->out[0], axis, dims[axis]));
  return tl_unify_run(call, alpha, 0, call->out[0], rank, alpha->rank);
}

/* Of Marsaglia and Tsang's method: a candidate is d (1 + c x)^3, for a normal x. */
typedef struct gamma_terms {
  double d, c;
  double boost; /* 1 / alpha, if that is more than 1; else 0 */
} gamma_terms;

typedef struct random_job {
  tl_tensor *output;
  tl_random_source source;
  int distribution;
  const gamma_terms *terms;
  size_t term_count;
  bool boosts;
} random_job;

/* Draws again for those that lie two standard deviations out or more, once they are `dtype`. */
static void draw_truncated(tl_random_source *source, tl_dtype dtype, tl_random_values *values,
                           size_t count) {
  float bound = dtype == TL_FLOAT16 ? 2 - 0x1p-11F : 2;
  tl_random_values drawn;
  for (size_t kept = 0; kept < count;) {
    size_t tried = TL_MIN(count - kept + 15, BLOCK) & ~(size_t)1;
    tl_draw_normal(source, dtype, &drawn, tried);
    if (dtype == TL_FLOAT64) {
      for (size_t i = 0; i < tried; i++) {
        values->f64[kept] = drawn.f64[i];
        kept += __builtin_fabs(drawn.f64[i]) < bound;
      }
    } else {
      for (size_t i = 0; i < tried; i++) {
        values->f32[kept] = drawn.f32[i];
        kept += __builtin_fabsf(drawn.f32[i]) < bound;
      }
    }
  }
}

/* Logarithms of numbers that are uniform in (0, 1]. */
static void draw_logarithms(tl_random_source *source, tl_random_values *values, size_t count) {
  tl_draw_uniform(source, TL_FLOAT64, values, count);
  for (size_t i = 0; i < count; i++) values->f64[i] = 1 - values->f64[i];
  tl_elementwise_unary(TL_PRIMITIVE_LOG, TL_FLOAT64, values, values, count);
}

/* Gives float64. Each round tries a candidate for every place that has none yet. */
static void draw_gamma(const random_job *job, tl_random_source *source, double *out, size_t count) {
  const gamma_terms *terms[BLOCK];
  uint16_t waiting[BLOCK];
  size_t term = source->block * BLOCK % job->term_count;
  for (size_t i = 0; i < count; i++, term = term + 1 < job->term_count ? term + 1 : 0) {
    terms[i] = &job->terms[term];
    waiting[i] = (uint16_t)i;
  }
  tl_random_values normals;
  tl_random_values chances;
  tl_random_values logs;
  for (size_t left = count, tried; left;) {
    tl_draw_normal(source, TL_FLOAT64, &normals, tried = left);
    draw_logarithms(source, &chances, tried);
    for (size_t i = 0; i < tried; i++) {
      double root = 1 + terms[waiting[i]]->c * normals.f64[i];
      out[waiting[i]] = logs.f64[i] = root * root * root;
    }
    tl_elementwise_unary(TL_PRIMITIVE_LOG, TL_FLOAT64, &logs, &logs, tried);
    left = 0;
    for (size_t i = 0; i < tried; i++) {
      uint16_t place = waiting[i];
      double d = terms[place]->d;
      double x = normals.f64[i];
      /* The logarithm of a negative candidate is NaN, which fails. */
      bool accepted = chances.f64[i] < x * x / 2 + d * (1 - out[place] + logs.f64[i]);
      out[place] *= d;
      waiting[left] = place;
      left += !accepted;
    }
  }
  if (!job->boosts) return;
  draw_logarithms(source, &logs, count);
  for (size_t i = 0; i < count; i++) logs.f64[i] *= terms[i]->boost;
  tl_elementwise_unary(TL_PRIMITIVE_EXP, TL_FLOAT64, &logs, &logs, count);
  tl_elementwise_binary(TL_PRIMITIVE_MUL, TL_FLOAT64, out, out, &logs, count);
}

static void draw_blocks(void *context, size_t begin, size_t end, int worker) {
  const random_job *job = context;
  tl_dtype dtype = job->output->dtype;
  tl_random_values values;
  for (size_t block = begin; block < end; block++) {
    size_t count = TL_MIN(job->output->size - block * BLOCK, BLOCK);
    tl_random_source source = tl_random_block(job->source, block);
    switch (job->distribution) {
    case UNIFORM: tl_draw_uniform(&source, dtype, &values, count); break;
    case NORMAL: tl_draw_normal(&source, dtype, &values, count); break;
    case TRUNCATED_NORMAL: draw_truncated(&source, dtype, &values, count); break;
    default: draw_gamma(job, &source, values.f64, count);
    }
    tl_cast((char *)job->output->data + block * BLOCK * tl_width(dtype), dtype, &values,
            job->distribution == GAMMA ? TL_FLOAT64 : tl_wide_dtype(dtype), count);
  }
}

/* Below 1, a number of shape alpha + 1 is drawn, and multiplied by uniform ^ (1 / alpha). */
static tl_code find_gamma_terms(tl_call *call, random_job *job) {
  job->term_count = call->in[1]->size;
  const double *alphas = tl_elements_as(call, call->in[1], TL_FLOAT64);
  gamma_terms *terms = tl_room(call, job->term_count, sizeof *terms);
  TL_TRY_ALLOC(alphas && terms);
  for (size_t i = 0; i < job->term_count; i++) {
    double alpha = alphas[i];
    if (!(alpha > 0 && __builtin_isfinite(alpha)))
      return tl_reject(call, "alpha must be positive and finite, not %g", alpha);
    double d = alpha + (alpha < 1) - 1.0 / 3;
    terms[i] = (gamma_terms){d, 1 / (3 * __builtin_sqrt(d)), alpha < 1 ? 1 / alpha : 0};
    job->boosts |= alpha < 1;
  }
  job->terms = terms;
  return TL_OK;
}

static tl_code random_eval(tl_call *call) {
  random_job job = {call->out[0], tl_random_source_of(call), call->def->variant};
  if (job.distribution == GAMMA) TL_TRY(find_gamma_terms(call, &job));
  tl_parallel_for(call->env->threads, (job.output->size + BLOCK - 1) / BLOCK, 1,
                  (size_t)BLOCK_COST * (job.distribution == GAMMA ? 10 : 1), draw_blocks, &job);
  return TL_OK;
}

#define RANDOM(op_name, distribution)                                                              \
  {.name = (op_name),                                                                              \
   .inputs = {"shape", {TL_T}},                                                                    \
   .outputs = {"output", {TL_U}},                                                                  \
   .attrs = TL_SEED_ATTRS,                                                                         \
   .types = {TL_INDEX_TYPE("T"), {"dtype", TL_FLOATS}},                                            \
   .flags = TL_OP_IMPURE,                                                                          \
   .variant = (distribution),                                                                      \
   .shape_signature = "[?]",                                                                       \
   .shape = random_shape,                                                                          \
   .eval = random_eval}

const tl_op_def tl_random_ops[] = {
    RANDOM("RandomUniform", UNIFORM),
    RANDOM("RandomStandardNormal", NORMAL),
    RANDOM("TruncatedNormal", TRUNCATED_NORMAL),
    {
        .name = "RandomGamma",
        .inputs = {"shape|alpha", {TL_U, TL_T}},
        .outputs = {"output", {TL_T}},
        .attrs = TL_SEED_ATTRS,
        .types = {{"T", TL_FLOATS}, TL_INDEX_TYPE("S")},
        .flags = TL_OP_IMPURE,
        .variant = GAMMA,
        .shape_signature = "[?]",
        .shape = gamma_shape,
        .eval = random_eval,
    },
    {0},
};
