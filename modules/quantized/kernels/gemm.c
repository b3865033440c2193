/* A convolution as a product of windows, a row for each pixel, with the filter's rows. A worker
 * packs a block of the filter into panels of TILE_COLUMNS, and runs chunks of windows against it. A
 * few pixels do not repay the packing, and are multiplied with the filter as it lies. */
#include "base/parallel.h"
#include "quantized/kernels/gemm_filter.h"
#include "quantized/kernels/im2col.h"

enum { CHUNK_BYTES = 16 << 10, BLOCK_BYTES = 128 << 10, FEWEST_COLUMNS = 32, MOST_COLUMNS = 1024 };

static uint64_t whole_lines(uint64_t bytes) {
  return (bytes + 2 * (uint64_t)VECTOR_BYTES + TL_CACHE_LINE) / TL_CACHE_LINE * TL_CACHE_LINE;
}

static uint64_t vector_bytes(const gemm *g) {
  return whole_lines((2 + TILE_ROWS) * g->block_columns * sizeof(int32_t));
}

static uint64_t rows_bytes(const gemm *g) {
  return whole_lines((uint64_t)g->chunk_rows * g->row_bytes);
}

static gemm plan_gemm(const tl_integer_convolution *c, int workers) {
  const tl_images *images = &c->images;
  gemm g = {c, images->count * images->y.out * images->x.out,
            images->y.size * images->x.size * (images->channels / c->groups),
            c->out_channels / c->groups};
  size_t width = uses_quads(c) ? 1 : 2;
  g.filter_zero = (filter_encoding(c, 0).zero ^ 0x80) - 0x80;
  g.packs = g.pixels >= FEWEST_PACKED_ROWS;
  g.row_bytes = round_up(g.depth * width, g.packs ? LANE_BYTES : VECTOR_BYTES);
  g.panel_bytes = round_up(g.depth, VECTOR_BYTES) * width * TILE_COLUMNS;
  size_t rows = TL_MIN(CHUNK_BYTES / g.row_bytes + 1, divide_up(g.pixels, (size_t)workers));
  g.chunk_rows = round_up(rows, TILE_ROWS);
  g.chunks = divide_up(g.pixels, g.chunk_rows);
  size_t most = TL_MIN(TL_MAX(BLOCK_BYTES / g.row_bytes, FEWEST_COLUMNS), MOST_COLUMNS);
  size_t blocks = divide_up(g.columns, most);
  /* Where the filter is the larger side, workers share it out and each packs only its part. */
  if (g.columns > g.pixels) blocks = round_up(blocks, (size_t)workers);
  g.block_columns = round_up(divide_up(g.columns, blocks), TILE_COLUMNS);
  g.blocks = divide_up(g.columns, g.block_columns);
  g.worker_bytes = TL_CACHE_LINE + vector_bytes(&g) + rows_bytes(&g);
  if (g.packs)
    g.worker_bytes += whole_lines((uint64_t)g.panel_bytes * (g.block_columns / TILE_COLUMNS));
  return g;
}

static workspace workspace_of(const gemm *g, int worker) {
  char *base = g->scratch + (size_t)worker * (size_t)g->worker_bytes;
  int32_t *starts = (int32_t *)(base + TL_CACHE_LINE);
  char *rows = (char *)starts + vector_bytes(g);
  return (workspace){
      (size_t *)base,      starts, starts + g->block_columns, starts + 2 * g->block_columns, rows,
      rows + rows_bytes(g)};
}

/* What the filter's zero point adds to each sum of a row of quads: minus itself, times the sum of
 * the row's values less their own zero point. */
static void offset_rows(const gemm *g, const char *rows, size_t first, size_t count,
                        int32_t *offsets) {
  const tl_integer_convolution *c = g->c;
  size_t area = c->images.y.out * c->images.x.out;
  size_t last = (g->row_bytes - 1) / VECTOR_BYTES * VECTOR_BYTES;
  v128_t ones = wasm_i8x16_const_splat(1);
  v128_t in_row = tl_leading_mask(g->row_bytes - last);
  v128_t sums[TILE_ROWS] = {0};
  int32_t zeros[TILE_ROWS];
  EACH(r, TILE_ROWS) {
    size_t own = TL_MIN(r, count - 1);
    const char *row = rows + own * g->row_bytes;
    for (size_t at = 0; at < last; at += VECTOR_BYTES)
      sums[r] = add_dots(true, sums[r], ones, wasm_v128_load(row + at));
    sums[r] = add_dots(true, sums[r], wasm_v128_and(ones, in_row), wasm_v128_load(row + last));
    zeros[r] = quad_zero(c, input_encoding(c, c->ranges ? (first + own) / area : 0));
  }
  transpose_lanes(sums);
  v128_t added = wasm_i32x4_mul(wasm_v128_load(zeros), wasm_i32x4_splat((int32_t)g->row_bytes));
  wasm_v128_store(offsets, wasm_i32x4_mul(wasm_i32x4_sub(added, add_four(sums)),
                                          wasm_i32x4_splat(g->filter_zero)));
}

/* Takes away what the zero point of a pixel's own range has added. */
static void remove_zero_point(const gemm *g, const workspace *w, size_t pixel, int32_t *sums) {
  size_t area = g->c->images.y.out * g->c->images.x.out;
  v128_t zero = wasm_i32x4_splat(quad_zero(g->c, input_encoding(g->c, pixel / area)));
  for (size_t at = 0; at < g->block_columns; at += 4) {
    v128_t added = wasm_i32x4_mul(wasm_v128_load(w->column_sums + at), zero);
    wasm_v128_store(sums + at, wasm_i32x4_sub(wasm_v128_load(sums + at), added));
  }
}

TL_INLINE void multiply_chunk(bool quads, const gemm *g, const block *b, const workspace *w,
                              size_t first, size_t count) {
  const tl_integer_convolution *c = g->c;
  bool rounds = tl_width(c->output.dtype) == 1;
  int32_t offsets[TILE_ROWS];
  tl_strip strip = {.quads = quads,
                    .panels = w->panels,
                    .row_bytes = g->row_bytes,
                    .panel_bytes = g->panel_bytes,
                    .starts = w->starts,
                    .offsets = quads && g->filter_zero ? offsets : NULL,
                    .columns = b->count,
                    .scales = c->scales + b->first,
                    .range = &c->output,
                    .out_step = c->out_channels,
                    .sums = w->sums,
                    .sums_step = g->block_columns};
  for (size_t row = 0; row < count; row += TILE_ROWS) {
    size_t height = TL_MIN(count - row, TILE_ROWS);
    strip.rounded_rows = rounds ? height : 0;
    strip.rounded = strip.rounded_rows == TILE_ROWS ? b->count / TILE_COLUMNS * TILE_COLUMNS : 0;
    strip.rows = w->rows + row * g->row_bytes;
    strip.out = (char *)c->images.out + (first + row) * c->out_channels + b->first;
    if (strip.offsets) offset_rows(g, strip.rows, first + row, height, offsets);
    tl_multiply_strip(&strip);
    for (size_t r = 0; !rounds && r < height; r++) {
      int32_t *sums = w->sums + r * g->block_columns;
      if (quads && c->ranges) remove_zero_point(g, w, first + row + r, sums);
      tl_finish_sums(c, sums, first + row + r, b->first, b->count);
    }
  }
}

/* Four columns' sums with one window of quads, in lanes that are yet to be added up. */
TL_INLINE void sum_row_quads(const filter_rows *filter, const char *row, size_t bytes, v128_t zero,
                             v128_t *sums) {
  v128_t added[4] = {0};
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES) {
    v128_t input = wasm_v128_load(row + at);
    EACH(i, 4) {
      v128_t weights = load_filter(true, filter, i, at);
      sums[i] = add_dots(true, sums[i], weights, input);
      added[i] = add_dots(true, added[i], weights, zero);
    }
  }
  EACH(i, 4) sums[i] = wasm_i32x4_sub(sums[i], added[i]);
}

/* The same for pairs. The weights are widened as they are loaded, with their zero point in them. */
TL_INLINE void sum_row_pairs(bool is_signed, const filter_rows *filter, const char *row,
                             size_t bytes, v128_t *sums) {
  for (size_t at = 0; at < bytes / 2; at += VECTOR_BYTES / 2) {
    v128_t input = wasm_v128_load(row + 2 * at);
    EACH(i, 4) {
      const uint8_t *from = filter->rows[i] + at;
      v128_t weights = is_signed ? wasm_i16x8_load8x8(from) : wasm_u16x8_load8x8(from);
      sums[i] = add_dots(false, sums[i], weights, input);
    }
  }
}

/* The sum of a window of pairs, in every lane. */
static v128_t total_of_pairs(const char *row, size_t bytes) {
  v128_t sum = wasm_i32x4_const_splat(0);
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES)
    sum = wasm_i32x4_add(sum, wasm_i32x4_extadd_pairwise_i16x8(wasm_v128_load(row + at)));
  v128_t copies[] = {sum, sum, sum, sum};
  transpose_lanes(copies);
  return add_four(copies);
}

/* One window, against the filter as it lies. */
TL_INLINE void multiply_row(bool quads, const gemm *g, const block *b, const char *row,
                            size_t pixel, int32_t *out) {
  const tl_integer_convolution *c = g->c;
  size_t image = pixel / (c->images.y.out * c->images.x.out);
  v128_t zero = wasm_u8x16_splat(input_encoding(c, image).zero);
  size_t row_bytes = g->row_bytes;
  bool is_signed = c->filter_dtype == TL_INT8;
  int32_t offsets[TILE_ROWS] = {0};
  if (quads && g->filter_zero) offset_rows(g, row, pixel, 1, offsets);
  v128_t total = quads ? zero : total_of_pairs(row, row_bytes);
  for (size_t column = 0; column < b->count; column += 4) {
    filter_rows filter = filter_rows_at(g, b, column);
    v128_t sums[4] = {0};
    v128_t start = wasm_v128_load(c->bias + b->first + column);
    if (quads) {
      sum_row_quads(&filter, row, row_bytes, zero, sums);
      start = wasm_i32x4_add(start, wasm_i32x4_splat(*offsets));
    } else {
      is_signed ? sum_row_pairs(true, &filter, row, row_bytes, sums)
                : sum_row_pairs(false, &filter, row, row_bytes, sums);
      const uint8_t *from = c->filter_zero_points + b->first + column;
      v128_t zeros = is_signed ? wasm_i16x8_load8x8(from) : wasm_u16x8_load8x8(from);
      start = wasm_i32x4_sub(start, wasm_i32x4_mul(wasm_i32x4_extend_low_i16x8(zeros), total));
    }
    transpose_lanes(sums);
    wasm_v128_store(out + column, wasm_i32x4_add(add_four(sums), start));
  }
  tl_finish_sums(c, out, pixel, b->first, b->count);
}

TL_INLINE void multiply_items(bool quads, const gemm *g, size_t begin, size_t end, int worker) {
  workspace w = workspace_of(g, worker);
  for (size_t item = begin; item < end; item++) {
    size_t index = item / g->chunks;
    size_t column = index % g->blocks * g->block_columns;
    block b = {index / g->blocks, index / g->blocks * g->columns + column,
               TL_MIN(g->block_columns, g->columns - column)};
    size_t first = item % g->chunks * g->chunk_rows;
    size_t count = TL_MIN(g->chunk_rows, g->pixels - first);
    tl_encode_windows(g->c, b.group, first, count, w.rows, g->row_bytes);
    if (!g->packs) {
      for (size_t row = 0; row < count; row++)
        multiply_row(quads, g, &b, w.rows + row * g->row_bytes, first + row, w.sums);
      continue;
    }
    if (*w.packed != index + 1) pack_block(quads, g, &b, &w);
    *w.packed = index + 1;
    multiply_chunk(quads, g, &b, &w, first, count);
  }
}

static void multiply_quads(void *job, size_t begin, size_t end, int worker) {
  multiply_items(HAS_QUADS, job, begin, end, worker);
}

static void multiply_pairs(void *job, size_t begin, size_t end, int worker) {
  multiply_items(false, job, begin, end, worker);
}

uint64_t tl_integer_gemm_bytes(const tl_integer_convolution *c, int workers) {
  return plan_gemm(c, workers).worker_bytes;
}

void tl_integer_gemm(tl_threads *threads, const tl_integer_convolution *c, void *scratch) {
  int workers = tl_worker_count(threads);
  gemm g = plan_gemm(c, workers);
  g.scratch = scratch;
  if (g.packs) tl_expect_integer_multiplications((uint64_t)g.pixels * g.depth * c->out_channels);
  for (int worker = 0; worker < workers; worker++) *workspace_of(&g, worker).packed = 0;
  /* A lane takes about a third of the unit of cost, and rounding an output two units. */
  size_t cost = TL_MIN(g.chunk_rows, g.pixels) * g.block_columns * (g.row_bytes / 12 + 2);
  tl_parallel_for(threads, c->groups * g.blocks * g.chunks, 1, cost,
                  uses_quads(c) ? multiply_quads : multiply_pairs, &g);
}
