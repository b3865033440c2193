/* What the passes that build a program share. A function here that gives a pointer gives NULL on
 * failure, with the error in the env. */
#pragma once

#include "graphs/plan/rewrites.h"

/* A value, which exists whenever its guard does. Behind `never` there may be no value. */
typedef struct tl_wire {
  tl_value *value;
  tl_value *guard;
} tl_wire;

/* ---- Steps and values (emit.c) ---- */

/* With the dtype and shape of `fact`, which may be NULL. */
tl_value *tl_new_value(tl_builder *builder, const tl_fact *fact);
/* Takes over the reference to `tensor`, which is NULL if making it failed. */
tl_value *tl_new_constant(tl_builder *builder, tl_tensor *tensor);
/* An int32 scalar. */
tl_value *tl_new_integer(tl_builder *builder, int64_t value);
/* Appends a step as it is, with new outputs of which nothing is known. */
tl_step *tl_new_step(tl_builder *builder, tl_step_kind kind, int num_inputs,
                     tl_value *const *inputs, int num_outputs);
/* The op of that name, with the attributes of `like`, if any, that it has too. */
tl_code tl_new_operation(tl_builder *builder, const char *name, const tl_operation *like,
                         tl_operation *operation);

/* Gives the outputs of an op: constants, or those of new steps. This and the next three leave
 * scratch to be rewound. */
tl_code tl_emit(tl_builder *builder, const tl_operation *operation, int num_inputs,
                tl_value *const *inputs, int num_outputs, tl_value **outputs);
/* Emits the op of that name on `value` and a constant vector of integers. */
tl_code tl_emit_with_vector(tl_builder *builder, const char *name, tl_value *value, int count,
                            const tl_dim *items, tl_value **result);
tl_code tl_emit_reshape(tl_builder *builder, tl_value *value, int rank, const tl_dim *dims,
                        tl_value **result);
/* Runs the step's shape rule, which may not change what is known of its inputs. */
tl_code tl_infer_step(tl_builder *builder, tl_step *step);

/* ---- Control flow (flow.c) ---- */

/* Makes the steps to come depend on `guard` too. */
tl_code tl_add_guard(tl_builder *builder, tl_value *guard);
/* The guards for when `condition` is false and true. */
tl_code tl_emit_branch(tl_builder *builder, tl_value *condition, tl_value **guards);
/* The first of `count` wires that exists, and which one that is. */
tl_code tl_emit_merge(tl_builder *builder, int count, const tl_wire *wires, tl_wire *merged,
                      tl_value **index);
/* The wire's value where it must exist: reading it is an error if it does not. */
tl_value *tl_require_wire(tl_builder *builder, const tl_wire *wire);
/* As an If sees it: a scalar that is not zero or "", or any other tensor that is not empty. */
bool tl_is_true(const tl_tensor *condition);

/* Adds the steps of a loop's condition, which has one result, or of its body. It is called again
 * until the facts of the variables are settled. */
typedef tl_code tl_loop_part(void *source, bool body, tl_value *const *variables, tl_wire *results);
/* `values` holds the variables' first values going in, and their last coming out. */
tl_code tl_emit_loop(tl_builder *builder, int count, tl_value **values, tl_loop_part *part,
                     void *source);

/* ---- Variables (assignments.c) ---- */

/* Gives each the value that it is fed, or its initial one. */
tl_code tl_start_variables(tl_builder *builder, const tl_plan_request *request,
                           tl_value *const *feeds);
/* A read, which sets `*value`, or an assignment of `*value`. */
tl_code tl_access_variable(tl_builder *builder, const tl_node *node, tl_value **value);
/* The latest value of a node of the graph's `variables`; NULL for any other node. */
tl_value *tl_variable_value(const tl_builder *builder, const tl_node *node);
/* As tl_emit_loop, for a body that may assign variables. */
tl_code tl_emit_assigning_loop(tl_builder *builder, int count, tl_value **values,
                               tl_loop_part *part, void *source);

/* ---- Passes ---- */

/* Fails once inlining, or the settling of nested loops, has looked at too much (lower.c). */
tl_code tl_spend(tl_builder *builder, int64_t work);
/* Walks the graph back from the fetches, and adds a step for each node on the way (lower.c). */
tl_code tl_lower(tl_builder *builder);
/* The parts of that: the start, and the steps from the feeds of a request to its fetches. */
void tl_start_lowering(tl_builder *builder);
tl_code tl_lower_request(tl_builder *builder, const tl_plan_request *request,
                         tl_value *const *feeds, tl_value **fetches);
/* All the passes that follow the lowering (program.c). */
tl_code tl_improve(tl_builder *builder);
/* Drops the steps and constants that nothing needs, unused variables of loops among them, and
 * counts the uses of each value that is an input (program.c). */
void tl_prune(tl_program *program);
/* Puts a cheaper value in `*output`, if there is one, for the only output of the step that was just
 * added (simplify.c). */
tl_code tl_simplify(tl_builder *builder, const tl_step *step, tl_value **output);
/* Leaves each step that repeats an earlier one unread, for pruning (merge.c). */
void tl_merge_equal_steps(tl_program *program);
bool tl_same_operation(const tl_operation *a, const tl_operation *b);
/* Joins elementwise steps (fuse_elementwise.c). */
tl_pass tl_fuse_chains;
