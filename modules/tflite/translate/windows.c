/* Pools, and transposed and 3-D convolutions of floats. */
#include <math.h>

#include "tflite/translate/product.h"

enum { PADDING, STRIDE_ACROSS, STRIDE_DOWN, POOL_WIDTH, POOL_HEIGHT, POOL_ACTIVATION };

static tl_edge set_pair(tl_lite *r, tl_edge node, const char *name, int64_t down, int64_t across) {
  return tl_lite_set_ints(r, node, name, 4, (int64_t[]){1, down, across, 1});
}

static tl_edge set_padding(tl_lite *r, tl_edge node, bool same) {
  return tl_lite_set_text(r, node, "padding", same ? "SAME" : "VALID");
}

tl_edge tl_lite_set_window(tl_lite *r, const tl_lite_operator *op, tl_edge node) {
  set_pair(r, node, "strides", tl_lite_int(r, op, STRIDE_DOWN, 0),
           tl_lite_int(r, op, STRIDE_ACROSS, 0));
  return set_padding(r, node, !tl_lite_byte(r, op, PADDING));
}

tl_edge tl_lite_add_bias(tl_lite *r, tl_edge x, tl_lite_tensor *bias) {
  return bias ? TL_EMIT(r, "AddV2", x, tl_lite_real(r, bias)) : x;
}

static void finish(tl_lite *r, const tl_lite_operator *op, tl_edge x, int activation_field) {
  tl_dtype dtype = tl_lite_real_dtype(op->out[0]);
  tl_lite_give_real(r, op, tl_lite_activate(r, x, dtype, tl_lite_byte(r, op, activation_field)));
}

static tl_edge pool(tl_lite *r, const tl_lite_operator *op, tl_edge x) {
  tl_edge node = tl_lite_set_window(r, op, TL_EMIT(r, op->kind->op, x));
  return set_pair(r, node, "ksize", tl_lite_int(r, op, POOL_HEIGHT, 0),
                  tl_lite_int(r, op, POOL_WIDTH, 0));
}

void tl_lite_pool(tl_lite *r, const tl_lite_operator *op) {
  finish(r, op, pool(r, op, tl_lite_real(r, op->in[0])), POOL_ACTIVATION);
}

void tl_lite_l2_pool(tl_lite *r, const tl_lite_operator *op) {
  tl_edge squares = TL_EMIT(r, "Square", tl_lite_real(r, op->in[0]));
  finish(r, op, TL_EMIT(r, "Sqrt", pool(r, op, squares)), POOL_ACTIVATION);
}

static tl_edge convolve_transposed(tl_lite *r, tl_edge sizes, tl_lite_tensor *weights,
                                   tl_lite_tensor *input) {
  tl_edge filter = tl_lite_real_permuted(r, weights, 4, (int64_t[]){1, 2, 0, 3});
  return TL_EMIT(r, "Conv2DBackpropInput", sizes, filter, tl_lite_real(r, input));
}

void tl_lite_transpose_conv(tl_lite *r, const tl_lite_operator *op) {
  enum { SHAPE, WEIGHTS, INPUT, BIAS };
  enum { ACTIVATION = 3 };
  if (tl_lite_transpose_conv_bytes(r, op)) return;
  tl_edge node =
      convolve_transposed(r, tl_lite_stored(r, op->in[SHAPE]), op->in[WEIGHTS], op->in[INPUT]);
  finish(r, op, tl_lite_add_bias(r, tl_lite_set_window(r, op, node), tl_lite_optional(op, BIAS)),
         ACTIVATION);
}

/* The options have each triple as depth, width, height. */
static void finish_3d(tl_lite *r, const tl_lite_operator *op, tl_edge node, size_t bias) {
  enum { STRIDES = 1, ACTIVATION = 4, DILATIONS };
  for (int first = STRIDES; first <= DILATIONS; first += DILATIONS - STRIDES) {
    int64_t fallback = first == DILATIONS;
    int64_t values[] = {1, tl_lite_int(r, op, first, fallback),
                        tl_lite_int(r, op, first + 2, fallback),
                        tl_lite_int(r, op, first + 1, fallback), 1};
    tl_lite_set_ints(r, node, first == STRIDES ? "strides" : "dilations", 5, values);
  }
  set_padding(r, node, !tl_lite_byte(r, op, PADDING));
  finish(r, op, tl_lite_add_bias(r, node, tl_lite_optional(op, bias)), ACTIVATION);
}

void tl_lite_conv_3d(tl_lite *r, const tl_lite_operator *op) {
  finish_3d(r, op, TL_EMIT(r, "Conv3D", tl_lite_real(r, op->in[0]), tl_lite_real(r, op->in[1])), 2);
}

void tl_lite_conv_3d_transpose(tl_lite *r, const tl_lite_operator *op) {
  tl_edge node = TL_EMIT(r, "Conv3DBackpropInputV2", tl_lite_stored(r, op->in[0]),
                         tl_lite_real(r, op->in[1]), tl_lite_real(r, op->in[2]));
  finish_3d(r, op, node, 3);
}

/* ---- MediaPipe's custom ops ----
 * Their options are the interpreter's own structs, of int32s in the order of the fields above.
 * Their images have fixed sizes. */

enum { CUSTOM_SAME = 1 };

static int64_t custom_option(tl_lite *r, const tl_lite_operator *op, int index) {
  tl_vector words = {op->custom_options.at, op->custom_options.count / 4, 4};
  if ((size_t)index < words.count) return tl_flat_item(&r->file, words, (size_t)index);
  tl_lite_refuse(r, "its options are cut short");
  return 0;
}

static tl_edge set_custom_window(tl_lite *r, const tl_lite_operator *op, tl_edge node, bool same) {
  set_pair(r, node, "strides", custom_option(r, op, STRIDE_DOWN),
           custom_option(r, op, STRIDE_ACROSS));
  return set_padding(r, node, same);
}

void tl_lite_transpose_conv_bias(tl_lite *r, const tl_lite_operator *op) {
  enum { INPUT, WEIGHTS, BIAS };
  const tl_dim *dims = op->out[0]->dims;
  tl_edge node =
      convolve_transposed(r, TL_INDICES_OF(r, dims[1], dims[2]), op->in[WEIGHTS], op->in[INPUT]);
  set_custom_window(r, op, node, custom_option(r, op, PADDING) == CUSTOM_SAME);
  tl_lite_give_real(r, op, tl_lite_add_bias(r, node, op->in[BIAS]));
}

/* What SAME adds before and after an axis of the input. */
static void same_padding(tl_dim length, int64_t size, int64_t stride, int64_t *pair) {
  int64_t total = TL_MAX(size - 1 - (length - 1) % TL_MAX(stride, 1), 0);
  pair[0] = total / 2;
  pair[1] = total - pair[0];
}

/* The second output is the place of each maximum within its window, as a float with 0.1 added. */
void tl_lite_pool_with_argmax(tl_lite *r, const tl_lite_operator *op) {
  const tl_dim *dims = op->in[0]->dims;
  int64_t height = custom_option(r, op, POOL_HEIGHT);
  int64_t width = custom_option(r, op, POOL_WIDTH);
  int64_t pads[8] = {0};
  if (custom_option(r, op, PADDING) == CUSTOM_SAME) {
    same_padding(dims[1], height, custom_option(r, op, STRIDE_DOWN), pads + 2);
    same_padding(dims[2], width, custom_option(r, op, STRIDE_ACROSS), pads + 4);
  }
  tl_edge amounts = TL_EMIT(r, "Reshape", tl_lite_indices(r, 8, pads), TL_INDICES_OF(r, 4, 2));
  tl_edge padded = TL_EMIT(r, "PadV2", tl_lite_real(r, op->in[0]), amounts,
                           tl_lite_scalar(r, TL_FLOAT32, -INFINITY));
  tl_edge patches = set_custom_window(r, op, TL_EMIT(r, "ExtractImagePatches", padded), false);
  set_pair(r, set_pair(r, patches, "ksizes", height, width), "rates", 1, 1);
  const tl_dim *pooled = op->out[0]->dims;
  patches = TL_EMIT(r, "Reshape", patches,
                    TL_INDICES_OF(r, -1, pooled[1], pooled[2], height * width, dims[3]));
  tl_edge taps = tl_lite_index(r, 3);
  tl_lite_give_real(r, op,
                    tl_lite_activate(r, TL_EMIT(r, "Max", patches, taps), TL_FLOAT32,
                                     custom_option(r, op, POOL_ACTIVATION)));
  if (op->num_outputs < 2) return;
  tl_edge places = tl_lite_cast(r, TL_EMIT(r, "ArgMax", patches, taps), TL_FLOAT32);
  tl_lite_give(op->out[1], TL_EMIT(r, "AddV2", places, tl_lite_scalar(r, TL_FLOAT32, 0.1)));
}

/* Puts each value at its place in a window of zeros. */
void tl_lite_unpool(tl_lite *r, const tl_lite_operator *op) {
  int64_t height = custom_option(r, op, POOL_HEIGHT);
  int64_t width = custom_option(r, op, POOL_WIDTH);
  if (height != custom_option(r, op, STRIDE_DOWN) || width != custom_option(r, op, STRIDE_ACROSS))
    tl_lite_refuse(r, "its windows must be as large as its strides");
  const tl_dim *dims = op->in[0]->dims;
  tl_edge spread = TL_INDICES_OF(r, -1, dims[1], 1, dims[2], 1, dims[3]);
  tl_edge places =
      TL_EMIT(r, "Reshape", tl_lite_cast(r, tl_lite_real(r, op->in[1]), TL_INT32), spread);
  tl_edge taps = TL_EMIT(r, "Reshape", tl_lite_range(r, tl_lite_index(r, height * width)),
                         TL_INDICES_OF(r, height, 1, width, 1));
  tl_edge windows = TL_EMIT(r, "SelectV2", TL_EMIT(r, "Equal", places, taps),
                            TL_EMIT(r, "Reshape", tl_lite_real(r, op->in[0]), spread),
                            tl_lite_scalar(r, TL_FLOAT32, 0));
  tl_lite_give_real(r, op,
                    TL_EMIT(r, "Reshape", windows,
                            TL_INDICES_OF(r, -1, dims[1] * height, dims[2] * width, dims[3])));
}
