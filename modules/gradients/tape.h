/* A tape: the ops that ran on watched tensors, in order, with the values that they took and gave.
 *
 * The op builder shows every op to the tapes that are open, so that a tape also records the
 * backward pass of one inside it. A value is known by the address of its tensor, or of its traced
 * value. The tape holds a handle on each, so nothing that happens to the caller's handles concerns
 * it. */
#pragma once

#include "gradients/rule.h"

typedef struct tl_tape_value {
  const void *identity;
  tl_handle handle;
  tl_handle gradient; /* the sum so far, conjugated; 0 for none */
  bool reached;       /* it was computed from a watched tensor */
  bool varies;        /* and has a derivative with respect to one */
  bool watched;
  size_t position;                    /* how many values the tape had met before it */
  const struct tl_tape_entry *serves; /* the last custom gradient whose value it went into */
} tl_tape_value;

typedef struct tl_tape_entry {
  struct tl_tape_entry *earlier;
  tl_operation operation;
  int custom; /* the caller's number for a gradient of its own; else 0 */
  int num_inputs;
  int num_outputs;
  tl_tape_value *values[]; /* the inputs, and then the outputs */
} tl_tape_entry;

struct tl_tape {
  tl_observer observer; /* its `next` is the tape that was opened before */
  tl_context *context;
  tl_tape_entry *latest;
  tl_tape_entry *cursor; /* where the backward pass has got to */
  bool going_back;       /* it records nothing meanwhile */
  tl_tape_value **table; /* by identity, with linear probing */
  size_t capacity;       /* a power of two */
  size_t count;
  tl_arena arena;
};

/* NULL if the tape has not met it. */
tl_tape_value *tl_tape_find(const tl_tape *tape, tl_handle handle);

/* Whether any tape that is still recording would need the gradient of a tensor. */
bool tl_varies_on_a_tape(const tl_context *context, tl_handle handle);

/* Has the rules of the innermost tape read `equal` in place of a value that it has recorded. A plan
 * then need not compute that value. */
tl_code tl_substitute_value(tl_context *context, tl_handle recorded, tl_handle equal);

/* ---- Gradients of the caller's own (custom.c) ---- */

/* One is marked by an IdentityN of the value and of what it was computed from, whose name starts
 * with this. */
#define TL_CUSTOM_GRADIENT "custom_gradient"
/* As `custom`: the mark was met in a graph, which does not hold the caller's function. */
enum { TL_LOST_GRADIENT = -1 };
/* Says that the op which gave `output` just now is such a mark. */
void tl_mark_custom_gradient(tl_context *context, tl_handle output, int custom);
/* Whether the value of that mark varies with a tensor that is not among its inputs, and that the
 * tape had met by the time its `count` was `start`. The mark would cut off that tensor's gradient.
 */
bool tl_mark_hides_tensor(tl_tape *tape, tl_handle output, size_t start);

/* ---- The backward pass, in steps (backward.c) ---- */

/* Forgets any earlier pass, and stops recording. */
void tl_tape_turn_back(tl_tape *tape);
/* Adds to the gradient of a tensor. It must have the same shape. */
tl_code tl_tape_add_gradient(tl_tape *tape, tl_handle tensor, tl_handle gradient);
/* The same, but it fails unless `y` was computed from a watched tensor. A `dy` of 0 is ones. */
tl_code tl_tape_seed(tl_tape *tape, tl_handle y, tl_handle dy);
/* Goes back to the start, and gives NULL; or stops after an entry with a custom gradient, whose
 * inputs' gradients the caller adds before going on. */
tl_code tl_tape_go_back(tl_tape *tape, const tl_tape_entry **custom);
/* The same, where the caller has given no gradient of its own. */
tl_code tl_tape_go_to_start(tl_tape *tape);
/* A new handle on the gradient of a tensor so far, which may be zeros. */
tl_code tl_tape_gradient_of(tl_tape *tape, tl_handle tensor, tl_handle *gradient);

/* ---- A tape within a rule (nested.c) ---- */

/* Runs ops on `inputs`, and sets `outputs`. One that it leaves with no handle has no gradient. */
typedef void tl_computation(void *state, const tl_term *inputs, tl_term *outputs);
/* Sets the wanted gradients, for an op whose outputs are those of `compute`. */
void tl_derive_through(tl_derivation *derivation, tl_computation *compute, void *state);
