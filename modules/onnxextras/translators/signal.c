/* Fourier transforms and windows. A complex number is a last axis of two floats. */
#include <string.h>

#include "onnxextras/translators/extras.h"

static const double TWO_PI = 6.283185307179586;

static tl_dtype complex_for(tl_dtype part) {
  return part == TL_FLOAT64 ? TL_COMPLEX128 : TL_COMPLEX64;
}

static tl_onnx_value *bitcast(tl_onnx_node *node, tl_onnx_value *x, tl_dtype dtype) {
  return tl_onnx_apply(node, "Bitcast", TL_ONNX_WITH(TL_ONNX_TYPE("type", dtype)), 1, &x);
}

/* Without its last axis, which says whether it is real. */
static tl_onnx_value *read_signal(tl_onnx_node *node, tl_onnx_value *x) {

  return tl_onnx_known_length(node, x, -1) == 1 ? tl_onnx_squeeze(node, x, -1)
                                                : bitcast(node, x, complex_for(x->fact.dtype));
}

static tl_onnx_value *as_pairs(tl_onnx_node *node, tl_onnx_value *x) {
  return bitcast(node, x, tl_part_dtype(x->fact.dtype));
}

/* Along the last axis, whose length is `length`. */
static tl_onnx_value *transform(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *length,
                                bool inverse, bool one_sided) {
  tl_dtype dtype = complex_for(tl_part_dtype(x->fact.dtype));
  if (one_sided && inverse) tl_onnx_refuse(node, "it is both inverse and one-sided");
  if (one_sided && x->fact.dtype != dtype) {
    return tl_onnx_apply(
        node, "RFFT", TL_ONNX_WITH(TL_ONNX_TYPE("Tcomplex", dtype)),
        TL_ONNX_LIST(x, tl_onnx_as_vector(node, tl_onnx_cast(node, length, TL_INT32))));
  }
  x = tl_onnx_unary(node, inverse ? "IFFT" : "FFT", tl_onnx_cast(node, x, dtype));
  if (!one_sided) return x;
  return tl_onnx_slice_by(
      node, x, -1, NULL, tl_onnx_plus(node, tl_onnx_against(node, "FloorDiv", length, 2), 1), NULL);
}

tl_onnx_value *tl_onnx_with_length(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *length,
                                   tl_onnx_value *filler) {
  x = tl_onnx_slice_by(node, x, -1, NULL, length, NULL);
  int rank = tl_onnx_rank(node, x);
  tl_onnx_value *more =
      tl_onnx_as_vector(node, tl_onnx_sub(node, length, tl_onnx_length(node, x, -1)));
  tl_onnx_value *margins = tl_onnx_pad_axis(node, more, 0, 2 * rank - 1, 0);
  return tl_onnx_ternary(node, "PadV2", x,
                         tl_onnx_reshape_to(node, margins, 2, (int64_t[]){rank, 2}), filler);
}

static void dft(tl_onnx_node *node) {
  tl_onnx_value *pairs = tl_onnx_input(node, 0);
  int64_t given = tl_onnx_int(node, "axis", node->opset < 20 ? 1 : -2);
  if (tl_onnx_has_input(node, 2) && tl_onnx_items(node, tl_onnx_input(node, 2), 1, &given) != 1) {
    tl_onnx_refuse(node, "its axis is not known before the model runs");
  }
  int axis = tl_onnx_axis(node, pairs, given);
  tl_onnx_value *x = tl_onnx_move_axis(node, read_signal(node, pairs), axis, -1);
  tl_onnx_value *length = tl_onnx_length(node, x, -1);
  if (tl_onnx_has_input(node, 1)) {
    length = tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, 1)), TL_INT64);
    x = tl_onnx_with_length(node, x, length, tl_onnx_number(node, x, 0));
  }
  x = transform(node, x, length, tl_onnx_int(node, "inverse", 0), tl_onnx_int(node, "onesided", 0));
  tl_onnx_result(node, tl_onnx_move_axis(node, as_pairs(node, x), -2, axis));
}

/* From [batch, time] to [batch, frames, length]. Patches stream, and need constants. */
static tl_onnx_value *frames_of(tl_onnx_node *node, tl_onnx_value *x, tl_onnx_value *length,
                                tl_onnx_value *step) {
  int64_t sizes[] = {1, 1, 1, 1};
  int64_t strides[] = {1, 1, 1, 1};
  if (tl_onnx_items(node, length, 1, &sizes[2]) == 1 &&
      tl_onnx_items(node, step, 1, &strides[2]) == 1) {
    const tl_onnx_setting settings[] = {TL_ONNX_INTS("ksizes", 4, sizes),
                                        TL_ONNX_INTS("strides", 4, strides),
                                        TL_ONNX_INTS("rates", 4, ((int64_t[]){1, 1, 1, 1})),
                                        TL_ONNX_TEXT("padding", "VALID"),
                                        {0}};
    x = tl_onnx_unsqueeze(node, tl_onnx_unsqueeze(node, x, 1), 3);
    return tl_onnx_squeeze(node, tl_onnx_apply(node, "ExtractImagePatches", settings, 1, &x), 1);
  }
  tl_onnx_value *limit =
      tl_onnx_plus(node, tl_onnx_sub(node, tl_onnx_length(node, x, 1), length), 1);
  tl_onnx_value *starts = tl_onnx_ternary(node, "Range", tl_onnx_index(node, 0), limit, step);
  return tl_onnx_gather(
      node, x, tl_onnx_add(node, tl_onnx_unsqueeze(node, starts, 1), tl_onnx_range(node, length)),
      1);
}

static void stft(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  /* PyTorch leaves out the last axis of a real signal. */
  x = read_signal(node,
                  x->fact.rank == 2 ? tl_onnx_unsqueeze(node, x, 2) : tl_onnx_ranked(node, x, 3));
  tl_onnx_value *window = tl_onnx_optional(node, 2);
  tl_onnx_value *length =
      window ? tl_onnx_length(node, window, 0)
             : tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, 3)), TL_INT64);
  tl_onnx_value *frames =
      frames_of(node, x, length,
                tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, 1)), TL_INT64));
  if (window) frames = tl_onnx_mul(node, frames, tl_onnx_cast(node, window, x->fact.dtype));
  tl_onnx_result(node, as_pairs(node, transform(node, frames, length, false,
                                                tl_onnx_int(node, "onesided", 1))));
}

/* a[0] + a[1] cos(w) + a[2] cos(2w) */
static void cosine_window(tl_onnx_node *node, const double *a) {
  tl_onnx_value *size =
      tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, 0)), TL_INT64);
  tl_onnx_value *period = tl_onnx_plus(node, tl_onnx_cast(node, size, TL_FLOAT64),
                                       tl_onnx_int(node, "periodic", 1) ? 0 : -1);
  tl_onnx_value *angles = tl_onnx_div(
      node, tl_onnx_times(node, tl_onnx_cast(node, tl_onnx_range(node, size), TL_FLOAT64), TWO_PI),
      period);
  tl_onnx_value *window = tl_onnx_number(node, angles, a[0]);
  for (int k = 1; k <= 2; k++) {
    window = tl_onnx_add(
        node, window,
        tl_onnx_times(node, tl_onnx_unary(node, "Cos", tl_onnx_times(node, angles, k)), a[k]));
  }
  tl_onnx_result(node,
                 tl_onnx_cast(node, window, tl_onnx_dtype(node, "output_datatype", TL_FLOAT32)));
}

static void hann(tl_onnx_node *node) { cosine_window(node, (const double[]){0.5, -0.5, 0}); }
static void hamming(tl_onnx_node *node) {
  cosine_window(node, (const double[]){25.0 / 46, -21.0 / 46, 0});
}
static void blackman(tl_onnx_node *node) {
  cosine_window(node, (const double[]){0.42, -0.5, 0.08});
}

static tl_onnx_value *wide_input(tl_onnx_node *node, int index) {
  return tl_onnx_cast(node, tl_onnx_as_scalar(node, tl_onnx_input(node, index)), TL_FLOAT64);
}

static tl_onnx_value *mel_of(tl_onnx_node *node, tl_onnx_value *hertz) {
  return tl_onnx_unary(node, "Log1p", tl_onnx_against(node, "RealDiv", hertz, 700));
}

/* Triangles whose corners are whole bins, equally spaced in mels. */
static void mel_weight_matrix(tl_onnx_node *node) {
  tl_onnx_value *points = tl_onnx_plus(node, wide_input(node, 0), 2);
  tl_onnx_value *length = wide_input(node, 1);
  tl_onnx_value *lowest = mel_of(node, wide_input(node, 3));
  tl_onnx_value *step =
      tl_onnx_div(node, tl_onnx_sub(node, mel_of(node, wide_input(node, 4)), lowest), points);
  tl_onnx_value *numbers =
      tl_onnx_cast(node, tl_onnx_range(node, tl_onnx_cast(node, points, TL_INT64)), TL_FLOAT64);
  tl_onnx_value *hertz = tl_onnx_times(
      node,
      tl_onnx_unary(node, "Expm1", tl_onnx_add(node, tl_onnx_mul(node, numbers, step), lowest)),
      700);
  tl_onnx_value *corners =
      tl_onnx_binary(node, "FloorDiv", tl_onnx_mul(node, hertz, tl_onnx_plus(node, length, 1)),
                     wide_input(node, 2));
  tl_onnx_value *count =
      tl_onnx_cast(node, tl_onnx_plus(node, tl_onnx_times(node, length, 0.5), 1), TL_INT64);
  tl_onnx_value *bins =
      tl_onnx_unsqueeze(node, tl_onnx_cast(node, tl_onnx_range(node, count), TL_FLOAT64), 1);
  tl_onnx_value *peaks = tl_onnx_slice(node, corners, 0, 1, -1);
  tl_onnx_value *feet = tl_onnx_select(node, tl_onnx_binary(node, "Less", bins, peaks),
                                       tl_onnx_slice(node, corners, 0, 0, -2),
                                       tl_onnx_slice(node, corners, 0, 2, INT64_MAX));
  tl_onnx_value *slopes =
      tl_onnx_unary(node, "Relu",
                    tl_onnx_binary(node, "DivNoNan", tl_onnx_sub(node, bins, feet),
                                   tl_onnx_sub(node, peaks, feet)));
  tl_onnx_value *weights = tl_onnx_select(node, tl_onnx_binary(node, "Equal", bins, peaks),
                                          tl_onnx_number(node, slopes, 1), slopes);
  tl_onnx_result(node,
                 tl_onnx_cast(node, weights, tl_onnx_dtype(node, "output_datatype", TL_FLOAT32)));
}

const tl_onnx_op tl_onnx_signal_ops[] = {
    {"DFT", dft},
    {"STFT", stft},
    {"HannWindow", hann},
    {"HammingWindow", hamming},
    {"BlackmanWindow", blackman},
    {"MelWeightMatrix", mel_weight_matrix},
    {0},
};
