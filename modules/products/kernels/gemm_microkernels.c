#include "products/kernels/gemm_microkernels.h"

#include <string.h>

#include "base/env.h"
#include "kernels/tile_trial.h"
#include "products/kernels/epilogue_inline.h"
#include "products/kernels/gemm.h"

/* V8 has 15 vector registers to give. Twelve sums, two vectors of B and one of A fill them, and
 * reach the FMA peak of a Zen 5 where eight sums reach 92%. Without FMA each product needs a
 * register too, and twelve sums spill and run at half the speed. */
enum { TALL_ROWS = TL_HAS_FMA ? 6 : 4, SHORT_ROWS = 4, HALF_ROWS = 8 };
enum { VECTORS = TL_PANEL_BYTES / VECTOR_BYTES };
/* Rows of B that a wide kernel reads side by side; two or eight were 10% slower. */
enum { STREAMS = 4 };

/* Negates the sums, if they are to be subtracted. */
TL_INLINE void apply_sign(tl_dtype type, const tl_tiles *tiles, size_t count, v128_t *sums) {
  if (!tl_dtype_in(type, TL_FLOATS) || !tiles->subtracts) return;
  EACH(i, count) sums[i] = type == TL_FLOAT32 ? wasm_f32x4_neg(sums[i]) : wasm_f64x2_neg(sums[i]);
}

/* A lane of TL_INT16 holds two depths, and its sums are int32. */
TL_INLINE tl_dtype summed(tl_dtype type) { return type == TL_INT16 ? TL_INT32 : type; }

TL_INLINE v128_t add_product(tl_dtype type, v128_t a, v128_t b, v128_t sum) {
  if (type == TL_INT16) return wasm_i32x4_add(wasm_i32x4_dot_i16x8(a, b), sum);
  return lanes_madd(type, a, b, sum);
}

/* `sums` holds `height` rows of `vectors`, which are half a panel, one or two. */
TL_INLINE void sum_tile(tl_dtype type, size_t height, size_t vectors, const tl_tiles *tiles,
                        const char *const *rows, const char *b, v128_t *sums) {
  size_t width = lane_bytes(summed(type));
  EACH(i, height * vectors) sums[i] = wasm_i32x4_const_splat(0);
  size_t b_step = tiles->b_step, panel_step = tiles->panel_step;
  const size_t *run = tiles->runs;
  do {
    size_t at = *run;
    size_t end = at + tiles->run_length * width;
    do {
      v128_t across[MOST_ACROSS];
      EACH(v, vectors)
      across[v] = wasm_v128_load(b + v / VECTORS * panel_step + v % VECTORS * VECTOR_BYTES);
      EACH(r, height) {
        v128_t a = lanes_splat(summed(type), rows[r] + at);
        EACH(v, vectors)
        sums[r * vectors + v] = in_order(add_product(type, a, across[v], sums[r * vectors + v]));
      }
      b += b_step;
      at += width;
    } while (at != end);
  } while (++run != tiles->runs + tiles->run_count);
}

/* Rows [first, first + height) against every panel, `vectors` at a time. Where there are not that
 * many rows, the last stands in for the rest, and is stored more than once. */
TL_INLINE void multiply_strip(tl_dtype type, size_t height, size_t vectors, const tl_tiles *tiles,
                              size_t first) {
  bool fuses = type == TL_FLOAT32;
  size_t count = height * vectors;
  const char *rows[HALF_ROWS];
  size_t places[HALF_ROWS];
  EACH(r, height) {
    size_t row = TL_MIN(first + r, tiles->row_count - 1);
    rows[r] = tiles->rows[row];
    places[r] = row * tiles->out_step;
  }
  for (size_t panel = 0; panel < tiles->panels; panel += divide_up(vectors, VECTORS)) {
    v128_t sums[TALL_ROWS * MOST_ACROSS];
    sum_tile(type, height, vectors, tiles, rows, tiles->b + panel * tiles->panel_step, sums);
    size_t across = panel * TL_PANEL_BYTES;
    if (fuses) add_bias(&tiles->epilogue, across, vectors, count, sums);
    if (tiles->addend) {
      apply_sign(type, tiles, count, sums);
      EACH(i, count) {
        const char *addend = tiles->addend + across + places[i / vectors];
        sums[i] =
            lanes_add(summed(type), sums[i], wasm_v128_load(addend + i % vectors * VECTOR_BYTES));
      }
    }
    if (fuses) activate(&tiles->epilogue, across, vectors, count, sums);
    char *out = tiles->out + across;
    EACH(r, height) store_vectors(out + places[r], sums + r * vectors, vectors);
  }
}

TL_INLINE void multiply_strips(tl_dtype type, size_t height, size_t vectors, const tl_tiles *tiles,
                               size_t begin, size_t end) {
  for (size_t first = begin; first < end; first += height) {
    multiply_strip(type, height, vectors, tiles, first);
  }
}

/* Adds `depths` rows of B, each times its element of `a`, onto `bytes` of sums. With no `from`, the
 * sums start here. */
TL_INLINE void add_rows(tl_dtype type, size_t depths, const char *a, const char *b, size_t b_step,
                        const char *from, char *to, size_t bytes) {
  v128_t factors[STREAMS];
  EACH(k, depths) factors[k] = lanes_splat(type, a + k * lane_bytes(type));
  for (size_t at = 0; at != bytes; at += TL_PANEL_BYTES) {
    v128_t sums[VECTORS] = {0}, row[VECTORS];
    if (from) load_vectors(sums, opaque(from + at), VECTORS);
    EACH(k, depths) {
      load_vectors(row, opaque(b + k * b_step + at), VECTORS);
      EACH(v, VECTORS) sums[v] = lanes_madd(type, factors[k], row[v], sums[v]);
    }
    store_vectors(opaque(to + at), sums, VECTORS);
  }
}

/* Reads B in the order in which it lies, which is a quarter faster from afar than in tiles. An
 * outer product gains as much by writing in order. */
TL_INLINE void multiply_wide(tl_dtype type, const tl_tiles *tiles) {
  _Alignas(TL_CACHE_LINE) char sums[TL_WIDE_PANELS * TL_PANEL_BYTES];
  size_t bytes = tiles->panels * TL_PANEL_BYTES;
  size_t b_step = tiles->b_step;
  for (size_t row = 0; row < tiles->row_count; row++) {
    const char *b = tiles->b;
    char *out = tiles->out + row * tiles->out_step;
    if (tiles->run_count * tiles->run_length == 1 && !tiles->addend) {
      add_rows(type, 1, tiles->rows[row] + tiles->runs[0], b, b_step, NULL, out, bytes);
      continue;
    }
    memset(sums, 0, bytes);
    for (size_t run = 0; run < tiles->run_count; run++) {
      const char *a = tiles->rows[row] + tiles->runs[run];
      for (size_t left = tiles->run_length, depths; left; left -= depths) {
        depths = left < STREAMS ? 1 : STREAMS;
        left < STREAMS ? add_rows(type, 1, a, b, b_step, sums, sums, bytes)
                       : add_rows(type, STREAMS, a, b, b_step, sums, sums, bytes);
        a += depths * lane_bytes(type);
        b += depths * b_step;
      }
    }
    if (tiles->addend) {
      tl_elementwise_binary(tiles->subtracts ? TL_PRIMITIVE_SUB : TL_PRIMITIVE_ADD, type, out, out,
                            sums, bytes / lane_bytes(type));
    } else {
      memcpy(out, sums, bytes);
    }
  }
}

/* Lane 0 gets the sum of all lanes. */
TL_INLINE v128_t add_across(tl_dtype type, v128_t x) {
  x = lanes_add(type, x, wasm_i64x2_shuffle(x, x, 1, 1));
  return lane_bytes(type) == 4 ? lanes_add(type, x, wasm_i32x4_shuffle(x, x, 1, 1, 1, 1)) : x;
}

/* Two vectors of partial sums for each of `height` rows. */
TL_INLINE void sum_dots(tl_dtype type, size_t height, const tl_tiles *tiles,
                        const char *const *rows, const char *b, v128_t sums[][2]) {
  size_t bytes = tiles->run_length * lane_bytes(type);
  v128_t in_tail = tl_leading_mask(bytes % VECTOR_BYTES);
  EACH(r, height) sums[r][0] = sums[r][1] = wasm_i32x4_const_splat(0);
  for (size_t run = 0; run < tiles->run_count; run++) {
    size_t at = tiles->runs[run];
    for (size_t end = at + (bytes & -TL_PANEL_BYTES); at != end; at += TL_PANEL_BYTES) {
      EACH(v, 2) {
        v128_t down = wasm_v128_load(b + v * VECTOR_BYTES);
        EACH(r, height) {
          v128_t a = wasm_v128_load(rows[r] + at + v * VECTOR_BYTES);
          sums[r][v] = lanes_madd(type, a, down, sums[r][v]);
        }
      }
      b += TL_PANEL_BYTES;
    }
    if (bytes & VECTOR_BYTES) {
      v128_t down = wasm_v128_load(b);
      EACH(r, height)
      sums[r][0] = lanes_madd(type, wasm_v128_load(rows[r] + at), down, sums[r][0]);
      b += VECTOR_BYTES;
      at += VECTOR_BYTES;
    }
    if (bytes % VECTOR_BYTES) {
      /* Both sides are masked, since what follows either may be NaN. */
      v128_t down = wasm_v128_and(wasm_v128_load(b), in_tail);
      EACH(r, height) {
        v128_t a = wasm_v128_and(wasm_v128_load(rows[r] + at), in_tail);
        sums[r][1] = lanes_madd(type, a, down, sums[r][1]);
      }
      b += bytes % VECTOR_BYTES;
    }
  }
}

/* Rows [first, first + height) against every column. Any beyond the last are not stored. */
TL_INLINE void multiply_dot_rows(tl_dtype type, size_t height, const tl_tiles *tiles,
                                 size_t first) {
  size_t count = TL_MIN(tiles->row_count - first, height);
  const char *rows[SHORT_ROWS];
  EACH(r, height) rows[r] = tiles->rows[first + TL_MIN(r, count - 1)];
  for (size_t column = 0; column < tiles->panels; column++) {
    v128_t sums[SHORT_ROWS][2];
    sum_dots(type, height, tiles, rows, tiles->b + column * tiles->panel_step, sums);
    EACH(r, height) {
      if (r >= count) continue;
      size_t place = (first + r) * tiles->out_step + column * lane_bytes(type);
      v128_t sum = add_across(type, lanes_add(type, sums[r][0], sums[r][1]));
      apply_sign(type, tiles, 1, &sum);
      if (tiles->addend) sum = lanes_add(type, sum, lanes_splat(type, tiles->addend + place));
      tl_store_partial(tiles->out + place, sum, lane_bytes(type));
    }
  }
}

TL_INLINE void multiply_dots(tl_dtype type, const tl_tiles *tiles) {
  for (size_t first = 0; first < tiles->row_count; first += SHORT_ROWS) {
    first + 1 == tiles->row_count ? multiply_dot_rows(type, 1, tiles, first)
                                  : multiply_dot_rows(type, SHORT_ROWS, tiles, first);
  }
}

#define STRIPS(name, type, height, vectors)                                                        \
  static void name(const tl_tiles *tiles) {                                                        \
    multiply_strips(type, height, vectors, tiles, 0, tiles->row_count);                            \
  }
#define WIDE(name, type)                                                                           \
  static void name(const tl_tiles *tiles) { multiply_wide(type, tiles); }
#define DOTS(name, type)                                                                           \
  static void name(const tl_tiles *tiles) { multiply_dots(type, tiles); }

STRIPS(i16_4x8, TL_INT16, SHORT_ROWS, VECTORS)
STRIPS(i32_4x8, TL_INT32, SHORT_ROWS, VECTORS)
STRIPS(i64_1x4, TL_INT64, 1, VECTORS)
STRIPS(f32_half, TL_FLOAT32, HALF_ROWS, 1)
STRIPS(f64_half, TL_FLOAT64, HALF_ROWS, 1)
WIDE(f32_wide, TL_FLOAT32)
WIDE(f64_wide, TL_FLOAT64)
DOTS(i32_dots, TL_INT32)
DOTS(f32_dots, TL_FLOAT32)
DOTS(f64_dots, TL_FLOAT64)

/* How many rows go in tall strips. Up to two short ones follow, where they waste fewer rows. */
static size_t tall_rows(size_t count) {
  if (TALL_ROWS == SHORT_ROWS || tl_engine_spills) return 0;
  size_t spare = count % TALL_ROWS;
  if (spare && spare <= 2 && count > TALL_ROWS) spare += TALL_ROWS;
  return spare == TALL_ROWS - 1 ? count : count - spare;
}

#define TALL(name, type, vectors)                                                                  \
  static TL_NOINLINE void name##_rest(const tl_tiles *tiles, size_t begin) {                       \
    multiply_strips(type, SHORT_ROWS, vectors, tiles, begin, tiles->row_count);                    \
  }                                                                                                \
  static void name(const tl_tiles *tiles) {                                                        \
    size_t tall = tall_rows(tiles->row_count);                                                     \
    multiply_strips(type, TALL_ROWS, vectors, tiles, 0, tall);                                     \
    if (tall < tiles->row_count) name##_rest(tiles, tall);                                         \
  }

TALL(f32_tall, TL_FLOAT32, VECTORS)
TALL(f64_tall, TL_FLOAT64, VECTORS)
/* Every engine that widens vectors has relaxed SIMD, so the plain build leaves these out. */
TALL(f32_double, TL_FLOAT32, MOST_ACROSS)
TALL(f64_double, TL_FLOAT64, MOST_ACROSS)

static tl_tile_trial trial;

static void sample_tiles(bool doubled) {
  enum { DEPTH = 64, PANELS = 2, ROWS = 2 * TALL_ROWS, REPEATS = 256 };
  _Alignas(TL_CACHE_LINE) char zeros[DEPTH * PANELS * TL_PANEL_BYTES] = {0};
  _Alignas(TL_CACHE_LINE) char out[ROWS * PANELS * TL_PANEL_BYTES];
  const char *rows[ROWS];
  for (size_t r = 0; r < ROWS; r++) rows[r] = zeros;
  tl_tiles tiles = {.rows = rows,
                    .row_count = ROWS,
                    .runs = &(size_t){0},
                    .run_count = 1,
                    .run_length = DEPTH,
                    .b = zeros,
                    .b_step = TL_PANEL_BYTES,
                    .panel_step = sizeof zeros / PANELS,
                    .panels = PANELS,
                    .out = out,
                    .out_step = sizeof out / ROWS};
  for (int i = 0; i < REPEATS; i++) (doubled ? f32_double : f32_tall)(&tiles);
}

void tl_expect_multiplications(uint64_t count) {
  if (TL_HAS_FMA) tl_try_tiles(&trial, count, sample_tiles);
}

bool tl_uses_double_tiles(void) { return TL_HAS_FMA && tl_favours_double_tiles(&trial); }

const tl_tile_kernels *tl_tile_kernels_of(tl_dtype type) {
  static const tl_tile_kernels f32 = {f32_tall, f32_wide, f32_dots, f32_half,
                                      TL_HAS_FMA ? f32_double : NULL};
  static const tl_tile_kernels f64 = {f64_tall, f64_wide, f64_dots, f64_half,
                                      TL_HAS_FMA ? f64_double : NULL};
  static const tl_tile_kernels i16 = {i16_4x8};
  static const tl_tile_kernels i32 = {i32_4x8, NULL, i32_dots};
  static const tl_tile_kernels i64 = {i64_1x4};
  if (type == TL_FLOAT32) return &f32;
  if (type == TL_FLOAT64) return &f64;
  if (type == TL_INT16) return &i16;
  return type == TL_INT32 ? &i32 : &i64;
}
