/* What planning must know of the ops of control flow, and of the tensor lists and arrays of
 * modules/lists. An op's `variant` is its kind below. */
#pragma once

#include "graphs/graph/graph.h"

/* Ended by {0}. These have no kernel: a program is built around them. See graphs/plan/program.h. */
extern const tl_op_def tl_control_ops[];

typedef enum tl_control_kind {
  TL_NOT_CONTROL,
  TL_CALL,  /* attribute 0 is the function */
  TL_IF,    /* attributes 0 and 1 are the functions for true and for false */
  TL_WHILE, /* attributes 0 and 1 are the condition and the body */
  TL_SCAN,
  TL_SWITCH,
  TL_MERGE,
  TL_ENTER, /* attribute 0 is the frame's name */
  TL_EXIT,
  TL_NEXT_ITERATION,
  TL_LOOP_COND,
} tl_control_kind;

/* A scan walks along axis 0 of its first inputs, the items. The next are the first states, and the
 * rest are passed to every step. Each output of a Scan stacks the values of one state; it also
 * names a function that does the same with a While, which is how a GraphDef holds it, and which
 * exists only where graphs can be saved. The step of a Recurrence may have further results, which
 * are stacked too, and the last states follow those. */
enum {
  TL_SCAN_STATES, /* of a Recurrence: how many there are */
  TL_SCAN_STEP =
      2,         /* a function from the states, a row of each item and the rest, to the results */
  TL_SCAN_ITEMS, /* how many inputs are items */
};
/* Whether it is a Scan, and not a Recurrence. */
bool tl_is_scan(const tl_op_def *def);

typedef struct tl_scan_counts {
  int items, states, results;
} tl_scan_counts;

/* Fails unless a scan's attributes suit that many inputs and outputs. */
tl_code tl_count_scan(const tl_call *call, tl_scan_counts *counts);
/* Fails, for two items of different lengths. */
tl_code tl_reject_lengths(tl_env *env, const tl_fact *item, const tl_fact *other);
/* Says that `stack` has such a row for each of input 0. */
tl_code tl_impose_stack(const tl_call *call, tl_fact *stack, const tl_fact *row);
/* Adds a Recurrence, whose `step` has all its ports. NULL on failure, with the error in the env. */
tl_node *tl_graph_add_scan(tl_graph *graph, const char *name, const tl_graph *step, int num_items,
                           int num_states, int num_inputs, const tl_edge *inputs);

typedef enum tl_list_kind {
  TL_NOT_LIST,
  TL_LIST_RESERVE,
  TL_LIST_FROM_TENSOR,
  TL_LIST_GET,
  TL_LIST_SET,
  TL_LIST_STACK,
  TL_LIST_LENGTH,
  TL_ARRAY_NEW,
  TL_ARRAY_READ,
  TL_ARRAY_WRITE,
  TL_ARRAY_SCATTER,
  TL_ARRAY_GATHER,
  TL_ARRAY_SIZE,
} tl_list_kind;

/* `def` may be NULL. */
tl_control_kind tl_control_kind_of(const tl_op_def *def);
tl_control_kind tl_node_kind(const tl_node *node);

static inline tl_list_kind tl_list_kind_of(const tl_op_def *def) {
  return def && def->role == TL_ROLE_LIST ? (tl_list_kind)def->variant : TL_NOT_LIST;
}
