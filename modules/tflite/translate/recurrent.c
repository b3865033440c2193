/* Recurrent ops. Each is a cell, which a Scan runs along a sequence. What the input adds to the
 * gates is computed for the whole sequence first. Integer cells multiply as integers and keep their
 * states so; their gates are float64, whose last bits differ among machines too little to show. */
#include <string.h>

#include "graphs/graph/control.h"
#include "tflite/translate/operator.h"

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATES };
enum { HIDDEN, CELL, MOST_STATES };

typedef struct cell {
  int num_states; /* 2 for an LSTM */
  tl_lite_tensor *states[MOST_STATES];
  int64_t activation;
  tl_lite_tensor *input_weights, *recurrent_weights, *bias; /* of all the gates, side by side */

  bool couples; /* there is no input gate: it is 1 less the forget gate */
  tl_lite_tensor *peepholes[GATES], *norms[GATES], *norm_biases[GATES];
  tl_lite_tensor *projection, *projection_bias;
  float cell_clip, projection_clip;
} cell;

/* ---- One step ---- */

static tl_dtype gate_dtype(const cell *c) {
  return tl_lite_is_quantized(c->states[HIDDEN]) ? TL_FLOAT64 : TL_FLOAT32;
}

static tl_edge widened(tl_lite *r, const cell *c, tl_edge x) {
  return gate_dtype(c) == TL_FLOAT32 ? x : tl_lite_cast(r, x, TL_FLOAT64);
}

static tl_edge narrowed(tl_lite *r, const cell *c, tl_edge x) {
  return gate_dtype(c) == TL_FLOAT32 ? x : tl_lite_cast(r, x, TL_FLOAT32);
}

static tl_edge row_means(tl_lite *r, tl_edge x) {
  return tl_lite_set_flag(r, TL_EMIT(r, "Mean", x, tl_lite_index(r, -1)), "keep_dims", true);
}

/* What goes into a gate's activation. */
static tl_edge gate_input(tl_lite *r, const cell *c, int gate, tl_edge parts, tl_edge memory) {
  const double variance_floor = 1e-8;
  tl_edge x = {parts.node, gate - c->couples};
  if (c->peepholes[gate])
    x = TL_EMIT(r, "AddV2", x,
                TL_EMIT(r, "Mul", widened(r, c, tl_lite_real(r, c->peepholes[gate])), memory));
  if (!c->norms[gate]) return x;
  x = TL_EMIT(r, "Sub", x, row_means(r, x));
  tl_edge variance = TL_EMIT(r, "AddV2", row_means(r, TL_EMIT(r, "Square", x)),
                             tl_lite_scalar(r, gate_dtype(c), variance_floor));
  x = TL_EMIT(r, "Mul", TL_EMIT(r, "Mul", x, TL_EMIT(r, "Rsqrt", variance)),
              widened(r, c, tl_lite_real(r, c->norms[gate])));
  return TL_EMIT(r, "AddV2", x, widened(r, c, tl_lite_real(r, c->norm_biases[gate])));
}

static tl_edge clipped(tl_lite *r, tl_edge x, tl_dtype dtype, float bound) {
  return bound > 0 ? tl_lite_clip(r, x, dtype, -bound, bound) : x;
}

/* Gives the real hidden state, and updates the stored memory. */
static tl_edge lstm_gates(tl_lite *r, const cell *c, tl_edge sums, tl_edge *stored_memory) {
  tl_dtype dtype = gate_dtype(c);
  tl_edge parts = tl_lite_set_int(r, TL_EMIT(r, "Split", tl_lite_index(r, 1), sums), "num_split",
                                  GATES - c->couples);
  tl_edge memory = widened(r, c, tl_lite_dequantize(r, *stored_memory, c->states[CELL]));
  tl_edge kept = TL_EMIT(r, "Sigmoid", gate_input(r, c, FORGET_GATE, parts, memory));
  tl_edge taken = c->couples ? TL_EMIT(r, "Sub", tl_lite_scalar(r, dtype, 1), kept)
                             : TL_EMIT(r, "Sigmoid", gate_input(r, c, INPUT_GATE, parts, memory));
  tl_edge news =
      tl_lite_activate(r, gate_input(r, c, CELL_GATE, parts, memory), dtype, c->activation);
  memory = TL_EMIT(r, "AddV2", TL_EMIT(r, "Mul", kept, memory), TL_EMIT(r, "Mul", taken, news));
  memory = clipped(r, memory, dtype, c->cell_clip);
  *stored_memory = tl_lite_quantize(r, narrowed(r, c, memory), c->states[CELL]);
  if (tl_lite_is_quantized(c->states[CELL]))
    memory = widened(r, c, tl_lite_dequantize(r, *stored_memory, c->states[CELL]));
  tl_edge shown = TL_EMIT(r, "Sigmoid", gate_input(r, c, OUTPUT_GATE, parts, memory));
  tl_edge hidden =
      narrowed(r, c, TL_EMIT(r, "Mul", shown, tl_lite_activate(r, memory, dtype, c->activation)));
  if (!c->projection) return hidden;
  tl_lite_tensor reals = {.dtype = TL_FLOAT32, .rank = 2, .graph = r->graph};
  return clipped(r, tl_lite_dense(r, hidden, &reals, c->projection, c->projection_bias), TL_FLOAT32,
                 c->projection_clip);
}

/* Updates the stored states, given what the input adds to the gates. */
static void step(tl_lite *r, const cell *c, tl_edge from_input, tl_edge *states) {
  tl_edge sums = tl_lite_dense(r, states[HIDDEN], c->states[HIDDEN], c->recurrent_weights, NULL);
  sums = widened(r, c, TL_EMIT(r, "AddV2", sums, from_input));
  tl_edge hidden = c->num_states == 1
                       ? narrowed(r, c, tl_lite_activate(r, sums, gate_dtype(c), c->activation))
                       : lstm_gates(r, c, sums, &states[CELL]);
  states[HIDDEN] = tl_lite_quantize(r, hidden, c->states[HIDDEN]);
}

/* ---- Sequences ---- */

/* Gives the hidden state after each of the items, and leaves the last states. */
static tl_edge scan(tl_lite *r, const cell *c, tl_edge items, tl_edge *states) {
  tl_graph *outer = r->graph;
  tl_graph *function = tl_lite_begin_function(r, "step");
  size_t first = r->num_pending;
  tl_edge own[MOST_STATES];
  for (int i = 0; i < c->num_states; i++) own[i] = tl_lite_add_argument(r, c->states[i]->dtype);
  step(r, c, tl_lite_add_argument(r, TL_FLOAT32), own);
  for (int i = 0; i < c->num_states; i++) tl_lite_add_result(r, own[i]);
  r->graph = outer;
  if (!tl_lite_ok(r)) return (tl_edge){0};
  tl_lite_name_nodes(r, first, function->name, NULL, NULL);
  tl_edge inputs[] = {items, states[HIDDEN], states[CELL]};
  tl_node *node =
      tl_lite_ok(r)
          ? tl_lite_got(r, tl_graph_add_scan(outer, tl_lite_unique_name(outer, "sequence").text,
                                             function, 1, c->num_states, 1 + c->num_states, inputs))
          : NULL;
  for (int i = 0; i < c->num_states; i++) states[i] = (tl_edge){node, c->num_states + i};
  return (tl_edge){node};
}

static tl_edge swap_first_axes(tl_lite *r, tl_edge x) {
  return TL_EMIT(r, "Transpose", x, TL_INDICES_OF(r, 1, 0, 2));
}

static tl_edge reversed(tl_lite *r, tl_edge x) {
  return TL_EMIT(r, "ReverseV2", x, TL_INDICES_OF(r, 0));
}

/* The stored hidden states, for a sequence or, where the input has two axes, for one step. */
static tl_edge run_cell(tl_lite *r, const cell *c, tl_lite_tensor *input, bool time_major,
                        bool backwards) {
  if (!tl_lite_ok(r)) return (tl_edge){0};
  tl_edge states[MOST_STATES] = {0};
  for (int i = 0; i < c->num_states; i++) states[i] = tl_lite_read_state(r, c->states[i]);
  tl_edge x = tl_lite_dense(r, tl_lite_stored(r, input), input, c->input_weights, c->bias);
  int64_t axis = !time_major;
  tl_edge result;
  if (input->rank == 2) {
    step(r, c, x, states);
    result = states[HIDDEN];
  } else if (input->dims[axis] == 1 && !(input->varying_axes >> axis & 1)) {
    step(r, c, tl_lite_set_ints(r, TL_EMIT(r, "Squeeze", x), "squeeze_dims", 1, &axis), states);
    result = TL_EMIT(r, "ExpandDims", states[HIDDEN], tl_lite_index(r, axis));
  } else {
    if (!time_major) x = swap_first_axes(r, x);
    result = scan(r, c, backwards ? reversed(r, x) : x, states);
    if (backwards) result = reversed(r, result);
    if (!time_major) result = swap_first_axes(r, result);
  }
  for (int i = 0; i < c->num_states; i++) tl_lite_write_state(r, c->states[i], states[i]);
  return result;
}

/* The outputs are those of each direction, or both along the last axis. */
static void run_both_ways(tl_lite *r, const tl_lite_operator *op, const cell *cells,
                          bool time_major, size_t auxiliary) {
  const tl_lite_tensor *extra = tl_lite_optional(op, auxiliary);
  if (extra && extra->rank && extra->dims[0]) tl_lite_refuse(r, "it has an auxiliary input");
  tl_edge results[2];
  for (int i = 0; i < 2; i++) results[i] = run_cell(r, &cells[i], op->in[0], time_major, i);
  if (op->num_outputs == 1)
    results[0] = TL_EMIT(r, "ConcatV2", results[0], results[1], tl_lite_index(r, -1));
  for (size_t i = 0; i < TL_MIN(op->num_outputs, 2); i++) tl_lite_give(op->out[i], results[i]);
}

/* ---- The operands of cells ---- */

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
  if (!tl_lite_ok(r)) return NULL;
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
    if (!tl_lite_ok(r)) return NULL;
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
static cell lstm_cell(tl_lite *r, const tl_lite_operator *op, size_t first, size_t states,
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
  cell c = {2,
            {required(r, op, states), required(r, op, states + 1)},
            tl_lite_byte(r, op, ACTIVATION),
            .couples = !operand(op, first + INPUT_WEIGHTS),
            .peepholes = {operand(op, first + PEEPHOLES), operand(op, first + PEEPHOLES + 1), NULL,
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
  cell c = lstm_cell(r, op, WEIGHTS, STATES, NORMS);
  tl_lite_give(op->out[0], run_cell(r, &c, op->in[0], time_major, false));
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
  cell cells[] = {lstm_cell(r, op, FORWARD, FORWARD_STATES, NO_NORMS),
                  lstm_cell(r, op, BACKWARD, BACKWARD_STATES, NO_NORMS)};
  run_both_ways(r, op, cells, tl_flat_integer(&r->file, op->options, TIME_MAJOR, 1, 1), AUXILIARY);
}

/* From `first` on: the weights for the input and for the state, the bias, and the state. */
static cell rnn_cell(tl_lite *r, const tl_lite_operator *op, size_t first, int activation_field) {
  tl_lite_tensor *const *in = op->in + first;
  return (cell){1, {in[3]}, tl_lite_byte(r, op, activation_field), in[0], in[1], in[2]};
}

void tl_lite_rnn(tl_lite *r, const tl_lite_operator *op) {
  enum { ACTIVATION };
  cell c = rnn_cell(r, op, 1, ACTIVATION);
  tl_lite_give(op->out[0], run_cell(r, &c, op->in[0], true, false));
}

enum { RNN_TIME_MAJOR, RNN_ACTIVATION };

void tl_lite_sequence_rnn(tl_lite *r, const tl_lite_operator *op) {
  cell c = rnn_cell(r, op, 1, RNN_ACTIVATION);
  tl_lite_give(op->out[0], run_cell(r, &c, op->in[0], tl_lite_byte(r, op, RNN_TIME_MAJOR), false));
}

void tl_lite_bidirectional_rnn(tl_lite *r, const tl_lite_operator *op) {
  enum { FORWARD = 1, BACKWARD = 5, AUXILIARY = 9 };
  cell cells[] = {rnn_cell(r, op, FORWARD, RNN_ACTIVATION),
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
