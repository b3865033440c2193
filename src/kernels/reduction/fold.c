#include "kernels/reduction/fold.h"

#include "base/env.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/fill.h"
#include "kernels/simd.h"

/* How many vectors of uint16 fit a 32-bit total. */
enum { INTEGER_CHAIN = 4096 };
/* How many vectors, added four at a time, keep a float32 chain within TL_FLOAT_CHAIN. */
enum { LINED_CHAIN = 32 };

/* How many rows a column takes at once. Each has a load instruction of its own, whose steady stride
 * the prefetcher can follow. Extremes of floats, whose totals cost little, are 10% faster by fours.
 */
enum { DEPTH = 8, EXTREME_DEPTH = 4 };

/* Each kind: the widths of an element and of a total, and the kind that merges totals. */
#define VECTOR_FOLDS(X)                                                                            \
  X(SUM_F32, 4, 8, SUM_F64)                                                                        \
  X(SUM_F64, 8, 8, SUM_F64)                                                                        \
  X(NAN_SUM_F64, 8, 8, SUM_F64)                                                                    \
  X(SHORT_SUM_F32, 4, 4, SHORT_SUM_F32)                                                            \
  X(SUM_U8, 1, 8, SUM_I64)                                                                         \
  X(SUM_U16, 2, 8, SUM_I64)                                                                        \
  X(SUM_I32, 4, 8, SUM_I64)                                                                        \
  X(SUM_I64, 8, 8, SUM_I64)                                                                        \
  X(PROD_F32, 4, 8, PROD_F64)                                                                      \
  X(PROD_F64, 8, 8, PROD_F64)                                                                      \
  X(MAX_I8, 1, 1, MAX_I8)                                                                          \
  X(MAX_I16, 2, 2, MAX_I16)                                                                        \
  X(MAX_I32, 4, 4, MAX_I32)                                                                        \
  X(MAX_F32, 4, 4, MAX_F32)                                                                        \
  X(MIN_F32, 4, 4, MIN_F32)                                                                        \
  X(MAX_F64, 8, 8, MAX_F64)                                                                        \
  X(NAN_MAX_F64, 8, 8, NAN_MAX_F64)

/* These share one scalar loop. */
#define RARE_FOLDS(X) X(PROD_I64, 8, 8, PROD_I64) X(MAX_I64, 8, 8, MAX_I64)

/* As 8 bytes of totals. A sum's is zero. */
static const uint64_t identities[TL_FOLD_KINDS] = {
    [TL_FOLD_PROD_I64] = 1,
    [TL_FOLD_PROD_F32] = 0x3ff0000000000000,
    [TL_FOLD_PROD_F64] = 0x3ff0000000000000,
    [TL_FOLD_MAX_BOOL] = 0x8080808080808080,
    [TL_FOLD_MAX_I8] = 0x8080808080808080,
    [TL_FOLD_MAX_I16] = 0x8000800080008000,
    [TL_FOLD_MAX_I32] = 0x8000000080000000,
    [TL_FOLD_MAX_I64] = 0x8000000000000000,
    [TL_FOLD_MAX_F32] = 0xff800000ff800000,
    [TL_FOLD_MIN_F32] = 0x7f8000007f800000,
    [TL_FOLD_MAX_F64] = 0xfff0000000000000,
    [TL_FOLD_NAN_MAX_F64] = UINT64_MAX,
};

TL_NOINLINE void tl_fold_start(tl_fold_kind kind, void *totals, size_t count) {
  static const double complex_one[] = {1, 0};
  tl_fill(totals, count, tl_folds[kind].total_width,
          kind == TL_FOLD_PROD_C128 ? (const void *)complex_one : &identities[kind]);
}

/* The elements of a vector as they enter the fold. */
TL_INLINE v128_t prepare(tl_fold_kind kind, v128_t x, v128_t flip) {
  if (kind == TL_FOLD_NAN_SUM_F64) return x & wasm_f64x2_eq(x, x);
  if (kind == TL_FOLD_MAX_F32 || kind == TL_FOLD_MIN_F32) return x;
  bool flips = kind >= TL_FOLD_MAX_I8 || (kind >= TL_FOLD_SUM_U8 && kind <= TL_FOLD_SUM_I32);
  return flips ? x ^ flip : x;
}

/* Narrow integers are summed in lanes twice as wide, or in the case of uint8 rows four times. */
TL_INLINE v128_t combine(tl_fold_kind kind, v128_t a, v128_t x) {
  switch (kind) {
  case TL_FOLD_SUM_F32:
  case TL_FOLD_SHORT_SUM_F32: return wasm_f32x4_add(a, x);
  case TL_FOLD_SUM_F64:
  case TL_FOLD_NAN_SUM_F64: return wasm_f64x2_add(a, x);
  case TL_FOLD_SUM_U8: /* no 16-bit lane of a column overflows into its neighbour */
  case TL_FOLD_SUM_U16: return wasm_i32x4_add(a, x);
  case TL_FOLD_PROD_F32:
  case TL_FOLD_PROD_F64: return wasm_f64x2_mul(a, x);
  case TL_FOLD_MAX_I8: return wasm_i8x16_max(a, x);
  case TL_FOLD_MAX_I16: return wasm_i16x8_max(a, x);
  case TL_FOLD_MAX_I32: return wasm_i32x4_max(a, x);
  /* pmax keeps its first operand when either is NaN, and all ones is a NaN. */
  case TL_FOLD_MAX_F32: return wasm_f32x4_pmax(a, x) | wasm_f32x4_ne(x, x);
  case TL_FOLD_MIN_F32: return wasm_f32x4_pmin(a, x) | wasm_f32x4_ne(x, x);
  case TL_FOLD_MAX_F64: return wasm_f64x2_pmax(a, x) | wasm_f64x2_ne(x, x);
  case TL_FOLD_NAN_MAX_F64: return tl_select64(a, wasm_f64x2_pmax(x, a), wasm_f64x2_ne(x, x));
  default: return wasm_i64x2_add(a, x);
  }
}

/* Whether the lanes that accumulate are narrower than the totals. */
TL_INLINE bool widens(tl_fold_kind kind) {
  return kind == TL_FOLD_SUM_F32 || kind == TL_FOLD_SUM_U8 || kind == TL_FOLD_SUM_U16;
}

/* Adds four 32-bit lanes to four 64-bit totals. */
TL_INLINE void add_widened(tl_fold_kind kind, v128_t *low, v128_t *high, v128_t x) {
  if (kind == TL_FOLD_SUM_F32) {
    *low = wasm_f64x2_add(*low, wasm_f64x2_promote_low_f32x4(x));
    *high = wasm_f64x2_add(*high, wasm_f64x2_promote_low_f32x4(wasm_i64x2_shuffle(x, x, 1, 1)));
  } else {
    *low = wasm_i64x2_add(*low, wasm_u64x2_extend_low_u32x4(x));
    *high = wasm_i64x2_add(*high, wasm_u64x2_extend_high_u32x4(x));
  }
}

/* ---- Along rows: four at a time, so that short ones share the work of joining lanes ---- */

TL_INLINE v128_t join_neighbours(tl_fold_kind kind, v128_t x) {
  switch (kind) {
  case TL_FOLD_SUM_U8: return wasm_u32x4_extadd_pairwise_u16x8(wasm_u16x8_extadd_pairwise_u8x16(x));
  case TL_FOLD_SUM_U16: return wasm_u32x4_extadd_pairwise_u16x8(x);
  case TL_FOLD_SUM_I32:
    return wasm_i64x2_add(wasm_i64x2_extend_low_i32x4(x), wasm_i64x2_extend_high_i32x4(x));
  case TL_FOLD_PROD_F32:
    return wasm_f64x2_mul(wasm_f64x2_promote_low_f32x4(x),
                          wasm_f64x2_promote_low_f32x4(wasm_i64x2_shuffle(x, x, 1, 1)));
  default: return x;
  }
}

/* The halves of `a` combined, and beside them those of `b`. */
TL_INLINE v128_t join_halves(tl_fold_kind kind, v128_t a, v128_t b) {
  return combine(kind, wasm_i64x2_shuffle(a, b, 0, 2), wasm_i64x2_shuffle(a, b, 1, 3));
}

TL_INLINE v128_t join_quarters(tl_fold_kind kind, v128_t a, v128_t b) {
  return combine(kind, wasm_i32x4_shuffle(a, b, 0, 2, 4, 6), wasm_i32x4_shuffle(a, b, 1, 3, 5, 7));
}

/* Brings each 32-bit lane down to one element, and packs the four. */
TL_INLINE v128_t join_narrow(tl_fold_kind kind, size_t width, v128_t x) {
  if (width == 4) return x;
  x = combine(kind, x, wasm_u32x4_shr(x, 16));
  if (width == 2) return wasm_i16x8_shuffle(x, x, 0, 2, 4, 6, 0, 2, 4, 6);
  x = combine(kind, x, wasm_u32x4_shr(x, 8));
  return wasm_i8x16_shuffle(x, x, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12);
}

/* A cache line at once, which is worth its bytes only for plain float32 sums. */
TL_INLINE v128_t add_line(v128_t total, const char *in) {
  v128_t first = wasm_f32x4_add(wasm_v128_load(in), wasm_v128_load(in + 16));
  v128_t second = wasm_f32x4_add(wasm_v128_load(in + 32), wasm_v128_load(in + 48));
  return wasm_f32x4_add(total, wasm_f32x4_add(first, second));
}

/* Adds int32 in their own width, and their high halves apart to recover what wrapped. Widening each
 * takes twice the instructions. It takes at most INTEGER_CHAIN vectors. */
TL_INLINE void add_int32(v128_t *lanes, const char *const *rows, size_t at, size_t stop,
                         v128_t flip) {
  v128_t sums[4] = {0}, highs[4] = {0};
  for (; at != stop; at += 16) {
    TL_UNROLL
    for (int k = 0; k < 4; k++) {
      v128_t x = wasm_v128_load(rows[k] + at) ^ flip;
      sums[k] = wasm_i32x4_add(sums[k], x);
      highs[k] = wasm_i32x4_add(highs[k], wasm_i32x4_shr(x, 16));
    }
  }
  TL_UNROLL
  for (int k = 0; k < 4; k++) {
    v128_t lows = wasm_i32x4_sub(sums[k], wasm_i32x4_shl(highs[k], 16));
    v128_t high = wasm_i64x2_shl(join_neighbours(TL_FOLD_SUM_I32, highs[k]), 16);
    lanes[k] =
        wasm_i64x2_add(lanes[k], wasm_i64x2_add(high, join_neighbours(TL_FOLD_SUM_I32, lows)));
  }
}

TL_INLINE void fold_rows(tl_fold_kind kind, size_t width, size_t total_width, char *totals,
                         const char *in, size_t rows, size_t length, uint64_t flip_bits) {
  size_t bytes = length * width;
  size_t tail = (bytes - 1) & ~(size_t)15;
  size_t chain = 16 * (size_t)(kind == TL_FOLD_SUM_F32 ? LINED_CHAIN : INTEGER_CHAIN);
  v128_t flip = wasm_u64x2_splat(flip_bits);
  v128_t mask = tl_leading_mask(bytes - tail);
  v128_t neutral =
      kind == TL_FOLD_PROD_F32 ? wasm_f32x4_splat(1) : wasm_u64x2_splat(identities[kind]);
  v128_t filler = wasm_v128_andnot(neutral, mask);
  /* The last four overlap those before; with fewer than four, each is taken alone. */
  size_t gap = rows < 4 ? 0 : bytes, step = rows < 4 ? 1 : 4, last = rows - step;
  for (size_t r = 0;; r = r + step < last ? r + step : last) {
    const char *row[4];
    v128_t lanes[4];
    TL_UNROLL
    for (size_t k = 0; k < 4; k++) {
      row[k] = k ? row[k - 1] + gap : in + r * bytes;
      v128_t x = prepare(kind, wasm_v128_load(row[k] + tail), flip);
      lanes[k] = join_neighbours(kind, (x & mask) | filler);
    }
    v128_t low = {0}, high = {0};
    size_t at = 0;
    do {
      size_t stop =
          (widens(kind) || kind == TL_FOLD_SUM_I32) && tail - at > chain ? at + chain : tail;
      for (; kind == TL_FOLD_SUM_F32 && stop - at >= 64; at += 64) {
        TL_UNROLL
        for (int k = 0; k < 4; k++) lanes[k] = add_line(lanes[k], row[k] + at);
      }
      if (kind == TL_FOLD_SUM_I32) {
        flip_bits ? add_int32(lanes, row, at, stop, flip)
                  : add_int32(lanes, row, at, stop, (v128_t){0});
        at = stop;
      }
      for (; at != stop; at += 16) {
        TL_UNROLL
        for (int k = 0; k < 4; k++) {
          v128_t x = prepare(kind, wasm_v128_load(row[k] + at), flip);
          lanes[k] = combine(kind, lanes[k], join_neighbours(kind, x));
        }
      }
      v128_t first = join_halves(kind, lanes[0], lanes[1]);
      v128_t second = join_halves(kind, lanes[2], lanes[3]);
      if (widens(kind)) {
        add_widened(kind, &low, &high, join_quarters(kind, first, second));
        lanes[0] = lanes[1] = lanes[2] = lanes[3] = (v128_t){0};
      } else {
        low =
            total_width == 8 ? first : join_narrow(kind, width, join_quarters(kind, first, second));
        high = second;
      }
    } while (at != tail);
    wasm_v128_store(totals + r * total_width, low);
    if (total_width == 8) wasm_v128_store(totals + r * total_width + 16, high);
    if (r == last) return;
  }
}

/* ---- Down columns: a few rows at a time, so that memory is read in long runs ---- */

TL_INLINE v128_t load_columns(tl_fold_kind kind, const char *in, v128_t flip) {
  switch (kind) {
  case TL_FOLD_SUM_U8: return wasm_u16x8_load8x8(in) ^ wasm_u16x8_extend_low_u8x16(flip);
  case TL_FOLD_SUM_U16: return wasm_u32x4_load16x4(in) ^ wasm_u32x4_extend_low_u16x8(flip);
  case TL_FOLD_SUM_I32: return wasm_i64x2_load32x2(in) ^ wasm_i64x2_extend_low_i32x4(flip);
  case TL_FOLD_PROD_F32: return wasm_f64x2_promote_low_f32x4(wasm_v128_load64_zero(in));
  default: return prepare(kind, wasm_v128_load(in), flip);
  }
}

TL_INLINE void widen_into(tl_fold_kind kind, char *totals, v128_t x) {
  v128_t low = wasm_v128_load(totals), high = wasm_v128_load(totals + 16);
  add_widened(kind, &low, &high, x);
  wasm_v128_store(totals, low);
  wasm_v128_store(totals + 16, high);
}

TL_INLINE void flush(tl_fold_kind kind, char *totals, v128_t x) {
  if (kind == TL_FOLD_SUM_U8) {
    widen_into(kind, totals, wasm_u32x4_extend_low_u16x8(x));
    widen_into(kind, totals + 32, wasm_u32x4_extend_high_u16x8(x));
  } else if (widens(kind)) {
    widen_into(kind, totals, x);
  } else {
    wasm_v128_store(totals, combine(kind, wasm_v128_load(totals), x));
  }
}

/* The others are not worth the bytes of an unrolled loop. */
TL_INLINE bool is_common(tl_fold_kind kind) {
  return kind == TL_FOLD_SUM_F32 || kind == TL_FOLD_SUM_F64 || kind == TL_FOLD_MAX_I16 ||
         kind == TL_FOLD_MAX_F32 || kind == TL_FOLD_MIN_F32;
}

TL_INLINE void fold_columns(tl_fold_kind kind, size_t width, size_t total_width, char *totals,
                            const char *in, size_t rows, size_t stride, size_t count,
                            uint64_t flip_bits) {
  bool doubles = (kind >= TL_FOLD_SUM_U8 && kind <= TL_FOLD_SUM_I32) || kind == TL_FOLD_PROD_F32;
  size_t lane_width = doubles ? 2 * width : width;
  size_t lanes = 16 / lane_width;
  v128_t flip = wasm_u64x2_splat(flip_bits);
  v128_t identity = wasm_u64x2_splat(identities[kind]);
  size_t most = kind >= TL_FOLD_MAX_F32 ? EXTREME_DEPTH : DEPTH;
  stride *= width;
  for (size_t depth; rows; rows -= depth, in += depth * stride) {
    depth = rows < most ? rows : most;
    size_t j = 0;
    for (; is_common(kind) && depth == most && j + lanes <= count; j += lanes) {
      const char *row = in + j * width;
      v128_t strip = load_columns(kind, row, flip);
      TL_UNROLL
      for (size_t r = 1; r < most; r++) {
        strip = combine(kind, strip, load_columns(kind, row += stride, flip));
      }
      flush(kind, totals + j * total_width, strip);
    }
    for (; j < count; j += lanes) {
      v128_t strip = identity;
      const char *row = in + j * width;
      for (size_t r = depth; r; r--, row += stride) {
        strip = combine(kind, strip, load_columns(kind, row, flip));
      }
      v128_t mask = tl_leading_mask(count - j < lanes ? (count - j) * lane_width : 16);
      flush(kind, totals + j * total_width, wasm_v128_bitselect(strip, identity, mask));
    }
  }
}

/* ---- Rare kinds of 64 bits ---- */

static TL_NOINLINE void rare_columns(uint64_t *totals, const uint64_t *in, size_t rows,
                                     size_t stride, size_t count, uint64_t flip,
                                     tl_fold_kind kind) {
  for (; rows; rows--, in += stride) {
    for (size_t j = 0; j < count; j++) {
      if (kind == TL_FOLD_PROD_I64) {
        totals[j] *= in[j];
      } else if ((int64_t)(in[j] ^ flip) > (int64_t)totals[j]) {
        totals[j] = in[j] ^ flip;
      }
    }
  }
}

static TL_NOINLINE void rare_rows(uint64_t *totals, const uint64_t *in, size_t rows, size_t length,
                                  uint64_t flip, tl_fold_kind kind) {
  tl_fold_start(kind, totals, rows);
  for (; rows; rows--, in += length) rare_columns(totals++, in, length, 1, 1, flip, kind);
}

/* ---- Complex products, where an element fills a vector ---- */

static TL_NOINLINE void complex_columns(void *totals, const void *in, size_t rows, size_t stride,
                                        size_t count, uint64_t flip) {
  for (const double *row = in; rows; rows--, row += 2 * stride) {
    tl_elementwise_binary(TL_PRIMITIVE_MUL, TL_COMPLEX128, totals, totals, row, count);
  }
}

static void complex_rows(void *totals, const void *in, size_t rows, size_t length, uint64_t flip) {
  tl_fold_start(TL_FOLD_PROD_C128, totals, rows);
  for (size_t r = 0; r < rows; r++) {
    complex_columns((double *)totals + 2 * r, (const double *)in + 2 * r * length, length, 1, 1, 0);
  }
}

#define DEFINE_FOLD(kind, width, total_width, merge)                                               \
  static void rows_##kind(void *totals, const void *in, size_t rows, size_t length,                \
                          uint64_t flip) {                                                         \
    fold_rows(TL_FOLD_##kind, width, total_width, totals, in, rows, length, flip);                 \
  }                                                                                                \
  static void columns_##kind(void *totals, const void *in, size_t rows, size_t stride,             \
                             size_t count, uint64_t flip) {                                        \
    fold_columns(TL_FOLD_##kind, width, total_width, totals, in, rows, stride, count, flip);       \
  }
#define DEFINE_RARE_FOLD(kind, width, total_width, merge)                                          \
  static void rows_##kind(void *totals, const void *in, size_t rows, size_t length,                \
                          uint64_t flip) {                                                         \
    rare_rows(totals, in, rows, length, flip, TL_FOLD_##kind);                                     \
  }                                                                                                \
  static void columns_##kind(void *totals, const void *in, size_t rows, size_t stride,             \
                             size_t count, uint64_t flip) {                                        \
    rare_columns(totals, in, rows, stride, count, flip, TL_FOLD_##kind);                           \
  }
#define LIST_FOLD(kind, width, total_width, merge)                                                 \
  [TL_FOLD_##kind] = {rows_##kind, columns_##kind, width, total_width, TL_FOLD_##merge},

VECTOR_FOLDS(DEFINE_FOLD)
RARE_FOLDS(DEFINE_RARE_FOLD)

/* The flip leaves the lowest bit set in an element that settles its row, so the rest is not read.
 */
static void bool_rows(void *totals, const void *in, size_t rows, size_t length, uint64_t flip) {
  if (length < 64) {
    rows_MAX_I8(totals, in, rows, length, flip);
    return;
  }
  v128_t unsettling = wasm_i8x16_splat((int8_t)(flip & 1));
  for (size_t r = 0; r < rows; r++) {
    bool is_settled = false;
    for (size_t at = 0; at < length && !is_settled; at += 64) {
      const char *line = (const char *)in + r * length + TL_MIN(at, length - 64);
      v128_t any = {0};
      TL_UNROLL
      for (size_t k = 0; k < 4; k++) any |= wasm_v128_load(line + 16 * k) ^ unsettling;
      is_settled = wasm_v128_any_true(any);
    }
    ((uint8_t *)totals)[r] = (uint8_t)((flip & ~1ULL) | is_settled);
  }
}

const tl_fold tl_folds[TL_FOLD_KINDS] = {
    [TL_FOLD_MAX_BOOL] = {bool_rows, columns_MAX_I8, 1, 1, TL_FOLD_MAX_I8},
    [TL_FOLD_PROD_C128] = {complex_rows, complex_columns, 16, 16, TL_FOLD_PROD_C128},
    VECTOR_FOLDS(LIST_FOLD) RARE_FOLDS(LIST_FOLD)};
