/* TensorProtos, whose elements are in a field of their type, in raw bytes, or in another file. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnx/model/schema.h"
#include "ops/attrs.h"
#include "tensor/box.h"

/* TensorProto.DataType, past those of DTYPES. */
enum { FIRST_FOREIGN = 16, UINT4 = 21, INT4 };
enum { EXTERNAL = 1 };

static const uint8_t DTYPES[FIRST_FOREIGN] = {TL_NO_DTYPE, TL_FLOAT32, TL_UINT8,     TL_INT8,
                                              TL_UINT16,   TL_INT16,   TL_INT32,     TL_INT64,
                                              TL_STRING,   TL_BOOL,    TL_FLOAT16,   TL_FLOAT64,
                                              TL_UINT32,   TL_UINT64,  TL_COMPLEX64, TL_COMPLEX128};

tl_dtype tl_onnx_dtype_numbered(tl_onnx_node *node, int64_t number) {
  if (number > 0 && number < FIRST_FOREIGN) return (tl_dtype)DTYPES[number];
  static const char foreign[] =
      "bfloat16|float8|float8|float8|float8|uint4|int4|float4|float8|uint2|int2";
  tl_bytes name =
      tl_word_at(foreign, (uint64_t)number - FIRST_FOREIGN < 16 ? (int)number - FIRST_FOREIGN : 16);
  if (name.size) tl_onnx_refuse(node, "Tensorlet has no dtype %.*s", (int)name.size, name.data);
  tl_onnx_refuse(node, "%" PRId64 " is no data type", number);
  return TL_FLOAT32;
}

/* ---- Other files ---- */

typedef struct extent {
  const char *location;
  uint64_t offset;
  uint64_t length; /* UINT64_MAX if it is not said */
} extent;

/* UINT64_MAX - 1 for what is no small enough number. */
static uint64_t parse_decimal(const char *text) {
  uint64_t number = 0;
  for (; *text; text++) {
    if (*text < '0' || *text > '9' || number > UINT32_MAX) return UINT64_MAX - 1;
    number = number * 10 + (uint64_t)(*text - '0');
  }
  return number;
}

static bool is_external(tl_onnx_node *node, tl_span message, extent *where) {
  tl_decoder *decoder = &node->reader->decoder;
  if (tl_decode_last(decoder, message, TENSOR_LOCATION) != EXTERNAL) return false;
  *where = (extent){"", 0, UINT64_MAX};
  for (tl_span entry; tl_decode_next(decoder, &message, TENSOR_EXTERNAL, &entry);) {
    const char *key = tl_onnx_text_field(node, entry, ENTRY_KEY);
    const char *value = tl_onnx_text_field(node, entry, ENTRY_VALUE);
    if (!strcmp(key, "location")) where->location = value + (tl_after_prefix(value, "./") ? 2 : 0);
    if (!strcmp(key, "offset")) where->offset = parse_decimal(value);
    if (!strcmp(key, "length")) where->length = parse_decimal(value);
  }
  return true;
}

void tl_onnx_ask_for_files(tl_onnx_node *node, tl_span graph) {
  tl_onnx_reader *reader = node->reader;
  tl_code verdict = TL_OK;
  extent where;
  tl_source file;
  for (tl_span tensor; tl_decode_next(&reader->decoder, &graph, GRAPH_INITIALIZER, &tensor);) {
    if (!is_external(node, tensor, &where) || tl_onnx_failed(node)) continue;
    tl_code code = tl_model_open(reader->model, where.location, &file);
    if (code != TL_OK) verdict = code;
    if (code != TL_OK && code != TL_NOT_FOUND) break;
  }
  if (!tl_onnx_failed(node)) reader->failure = verdict;
}

static void open_extent(tl_onnx_node *node, const extent *where, uint64_t bytes, tl_source *file) {
  tl_onnx_reader *reader = node->reader;
  if (!tl_onnx_failed(node)) reader->failure = tl_model_open(reader->model, where->location, file);
  if (tl_onnx_failed(node)) return;
  if (where->offset > file->size || bytes > file->size - where->offset) {
    tl_onnx_reject(node, "the file '%s' is too short for it", where->location);
  }
  /* Each file counts once. */
  if (tl_symbol_table_find(&reader->files, where->location, NULL)) return;
  tl_onnx_allow_for(reader, file->size);
  tl_onnx_got(node,
              tl_symbol_table_add(reader->env, &reader->inference->arena, &reader->files, "files",
                                  where->location, tl_onnx_alloc(node, 1, sizeof(char *))));
}

/* ---- Elements ---- */

static uint32_t field_for(tl_dtype dtype) {
  switch (tl_part_dtype(dtype)) {
  case TL_FLOAT32: return TENSOR_FLOATS;
  case TL_FLOAT64: return TENSOR_DOUBLES;
  case TL_INT64: return TENSOR_INT64S;
  case TL_UINT32:
  case TL_UINT64: return TENSOR_UINT64S;
  case TL_STRING: return TENSOR_STRINGS;
  default: return TENSOR_INT32S;
  }
}

/* The span of floats that are all in one packed field, and so lie as raw bytes do; or 0. */
static tl_span find_packed(tl_onnx_node *node, tl_span message, uint32_t tag, uint64_t bytes) {
  if (tag != TENSOR_FLOATS && tag != TENSOR_DOUBLES) return 0;
  tl_span packed = tl_decode_last(&node->reader->decoder, message, TL_BYTES_FIELD(tag >> 3));
  return tl_span_size(packed) == bytes ? packed : 0;
}

static uint64_t count_items(tl_onnx_node *node, tl_span message, uint32_t tag) {
  tl_repeated items = {message, tag};
  uint64_t count = 0;
  for (uint64_t item; tl_decode_item(&node->reader->decoder, &items, &item);) count++;
  return count;
}

static void read_string(tl_onnx_node *node, tl_span text, tl_box **element) {
  tl_box *box = tl_onnx_spend(node, tl_span_size(text) / 64)
                    ? tl_box_create(node->reader->env, tl_span_size(text))
                    : NULL;
  if (!tl_onnx_got(node, box)) return;
  tl_decode_copy(&node->reader->decoder, text, box->payload);
  tl_boxes_retain(&box, 1);
  *element = box;
}

static void read_items(tl_onnx_node *node, tl_span message, uint32_t tag, tl_tensor *tensor,
                       size_t count) {
  size_t width = tl_width(tl_part_dtype(tensor->dtype));
  tl_repeated items = {message, tag};
  for (size_t i = 0; i < count; i++) {
    uint64_t item = 0;
    tl_decode_item(&node->reader->decoder, &items, &item);
    if (tensor->dtype == TL_STRING) {
      read_string(node, item, (tl_box **)tensor->data + i);
    } else {
      memcpy((char *)tensor->data + i * width, &item, width);
    }
  }
}

/* Its elements are yet to be written. NULL after a failure. */
static tl_tensor *new_tensor(tl_onnx_node *node, const tl_fact *fact, tl_onnx_value **value) {
  tl_onnx_reader *reader = node->reader;
  *value = tl_onnx_constant(node, tl_onnx_failed(node) ? NULL
                                                       : tl_tensor_create(reader->env, fact->dtype,
                                                                          fact->rank, fact->dims));
  if (tl_onnx_failed(node)) return NULL;
  reader->loadable_left -= (int64_t)tl_tensor_bytes((*value)->tensor);
  if (reader->loadable_left < 0) tl_onnx_spend(node, reader->work_left + 1);
  return tl_onnx_failed(node) ? NULL : (*value)->tensor;
}

tl_onnx_value *tl_onnx_read_list(tl_onnx_node *node, tl_span message, uint32_t tag,
                                 tl_dtype dtype) {
  tl_fact fact = {{(tl_dim)count_items(node, message, tag)}, dtype, 1};
  tl_onnx_value *value;
  tl_tensor *tensor = new_tensor(node, &fact, &value);
  if (tensor) read_items(node, message, tag, tensor, tensor->size);
  return value;
}

/* Gives the number of elements. */
static size_t read_shape(tl_onnx_node *node, tl_span message, uint32_t tag, tl_fact *fact) {
  tl_repeated dims = {message, tag};
  for (uint64_t dim; tl_decode_item(&node->reader->decoder, &dims, &dim);) {
    if (fact->rank == TL_MAX_RANK) {
      tl_onnx_refuse(node, "a constant has more than %d axes", TL_MAX_RANK);
      break;
    }
    fact->dims[fact->rank++] = tl_dim_of((int64_t)dim);
  }
  size_t size = 0;
  tl_onnx_reader *reader = node->reader;
  if (!tl_onnx_failed(node))
    reader->failure = tl_count_elements(reader->env, fact->rank, fact->dims, &size);
  return size;
}

/* In place, from the last, since the pairs are at the front. */
static void spread_nibbles(tl_tensor *tensor) {
  uint8_t *bytes = tensor->data;
  int sign = tensor->dtype == TL_INT8 ? 8 : 0;
  for (size_t i = tensor->size; i--;) {
    bytes[i] = (uint8_t)(((bytes[i / 2] >> (i % 2 * 4) & 15) ^ sign) - sign);
  }
}

static tl_onnx_value *read_dense(tl_onnx_node *node, tl_span message) {
  tl_decoder *decoder = &node->reader->decoder;
  int64_t type = (int64_t)tl_decode_last(decoder, message, TENSOR_DATA_TYPE);
  bool nibbles = type == UINT4 || type == INT4;
  tl_fact fact = {.dtype = type == UINT4  ? TL_UINT8
                           : type == INT4 ? TL_INT8
                                          : tl_onnx_dtype_numbered(node, type)};
  uint64_t size = read_shape(node, message, TENSOR_DIMS, &fact);
  uint64_t bytes = nibbles ? (size + 1) / 2 : size * tl_width(fact.dtype);
  size_t width = tl_width(tl_part_dtype(fact.dtype));
  uint32_t tag = field_for(fact.dtype);

  tl_span raw = tl_decode_last(decoder, message, TENSOR_RAW);
  if (!tl_span_size(raw)) raw = find_packed(node, message, tag, bytes);
  tl_source file = decoder->source;
  extent where = {"", tl_span_offset(raw), tl_span_size(raw)};
  bool external = is_external(node, message, &where);
  bool listed = !external && !raw;
  uint64_t count = listed ? count_items(node, message, tag) : 0;
  if (listed) where.length = count * width;
  if ((where.length != bytes && where.length != UINT64_MAX) ||
      (fact.dtype == TL_STRING && !listed)) {
    tl_onnx_reject(node, "its data do not fit %s", tl_fact_phrase(&fact).text);
  }
  if (external) open_extent(node, &where, bytes, &file);

  tl_onnx_value *value;
  tl_tensor *tensor = new_tensor(node, &fact, &value);
  if (!tensor) return value;
  if (listed) {
    read_items(node, message, tag, tensor, (size_t)count);
  } else {
    file.read(file.state, (size_t)where.offset, tensor->data, (size_t)bytes);
  }
  uint8_t *truths = tensor->data;
  for (size_t i = 0; fact.dtype == TL_BOOL && i < size; i++) truths[i] = truths[i] != 0;
  if (nibbles) spread_nibbles(tensor);
  value->four_bits = nibbles;
  return value;
}

tl_onnx_value *tl_onnx_read_tensor(tl_onnx_node *node, tl_span message) {
  tl_onnx_reader *reader = node->reader;
  const char *name = tl_onnx_text_field(node, message, TENSOR_NAME);
  if (!tl_onnx_spend_on(node, message)) return tl_onnx_new_value(node);
  tl_onnx_value *value = read_dense(node, message);
  if (tl_onnx_failed(node)) tl_fail_within(reader->env, "tensor '%s'", name);
  return value;
}

/* Its indices are places in the flattened tensor, or rows of coordinates. */
tl_onnx_value *tl_onnx_read_sparse_tensor(tl_onnx_node *node, tl_span message) {
  tl_decoder *decoder = &node->reader->decoder;
  if (!message) tl_onnx_refuse(node, "an attribute is not a tensor or a list");
  tl_fact dense = {0};
  int64_t size = (int64_t)read_shape(node, message, SPARSE_DIMS, &dense);
  tl_onnx_value *values =
      tl_onnx_read_tensor(node, tl_decode_message(decoder, message, SPARSE_VALUES));
  tl_onnx_value *indices =
      tl_onnx_read_tensor(node, tl_decode_message(decoder, message, SPARSE_INDICES));
  tl_onnx_value *shape = tl_onnx_vector(node, dense.rank, dense.dims);
  if (indices->fact.rank != 1) return tl_onnx_ternary(node, "ScatterNd", indices, values, shape);
  indices = tl_onnx_unsqueeze(node, indices, 1);
  return tl_onnx_reshape(
      node, tl_onnx_ternary(node, "ScatterNd", indices, values, tl_onnx_vector(node, 1, &size)),
      shape);
}
