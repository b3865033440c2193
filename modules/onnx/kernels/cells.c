#include "onnx/kernels/cells.h"

#define TL_REAL_BITS 32
#include "kernels/elementwise/exponential.h"

TL_INLINE reals load(const float *from) { return (reals)wasm_v128_load(from); }

TL_INLINE void store(float *to, reals values, size_t left) {
  if (left >= REAL_LANES) {
    wasm_v128_store(to, (v128_t)values);
  } else {
    tl_store_partial(to, (v128_t)values, left * sizeof(float));
  }
}

TL_INLINE void weigh_columns(float *inner, const float *state, const float *weights, size_t units,
                             size_t width, int vectors, size_t left) {
  reals sums[8] = {0};
  for (size_t k = 0; k < units; k++, weights += width) {
    reals factor = (reals)wasm_v128_load32_splat(state + k);
    TL_UNROLL
    for (int i = 0; i < vectors; i++) sums[i] = madd(load(weights + 4 * i), factor, sums[i]);
  }
  TL_UNROLL
  for (int i = 0; i < vectors; i++) store(inner + 4 * i, sums[i], left);
}

void tl_weigh_state(float *inner, const float *state, const float *weights, size_t units,
                    size_t width) {
  size_t at = 0;
  for (; at + 32 <= width; at += 32)
    weigh_columns(inner + at, state, weights + at, units, width, 8, 4);
  for (; at + 12 <= width; at += 12)
    weigh_columns(inner + at, state, weights + at, units, width, 3, 4);
  for (; at < width; at += 4)
    weigh_columns(inner + at, state, weights + at, units, width, 1, width - at);
}

void tl_lstm_gates(const tl_gates *gates, const float *memory, float *next_state,
                   float *next_memory) {
  size_t units = gates->units;
  for (size_t row = 0; row < gates->rows; row++) {
    for (size_t unit = 0; unit < units; unit += REAL_LANES) {
      reals sums[4];
      size_t at = 4 * row * units + unit;
      TL_UNROLL
      for (int i = 0; i < 4; i++, at += units)
        sums[i] = load(gates->outer + at) + load(gates->inner + at);
      at = row * units + unit;
      reals kept =
          madd(tl_sigmoid(sums[2]), load(memory + at), tl_sigmoid(sums[0]) * tl_tanh(sums[3]));
      store(next_memory + at, kept, units - unit);
      store(next_state + at, tl_sigmoid(sums[1]) * tl_tanh(kept), units - unit);
    }
  }
}

void tl_gru_gates(const tl_gates *gates, const float *bias, const float *state, float *next_state) {
  size_t units = gates->units;
  for (size_t row = 0; row < gates->rows; row++) {
    for (size_t unit = 0; unit < units; unit += REAL_LANES) {
      reals outer[3];
      reals inner[3];
      TL_UNROLL
      for (size_t i = 0; i < 3; i++) {
        size_t at = (3 * row + i) * units + unit;
        outer[i] = load(gates->outer + at);
        inner[i] = load(gates->inner + at) + load(bias + i * units + unit);
      }
      size_t at = row * units + unit;
      reals candidate = tl_tanh(madd(tl_sigmoid(outer[1] + inner[1]), inner[2], outer[2]));
      store(next_state + at,
            madd(tl_sigmoid(outer[0] + inner[0]), load(state + at) - candidate, candidate),
            units - unit);
    }
  }
}
