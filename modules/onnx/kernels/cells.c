#include "onnx/kernels/cells.h"

#define TL_REAL_BITS 32
#include "kernels/elementwise/exponential.h"
#include "kernels/tile_helpers.h"

TL_INLINE reals load(const float *from) { return (reals)wasm_v128_load(from); }

TL_INLINE void store(float *to, reals values, size_t left) {
  if (left >= REAL_LANES) {
    wasm_v128_store(to, (v128_t)values);
  } else {
    tl_store_partial(to, (v128_t)values, left * sizeof(float));
  }
}

TL_INLINE void weigh_columns(float *inner, const float *state, const float *weights, size_t units,
                             size_t width, size_t vectors, size_t left) {
  v128_t sums[8] = {0}, row[8];
  const float *end = state + units;
  do {
    v128_t factor = wasm_v128_load32_splat(state);
    const char *from = opaque(weights);
    EACH(i, vectors) {
      row[i] = wasm_v128_load(from + i * VECTOR_BYTES);
      sums[i] = tl_f32x4_madd(row[i], factor, sums[i]);
    }
    weights += width;
  } while (++state != end);
  vectors > 1 ? store_vectors(opaque(inner), sums, vectors) : store(inner, (reals)sums[0], left);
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

/* In two passes, since the steps of one would wait for each other. */
void tl_lstm_gates(const tl_gates *gates, const float *memory, float *next_state,
                   float *next_memory) {
  size_t units = gates->units;
  for (size_t row = 0; row < gates->rows; row++) {
    const float *outer = gates->outer + 4 * row * units, *inner = gates->inner + 4 * row * units;
    for (size_t unit = 0, at = row * units; unit < units; unit += REAL_LANES, at += REAL_LANES) {
      reals sums[4];
      EACH(i, 4) sums[i] = load(outer + i * units + unit) + load(inner + i * units + unit);
      reals kept =
          madd(tl_sigmoid(sums[2]), load(memory + at), tl_sigmoid(sums[0]) * tl_tanh(sums[3]));
      store(next_memory + at, kept, units - unit);
    }
    for (size_t unit = 0, at = row * units; unit < units; unit += REAL_LANES, at += REAL_LANES) {
      reals shown = tl_sigmoid(load(outer + units + unit) + load(inner + units + unit));
      store(next_state + at, shown * tl_tanh(load(next_memory + at)), units - unit);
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
