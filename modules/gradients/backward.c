/* The backward pass. It carries the conjugate of TensorFlow's gradient, so that the rule of a
 * holomorphic op is the same for complex numbers as for real ones. */
#include "gradients/tape.h"

static void drop_gradient(tl_tape *tape, tl_tape_value *value) {
  if (value->gradient) tl_release(tape->context, value->gradient);
  value->gradient = 0;
}

void tl_tape_turn_back(tl_tape *tape) {
  for (size_t i = 0; i < tape->capacity; i++) {
    if (tape->table[i]) drop_gradient(tape, tape->table[i]);
  }
  tape->going_back = true;
  tape->cursor = tape->latest;
}

static void accumulate(tl_tape *tape, tl_emitter *emitter, tl_tape_value *value, tl_term gradient) {
  if (!gradient.handle) return;
  tl_term sum =
      tl_emit_as(emitter, gradient, tl_term_fact(emitter, (tl_term){value->handle})->dtype);
  if (value->gradient) sum = TL_EMIT(emitter, "AddV2", {value->gradient}, sum);
  tl_handle kept;
  if (emitter->code != TL_OK || !tl_emit_check(emitter, tl_share(tape->context, sum.handle, &kept)))
    return;
  drop_gradient(tape, value);
  value->gradient = kept;
}

static bool may_match(const tl_fact *a, const tl_fact *b) {
  if (!tl_has_rank(a) || !tl_has_rank(b)) return true;
  for (int axis = 0; axis < a->rank && a->rank == b->rank; axis++) {
    if (tl_dim_compare(a->dims[axis], b->dims[axis]) == TL_DIFFERENT) return false;
  }
  return a->rank == b->rank;
}

tl_code tl_tape_add_gradient(tl_tape *tape, tl_handle tensor, tl_handle gradient) {
  tl_emitter emitter;
  tl_emitter_init(&emitter, tape->context);
  tl_term given = gradient ? (tl_term){gradient} : TL_EMIT(&emitter, "OnesLike", {tensor});
  const tl_fact *wanted = tl_term_fact(&emitter, (tl_term){tensor});
  const tl_fact *found = tl_term_fact(&emitter, given);
  if (emitter.code == TL_OK && !may_match(wanted, found)) {
    emitter.code = tl_fail(tape->context->env, TL_INVALID_ARGUMENT,
                           "a gradient of shape %s does not fit a value of shape %s",
                           tl_shape_phrase(found).text, tl_shape_phrase(wanted).text);
  }
  tl_tape_value *value = emitter.code == TL_OK ? tl_tape_find(tape, tensor) : NULL;
  if (value && value->varies) {
    /* Sizes that a trace does not know yet are checked when it runs. */
    if (gradient && !(tl_has_shape(wanted) && tl_has_shape(found))) {
      given = TL_EMIT(&emitter, "BroadcastTo", given, tl_emit_shape(&emitter, (tl_term){tensor}));
    }
    accumulate(tape, &emitter, value, tl_emit_conjugate(&emitter, given));
  }
  return tl_emitter_free(&emitter);
}

tl_code tl_tape_seed(tl_tape *tape, tl_handle y, tl_handle dy) {
  tl_env *env = tape->context->env;
  const tl_tape_value *value = tl_tape_find(tape, y);
  if (!value || !value->reached) {
    return tl_fail(env, TL_INVALID_ARGUMENT,
                   "no chain of ops leads from the arguments to the result: a value that is read "
                   "out of a tensor, or put in a buffer, has no gradient");
  }
  return tl_tape_add_gradient(tape, y, dy);
}

static bool has_gradient(const tl_tape_entry *entry) {
  for (int i = 0; i < entry->num_outputs; i++) {
    if (entry->values[entry->num_inputs + i]->gradient) return true;
  }
  return false;
}

static void go_through(tl_tape *tape, tl_emitter *emitter, const tl_tape_entry *entry) {
  int inputs = entry->num_inputs;
  int count = inputs + entry->num_outputs;
  tl_term *terms = tl_emit_alloc(emitter, 2 * (size_t)count, sizeof *terms);
  bool *wanted = tl_emit_alloc(emitter, (size_t)inputs, sizeof *wanted);
  if (!wanted) return;
  tl_term *gradients = terms + count;
  for (int i = 0; i < count; i++) {
    terms[i].handle = entry->values[i]->handle;
    if (i < inputs) wanted[i] = entry->values[i]->varies;
    if (i >= inputs) gradients[i].handle = entry->values[i]->gradient;
  }
  tl_derivation derivation = {
      emitter, &entry->operation,  inputs,    entry->num_outputs, terms, terms + inputs,
      wanted,  gradients + inputs, gradients,
  };
  if (entry->custom) {
    tl_emit_refuse(emitter, "a graph, or the step of a traced scan, does not keep the function "
                            "that was given to customGrad");
  }
  tl_apply_rule(&derivation);
  for (int i = 0; i < inputs; i++) {
    if (wanted[i]) accumulate(tape, emitter, entry->values[i], gradients[i]);
  }
  for (int i = inputs; i < count; i++) {
    if (!entry->values[i]->watched) drop_gradient(tape, entry->values[i]);
  }
}

tl_code tl_tape_go_back(tl_tape *tape, const tl_tape_entry **custom) {
  tl_emitter emitter;
  tl_emitter_init(&emitter, tape->context);
  *custom = NULL;
  while (tape->cursor && !*custom && emitter.code == TL_OK) {
    const tl_tape_entry *entry = tape->cursor;
    tape->cursor = entry->earlier;
    if (!has_gradient(entry)) continue;
    if (entry->custom > 0) {
      *custom = entry;
    } else {
      go_through(tape, &emitter, entry);
      tl_emitter_clear(&emitter);
    }
    if (emitter.code != TL_OK) {
      tl_fail_within(tape->context->env, "the gradient of %s", entry->operation.def->name);
    }
  }
  return tl_emitter_free(&emitter);
}

tl_code tl_tape_go_to_start(tl_tape *tape) {
  const tl_tape_entry *custom;
  return tl_tape_go_back(tape, &custom);
}

tl_code tl_tape_gradient_of(tl_tape *tape, tl_handle tensor, tl_handle *gradient) {
  tl_emitter emitter;
  tl_emitter_init(&emitter, tape->context);
  const tl_tape_value *value = tl_tape_find(tape, tensor);
  tl_term found = value && value->gradient ? tl_emit_conjugate(&emitter, (tl_term){value->gradient})
                                           : TL_EMIT(&emitter, "ZerosLike", {tensor});
  if (emitter.code == TL_OK) emitter.code = tl_share(tape->context, found.handle, gradient);
  return tl_emitter_free(&emitter);
}

static tl_code find_gradients(tl_tape *tape, tl_handle y, tl_handle dy, const tl_handle *watched,
                              int count, tl_handle *gradients) {
  for (int i = 0; i < count; i++) {
    const tl_tape_value *value = tl_tape_find(tape, watched[i]);
    if (!value || !value->watched) {
      return tl_fail(tape->context->env, TL_INVALID_ARGUMENT,
                     "tensor %d did not come from tl_tape_watch of this tape", i);
    }
  }
  TL_TRY(tl_tape_seed(tape, y, dy));
  TL_TRY(tl_tape_go_to_start(tape));
  for (int i = 0; i < count; i++) {
    tl_code code = tl_tape_gradient_of(tape, watched[i], &gradients[i]);
    while (code != TL_OK && i) tl_release(tape->context, gradients[--i]);
    TL_TRY(code);
  }
  return TL_OK;
}

tl_code tl_tape_gradients(tl_tape *tape, tl_handle y, tl_handle dy, const tl_handle *watched,
                          int count, tl_handle *gradients) {
  tl_tape_turn_back(tape);
  tl_code code = find_gradients(tape, y, dy, watched, count, gradients);
  tape->going_back = false;
  return code;
}
