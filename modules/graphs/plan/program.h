/* A graph rewritten for one request: a flat list of steps, in the order that they run, over values
 * that carry facts. Calls are inlined, constants folded, ops fused, and what the fetches do not
 * need is gone. Plans run programs, and streams are built from them.
 *
 * Control flow is flat too. A step may have a guard, a value that exists only while its branch is
 * taken; a step whose guard is absent is skipped. A loop is the steps from a TL_STEP_LOOP to its
 * TL_STEP_REPEAT. Only a scan has a program of its own; see scan.h. */
#pragma once

#include "graphs/graph/infer.h"
#include "graphs/plan/plan.h"

typedef struct tl_step tl_step;
typedef struct tl_value tl_value;
typedef struct tl_scan tl_scan;
typedef struct tl_builder tl_builder;

typedef enum tl_home {
  TL_IN_ARENA,
  TL_IN_HEAP, /* a tensor of its own, made on every run */
  TL_VIEW,    /* the storage of `root` under another shape */
  TL_FED,
  TL_CONSTANT,
} tl_home;

struct tl_value {
  /* In a running plan, also the header of a value in the arena or a view. */
  tl_fact fact;
  tl_tensor *tensor; /* of a constant; in a running plan, of every value that exists */
  tl_step *producer; /* NULL for a feed or a constant */
  tl_step *update;   /* of a loop's variable: the step that gives it its next value */
  /* Of a list, or an array's flow: the tensor whose rows are its elements, if that is known. */
  const tl_fact *rows;
  tl_home home; /* only TL_FED and TL_CONSTANT mean anything before a plan lays the values out */
  int uses;     /* as an input, a guard or a fetch */

  tl_step
      *latest_reader; /* of those that equal steps may be merged into; the rest follow by `link` */
  tl_value *merged_into; /* the equal value that is read in its place */

  tl_step *branch;      /* the latest that tests it */
  tl_value *next;       /* in a list: of constants, of the arena, or of what ends at one step */
  tl_value *root;       /* itself, unless it is a view or is written over another */
  tl_step *last_use;    /* of a root, through its views too; NULL for a fetch */
  size_t offset;        /* in the arena, in bytes */
  struct tl_flow *flow; /* in a stream, unless it is a constant */
};

typedef enum tl_step_kind {
  TL_STEP_OP,
  /* Output 1 exists if the input is true, and output 0 if not. */
  TL_STEP_BRANCH,
  /* The inputs are pairs of a value and a guard; the last guard may be left out. The output is the
   * first value whose guard exists, and absent if none does. */
  TL_STEP_CHOOSE,
  TL_STEP_LOOP,
  /* Stores its input in its output, a loop's variable. */
  TL_STEP_UPDATE,
  /* Goes back to the start of its loop. */
  TL_STEP_REPEAT,
  TL_STEP_SCAN,
  /* Ends the body of a scan, whose results are its inputs. */
  TL_STEP_YIELD,
} tl_step_kind;

/* Where a step comes from, and when it runs. */
typedef struct tl_place {
  const tl_node *node;   /* for errors; it may be in a function */
  const tl_node *origin; /* the node of the outermost graph that `node` is, or is called from */
  tl_value *guard;       /* NULL: always */
  tl_step *loop;         /* the innermost TL_STEP_LOOP around it */
} tl_place;

struct tl_step {
  tl_step *next;
  tl_step_kind kind;
  tl_operation operation; /* of a TL_STEP_OP */
  tl_place place;
  int num_inputs;
  int num_outputs;
  tl_value **inputs;
  tl_value **outputs;
  tl_step *repeat; /* of a TL_STEP_LOOP */
  tl_scan *scan;   /* of a TL_STEP_SCAN */
  bool required;   /* a control dependency: it runs even if nothing reads it */
  bool rejected;   /* by its shape rule, so it fails if it is ever reached */

  bool needed;
  tl_step *link; /* in the worklist of a pass */
  int position;
  bool shaped;   /* its outputs' shapes are known ahead */
  bool rechecks; /* ... but its rule must still see the values of its inputs */
  tl_value *ending;
  tl_call *call; /* see tl_ready_step */
  tl_tensor *prepared;
};

typedef struct tl_program {
  tl_env *env;
  tl_graph *graph;
  tl_plan_request request;
  tl_step *first;
  tl_value **feeds;
  tl_value **fetches; /* NULL in the body of a scan */
  tl_value *constants;
  tl_scan *scans; /* all that were made for it, those within others too */
  tl_arena arena;

  /* Only a stream sets these, before the program is built. */
  /* Needed for symbolic dimensions, and then facts also get `items`. With none, a dimension that
   * depends on data is TL_UNKNOWN, and facts are certain enough to lay out memory by. */
  tl_inference *inference;
  int num_fixed;     /* the last feeds, which always have one value, and so are constants */
  bool hides_length; /* a symbol stands for a length that the graph declares */
  tl_code (*lower)(tl_builder *builder); /* in place of tl_lower */
} tl_program;

/* Fills a zeroed program, which then holds a reference to the graph. `inputs` has the dtype and the
 * shape of each feed, or its tensor if it is fixed. Fails if the fetches need ops that we cannot
 * run, listing them all, a value that is not fed, or a step that always runs and cannot. End the
 * program whether or not this fails. */
tl_code tl_program_build(tl_program *program, tl_graph *graph, const tl_plan_request *request,
                         tl_fact *const *inputs);
/* Harmless for one that is still zeroed. */
void tl_program_end(tl_program *program);
/* What it holds, with its share of the constants. */
size_t tl_program_bytes(const tl_program *program);
bool tl_program_answers(const tl_program *program, const tl_plan_request *request);
/* Zeroed, and ends with the program. NULL when out of memory. */
void *tl_program_alloc(tl_program *program, int count, size_t item_size);

/* A call in scratch, on copies of the facts of the step's inputs and on those of its outputs
 * themselves. NULL when out of memory. */
tl_call *tl_call_on_facts(const tl_program *program, const tl_step *step);
/* Runs a step whose inputs are constants, and makes constants of its outputs. */
tl_code tl_fold_step(tl_program *program, const tl_step *step);
/* Gives the step the `call` that runs it, but for its arguments. If it `prepares`, the op may work
 * ahead on what is known of them. Both this and tl_fold_step leave scratch to be rewound. */
tl_code tl_ready_step(tl_program *program, tl_step *step, bool prepares);

/* `step` may be NULL. */
static inline tl_op_role tl_role_of(const tl_step *step) {
  return step && step->operation.def ? step->operation.def->role : TL_NO_ROLE;
}

/* Whether each of the steps runs whenever the other does. */
static inline bool tl_run_together(const tl_step *a, const tl_step *b) {
  return a->place.guard == b->place.guard && a->place.loop == b->place.loop;
}

/* Puts a step's node and its origin in front of the latest message. */
tl_code tl_fail_within_step(tl_env *env, const tl_step *step);

#define TL_FOR_EACH_STEP(program, step)                                                            \
  for (tl_step *step = (program)->first; step; step = step->next)
