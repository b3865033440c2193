#include "quantized/kernels/strip.h"

#include "kernels/tile_trial.h"

enum { DOUBLE_COLUMNS = 2 * TILE_COLUMNS, MOST_VECTORS = 4 };

/* The tile at `column`, with `vectors` across: one panel or two. */
TL_INLINE void sum_tile(bool quads, size_t vectors, const tl_strip *s, size_t column,
                        const char *panel, v128_t *sums) {
  const char *starts = opaque(s->starts + column);
  EACH(r, TILE_ROWS) load_vectors(sums + r * vectors, starts, vectors);
  if (s->offsets) {
    EACH(i, TILE_ROWS * vectors)
    sums[i] = wasm_i32x4_add(sums[i], wasm_v128_load32_splat(s->offsets + i / vectors));
  }
  const char *rows = s->rows, *end = rows + s->row_bytes;
  do {
    v128_t filter[MOST_VECTORS];
    EACH(v, vectors)
    filter[v] = wasm_v128_load(panel + v / 2 * s->panel_bytes + v % 2 * VECTOR_BYTES);
    EACH(r, TILE_ROWS) {
      v128_t input = wasm_v128_load32_splat(rows + r * s->row_bytes);
      EACH(v, vectors) {
        v128_t *sum = &sums[r * vectors + v];
        *sum = in_order(add_dots(quads, *sum, filter[v], input));
      }
    }
    panel += PANEL_STEP;
    rows += LANE_BYTES;
  } while (rows != end);
}

TL_INLINE void multiply_singly(bool quads, tl_strip s, size_t column) {
  const char *panel = s.panels + column / TILE_COLUMNS * s.panel_bytes;
  v128_t sums[TILE_SUMS];
  rounder to = rounder_for(s.range);
  for (; column < s.rounded; column += TILE_COLUMNS, panel += s.panel_bytes) {
    sum_tile(quads, 2, &s, column, panel, sums);
    store_tile(&to, sums, s.scales + column, s.out + column, s.out_step);
  }
  for (; column < s.columns; column += TILE_COLUMNS, panel += s.panel_bytes) {
    sum_tile(quads, 2, &s, column, panel, sums);
    s.rounded_rows ? store_part_of_tile(&to, sums, s.scales + column, s.out + column, s.out_step,
                                        s.rounded_rows, TL_MIN(s.columns - column, TILE_COLUMNS))
                   : spill_tile(sums, s.sums + column, s.sums_step);
  }
}

/* Gives how many columns it has done. V8 widens only what leads to whole vectors that are stored
 * side by side, so bytes too go by way of the sums. */
TL_INLINE size_t multiply_doubly(bool quads, tl_strip s) {
  size_t columns = (s.rounded_rows ? s.rounded : s.columns) / DOUBLE_COLUMNS * DOUBLE_COLUMNS;
  rounder to = rounder_for(s.range);
  const char *panel = s.panels;
  for (size_t column = 0; column < columns; column += DOUBLE_COLUMNS, panel += 2 * s.panel_bytes) {
    v128_t sums[TILE_ROWS * MOST_VECTORS], scales[MOST_VECTORS];
    sum_tile(quads, MOST_VECTORS, &s, column, panel, sums);
    if (s.rounded) {
      load_vectors(scales, opaque(s.scales + column), MOST_VECTORS);
      EACH(i, TILE_ROWS * MOST_VECTORS)
      sums[i] = round_lanes(&to, scale_sums(sums[i], scales[i % MOST_VECTORS]));
    }
    EACH(r, TILE_ROWS)
    store_vectors(opaque(s.sums + r * s.sums_step + column), sums + r * MOST_VECTORS, MOST_VECTORS);
  }
  for (size_t column = 0; s.rounded && column < columns; column += DOUBLE_COLUMNS) {
    EACH(r, TILE_ROWS) {
      v128_t whole[MOST_VECTORS];
      load_vectors(whole, opaque(s.sums + r * s.sums_step + column), MOST_VECTORS);
      wasm_v128_store(s.out + r * s.out_step + column, narrow_to_bytes(&to, whole));
    }
  }
  return columns;
}

static TL_NOINLINE void single_tiles(const tl_strip *s, size_t column) {
  HAS_QUADS && s->quads ? multiply_singly(true, *s, column) : multiply_singly(false, *s, column);
}

static TL_NOINLINE size_t double_tiles(const tl_strip *s) {
  return s->quads ? multiply_doubly(true, *s) : multiply_doubly(false, *s);
}

static tl_tile_trial trial;

/* Every engine that widens vectors has relaxed SIMD, so the plain build has no double tiles. */
void tl_multiply_strip(const tl_strip *strip) {
  size_t done = HAS_QUADS && tl_favours_double_tiles(&trial) ? double_tiles(strip) : 0;
  if (done < strip->columns) single_tiles(strip, done);
}

static void sample_tiles(bool doubled) {
  enum { LANES = 64, PANEL_BYTES = LANES * PANEL_STEP, REPEATS = 512 };
  _Alignas(TL_CACHE_LINE) int32_t zeros[LANES * DOUBLE_COLUMNS] = {0};
  _Alignas(TL_CACHE_LINE) int32_t sums[TILE_ROWS * DOUBLE_COLUMNS];
  char out[TILE_ROWS * DOUBLE_COLUMNS];
  tl_strip s = {.quads = tl_best_lane_kind() != TL_WORD_PAIRS,
                .rows = (const char *)zeros,
                .panels = (const char *)zeros,
                .row_bytes = (size_t)LANES * LANE_BYTES,
                .panel_bytes = PANEL_BYTES,
                .starts = zeros,
                .columns = DOUBLE_COLUMNS,
                .rounded = DOUBLE_COLUMNS,
                .rounded_rows = TILE_ROWS,
                .scales = (const float *)zeros,
                .range = &(tl_byte_range){.dtype = TL_UINT8},
                .out = out,
                .out_step = DOUBLE_COLUMNS,
                .sums = sums,
                .sums_step = DOUBLE_COLUMNS};
  for (int i = 0; i < REPEATS; i++) doubled ? (void)double_tiles(&s) : single_tiles(&s, 0);
}

void tl_expect_integer_multiplications(uint64_t count) {
  /* They take a third of the time of those in float32, by which trials are spaced. */
  if (HAS_QUADS) tl_try_tiles(&trial, count / 3, sample_tiles);
}
