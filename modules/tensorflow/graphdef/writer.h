/* What the parts of the GraphDef writer share. */
#pragma once

#include "graphs/graph/infer.h"
#include "tensorflow/graphdef/encoder.h"
#include "tensorflow/graphdef/schema.h"

typedef struct tl_writer {
  tl_encoder encoder;
  const tl_graph *graph; /* or the function that is being written */
  tl_facts *facts;       /* of `graph`, for its dtypes */
} tl_writer;

tl_code tl_refuse_to_save(const tl_writer *writer, const tl_node *node);

/* ---- Names ----
 * A node that is expanded has steps from 1 on; step 0 is the node itself. */

/* A function's arguments are written in its signature, and not as nodes. */
bool tl_is_argument(const tl_graph *graph, const tl_node *node);
void tl_write_name(tl_writer *writer, uint32_t tag, const tl_node *node, int step);
/* That of a function's output. */
void tl_write_result_name(tl_writer *writer, int number);
/* "node", "node:1" or "^node"; in a function, "argument" or "node:output_name:0". */
void tl_write_edge(tl_writer *writer, uint32_t tag, const tl_edge *edge);
/* The same for the output of a step, which is an op of `def`. */
void tl_write_step_output(tl_writer *writer, uint32_t tag, const tl_edge *edge, int step,
                          const tl_op_def *def);
/* The node's inputs and control edges, from number `first` on. */
void tl_write_sources(tl_writer *writer, const tl_node *node, int first);
/* Opens a NodeDef with its name and its op, for tl_encode_close to end. */
void tl_begin_node(tl_writer *writer, const tl_node *node, int step, const char *type);

/* ---- Ops that TensorFlow lacks, but that a few of its own can stand for ---- */

bool tl_is_expanded(const tl_node *node);
/* Writes those ops as numbered steps, and last an Identity with the node's own name. */
tl_code tl_write_expanded(tl_writer *writer, const tl_node *node);

/* ---- Attributes ---- */

void tl_write_text(tl_writer *writer, uint32_t tag, const char *text);
/* TensorFlow's number for the dtype of an output. */
int tl_data_type_of(const tl_writer *writer, const tl_edge *edge);
void tl_write_number_attr(tl_writer *writer, const char *name, uint32_t tag, int number);
void tl_write_attr(tl_writer *writer, const char *name, const tl_attr_def *def,
                   const tl_attr *value);
/* Those that the node has, and those that follow from its inputs. */
void tl_write_attrs(tl_writer *writer, const tl_node *node);
