/* One step of the usual LSTM and GRU. Written with other ops, a step takes a dozen calls, which in
 * a small cell cost several times its arithmetic. `projected` is the input's part of the gates. */
#include "onnx/kernels/cells.h"

#include "ops/eval.h"
#include "products/matrices.h"

enum { PROJECTED, WEIGHTS, STATE, MEMORY, BIAS = MEMORY };

static tl_code cell_shape(tl_call *call) {
  tl_dim width = tl_dim_mul(call->in[STATE]->dims[1], call->def->variant);
  return tl_set_dim(call, call->in[WEIGHTS], 1, width);
}

static tl_code cell_eval(tl_call *call) {
  const tl_tensor *state = call->in[STATE];
  tl_gates gates = {(size_t)state->dims[0], (size_t)state->dims[1], call->in[PROJECTED]->data};
  size_t width = gates.units * call->def->variant;
  float *inner = tl_room(call, call->in[PROJECTED]->size, sizeof *inner);
  TL_TRY_ALLOC(inner);
  if (gates.rows == 1) {
    tl_weigh_state(inner, state->data, call->in[WEIGHTS]->data, gates.units, width);
  } else {
    tl_matrices product = {TL_FLOAT32, gates.rows,       gates.units,
                           width,      {state->data, 1}, {call->in[WEIGHTS]->data, 1},
                           .count = 1, .out = inner};
    TL_TRY(tl_multiply_matrices(call->env, &product));
  }
  gates.inner = inner;
  if (call->num_outputs == 2) {
    tl_lstm_gates(&gates, call->in[MEMORY]->data, call->out[0]->data, call->out[1]->data);
  } else {
    tl_gru_gates(&gates, call->in[BIAS]->data, state->data, call->out[0]->data);
  }
  return TL_OK;
}

#define FLOATS {TL_FLOAT32, TL_FLOAT32, TL_FLOAT32, TL_FLOAT32}

/* The `variant` is the number of gates. */
const tl_op_def tl_cells_ops[] = {
    {
        .name = "LstmStep",
        .inputs = {"projected|weights|state|memory", FLOATS},
        .outputs = {"next_state|next_memory", {TL_FLOAT32, TL_FLOAT32}},
        .flags = TL_OP_OURS,
        .variant = 4,
        .shape_signature = "[n,w] [u,w] [n,u] [n,u] -> [n,u] [n,u]",
        .shape = cell_shape,
        .eval = cell_eval,
    },
    {
        .name = "GruStep",
        .inputs = {"projected|weights|state|bias", FLOATS},
        .outputs = {"next_state", {TL_FLOAT32}},
        .flags = TL_OP_OURS,
        .variant = 3,
        .shape_signature = "[n,w] [u,w] [n,u] [w] -> [n,u]",
        .shape = cell_shape,
        .eval = cell_eval,
    },
    {0},
};
