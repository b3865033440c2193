/* The cell of a recurrent op. */
#pragma once

#include "tflite/translate/operator.h"

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATES };
enum { HIDDEN, CELL, MOST_STATES };

typedef struct tl_lite_cell {
  int num_states; /* 2 for an LSTM */
  tl_lite_tensor *states[MOST_STATES];
  int64_t activation;
  tl_lite_tensor *input_weights, *recurrent_weights, *bias; /* of all the gates, side by side */

  bool couples; /* there is no input gate: it is 1 less the forget gate */
  tl_lite_tensor *peepholes[GATES], *norms[GATES], *norm_biases[GATES];
  tl_lite_tensor *projection, *projection_bias;
  float cell_clip, projection_clip;
} tl_lite_cell;

/* The stored hidden states, for a sequence or, where the input has two axes, for one step. */
tl_edge tl_lite_run_cell(tl_lite *r, const tl_lite_cell *c, tl_lite_tensor *input, bool time_major,
                         bool backwards);
