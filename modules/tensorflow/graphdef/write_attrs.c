/* Writes a node's attributes. */
#include <string.h>

#include "ops/lookup.h"
#include "tensor/box.h"
#include "tensorflow/graphdef/writer.h"
#include "tensorflow/import/data_types.h"

/* How far a handle is followed back to the op that made it. */
enum { MOST_FORWARDS = 64 };

void tl_write_text(tl_writer *writer, uint32_t tag, const char *text) {
  tl_encode_bytes(&writer->encoder, tag, text, strlen(text));
}

/* A tensor list is a variant to TensorFlow too, but the handle of a tensor array is a resource. */
int tl_data_type_of(const tl_writer *writer, const tl_edge *edge) {
  for (int step = 0; step < MOST_FORWARDS; step++) {
    tl_dtype dtype = tl_fact_at(writer->facts, edge)->dtype;
    if (dtype != TL_VARIANT && !step) return tl_dtype_to_tensorflow(dtype);
    if (dtype != TL_VARIANT || !edge->node->num_inputs) break;
    if (tl_node_is(edge->node, "TensorArrayV3")) return DATA_TYPE_RESOURCE;
    edge = edge->node->inputs;
  }
  return tl_dtype_to_tensorflow(TL_VARIANT);
}

static void write_shape(tl_encoder *encoder, uint32_t tag, int rank, const int64_t *dims) {
  tl_encode_open(encoder, tag);
  if (rank == TL_UNKNOWN_RANK) tl_encode_number(encoder, SHAPE_UNKNOWN_RANK, true);
  for (int axis = 0; axis < rank; axis++) {
    tl_encode_open(encoder, SHAPE_DIM);
    tl_encode_number(encoder, DIM_SIZE, (uint64_t)dims[axis]);
    tl_encode_close(encoder);
  }
  tl_encode_close(encoder);
}

static void write_tensor(tl_encoder *encoder, const tl_tensor *tensor) {
  tl_encode_open(encoder, ATTR_TENSOR);
  tl_encode_number(encoder, TENSOR_DTYPE, tl_dtype_to_tensorflow(tensor->dtype));
  write_shape(encoder, TENSOR_SHAPE, tensor->rank, tensor->dims);
  if (tensor->dtype == TL_STRING) {
    for (size_t i = 0; i < tensor->size; i++) {
      tl_bytes string = tl_box_bytes(((tl_box **)tensor->data)[i]);
      tl_encode_bytes(encoder, TENSOR_STRING, string.data, string.size);
    }
  } else {
    tl_encode_bytes(encoder, TENSOR_CONTENT, tensor->data, tl_tensor_bytes(tensor));
  }
  tl_encode_close(encoder);
}

static void write_float(tl_encoder *encoder, double real) {
  uint32_t bits;
  memcpy(&bits, &(float){(float)real}, sizeof bits);
  tl_encode_number(encoder, ATTR_FLOAT, bits);
}

static void write_list(tl_writer *writer, const tl_attr *value) {
  tl_encoder *encoder = &writer->encoder;
  tl_encode_open(encoder, ATTR_LIST);
  for (int i = 0; i < value->count; i++) {
    if (value->kind == TL_ATTR_STRINGS) {
      tl_write_text(writer, ATTR_STRING, value->text + i);
      i += (int)strlen(value->text + i);
    } else if (value->kind == TL_ATTR_FLOATS) {
      write_float(encoder, value->reals[i]);
    } else if (value->kind == TL_ATTR_TYPES) {
      tl_encode_number(encoder, ATTR_TYPE, tl_dtype_to_tensorflow((tl_dtype)value->integers[i]));
    } else {
      tl_encode_number(encoder, ATTR_INT, (uint64_t)value->integers[i]);
    }
  }
  tl_encode_close(encoder);
}

static void write_value(tl_writer *writer, const tl_attr *value) {
  tl_encoder *encoder = &writer->encoder;
  switch (value->kind) {
  case TL_ATTR_BOOL: tl_encode_number(encoder, ATTR_BOOL, (uint64_t)value->integer); break;
  case TL_ATTR_INT: tl_encode_number(encoder, ATTR_INT, (uint64_t)value->integer); break;
  case TL_ATTR_TYPE:
    tl_encode_number(encoder, ATTR_TYPE, tl_dtype_to_tensorflow((tl_dtype)value->integer));
    break;
  case TL_ATTR_FLOAT: write_float(encoder, value->real); break;
  case TL_ATTR_STRING:
    tl_encode_bytes(encoder, ATTR_STRING, value->text, (size_t)value->count);
    break;
  case TL_ATTR_FUNC: {
    tl_encode_open(encoder, ATTR_FUNC);
    tl_write_text(writer, NAME, value->text);
    tl_encode_close(encoder);
    break;
  }
  case TL_ATTR_SHAPE: write_shape(encoder, ATTR_SHAPE, value->count, value->integers); break;
  case TL_ATTR_TENSOR: write_tensor(encoder, value->tensor); break;
  default: write_list(writer, value);
  }
}

static void begin_attr(tl_writer *writer, const char *name) {
  tl_encode_open(&writer->encoder, NODE_ATTR);
  tl_write_text(writer, ENTRY_KEY, name);
  tl_encode_open(&writer->encoder, ENTRY_VALUE);
}

static void end_attr(tl_writer *writer) {
  tl_encode_close(&writer->encoder);
  tl_encode_close(&writer->encoder);
}

void tl_write_number_attr(tl_writer *writer, const char *name, uint32_t tag, int number) {
  begin_attr(writer, name);
  tl_encode_number(&writer->encoder, tag, (uint64_t)number);
  end_attr(writer);
}

void tl_write_attr(tl_writer *writer, const char *name, const tl_attr_def *def,
                   const tl_attr *value) {
  /* An empty list stands for TensorFlow's default, such as dilations of 1. */
  if (def->optional && value->kind == TL_ATTR_INTS && !value->count) return;
  /* An attribute of our own starts with an underscore, which makes TensorFlow pass over it. */
  if (*name == '_' && value->kind == TL_ATTR_BOOL && !value->integer) return;
  begin_attr(writer, name);
  if (def->choices) {
    tl_bytes choice = tl_word_at(def->choices, (int)value->integer);
    tl_encode_bytes(&writer->encoder, ATTR_STRING, choice.data, choice.size);
  } else {
    write_value(writer, value);
  }
  end_attr(writer);
}

/* The place of the first of `total` arguments that has `type`, or -1. */
static int place_of_type(const tl_arg *args, int total, int type) {
  int place = 0;
  for (const tl_arg *arg = args; *arg; arg++) {
    int count = *arg & TL_LIST ? tl_list_length(args, total) : 1;
    if (tl_arg_type(*arg) == type && count) return place;
    place += count;
  }
  return -1;
}

static void write_type_attr(tl_writer *writer, const tl_node *node, int which) {
  const tl_op_def *def = node->operation.def;
  tl_dtype dtype = node->operation.types[which];
  int input = place_of_type(def->inputs.args, node->num_inputs, TL_T + which);
  int output = place_of_type(def->outputs.args, node->num_outputs, TL_T + which);
  int data_type = tl_dtype_to_tensorflow(dtype ? dtype : def->types[which].fallback);
  if (input >= 0 && (!dtype || dtype == TL_VARIANT)) {
    data_type = tl_data_type_of(writer, &node->inputs[input]);
  } else if (output >= 0 && !dtype) {
    data_type = tl_data_type_of(writer, &(tl_edge){(tl_node *)node, output});
  }
  if (data_type) tl_write_number_attr(writer, def->types[which].name, ATTR_TYPE, data_type);
}

static void write_list_attr(tl_writer *writer, const tl_node *node) {
  tl_encoder *encoder = &writer->encoder;
  const tl_arg *inputs = node->operation.def->inputs.args;
  int length = tl_list_length(inputs, node->num_inputs);
  int first = 0;
  while (!(inputs[first] & TL_LIST)) first++;
  begin_attr(writer, node->operation.def->list_attr);
  if (tl_arg_type(inputs[first]) == TL_MIXED) {
    tl_encode_open(encoder, ATTR_LIST);
    for (int i = first; i < first + length; i++) {
      tl_encode_number(encoder, ATTR_TYPE, (uint64_t)tl_data_type_of(writer, &node->inputs[i]));
    }
    tl_encode_close(encoder);
  } else {
    tl_encode_number(encoder, ATTR_INT, (uint64_t)length);
  }
  end_attr(writer);
}

void tl_write_attrs(tl_writer *writer, const tl_node *node) {
  const tl_op_def *def = node->operation.def;
  for (int i = 0; i < TL_MAX_TYPES && def->types[i].name; i++) {
    if (!(def->flags & (i ? TL_OP_HIDES_U_V : TL_OP_HIDES_T))) write_type_attr(writer, node, i);
  }
  if (def->list_attr) write_list_attr(writer, node);
  for (int i = 0; i < tl_attr_count(def); i++) {
    tl_write_attr(writer, def->attrs[i].name, &def->attrs[i], &node->attrs[i]);
  }
}
