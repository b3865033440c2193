/* What the passes that build a program share. A function here that gives a pointer gives NULL on
 * failure, with the error in the env. */
#pragma once

#include "graphs/plan/program.h"

typedef struct tl_builder {
  tl_env *env;
  tl_program *program;
  tl_inference *inference;
  tl_place here;     /* of the steps being added */
  tl_step **end;     /* the link that the next step goes in */
  tl_value never;    /* the guard of what is known not to run */
  int depth;         /* of calls and loops */
  int rewrites;      /* that are under way, one within another */
  int64_t work_left; /* in nodes and edges; see tl_spend */
  int64_t folded;    /* bytes */
} tl_builder;

/* A value, which exists whenever its guard does. Behind `never` there may be no value. */
typedef struct tl_wire {
  tl_value *value;
  tl_value *guard;
} tl_wire;

/* The matrix ops, for tl_step_among. A fused one has a bias, a residual and slopes at most. */
#define TL_PRODUCTS "MatMul\0_FusedMatMul\0"
#define TL_CONVOLUTIONS "Conv2D\0DepthwiseConv2dNative\0_FusedConv2D\0FusedDepthwiseConv2dNative\0"
enum { TL_MOST_FUSED_INPUTS = 5 };

/* Whether `step`, which may be NULL, is one of the ops in `names`: each ends with a NUL. */
bool tl_step_among(const tl_step *step, const char *names);

/* ---- Steps and values (emit.c) ---- */

/* Zeroed, and ends with the program. */
void *tl_builder_alloc(tl_builder *builder, int count, size_t item_size);

/* With the dtype and shape of `fact`, which may be NULL. */
tl_value *tl_new_value(tl_builder *builder, const tl_fact *fact);
/* Takes over the reference to `tensor`, which is NULL if making it failed. */
tl_value *tl_new_constant(tl_builder *builder, tl_tensor *tensor);
/* Appends a step as it is, with new outputs of which nothing is known. */
tl_step *tl_new_step(tl_builder *builder, tl_step_kind kind, int num_inputs,
                     tl_value *const *inputs, int num_outputs);
/* The op of that name, with the attributes of `like`, if any, that it has too. */
tl_code tl_new_operation(tl_builder *builder, const char *name, const tl_operation *like,
                         tl_operation *operation);
/* The attribute of that name, which the op has. */
tl_attr *tl_attr_named(const tl_operation *operation, const char *name);

/* Gives the outputs of an op: constants, or those of new steps. This and the next leave scratch to
 * be rewound. */
tl_code tl_emit(tl_builder *builder, const tl_operation *operation, int num_inputs,
                tl_value *const *inputs, int num_outputs, tl_value **outputs);
/* Runs the step's shape rule, which may not change what is known of its inputs. */
tl_code tl_infer_step(tl_builder *builder, tl_step *step);

static inline bool tl_is_constant_value(const tl_value *value) {
  return value->home == TL_CONSTANT;
}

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

/* ---- Passes ---- */

/* Fails once inlining, or the settling of nested loops, has looked at too much (lower.c). */
tl_code tl_spend(tl_builder *builder, int64_t work);
/* Walks the graph back from the fetches, and adds a step for each node on the way (lower.c). */
tl_code tl_lower(tl_builder *builder);
/* If the step that was just added ends a padded or dilated convolution, adds a cheaper one and puts
 * its output in `*better`. What that bypasses is left for pruning (windows.c). */
tl_code tl_rewrite_window(tl_builder *builder, const tl_step *step, tl_value **better);
/* These two need `uses`, and leave steps behind for pruning (fuse.c, chains.c). */
tl_code tl_fuse_matrix_ops(tl_builder *builder);
tl_code tl_fuse_chains(tl_builder *builder);
/* The op that makes `value`, if it has just that many uses and always runs together with `user`. */
tl_step *tl_private_producer(const tl_value *value, int uses, const tl_step *user);
