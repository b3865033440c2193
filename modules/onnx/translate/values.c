/* Constants, and what is known of a value. */
#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "onnx/model/reader.h"

tl_onnx_value *tl_onnx_new_value(tl_onnx_node *node) {
  tl_onnx_value *value = tl_onnx_alloc(node, 1, sizeof *value);
  if (!value) value = memset(&node->reader->unknown, 0, sizeof *value);
  value->fact.rank = TL_UNKNOWN_RANK;
  return value;
}

void tl_onnx_hold(tl_onnx_node *node, tl_onnx_value *value, tl_tensor *tensor) {
  value->fact = *tensor;
  value->tensor = tensor;
  value->from_shapes = true;
  value->next = node->reader->constants;
  node->reader->constants = value;
}

tl_onnx_value *tl_onnx_constant(tl_onnx_node *node, tl_tensor *tensor) {
  tl_onnx_got(node, tensor);
  tl_onnx_value *value = tl_onnx_new_value(node);
  if (!tensor || tl_onnx_failed(node)) {
    tl_tensor_release(node->reader->env, tensor);
  } else {
    tl_onnx_hold(node, value, tensor);
  }
  return value;
}

void tl_onnx_drop(tl_onnx_reader *reader, tl_onnx_value *constant) {
  tl_tensor_release(reader->env, constant->tensor);
  constant->fact.data = constant->tensor = NULL;
  constant->dropped = true;
}

/* The latest come first, so one that lends its storage follows those that borrow it. */
void tl_onnx_drop_constants(tl_onnx_reader *reader, const tl_onnx_value *mark) {
  for (tl_onnx_value **link = &reader->constants; *link != mark;) {
    tl_onnx_value *value = *link;
    if (value->tensor && (value->holders || value->tensor->references > 1)) {
      link = &value->next;
    } else {
      tl_onnx_drop(reader, value);
      *link = value->next;
    }
  }
}

/* Of `rank` 0 or 1, with the elements cast. */
static tl_onnx_value *small_constant(tl_onnx_node *node, tl_dtype dtype, int rank, tl_dim count,
                                     const void *elements, tl_dtype given) {
  if (!tl_dtype_in(dtype, TL_PLAIN)) tl_onnx_refuse(node, "it takes only tensors of numbers");
  if (tl_onnx_failed(node)) return tl_onnx_new_value(node);
  tl_tensor *tensor = tl_tensor_create(node->reader->env, dtype, rank, &count);
  if (tensor && count && dtype == given) memcpy(tensor->data, elements, tl_tensor_bytes(tensor));
  if (tensor && dtype != given) tl_cast(tensor->data, dtype, elements, given, (size_t)count);
  return tl_onnx_constant(node, tensor);
}

tl_onnx_value *tl_onnx_scalar(tl_onnx_node *node, tl_dtype dtype, double number) {
  double padded[1 + TL_OVERREAD / sizeof number] = {number};
  return small_constant(node, dtype, 0, 1, padded, TL_FLOAT64);
}

tl_onnx_value *tl_onnx_number(tl_onnx_node *node, const tl_onnx_value *like, double number) {
  return tl_onnx_scalar(node, like->fact.dtype, number);
}

tl_onnx_value *tl_onnx_index(tl_onnx_node *node, int64_t index) {
  bool is_small = index >= -1 && index <= TL_MAX_RANK;
  tl_onnx_value **kept = node->reader->small_indices;
  if (is_small && kept[index + 1]) return kept[index + 1];
  tl_onnx_value *value = small_constant(node, TL_INT64, 0, 1, &index, TL_INT64);
  if (is_small && value->tensor) (kept[index + 1] = value)->holders++;
  return value;
}

tl_onnx_value *tl_onnx_vector(tl_onnx_node *node, int count, const int64_t *items) {
  return small_constant(node, TL_INT64, 1, count, items, TL_INT64);
}

bool tl_onnx_is_constant(const tl_onnx_value *value) {
  return (value->stored ? value->stored : value)->tensor;
}

double tl_onnx_element(const tl_onnx_value *value, size_t index) {
  const tl_tensor *tensor = value->tensor;
  double number = NAN;
  if (tensor && index < tensor->size && tl_dtype_in(tensor->dtype, TL_REALS | TL_SET(TL_BOOL))) {
    const char *element = (const char *)tensor->data + index * tl_width(tensor->dtype);
    tl_cast(&number, TL_FLOAT64, element, tensor->dtype, 1);
  }
  return number;
}

double tl_onnx_sole_element(const tl_onnx_value *value) {
  return value->tensor && value->tensor->size == 1 ? tl_onnx_element(value, 0) : NAN;
}

int tl_onnx_items(tl_onnx_node *node, tl_onnx_value *value, int room, int64_t *items) {
  if (tl_constant_size(&value->fact) == 0) return 0;
  const tl_tensor *tensor = tl_onnx_is_constant(value) ? tl_onnx_made(node, value)->tensor : NULL;
  if (!tensor || !tl_dtype_in(tensor->dtype, TL_INTEGERS) || tensor->size > (size_t)room) return -1;
  for (size_t i = 0; i < tensor->size; i++) items[i] = tl_item(tensor, i);
  return (int)tensor->size;
}

int tl_onnx_rank(tl_onnx_node *node, const tl_onnx_value *value) {
  if (tl_has_rank(&value->fact)) return value->fact.rank;
  tl_onnx_refuse(node, "the rank of an input is not known before the model runs");
  return 0;
}

int tl_onnx_axis_among(tl_onnx_node *node, int64_t axis, int rank) {
  if (axis >= -rank && axis < rank) return (int)(axis < 0 ? axis + rank : axis);
  tl_onnx_refuse(node, "axis %" PRId64 " is outside a rank of %d", axis, rank);
  return 0;
}

int tl_onnx_axis(tl_onnx_node *node, const tl_onnx_value *value, int64_t axis) {
  return tl_onnx_axis_among(node, axis, tl_onnx_rank(node, value));
}

tl_dim tl_onnx_known_length(tl_onnx_node *node, const tl_onnx_value *value, int64_t axis) {
  tl_dim length = value->fact.dims[tl_onnx_axis(node, value, axis)];
  if (length > INT32_MAX) {
    tl_onnx_refuse(node, "axis %" PRId64 " of %s must be known before the model runs", axis,
                   tl_shape_phrase(&value->fact).text);
  }
  return tl_onnx_failed(node) ? 1 : length;
}

tl_onnx_value *tl_onnx_ranked(tl_onnx_node *node, tl_onnx_value *value, int rank) {
  static const int64_t open[TL_MAX_RANK] = {-1, -1, -1, -1, -1, -1, -1, -1};
  if (value->fact.rank == rank) return value;
  if (!tl_has_rank(&value->fact)) {
    const tl_onnx_setting shape[] = {{"shape", {TL_ATTR_SHAPE, rank, .integers = open}}, {0}};
    value = tl_onnx_apply(node, "EnsureShape", shape, 1, &value);
  }
  if (value->fact.rank == rank) return value;
  tl_onnx_refuse(node, "%s must have rank %d", tl_shape_phrase(&value->fact).text, rank);
  return tl_onnx_new_value(node);
}
