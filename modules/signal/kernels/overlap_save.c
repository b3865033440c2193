#include "signal/kernels/overlap_save.h"

#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "kernels/tile_helpers.h"
#include "signal/kernels/fft/loops.h"
#include "signal/kernels/samples.h"

/* Rows that the workers share, and rows of their own. */
enum { WEIGHTS, WEIGHT_SPECTRUM, MAGNITUDE_SPECTRUM, SHARED_ROWS };
enum { SAMPLES, RESULTS, SPARE, SPECTRUM, DOUBTFUL, WORKER_ROWS };

/* How often a run of doubtful outputs may be transformed again by itself. */
enum { RETRIES = 6 };

/* No output is off by more than this much of the product of the two norms: 8 roundings. */
static const double ERROR_BOUND = 0x1p-49;
/* Measured on Zen 3: a term of a float32 sum, and a point of a float64 transform in each halving.
 */
static const double TERM_NS = 0.045, POINT_NS = 0.17;

static double transform_ns(uint64_t length) {
  int halvings = 63 - __builtin_clzll(length);
  /* A long transform leaves the cache. */
  return 100 + POINT_NS * (double)length * (halvings + 2 * TL_MAX(halvings - 13, 0));
}

double tl_direct_nanoseconds(const tl_fir *fir) {
  const tl_around *shape = &fir->shape;
  double terms = fmin((double)fir->produced * (double)TL_MIN(fir->taps, shape->length),
                      (double)fir->taps * (double)shape->length);
  return terms * (double)shape->outer * (double)shape->inner * TERM_NS * (1 + fir->wide);
}

void tl_plan_overlap_save(tl_overlap_save *plan) {
  const tl_fir *fir = plan->fir;
  int64_t taps = (int64_t)fir->taps, produced = (int64_t)fir->produced;
  /* In a single block, the padding at one end can wrap around and serve the other. */
  int64_t after = produced + taps - 1 - fir->before - (int64_t)fir->shape.length;
  int64_t single = TL_MAX(produced + taps - 1 - TL_MAX(TL_MIN(fir->before, after), 0), produced);
  double series = (double)fir->shape.outer * (double)fir->shape.inner;
  plan->nanoseconds = INFINITY;
  /* Lengths of 4, 5 and 6 times a power of two. */
  for (int64_t unit = 8, block = 0; block < produced && unit < 1 << 26; unit *= 2) {
    for (int64_t length = 4 * unit; length <= 6 * unit; length += unit) {
      if (length < taps) continue;
      block = length >= single ? produced : length - taps + 1;
      /* A block takes two transforms and about one more in other passes; the weights take four. */
      double transforms = 3 * series * (double)quotient_up(produced, block) + 4;
      double nanoseconds = transforms * transform_ns((uint64_t)length);
      if (nanoseconds >= plan->nanoseconds) continue;
      plan->nanoseconds = nanoseconds;
      plan->block = (size_t)block;
      plan->fft = (tl_fft){.length = (size_t)length, .wide = true, .real = true};
    }
  }
  if (!plan->block) return;
  tl_fft_plan(&plan->fft);
  plan->row_bytes = plan->fft.row_bytes;
  plan->shared_bytes = SHARED_ROWS * plan->row_bytes + plan->fft.table_bytes;
  plan->worker_bytes = WORKER_ROWS * plan->row_bytes + plan->fft.work_bytes;
}

static void *row_at(const tl_overlap_save *plan, char *rows, int index) {
  return rows + (size_t)index * (size_t)plan->row_bytes;
}

static void transform(const tl_overlap_save *plan, char *work, void *out, const void *in,
                      bool inverse) {
  tl_fft fft = plan->fft;
  fft.inverse = inverse;
  tl_fft_row(&fft, row_at(plan, plan->shared, SHARED_ROWS), out, in,
             row_at(plan, work, WORKER_ROWS));
}

/* Leaves the circular correlation of `in` with one of the shared spectra in the spare row. */
static void correlate(const tl_overlap_save *plan, char *work, const double *in, int with) {
  void *spectrum = row_at(plan, work, SPECTRUM);
  transform(plan, work, spectrum, in, false);
  tl_fft_loops_f64.modulate(spectrum, spectrum, row_at(plan, plan->shared, with),
                            plan->fft.length / 2 + 1, 1, false);
  transform(plan, work, row_at(plan, work, SPARE), spectrum, true);
}

static double dot(const double *a, const double *b, size_t count) {
  v128_t sums[4];
  EACH(v, 4) sums[v] = wasm_f64x2_const_splat(0);
  for (; count >= 8; count -= 8, a += 8, b += 8) {
    EACH(v, 4) {
      sums[v] = tl_f64x2_madd(wasm_v128_load(a + 2 * v), wasm_v128_load(b + 2 * v), sums[v]);
    }
  }
  v128_t pair = wasm_f64x2_add(wasm_f64x2_add(sums[0], sums[1]), wasm_f64x2_add(sums[2], sums[3]));
  double sum = wasm_f64x2_extract_lane(pair, 0) + wasm_f64x2_extract_lane(pair, 1);
  while (count--) sum += *a++ * *b++;
  return sum;
}

/* NaN where the squares leave the range of float64, which makes every output doubtful. */
static double norm_of(const double *values, size_t count) {
  double squares = dot(values, values, count);
  return squares > 1e-280 && squares < 1e280 ? sqrt(squares) : NAN;
}

/* Outputs or samples [begin, end) of a block. Output j reads the samples from j on. */
typedef struct run {
  size_t begin;
  size_t end;
} run;

static size_t samples_end(const tl_overlap_save *plan, run outputs) {
  return TL_MIN(outputs.end + plan->fir->taps - 1, plan->fft.length);
}

/* The sum of the magnitudes of an output's terms, from which on the transform's error is no worse
 * than a direct sum's may be, as a share of the product of the norms. */
static double trusted_share(const tl_fir *fir) {
  return fir->wide ? fmin(0x1p-14, 4 / (double)fir->taps) : 0x1p-23;
}

/* Sums each window from its first sample that is not zero to its last. */
static void sum_directly(const tl_overlap_save *plan, char *work, run outputs) {
  const double *samples = row_at(plan, work, SAMPLES);
  const double *weights = row_at(plan, plan->shared, WEIGHTS);
  double *results = row_at(plan, work, RESULTS);
  size_t first = outputs.begin, last = first, seen = first;
  for (size_t j = outputs.begin; j < outputs.end; j++) {
    size_t end = samples_end(plan, (run){j, j + 1}), scanned = end;
    while (scanned > seen && samples[scanned - 1] == 0) scanned--;
    if (scanned > seen) last = scanned;
    seen = end;
    first = TL_MAX(first, j);
    while (first < last && samples[first] == 0) first++;
    results[j] = first < last ? dot(samples + first, weights + (first - j), last - first) : 0;
  }
}

/* With whole weights, a window of whole samples has a whole sum. If the error is too large for
 * rounding to find that, it is doubtful unless it is beyond what float64 holds exactly. */
static void settle_whole(const tl_overlap_save *plan, char *work, run outputs, double error) {
  const double *samples = row_at(plan, work, SAMPLES);
  double *results = row_at(plan, work, RESULTS);
  bool *doubtful = row_at(plan, work, DOUBTFUL);
  size_t taps = plan->fir->taps, whole = 0;
  for (size_t i = outputs.begin; i < outputs.end + taps - 1; i++) {
    whole = i >= plan->fft.length || samples[i] == rint(samples[i]) ? whole + 1 : 0;
    if (whole < taps) continue;
    size_t j = i + 1 - taps;
    results[j] = rint(results[j]) + 0.0;
    if (error < 0.25) {
      doubtful[j] = false;
    } else if (plan->fir->wide) {
      doubtful[j] |= fabs(results[j]) < 0x1p53;
    }
  }
}

/* Transforms just the samples that the outputs read, and marks the results that are doubtful. */
static void estimate(const tl_overlap_save *plan, char *work, run outputs, bool first_try) {
  size_t length = plan->fft.length, end = samples_end(plan, outputs);
  const double *samples = row_at(plan, work, SAMPLES);
  double *spare = row_at(plan, work, SPARE), *results = row_at(plan, work, RESULTS);
  bool *doubtful = row_at(plan, work, DOUBTFUL);
  if (!first_try) {
    memset(spare, 0, length * sizeof *spare);
    memcpy(spare + outputs.begin, samples + outputs.begin, (end - outputs.begin) * sizeof *spare);
  }
  correlate(plan, work, first_try ? samples : spare, WEIGHT_SPECTRUM);
  double scale = norm_of(samples + outputs.begin, end - outputs.begin) * plan->norm;
  double trusted = scale * trusted_share(plan->fir);
  size_t doubts = 0;
  for (size_t j = outputs.begin; j < outputs.end; j++) {
    results[j] = spare[j];
    doubts += doubtful[j] = !(fabs(spare[j]) >= trusted);
  }
  /* A small result may come of large terms that cancel, which their magnitudes show. */
  double direct_ns = 4 * TERM_NS * (double)doubts * (double)plan->fir->taps;
  if (direct_ns > 2 * transform_ns(length) && !isnan(scale)) {
    for (size_t i = 0; i < length; i++) {
      spare[i] = i >= outputs.begin && i < end ? fabs(samples[i]) : 0;
    }
    correlate(plan, work, spare, MAGNITUDE_SPECTRUM);
    for (size_t j = outputs.begin; j < outputs.end; j++) doubtful[j] &= spare[j] < trusted;
  }
  if (plan->whole) settle_whole(plan, work, outputs, scale * ERROR_BOUND);
}

/* A long run of doubtful outputs is tried again alone, without the samples that swamped it. */
static void solve(const tl_overlap_save *plan, char *work, run outputs, int retries) {
  const bool *doubtful = row_at(plan, work, DOUBTFUL);
  estimate(plan, work, outputs, retries == RETRIES);
  for (run next = {0, outputs.begin}; next.end < outputs.end;) {
    const bool *found = memchr(doubtful + next.end, true, outputs.end - next.end);
    if (!found) return;
    next.begin = next.end = (size_t)(found - doubtful);
    while (next.end < outputs.end && doubtful[next.end]) next.end++;
    size_t count = next.end - next.begin;
    double direct_ns = 4 * TERM_NS * (double)count * (double)plan->fir->taps;
    if (retries && count < outputs.end - outputs.begin &&
        direct_ns > 8 * transform_ns(plan->fft.length)) {
      solve(plan, work, next, retries - 1);
    } else {
      sum_directly(plan, work, next);
    }
  }
}

/* Where a block's samples lie in a series: those `present` start at `first`. */
typedef struct source {
  const char *first;
  run present;
} source;

static source load_block(const tl_overlap_save *plan, double *samples, const char *series,
                         run outputs) {
  const tl_fir *fir = plan->fir;
  size_t inner = fir->shape.inner;
  int64_t start = (int64_t)outputs.begin - fir->before;
  int64_t read = (int64_t)samples_end(plan, (run){0, outputs.end - outputs.begin});
  size_t begin = (size_t)clamp_index(-start, 0, read);
  size_t end = (size_t)clamp_index((int64_t)fir->shape.length - start, 0, read);
  size_t skipped = begin < end ? (size_t)(start + (int64_t)begin) : 0;
  const char *first = series + skipped * inner * sample_bytes(fir->wide);
  memset(samples, 0, begin * sizeof *samples);
  memset(samples + end, 0, (plan->fft.length - end) * sizeof *samples);
  if (inner == 1) {
    tl_cast(samples + begin, TL_FLOAT64, first, fir->wide ? TL_FLOAT64 : TL_FLOAT32, end - begin);
  } else {
    for (size_t i = begin; i < end; i++) {
      samples[i] = load_sample(fir->wide, first, (i - begin) * inner);
    }
  }
  return (source){first, {begin, end}};
}

/* Adds the terms of the samples that are not finite, which the transform took for zeros. */
static void add_unbounded(const tl_overlap_save *plan, double *results, size_t count, source from) {
  const tl_fir *fir = plan->fir;
  const double *weights = row_at(plan, plan->shared, WEIGHTS);
  size_t spoilt = 0;
  for (size_t i = from.present.begin; i < from.present.end; i++) {
    double sample = load_sample(fir->wide, from.first, (i - from.present.begin) * fir->shape.inner);
    if (isfinite(sample)) continue;
    size_t j = TL_MAX(i + 1, spoilt + fir->taps) - fir->taps;
    for (; j <= i && j < count; j++) results[j] += weights[i - j] * sample;
    if (isnan(sample)) spoilt = j;
  }
}

static void filter_block(const tl_overlap_save *plan, char *work, const char *series, char *out,
                         run outputs) {
  const tl_fir *fir = plan->fir;
  size_t count = outputs.end - outputs.begin, length = plan->fft.length, inner = fir->shape.inner;
  double *samples = row_at(plan, work, SAMPLES), *results = row_at(plan, work, RESULTS);
  source from = load_block(plan, samples, series, outputs);
  bool bounded = isfinite(dot(samples, samples, length));
  for (size_t i = 0; !bounded && i < length; i++) {
    if (!isfinite(samples[i])) samples[i] = 0;
  }
  solve(plan, work, (run){0, count}, RETRIES);
  if (!bounded) add_unbounded(plan, results, count, from);
  if (inner == 1) {
    tl_cast(out, fir->wide ? TL_FLOAT64 : TL_FLOAT32, results, TL_FLOAT64, count);
  } else {
    for (size_t j = 0; j < count; j++) store_sample(fir->wide, out, j * inner, results[j]);
  }
}

/* Series that lie side by side take their turns at one block, while it is in the cache. */
static void filter_blocks(void *job, size_t begin, size_t end, int worker) {
  const tl_overlap_save *plan = job;
  const tl_fir *fir = plan->fir;
  size_t inner = fir->shape.inner, width = sample_bytes(fir->wide);
  size_t blocks = divide_up(fir->produced, plan->block);
  for (size_t item = begin; item < end; item++) {
    size_t i = item % inner, outer = item / inner / blocks;
    size_t first = item / inner % blocks * plan->block;
    filter_block(plan, plan->work + (size_t)worker * (size_t)plan->worker_bytes,
                 fir->in + (outer * fir->shape.length * inner + i) * width,
                 fir->out + ((outer * fir->produced + first) * inner + i) * width,
                 (run){first, TL_MIN(first + plan->block, fir->produced)});
  }
}

void tl_run_overlap_save(tl_threads *threads, tl_overlap_save *plan) {
  const tl_fir *fir = plan->fir;
  size_t length = plan->fft.length;
  double *weights = row_at(plan, plan->shared, WEIGHTS);
  double *magnitudes = row_at(plan, plan->work, SPARE);
  tl_fft_fill_tables(&plan->fft, row_at(plan, plan->shared, SHARED_ROWS), plan->work);
  plan->whole = true;
  for (size_t i = 0; i < length; i++) {
    weights[i] = i < fir->taps ? load_sample(fir->wide, fir->phases->rows, i) : 0;
    magnitudes[i] = fabs(weights[i]);
    plan->whole &= weights[i] == rint(weights[i]);
  }
  plan->norm = norm_of(weights, fir->taps);
  transform(plan, plan->work, row_at(plan, plan->shared, WEIGHT_SPECTRUM), weights, false);
  transform(plan, plan->work, row_at(plan, plan->shared, MAGNITUDE_SPECTRUM), magnitudes, false);
  size_t items = fir->shape.outer * divide_up(fir->produced, plan->block) * fir->shape.inner;
  tl_parallel_for(threads, items, 1, (size_t)fmin(30 * transform_ns(length), INT32_MAX),
                  filter_blocks, plan);
}
