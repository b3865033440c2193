/* The ops of control flow, and of tensor lists and arrays. Each table is ended by {0}, and an op's
 * `variant` is its kind below. */
#pragma once

#include "graphs/graph/graph.h"

/* These have no kernel: a program is built around them. See graphs/plan/program.h. */
extern const tl_op_def tl_control_ops[];
extern const tl_op_def tl_lists_ops[];

typedef enum tl_control_kind {
  TL_NOT_CONTROL,
  TL_CALL,  /* attribute 0 is the function */
  TL_IF,    /* attributes 0 and 1 are the functions for true and for false */
  TL_WHILE, /* attributes 0 and 1 are the condition and the body */
  TL_SWITCH,
  TL_MERGE,
  TL_ENTER, /* attribute 0 is the frame's name */
  TL_EXIT,
  TL_NEXT_ITERATION,
  TL_LOOP_COND,
} tl_control_kind;

/* A Scan walks along axis 0 of its first inputs, the items. The next are the first states, one for
 * each output, and the rest are passed to every step. Each output stacks the values of one state.
 * It is a TL_CALL of a function that does all that with a While, which is how a plan runs it and a
 * file holds it. These attributes follow those of a call. */
enum {
  TL_SCAN_STEP = 2, /* a function from the states, one of each item and the rest, to the states */
  TL_SCAN_ITEMS,    /* how many inputs are items */
};
bool tl_is_scan(const tl_op_def *def);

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
tl_list_kind tl_list_kind_of(const tl_op_def *def);
