#include "kernels/gather.h"

#include "kernels/cast.h"
#include "kernels/cell.h"
#include "kernels/elementwise/elementwise_op.h"
#include "kernels/plane.h"

bool tl_indices_within(const int32_t *indices, size_t count, size_t limit) {
  /* As unsigned, a negative index is larger than any valid one. */
  v128_t largest = wasm_i32x4_const_splat(0);
  size_t i = 0;
  for (; i + 4 <= count; i += 4) largest = wasm_u32x4_max(largest, wasm_v128_load(indices + i));
  for (; i < count; i++) largest = wasm_u32x4_max(largest, wasm_v128_load32_splat(indices + i));
  v128_t bound = wasm_u32x4_splat((uint32_t)TL_MIN(limit, 1U << 31));
  return wasm_i32x4_all_true(wasm_u32x4_lt(largest, bound));
}

/* Rows and columns, four pairs at a time, for as long as they are inside. Gives how many it did. */
static size_t place_pairs(uint32_t *places, const int32_t *pairs, size_t count,
                          const int64_t *dims) {
  v128_t height = wasm_u32x4_splat((uint32_t)TL_MIN(dims[0], INT32_MAX));
  v128_t width = wasm_u32x4_splat((uint32_t)dims[1]);
  size_t i = 0;
  for (; i + 4 <= count && dims[1] <= INT32_MAX; i += 4) {
    v128_t first = wasm_v128_load(pairs + 2 * i);
    v128_t second = wasm_v128_load(pairs + 2 * i + 4);
    v128_t rows = wasm_i32x4_shuffle(first, second, 0, 2, 4, 6);
    v128_t columns = wasm_i32x4_shuffle(first, second, 1, 3, 5, 7);
    if (wasm_v128_any_true(
            wasm_v128_or(wasm_u32x4_ge(rows, height), wasm_u32x4_ge(columns, width))))
      break;
    wasm_v128_store(places + i, wasm_i32x4_add(wasm_i32x4_mul(rows, width), columns));
  }
  return i;
}

bool tl_index_places(uint32_t *places, const void *indices, bool wide, size_t count, int depth,
                     const int64_t *dims) {
  bool all_inside = true;
  size_t i = depth == 2 && !wide ? place_pairs(places, indices, count, dims) : 0;
  for (size_t at = 2 * i; i < count; i++) {
    uint32_t place = 0;
    bool inside = true;
    for (int axis = 0; axis < depth; axis++, at++) {
      int64_t index = wide ? ((const int64_t *)indices)[at] : ((const int32_t *)indices)[at];
      inside &= (uint64_t)index < (uint64_t)dims[axis];
      place = place * (uint32_t)dims[axis] + (uint32_t)index;
    }
    places[i] = inside ? place : TL_NOWHERE;
    all_inside &= inside;
  }
  return all_inside;
}

TL_INLINE void gather_run(char *out, const char *in, const uint32_t *places, size_t count,
                          size_t unit, size_t cell) {
  for (; count--; out += cell, places++) {
    if (*places != TL_NOWHERE) tl_move_cell(out, in + *places * unit, cell);
  }
}

static void gather_range(void *argument, size_t begin, size_t end, int worker) {
  const tl_gather_job job = *(const tl_gather_job *)argument;
  size_t unit = job.unit ? job.unit : job.cell;
  const char *in = job.in + begin / job.count * job.length * job.cell;
  for (size_t first = begin % job.count, run; begin < end; begin += run, first = 0) {
    run = TL_MIN(job.count - first, end - begin);
    TL_FOR_CELL_SIZE(job.cell, gather_run, job.out + begin * job.cell, in, job.places + first, run,
                     unit);
    in += job.length * job.cell;
  }
}

void tl_gather_cells(tl_threads *threads, tl_gather_job job) {
  tl_parallel_for(threads, job.rows * job.count, 4096 / job.cell + 1, job.cell / 4 + 4,
                  gather_range, &job);
}

static void add_halves(uint16_t *out, const uint16_t *in, size_t length) {
  for (size_t i = 0; i < length; i++) {
    float terms[2];
    tl_cast(terms, TL_FLOAT32, (uint16_t[]){out[i], in[i]}, TL_FLOAT16, 2);
    tl_cast(&out[i], TL_FLOAT16, &(float){terms[0] + terms[1]}, TL_FLOAT32, 1);
  }
}

/* Writes cells of a constant width, or adds integers of 32 bits. */
TL_INLINE void scatter_words(char *out, const char *in, const uint32_t *places, size_t count,
                             size_t width, bool adds) {
  for (; count--; places++, in += width) {
    if (*places == TL_NOWHERE) continue;
    if (adds) {
      ((uint32_t *)out)[*places] += *(const uint32_t *)in;
    } else {
      tl_move_cell(out + *places * width, in, width);
    }
  }
}

void tl_scatter_cells(tl_dtype dtype, bool adds, void *out, const void *in, const uint32_t *places,
                      size_t count, size_t cell) {
  if (cell == 4 && adds && dtype == TL_INT32) {
    scatter_words(out, in, places, count, 4, true);
    return;
  }
  if ((cell == 4 || cell == 8) && !adds) {
    cell == 4 ? scatter_words(out, in, places, count, 4, false)
              : scatter_words(out, in, places, count, 8, false);
    return;
  }
  tl_primitive primitive = dtype == TL_BOOL ? TL_PRIMITIVE_OR : TL_PRIMITIVE_ADD;
  if (tl_dtype_in(dtype, TL_COMPLEXES)) dtype = dtype == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
  size_t length = cell / tl_width(dtype);
  /* Single elements, as in a histogram, do not repay a call of the vector loop. */
  tl_dtype single = length == 1 ? dtype : TL_NO_DTYPE;
  tl_plane one_cell = {.cell = cell};
  for (const char *from = in; count--; places++, from += cell) {
    if (*places == TL_NOWHERE) continue;
    void *to = (char *)out + *places * cell;
    if (!adds) {
      tl_plane_move(&one_cell, to, from, 1, 1);
    } else if (single == TL_FLOAT32) {
      *(float *)to += *(const float *)from;
    } else if (single == TL_FLOAT64) {
      *(double *)to += *(const double *)from;
    } else if (dtype == TL_FLOAT16) {
      add_halves(to, (const uint16_t *)from, length);
    } else {
      tl_elementwise_binary(primitive, dtype, to, to, from, length);
    }
  }
}

/* The flags from `at`, as up to 16 bits. */
TL_INLINE unsigned true_bits(const bool *flags, size_t at, size_t count) {
  unsigned bits = wasm_i8x16_bitmask(wasm_i8x16_neg(wasm_v128_load(flags + at)));
  return count - at < 16 ? bits & ((1U << (count - at)) - 1) : bits;
}

size_t tl_count_true(const bool *flags, size_t count) {
  size_t total = 0;
  for (size_t at = 0; at < count; at += 16) {
    total += (size_t)__builtin_popcount(true_bits(flags, at, count));
  }
  return total;
}

void tl_locate_true(int64_t *out, const bool *flags, size_t count, int rank, const int64_t *dims) {
  for (size_t at = 0; at < count; at += 16) {
    for (unsigned bits = true_bits(flags, at, count); bits; bits &= bits - 1, out += rank) {
      size_t rest = at + (size_t)__builtin_ctz(bits);
      for (int axis = rank - 1; axis > 0; axis--) {
        size_t outer = rest / (size_t)dims[axis];
        out[axis] = (int64_t)(rest - outer * (size_t)dims[axis]);
        rest = outer;
      }
      out[0] = (int64_t)rest;
    }
  }
}
