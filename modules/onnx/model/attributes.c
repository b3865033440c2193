/* The attributes of a node. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnx/model/schema.h"
#include "ops/attrs.h"

/* They are searched one by one. No op has a quarter as many. */
enum { MOST_ATTRIBUTES = 256 };

static tl_span find(const tl_onnx_node *node, const char *name) {
  for (int i = 0; i < node->num_attributes; i++) {
    if (!strcmp(node->attributes[i].name, name)) return node->attributes[i].message;
  }
  return 0;
}

/* What the call of the function around the node says, or else the function's default. */
static tl_span follow_reference(tl_onnx_node *node, const char *name) {
  const tl_onnx_names *names = node->names;
  tl_span found = names->call ? find(names->call, name) : 0;
  tl_span function = names->function;
  tl_span fallback;
  while (!found && tl_decode_next(&node->reader->decoder, &function, FUNCTION_DEFAULT, &fallback) &&
         tl_onnx_spend(node, 1)) {
    if (!strcmp(tl_onnx_text_field(node, fallback, ATTRIBUTE_NAME), name)) found = fallback;
  }
  tl_onnx_spend_on(node, found);
  return found;
}

void tl_onnx_read_attributes(tl_onnx_node *node, tl_span message) {
  int count = tl_onnx_count_fields(node, message, NODE_ATTRIBUTE);
  if (count > MOST_ATTRIBUTES) {
    tl_onnx_reject(node, "node '%s' has more than %d attributes", node->name, MOST_ATTRIBUTES);
  }
  node->attributes = tl_onnx_alloc(node, count, sizeof *node->attributes);
  tl_span attribute;
  while (node->attributes && node->num_attributes < count &&
         tl_decode_next(&node->reader->decoder, &message, NODE_ATTRIBUTE, &attribute)) {
    const char *name = tl_onnx_text_field(node, attribute, ATTRIBUTE_NAME);
    const char *reference = tl_onnx_text_field(node, attribute, ATTRIBUTE_REFERENCE);
    if (*reference) attribute = follow_reference(node, reference);
    node->attributes[node->num_attributes++] = (tl_onnx_attribute){name, attribute};
  }
}

bool tl_onnx_has(tl_onnx_node *node, const char *name) { return find(node, name); }

static uint64_t type_of(tl_onnx_node *node, tl_span attribute) {
  return tl_decode_last(&node->reader->decoder, attribute, ATTRIBUTE_TYPE);
}

/* False if there is no such attribute. */
static bool read_field(tl_onnx_node *node, const char *name, unsigned type, uint32_t tag,
                       uint64_t *field) {
  tl_span attribute = find(node, name);
  if (!attribute) return false;
  if (type_of(node, attribute) != type)
    tl_onnx_refuse(node, "attribute '%s' has the wrong type", name);
  *field = tl_decode_last(&node->reader->decoder, attribute, tag);
  return true;
}

int64_t tl_onnx_int(tl_onnx_node *node, const char *name, int64_t fallback) {
  uint64_t field;
  return read_field(node, name, AN_INT, ATTRIBUTE_INT, &field) ? tl_dim_of((int64_t)field)
                                                               : fallback;
}

int tl_onnx_count(tl_onnx_node *node, const char *name, int fallback) {
  int64_t count = tl_onnx_int(node, name, fallback);
  if (count > 0 && count <= INT32_MAX) return (int)count;
  tl_onnx_refuse(node, "attribute '%s' must be a positive int32", name);
  return 1;
}

double tl_onnx_float(tl_onnx_node *node, const char *name, double fallback) {
  uint64_t field;
  if (!read_field(node, name, A_FLOAT, ATTRIBUTE_FLOAT, &field)) return fallback;
  float number;
  memcpy(&number, &field, sizeof number);
  return number;
}

const char *tl_onnx_text(tl_onnx_node *node, const char *name) {
  uint64_t field;
  return read_field(node, name, A_STRING, ATTRIBUTE_STRING, &field) ? tl_onnx_text_at(node, field)
                                                                    : "";
}

int tl_onnx_choice(tl_onnx_node *node, const char *name, const char *choices) {
  const char *text = tl_onnx_text(node, name);
  int choice = *text ? tl_word_index(choices, (tl_bytes){text, strlen(text)}) : 0;
  if (choice < 0)
    tl_onnx_refuse(node, "attribute '%s' is '%s', not one of %s", name, text, choices);
  return TL_MAX(choice, 0);
}

tl_span tl_onnx_attribute_message(tl_onnx_node *node, const char *name, uint32_t tag) {
  return tl_decode_message(&node->reader->decoder, find(node, name), tag);
}

tl_onnx_value *tl_onnx_attribute_value(tl_onnx_node *node, const char *name) {
  tl_span attribute = find(node, name);
  if (!attribute) return NULL;
  switch (type_of(node, attribute)) {
  case AN_INT:
    return tl_onnx_as_scalar(node, tl_onnx_read_list(node, attribute, ATTRIBUTE_INT, TL_INT64));
  case A_FLOAT: return tl_onnx_scalar(node, TL_FLOAT32, tl_onnx_float(node, name, 0));
  case A_STRING:
    return tl_onnx_as_scalar(node, tl_onnx_read_list(node, attribute, ATTRIBUTE_STRING, TL_STRING));
  case SOME_INTS: return tl_onnx_read_list(node, attribute, ATTRIBUTE_INTS, TL_INT64);
  case SOME_FLOATS: return tl_onnx_read_list(node, attribute, ATTRIBUTE_FLOATS, TL_FLOAT32);
  case SOME_STRINGS: return tl_onnx_read_list(node, attribute, ATTRIBUTE_STRINGS, TL_STRING);
  case A_TENSOR:
    return tl_onnx_read_tensor(node, tl_onnx_attribute_message(node, name, ATTRIBUTE_TENSOR));
  default:
    return tl_onnx_read_sparse_tensor(
        node, tl_onnx_attribute_message(node, name, ATTRIBUTE_SPARSE_TENSOR));
  }
}

tl_onnx_value *tl_onnx_argument(tl_onnx_node *node, const char *name, int index) {
  return tl_onnx_has_input(node, index) ? tl_onnx_input(node, index)
                                        : tl_onnx_attribute_value(node, name);
}

tl_dtype tl_onnx_dtype(tl_onnx_node *node, const char *name, tl_dtype fallback) {
  int64_t number = tl_onnx_int(node, name, 0);
  return number || !fallback ? tl_onnx_dtype_numbered(node, number) : fallback;
}
