/* Ops, for JS: one call an op, with the whole request in the argument buffer. js/tensor/request.ts
 * writes it:
 *
 *   request  = input count, input..., attribute count, attribute...
 *   input    = slot | -dtype, rank, dims..., values...     (a small constant, of rank 2 at most)
 *   attribute = index, kind, (value | count, values...)
 *
 * Each is a double, but for the integers of attributes, which are int64_t. Text is packed at the
 * start of as many cells as it has bytes.
 */
#include "base/cache.h"
#include "base/scratch.h"
#include "exports/exports.h"
#include "ops/attrs.h"

/* Reads a rank, dimensions and values, and makes a tensor of them; NULL on failure. */
static tl_tensor *read_constant(const double **cursor, tl_dtype dtype) {
  int rank;
  int64_t dims[TL_MAX_RANK];
  if (tl_js_read_integers(cursor, TL_MAX_RANK, &rank, dims) != TL_OK) return NULL;
  tl_tensor *tensor = tl_tensor_create(tl_js.context->env, dtype, rank, dims);
  for (size_t i = 0; tensor && i < tensor->size; i++) {
    double value = *(*cursor)++;
    if (dtype == TL_FLOAT32) {
      ((float *)tensor->data)[i] = (float)value;
    } else if (dtype == TL_FLOAT64) {
      ((double *)tensor->data)[i] = value;
    } else {
      tl_store_index(dtype, tensor->data, i, (int64_t)value);
    }
  }
  return tensor;
}

TL_EXPORT("forgetConstants") void tl_js_forget_constants(void) {
  for (size_t i = 0; i < TL_COUNT_OF(tl_js.recent); i++) {
    if (tl_js.recent[i].handle) tl_release(tl_js.context, tl_js.recent[i].handle);
    tl_js.recent[i].handle = 0;
  }
  tl_release_deferred_inputs(tl_js.context->env);
}

typedef struct request {
  const double *cursor;
  /* Constants that have lost their place among the recent ones, but may be inputs still. */
  int num_displaced;
  tl_handle displaced[TL_JS_MOST_CONSTANTS];
} request;

static uint64_t bits_of(const double *cell) {
  uint64_t bits;
  __builtin_memcpy(&bits, cell, sizeof bits);
  return bits;
}

/* Axes, shapes and factors recur, and making one anew would cost a small call a fifth of its time.
 */
static tl_code find_constant(request *r, tl_handle *handle) {
  const double *cells = r->cursor;
  int rank = (int)cells[1];
  int count = 2 + rank + (int)((rank ? cells[2] : 1) * (rank > 1 ? cells[3] : 1));
  r->cursor += count;
  uint64_t hash = 0;
  for (int i = 0; i < count; i++) hash = (hash >> 32 ^ bits_of(&cells[i])) * 0x9e3779b97f4a7c15;
  tl_js_constant *recent = &tl_js.recent[hash >> (64 - TL_JS_RECENT_BITS)];
  bool same = recent->handle;
  for (int i = 0; i < count; i++) {
    same &= recent->cells[i] == bits_of(&cells[i]);
    recent->cells[i] = bits_of(&cells[i]);
  }
  if (!same) {
    if (recent->handle) r->displaced[r->num_displaced++] = recent->handle;
    recent->handle = 0;
    tl_dtype dtype = (tl_dtype) - *cells++;
    tl_tensor *made = read_constant(&cells, dtype);
    TL_TRY(tl_context_adopt(tl_js.context, TL_SLOT_TENSOR, made, &recent->handle));
  }
  *handle = recent->handle;
  return TL_OK;
}

static tl_code read_inputs(request *r) {
  for (int left = (int)*r->cursor++; left > 0; left--) {
    tl_handle input;
    if (*r->cursor < 0) {
      TL_TRY(find_constant(r, &input));
    } else {
      input = tl_js_handle((uint32_t)*r->cursor++);
    }
    TL_TRY(tl_op_add_input(tl_js.op, input));
  }
  return TL_OK;
}

tl_attr tl_js_read_attr(const double **cursor) {
  const double *cells = *cursor;
  tl_attr value = {(tl_attr_kind)cells[0], 0, {0}};
  __builtin_memcpy(&value.integer, &cells[1], sizeof value.integer);
  if (value.kind == TL_ATTR_TENSOR) {
    value.handle = tl_js_handle((uint32_t)cells[1]);
  } else if (value.kind > TL_ATTR_FLOAT) {
    value.count = (int)cells[1];
    value.text = (const char *)&cells[2];
  }
  *cursor = cells + 2 + TL_MAX(value.count, 0);
  return value;
}

/* Leaves the tagged handles of the outputs in the argument buffer. */
static tl_code finish_many(int count) {
  tl_env *env = tl_js.context->env;
  TL_TRY(
      tl_reserve(env, &tl_js.arguments, &tl_js.argument_capacity, (size_t)count, sizeof(double)));
  size_t mark = tl_scratch_mark(env);
  tl_handle *outputs = tl_scratch(env, (uint64_t)count * sizeof *outputs);
  TL_TRY_ALLOC(outputs);
  tl_code code = tl_op_finish(tl_js.op, outputs, count);
  if (code == TL_OK) tl_js_post_handles(outputs, count);
  tl_scratch_rewind(env, mark);
  return code;
}

static tl_code serve(request *r, const char *name, tl_handle *only, int *count) {
  tl_op *op = tl_js.op;
  if (name) TL_TRY(tl_op_set_name(op, name));
  TL_TRY(read_inputs(r));
  for (int left = (int)*r->cursor++; left > 0; left--) {
    int index = (int)*r->cursor++;
    TL_TRY(tl_op_set_attr_at(op, index, tl_js_read_attr(&r->cursor)));
  }
  TL_TRY(tl_op_check(op, count));
  return *count == 1 ? tl_op_finish(op, only, 1) : finish_many(*count);
}

/* Gives the tagged handle of a single output; or else their number, with a tag of 0. */
TL_EXPORT("execute") int32_t tl_js_execute(const tl_op_def *def, const char *name) {
  request r;
  r.cursor = tl_js.arguments;
  r.num_displaced = 0;
  tl_handle only = 0;
  int count = 0;
  tl_op_start(tl_js.op, def);
  tl_code code = serve(&r, name, &only, &count);
  while (r.num_displaced) tl_release(tl_js.context, r.displaced[--r.num_displaced]);
  return only || code != TL_OK ? tl_js_tagged_handle(code, &only) : count << TL_JS_TAG_BITS;
}

/* 0 when there is no such op. */
TL_EXPORT("findOp") const tl_op_def *tl_js_find_op(const char *name) { return tl_op_find(name); }

TL_EXPORT("opAt") const tl_op_def *tl_js_op_at(size_t index) { return tl_op_at(index); }

TL_EXPORT("opModuleAt") const char *tl_js_op_module_at(size_t index) {
  return tl_op_module_at(index);
}

/* Where the argument buffer is now; `execute` may have moved it. */
TL_EXPORT("argumentBuffer") double *tl_js_arguments(void) { return tl_js.arguments; }
