#include "distributions/kernels/select.h"

#include "base/slices.h"
#include "kernels/real_elements.h"
#include "kernels/simd.h"

enum {
  MOST_SORTED = 8,
  LEAST_SAMPLED = 400, /* from here, a good pivot saves more than choosing it costs */
};

static void swap(double *a, double *b) {
  double first = *a;
  *a = *b;
  *b = first;
}

/* An insertion sort with no branch on the data. */
static void sort_few(double *values, size_t count) {
  for (size_t i = 1; i < count; i++) {
    v128_t carried = wasm_v128_load64_zero(values + i);
    for (size_t j = 0; j < i; j++) {
      v128_t held = wasm_v128_load64_zero(values + j);
      wasm_v128_store64_lane(values + j, wasm_f64x2_pmin(held, carried), 0);
      carried = wasm_f64x2_pmax(carried, held);
    }
    wasm_v128_store64_lane(values + i, carried, 0);
  }
}

/* Moves the values below the pivot to `next` and on, with no branch on the data. */
TL_INLINE double *move_below(double *next, double *at, const double *end, double pivot,
                             bool or_equal) {
  for (; at != end; at++) {
    double x = *at;
    *at = *next;
    *next = x;
    next += or_equal ? x <= pivot : x < pivot;
  }
  return next;
}

typedef struct partition_job {
  double *values;
  double *next;
  double pivot;
} partition_job;

static void partition_slice(void *shared, size_t begin, size_t end) {
  partition_job *job = shared;
  job->next = move_below(job->next, job->values + begin, job->values + end, job->pivot, false);
}

/* Moves the values below the pivot to the front, and counts them. */
TL_INLINE size_t partition(double *values, size_t count, double pivot, bool or_equal) {
  if (or_equal || count <= TL_SLICE_ITEMS)
    return (size_t)(move_below(values, values, values + count, pivot, or_equal) - values);
  partition_job job = {values, values, pivot};
  tl_in_slices(count, partition_slice, &job);
  return (size_t)(job.next - values);
}

static void move_least_to_front(double *values, size_t count) {
  size_t place = 0;
  double least = values[0];
  for (size_t i = 1; i < count; i++) {
    if (__builtin_expect(values[i] < least, 0)) least = values[place = i];
  }
  swap(values, values + place);
}

static void select_rank(double *values, size_t count, size_t rank);

/* In a long row, as Floyd and Rivest do: from a random sample, the value that lies a little to the
 * far side of the rank, so that most of the row falls away. */
static double choose_pivot(double *values, size_t count, size_t rank) {
  if (count < LEAST_SAMPLED) {
    double three[] = {values[count / 4], values[count / 2], values[count - count / 4]};
    sort_few(three, 3);
    return three[1];
  }
  size_t size = (size_t)(2 * sqrt((double)count));
  uint32_t random = (uint32_t)count;
  for (size_t i = 0; i < size; i++) {
    random = random * 1664525 + 1013904223; /* a linear congruential generator */
    swap(values + i, values + ((uint64_t)random * count >> 32));
  }
  size_t place = (size_t)((uint64_t)rank * size / count), margin = (size_t)sqrt((double)size) / 2;
  place = rank < count / 2 ? place + margin : place - margin;
  select_rank(values, size, place);
  return values[place];
}

/* Puts the value of that rank in its place, with none larger before it and none smaller after. */
static void select_rank(double *values, size_t count, size_t rank) {
  while (count > MOST_SORTED) {
    if (!rank) {
      move_least_to_front(values, count);
      return;
    }
    double pivot = choose_pivot(values, count, rank);
    size_t below = partition(values, count, pivot, false);
    if (rank < below) {
      count = below;
      continue;
    }
    /* The least value was the pivot, so it may be common. */
    if (!below) below = partition(values, count, pivot, true);
    if (rank < below) return;
    values += below;
    count -= below;
    rank -= below;
  }
  sort_few(values, count);
}

/* The same for some rising ranks, all in [begin, end). */
static void select_ranks(double *values, size_t begin, size_t end, const uint32_t *ranks,
                         size_t count) {
  if (!count) return;
  size_t middle = (count - 1) / 2, rank = ranks[middle];
  select_rank(values + begin, end - begin, rank - begin);
  select_ranks(values, begin, rank, ranks, middle);
  select_ranks(values, rank + 1, end, ranks + middle + 1, count - middle - 1);
}

/* Puts in place the values that the quantiles lie between. `ranks` has room for two a fraction. */
static void select_fractions(double *values, size_t length, const double *rising, size_t count,
                             uint32_t *ranks) {
  size_t found = 0;
  for (size_t i = 0; length && i < count; i++) {
    double position = rising[i] * (double)(length - 1);
    for (uint32_t rank = (uint32_t)position; rank <= ceil(position); rank++) {
      if (!found || rank > ranks[found - 1]) ranks[found++] = rank;
    }
  }
  select_ranks(values, 0, length, ranks, found);
}

static double read_quantile(const double *values, size_t length, double fraction) {
  if (!length) return NAN;
  double position = fraction * (double)(length - 1);
  size_t below = (size_t)position;
  return tl_blend(values[below], values[TL_MIN(below + 1, length - 1)], position - (double)below);
}

double tl_median(double *values, size_t count) {
  const double half = 0.5;
  uint32_t ranks[2];
  select_fractions(values, count, &half, 1, ranks);
  return read_quantile(values, count, half);
}

typedef struct gathering {
  const void *row;
  bool wide;
  double *next;
} gathering;

static void gather_numbers(void *shared, size_t begin, size_t end) {
  gathering job = *(gathering *)shared;
  for (size_t i = begin; i < end; i++) {
    double x = tl_load_real(job.wide, job.row, i);
    if (!isnan(x)) *job.next++ = x;
  }
  ((gathering *)shared)->next = job.next;
}

static void quantiles_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_quantiles job = *(tl_quantiles *)shared;
  double *values = job.workspace + (size_t)worker * (job.length + job.count);
  for (size_t row = begin; row < end; row++) {
    size_t start = row * job.length * (job.wide ? sizeof(double) : sizeof(float));
    gathering numbers = {(const char *)job.in + start, job.wide, values};
    tl_in_slices(job.length, gather_numbers, &numbers);
    size_t kept = (size_t)(numbers.next - values);
    if (kept < job.length && !job.skips_nan) kept = 0;
    select_fractions(values, kept, job.rising, job.count, (uint32_t *)(values + job.length));
    for (size_t i = 0; i < job.count; i++) {
      job.out[i * job.rows + row] = read_quantile(values, kept, job.fractions[i]);
    }
  }
}

void tl_find_quantiles(tl_threads *threads, tl_quantiles *job) {
  tl_parallel_for(threads, job->rows, 1, TL_MIN(job->length, (size_t)1 << 24) * 40, quantiles_task,
                  job);
}
