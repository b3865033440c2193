/* What the mutator of protobuf files needs to know of their format. A target defines it. */
#pragma once

#include <stdint.h>

typedef struct format_hints {
  int node_depth; /* how many messages down the fields of a node are */
  uint32_t node_op, node_input;
  const char *(*op_name_at)(int index); /* NULL past the last */
} format_hints;

extern const format_hints FORMAT_HINTS;
