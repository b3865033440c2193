#include "signal/kernels/overlap_save.h"

#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "kernels/tile_helpers.h"
#include "signal/kernels/samples.h"

/* Its working space would be more than all of memory. */
enum { LONGEST_TRANSFORM = 1 << 25 };

double tl_direct_nanoseconds(const tl_fir *fir) {
  const tl_around *shape = &fir->shape;
  double terms = (double)TL_MIN(fir->produced, shape->length) * (double)fir->taps;
  terms = fmin(terms, (double)fir->produced * (double)shape->length);
  return terms * (double)shape->outer * (double)shape->inner * TL_TERM_NS * (1 + fir->wide);
}

void tl_plan_overlap_save(tl_overlap_save *plan) {
  const tl_fir *fir = plan->fir;
  int64_t taps = (int64_t)fir->taps, produced = (int64_t)fir->produced;
  /* In a single block, the padding at one end can wrap around and serve the other. */
  int64_t after = produced + taps - 1 - fir->before - (int64_t)fir->shape.length;
  int64_t single = produced + taps - 1 - tl_clamp(TL_MIN(fir->before, after), 0, taps - 1);
  double series = (double)fir->shape.outer * (double)fir->shape.inner;
  plan->nanoseconds = INFINITY;
  for (int64_t length = taps, block = 0; block < produced && length < LONGEST_TRANSFORM; length++) {
    tl_fft fft = tl_quick_transform((size_t)length);
    length = (int64_t)fft.length;
    block = length >= single ? produced : length - taps + 1;
    /* A block takes two transforms and about one more in other passes; the weights take two. */
    double transforms = 3 * series * (double)quotient_up(produced, block) + 2;
    double nanoseconds = transforms * tl_transform_ns(fft.length);
    if (nanoseconds >= plan->nanoseconds) continue;
    plan->nanoseconds = nanoseconds;
    plan->block = (size_t)block;
    plan->sums = (tl_guarded_fft){fft, fir->taps, !fir->wide};
  }
}

static tl_dtype dtype_of(const tl_fir *fir) { return fir->wide ? TL_FLOAT64 : TL_FLOAT32; }

/* Samples [begin, end) of a block are a series' own from `first` on. The others are zeros. */
typedef struct source {
  const char *first;
  size_t begin;
  size_t end;
} source;

static source load_block(const tl_overlap_save *plan, double *samples, const char *series,
                         size_t first_output, size_t count) {
  const tl_fir *fir = plan->fir;
  size_t inner = fir->shape.inner, length = plan->sums.fft.length;
  int64_t start = (int64_t)first_output - fir->before;
  int64_t read = (int64_t)TL_MIN(count + fir->taps - 1, length);
  size_t begin = (size_t)tl_clamp(-start, 0, read);
  size_t end = (size_t)tl_clamp((int64_t)fir->shape.length - start, 0, read);
  size_t skipped = begin < end ? (size_t)(start + (int64_t)begin) : 0;
  const char *first = series + skipped * inner * sample_bytes(fir->wide);
  memset(samples, 0, begin * sizeof *samples);
  memset(samples + end, 0, (length - end) * sizeof *samples);
  if (inner == 1) {
    tl_cast(samples + begin, TL_FLOAT64, first, dtype_of(fir), end - begin);
  } else {
    for (size_t i = begin; i < end; i++) {
      samples[i] = tl_load_real(fir->wide, first, (i - begin) * inner);
    }
  }
  return (source){first, begin, end};
}

/* Adds the terms of the samples that are not finite, which the transform took for zeros. */
static void add_unbounded(const tl_fir *fir, double *results, size_t count, source from) {
  size_t spoilt = 0;
  for (size_t i = from.begin; i < from.end; i++) {
    double sample = tl_load_real(fir->wide, from.first, (i - from.begin) * fir->shape.inner);
    if (isfinite(sample)) continue;
    size_t j = TL_MAX(i + 1, spoilt + fir->taps) - fir->taps;
    for (; j <= i && j < count; j++) {
      results[j] += tl_load_real(fir->wide, fir->phases->rows, i - j) * sample;
    }
    if (isnan(sample)) spoilt = j;
  }
}

static void filter_block(const tl_overlap_save *plan, char *work, const char *series, char *out,
                         size_t first_output) {
  const tl_fir *fir = plan->fir;
  size_t count = TL_MIN(plan->block, fir->produced - first_output);
  size_t length = plan->sums.fft.length, inner = fir->shape.inner;
  double *samples = (double *)work;
  source from = load_block(plan, samples, series, first_output, count);
  bool bounded = isfinite(tl_dot_f64(samples, samples, length));
  for (size_t i = 0; !bounded && i < length; i++) {
    if (!isfinite(samples[i])) samples[i] = 0;
  }
  double *results = tl_guarded_sums(&plan->sums, work, count);
  if (!bounded) add_unbounded(fir, results, count, from);
  if (inner == 1) {
    tl_cast(out, dtype_of(fir), results, TL_FLOAT64, count);
  } else {
    for (size_t j = 0; j < count; j++) tl_store_real(fir->wide, out, j * inner, results[j]);
  }
}

/* Series that lie side by side take their turns at one block, while it is in the cache. */
static void filter_blocks(void *job, size_t begin, size_t end, int worker) {
  const tl_overlap_save *plan = job;
  const tl_fir *fir = plan->fir;
  size_t inner = fir->shape.inner, width = sample_bytes(fir->wide);
  size_t blocks = divide_up(fir->produced, plan->block);
  char *work = plan->work + (size_t)worker * (size_t)tl_guarded_work_bytes(&plan->sums);
  for (size_t item = begin; item < end; item++) {
    size_t i = item % inner, outer = item / inner / blocks;
    size_t first = item / inner % blocks * plan->block;
    filter_block(plan, work, fir->in + (outer * fir->shape.length * inner + i) * width,
                 fir->out + ((outer * fir->produced + first) * inner + i) * width, first);
  }
}

void tl_run_overlap_save(tl_threads *threads, tl_overlap_save *plan) {
  const tl_fir *fir = plan->fir;
  tl_cast(plan->sums.shared, TL_FLOAT64, fir->phases->rows, dtype_of(fir), fir->taps);
  tl_guarded_prepare(&plan->sums, plan->work);
  size_t items = fir->shape.outer * divide_up(fir->produced, plan->block) * fir->shape.inner;
  double cost = fmin(30 * tl_transform_ns(plan->sums.fft.length), INT32_MAX);
  tl_parallel_for(threads, items, 1, (size_t)cost, filter_blocks, plan);
}
