#include "products/kernels/row_sums_inline.h"

ROW_KERNELS(tl_row_products, PRODUCT)

void tl_sum_rows(const tl_search *search, tl_row_kernel *kernel, const char *const *rows,
                 size_t query, double *sums) {
  size_t depth = search->depth, width = element_bytes(search->worked);
  for (size_t done = 0; done < depth; done += TL_LONGEST_ROW_SUM) {
    kernel(rows, done * element_bytes(search->stored),
           search->queries + (query * depth + done) * width,
           TL_MIN(depth - done, TL_LONGEST_ROW_SUM), sums);
  }
}

/* The rows that go together are a quarter of the table apart. Each is then a stream of its own,
 * which the processor fetches ahead better than it does neighbours that are read side by side. */
static void search_task(void *job, size_t begin, size_t end, int worker) {
  const tl_search *it = job;
  size_t apart = divide_up(it->rows, TL_ROWS_AT_ONCE);
  size_t row_bytes = it->depth * element_bytes(it->stored);
  for (size_t first = begin; first < end; first++) {
    const char *rows[TL_ROWS_AT_ONCE];
    size_t places[TL_ROWS_AT_ONCE];
    EACH(r, TL_ROWS_AT_ONCE) {
      size_t row = first + r * apart < it->rows ? first + r * apart : first;
      rows[r] = it->table + row * row_bytes;
      places[r] = row * it->row_step;
    }
    double sums[2 * TL_ROWS_AT_ONCE] = {0};
    for (size_t query = 0; query < it->count; query++) {
      EACH(r, TL_ROWS_AT_ONCE) sums[r] = 0;
      it->find(it, rows, query, sums);
      size_t start = query * it->query_step;
      if (it->result == TL_FLOAT64) {
        EACH(r, TL_ROWS_AT_ONCE)((double *)it->out)[start + places[r]] = sums[r];
      } else if (it->result == TL_FLOAT32) {
        EACH(r, TL_ROWS_AT_ONCE)((float *)it->out)[start + places[r]] = (float)sums[r];
      } else {
        EACH(r, TL_ROWS_AT_ONCE)((int32_t *)it->out)[start + places[r]] = (int32_t)(int64_t)sums[r];
      }
    }
  }
}

void tl_run_search(tl_threads *threads, const tl_search *search) {
  uint64_t cost = (uint64_t)search->count * (search->depth * element_bytes(search->worked) + 100);
  tl_parallel_for(threads, divide_up(search->rows, TL_ROWS_AT_ONCE), 16,
                  (size_t)TL_MIN(cost, INT32_MAX), search_task, (void *)search);
}
