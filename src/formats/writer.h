/* What the parts of the GraphDef writer share. */
#pragma once

#include "formats/schema.h"
#include "graph/infer.h"

typedef struct tl_writer {
  tl_encoder encoder;
  const tl_graph *graph;  /* or the function that is being written */
  tl_inference inference; /* of `graph`, for its dtypes */
} tl_writer;

void tl_write_text(tl_writer *writer, uint32_t tag, const char *text);
/* TensorFlow's number for the dtype of a value. */
int tl_data_type_of(const tl_writer *writer, tl_edge edge);
/* A choice is written as its text, so `def` is only needed for those. */
void tl_write_attr(tl_writer *writer, const char *name, tl_attr value, const tl_attr_def *def);
/* Those that the node has, and those that follow from its inputs. */
void tl_write_attrs(tl_writer *writer, int32_t index);
