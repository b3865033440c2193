/* How a module rewrites its own ops in a program. Such a module may be linked without this one, so
 * it calls only what is defined here, and reaches the rest through the builder's `calls`. A
 * function that gives a pointer gives NULL on failure, with the error in the env. */
#pragma once

#include "graphs/plan/program.h"
#include "ops/lookup.h"

/* y = x * scale + shift */
typedef struct tl_affine {
  float scale, shift;
} tl_affine;

/* Looks at a step that was just added and inferred, and has one output. If there is a cheaper way
 * to that output, adds it and sets `*better`. What that bypasses is left for pruning. */
typedef tl_code tl_simplifier(tl_builder *builder, const tl_step *step, tl_value **better);
/* Goes over a pruned program, whose values have their `uses`. It may leave steps for pruning. */
typedef tl_code tl_pass(tl_builder *builder);

/* Walks up to `count` rows of a scan from row `first` on, without the interpreter, and gives how
 * many. `feeds` are the body's: the items move on, and the states change in place. */
typedef size_t tl_scan_walker(tl_scan *scan, tl_tensor *feeds, tl_tensor *const *stacks,
                              size_t first, size_t count);

/* Every part is optional. */
struct tl_op_rewrites {
  tl_simplifier *simplify;
  /* Runs once on a program that has any op with this pass. */
  tl_pass *pass;
  /* The name of the op that does the same and then an epilogue; see products/fusion.h. */
  const char *fused_op;
  /* What output 0 is of input 0 in one channel, given that the other inputs are float32 constants
   * with a value for each. False if it is no such function. */
  bool (*as_affine)(const tl_step *step, size_t channel, tl_affine *affine);
  /* Only _GeneratedScan has it; see modules/scans. */
  tl_scan_walker *walk_scan;
};

/* Each is the function of graphs/plan/builder.h whose name it ends. */
typedef struct tl_builder_calls {
  tl_value *(*new_constant)(tl_builder *builder, tl_tensor *tensor);
  tl_code (*new_operation)(tl_builder *builder, const char *name, const tl_operation *like,
                           tl_operation *operation);
  tl_code (*emit)(tl_builder *builder, const tl_operation *operation, int num_inputs,
                  tl_value *const *inputs, int num_outputs, tl_value **outputs);
  tl_code (*emit_reshape)(tl_builder *builder, tl_value *value, int rank, const tl_dim *dims,
                          tl_value **result);
} tl_builder_calls;

/* The graph's variables, as far as the lowering has got; see assignments.c. */
typedef struct tl_variable_values {
  tl_value **values;
  tl_value *guard; /* that all the values exist behind */
  tl_step *loop;   /* whose body carries them; NULL outside loops */
} tl_variable_values;

struct tl_builder {
  const tl_builder_calls *calls;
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
  tl_variable_values variables;
};

/* Zeroed, and ends with the program. */
static inline void *tl_builder_alloc(tl_builder *builder, int count, size_t item_size) {
  return tl_arena_alloc(builder->env, &builder->program->arena, (uint64_t)count * item_size);
}

static inline bool tl_is_constant_value(const tl_value *value) {
  return value->home == TL_CONSTANT;
}

/* NULL if the op has none of that name. */
static inline tl_attr *tl_attr_named(const tl_operation *operation, const char *name) {
  int index = tl_attr_index(operation->def, name);
  return index >= 0 && index < TL_FIRST_TYPE_ATTR ? &operation->attrs[index] : NULL;
}

/* The op that makes `value`, if it has just that many uses and always runs together with `user`. */
static inline tl_step *tl_private_producer(const tl_value *value, int uses, const tl_step *user) {
  tl_step *step = value->producer;
  bool sole = step && value->uses == uses && step->operation.def && step->num_outputs == 1 &&
              !step->required && !step->rejected && tl_run_together(step, user);
  return sole ? step : NULL;
}

/* Whether both shapes are constants, and equal. */
static inline bool tl_same_constant_shape(const tl_fact *a, const tl_fact *b) {
  bool same = a->rank == b->rank && tl_has_shape(a);
  for (int axis = 0; same && axis < a->rank; axis++) same = a->dims[axis] == b->dims[axis];
  return same;
}
