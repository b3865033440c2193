/* RNN, GRU and LSTM: one product of all the inputs, and then a scan for each direction. */
#include <math.h>
#include <string.h>

#include "onnx/translate/functions.h"
#include "onnx/translators/translators.h"
#include "tensor/box.h"

enum { X, WEIGHTS, RECURRENCE, BIAS, LENGTHS, FIRST_STATES, PEEPHOLES = FIRST_STATES + 2 };
enum { FORWARD, REVERSE, BIDIRECTIONAL };

typedef struct layer layer;
/* Puts the next states in place of the present ones. */
typedef void cell(tl_onnx_node *node, const layer *it, tl_onnx_value **states,
                  tl_onnx_value *projected);

typedef struct layer_kind {
  cell *step;
  int num_gates;
  int num_states;
  int num_activations;
  const char *activations[3];
} layer_kind;

/* One direction. */
struct layer {
  const layer_kind *kind;
  int64_t units;
  tl_onnx_value *recurrence; /* [units, gates * units] */
  tl_onnx_value *inner_bias; /* of a GRU that resets after its product; or NULL */
  tl_onnx_value *peepholes;
  tl_onnx_activation activations[3];
  double limit; /* of what goes into an activation */
  bool masked;
  bool is_usual; /* float32, with nothing that the ops LstmStep and GruStep lack */
};

static tl_onnx_value *gates_of(tl_onnx_node *node, const layer *it, tl_onnx_value *all, int first,
                               int count) {
  return tl_onnx_slice(node, all, -1, first * it->units, (first + count) * it->units);
}

static tl_onnx_value *activate(tl_onnx_node *node, const layer *it, int which, tl_onnx_value *x) {
  if (isfinite(it->limit)) {
    x = tl_onnx_clip(node, x, tl_onnx_number(node, x, -it->limit),
                     tl_onnx_number(node, x, it->limit));
  }
  return tl_onnx_activate(node, &it->activations[which], x);
}

static void simple_cell(tl_onnx_node *node, const layer *it, tl_onnx_value **states,
                        tl_onnx_value *projected) {
  states[0] = activate(
      node, it, 0, tl_onnx_add(node, tl_onnx_matmul(node, states[0], it->recurrence), projected));
}

/* The gates are update, reset and candidate. */
static void gru_cell(tl_onnx_node *node, const layer *it, tl_onnx_value **states,
                     tl_onnx_value *projected) {
  tl_onnx_value *state = states[0];
  bool resets_after = tl_onnx_int(node, "linear_before_reset", 0);
  if (it->is_usual && resets_after) {
    tl_onnx_value *bias =
        it->inner_bias ? it->inner_bias
                       : tl_onnx_unary(node, "ZerosLike", tl_onnx_pick(node, it->recurrence, 0, 0));
    states[0] =
        tl_onnx_apply(node, "GruStep", NULL, TL_ONNX_LIST(projected, it->recurrence, state, bias));
    return;
  }
  tl_onnx_value *inner = tl_onnx_matmul(
      node, state, resets_after ? it->recurrence : gates_of(node, it, it->recurrence, 0, 2));
  inner = tl_onnx_add(node, inner, it->inner_bias);
  tl_onnx_value *both = activate(
      node, it, 0,
      tl_onnx_add(node, gates_of(node, it, inner, 0, 2), gates_of(node, it, projected, 0, 2)));
  tl_onnx_value *reset = gates_of(node, it, both, 1, 1);
  inner = resets_after ? tl_onnx_mul(node, gates_of(node, it, inner, 2, 1), reset)
                       : tl_onnx_matmul(node, tl_onnx_mul(node, state, reset),
                                        gates_of(node, it, it->recurrence, 2, 1));
  tl_onnx_value *candidate =
      activate(node, it, 1, tl_onnx_add(node, inner, gates_of(node, it, projected, 2, 1)));
  tl_onnx_value *kept =
      tl_onnx_mul(node, tl_onnx_sub(node, state, candidate), gates_of(node, it, both, 0, 1));
  states[0] = tl_onnx_add(node, kept, candidate);
}

static tl_onnx_value *lstm_gate(tl_onnx_node *node, const layer *it, tl_onnx_value *sums, int gate,
                                tl_onnx_value *memory) {
  tl_onnx_value *sum = gates_of(node, it, sums, gate, 1);
  if (it->peepholes)
    sum = tl_onnx_add(node, sum,
                      tl_onnx_mul(node, memory, gates_of(node, it, it->peepholes, gate, 1)));
  return activate(node, it, 0, sum);
}

/* The gates are input, output, forget and candidate. */
static void lstm_cell(tl_onnx_node *node, const layer *it, tl_onnx_value **states,
                      tl_onnx_value *projected) {
  if (it->is_usual) {
    states[0] = tl_onnx_apply(node, "LstmStep", NULL,
                              TL_ONNX_LIST(projected, it->recurrence, states[0], states[1]));
    states[1] = tl_onnx_nth(node, states[0], 1);
    return;
  }
  tl_onnx_value *sums =
      tl_onnx_add(node, tl_onnx_matmul(node, states[0], it->recurrence), projected);
  tl_onnx_value *input = lstm_gate(node, it, sums, 0, states[1]);
  tl_onnx_value *forget = tl_onnx_int(node, "input_forget", 0)
                              ? tl_onnx_sub(node, tl_onnx_number(node, input, 1), input)
                              : lstm_gate(node, it, sums, 2, states[1]);
  tl_onnx_value *candidate = activate(node, it, 1, gates_of(node, it, sums, 3, 1));
  states[1] =
      tl_onnx_add(node, tl_onnx_mul(node, forget, states[1]), tl_onnx_mul(node, input, candidate));
  states[0] = tl_onnx_mul(node, tl_onnx_activate(node, &it->activations[2], states[1]),
                          lstm_gate(node, it, sums, 1, states[1]));
}

/* Past the end of its sequence, a row keeps its states. */
static tl_onnx_value **step(tl_onnx_node *node, const void *context, tl_onnx_value **arguments,
                            int *count) {
  const layer *it = context;
  int num_states = *count = it->kind->num_states;
  tl_onnx_value *next[] = {arguments[0], arguments[1]};
  it->kind->step(node, it, next, arguments[num_states]);
  for (int i = 0; i < num_states; i++) {
    arguments[i] = it->masked
                       ? tl_onnx_select(node, arguments[num_states + 1], next[i], arguments[i])
                       : next[i];
  }
  return arguments;
}

/* Each activation takes the next of the alphas and betas, if it has any. */
static void read_activations(tl_onnx_node *node, layer *it, int direction) {
  const tl_onnx_value *names = tl_onnx_attribute_value(node, "activations");
  const tl_tensor *listed = names && names->fact.dtype == TL_STRING ? names->tensor : NULL;
  const tl_onnx_value *parameters[] = {tl_onnx_attribute_value(node, "activation_alpha"),
                                       tl_onnx_attribute_value(node, "activation_beta")};
  size_t used[2] = {0};
  int each = it->kind->num_activations;
  for (int i = 0; i < (direction + 1) * each; i++) {
    const char *usual = it->kind->activations[i % each];
    tl_bytes name = listed && (size_t)i < listed->size ? tl_box_bytes(((tl_box **)listed->data)[i])
                                                       : (tl_bytes){usual, strlen(usual)};
    if (i >= direction * each)
      it->is_usual &= tl_same_bytes(name, (tl_bytes){usual, strlen(usual)});
    tl_onnx_activation *activation = &it->activations[i % each];
    *activation = tl_onnx_activation_named(node, name);
    for (int k = 0; k < 2 && k < activation->num_parameters; k++) {
      double given = parameters[k] ? tl_onnx_element(parameters[k], used[k]++) : NAN;
      if (!isnan(given)) activation->parameters[k] = given;
    }
  }
}

/* The two halves of B are added ahead, but for what a GRU multiplies by its reset gate. */
static tl_onnx_value *read_bias(tl_onnx_node *node, layer *it, int direction) {
  if (!tl_onnx_has_input(node, BIAS)) return NULL;
  tl_onnx_value *both = tl_onnx_pick(node, tl_onnx_input(node, BIAS), 0, direction);
  int gates = it->kind->num_gates;
  tl_onnx_value *outer = gates_of(node, it, both, 0, gates);
  tl_onnx_value *inner = gates_of(node, it, both, gates, gates);
  if (!tl_onnx_int(node, "linear_before_reset", 0)) return tl_onnx_add(node, outer, inner);
  it->inner_bias = inner;
  return outer;
}

/* With `layout`, the batch comes first in X, Y and the states. */
static tl_onnx_value *batch_second(tl_onnx_node *node, int input) {
  return tl_onnx_permute(node, tl_onnx_input(node, input),
                         tl_onnx_int(node, "layout", 0) ? "102" : "012");
}

static tl_onnx_value *first_state(tl_onnx_node *node, const layer *it, tl_onnx_value *x, int input,
                                  int direction) {
  if (tl_onnx_has_input(node, input))
    return tl_onnx_pick(node, batch_second(node, input), 0, direction);
  tl_onnx_value *shape =
      tl_onnx_pack(node, TL_ONNX_LIST(tl_onnx_length(node, x, 1), tl_onnx_index(node, it->units)));
  return tl_onnx_binary(node, "Fill", shape, tl_onnx_number(node, x, 0));
}

/* Sets Y and the last states of one direction. */
static void run_direction(tl_onnx_node *node, const layer_kind *kind,
                          tl_onnx_value *const *matrices, int direction, bool backwards,
                          tl_onnx_value **results) {
  tl_onnx_value *x = batch_second(node, X);
  layer it = {kind, tl_onnx_known_length(node, matrices[1], 2),
              tl_onnx_permute(node, tl_onnx_pick(node, matrices[1], 0, direction), "10"),
              .limit = tl_onnx_float(node, "clip", INFINITY),
              .masked = tl_onnx_has_input(node, LENGTHS)};
  it.is_usual = x->fact.dtype == TL_FLOAT32 && !isfinite(it.limit) &&
                !tl_onnx_has_input(node, PEEPHOLES) && !tl_onnx_int(node, "input_forget", 0);
  read_activations(node, &it, direction);
  if (tl_onnx_has_input(node, PEEPHOLES))
    it.peepholes = tl_onnx_pick(node, tl_onnx_input(node, PEEPHOLES), 0, direction);
  tl_onnx_value *arguments[4];
  tl_onnx_value **items = arguments + kind->num_states;
  for (int i = 0; i < kind->num_states; i++)
    arguments[i] = first_state(node, &it, x, FIRST_STATES + i, direction);
  tl_onnx_value *weights =
      tl_onnx_permute(node, tl_onnx_pick(node, matrices[0], 0, direction), "10");
  items[0] = tl_onnx_add(node, tl_onnx_matmul(node, x, weights), read_bias(node, &it, direction));
  tl_onnx_value *mask = NULL;
  if (it.masked) {
    tl_onnx_value *lengths =
        tl_onnx_along(node, tl_onnx_cast(node, tl_onnx_input(node, LENGTHS), TL_INT64), 0, 2);
    mask = items[1] = tl_onnx_binary(node, "Less", tl_onnx_positions(node, x, 0), lengths);
  }
  tl_onnx_scan scan = {step, &it, kind->num_states, 1 + it.masked, arguments};
  for (int i = 0; backwards && i < scan.num_items; i++)
    items[i] = tl_onnx_reverse(node, items[i], 0);
  if (!tl_onnx_run_scan(node, &scan)) return;
  tl_onnx_value *y = backwards ? tl_onnx_reverse(node, scan.stacks[0], 0) : scan.stacks[0];
  results[0] = mask ? tl_onnx_select(node, mask, y, tl_onnx_number(node, y, 0)) : y;
  for (int i = 0; i < kind->num_states; i++) results[1 + i] = scan.last[i];
}

static void translate_layer(tl_onnx_node *node, const layer_kind *kind, tl_onnx_value *weights,
                            tl_onnx_value *recurrence) {
  int directions = tl_onnx_choice(node, "direction", "forward|reverse|bidirectional");
  int count = directions == BIDIRECTIONAL ? 2 : 1;
  tl_onnx_value *results[2][3] = {{0}};
  for (int i = 0; i < count; i++) {
    run_direction(node, kind, (tl_onnx_value *[]){weights, recurrence}, i,
                  i || directions == REVERSE, results[i]);
  }
  for (int output = 0; output <= kind->num_states && !tl_onnx_failed(node); output++) {
    if (!tl_onnx_has_output(node, output)) continue;
    /* Y is joined with the directions beside the units, where the next layer wants them. */
    int axis = output ? 0 : 2;
    tl_onnx_value *parts[2];
    for (int i = 0; i < count; i++) parts[i] = tl_onnx_unsqueeze(node, results[i][output], axis);
    tl_onnx_value *joined = tl_onnx_concat(node, count, parts, axis);
    bool batch_first = tl_onnx_int(node, "layout", 0);
    const char *order = output ? batch_first ? "102" : "012" : batch_first ? "1023" : "0213";
    tl_onnx_output(node, output, tl_onnx_permute(node, joined, order));
  }
}

void tl_onnx_translate_lstm_with(tl_onnx_node *node, tl_onnx_value *weights,
                                 tl_onnx_value *recurrence) {
  static const layer_kind kind = {lstm_cell, 4, 2, 3, {"Sigmoid", "Tanh", "Tanh"}};
  translate_layer(node, &kind, weights, recurrence);
}

static void lstm(tl_onnx_node *node) {
  tl_onnx_translate_lstm_with(node, tl_onnx_input(node, WEIGHTS), tl_onnx_input(node, RECURRENCE));
}

static void gru(tl_onnx_node *node) {
  static const layer_kind kind = {gru_cell, 3, 1, 2, {"Sigmoid", "Tanh"}};
  translate_layer(node, &kind, tl_onnx_input(node, WEIGHTS), tl_onnx_input(node, RECURRENCE));
}

static void rnn(tl_onnx_node *node) {
  static const layer_kind kind = {simple_cell, 1, 1, 1, {"Tanh"}};
  translate_layer(node, &kind, tl_onnx_input(node, WEIGHTS), tl_onnx_input(node, RECURRENCE));
}

const tl_onnx_op tl_onnx_recurrent_ops[] = {{"LSTM", lstm}, {"GRU", gru}, {"RNN", rnn}, {0}};
