#include "products/search.h"

#include <math.h>

#include "kernels/cast.h"
#include "products/staging.h"

/* With more queries, the tiles of a matrix product are faster, even after widening the table. */
enum { MOST_QUERIES = 8, LEAST_DEPTH = 32, LEAST_ROWS = 256 };

/* The narrowest dtype in which these queries meet an int8 table. Sums of whole numbers are exact in
 * each, so the choice changes only the speed. */
static tl_dtype narrowest_dtype(const void *queries, tl_dtype dtype, size_t count) {
  tl_dtype narrowest = tl_sums_bytes() ? TL_INT8 : TL_INT16;
  if (dtype == TL_INT8) return narrowest;
  if (dtype == TL_UINT8) return TL_INT16;
  if (dtype != TL_FLOAT64) return TL_FLOAT64;
  for (const double *x = queries; count; count--, x++) {
    if (!(fabs(*x) <= TL_MOST_INT16_QUERY) || *x != trunc(*x)) return TL_FLOAT64;
    if (*x < INT8_MIN || *x > INT8_MAX) narrowest = TL_INT16;
  }
  return narrowest;
}

tl_code tl_prepare_search(const tl_call *call, tl_search *it, const tl_tensor *table,
                          const void *queries, tl_dtype dtype, tl_dtype summed) {
  size_t count = it->count * it->depth;
  bool is_single = summed == TL_FLOAT32;
  it->stored = table->dtype == TL_INT8 || table->dtype == TL_FLOAT32 ? table->dtype : summed;
  it->worked = summed;
  if (it->stored == TL_INT8) {
    if (!is_single) it->worked = narrowest_dtype(queries, dtype, count);
    it->widening = it->worked == TL_INT8    ? TL_I8_AS_I8
                   : it->worked == TL_INT16 ? TL_I8_AS_I16
                   : is_single              ? TL_I8_AS_F32
                                            : TL_I8_AS_F64;
  } else {
    it->widening = it->stored == TL_FLOAT64 ? TL_F64_AS_F64
                   : is_single              ? TL_F32_AS_F32
                                            : TL_F32_AS_F64;
  }
  it->table = tl_elements_as(call, table, it->stored);
  void *cast = dtype == it->worked ? (void *)queries : tl_room(call, count, tl_width(it->worked));
  TL_TRY_ALLOC(it->table && cast);
  if (cast != queries) tl_cast(cast, it->worked, queries, dtype, count);
  it->queries = cast;
  return TL_OK;
}

/* The input that is the table. */
static int larger_input(const tl_call *call) { return call->in[1]->size > call->in[0]->size; }

/* Whether casting an input to the result's dtype changes no value. */
static bool is_widened(tl_dtype from, tl_dtype result) {
  if (result == TL_INT32) return from == TL_INT8;
  return from == TL_INT8 || from == TL_FLOAT32 || from == result;
}

bool tl_is_search(const tl_call *call, const bool *flipped) {
  int side = larger_input(call);
  const tl_tensor *table = call->in[side], *queries = call->in[!side], *out = call->out[0];
  if (out->rank != 2 || flipped[side] != side || out->dims[!side] > MOST_QUERIES) return false;
  /* Tiles read a table on the left where it lies, and do not pay to add up each sum's lanes. */
  tl_dim count = !side && table->dtype == out->dtype ? out->dims[1] : 1;
  return table->dims[0] >= LEAST_ROWS && table->dims[1] >= LEAST_DEPTH * count &&
         tl_dtype_in(out->dtype, TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64) | TL_SET(TL_INT32)) &&
         is_widened(table->dtype, out->dtype) && is_widened(queries->dtype, out->dtype);
}

static void find_products(const tl_search *it, const tl_row_block *block, size_t query,
                          double *sums) {
  tl_sum_rows(it, tl_row_products[it->widening], block, query, sums);
}

tl_code tl_multiply_by_search(const tl_call *call, const bool *flipped) {
  int side = larger_input(call);
  const tl_tensor *table = call->in[side], *queries = call->in[!side], *out = call->out[0];
  tl_search it = {
      .rows = (size_t)table->dims[0],
      .count = (size_t)out->dims[!side],
      .depth = (size_t)table->dims[1],
      .out = out->data,
      .result = out->dtype,
      .row_step = side ? 1 : (size_t)out->dims[1],
      .query_step = side ? (size_t)out->dims[1] : 1,
      .find = find_products,
  };
  const void *rows = queries->data;
  if (flipped[!side] == side) {
    rows = tl_transposed(call->env, rows, tl_width(queries->dtype), 1, it.depth, it.count);
  }
  TL_TRY_ALLOC(rows);
  tl_dtype summed = it.result == TL_FLOAT32 ? TL_FLOAT32 : TL_FLOAT64;
  TL_TRY(tl_prepare_search(call, &it, table, rows, queries->dtype, summed));
  tl_run_search(call->env->threads, &it);
  return TL_OK;
}
