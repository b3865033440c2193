/* What the elementwise families share. */
#pragma once

#include "kernels/maps/formula.h"
#include "ops/timing.h"

enum { TL_INEXACT = TL_FLOATS | TL_COMPLEXES };

/* An elementwise op's `variant` is its tl_map with this bit, which no other op has. */
enum { TL_MAP_MARK = 1 << 15 };

static inline tl_map tl_map_of(const tl_op_def *def) { return def->variant & ~TL_MAP_MARK; }

/* The output is the broadcast of the inputs. */
tl_code tl_broadcast_shape(tl_call *call);
/* Applies the op's map to its inputs. */
tl_code tl_map_eval(tl_call *call);

int tl_formula_tensor(tl_formula *formula, const tl_tensor *tensor);
/* A vector that runs along `axis` of a shape of `rank`. `dims` is room that the formula borrows. */
int tl_formula_vector(tl_formula *formula, tl_dtype dtype, const void *data, const tl_tensor *whole,
                      int axis, tl_dim *dims);
/* Computes the formula's last term into `out`, in the shape of `like`. */
void tl_formula_eval(const tl_call *call, const tl_formula *formula, void *out,
                     const tl_tensor *like);
/* The boxes of a string tensor, broadcast to the output's shape in scratch. NULL when out of
 * memory. */
void *tl_broadcast_boxes(const tl_call *call, const tl_tensor *strings);
/* Sets `*found` if the comparison `map` of any element with `value` is true; a test such as
 * TL_MAP_IS_NAN ignores the value. */
tl_code tl_find_element(const tl_call *call, const tl_tensor *tensor, tl_map map, double value,
                        bool *found);

#define TL_ELEMENTWISE(op_name, map, dtypes)                                                       \
  .name = (op_name), .types[0] = {"T", dtypes}, .variant = TL_MAP_MARK | TL_MAP_##map,             \
  .flags = TL_OP_IN_PLACE, .time = tl_time_by_shape
#define TL_UNARY_OP(op_name, map, dtypes)                                                          \
  {TL_ELEMENTWISE(op_name, map, dtypes), .inputs = {TL_IN("x", TL_T)}, .outputs = {"y", {TL_T}},   \
   .shape = tl_shape_like_input, .eval = tl_map_eval}
#define TL_BINARY(op_name, map, dtypes)                                                            \
  TL_ELEMENTWISE(op_name, map, dtypes), .inputs = {TL_IN("x", TL_T), TL_IN("y", TL_T)},            \
      .outputs = {"z", {TL_T}}, .shape = tl_broadcast_shape
#define TL_BINARY_OP(op_name, map, dtypes) {TL_BINARY(op_name, map, dtypes), .eval = tl_map_eval}
