#include "networks/kernels/softmax.h"

#define TL_REAL_BITS 32
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/elementwise/exponential.h"
#include "kernels/tile_helpers.h"

/* Rows go through all the passes in blocks that stay in the first cache. */
enum { BLOCK_ELEMENTS = 2048, MOST_ROWS = 256 };
/* Up to this many bytes, a row is too short to pay for the call of a primitive. */
enum { SHORT_ROW = 256 };

static TL_NOINLINE size_t block_rows(const tl_softmax_job *job) {
  return TL_MIN(TL_MAX(BLOCK_ELEMENTS / job->length, (size_t)4), (size_t)MOST_ROWS) & ~(size_t)3;
}

uint64_t tl_softmax_workspace(const tl_softmax_job *job) {
  return (uint64_t)TL_MIN(block_rows(job), job->rows) * job->length * tl_width(job->dtype) + 64;
}

static TL_NOINLINE void reduce_rows(const tl_softmax_job *job, unsigned how, void *out,
                                    const void *in, size_t rows) {
  tl_reduce(NULL,
            &(tl_reduce_pass){
                tl_reducer_for(how, job->dtype), {rows, job->length, 1}, 1, in, out, job->dtype});
}

/* Each row less its own term, or times it. A short row's last vector runs into the next row, which
 * then overwrites it, so `out` must be apart from `in`. */
static TL_NOINLINE void apply_terms(const tl_softmax_job *job, tl_primitive primitive, char *out,
                                    const char *in, const void *all_terms, size_t rows) {
  const char *terms = all_terms;
  size_t width = tl_width(job->dtype), bytes = job->length * width;
  for (; rows; rows--, in += bytes, out += bytes, terms += width) {
    if (bytes > SHORT_ROW || (rows - 1) * bytes < 16) {
      tl_elementwise_scalar(primitive, job->dtype, out, in, terms, job->length);
      continue;
    }
    v128_t term = width == 4 ? wasm_v128_load32_splat(terms) : wasm_v128_load64_splat(terms);
    for (size_t at = 0; at < bytes; at += 16) {
      v128_t x = wasm_v128_load(in + at);
      if (width == 4) {
        x = primitive == TL_PRIMITIVE_SUB ? wasm_f32x4_sub(x, term) : wasm_f32x4_mul(x, term);
      } else {
        x = primitive == TL_PRIMITIVE_SUB ? wasm_f64x2_sub(x, term) : wasm_f64x2_mul(x, term);
      }
      wasm_v128_store(out + at, x);
    }
  }
}

/* A volatile read stays in a register, where the engine would rebuild a constant at each use. */
TL_INLINE reals held(const volatile float *value) { return SPLAT(*value); }

enum { DEGREE = TL_COUNT_OF(tl_exp32), AT_ONCE = 4 };

typedef struct exp_constants {
  reals lowest, per_halving, rounder, ln2_high, ln2_low;
  reals terms[DEGREE + 1];
} exp_constants;

/* exp(x - shift) of `count` vectors. They take each step together, since the steps of one wait for
 * each other. No argument is above zero, and at the lower limit the power of two has an exponent
 * field of 0, so it needs none of the general exponential's branches. */
TL_INLINE void exp_vectors(size_t count, float *out, const float *in, reals shift,
                           const exp_constants *c) {
  reals x[AT_ONCE], rounded[AT_ONCE];
  v128_t y[AT_ONCE];
  EACH(v, count) x[v] = at_least((reals)wasm_v128_load(in + v * REAL_LANES) - shift, c->lowest);
  EACH(v, count) rounded[v] = madd(x[v], c->per_halving, c->rounder);
  EACH(v, count) {
    reals n = rounded[v] - c->rounder;
    x[v] = (reals)in_order((v128_t)nmadd(n, c->ln2_low, nmadd(n, c->ln2_high, x[v])));
    y[v] = (v128_t)c->terms[DEGREE];
  }
  EACH(k, DEGREE) {
    EACH(v, count) y[v] = in_order((v128_t)madd((reals)y[v], x[v], c->terms[DEGREE - 1 - k]));
  }
  EACH(v, count) y[v] = (v128_t)((reals)y[v] * (reals)(BITS(rounded[v]) << FRACTION_BITS));
  store_vectors(out, y, count);
}

/* exp(x - largest) for float32 rows, writing past them as apply_terms does. Results under 2^-126
 * may become 0. */
static TL_NOINLINE void shifted_exp(float *out, const float *in, const float *largest, size_t rows,
                                    size_t length) {
  static const float limits[] = {-88, 1 / LN_2, ROUNDER + EXPONENT_BIAS, 1};
  exp_constants c = {held(limits),         held(limits + 1),         held(limits + 2),
                     held(tl_ln2_parts32), held(tl_ln2_parts32 + 1), {held(limits + 3)}};
  EACH(k, DEGREE) c.terms[k + 1] = held(tl_exp32 + k);
  enum { STEP = AT_ONCE * REAL_LANES };
  for (; rows; rows--, in += length, out += length) {
    reals shift = held(largest++);
    size_t i = 0;
    for (; i + STEP <= length; i += STEP) exp_vectors(AT_ONCE, out + i, in + i, shift, &c);
    for (; i < length; i += REAL_LANES) exp_vectors(1, out + i, in + i, shift, &c);
  }
}

static void softmax_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_softmax_job *job = shared;
  bool logs = job->logarithms;
  size_t bytes = job->length * tl_width(job->dtype);
  char *shifted = job->workspace + (size_t)worker * (size_t)tl_softmax_workspace(job);
  union {
    float narrow[MOST_ROWS];
    double wide[MOST_ROWS + 2];
  } terms;
  for (size_t block = block_rows(job), rows; begin < end; begin += rows) {
    const char *in = (const char *)job->in + begin * bytes;
    char *out = (char *)job->out + begin * bytes, *weights = logs ? out : shifted;
    rows = TL_MIN(block, end - begin);
    reduce_rows(job, TL_REDUCE_MAX, &terms, in, rows);
    if (job->dtype == TL_FLOAT32 && !logs) {
      shifted_exp((float *)shifted, (const float *)in, terms.narrow, rows, job->length);
    } else {
      apply_terms(job, TL_PRIMITIVE_SUB, shifted, in, &terms, rows);
      tl_elementwise_unary(TL_PRIMITIVE_EXP, job->dtype, weights, shifted, rows * job->length);
    }
    reduce_rows(job, TL_REDUCE_SUM, &terms, weights, rows);
    if (logs) tl_elementwise_unary(TL_PRIMITIVE_LOG, job->dtype, &terms, &terms, rows);
    for (size_t r = 0; !logs && r < rows; r++) {
      if (job->dtype == TL_FLOAT32) {
        terms.narrow[r] = 1 / terms.narrow[r];
      } else {
        terms.wide[r] = 1 / terms.wide[r];
      }
    }
    apply_terms(job, logs ? TL_PRIMITIVE_SUB : TL_PRIMITIVE_MUL, out, shifted, &terms, rows);
  }
}

void tl_softmax(tl_threads *threads, tl_softmax_job *job) {
  tl_parallel_for(threads, job->rows, block_rows(job), TL_MIN(job->length, (size_t)1 << 24) * 5,
                  softmax_task, job);
}
