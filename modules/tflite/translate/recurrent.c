/* Recurrent ops: which of their operands and options make up a cell. */
#include <string.h>

#include "tflite/translate/cell.h"

/* The outputs are those of each direction, or both along the last axis. */
static void run_both_ways(tl_lite *r, const tl_lite_operator *op, const tl_lite_cell *cells,
                          bool time_major, size_t auxiliary) {
  const tl_lite_tensor *extra = tl_lite_optional(op, auxiliary);
  if (extra && extra->rank && extra->dims[0]) tl_lite_refuse(r, "it has an auxiliary input");
  tl_edge results[2];
  for (int i = 0; i < 2; i++) results[i] = tl_lite_run_cell(r, &cells[i], op->in[0], time_major, i);
  if (op->num_outputs == 1)
    results[0] = TL_EMIT(r, "ConcatV2", results[0], results[1], tl_lite_index(r, -1));
  for (size_t i = 0; i < TL_MIN(op->num_outputs, 2); i++) tl_lite_give(op->out[i], results[i]);
}

/* Converters leave an operand out, or make it empty. */
static tl_lite_tensor *operand(const tl_lite_operator *op, size_t input) {
  tl_lite_tensor *tensor = tl_lite_optional(op, input);
  return tensor && tl_dim_product(tensor->rank, tensor->dims) ? tensor : NULL;
}

static tl_lite_tensor *required(tl_lite *r, const tl_lite_operator *op, size_t input) {
  if (!operand(op, input)) tl_lite_refuse(r, "it lacks input %d", (int)input);
  return operand(op, input);
}

/* One constant of the `count` inputs from `first` on, along their first axis. */
static tl_lite_tensor *stacked(tl_lite *r, const tl_lite_operator *op, size_t first, size_t count) {
  tl_lite_tensor *all = tl_lite_alloc(r, 1, sizeof *all);
  const tl_lite_tensor *like = required(r, op, first);
  if (!all || !like) return NULL;
  *all = (tl_lite_tensor){.name = like->name,
                          .dtype = like->dtype,
                          .rank = like->rank,
                          .zero_point = like->zero_point,
                          .is_constant = true,
                          .graph = r->graph};
  memcpy(all->dims, like->dims, sizeof all->dims);
  all->dims[0] *= (tl_dim)count;
  size_t rows = (size_t)like->dims[0];
  float *scales =
      like->num_scales ? tl_lite_alloc(r, (uint64_t)rows * count, sizeof *scales) : NULL;
  all->scales = scales;
  all->num_scales = scales ? rows * count : 0;
  for (size_t i = 0; i < count; i++) {
    tl_lite_tensor *part = all->parts[i] = required(r, op, first + i);
    if (!part) return NULL;
    if (!part->is_constant || !part->rank || part->dtype != like->dtype ||
        part->dims[0] != like->dims[0] || part->axis || part->zero_points ||
        part->zero_point != like->zero_point || !part->num_scales != !scales) {
      tl_lite_refuse(r, "the weights of its gates must be constants of one kind");
      return NULL;
    }
    for (size_t row = 0; scales && row < rows; row++)
      scales[i * rows + row] = part->scales[part->num_scales > 1 ? row : 0];
  }
  return all;
}

/* From `first` on: four weights for the input, four for the hidden state, three peepholes, four
 * biases, and a projection with its bias. The first three options are the activation and the two
 * clips. */
static tl_lite_cell lstm_cell(tl_lite *r, const tl_lite_operator *op, size_t first, size_t states,
                              size_t norms) {
  enum {
    INPUT_WEIGHTS,
    RECURRENT_WEIGHTS = 4,
    PEEPHOLES = 8,
    BIASES = 11,
    PROJECTION = 15,
    PROJECTION_BIAS
  };
  enum { ACTIVATION, CELL_CLIP, PROJECTION_CLIP };
  tl_lite_cell c = {2,
                    {required(r, op, states), required(r, op, states + 1)},
                    tl_lite_byte(r, op, ACTIVATION),
                    .couples = !operand(op, first + INPUT_WEIGHTS),
                    .peepholes = {operand(op, first + PEEPHOLES),
                                  operand(op, first + PEEPHOLES + 1), NULL,
                                  operand(op, first + PEEPHOLES + 2)},
                    .projection = operand(op, first + PROJECTION),
                    .projection_bias = operand(op, first + PROJECTION_BIAS),
                    .cell_clip = tl_flat_float(&r->file, op->options, CELL_CLIP),
                    .projection_clip = tl_flat_float(&r->file, op->options, PROJECTION_CLIP)};
  size_t count = GATES - c.couples;
  c.input_weights = stacked(r, op, first + INPUT_WEIGHTS + c.couples, count);
  c.recurrent_weights = stacked(r, op, first + RECURRENT_WEIGHTS + c.couples, count);
  /* With layer normalisation, a bias comes after it. */
  bool normalises = operand(op, norms + FORGET_GATE);
  if (!normalises) c.bias = stacked(r, op, first + BIASES + c.couples, count);
  for (size_t gate = c.couples; normalises && gate < GATES; gate++) {
    c.norms[gate] = required(r, op, norms + gate);
    c.norm_biases[gate] = required(r, op, first + BIASES + gate);
  }
  return c;
}

static void run_lstm(tl_lite *r, const tl_lite_operator *op, bool time_major) {
  enum { WEIGHTS = 1, STATES = 18, NORMS = 20 };
  tl_lite_cell c = lstm_cell(r, op, WEIGHTS, STATES, NORMS);
  tl_lite_give(op->out[0], tl_lite_run_cell(r, &c, op->in[0], time_major, false));
}

void tl_lite_lstm(tl_lite *r, const tl_lite_operator *op) {
  enum { IS_BASIC = 3 };
  if (tl_lite_byte(r, op, IS_BASIC)) tl_lite_refuse(r, "it is of the basic kind");
  run_lstm(r, op, true);
}

void tl_lite_sequence_lstm(tl_lite *r, const tl_lite_operator *op) {
  enum { TIME_MAJOR = 3, DIAGONAL = 5 };
  if (tl_lite_byte(r, op, DIAGONAL)) tl_lite_refuse(r, "its recurrent weights are diagonal");
  run_lstm(r, op, tl_lite_byte(r, op, TIME_MAJOR));
}

void tl_lite_bidirectional_lstm(tl_lite *r, const tl_lite_operator *op) {
  enum {
    FORWARD = 1,
    BACKWARD = 18,
    FORWARD_STATES = 35,
    BACKWARD_STATES = 37,
    AUXILIARY = 39,
    NO_NORMS = 48
  };
  enum { TIME_MAJOR = 4 };
  tl_lite_cell cells[] = {lstm_cell(r, op, FORWARD, FORWARD_STATES, NO_NORMS),
                          lstm_cell(r, op, BACKWARD, BACKWARD_STATES, NO_NORMS)};
  run_both_ways(r, op, cells, tl_flat_integer(&r->file, op->options, TIME_MAJOR, 1, 1), AUXILIARY);
}

/* From `first` on: the weights for the input and for the state, the bias, and the state. */
static tl_lite_cell rnn_cell(tl_lite *r, const tl_lite_operator *op, size_t first,
                             int activation_field) {
  tl_lite_tensor *const *in = op->in + first;
  return (tl_lite_cell){1, {in[3]}, tl_lite_byte(r, op, activation_field), in[0], in[1], in[2]};
}

void tl_lite_rnn(tl_lite *r, const tl_lite_operator *op) {
  enum { ACTIVATION };
  tl_lite_cell c = rnn_cell(r, op, 1, ACTIVATION);
  tl_lite_give(op->out[0], tl_lite_run_cell(r, &c, op->in[0], true, false));
}

enum { RNN_TIME_MAJOR, RNN_ACTIVATION };

void tl_lite_sequence_rnn(tl_lite *r, const tl_lite_operator *op) {
  tl_lite_cell c = rnn_cell(r, op, 1, RNN_ACTIVATION);
  tl_lite_give(op->out[0],
               tl_lite_run_cell(r, &c, op->in[0], tl_lite_byte(r, op, RNN_TIME_MAJOR), false));
}

void tl_lite_bidirectional_rnn(tl_lite *r, const tl_lite_operator *op) {
  enum { FORWARD = 1, BACKWARD = 5, AUXILIARY = 9 };
  tl_lite_cell cells[] = {rnn_cell(r, op, FORWARD, RNN_ACTIVATION),
                          rnn_cell(r, op, BACKWARD, RNN_ACTIVATION)};
  run_both_ways(r, op, cells, tl_lite_byte(r, op, RNN_TIME_MAJOR), AUXILIARY);
}

/* Each filter keeps its latest features, and weighs them over time; a unit adds `rank` filters. */
void tl_lite_svdf(tl_lite *r, const tl_lite_operator *op) {
  enum { INPUT, FEATURE_WEIGHTS, TIME_WEIGHTS, BIAS, STATE };
  enum { RANK, ACTIVATION };
  tl_lite_tensor *state = required(r, op, STATE);
  if (!state) return;
  tl_dim filters = op->in[TIME_WEIGHTS]->dims[0];
  tl_dim memory = op->in[TIME_WEIGHTS]->dims[1];
  int64_t rank = TL_MAX(tl_lite_int(r, op, RANK, 0), 1);
  tl_edge last = tl_lite_index(r, -1);
  tl_edge features = tl_lite_dense(r, tl_lite_stored(r, op->in[INPUT]), op->in[INPUT],
                                   op->in[FEATURE_WEIGHTS], NULL);
  tl_edge history =
      TL_EMIT(r, "Reshape", tl_lite_read_state(r, state), TL_INDICES_OF(r, -1, filters, memory));
  history = TL_EMIT(r, "Slice", history, TL_INDICES_OF(r, 0, 0, 1), TL_INDICES_OF(r, -1, -1, -1));
  history = TL_EMIT(r, "ConcatV2", history,
                    TL_EMIT(r, "ExpandDims", tl_lite_quantize(r, features, state), last), last);
  tl_lite_write_state(r, state,
                      TL_EMIT(r, "Reshape", history, TL_INDICES_OF(r, -1, filters * memory)));
  tl_edge terms = TL_EMIT(r, "Mul", tl_lite_dequantize(r, history, state),
                          tl_lite_real(r, op->in[TIME_WEIGHTS]));
  tl_edge sums = TL_EMIT(
      r, "Sum", TL_EMIT(r, "Reshape", terms, TL_INDICES_OF(r, -1, filters / rank, rank * memory)),
      last);
  sums = tl_lite_add_bias(r, sums, tl_lite_optional(op, BIAS));
  /* The interpreter's integer kernel applies no activation. */
  int64_t activation =
      tl_lite_is_quantized(op->in[INPUT]) ? TL_LITE_NO_ACTIVATION : tl_lite_byte(r, op, ACTIVATION);
  tl_lite_give_real(r, op, tl_lite_activate(r, sums, TL_FLOAT32, activation));
}
