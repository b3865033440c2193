/* A Scan runs a cell along a sequence. What the input adds to the gates is computed for the whole
 * sequence first. Integer cells multiply as integers and keep their states so; their gates are
 * float64, whose last bits differ among machines too little to show. */
#include "tflite/translate/cell.h"

#include "graphs/graph/control.h"

/* ---- One step ---- */

static tl_dtype gate_dtype(const tl_lite_cell *c) {
  return tl_lite_is_quantized(c->states[HIDDEN]) ? TL_FLOAT64 : TL_FLOAT32;
}

static tl_edge widened(tl_lite *r, const tl_lite_cell *c, tl_edge x) {
  return gate_dtype(c) == TL_FLOAT32 ? x : tl_lite_cast(r, x, TL_FLOAT64);
}

static tl_edge narrowed(tl_lite *r, const tl_lite_cell *c, tl_edge x) {
  return gate_dtype(c) == TL_FLOAT32 ? x : tl_lite_cast(r, x, TL_FLOAT32);
}

static tl_edge row_means(tl_lite *r, tl_edge x) {
  return tl_lite_set_flag(r, TL_EMIT(r, "Mean", x, tl_lite_index(r, -1)), "keep_dims", true);
}

/* What goes into a gate's activation. */
static tl_edge gate_input(tl_lite *r, const tl_lite_cell *c, int gate, tl_edge parts,
                          tl_edge memory) {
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
static tl_edge lstm_gates(tl_lite *r, const tl_lite_cell *c, tl_edge sums, tl_edge *stored_memory) {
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
static void step(tl_lite *r, const tl_lite_cell *c, tl_edge from_input, tl_edge *states) {
  tl_edge sums = tl_lite_dense(r, states[HIDDEN], c->states[HIDDEN], c->recurrent_weights, NULL);
  sums = widened(r, c, TL_EMIT(r, "AddV2", sums, from_input));
  tl_edge hidden = c->num_states == 1
                       ? narrowed(r, c, tl_lite_activate(r, sums, gate_dtype(c), c->activation))
                       : lstm_gates(r, c, sums, &states[CELL]);
  states[HIDDEN] = tl_lite_quantize(r, hidden, c->states[HIDDEN]);
}

/* ---- Sequences ---- */

/* Gives the hidden state after each of the items, and leaves the last states. */
static tl_edge scan(tl_lite *r, const tl_lite_cell *c, tl_edge items, tl_edge *states) {
  tl_graph *outer = r->graph;
  tl_graph *function = tl_lite_begin_function(r, "step");
  size_t first = r->num_pending;
  tl_edge own[MOST_STATES] = {0};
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

tl_edge tl_lite_run_cell(tl_lite *r, const tl_lite_cell *c, tl_lite_tensor *input, bool time_major,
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
