/* The rules: how the gradients of an op's inputs follow from those of its outputs. Each runs
 * ordinary ops, so it serves eager calls and traces alike, and can itself be differentiated.
 *
 * Most are formulas. `inputs` names the op's inputs, and the statement `dx = ...` gives the
 * gradient of input x; without one, asking for that gradient is an error. Statements end with `;`,
 * may come in any order, and are worked out when first needed.
 *
 *   y y1 y2, g g1 g2      the outputs, and their gradients
 *   @name, @name.WORD     an attribute; whether it is that choice, or holds that word
 *   + - * / // % < <= > >= == != & | !     on tensors, or at once on plain numbers
 *   c ? a : b             a selection or, if c is a plain number, just the one branch
 *   [a, b]  v[i]  v[i:j]  integer vectors, joined and indexed
 *   Sum(x, 0, keep_dims = 1), TopKV2(x, k).1     any op; an argument `@` passes on the attributes
 *   Self(g)               the op itself, with its first inputs replaced
 *   shape(x)              a function: one of formulas/builtins.c, or an entry of a table
 *
 * In place of gradients, a formula may say `same = ...` (and `same1` for output 1): ops that give
 * what the op gives, and whose gradients are then taken, for the inputs that have names.
 *
 * A function in a table has a name in lower case, and its formula starts with its result. It sees
 * the names of its caller. A gradient of a plain 0 is none. */
#pragma once

#include "gradients/emitter.h"

/* One use of a rule. A gradient with no handle is none. */
typedef struct tl_derivation {
  tl_emitter *emitter;
  const tl_operation *operation;
  int num_inputs;
  int num_outputs;
  const tl_term *inputs;
  const tl_term *outputs;
  const bool *wanted; /* for each input */
  tl_term *output_gradients;
  tl_term *input_gradients; /* the rule sets those that are wanted */
} tl_derivation;

typedef struct tl_rule {
  const char *names; /* "Add|AddV2" */
  const char *inputs;
  const char *formula;
  void (*derive)(tl_derivation *derivation); /* in place of those two, for lists of inputs */
} tl_rule;

/* The tables, each ended by {0}. */
extern const tl_rule tl_shared_functions[], tl_movement_rules[], tl_reduction_rules[],
    tl_product_rules[], tl_network_rules[], tl_image_rules[], tl_signal_rules[], tl_series_rules[],
    tl_selection_rules[], tl_control_rules[];
/* These give gradients of the output's shape, which are then summed to that of each input. */
extern const tl_rule tl_elementwise_rules[];
/* These take and give TensorFlow's complex gradients, for which the textbooks' adjoints hold. */
extern const tl_rule tl_matrix_rules[];

/* Of an op or a function; NULL for none. */
const tl_rule *tl_find_rule(tl_bytes name);
/* Whether an op's derivative is zero wherever it has one. */
bool tl_is_piecewise_constant(const tl_op_def *def);
/* Whether it gives integers that stand for floats. */
bool tl_quantizes(const tl_op_def *def);
void tl_apply_rule(tl_derivation *derivation);

/* The gradient of an output, which is zeros where there is none. */
tl_term tl_output_gradient(tl_derivation *derivation, int output);

/* ---- Formulas (formulas/) ---- */

/* Sets the wanted gradients. */
void tl_derive_by_formula(tl_derivation *derivation, const tl_rule *rule);
/* The result of a formula, for terms that are named as in "a|b". */
tl_term tl_evaluate(tl_derivation *derivation, const char *formula, const char *names, int count,
                    const tl_term *terms);
#define TL_EVALUATE(derivation, formula, names, ...)                                               \
  tl_evaluate(derivation, formula, names, TL_TERMS(__VA_ARGS__))

typedef tl_term tl_builtin(tl_derivation *derivation, const tl_term *arguments);
/* NULL when there is none of that name. */
tl_builtin *tl_find_builtin(tl_bytes name);

/* A constant wherever the shape is known. */
tl_term tl_emit_shape(tl_emitter *emitter, tl_term tensor);
/* Anything but complex numbers comes back as it is. */
tl_term tl_emit_conjugate(tl_emitter *emitter, tl_term term);
/* Sums a gradient over the axes along which `input` was broadcast. */
tl_term tl_unbroadcast(tl_derivation *derivation, tl_term gradient, tl_term input);
