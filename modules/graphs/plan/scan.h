/* Scans in a program. A scan is one step, whose body is a program of its own that runs once for
 * each row of its items. Whole runs and streams run it alike. */
#pragma once

#include "graphs/graph/control.h"
#include "graphs/plan/builder.h"
#include "graphs/plan/run.h"

/* ---- Building (scan.c) ---- */

/* A value that passes between a scan's body and the program around it. */
typedef struct tl_scan_port {
  struct tl_scan_port *next;
  tl_value *inner;  /* a row of an item, a state as a step gets it, or a result */
  tl_value *outer;  /* the item, the first state, or the stack of the results */
  tl_value *update; /* of a state: what the next step gets */
  tl_value *last;   /* of a state: what it ends as */
} tl_scan_port;

/* A scan whose steps are in no program yet. They read values from outside directly. */
typedef struct tl_scan_draft {
  tl_step *first;
  tl_step *loop;   /* the `loop` of those steps that are in no other loop within it */
  tl_value *guard; /* and their `guard`, if that is neither NULL nor made by one of them */
  tl_scan_port *items;
  tl_scan_port *states;
  tl_scan_port *results;
} tl_scan_draft;

/* Adds a port at the end of a list. NULL when out of memory, which a NULL `inner` stands for. */
tl_scan_port *tl_add_scan_port(tl_builder *builder, tl_scan_port **list, tl_value *inner,
                               tl_value *outer);
/* Adds the step, and sets each state's `last` and each result's `outer` that is not set yet. */
tl_code tl_emit_scan(tl_builder *builder, const tl_scan_draft *draft);

/* Adds the steps of a scan's body, from the states and a row of each item to its results. */
typedef tl_code tl_scan_body(void *source, tl_value *const *parameters, tl_wire *results);
/* `inputs` and `outputs` are as those of a Recurrence; `parameters` has room for the states and the
 * rows. A loaded graph may do what depends on the rows alone ahead, if it `hoists`. */
tl_code tl_lower_scan(tl_builder *builder, tl_scan_counts counts, tl_value *const *inputs,
                      tl_value **parameters, tl_scan_body *body, void *source, bool hoists,
                      tl_value **outputs);
/* In a pruned program: drops from the scan what nothing needs, and makes its body ready to run. */
tl_code tl_finish_scan(tl_builder *builder, tl_step *step);

typedef struct tl_generated_scan tl_generated_scan;

/* The step's inputs are the items, the first states and then what every step reads whole, which are
 * also the feeds of the body. Its outputs are the stacks and then, if any is needed, the last
 * states.
 */
struct tl_scan {
  tl_program body;
  tl_step *yield; /* its inputs are the next states, and then a row of each stack */
  size_t arena_bytes;
  int num_items;
  int num_states;
  int num_stacks;
  tl_scan *next; /* among a program's */

  /* For modules/scans; `walker` is NULL without it. */
  tl_scan_walker *walker;
  uint64_t rows_walked;
  tl_generated_scan *generated;
};

/* ---- Running (run_scan.c) ---- */

/* A stack that is NULL is created, and is the caller's on failure too. So is a last state; `lasts`
 * may be NULL, and its tensors may lie over the first states. */
tl_code tl_run_scan(tl_run *run, tl_scan *scan, tl_tensor *const *inputs, tl_tensor **stacks,
                    tl_tensor **lasts);
/* Runs the step with all its outputs created, as tl_call_execute does an op. */
tl_code tl_execute_scan(const tl_step *step, tl_call *call);

/* ---- What only loaded graphs need, which modules/sequences has ---- */

/* A loop that was just added, and is the end of the program. */
typedef struct tl_added_loop {
  tl_step **start; /* the link to its first step, which comes before the TL_STEP_LOOP */
  tl_step *step;   /* that one */
  tl_step *branch; /* on its condition */
  int count;
  tl_value *const *initial;
  tl_value *const *current; /* as the body has them; the initial value, where that stays */
} tl_added_loop;

typedef struct tl_model_rewrites {
  /* If a scan does what the loop does, puts that in its place and replaces the `finals`. */
  tl_code (*raise)(tl_builder *builder, const tl_added_loop *loop, tl_value **finals);
  /* Moves out of a scan what can be done to all rows at once. */
  tl_code (*hoist)(tl_builder *builder, tl_scan_draft *draft);
  tl_simplifier *simplify;
} tl_model_rewrites;

/* NULL for a graph that was not loaded. */
static inline const tl_model_rewrites *tl_rewrites_of(const tl_builder *builder) {
  return builder->program->graph->library->rewrites;
}
