/* The fields of TensorFlow's GraphDef, and of the messages in it, that are read or written. */
#pragma once

#include "models/protobuf.h"

/* Tensorlet's own fields of a GraphDef, which TensorFlow skips: for each tl_port_kind, entries of a
 * name and a tensor. */
#define GRAPH_PORTS(kind) TL_BYTES_FIELD(1001 + (kind))
/* Set in a saved graph that came from another tool in the first place. */
#define GRAPH_IMPORTED TL_TAG(1004, TL_VARINT)

enum {
  GRAPH_NODE = TL_BYTES_FIELD(1),
  GRAPH_LIBRARY = TL_BYTES_FIELD(2),
  GRAPH_VERSIONS = TL_BYTES_FIELD(4),

  VERSIONS_PRODUCER = TL_NUMBER_FIELD(1),
  VERSIONS_MIN_CONSUMER = TL_NUMBER_FIELD(2),
  LIBRARY_FUNCTION = TL_BYTES_FIELD(1),

  /* Of any map. */
  ENTRY_KEY = TL_BYTES_FIELD(1),
  ENTRY_VALUE = TL_BYTES_FIELD(2),
  /* Of an entry of GRAPH_PORTS. */
  PORT_SCALE = TL_TAG(3, TL_FIXED32),
  PORT_ZERO_POINT = TL_NUMBER_FIELD(4),
  /* Of a node, a signature, an argument or a function attribute. */
  NAME = TL_BYTES_FIELD(1),

  NODE_OP = TL_BYTES_FIELD(2),
  NODE_INPUT = TL_BYTES_FIELD(3),
  NODE_ATTR = TL_BYTES_FIELD(5),
  /* Tensorlet's own: the name that TensorFlow would refuse, and the op of another format. */
  NODE_TRUE_NAME = TL_BYTES_FIELD(1001),
  NODE_SOURCE_OP = TL_BYTES_FIELD(1002),

  /* Of an AttrValue; its list repeats the same fields. */
  ATTR_LIST = TL_BYTES_FIELD(1),
  ATTR_STRING = TL_BYTES_FIELD(2),
  ATTR_INT = TL_NUMBER_FIELD(3),
  ATTR_FLOAT = TL_TAG(4, TL_FIXED32),
  ATTR_BOOL = TL_NUMBER_FIELD(5),
  ATTR_TYPE = TL_NUMBER_FIELD(6),
  ATTR_SHAPE = TL_BYTES_FIELD(7),
  ATTR_TENSOR = TL_BYTES_FIELD(8),
  ATTR_FUNC = TL_BYTES_FIELD(10),
  LIST_FUNC = TL_BYTES_FIELD(9), /* the one that a list numbers otherwise */

  SHAPE_DIM = TL_BYTES_FIELD(2),
  SHAPE_UNKNOWN_RANK = TL_NUMBER_FIELD(3),
  DIM_SIZE = TL_NUMBER_FIELD(1),

  TENSOR_DTYPE = TL_NUMBER_FIELD(1),
  TENSOR_SHAPE = TL_BYTES_FIELD(2),
  TENSOR_CONTENT = TL_BYTES_FIELD(4),
  TENSOR_FLOAT = TL_TAG(5, TL_FIXED32),
  TENSOR_DOUBLE = TL_TAG(6, TL_FIXED64),
  TENSOR_INT = TL_NUMBER_FIELD(7),
  TENSOR_STRING = TL_BYTES_FIELD(8),
  TENSOR_COMPLEX64 = TL_TAG(9, TL_FIXED32),
  TENSOR_INT64 = TL_NUMBER_FIELD(10),
  TENSOR_BOOL = TL_NUMBER_FIELD(11),
  TENSOR_COMPLEX128 = TL_TAG(12, TL_FIXED64),
  TENSOR_HALF = TL_NUMBER_FIELD(13),
  TENSOR_UINT32 = TL_NUMBER_FIELD(16),
  TENSOR_UINT64 = TL_NUMBER_FIELD(17),

  FUNCTION_SIGNATURE = TL_BYTES_FIELD(1),
  FUNCTION_NODE = TL_BYTES_FIELD(3),
  FUNCTION_RETURN = TL_BYTES_FIELD(4),
  FUNCTION_CONTROL_RETURN = TL_BYTES_FIELD(6),
  SIGNATURE_INPUT = TL_BYTES_FIELD(2),
  SIGNATURE_OUTPUT = TL_BYTES_FIELD(3),
  SIGNATURE_IS_STATEFUL = TL_NUMBER_FIELD(17),
  SIGNATURE_CONTROL_OUTPUT = TL_BYTES_FIELD(20),
  ARGUMENT_TYPE = TL_NUMBER_FIELD(3),
};

/* Of the GraphDef format. */
enum {
  VERSION_WITH_SCALAR_PLACEHOLDERS = 22, /* before it, an empty shape meant any shape */
  VERSION_WRITTEN = 2129,                /* TensorFlow 2.19's */
};
