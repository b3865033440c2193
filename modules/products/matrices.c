#include "products/matrices.h"

#include <string.h>

#include "products/kernels/pairs.h"
#include "products/staging.h"

tl_code tl_run_product(tl_env *env, const tl_product *product) {
  size_t mark = tl_scratch_mark(env);
  void *scratch = tl_worker_scratch(env, env->threads, tl_product_scratch_bytes(product));
  TL_TRY_ALLOC(scratch);
  tl_expect_multiplications((uint64_t)product->rows * TL_MAX(product->batch_count, 1) *
                            product->columns * product->run_count * product->run_length);
  tl_multiply(env->threads, product, scratch);
  tl_scratch_rewind(env, mark);
  return TL_OK;
}

size_t tl_broadcast_index(const tl_tensor *input, const tl_tensor *output, size_t index) {
  size_t own = 0;
  size_t stride = 1;
  for (int back = 3; back <= input->rank; back++) {
    size_t length = (size_t)output->dims[output->rank - back];
    if (input->dims[input->rank - back] > 1) {
      own += index % length * stride;
      stride *= length;
    }
    index /= length;
  }
  return own;
}

void tl_finish_zeros(const tl_epilogue *epilogue, void *out, size_t rows, size_t columns,
                     size_t width) {
  memset(out, 0, rows * columns * width);
  tl_finish(epilogue, out, rows, columns, columns);
}

/* A complex product is a real one in which each element of B is a 2 by 2 block. */
static tl_code make_real(tl_env *env, tl_matrices *m) {
  size_t lines = m->b.count * m->depth;
  const double *in = m->b.data;
  if (m->b.transposed)
    in = tl_transposed(env, in, 2 * sizeof *in, m->b.count, m->columns, m->depth);
  double *out = tl_scratch(env, (uint64_t)lines * m->columns * 4 * sizeof *out);
  TL_TRY_ALLOC(in && out);
  double a_sign = m->a.conjugated ? -1 : 1;
  double b_sign = m->b.conjugated ? -1 : 1;
  m->b = (tl_factor){out, m->b.count};
  m->type = TL_FLOAT64;
  m->depth *= 2;
  m->columns *= 2;
  for (; lines; lines--, out += m->columns) {
    for (const double *end = in + m->columns; in < end; in += 2, out += 2) {
      out[0] = in[0];
      out[1] = in[1] * b_sign;
      out[m->columns] = -out[1] * a_sign;
      out[m->columns + 1] = in[0] * a_sign;
    }
  }
  return TL_OK;
}

/* Halves the depth of an int32 product whose values all fit int16, where it is large enough to
 * repay the copies. */
static tl_code make_pairs(tl_env *env, tl_matrices *m, bool *has_pairs) {
  enum { LEAST_SIDE = 16 };
  if (m->type != TL_INT32 || TL_MIN(TL_MIN(m->rows, m->columns), m->depth) < LEAST_SIDE)
    return TL_OK;
  size_t pairs = (m->depth + 1) / 2;
  int32_t *a = tl_scratch(env, (uint64_t)m->a.count * m->rows * pairs * sizeof *a);
  int32_t *b = tl_scratch(env, (uint64_t)m->b.count * m->columns * pairs * sizeof *b);
  TL_TRY_ALLOC(a && b);
  if (!tl_pair_along(a, m->a.data, m->a.count * m->rows, m->depth)) return TL_OK;
  for (size_t i = 0; i < m->b.count; i++) {
    int32_t *out = b + i * m->columns * pairs;
    const int32_t *in = (const int32_t *)m->b.data + i * m->columns * m->depth;
    if (!(m->b.transposed ? tl_pair_along(out, in, m->columns, m->depth)
                          : tl_pair_down(out, in, m->depth, m->columns)))
      return TL_OK;
  }
  m->a.data = a;
  m->b.data = b;
  m->depth = pairs;
  *has_pairs = true;
  return TL_OK;
}

/* A product with one row or one column has the same layout as its transpose, B'A'. */
static void swap_factors(tl_matrices *m) {
  tl_matrices old = *m;
  m->a = (tl_factor){old.b.data, old.b.count, !old.b.transposed};
  m->b = (tl_factor){old.a.data, old.a.count, !old.a.transposed};
  m->rows = old.columns;
  m->columns = old.rows;
  for (size_t i = 0; m->pairs && i < m->count; i++) {
    m->pairs[i] = (tl_operands){m->pairs[i].b, m->pairs[i].a};
  }
}

/* Lists the byte offsets of each product's factors, unless the batch is one tall product. */
static tl_code set_batch(tl_env *env, const tl_matrices *m, tl_product *product) {
  if (m->b.count == 1) {
    product->rows = product->grid.width = m->rows * m->count;
    return TL_OK;
  }
  tl_operands *batch = m->pairs ? m->pairs : tl_scratch(env, (uint64_t)m->count * sizeof *batch);
  TL_TRY_ALLOC(batch);
  size_t line_bytes = m->depth * tl_width(m->type);
  for (size_t i = 0; i < m->count; i++) {
    tl_operands pair = m->pairs ? batch[i] : (tl_operands){m->a.count > 1 ? i : 0, i};
    batch[i] = (tl_operands){pair.a * m->rows * line_bytes, pair.b * m->columns * line_bytes};
  }
  product->batch = batch;
  product->batch_count = m->count;
  return TL_OK;
}

tl_code tl_multiply_matrices(tl_env *env, tl_matrices *m) {
  size_t width = tl_width(m->type);
  if (!m->depth) {
    tl_finish_zeros(&m->epilogue, m->out, m->count * m->rows, m->columns, width);
    return TL_OK;
  }
  bool is_complex = m->type == TL_COMPLEX128;
  bool one_row = m->rows == 1 && (m->count == 1 || m->b.count > 1);
  bool swaps =
      !is_complex && ((one_row && m->b.transposed) || (m->columns == 1 && m->a.transposed));
  size_t columns = m->columns;
  if (swaps) swap_factors(m);
  if (m->a.transposed)
    m->a.data = tl_transposed(env, m->a.data, width, m->a.count, m->depth, m->rows);
  TL_TRY_ALLOC(m->a.data);
  if (is_complex) TL_TRY(make_real(env, m));
  bool has_pairs = false;
  TL_TRY(make_pairs(env, m, &has_pairs));
  tl_product product = {
      .type = m->type,
      .has_pairs = has_pairs,
      .rows = m->rows,
      .columns = m->columns,
      .a = m->a.data,
      .grid = {m->rows, 1, m->depth * tl_width(m->type)},
      .runs = &(size_t){0},
      .run_count = 1,
      .run_length = m->depth,
      .b = m->b.data,
      .b_transposed = m->b.transposed,
      .b_step = m->b.transposed ? m->depth : m->columns,
      .out = m->out,
      .out_step = m->columns,
  };
  if (!swaps) product.epilogue = m->epilogue;
  TL_TRY(set_batch(env, m, &product));
  TL_TRY(tl_run_product(env, &product));
  if (swaps) tl_finish(&m->epilogue, m->out, m->rows * m->columns / columns, columns, columns);
  return TL_OK;
}
