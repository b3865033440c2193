#include "products/kernels/gemm.h"

#include <string.h>

#include "kernels/tile_helpers.h"
#include "products/kernels/gemm_microkernels.h"
#include "products/kernels/pack.h"

enum {
  /* A strip of A this deep stays in the first-level cache while a block of B streams past it from
   * the second. Summing block by block also keeps the error of a long sum small. */
  BLOCK_DEPTH = 512,
  DOT_BLOCK_DEPTH = 4096,
  DELICATE_BLOCK_DEPTH = 128,
  BLOCK_BYTES = 256 << 10,
  /* Rows that go to the tiles at once: few enough to be finished in the cache. */
  CHUNK_ROWS = 96,
  /* Packing costs as much as about two rows, so threads share out no fewer than this by choice. */
  TASK_ROWS = 2 * CHUNK_ROWS,
  LEAST_TASK_ROWS = 48,
  LEAST_TASK_PANELS = 4,
  /* Up to here B is read where it lies: with few rows, or when it fits the first-level cache. */
  MOST_UNPACKED_ROWS = 8,
  MOST_UNPACKED_BYTES = 16 << 10,
  MOST_WIDE_ROWS = 2,
  LEAST_WIDE_PANELS = 3,
  /* A large B that few rows share comes from memory, and packing it would only wait for that. It is
   * read in place instead, as many of its rows side by side as the prefetcher follows, between the
   * arithmetic: 17% faster for 36 rows. Such shallow blocks do not suit a very long sum. */
  MOST_STREAMING_ROWS = 96,
  LEAST_STREAMED_BYTES = 128 << 10,
  LEAST_STREAMED_ROW_BYTES = 512,
  MOST_STREAMED_DEPTH = 8192,
  STREAMS = 32,
  CLASHING_BYTES = 2048, /* rows a multiple of this apart evict each other from the cache */
  /* Below this many multiplications, no other thread will take part. */
  LEAST_SHARED_WORK = 1 << 18,
};

/* How a product is cut up. The cuts in depth decide the bits, so they never depend on the threads,
 * nor in a batch on the rows. */
typedef struct plan {
  const tl_product *product;
  const tl_tile_kernels *kernels;
  size_t width;     /* of an element */
  bool ragged_dots; /* the columns of a last panel that is nearly empty are dot products */
  bool packs, streams, doubles;
  size_t panel_columns;
  size_t block_runs, block_length, block_columns;
  size_t packed_panel_step;
  size_t scratch_bytes;

  size_t task_rows, row_tasks, column_tasks;
  char *scratch;
} plan;

/* The size of the fewest equal parts of `count` that are at most `most`. */
static size_t even_part(size_t count, size_t most) {
  return count <= most ? count : divide_up(count, divide_up(count, most));
}

/* Whether `columns` dot products beat a panel that they would not fill. The costs are of one row,
 * in fifths of a cycle, as measured. */
static bool favours_dots(const tl_product *product, size_t columns, size_t width, bool halves) {
  uint64_t depth = (uint64_t)product->run_count * product->run_length;
  uint64_t panel = 30 + (halves && columns * width <= VECTOR_BYTES ? 3 : 5) * depth;
  return columns * (24 + 8 * (uint64_t)product->run_count + depth * width / 4) < panel;
}

static void plan_blocks(plan *p, const tl_product *product) {
  size_t width = lane_bytes(product->type);
  size_t length = product->run_length;
  p->product = product;
  p->kernels = tl_tile_kernels_of(product->has_pairs ? TL_INT16 : product->type);
  p->width = width;
  p->panel_columns = TL_PANEL_BYTES / width;
  p->ragged_dots = p->kernels->dot && favours_dots(product, product->columns % p->panel_columns,
                                                   width, p->kernels->half);
  bool few_rows = product->rows <= MOST_UNPACKED_ROWS;
  size_t whole_depth = product->run_count * length;
  size_t row_bytes = product->columns * width;
  p->streams = !product->b_transposed && !product->batch_count &&
               product->rows <= MOST_STREAMING_ROWS &&
               row_bytes >= LEAST_STREAMED_ROW_BYTES * (few_rows ? 4 : 1) &&
               (few_rows || row_bytes % CLASHING_BYTES) && whole_depth <= MOST_STREAMED_DEPTH &&
               whole_depth * row_bytes >= LEAST_STREAMED_BYTES;
  size_t most_depth = p->ragged_dots && row_bytes < TL_PANEL_BYTES ? DOT_BLOCK_DEPTH : BLOCK_DEPTH;
  if (product->is_delicate) most_depth = DELICATE_BLOCK_DEPTH;
  if (p->streams && product->rows > 1) most_depth = few_rows ? STREAMS / 2 : STREAMS;
  p->block_length = even_part(length, most_depth);
  p->block_runs = length > most_depth ? 1 : even_part(product->run_count, most_depth / length);
  size_t depth = p->block_runs * p->block_length;
  /* Never a power of two, which would put every panel in the same sets of the cache. */
  p->packed_panel_step = (divide_up(depth, 4) | 1) * 4 * TL_PANEL_BYTES;
  p->packs = product->b_transposed ||
             (!few_rows && !p->streams && depth > 1 && product->b_step * width > TL_CACHE_LINE &&
              depth * product->b_step * width > MOST_UNPACKED_BYTES);
  size_t panels = divide_up(product->columns, p->panel_columns);
  if (p->packs) panels = even_part(panels, BLOCK_BYTES / p->packed_panel_step);
  p->block_columns = panels * p->panel_columns;
  /* An only panel that is not full is packed in any case, as it may not be read in full. */
  p->scratch_bytes = padded_bytes((p->packs ? panels : 1) * p->packed_panel_step);
}

size_t tl_product_scratch_bytes(const tl_product *product) {
  plan p;
  plan_blocks(&p, product);
  return p.scratch_bytes;
}

size_t tl_most_product_scratch_bytes(size_t longest) {
  uint64_t padded = (uint64_t)TL_MIN(longest, BLOCK_BYTES) + 8;
  return padded_bytes((size_t)TL_MIN(padded * padded * sizeof(double), BLOCK_BYTES));
}

static void find_rows(const tl_row_grid *grid, const char *a, size_t first, size_t count,
                      const char **rows) {
  size_t line = first / grid->width;
  for (size_t x = first % grid->width; count; x = 0, line++) {
    size_t at = line / grid->height * grid->image_step + line % grid->height * grid->line_step +
                x * grid->pixel_step;
    size_t here = TL_MIN(count, grid->width - x);
    for (size_t i = 0; i < here; i++, at += grid->pixel_step) *rows++ = a + at;
    count -= here;
  }
}

/* Rows and columns of one product of the batch, and how far down its depth the work is. */
typedef struct block {
  const char *a, *b;
  size_t out_offset; /* elements, to row 0 of the block's first column */
  size_t first_row, end_row, first_column, columns;
  bool is_first, is_last;
  size_t full_columns;
  const char *ragged; /* B for the other columns; NULL when there are none */
  size_t ragged_step; /* between those as dot products, or between the depths of their panel */
  size_t overlap;     /* bytes at the start of that panel that belong to the one before */
  bool is_half;       /* only the first half of it is worked out */
} block;

/* Points the tiles at B from `depth` on, packing what needs it. */
static void open_block(const plan *p, block *work, size_t depth, char *scratch, tl_tiles *tiles) {
  const tl_product *product = p->product;
  bool transposed = product->b_transposed;
  size_t b_step = product->b_step * p->width;
  size_t column_step = transposed ? b_step : p->width;
  tl_packing packing = {
      .b = work->b + depth * (transposed ? p->width : b_step) + work->first_column * column_step,
      .b_step = b_step,
      .width = p->width,
      .depth = tiles->run_count * tiles->run_length,
      .columns = work->columns,
      .packed = scratch,
      .panel_step = p->packed_panel_step,
  };
  tiles->panels = work->columns / p->panel_columns;
  work->full_columns = tiles->panels * p->panel_columns;
  packing.columns = p->packs ? work->full_columns : 0;
  tl_packer *pack = transposed ? tl_pack_transposed_panels : tl_pack_panels;
  if (p->packs) pack(&packing);
  tiles->b = p->packs ? scratch : packing.b;
  tiles->b_step = p->packs ? TL_PANEL_BYTES : b_step;
  tiles->panel_step = p->packs ? p->packed_panel_step : p->panel_columns * column_step;
  if (work->full_columns == work->columns) return;

  packing.b += work->full_columns * column_step;
  packing.columns = work->columns - work->full_columns;
  packing.packed += p->packs ? tiles->panels * p->packed_panel_step : 0;
  work->ragged = packing.packed;
  if (!p->ragged_dots) {
    size_t bytes = packing.columns * p->width;
    work->is_half = p->kernels->half && bytes <= VECTOR_BYTES;
    size_t read = work->is_half ? VECTOR_BYTES : TL_PANEL_BYTES;
    bool in_place = !p->packs && product->columns * p->width >= read;
    work->ragged_step = in_place ? b_step : TL_PANEL_BYTES;
    work->overlap = in_place ? read - bytes : 0;
    if (in_place) {
      work->ragged = packing.b - work->overlap;
    } else {
      pack(&packing);
    }
  } else if (transposed || b_step == p->width) {
    work->ragged = packing.b;
    work->ragged_step = b_step;
  } else {
    work->ragged_step = packing.panel_step = packing.depth * p->width;
    tl_pack_columns(&packing);
  }
}

/* Copies under a panel's width of each row. */
static void copy_ragged(char *to, size_t to_step, const char *from, size_t from_step, size_t rows,
                        size_t bytes) {
  for (; rows; rows--, to += to_step, from += from_step) {
    if (bytes >= VECTOR_BYTES) {
      memcpy(to, from, VECTOR_BYTES);
      memcpy(to + bytes - VECTOR_BYTES, from + bytes - VECTOR_BYTES, VECTOR_BYTES);
    } else if (bytes >= 8) {
      memcpy(to, from, 8);
      memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else {
      memcpy(to, from, 4);
    }
  }
}

/* The last columns, as dot products or by way of a panel that is whole. */
static void multiply_ragged(const plan *p, const block *work, tl_tiles tiles) {
  _Alignas(VECTOR_BYTES) char sums[CHUNK_ROWS * TL_PANEL_BYTES];
  char *out = tiles.out + work->full_columns * p->width;
  size_t out_step = tiles.out_step;
  size_t bytes = (work->columns - work->full_columns) * p->width;
  tiles.b = work->ragged;
  tiles.b_step = tiles.panel_step = work->ragged_step;
  tiles.panels = p->ragged_dots ? work->columns - work->full_columns : 1;
  if (p->ragged_dots || (work->is_half && bytes == VECTOR_BYTES)) {
    tiles.out = out;
    if (tiles.addend) tiles.addend = out;
    (p->ragged_dots ? p->kernels->dot : p->kernels->half)(&tiles);
    return;
  }
  if (!work->is_first) {
    memset(sums, 0, tiles.row_count * TL_PANEL_BYTES);
    copy_ragged(sums + work->overlap, TL_PANEL_BYTES, out, out_step, tiles.row_count, bytes);
  }

  tiles.out_step = TL_PANEL_BYTES;
  tiles.out = sums;
  tiles.addend = work->is_first ? NULL : sums;
  (work->is_half ? p->kernels->half : p->kernels->tall)(&tiles);
  copy_ragged(out, out_step, sums + work->overlap, TL_PANEL_BYTES, tiles.row_count, bytes);
}

/* Runs `kernel` on the next `panels` of the block, and moves past them. */
static void multiply_next(tl_tile_kernel *kernel, tl_tiles *tiles, size_t panels) {
  size_t rest = tiles->panels - panels;
  tiles->panels = panels;
  kernel(tiles);
  tiles->panels = rest;
  if (!rest) return;
  tiles->b += panels * tiles->panel_step;
  tiles->out += panels * TL_PANEL_BYTES;
  if (tiles->addend) tiles->addend += panels * TL_PANEL_BYTES;
  tiles->epilogue = tl_epilogue_at(&tiles->epilogue, 0, panels * TL_PANEL_BYTES / sizeof(float));
}

/* Returns how many columns it has finished as well. */
static size_t multiply_panels(const plan *p, const block *work, tl_tiles *tiles,
                              const tl_epilogue *epilogue) {
  size_t rows = p->product->rows;
  float *out = (float *)tiles->out;
  bool is_outer = p->product->run_count * p->product->run_length == 1;
  bool wide = (rows <= MOST_WIDE_ROWS || is_outer) && !p->packs && p->kernels->wide &&
              tiles->panels >= LEAST_WIDE_PANELS;
  bool finishes = !wide && work->is_first && work->is_last;
  if (finishes) {
    tiles->epilogue = *epilogue;
    tiles->addend = (const char *)epilogue->residual;
  }
  size_t most = !finishes && p->streams && rows > MOST_UNPACKED_ROWS
                    ? TL_CACHE_LINE / TL_PANEL_BYTES
                    : TL_WIDE_PANELS;
  while (tiles->panels) {
    size_t panels = TL_MIN(tiles->panels, most);
    if (p->doubles && !wide && panels > 1) {
      multiply_next(p->kernels->doubled, tiles, panels - panels % 2);
    } else {
      multiply_next(wide ? p->kernels->wide : p->kernels->tall, tiles, panels);
    }
  }
  if (!finishes) return 0;
  tl_apply_curve(epilogue, out, tiles->row_count, work->full_columns, p->product->out_step);
  return work->full_columns;
}

/* `tiles` has its rows of A and its block of B. */
static void multiply_chunk(const plan *p, const block *work, tl_tiles tiles, size_t first_row) {
  const tl_product *product = p->product;
  size_t step = product->out_step;
  size_t offset = work->out_offset + first_row * step;
  char *out = (char *)product->out + offset * p->width;
  tl_epilogue epilogue = tl_epilogue_at(&product->epilogue, offset, work->first_column);
  tiles.out = out;
  tiles.out_step = step * p->width;
  tiles.addend = work->is_first ? NULL : out;
  if (work->ragged) multiply_ragged(p, work, tiles);
  size_t finished = tiles.panels ? multiply_panels(p, work, &tiles, &epilogue) : 0;
  if (!work->is_last || finished == work->columns) return;
  epilogue = tl_epilogue_at(&epilogue, finished, finished);
  tl_finish(&epilogue, (float *)out + finished, tiles.row_count, work->columns - finished, step);
}

static void multiply_block(const plan *p, block *work, char *scratch) {
  const tl_product *product = p->product;
  const char *rows[CHUNK_ROWS];
  size_t length = product->run_length;
  for (size_t run = 0; run < product->run_count; run += p->block_runs) {
    for (size_t start = 0; start < length; start += p->block_length) {
      tl_tiles tiles = {.rows = rows,
                        .runs = product->runs + run,
                        .run_count = TL_MIN(p->block_runs, product->run_count - run),
                        .run_length = TL_MIN(p->block_length, length - start),
                        .subtracts = product->subtracts};
      work->is_first = !run && !start && !product->subtracts;
      work->is_last =
          run + tiles.run_count == product->run_count && start + tiles.run_length == length;
      open_block(p, work, run * length + start, scratch, &tiles);
      for (size_t row = work->first_row; row < work->end_row; row += CHUNK_ROWS) {
        tiles.row_count = TL_MIN(CHUNK_ROWS, work->end_row - row);
        find_rows(&product->grid, work->a + start * p->width, row, tiles.row_count, rows);
        multiply_chunk(p, work, tiles, row);
      }
    }
  }
}

/* Items go by product, then columns, then rows, so that neighbours share what is packed. */
static void multiply_task(void *job, size_t begin, size_t end, int worker) {
  const plan *p = job;
  const tl_product *product = p->product;
  while (begin < end) {
    size_t row_task = begin % p->row_tasks;
    size_t count = TL_MIN(end - begin, p->row_tasks - row_task);
    size_t column = begin / p->row_tasks % p->column_tasks * p->block_columns;
    size_t member = begin / p->row_tasks / p->column_tasks;
    tl_operands operands = product->batch_count ? product->batch[member] : (tl_operands){0};
    block work = {
        .a = (const char *)product->a + operands.a,
        .b = (const char *)product->b + operands.b,
        .out_offset = member * product->rows * product->out_step + column,
        .first_row = row_task * p->task_rows,
        .end_row = TL_MIN((row_task + count) * p->task_rows, product->rows),
        .first_column = column,
        .columns = TL_MIN(p->block_columns, product->columns - column),
    };
    multiply_block(p, &work, p->scratch + (size_t)worker * p->scratch_bytes);
    begin += count;
  }
}

/* Cuts finer, columns first, until each worker has a few tasks. Returns how many there are. */
static size_t plan_tasks(plan *p, size_t workers) {
  const tl_product *product = p->product;
  size_t least_columns = LEAST_TASK_PANELS * p->panel_columns;
  for (p->task_rows = TASK_ROWS;;) {
    p->row_tasks = divide_up(product->rows, p->task_rows);
    p->column_tasks = divide_up(product->columns, p->block_columns);
    size_t tasks = p->row_tasks * p->column_tasks * TL_MAX(product->batch_count, 1);
    if (workers == 1 || tasks >= 4 * workers) return tasks;
    if (p->block_columns > least_columns) {
      p->block_columns = divide_up(p->block_columns, 2 * least_columns) * least_columns;
    } else if (p->task_rows > LEAST_TASK_ROWS) {
      p->task_rows /= 2;
    } else {
      return tasks;
    }
  }
}

void tl_multiply(tl_threads *threads, const tl_product *product, void *scratch) {
  plan p;
  plan_blocks(&p, product);
  p.scratch = scratch;
  p.doubles = p.kernels->doubled && tl_uses_double_tiles();
  uint64_t row_work = (uint64_t)product->run_count * product->run_length * product->columns;
  bool shares = row_work * (product->rows + 2) >= LEAST_SHARED_WORK;
  size_t tasks = plan_tasks(&p, shares ? (size_t)tl_worker_count(threads) : 1);
  /* Reading B from afar costs as much as a few rows do. */
  uint64_t cost = (uint64_t)(TL_MIN(p.task_rows, product->rows) + 2) * p.block_columns * p.width *
                  product->run_count * product->run_length / 12;
  tl_parallel_for(threads, tasks, 1, (size_t)TL_MIN(cost + 500, INT32_MAX), multiply_task, &p);
}
