#include "signal/kernels/guarded_fft.h"

#include <math.h>
#include <string.h>

#include "kernels/tile_helpers.h"
#include "signal/kernels/fft/loops.h"

/* Rows that the workers share, and rows of their own. The tables take two, and the transform's
 * working space follows. */
enum { WEIGHTS, SHARED_SPECTRUM, SHARED_TABLES, SHARED_ROWS = SHARED_TABLES + 2 };
enum { SAMPLES, RESULTS, ESTIMATES, SPARE, SPECTRUM, OWN_SPECTRUM, DOUBTFUL, OWN_TABLES };
enum { OWN_ROWS = OWN_TABLES + 2 };

/* No estimate is off by more than this much of the product of the two norms: 8 roundings. */
static const double ERROR_BOUND = 0x1p-49;

/* Lengths of 4, 5 and 6 times a power of two. */
tl_fft tl_quick_transform(size_t least) {
  size_t unit = 8;
  while (6 * unit < least) unit *= 2;
  tl_fft fft = {.length = TL_MAX(divide_up(least, unit), 4) * unit, .wide = true, .real = true};
  tl_fft_plan(&fft);
  return fft;
}

/* Measured on Zen 3. A long transform leaves the cache. */
double tl_transform_ns(size_t length) {
  int halvings = 63 - __builtin_clzll(length);
  return 100 + 0.17 * (double)length * (halvings + 2 * TL_MAX(halvings - 13, 0));
}

uint64_t tl_guarded_shared_bytes(const tl_guarded_fft *job) {
  return (uint64_t)SHARED_ROWS * job->fft.row_bytes;
}

uint64_t tl_guarded_work_bytes(const tl_guarded_fft *job) {
  return (uint64_t)OWN_ROWS * job->fft.row_bytes + job->fft.work_bytes;
}

double tl_dot_f64(const double *a, const double *b, size_t count) {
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
  double squares = tl_dot_f64(values, values, count);
  return squares > 1e-280 && squares < 1e280 ? sqrt(squares) : NAN;
}

typedef struct range {
  size_t begin;
  size_t end;
} range;

static size_t size_of(range r) { return r.end > r.begin ? r.end - r.begin : 0; }

/* The terms of some outputs that come from some of the taps, and the transform for them. */
typedef struct part {
  const tl_guarded_fft *job;
  char *work;
  range outputs;
  range taps;
  tl_fft fft;
  const void *tables;
} part;

static void *shared_row(const tl_guarded_fft *job, size_t index) {
  return job->shared + index * job->fft.row_bytes;
}

static void *own_row(const part *p, size_t index) {
  return p->work + index * p->job->fft.row_bytes;
}

static range samples_read(const part *p) {
  return (range){p->outputs.begin + p->taps.begin,
                 TL_MIN(p->outputs.end + p->taps.end - 1, p->job->fft.length)};
}

static void transform(const part *p, void *out, const void *in, bool inverse) {
  tl_fft fft = p->fft;
  fft.inverse = inverse;
  tl_fft_row(&fft, p->tables, out, in, own_row(p, OWN_ROWS));
}

/* The spectrum of some values or their magnitudes, followed by zeros. */
static void transform_range(const part *p, void *out, const double *row, range r, bool magnitudes) {
  double *padded = own_row(p, SPARE);
  size_t count = size_of(r);
  for (size_t i = 0; i < count; i++) {
    padded[i] = magnitudes ? fabs(row[r.begin + i]) : row[r.begin + i];
  }
  memset(padded + count, 0, (p->fft.length - count) * sizeof *padded);
  transform(p, out, padded, false);
}

/* From the spectrum of the samples, in its row, and that of the weights. */
static void finish_sums(const part *p, double *out, const void *weights) {
  void *spectrum = own_row(p, SPECTRUM);
  tl_fft_loops_f64.modulate(spectrum, spectrum, weights, p->fft.length / 2 + 1, 1, false);
  transform(p, out, spectrum, true);
}

static void transform_sums(const part *p, double *out, bool magnitudes) {
  transform_range(p, own_row(p, OWN_SPECTRUM), shared_row(p->job, WEIGHTS), p->taps, magnitudes);
  transform_range(p, own_row(p, SPECTRUM), own_row(p, SAMPLES), samples_read(p), magnitudes);
  finish_sums(p, out, own_row(p, OWN_SPECTRUM));
}

/* Whether direct sums of that many terms take less time than that many transforms. */
static bool is_quicker_directly(size_t outputs, size_t taps, size_t length, int transforms) {
  return 4 * TL_TERM_NS * (double)outputs * (double)taps < transforms * tl_transform_ns(length);
}

/* Of the terms whose samples are `within` that range. */
static double sum_directly(const part *p, size_t output, range within) {
  range read = {TL_MAX(output + p->taps.begin, within.begin),
                TL_MIN(output + p->taps.end, within.end)};
  if (!size_of(read)) return 0;
  const double *samples = own_row(p, SAMPLES), *weights = shared_row(p->job, WEIGHTS);
  return tl_dot_f64(samples + read.begin, weights + (read.begin - output), size_of(read));
}

/* A window of zeros gives zero. With whole weights, one of whole samples has a whole sum; if the
 * error is too large for rounding to find that, it is doubtful unless float64 could not hold it. */
static size_t settle_exact(const part *p, double *estimates, double error) {
  const double *samples = own_row(p, SAMPLES);
  bool *doubtful = own_row(p, DOUBTFUL);
  range read = samples_read(p);
  size_t taps = size_of(p->taps), zeros = 0, wholes = 0, doubts = 0;
  for (size_t i = 0; i < size_of(p->outputs) + taps - 1; i++) {
    double sample = i < size_of(read) ? samples[read.begin + i] : 0;
    zeros = sample == 0 ? zeros + 1 : 0;
    wholes = p->job->whole && sample == rint(sample) ? wholes + 1 : 0;
    if (i + 1 < taps) continue;
    size_t j = i + 1 - taps;
    if (zeros >= taps) {
      estimates[j] = 0;
      doubtful[j] = false;
    } else if (wholes >= taps) {
      estimates[j] = rint(estimates[j]) + 0.0;
      bool must_be_exact = !p->job->for_float32 && fabs(estimates[j]) < 0x1p53;
      doubtful[j] = !(error < 0.25) && (doubtful[j] || must_be_exact);
    }
    doubts += doubtful[j];
  }
  return doubts;
}

static double least_magnitude(const double *row, range r) {
  double least = INFINITY;
  for (size_t i = r.begin; i < r.end; i++) {
    if (row[i] != 0 && fabs(row[i]) < least) least = fabs(row[i]);
  }
  return least;
}

/* Marks the estimates that are doubtful, and counts them. `scale` is the product of the norms. */
static size_t judge(const part *p, double *estimates, double scale) {
  const tl_guarded_fft *job = p->job;
  size_t count = size_of(p->outputs), taps = size_of(p->taps), doubts = 0;
  bool *doubtful = own_row(p, DOUBTFUL);
  /* From this sum of the terms' magnitudes on, the error is no worse than a direct sum's may be. */
  double trusted = scale * (job->for_float32 ? 0x1p-23 : fmin(0x1p-14, 4 / (double)taps));
  double error = scale * ERROR_BOUND;
  for (size_t j = 0; j < count; j++) doubts += doubtful[j] = !(fabs(estimates[j]) >= trusted);
  bool settles = job->whole || !is_quicker_directly(doubts, taps, p->fft.length, 1);
  if (settles) doubts = settle_exact(p, estimates, error);
  if (isnan(scale) || is_quicker_directly(doubts, taps, p->fft.length, 4)) return doubts;
  /* A small sum may come of large terms that cancel, or of none but zeros. */
  double *sizes = own_row(p, SPARE);
  transform_sums(p, sizes, true);
  double least_term = least_magnitude(own_row(p, SAMPLES), samples_read(p)) *
                      least_magnitude(shared_row(job, WEIGHTS), p->taps);
  if (job->whole && !job->for_float32) trusted = fmax(trusted, error < 0.25 ? 0 : 0x1p53);
  doubts = 0;
  for (size_t j = 0; j < count; j++) {
    bool is_zero = sizes[j] + error < least_term;
    if (is_zero) estimates[j] = 0;
    doubts += doubtful[j] = doubtful[j] && !is_zero && sizes[j] < trusted;
  }
  return doubts;
}

/* Mends the estimates if few are doubtful. Or else it zeroes them from the first to the last that
 * is in each half, and gives those two ranges of outputs. */
static void mend(const part *p, double *estimates, double weights_norm, range left[2]) {
  const bool *doubtful = own_row(p, DOUBTFUL);
  range read = samples_read(p);
  size_t count = size_of(p->outputs), first = p->outputs.begin;
  double samples_norm = norm_of((const double *)own_row(p, SAMPLES) + read.begin, size_of(read));
  size_t doubts = judge(p, estimates, samples_norm * weights_norm);
  left[0] = left[1] = (range){0};
  if (is_quicker_directly(doubts, size_of(p->taps), p->fft.length, 8)) {
    for (const bool *next = doubtful; doubts--; next++) {
      next = memchr(next, true, count - (size_t)(next - doubtful));
      estimates[next - doubtful] = sum_directly(p, first + (size_t)(next - doubtful), read);
    }
    return;
  }
  for (size_t half = 0; half < 2; half++) {
    range r = {half * count / 2, (half + 1) * count / 2};
    while (r.begin < r.end && !doubtful[r.begin]) r.begin++;
    while (r.begin < r.end && !doubtful[r.end - 1]) r.end--;
    memset(estimates + r.begin, 0, size_of(r) * sizeof *estimates);
    left[half] = (range){first + r.begin, first + r.end};
  }
}

static range without_zero_ends(const double *row, range r) {
  while (r.begin < r.end && row[r.begin] == 0) r.begin++;
  while (r.begin < r.end && row[r.end - 1] == 0) r.end--;
  return r;
}

/* Narrows the part to where weights that are not zero meet such samples, and gives those samples.
 */
static range trim(part *p) {
  range outputs = p->outputs;
  range taps = p->taps = without_zero_ends(shared_row(p->job, WEIGHTS), p->taps);
  if (!size_of(taps)) return taps;
  range r = without_zero_ends(own_row(p, SAMPLES), samples_read(p));
  if (!size_of(r)) return r;
  p->taps = (range){TL_MAX(taps.begin + outputs.end, r.begin + 1) - outputs.end,
                    TL_MIN(taps.end, r.end - outputs.begin)};
  p->outputs = (range){TL_MAX(outputs.begin + taps.end, r.begin + 1) - taps.end,
                       TL_MIN(outputs.end, r.end - taps.begin)};
  return r;
}

static void add_left(const part *whole, const range left[2]);

/* Adds the part's terms to the results. */
static void add_part(part p) {
  double *results = own_row(&p, RESULTS), *estimates = own_row(&p, ESTIMATES);
  range nonzero = trim(&p), left[2];
  if (!size_of(nonzero)) return;
  size_t count = size_of(p.outputs), taps = size_of(p.taps);
  if (is_quicker_directly(count, TL_MIN(taps, size_of(nonzero)), count + taps, 12)) {
    for (size_t j = p.outputs.begin; j < p.outputs.end; j++) {
      results[j] += sum_directly(&p, j, nonzero);
    }
    return;
  }
  p.fft = tl_quick_transform(count + taps - 1);
  p.tables = own_row(&p, OWN_TABLES);
  tl_fft_fill_tables(&p.fft, own_row(&p, OWN_TABLES), own_row(&p, OWN_ROWS));
  transform_sums(&p, estimates, false);
  mend(&p, estimates, norm_of((double *)shared_row(p.job, WEIGHTS) + p.taps.begin, taps), left);
  for (size_t j = 0; j < count; j++) results[p.outputs.begin + j] += estimates[j];
  add_left(&p, left);
}

/* Taps are halved too where they outnumber the outputs, so no part outgrows the first transform. */
static void add_left(const part *whole, const range left[2]) {
  range taps = whole->taps;
  for (int half = 0; half < 2; half++) {
    if (!size_of(left[half])) continue;
    size_t cut = size_of(taps) > size_of(left[half]) ? taps.begin + size_of(taps) / 2 : taps.end;
    add_part((part){whole->job, whole->work, left[half], {taps.begin, cut}});
    if (cut < taps.end) add_part((part){whole->job, whole->work, left[half], {cut, taps.end}});
  }
}

static part whole_of(const tl_guarded_fft *job, char *work, size_t count) {
  return (part){job, work, {0, count}, {0, job->taps}, job->fft, shared_row(job, SHARED_TABLES)};
}

void tl_guarded_prepare(tl_guarded_fft *job, char *work) {
  part p = whole_of(job, work, 0);
  const double *weights = shared_row(job, WEIGHTS);
  job->norm = norm_of(weights, job->taps);
  job->whole = true;
  for (size_t k = 0; k < job->taps && job->whole; k++) job->whole = weights[k] == rint(weights[k]);
  tl_fft_fill_tables(&job->fft, shared_row(job, SHARED_TABLES), own_row(&p, OWN_ROWS));
  transform_range(&p, shared_row(job, SHARED_SPECTRUM), weights, p.taps, false);
}

double *tl_guarded_sums(const tl_guarded_fft *job, char *work, size_t count) {
  part p = whole_of(job, work, count);
  double *results = own_row(&p, RESULTS);
  range left[2];
  transform(&p, own_row(&p, SPECTRUM), own_row(&p, SAMPLES), false);
  finish_sums(&p, results, shared_row(job, SHARED_SPECTRUM));
  mend(&p, results, job->norm, left);
  add_left(&p, left);
  return results;
}
