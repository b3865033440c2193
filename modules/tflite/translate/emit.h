/* What translations are written with: nodes, constants, and the values of the file's tensors. */
#pragma once

#include "tflite/file/reader.h"

/* ---- Nodes (emit.c) ---- */

/* Output 0 of a new node, which has no name until tl_lite_name_nodes. */
tl_edge tl_lite_emit(tl_lite *r, const char *type, size_t count, const tl_edge *inputs);
#define TL_EMIT(r, type, ...)                                                                      \
  tl_lite_emit(r, type, sizeof((tl_edge[]){__VA_ARGS__}) / sizeof(tl_edge),                        \
               (tl_edge[]){__VA_ARGS__})

/* Each sets an attribute of the edge's node, and gives the edge. */
tl_edge tl_lite_set(tl_lite *r, tl_edge edge, const char *name, tl_attr value);
tl_edge tl_lite_set_int(tl_lite *r, tl_edge edge, const char *name, int64_t value);
tl_edge tl_lite_set_flag(tl_lite *r, tl_edge edge, const char *name, bool value);
tl_edge tl_lite_set_float(tl_lite *r, tl_edge edge, const char *name, double value);
tl_edge tl_lite_set_type(tl_lite *r, tl_edge edge, const char *name, tl_dtype value);
tl_edge tl_lite_set_text(tl_lite *r, tl_edge edge, const char *name, const char *value);
tl_edge tl_lite_set_ints(tl_lite *r, tl_edge edge, const char *name, int count,
                         const int64_t *values);

/* `base`, or something like it that no node of the graph is called. */
tl_phrase tl_lite_unique_name(const tl_graph *graph, const char *base);
/* Names the pending nodes from `first` on after `base`, and `result` exactly so. Messages will call
 * their op `type`. */
void tl_lite_name_nodes(tl_lite *r, size_t first, const char *base, const tl_node *result,
                        const char *type);

/* Takes over the reference. */
tl_edge tl_lite_constant(tl_lite *r, tl_tensor *value);
tl_edge tl_lite_scalar(tl_lite *r, tl_dtype dtype, double value);
/* In int32. */
tl_edge tl_lite_index(tl_lite *r, int64_t value);
tl_edge tl_lite_indices(tl_lite *r, int count, const int64_t *values);
#define TL_INDICES_OF(r, ...)                                                                      \
  tl_lite_indices(r, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]){__VA_ARGS__})

tl_edge tl_lite_cast(tl_lite *r, tl_edge x, tl_dtype dtype);
tl_edge tl_lite_as_scalar(tl_lite *r, tl_edge x);
/* The size of an axis, which may count from the end. */
tl_edge tl_lite_length(tl_lite *r, tl_edge x, int axis);
/* 0, 1, ... up to `count`. */
tl_edge tl_lite_range(tl_lite *r, tl_edge count);
tl_edge tl_lite_clip(tl_lite *r, tl_edge x, tl_dtype dtype, double least, double most);
tl_edge tl_lite_activate(tl_lite *r, tl_edge x, tl_dtype dtype, int64_t activation);

/* Runs an op of the core now, on a value whose reference it takes over. */
tl_tensor *tl_lite_transpose_now(tl_lite *r, tl_tensor *value, const int64_t *permutation);
/* The value of an edge that a few ops make of constants, which the caller owns. */
tl_tensor *tl_lite_evaluate(tl_lite *r, tl_edge edge);

/* ---- The values of tensors (values.c) ---- */

/* As it is stored. */
tl_edge tl_lite_stored(tl_lite *r, tl_lite_tensor *tensor);
/* What it stands for: float32 if it is quantised, and else the same. */
tl_edge tl_lite_real(tl_lite *r, tl_lite_tensor *tensor);
tl_dtype tl_lite_real_dtype(const tl_lite_tensor *tensor);
/* Each with its axes permuted. A constant is permuted now, so that it lies in memory once. */
tl_edge tl_lite_stored_permuted(tl_lite *r, tl_lite_tensor *tensor, int rank,
                                const int64_t *permutation);
tl_edge tl_lite_real_permuted(tl_lite *r, tl_lite_tensor *tensor, int rank,
                              const int64_t *permutation);

/* Other values, to and from the way in which `like` is stored. */
tl_edge tl_lite_quantize(tl_lite *r, tl_edge real, tl_lite_tensor *like);
tl_edge tl_lite_dequantize(tl_lite *r, tl_edge stored, tl_lite_tensor *like);
/* The first converters marked the int8 weights of ops on floats as uint8. This mends such values,
 * and their zero point. */
tl_edge tl_lite_as_signed(tl_lite *r, tl_edge x, const tl_lite_tensor *weights);
/* One or, if they differ, one for each channel. */
tl_edge tl_lite_zero_point(tl_lite *r, tl_lite_tensor *tensor);
/* Its scales, each times `factor`. */
tl_edge tl_lite_scales(tl_lite *r, const tl_lite_tensor *tensor, double factor);
