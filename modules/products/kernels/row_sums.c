#include "products/kernels/row_sums_inline.h"

ROW_KERNELS(tl_row_products, PRODUCT, tl_byte_products)

void tl_sum_rows(const tl_search *search, tl_row_kernel *kernel, const tl_row_block *block,
                 size_t query, double *sums) {
  size_t depth = search->depth, width = element_bytes(search->worked);
  for (size_t done = 0; done < depth; done += TL_LONGEST_ROW_SUM) {
    kernel(block, done * element_bytes(search->stored),
           search->queries + (query * depth + done) * width,
           TL_MIN(depth - done, TL_LONGEST_ROW_SUM), sums);
  }
}

/* Row r of each group comes from part r of the table. Each part is then a stream of its own, which
 * the processor fetches ahead better than it does neighbours that are read side by side. Where the
 * rows do not divide evenly, the last parts overlap. */
static size_t start_of_part(const tl_search *it, size_t part) {
  size_t length = divide_up(it->rows, TL_ROWS_AT_ONCE);
  return TL_MIN(part * length, it->rows - length);
}

/* `places` has where the results of the first group go. */
TL_INLINE void store_results(tl_dtype result, void *out, const size_t *places, size_t step,
                             const double *sums, size_t groups) {
  for (size_t at = 0; groups; groups--, at += step, sums += TL_ROWS_AT_ONCE) {
    EACH(r, TL_ROWS_AT_ONCE) {
      if (result == TL_FLOAT64) ((double *)out)[places[r] + at] = sums[r];
      if (result == TL_FLOAT32) ((float *)out)[places[r] + at] = (float)sums[r];
      if (result == TL_INT32) ((int32_t *)out)[places[r] + at] = (int32_t)(int64_t)sums[r];
    }
  }
}

static void clear_sums(double *sums, size_t groups) {
  for (; groups; groups--, sums += TL_ROWS_AT_ONCE) {
    EACH(half, 2) wasm_v128_store(opaque(sums) + half * VECTOR_BYTES, wasm_f64x2_const_splat(0));
  }
}

static void search_task(void *job, size_t begin, size_t end, int worker) {
  /* A block stays in the first-level cache from one query to the next. */
  enum { BLOCK_BYTES = 16384 };
  const tl_search *it = job;
  tl_row_block block = {.row_bytes = it->depth * element_bytes(it->stored)};
  size_t most_rows = TL_MIN(BLOCK_BYTES / TL_MAX(block.row_bytes, 1), TL_MOST_BLOCK_ROWS);
  for (size_t first = begin; first < end; first += block.groups) {
    block.groups = TL_MIN(end - first, TL_MAX(most_rows / TL_ROWS_AT_ONCE, 1));
    size_t places[TL_ROWS_AT_ONCE];
    EACH(r, TL_ROWS_AT_ONCE) {
      size_t row = start_of_part(it, r) + first;
      block.first[r] = it->table + row * block.row_bytes;
      places[r] = row * it->row_step;
    }
    double sums[2 * TL_MOST_BLOCK_ROWS];
    clear_sums(sums + TL_MOST_BLOCK_ROWS, block.groups);
    for (size_t query = 0; query < it->count; query++) {
      clear_sums(sums, block.groups);
      it->find(it, &block, query, sums);
      void *out = (char *)it->out + query * it->query_step * lane_bytes(it->result);
      if (it->result == TL_FLOAT64) {
        store_results(TL_FLOAT64, out, places, it->row_step, sums, block.groups);
      } else if (it->result == TL_FLOAT32) {
        store_results(TL_FLOAT32, out, places, it->row_step, sums, block.groups);
      } else {
        store_results(TL_INT32, out, places, it->row_step, sums, block.groups);
      }
    }
  }
}

void tl_run_search(tl_threads *threads, const tl_search *search) {
  uint64_t cost = (uint64_t)search->count * (search->depth * element_bytes(search->worked) + 100);
  tl_parallel_for(threads, divide_up(search->rows, TL_ROWS_AT_ONCE), 16,
                  (size_t)TL_MIN(cost, INT32_MAX), search_task, (void *)search);
}
