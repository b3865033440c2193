/* The functions that branches, loops and scans run. */
#pragma once

#include "onnx/translate/translate.h"

/* Ops go into a new function from here to tl_onnx_end_function. NULL after a failure. */
tl_onnx_scope *tl_onnx_begin_function(tl_onnx_node *node, const char *stem);
/* Its next argument, with the dtype and the shape of `fact`. */
tl_onnx_value *tl_onnx_parameter(tl_onnx_node *node, const tl_fact *fact);
/* Its next result. */
void tl_onnx_return(tl_onnx_node *node, tl_onnx_value *value);
void tl_onnx_end_function(tl_onnx_node *node, const tl_onnx_scope *function);

/* Gives `function` an argument for each value that `reader`, which may be another function, has
 * read from around it. If it `returns` them, they are results too. */
void tl_onnx_accept_captures(tl_onnx_node *node, tl_onnx_scope *function,
                             const tl_onnx_scope *reader, bool returns);
/* A list of values with room for more, which starts as {0}. */
typedef struct tl_onnx_list {
  tl_onnx_value **items;
  int count;
} tl_onnx_list;
void tl_onnx_append(tl_onnx_node *node, tl_onnx_list *list, tl_onnx_value *value);
/* Appends those values, for a call. */
void tl_onnx_pass_captures(tl_onnx_node *node, tl_onnx_list *arguments,
                           const tl_onnx_scope *reader);
tl_attr tl_onnx_function_name(const tl_onnx_scope *function);
/* Says what an output of a call is like, which its op cannot tell. */
tl_onnx_value *tl_onnx_described(tl_onnx_node *node, tl_onnx_value *outputs, int index,
                                 const tl_fact *fact);
/* Gives the fact a first axis. */
tl_fact tl_onnx_stacked(tl_onnx_node *node, const tl_fact *row, tl_dim count);

/* From the states and a row of each item, to the next states and any further results. */
typedef tl_onnx_value **tl_onnx_step(tl_onnx_node *node, const void *context,
                                     tl_onnx_value **arguments, int *num_results);

typedef struct tl_onnx_scan {
  tl_onnx_step *step;
  const void *context;
  int num_states;
  int num_items;
  tl_onnx_value **arguments; /* the first states, and then the items, which run along axis 0 */

  int num_results;
  tl_onnx_value **stacks; /* of each result */
  tl_onnx_value **last;   /* of each state */
} tl_onnx_scan;

/* Sets the last three members, unless it gives false. */
bool tl_onnx_run_scan(tl_onnx_node *node, tl_onnx_scan *scan);
