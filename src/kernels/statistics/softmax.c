#include "kernels/statistics/softmax.h"

#include "kernels/maps/map.h"

/* Rows go through all four passes in blocks that stay in the first cache. */
enum { BLOCK_ELEMENTS = 2048, MOST_ROWS = 256 };

static size_t block_rows(const tl_softmax_job *job) {
  return TL_MIN(TL_MAX(BLOCK_ELEMENTS / job->length, (size_t)4), (size_t)MOST_ROWS) & ~(size_t)3;
}

uint64_t tl_softmax_workspace(const tl_softmax_job *job) {
  return (uint64_t)TL_MIN(block_rows(job), job->rows) * job->length * tl_width(job->dtype) + 64;
}

static void reduce_rows(const tl_softmax_job *job, unsigned how, void *totals, const void *in,
                        size_t rows) {
  tl_reduce_pass pass = {tl_reducer_for(how, job->dtype), {rows, job->length, 1}, 1, in, totals};
  tl_reduce(NULL, &pass);
}

static void softmax_task(void *shared, size_t begin, size_t end, int worker) {
  const tl_softmax_job *job = shared;
  bool wide = job->dtype == TL_FLOAT64;
  size_t length = job->length, bytes = length * tl_width(job->dtype);
  char *weights = job->workspace + (size_t)worker * (size_t)tl_softmax_workspace(job);
  double largest[MOST_ROWS], sums[MOST_ROWS + 2];
  for (size_t block = block_rows(job), rows; begin < end; begin += rows) {
    const char *in = (const char *)job->in + begin * bytes;
    rows = TL_MIN(block, end - begin);
    reduce_rows(job, TL_REDUCE_MAX, largest, in, rows);
    (wide ? tl_shifted_exp64 : tl_shifted_exp32)(weights, in, largest, rows, length);
    reduce_rows(job, TL_REDUCE_SUM, sums, weights, rows);
    if (job->logarithms) tl_map_unary(TL_MAP_LOG, TL_FLOAT64, sums, sums, rows);
    (wide ? tl_normalise64 : tl_normalise32)((char *)job->out + begin * bytes,
                                             job->logarithms ? in : weights,
                                             job->logarithms ? largest : NULL, sums, rows, length);
  }
}

void tl_softmax(tl_threads *threads, tl_softmax_job *job) {
  tl_parallel_for(threads, job->rows, block_rows(job), TL_MIN(job->length, (size_t)1 << 24) * 5,
                  softmax_task, job);
}
