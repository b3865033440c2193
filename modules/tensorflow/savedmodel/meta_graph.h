/* What a SavedModel says about its graph: signatures, initialisers and assets. Names lie in the
 * reader's arena. */
#pragma once

#include "tensorflow/graphdef/values.h"

/* The MetaGraphDef that is tagged for serving, or else the first. */
tl_code tl_choose_meta_graph(tl_reader *reader, tl_span *meta_graph);
tl_span tl_graph_def_of(tl_reader *reader, tl_span meta_graph);
/* Finds the SignatureDef of that name or, for NULL, the default. The error lists those that it has.
 */
tl_code tl_choose_signature(tl_reader *reader, tl_span meta_graph, const char *name,
                            tl_span *signature);

/* The nodes that restore the variables, and that then fill the tables. Empty if it has none. */
const char *tl_restore_op_of(tl_reader *reader, tl_span meta_graph);
const char *tl_init_op_of(tl_reader *reader, tl_span meta_graph);

/* A tensor of the graph, under a name that the file gives it. */
typedef struct tl_named_tensor {
  const char *name;
  const char *reference;
  uint64_t data_type; /* TensorFlow's number */
  tl_span shape;      /* 0 if it is not given */
} tl_named_tensor;

/* Starts as {0}; tl_free ends `items`. */
typedef struct tl_named_tensors {
  tl_named_tensor *items;
  size_t count;
  size_t capacity;
} tl_named_tensors;

/* In the order of their names. A sparse or a ragged tensor gives one for each of its parts. */
tl_code tl_list_signature(tl_reader *reader, tl_span signature, bool inputs,
                          tl_named_tensors *list);
/* The tensors that are to hold the paths of assets, each under its path. */
tl_code tl_list_assets(tl_reader *reader, tl_span meta_graph, tl_named_tensors *list);
