/* The gradient of an op that is a computation of other ops, through a tape of its own. */
#include "gradients/tape.h"

static void derive_on(tl_tape *tape, tl_derivation *it, tl_computation *compute, void *state) {
  tl_emitter *emitter = it->emitter;
  size_t count = (size_t)it->num_inputs + (size_t)it->num_outputs;
  tl_term *inputs = tl_emit_alloc(emitter, count, sizeof *inputs);
  if (!inputs) return;
  tl_term *outputs = inputs + it->num_inputs;
  tl_handle made;
  for (int i = 0; i < it->num_inputs && emitter->code == TL_OK; i++) {
    inputs[i] = it->inputs[i];
    if (!it->wanted[i]) continue;
    inputs[i] = tl_emit_own(emitter, tl_tape_watch(tape, inputs[i].handle, &made), &made);
  }
  compute(state, inputs, outputs);
  tl_tape_turn_back(tape);
  for (int i = 0; i < it->num_outputs; i++) {
    tl_term gradient = tl_emit_conjugate(emitter, it->output_gradients[i]);
    if (!gradient.handle || !outputs[i].handle || emitter->code != TL_OK) continue;
    emitter->code = tl_tape_add_gradient(tape, outputs[i].handle, gradient.handle);
  }
  if (emitter->code == TL_OK) emitter->code = tl_tape_go_to_start(tape);
  for (int i = 0; i < it->num_inputs && emitter->code == TL_OK; i++) {
    if (!it->wanted[i]) continue;
    tl_code code = tl_tape_gradient_of(tape, inputs[i].handle, &made);
    it->input_gradients[i] = tl_emit_conjugate(emitter, tl_emit_own(emitter, code, &made));
  }
}

void tl_derive_through(tl_derivation *it, tl_computation *compute, void *state) {
  tl_tape *tape = NULL;
  if (it->emitter->code == TL_OK) it->emitter->code = tl_tape_new(it->emitter->context, &tape);
  if (tape) derive_on(tape, it, compute, state);
  tl_tape_delete(tape);
}
