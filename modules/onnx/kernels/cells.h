/* The gates of recurrent cells, on rows of float32. Each may read a whole vector at a row's end. */
#pragma once

#include <stddef.h>

typedef struct tl_gates {
  size_t rows, units;
  /* For each row, `units` of each gate: the part that comes from the input, and from the state. */
  const float *outer, *inner;
} tl_gates;

/* `inner` gets state times `weights`, which has `units` rows of `width`. For a single row. */
void tl_weigh_state(float *inner, const float *state, const float *weights, size_t units,
                    size_t width);
/* The gates are input, output, forget and candidate. */
void tl_lstm_gates(const tl_gates *gates, const float *memory, float *next_state,
                   float *next_memory);
/* The gates are update, reset and candidate, and `bias` is added to each row of `inner`. */
void tl_gru_gates(const tl_gates *gates, const float *bias, const float *state, float *next_state);
