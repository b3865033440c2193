#include "networks/kernels/softmax.h"

#define TL_REAL_BITS 32
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/elementwise/exponential.h"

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

/* exp(x - largest) for float32 rows, writing past them as apply_terms does. No argument is above
 * zero, and at the lower limit the power of two has an exponent field of 0, so it needs none of the
 * general exponential's branches. Results under 2^-126 may become 0. */
static TL_NOINLINE void shifted_exp(float *out, const float *in, const float *largest, size_t rows,
                                    size_t length) {
  static const float limits[] = {-88, 1 / LN_2, ROUNDER + EXPONENT_BIAS, 1};
  enum { DEGREE = TL_COUNT_OF(tl_exp32) };
  reals lowest = held(limits), per_halving = held(limits + 1), rounder = held(limits + 2);
  reals ln2_high = held(tl_ln2_parts32), ln2_low = held(tl_ln2_parts32 + 1);
  reals terms[DEGREE + 1] = {held(limits + 3)};
  TL_UNROLL
  for (int k = 0; k < DEGREE; k++) terms[k + 1] = held(tl_exp32 + k);
  for (; rows; rows--, in += length, out += length) {
    reals shift = held(largest++);
    for (size_t i = 0; i < length; i += REAL_LANES) {
      reals x = at_least((reals)wasm_v128_load(in + i) - shift, lowest);
      reals rounded = madd(x, per_halving, rounder), n = rounded - rounder, y = terms[DEGREE];
      x = nmadd(n, ln2_low, nmadd(n, ln2_high, x));
      TL_UNROLL
      for (int k = DEGREE - 1; k >= 0; k--) y = madd(y, x, terms[k]);
      wasm_v128_store(out + i, (v128_t)(y * (reals)(BITS(rounded) << FRACTION_BITS)));
    }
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
