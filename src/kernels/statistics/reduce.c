#include "kernels/statistics/reduce.h"

#include "kernels/cast.h"
#include "kernels/fill.h"
#include "kernels/simd.h"

enum {
  BLOCK_BYTES = 16384, /* of totals, which stay in the first cache */
  PIECE_ELEMENTS = 65536,
  LEAST_PIECE_ROWS = 240, /* keeps the totals of pieces under 1% of the input */
  WIDE_ROW = 128,         /* narrower rows are laid side by side until they are this wide */
};

/* The top bit of every element in 8 bytes. */
static TL_NOINLINE uint64_t sign_bits(size_t width) {
  uint64_t bits = (uint64_t)1 << 63;
  for (size_t shift = 8 * width; shift < 64; shift *= 2) bits |= bits >> shift;
  return bits;
}

static tl_reducer float_reducer(unsigned how, bool wide) {
  unsigned kind = how & TL_REDUCE_KIND;
  unsigned offset = wide + (how & TL_REDUCE_SKIPS_NAN ? 2 : 0);
  tl_dtype input = wide ? TL_FLOAT64 : TL_FLOAT32;
  uint64_t flip = kind == TL_REDUCE_MIN ? sign_bits(tl_width(input)) : 0;
  if (kind == TL_REDUCE_SUM) {
    return (tl_reducer){TL_FOLD_SUM_F32 + offset, 0, 0, input, TL_FLOAT64, how};
  }
  if (how == TL_REDUCE_MIN && !wide) return (tl_reducer){TL_FOLD_MIN_F32, 0, 0, input, input, how};
  offset += kind == TL_REDUCE_PROD ? TL_FOLD_PROD_F32 : TL_FOLD_MAX_F32;
  return (tl_reducer){offset, flip, flip, input, input, how};
}

tl_reducer tl_reducer_for(unsigned how, tl_dtype dtype) {
  if (tl_dtype_in(dtype, TL_FLOATS)) return float_reducer(how, dtype == TL_FLOAT64);
  if (tl_dtype_in(dtype, TL_COMPLEXES)) {
    return (tl_reducer){TL_FOLD_PROD_C128, 0, 0, TL_COMPLEX128, TL_COMPLEX128, how};
  }
  unsigned kind = how & TL_REDUCE_KIND;
  size_t width = tl_width(dtype);
  unsigned order = (unsigned)__builtin_ctz((unsigned)width);
  bool is_signed = tl_dtype_in(dtype, TL_SIGNED);
  if (kind == TL_REDUCE_PROD) {
    tl_dtype input = width == 8 ? dtype : TL_INT64;
    return (tl_reducer){TL_FOLD_PROD_I64, 0, 0, input, input, how};
  }
  if (kind == TL_REDUCE_SUM) {
    uint64_t flip = is_signed && width < 8 ? sign_bits(width) : 0;
    tl_dtype total = is_signed ? TL_INT64 : TL_UINT64;
    return (tl_reducer){TL_FOLD_SUM_U8 + order, flip, flip & (0 - flip), dtype, total, how};
  }
  uint64_t flip = (is_signed ? 0 : sign_bits(width)) ^ (kind == TL_REDUCE_MIN ? UINT64_MAX : 0);
  return (tl_reducer){
      TL_FOLD_MAX_I8 + order, flip, flip, dtype, dtype == TL_BOOL ? TL_UINT8 : dtype, how};
}

static void divide_floats(double *totals, size_t count, size_t terms) {
  v128_t divisor = wasm_f64x2_splat((double)terms);
  for (size_t i = 0; i < count; i += 2) {
    wasm_v128_store(totals + i, wasm_f64x2_div(wasm_v128_load(totals + i), divisor));
  }
}

static void divide_narrow_floats(float *totals, size_t count, size_t terms) {
  v128_t divisor = wasm_f32x4_splat((float)terms);
  for (size_t i = 0; i < count; i += 4) {
    wasm_v128_store(totals + i, wasm_f32x4_div(wasm_v128_load(totals + i), divisor));
  }
}

static void divide_integers(uint64_t *totals, size_t count, size_t terms, bool is_signed) {
  for (size_t i = 0; terms && i < count; i++) {
    totals[i] = is_signed ? (uint64_t)((int64_t)totals[i] / (int64_t)terms) : totals[i] / terms;
  }
}

void tl_reduce_finish(const tl_reducer *reducer, void *out, tl_dtype dtype, void *totals,
                      size_t count, size_t terms) {
  bool sums = (reducer->how & TL_REDUCE_KIND) == TL_REDUCE_SUM;
  tl_dtype total = reducer->total;
  if (reducer->undo) {
    v128_t flip = wasm_u64x2_splat(sums ? 0 : reducer->undo);
    v128_t bias = wasm_u64x2_splat(sums ? reducer->undo * terms : 0);
    for (char *at = totals, *end = at + count * tl_width(total); at < end; at += 16) {
      wasm_v128_store(at, wasm_i64x2_sub(wasm_v128_load(at) ^ flip, bias));
    }
  }
  if (reducer->how & TL_REDUCE_AVERAGES) {
    if (total == TL_FLOAT64) {
      divide_floats(totals, count, terms);
    } else if (total == TL_FLOAT32) {
      divide_narrow_floats(totals, count, terms);
    } else if (dtype == TL_FLOAT64) {
      tl_cast(totals, dtype, totals, total, count);
      divide_floats(totals, count, terms);
      total = dtype;
    } else {
      divide_integers(totals, count, terms, total == TL_INT64);
    }
  }
  tl_cast(out, dtype, totals, total, count);
}

void tl_reduce_into(const tl_reducer *reducer, void *totals, const void *in, size_t rows,
                    size_t stride, size_t count) {
  const tl_fold *fold = &tl_folds[reducer->kind];
  _Alignas(16) char partial[2 * WIDE_ROW * 16 + TL_FOLD_PADDING];
  size_t abreast = 1;
  if (stride == 1 && rows >= 16) {
    /* Long quarters keep the alignment of the row. */
    size_t quarter = rows < 1024 ? rows / 4 : rows / 64 * 16, rest = rows - 4 * quarter;
    abreast = rest ? 5 : 4;
    fold->rows(partial, in, 4, quarter, reducer->flip);
    in = (const char *)in + 4 * quarter * fold->width;
    if (rest) fold->rows(partial + 4 * fold->total_width, in, 1, rest, reducer->flip);
  } else if (2 * stride <= WIDE_ROW && rows * stride >= 8 * WIDE_ROW) {
    while (abreast * stride < WIDE_ROW) abreast *= 2;
    size_t width = abreast * stride;
    const char *rest = (const char *)in + rows / abreast * width * fold->width;
    tl_fold_start(reducer->kind, partial, width);
    fold->columns(partial, in, rows / abreast, width, width, reducer->flip);
    fold->columns(partial, rest, 1, width, rows % abreast * stride, reducer->flip);
  } else {
    fold->columns(totals, in, rows, stride, count, reducer->flip);
    return;
  }
  tl_folds[fold->merge].columns(totals, partial, abreast, stride, count, 0);
}

size_t tl_reduce_pieces(tl_around shape) {
  size_t rows = TL_MAX(PIECE_ELEMENTS / shape.inner, (size_t)LEAST_PIECE_ROWS);
  return TL_MAX(shape.length / rows, (size_t)1);
}

/* Else a row is folded as four quarters, which read 30% slower where they are short. */
static bool takes_whole_rows(tl_around shape) {
  return shape.inner == 1 && shape.length && shape.length < (shape.outer < 4 ? 128 : 16384);
}

/* The totals of outputs [first, first + count). */
static void fold_block(const tl_reduce_pass *pass, char *totals, size_t first, size_t count) {
  const tl_fold *fold = &tl_folds[pass->reducer.kind];
  size_t length = pass->shape.length, inner = pass->shape.inner;
  const char *in = pass->in;
  if (takes_whole_rows(pass->shape)) {
    fold->rows(totals, in + first * length * fold->width, count, length, pass->reducer.flip);
    return;
  }
  tl_fold_start(pass->reducer.kind, totals, count);
  size_t piece_rows = length / pass->pieces & ~(size_t)(inner == 1 ? 15 : 0);
  size_t slab = first / inner, column = first % inner;
  size_t piece = slab % pass->pieces;
  in += (slab / pass->pieces * length + piece * piece_rows) * inner * fold->width;
  while (count) {
    size_t taken = TL_MIN(count, inner - column);
    size_t rows = piece_rows;
    if (++piece == pass->pieces) {
      rows = length - (piece - 1) * piece_rows;
      piece = 0;
    }
    tl_reduce_into(&pass->reducer, totals, in + column * fold->width, rows, inner, taken);
    in += rows * inner * fold->width;
    totals += taken * fold->total_width;
    count -= taken;
    column = 0;
  }
}

/* How many outputs are folded together. A block never splits a slab that would fit it whole. */
static size_t block_size(const tl_reduce_pass *pass) {
  size_t most = BLOCK_BYTES / tl_width(pass->reducer.total);
  return pass->shape.inner > most ? most : most - most % pass->shape.inner;
}

static void reduce_task(void *job, size_t begin, size_t end, int worker) {
  const tl_reduce_pass *pass = job;
  _Alignas(TL_FOLD_PADDING) char totals[BLOCK_BYTES + TL_FOLD_PADDING];
  size_t width = tl_width(pass->dtype ? pass->dtype : pass->reducer.total);
  for (size_t block = block_size(pass), count; begin < end; begin += count) {
    char *out = (char *)pass->out + begin * width;
    count = TL_MIN(block, end - begin);
    fold_block(pass, totals, begin, count);
    if (pass->dtype) {
      tl_reduce_finish(&pass->reducer, out, pass->dtype, totals, count, pass->terms);
    } else {
      tl_copy(out, totals, count * width);
    }
  }
}

void tl_reduce(tl_threads *threads, tl_reduce_pass *pass) {
  tl_around shape = pass->shape;
  size_t grain = takes_whole_rows(shape) ? 4 : TL_MIN(block_size(pass), shape.inner);
  tl_parallel_for(threads, shape.outer * pass->pieces * shape.inner, grain,
                  shape.length / pass->pieces + 1, reduce_task, pass);
}
