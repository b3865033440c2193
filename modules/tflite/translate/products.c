/* Convolutions and matrix products. With 8-bit weights they run as integers, but on 16-bit inputs,
 * which become float32 as the weights then do. */
#include <math.h>

#include "tflite/translate/product.h"

enum { INPUT, WEIGHTS, BIAS };

static tl_lite_product product_of(tl_lite *r, const tl_lite_operator *op, int activation_field) {
  return (tl_lite_product){op->in[INPUT], op->in[WEIGHTS], tl_lite_optional(op, BIAS), op->out[0],
                           tl_lite_byte(r, op, activation_field)};
}

static bool is_bytes(const tl_lite_tensor *tensor) {
  return tl_lite_is_quantized(tensor) && tl_width(tensor->dtype) == 1;
}

bool tl_lite_runs_as_integers(const tl_lite_product *p, int channel_axis) {
  return is_bytes(p->weights) &&
         (p->weights->num_scales == 1 || p->weights->axis == channel_axis) &&
         tl_dim_product(p->weights->rank, p->weights->dims) &&
         ((is_bytes(p->input) && p->input->num_scales == 1) || p->input->dtype == TL_FLOAT32);
}

bool tl_lite_gives_bytes(const tl_lite_product *p) {
  return is_bytes(p->input) && p->output && is_bytes(p->output) && p->output->num_scales == 1 &&
         p->activation != TL_LITE_TANH && (!p->bias || p->bias->dtype == TL_INT32);
}

/* False for an activation that is no clamp. */
static bool set_clamp(tl_lite *r, tl_edge node, int64_t activation, float scale, float zero_point,
                      bool rounds) {
  if (activation < TL_LITE_RELU || activation > TL_LITE_RELU6) return !activation;
  float least = activation == TL_LITE_RELU_N1_TO_1 ? -1 / scale : 0;
  float most =
      activation == TL_LITE_RELU ? INFINITY : (activation == TL_LITE_RELU6 ? 6.0F : 1.0F) / scale;
  tl_lite_set_float(r, node, "min", zero_point + (rounds ? roundf(least) : least));
  tl_lite_set_float(r, node, "max", zero_point + (rounds ? roundf(most) : most));
  return true;
}

tl_edge tl_lite_emit_integer(tl_lite *r, const char *type, const tl_lite_product *p, tl_edge x,
                             tl_edge filter) {
  bool rounds = tl_lite_gives_bytes(p);
  double factor = tl_lite_is_quantized(p->input) ? p->input->scales[0] : 1;
  tl_edge bias = rounds && p->bias ? tl_lite_stored(r, p->bias) : tl_lite_index(r, 0);
  tl_edge offset = rounds    ? tl_lite_zero_point(r, p->output)
                   : p->bias ? tl_lite_real(r, p->bias)
                             : tl_lite_scalar(r, TL_FLOAT32, 0);
  if (p->bias && p->bias->rank > 1) {
    tl_edge *vector = rounds ? &bias : &offset;
    *vector = TL_EMIT(r, "Reshape", *vector, TL_INDICES_OF(r, -1));
  }
  tl_edge zero_point = tl_lite_zero_point(r, p->weights);
  if (p->input->dtype == TL_FLOAT32) {
    filter = tl_lite_as_signed(r, filter, p->weights);
    zero_point = tl_lite_as_signed(r, zero_point, p->weights);
  }
  return TL_EMIT(r, type, x, filter, tl_lite_zero_point(r, p->input), zero_point, bias,
                 tl_lite_scales(r, p->weights, rounds ? factor / p->output->scales[0] : factor),
                 offset);
}

static tl_edge finish_real(tl_lite *r, const tl_lite_product *p, tl_edge real, int64_t activation) {
  real = tl_lite_activate(r, real, tl_lite_real_dtype(p->input), activation);
  return p->output ? tl_lite_quantize(r, real, p->output) : real;
}

tl_edge tl_lite_finish_integer(tl_lite *r, const tl_lite_product *p, tl_edge node) {
  if (!tl_lite_gives_bytes(p))
    return finish_real(r, p, node,
                       set_clamp(r, node, p->activation, 1, 0, false) ? 0 : p->activation);
  if (!set_clamp(r, node, p->activation, p->output->scales[0], (float)p->output->zero_point, true))
    tl_lite_refuse(r, "its activation is number %d", (int)p->activation);
  return node;
}

static tl_edge finish_float(tl_lite *r, const tl_lite_product *p, tl_edge node) {
  return finish_real(r, p, tl_lite_add_bias(r, node, p->bias), p->activation);
}

/* The dilations, across and then down, follow the activation. */
static tl_edge set_geometry(tl_lite *r, const tl_lite_operator *op, int activation_field,
                            tl_edge node) {
  int64_t dilations[] = {1, tl_lite_int(r, op, activation_field + 2, 1),
                         tl_lite_int(r, op, activation_field + 1, 1), 1};
  return tl_lite_set_ints(r, tl_lite_set_window(r, op, node), "dilations", 4, dilations);
}

static void convolve_integers(tl_lite *r, const tl_lite_operator *op, const char *type,
                              int activation_field) {
  tl_lite_product p = product_of(r, op, activation_field);
  tl_edge node =
      tl_lite_emit_integer(r, type, &p, tl_lite_stored(r, p.input), tl_lite_stored(r, p.weights));
  tl_lite_give(p.output,
               tl_lite_finish_integer(r, &p, set_geometry(r, op, activation_field, node)));
}

/* In float32 it is one fused op, through which a plan can find a dilation that the converter spelt
 * with SPACE_TO_BATCH_ND. */
static void convolve_floats(tl_lite *r, const tl_lite_operator *op, bool depthwise,
                            int activation_field, tl_edge filter) {
#define FUSED(names)                                                                               \
  {                                                                                                \
    TL_ATTR_STRINGS, sizeof(names), .text = (names)                                                \
  }
  static const tl_attr FUSIONS[] = {FUSED("BiasAdd"), FUSED("BiasAdd\0Relu"),
                                    FUSED("BiasAdd\0Relu6")};
  tl_lite_product p = product_of(r, op, activation_field);
  tl_edge x = tl_lite_real(r, p.input);
  if (!p.bias || p.bias->rank != 1 || tl_lite_real_dtype(p.input) != TL_FLOAT32) {
    tl_edge node = TL_EMIT(r, depthwise ? "DepthwiseConv2dNative" : "Conv2D", x, filter);
    tl_lite_give(p.output, finish_float(r, &p, set_geometry(r, op, activation_field, node)));
    return;
  }
  int fusion = p.activation == TL_LITE_RELU ? 1 : p.activation == TL_LITE_RELU6 ? 2 : 0;
  tl_edge node = TL_EMIT(r, depthwise ? "FusedDepthwiseConv2dNative" : "_FusedConv2D", x, filter,
                         tl_lite_real(r, p.bias));
  tl_lite_set(r, node, "fused_ops", FUSIONS[fusion]);
  set_geometry(r, op, activation_field, node);
  tl_lite_give(p.output, finish_real(r, &p, node, fusion ? TL_LITE_NO_ACTIVATION : p.activation));
}

void tl_lite_conv_2d(tl_lite *r, const tl_lite_operator *op) {
  enum { ACTIVATION = 3 };
  tl_lite_product p = product_of(r, op, ACTIVATION);
  if (tl_lite_runs_as_integers(&p, 0)) {
    convolve_integers(r, op, "IntegerConv2D", ACTIVATION);
    return;
  }
  tl_edge filter = tl_lite_real_permuted(r, p.weights, 4, (int64_t[]){1, 2, 3, 0});
  convolve_floats(r, op, false, ACTIVATION, filter);
}

void tl_lite_depthwise_conv_2d(tl_lite *r, const tl_lite_operator *op) {
  enum { MULTIPLIER = 3, ACTIVATION };
  tl_lite_product p = product_of(r, op, ACTIVATION);
  if (tl_lite_runs_as_integers(&p, 3)) {
    convolve_integers(r, op, "IntegerDepthwiseConv2D", ACTIVATION);
    return;
  }
  /* The interpreter goes by the shapes, and some files have no multiplier. */
  bool has_channels = p.input->rank == 4 && !(p.input->varying_axes >> 3 & 1) && p.input->dims[3];
  const tl_dim *dims = p.weights->dims;
  int64_t multiplier =
      has_channels ? dims[3] / p.input->dims[3] : tl_lite_int(r, op, MULTIPLIER, 0);
  tl_edge filter = TL_EMIT(r, "Reshape", tl_lite_real(r, p.weights),
                           TL_INDICES_OF(r, dims[1], dims[2], -1, TL_MAX(multiplier, 1)));
  convolve_floats(r, op, true, ACTIVATION, filter);
}

static tl_edge multiply(tl_lite *r, const tl_lite_product *p, tl_edge x, bool is_matrix) {
  if (tl_lite_runs_as_integers(p, 0))
    return tl_lite_finish_integer(
        r, p, tl_lite_emit_integer(r, "IntegerMatMul", p, x, tl_lite_stored(r, p->weights)));
  tl_edge weights = tl_lite_real_permuted(r, p->weights, 2, (int64_t[]){1, 0});
  x = tl_lite_dequantize(r, x, p->input);
  return finish_float(r, p, TL_EMIT(r, is_matrix ? "MatMul" : "BatchMatMulV2", x, weights));
}

tl_edge tl_lite_dense(tl_lite *r, tl_edge x, tl_lite_tensor *input, tl_lite_tensor *weights,
                      tl_lite_tensor *bias) {
  return multiply(r, &(tl_lite_product){input, weights, bias}, x, input->rank == 2);
}

/* Unless the axes are kept, the input is taken as rows of the weights' depth. */
void tl_lite_fully_connected(tl_lite *r, const tl_lite_operator *op) {
  enum { ACTIVATION, SHUFFLED, KEEPS_AXES };
  tl_lite_product p = product_of(r, op, ACTIVATION);
  if (tl_lite_byte(r, op, SHUFFLED)) tl_lite_refuse(r, "its weights are shuffled");
  bool keeps = tl_lite_byte(r, op, KEEPS_AXES);
  bool is_vector = keeps && p.input->rank == 1;
  bool is_matrix = p.input->rank == 2 && (keeps || p.input->dims[1] == p.weights->dims[1]);
  tl_edge x = tl_lite_stored(r, p.input);
  if (is_vector || (!keeps && !is_matrix)) {
    tl_edge depth = p.weights->is_constant ? tl_lite_index(r, p.weights->dims[1])
                                           : tl_lite_length(r, tl_lite_stored(r, p.weights), 1);
    x = TL_EMIT(r, "Reshape", x, TL_EMIT(r, "Pack", tl_lite_index(r, -1), depth));
    is_matrix = true;
  }
  tl_edge result = multiply(r, &p, x, is_matrix);
  tl_lite_give(p.output, is_vector ? TL_EMIT(r, "Reshape", result, TL_INDICES_OF(r, -1)) : result);
}

static tl_edge stored_matrices(tl_lite *r, tl_lite_tensor *tensor, bool transposed) {
  if (!transposed) return tl_lite_stored(r, tensor);
  int64_t order[TL_MAX_RANK];
  int rank = tensor->rank;
  for (int axis = 0; axis < rank; axis++)
    order[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
  return tl_lite_stored_permuted(r, tensor, rank, order);
}

void tl_lite_batch_matmul(tl_lite *r, const tl_lite_operator *op) {
  enum { TRANSPOSES_X, TRANSPOSES_Y };
  bool transposes_x = tl_lite_byte(r, op, TRANSPOSES_X);
  bool transposes_y = tl_lite_byte(r, op, TRANSPOSES_Y);
  tl_lite_product p = {op->in[INPUT], op->in[WEIGHTS], NULL, op->out[0]};
  bool has_ranks = p.input->rank > 1 && p.weights->rank > 1;
  if (has_ranks && p.output->dtype != TL_INT32 &&
      tl_lite_runs_as_integers(&p, p.weights->rank - 1 - transposes_y)) {
    tl_edge node =
        tl_lite_emit_integer(r, "IntegerMatMul", &p, stored_matrices(r, p.input, transposes_x),
                             stored_matrices(r, p.weights, !transposes_y));
    tl_lite_give(p.output, tl_lite_finish_integer(r, &p, node));
    return;
  }
  tl_edge node = TL_EMIT(r, "BatchMatMulV3", tl_lite_real(r, p.input), tl_lite_real(r, p.weights));
  tl_lite_set_type(r, node, "Tout", tl_lite_real_dtype(p.output));
  tl_lite_set_flag(r, node, "adj_x", transposes_x);
  tl_lite_give_real(r, op, tl_lite_set_flag(r, node, "adj_y", transposes_y));
}
