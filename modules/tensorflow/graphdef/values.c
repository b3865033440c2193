#include "tensorflow/graphdef/values.h"

#include <string.h>

#include "kernels/fill.h"
#include "tensor/box.h"
#include "tensorflow/import/data_types.h"

void *tl_reader_room(tl_reader *reader, uint64_t bytes) {
  void *room = tl_arena_alloc(reader->env, &reader->arena, bytes);
  if (!room) reader->out_of_memory = reader->decoder.damaged = true;
  return room;
}

const char *tl_read_text(tl_reader *reader, tl_span span) {
  char *text = tl_reader_room(reader, tl_span_size(span) + 1);
  if (!text) return "";
  tl_decode_copy(&reader->decoder, span, text);
  return text;
}

const char *tl_read_joined(tl_reader *reader, const char *head, const char *between,
                           const char *tail) {
  size_t bytes = strlen(head) + strlen(between) + strlen(tail) + 1;
  char *room = tl_reader_room(reader, bytes);
  if (!room) return "";
  tl_text text = tl_text_over(room, bytes);
  tl_text_format(&text, "%s%s%s", head, between, tail);
  return room;
}

bool tl_find_entry(tl_reader *reader, tl_span message, uint32_t tag, const char *key,
                   tl_span *value) {
  for (tl_span entry; tl_decode_next(&reader->decoder, &message, tag, &entry);) {
    if (strcmp(tl_text_of(reader, entry, ENTRY_KEY), key) != 0) continue;
    *value = tl_decode_message(&reader->decoder, entry, ENTRY_VALUE);
    return true;
  }
  return false;
}

tl_span tl_find_attr(tl_reader *reader, tl_span node, const char *name) {
  tl_span value = 0;
  tl_find_entry(reader, node, NODE_ATTR, name, &value);
  return value;
}

const char *tl_text_of(tl_reader *reader, tl_span message, uint32_t tag) {
  return tl_read_text(reader, tl_decode_last(&reader->decoder, message, tag));
}

tl_code tl_reader_verdict(const tl_reader *reader, tl_code code, const char *format) {
  const tl_decoder *decoder = &reader->decoder;
  if (reader->out_of_memory) return tl_fail(reader->env, TL_RESOURCE_EXHAUSTED, "out of memory");
  if (decoder->in_parts) {
    return tl_fail(reader->env, TL_UNIMPLEMENTED,
                   "the message at byte %d is repeated, and would have to be merged",
                   decoder->position);
  }
  if (!decoder->damaged) return code;
  return tl_fail(reader->env, TL_DATA_LOSS, "not a %s, or one cut off or damaged at byte %d of %zu",
                 format, decoder->position, decoder->source.size);
}

tl_code tl_read_dtype(tl_reader *reader, uint64_t data_type, tl_dtype_set allowed, int64_t *dtype) {
  *dtype = tl_dtype_from_tensorflow((uint32_t)data_type);
  if (tl_dtype_in((tl_dtype)*dtype, allowed)) return TL_OK;
  return tl_fail(reader->env, TL_UNIMPLEMENTED, "TensorFlow's dtype %" PRId64 " is not supported",
                 (int64_t)data_type);
}

tl_code tl_read_shape(tl_reader *reader, tl_span message, tl_attr *shape) {
  tl_decoder *decoder = &reader->decoder;
  int64_t *dims = tl_reader_room(reader, TL_MAX_RANK * sizeof *dims);
  TL_TRY_ALLOC(dims);
  *shape = (tl_attr){TL_ATTR_SHAPE, .integers = dims};
  if (tl_decode_last(decoder, message, SHAPE_UNKNOWN_RANK)) {
    shape->count = TL_UNKNOWN_RANK;
    return TL_OK;
  }
  for (tl_span dim; tl_decode_next(decoder, &message, SHAPE_DIM, &dim);) {
    if (shape->count == TL_MAX_RANK) {
      return tl_fail(reader->env, TL_UNIMPLEMENTED, "the rank is over %d", TL_MAX_RANK);
    }
    dims[shape->count++] = (int64_t)tl_decode_last(decoder, dim, DIM_SIZE);
  }
  return TL_OK;
}

/* Gives how many whole elements the message lists. A complex one is two items. */
static size_t read_numbers(tl_decoder *decoder, tl_span message, tl_tensor *tensor) {
  static const uint8_t tags[TL_STRING] = {
      [TL_BOOL] = TENSOR_BOOL,           [TL_INT8] = TENSOR_INT,
      [TL_INT16] = TENSOR_INT,           [TL_INT32] = TENSOR_INT,
      [TL_INT64] = TENSOR_INT64,         [TL_UINT8] = TENSOR_INT,
      [TL_UINT16] = TENSOR_INT,          [TL_UINT32] = TENSOR_UINT32,
      [TL_UINT64] = TENSOR_UINT64,       [TL_FLOAT16] = TENSOR_HALF,
      [TL_FLOAT32] = TENSOR_FLOAT,       [TL_FLOAT64] = TENSOR_DOUBLE,
      [TL_COMPLEX64] = TENSOR_COMPLEX64, [TL_COMPLEX128] = TENSOR_COMPLEX128};
  size_t width = tl_width(tensor->dtype);
  size_t item_width = tl_dtype_in(tensor->dtype, TL_COMPLEXES) ? width / 2 : width;
  tl_repeated items = {message, tags[tensor->dtype]};
  size_t bytes = 0;
  for (uint64_t item; bytes < tl_tensor_bytes(tensor) && tl_decode_item(decoder, &items, &item);) {
    if (tensor->dtype == TL_BOOL) item = item != 0;
    memcpy((char *)tensor->data + bytes, &item, item_width);
    bytes += item_width;
  }
  return bytes / width;
}

/* Packed `content` holds every length, as a varint, and then every string. */
static tl_code read_strings(tl_reader *reader, tl_span message, tl_span content, tl_tensor *tensor,
                            size_t *count) {
  tl_decoder *decoder = &reader->decoder;
  bool packed = tl_span_size(content);
  tl_span lengths = content;
  for (size_t i = 0; packed && i < tensor->size && !decoder->damaged; i++) {
    tl_decode_value(decoder, &content, TL_VARINT);
  }
  for (*count = 0; *count < tensor->size && !decoder->damaged; ++*count) {
    tl_span string;
    if (packed) {
      uint64_t length = tl_decode_value(decoder, &lengths, TL_VARINT);
      string = tl_decode_bytes(decoder, &content, length);
    } else if (!tl_decode_next(decoder, &message, TENSOR_STRING, &string)) {
      break;
    }
    if (!tl_span_size(string)) continue;
    tl_box *box = tl_box_create(reader->env, tl_span_size(string));
    TL_TRY_ALLOC(box);
    tl_decode_copy(decoder, string, box->payload);
    ((tl_box **)tensor->data)[*count] = box;
  }
  return TL_OK;
}

/* Elements that are not listed repeat the last one, or are zero. */
static tl_code read_elements(tl_reader *reader, tl_span message, tl_span content,
                             tl_tensor *tensor) {
  uint8_t *data = tensor->data;
  size_t count = tensor->size;
  tl_code code = TL_OK;
  if (tensor->dtype == TL_STRING) {
    code = read_strings(reader, message, content, tensor, &count);
  } else if (tl_span_size(content)) {
    tl_decode_copy(&reader->decoder, content, data);
    for (size_t i = 0; tensor->dtype == TL_BOOL && i < count; i++) data[i] = data[i] != 0;
  } else {
    count = read_numbers(&reader->decoder, message, tensor);
  }
  size_t width = tl_width(tensor->dtype);
  uint64_t last[2] = {0};
  if (count) memcpy(last, data + (count - 1) * width, width);
  tl_fill(data + count * width, tensor->size - count, width, last);
  if (tensor->dtype == TL_STRING) tl_boxes_retain(tensor->data, tensor->size);
  return code;
}

static tl_code read_tensor(tl_reader *reader, tl_span message, tl_attr *attr) {
  tl_env *env = reader->env;
  tl_decoder *decoder = &reader->decoder;
  int64_t dtype;
  tl_attr shape;
  size_t size;
  TL_TRY(tl_read_dtype(reader, tl_decode_last(decoder, message, TENSOR_DTYPE), TL_VALUES, &dtype));
  TL_TRY(tl_read_shape(reader, tl_decode_message(decoder, message, TENSOR_SHAPE), &shape));
  TL_TRY(tl_count_elements(env, shape.count, shape.integers, &size));

  tl_span content = tl_decode_last(decoder, message, TENSOR_CONTENT);
  uint64_t bytes = (uint64_t)size * tl_width((tl_dtype)dtype);
  if (tl_span_size(content) && dtype != TL_STRING && tl_span_size(content) != bytes) {
    return tl_fail(env, TL_DATA_LOSS, "%s %s takes %" PRId64 " bytes, not %zu",
                   tl_dtype_name((tl_dtype)dtype), tl_list_phrase(shape.count, shape.integers).text,
                   (int64_t)bytes, (size_t)tl_span_size(content));
  }
  if (bytes > reader->constant_bytes) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "%s %s is too large for a file of %zu bytes",
                   tl_dtype_name((tl_dtype)dtype), tl_list_phrase(shape.count, shape.integers).text,
                   decoder->source.size);
  }
  reader->constant_bytes -= bytes;
  tl_tensor *tensor = tl_tensor_create(env, (tl_dtype)dtype, shape.count, shape.integers);
  if (!tensor) return env->code;
  *attr = (tl_attr){TL_ATTR_TENSOR, .tensor = tensor};
  return read_elements(reader, message, content, tensor);
}

static float float_of(uint64_t bits) {
  float real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

/* An item takes a byte of the message at least, and a string two more than its text. */
static tl_code read_list(tl_reader *reader, tl_span message, tl_attr *attr) {
  tl_decoder *decoder = &reader->decoder;
  int64_t *items = tl_reader_room(reader, (uint64_t)tl_span_size(message) * 8);
  TL_TRY_ALLOC(items);
  *attr = (tl_attr){TL_ATTR_INTS, .integers = items};
  uint64_t item;
  for (tl_repeated ints = {message, ATTR_INT}; tl_decode_item(decoder, &ints, &item);) {
    items[attr->count++] = (int64_t)item;
  }
  if (attr->count) return TL_OK;
  attr->kind = TL_ATTR_TYPES;
  for (tl_repeated types = {message, ATTR_TYPE}; tl_decode_item(decoder, &types, &item);) {
    TL_TRY(tl_read_dtype(reader, item, TL_EVERYTHING, &items[attr->count++]));
  }
  if (attr->count) return TL_OK;
  attr->kind = TL_ATTR_FLOATS;
  for (tl_repeated floats = {message, ATTR_FLOAT}; tl_decode_item(decoder, &floats, &item);) {
    ((double *)items)[attr->count++] = float_of(item);
  }
  if (attr->count) return TL_OK;
  attr->kind = TL_ATTR_STRINGS;
  for (tl_span string; tl_decode_next(decoder, &message, ATTR_STRING, &string);) {
    tl_decode_copy(decoder, string, (char *)items + attr->count);
    attr->count += (int)tl_span_size(string) + 1;
  }
  return TL_OK;
}

tl_code tl_read_attr(tl_reader *reader, tl_span message, tl_attr *attr) {
  uint32_t tag = ATTR_LIST; /* an empty list may be left out */
  uint64_t value = 0;
  tl_span rest = message;
  uint64_t next;
  for (uint32_t found; (found = tl_decode_next(&reader->decoder, &rest, 0, &next));) {
    if (found > ATTR_FUNC) continue;
    tag = found;
    value = next;
  }
  if (tag == ATTR_LIST || tag >= ATTR_SHAPE) tl_decode_message(&reader->decoder, message, tag);
  *attr = (tl_attr){TL_ATTR_INT, .integer = (int64_t)value};
  switch (tag) {
  case ATTR_INT: return TL_OK;
  case ATTR_BOOL: attr->kind = TL_ATTR_BOOL; return TL_OK;
  case ATTR_TYPE:
    attr->kind = TL_ATTR_TYPE;
    return tl_read_dtype(reader, value, TL_EVERYTHING, &attr->integer);
  case ATTR_FLOAT: *attr = (tl_attr){TL_ATTR_FLOAT, .real = float_of(value)}; return TL_OK;
  case ATTR_FUNC:
  case ATTR_STRING:
    if (tag == ATTR_FUNC) value = tl_decode_last(&reader->decoder, value, NAME);
    attr->kind = tag == ATTR_FUNC ? TL_ATTR_FUNC : TL_ATTR_STRING;
    attr->count = (int)tl_span_size(value);
    attr->text = tl_read_text(reader, value);
    return reader->out_of_memory ? TL_RESOURCE_EXHAUSTED : TL_OK;
  case ATTR_SHAPE: return tl_read_shape(reader, value, attr);
  case ATTR_TENSOR: return read_tensor(reader, value, attr);
  case ATTR_LIST: return read_list(reader, value, attr);
  default: attr->kind = TL_ATTR_UNSET; return TL_OK; /* for which the builder refuses the node */
  }
}
