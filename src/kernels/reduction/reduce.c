#include "kernels/reduction/reduce.h"

#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/fill.h"
#include "kernels/simd.h"

enum {
  BLOCK_BYTES = 16384, /* of totals, which stay in the first cache */
  PIECE_ELEMENTS = 65536,
  LEAST_PIECE_ROWS = 240,      /* keeps the totals of pieces under 1% of the input */
  FETCHED_ROW_ELEMENTS = 2048, /* computed rows of so many stay in the first cache */
  WIDE_ROW = 128,              /* narrower rows are laid side by side until they are this wide */
};

/* The top bit of every element in 8 bytes. */
static TL_NOINLINE uint64_t sign_bits(size_t width) {
  uint64_t bits = (uint64_t)1 << 63;
  for (size_t shift = 8 * width; shift < 64; shift *= 2) bits |= bits >> shift;
  return bits;
}

static tl_fold_kind kind_for(unsigned how, tl_dtype dtype) {
  unsigned order = (unsigned)__builtin_ctz((unsigned)tl_width(dtype));
  bool floats = tl_dtype_in(dtype, TL_FLOATS), skips = floats && how & TL_REDUCE_SKIPS_NAN;
  switch (how & TL_REDUCE_KIND) {
  case TL_REDUCE_SUM:
    return skips    ? TL_FOLD_NAN_SUM_F64
           : floats ? TL_FOLD_SUM_F32 + (order == 3)
                    : TL_FOLD_SUM_U8 + order;
  case TL_REDUCE_PROD:
    return floats                             ? TL_FOLD_PROD_F32 + (order == 3)
           : tl_dtype_in(dtype, TL_COMPLEXES) ? TL_FOLD_PROD_C128
                                              : TL_FOLD_PROD_I64;
  default:
    if (!floats) return dtype == TL_BOOL ? TL_FOLD_MAX_BOOL : TL_FOLD_MAX_I8 + order;
    if (skips || order == 3) return skips ? TL_FOLD_NAN_MAX_F64 : TL_FOLD_MAX_F64;
    return how == TL_REDUCE_MIN ? TL_FOLD_MIN_F32 : TL_FOLD_MAX_F32;
  }
}

tl_reducer tl_reducer_for(unsigned how, tl_dtype dtype) {
  tl_reducer reducer = {kind_for(how, dtype), .input = dtype, .how = how};
  size_t width = tl_folds[reducer.kind].width;
  bool floats = tl_dtype_in(dtype, TL_FLOATS), is_signed = tl_dtype_in(dtype, TL_SIGNED);
  if (width != tl_width(dtype)) {
    reducer.input = width == 16  ? TL_COMPLEX128
                    : width == 4 ? TL_FLOAT32
                    : floats     ? TL_FLOAT64
                                 : TL_INT64;
  }
  reducer.total = dtype == TL_BOOL ? TL_UINT8 : reducer.input;
  uint64_t signs = sign_bits(width);
  how &= TL_REDUCE_KIND;
  if (how == TL_REDUCE_SUM) {
    reducer.total = floats ? TL_FLOAT64 : is_signed ? TL_INT64 : TL_UINT64;
    reducer.flip = !floats && width < 8 && is_signed != (width == 4) ? signs : 0;
    reducer.undo = reducer.flip & (0 - reducer.flip);
    if (!is_signed) reducer.undo = 0 - reducer.undo;
  } else if (how == TL_REDUCE_PROD) {
    if (floats) reducer.total = TL_FLOAT64;
  } else {
    if (how == TL_REDUCE_MIN) reducer.flip = !floats ? UINT64_MAX : width == 8 ? signs : 0;
    reducer.undo = reducer.flip ^= floats || is_signed ? 0 : signs;
  }
  return reducer;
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
    uint64_t undo = reducer->undo * (sums ? terms : 1);
    tl_dtype bits = TL_INT8 + __builtin_ctz((unsigned)tl_width(total));
    tl_elementwise_scalar(sums ? TL_PRIMITIVE_SUB : TL_PRIMITIVE_XOR, bits, totals, totals, &undo,
                          count);
  }
  if (reducer->how & TL_REDUCE_AVERAGES && tl_dtype_in(dtype, TL_FLOATS)) {
    if (!tl_dtype_in(total, TL_FLOATS)) {
      tl_cast(totals, TL_FLOAT64, totals, total, count);
      total = TL_FLOAT64;
    }
    float narrow = (float)terms;
    double wide = (double)terms;
    tl_elementwise_scalar(TL_PRIMITIVE_DIV, total, totals, totals,
                          total == TL_FLOAT32 ? (void *)&narrow : &wide, count);
  } else if (reducer->how & TL_REDUCE_AVERAGES) {
    divide_integers(totals, count, terms, total == TL_INT64);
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

size_t tl_reduce_pieces(const tl_around *shape) {
  if (shape->length <= LEAST_PIECE_ROWS) return 1;
  size_t rows = TL_MAX(PIECE_ELEMENTS / shape->inner, (size_t)LEAST_PIECE_ROWS);
  return TL_MAX(shape->length / rows, (size_t)1);
}

/* Else a row is folded as four quarters, which read 30% slower where they are short. */
static bool takes_whole_rows(tl_around shape) {
  return shape.inner == 1 && shape.length &&
         shape.length < (shape.outer < 4 ? 128 : TL_MOST_FETCHED / 4);
}

static const char *elements_at(const tl_reduce_pass *pass, size_t first, size_t count, int worker) {
  if (pass->source) return pass->source->fetch(pass->source, first, count, worker);
  return (const char *)pass->in + first * tl_folds[pass->reducer.kind].width;
}

/* The totals of outputs [first, first + count). */
static void fold_block(const tl_reduce_pass *pass, char *totals, size_t first, size_t count,
                       int worker) {
  const tl_fold *fold = &tl_folds[pass->reducer.kind];
  size_t length = pass->shape.length, inner = pass->shape.inner;
  if (takes_whole_rows(pass->shape)) {
    fold->rows(totals, elements_at(pass, first * length, count * length, worker), count, length,
               pass->reducer.flip);
    return;
  }
  tl_fold_start(pass->reducer.kind, totals, count);
  size_t piece_rows = tl_piece_rows(&pass->shape, pass->pieces);
  size_t slab = first / inner, column = first % inner;
  size_t piece = slab % pass->pieces;
  size_t at = (slab / pass->pieces * length + piece * piece_rows) * inner;
  while (count) {
    size_t taken = TL_MIN(count, inner - column);
    size_t rows = piece_rows;
    if (++piece == pass->pieces) {
      rows = length - (piece - 1) * piece_rows;
      piece = 0;
    }
    const char *in = elements_at(pass, at, rows * inner, worker);
    tl_reduce_into(&pass->reducer, totals, in + column * fold->width, rows, inner, taken);
    at += rows * inner;
    totals += taken * fold->total_width;
    count -= taken;
    column = 0;
  }
}

/* How many outputs are folded together. A block never splits a slab that would fit it whole. */
static size_t block_size(const tl_reduce_pass *pass) {
  size_t most = BLOCK_BYTES / tl_width(pass->reducer.total);
  if (pass->source && takes_whole_rows(pass->shape)) {
    most = TL_MIN(most, 4 * TL_MAX(FETCHED_ROW_ELEMENTS / 4 / pass->shape.length, 1));
  }
  return pass->shape.inner > most ? most : most - most % pass->shape.inner;
}

static void reduce_task(void *job, size_t begin, size_t end, int worker) {
  const tl_reduce_pass *pass = job;
  _Alignas(TL_FOLD_PADDING) char totals[BLOCK_BYTES + TL_FOLD_PADDING];
  size_t width = tl_width(pass->dtype ? pass->dtype : pass->reducer.total);
  for (size_t block = block_size(pass), count; begin < end; begin += count) {
    char *out = (char *)pass->out + begin * width;
    count = TL_MIN(block, end - begin);
    fold_block(pass, totals, begin, count, worker);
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
