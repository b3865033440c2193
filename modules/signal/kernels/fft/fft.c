/* Chooses how a length is transformed, and strings the loops together. */
#include "signal/kernels/fft/fft.h"

#include <string.h>

#include "kernels/cast.h"
#include "kernels/simd.h"
#include "signal/kernels/fft/loops.h"

/* The tables, and the rows of the working space. */
enum { ROOTS, REAL_ROOTS, CHIRP, FILTER };
enum { SPARE, SECOND_SPARE, STAGED, CONVOLVED, WORK_ROWS };

static size_t width_of(const tl_fft *fft) { return fft->wide ? 16 : 8; }

static tl_dtype real_dtype(const tl_fft *fft) { return fft->wide ? TL_FLOAT64 : TL_FLOAT32; }
static tl_dtype complex_dtype(const tl_fft *fft) {
  return fft->wide ? TL_COMPLEX128 : TL_COMPLEX64;
}

static const tl_fft_loops *loops_of(const tl_fft *fft) {
  return fft->wide ? &tl_fft_loops_f64 : &tl_fft_loops_f32;
}

/* Whole cache lines, with slack for the vectors that run over. */
static uint64_t row_bytes(const tl_fft *fft, uint64_t points) {
  return (points * width_of(fft) + 128) & ~(uint64_t)63;
}

static char *row_at(const tl_fft *fft, const void *rows, int index) {
  return (char *)rows + index * fft->row_bytes;
}

/* False if a prime factor is too large. A 4 goes first, since that pass fills its vectors even
 * with a stride of 1. After it eights make the fewest passes, but 16 is better as 4 by 4. */
TL_NOINLINE static bool factorise(size_t n, uint8_t *radices) {
  for (bool first = true; n % 2 == 0; first = false) {
    bool eight = !first && n % 8 == 0 && n % 32 != 16;
    n /= *radices++ = eight ? 8 : n % 4 == 0 ? 4 : 2;
  }
  for (uint8_t radix = 3; radix <= TL_LARGEST_RADIX && n > 1; radix += 2) {
    while (n % radix == 0) n /= *radices++ = radix;
  }
  *radices = 0;
  return n == 1;
}

/* The shortest length that is a power of two times an odd part of at most two passes. */
static uint64_t convolution_length(uint64_t least) {
  static const uint8_t odd_parts[] = {1, 3, 5, 9, 15, 25};
  uint64_t best = UINT64_MAX;
  for (size_t i = 0; i < sizeof odd_parts; i++) {
    uint64_t length = odd_parts[i];
    while (length < least) length *= 2;
    if (length < best) best = length;
  }
  return best;
}

void tl_fft_plan(tl_fft *fft) {
  fft->points = fft->real && fft->length % 2 == 0 ? fft->length / 2 : fft->length;
  uint64_t core = fft->points;
  int tables = fft->points == fft->length ? REAL_ROOTS : CHIRP;
  if (!factorise(fft->points, fft->radices)) {
    core = convolution_length(2 * core - 1);
    tables = FILTER + 1;
    if (core <= UINT32_MAX) factorise((size_t)core, fft->radices);
  }
  uint64_t row = row_bytes(fft, core);
  fft->core = (size_t)core;
  fft->row_bytes = (size_t)row;
  fft->table_bytes = tables * row;
  fft->work_bytes = (core == fft->points ? CONVOLVED : WORK_ROWS) * row;
}

/* `out` may be `in`: the first pass always goes to a spare row. */
TL_NOINLINE static void mixed_radix(const tl_fft *fft, const void *roots, void *out, const void *in,
                                    void *work, bool inverse) {
  size_t left = strlen((const char *)fft->radices);
  size_t groups = fft->core;
  size_t stride = 1;
  for (const uint8_t *radix = fft->radices; left--; stride *= *radix++) {
    void *to = left % 2 ? work : stride == 1 ? row_at(fft, work, SECOND_SPARE) : out;
    groups /= *radix;
    loops_of(fft)->pass(to, in, roots, *radix, groups, stride, inverse);
    in = to;
  }
  if (in != out) memcpy(out, in, fft->core * width_of(fft));
}

/* The unscaled transform of fft->points values, times `factor`. `out` may be `in`. */
TL_NOINLINE static void transform(const tl_fft *fft, const void *tables, void *out, const void *in,
                                  void *work, double factor) {
  const tl_fft_loops *loops = loops_of(fft);
  size_t points = fft->points;
  if (fft->core == points) {
    mixed_radix(fft, tables, out, in, work, fft->inverse);
    if (factor != 1) loops->modulate(out, out, NULL, points, factor, false);
    return;
  }
  /* As jk = (j² + k² - (k - j)²) / 2, the transform is a convolution between two chirps. */
  const char *chirp = row_at(fft, tables, CHIRP);
  char *row = row_at(fft, work, CONVOLVED);
  loops->modulate(row, in, chirp, points, 1, fft->inverse);
  memset(row + points * width_of(fft), 0, (fft->core - points) * width_of(fft));
  mixed_radix(fft, tables, row, row, work, false);
  loops->modulate(row, row, row_at(fft, tables, FILTER), fft->core, 1 / (double)fft->core,
                  !fft->inverse);
  mixed_radix(fft, tables, row, row, work, true);
  loops->modulate(out, row, chirp, points, factor, fft->inverse);
}

void tl_fft_fill_tables(const tl_fft *fft, void *tables, void *work) {
  size_t points = fft->points;
  tl_unit_roots(tables, fft->core, fft->core, fft->wide);
  if (points != fft->length) {
    tl_unit_roots(row_at(fft, tables, REAL_ROOTS), points / 2 + 2, fft->length, fft->wide);
  }
  if (fft->core == points) return;
  char *chirp = row_at(fft, tables, CHIRP);
  char *filter = row_at(fft, tables, FILTER);
  tl_unit_roots(work, 2 * points, 2 * points, fft->wide);
  loops_of(fft)->gather_squares(chirp, work, points, 2 * points);
  memset(filter, 0, fft->row_bytes);
  memcpy(filter, chirp, points * width_of(fft));
  loops_of(fft)->mirror(filter, fft->core, points - 1, false);
  mixed_radix(fft, tables, filter, filter, work, false);
}

static void real_forward(const tl_fft *fft, const void *tables, void *out, const void *in,
                         void *work) {
  size_t points = fft->points;
  size_t width = width_of(fft);
  char *staged = row_at(fft, work, STAGED);
  if (points == fft->length) {
    tl_cast(staged, complex_dtype(fft), in, real_dtype(fft), points);
    transform(fft, tables, staged, staged, work, 1);
    memcpy(out, staged, (points / 2 + 1) * width);
    return;
  }
  transform(fft, tables, staged, in, work, 1);
  wasm_v128_store(staged + points * width, wasm_v128_load(staged));
  loops_of(fft)->untangle(out, staged, row_at(fft, tables, REAL_ROOTS), points, 1, false);
}

/* The imaginary parts of the bins that must be real are ignored. */
static void real_inverse(const tl_fft *fft, const void *tables, void *out, const void *in,
                         void *work) {
  const tl_fft_loops *loops = loops_of(fft);
  size_t points = fft->points;
  size_t width = width_of(fft);
  char *staged = row_at(fft, work, STAGED);
  char *bins = points == fft->length ? staged : work;
  memcpy(bins, in, (fft->length / 2 + 1) * width);
  memset(bins + width / 2, 0, width / 2);
  if (points == fft->length) {
    loops->mirror(staged, points, points / 2, true);
    transform(fft, tables, staged, staged, work, 1 / (double)points);
    tl_cast(out, real_dtype(fft), staged, complex_dtype(fft), points);
    return;
  }
  memset(bins + points * width + width / 2, 0, width / 2);
  loops->untangle(staged, bins, row_at(fft, tables, REAL_ROOTS), points, 1 / (double)points, true);
  transform(fft, tables, out, staged, work, 1);
}

void tl_fft_row(const tl_fft *fft, const void *tables, void *out, const void *in, void *work) {
  if (!fft->real) {
    transform(fft, tables, out, in, work, fft->inverse ? 1 / (double)fft->length : 1);
  } else if (fft->inverse) {
    real_inverse(fft, tables, out, in, work);
  } else {
    real_forward(fft, tables, out, in, work);
  }
}
