/* What a file says of a tensor, and the values of its constants. */
#include <math.h>
#include <string.h>

#include "kernels/cast.h"
#include "tensor/box.h"
#include "tflite/file/reader.h"

/* By TensorType. A resource stands in a graph as a number that nothing reads; int4 and bfloat16
 * constants are widened. */
static const uint8_t DTYPES[] = {
    TL_FLOAT32, TL_FLOAT16,   TL_INT32,  TL_UINT8,   TL_INT64,      TL_STRING, TL_BOOL,
    TL_INT16,   TL_COMPLEX64, TL_INT8,   TL_FLOAT64, TL_COMPLEX128, TL_UINT64, TL_INT32,
    TL_VARIANT, TL_UINT32,    TL_UINT16, TL_INT8,    TL_FLOAT32,
};

enum {
  QUANTIZABLE =
      TL_SET(TL_INT8) | TL_SET(TL_UINT8) | TL_SET(TL_INT16) | TL_SET(TL_INT32) | TL_SET(TL_INT64),
};

static void reject_tensor(tl_lite *r, const tl_lite_tensor *tensor, const char *problem) {
  tl_lite_reject(r, "tensor '%s' %s", tl_flat_phrase(&r->file, tensor->name).text, problem);
}

static void read_shape(tl_lite *r, tl_table table, tl_lite_tensor *tensor) {
  tl_vector shape = tl_flat_vector(&r->file, table, TENSOR_SHAPE, 4);
  tl_vector signature = tl_flat_vector(&r->file, table, TENSOR_SHAPE_SIGNATURE, 4);
  if (shape.count > TL_MAX_RANK) {
    tensor->dtype = TL_NO_DTYPE;
    return;
  }
  tensor->rank = (int)shape.count;
  tensor->has_rank = tl_flat_integer(&r->file, table, TENSOR_HAS_RANK, 1, 0);
  r->marks_ranks |= tensor->has_rank;
  for (size_t axis = 0; axis < shape.count; axis++) {
    tl_dim size = tl_flat_item(&r->file, shape, axis);
    bool varies =
        size < 0 || (axis < signature.count && tl_flat_item(&r->file, signature, axis) < 0);
    tensor->dims[axis] = size < 0 ? 1 : size;
    tensor->varying_axes |= (unsigned)varies << axis;
  }
}

static void read_zero_points(tl_lite *r, tl_vector stored, tl_lite_tensor *tensor) {
  size_t width = tl_width(tensor->dtype);
  int64_t least = tensor->dtype == TL_UINT8 ? 0
                  : width > 2               ? INT32_MIN
                                            : -((int64_t)1 << (8 * width - 1));
  int64_t most = tensor->dtype == TL_UINT8 ? UINT8_MAX : -1 - least;
  bool differ = false;
  for (size_t i = 0; i < stored.count && !r->file.damaged; i++) {
    int64_t zero_point = tl_flat_item(&r->file, stored, i);
    if (zero_point < least || zero_point > most) tensor->dtype = TL_NO_DTYPE;
    if (!i) tensor->zero_point = (int32_t)zero_point;
    differ |= zero_point != tensor->zero_point;
  }
  if (!differ) return;
  if (stored.count != tensor->num_scales)
    reject_tensor(r, tensor, "lacks a zero point for each scale");
  int64_t *all = tl_lite_alloc(r, stored.count, sizeof *all);
  if (all) tl_flat_copy(&r->file, stored.at, all, stored.count * sizeof *all);
  tensor->zero_points = all;
}

static void read_quantization(tl_lite *r, tl_table table, tl_lite_tensor *tensor) {
  tl_flat *file = &r->file;
  if (!table || !tl_dtype_in(tensor->dtype, QUANTIZABLE)) return;
  if (tl_flat_integer(file, table, QUANTIZATION_DETAILS_TYPE, 1, 0)) tensor->dtype = TL_NO_DTYPE;
  tl_vector stored = tl_flat_vector(file, table, QUANTIZATION_SCALE, sizeof(float));
  float *scales =
      stored.count && tensor->dtype ? tl_lite_alloc(r, stored.count, sizeof *scales) : NULL;
  if (!scales) return;
  tl_flat_copy(file, stored.at, scales, stored.count * sizeof *scales);
  if (stored.count == 1 && scales[0] == 0) return;
  for (size_t i = 0; i < stored.count; i++) {
    if (scales[i] >= 0 && scales[i] < INFINITY) continue;
    tensor->dtype = TL_NO_DTYPE;
    return;
  }
  tensor->scales = scales;
  tensor->num_scales = stored.count;
  /* Old converters gave a bias the axis of its filter. */
  int64_t axis = tensor->rank > 1 ? tl_flat_integer(file, table, QUANTIZATION_AXIS, 4, 0) : 0;
  if (stored.count > 1) {
    bool fits = axis >= 0 && axis < tensor->rank && tensor->dims[axis] == (tl_dim)stored.count;
    if (!fits) reject_tensor(r, tensor, "lacks a scale for each of its channels");
    tensor->axis = (int)axis;
  }
  read_zero_points(r, tl_flat_vector(file, table, QUANTIZATION_ZERO_POINT, sizeof(int64_t)),
                   tensor);
}

/* A model of over 2 GiB keeps them after its FlatBuffer, at an offset above 1. */
static tl_vector bytes_of_buffer(tl_flat *file, tl_table buffer) {
  uint64_t offset = (uint64_t)tl_flat_integer(file, buffer, BUFFER_OFFSET, 8, 0);
  if (offset <= 1) return tl_flat_vector(file, buffer, BUFFER_DATA, 1);
  return tl_flat_range(file, offset, (uint64_t)tl_flat_integer(file, buffer, BUFFER_SIZE, 8, 0), 1);
}

void tl_lite_read_tensor(tl_lite *r, tl_table table, tl_lite_tensor *tensor) {
  tl_flat *file = &r->file;
  tensor->table = table;
  tensor->name = tl_flat_vector(file, table, TENSOR_NAME, 1);
  tensor->type = (uint8_t)tl_flat_integer(file, table, TENSOR_TYPE, 1, 0);
  tensor->dtype = tensor->type < (int)sizeof DTYPES ? DTYPES[tensor->type] : TL_NO_DTYPE;
  read_shape(r, table, tensor);
  read_quantization(r, tl_flat_table(file, table, TENSOR_QUANTIZATION), tensor);
  uint32_t buffer = (uint32_t)tl_flat_integer(file, table, TENSOR_BUFFER, 4, 0);
  if (buffer) tensor->data = bytes_of_buffer(file, tl_flat_table_at(file, r->buffers, buffer));
  tensor->sparsity = tl_flat_table(file, table, TENSOR_SPARSITY);
  tensor->is_state = tl_flat_integer(file, table, TENSOR_IS_VARIABLE, 1, 0);
  bool empty = !tl_dim_product(tensor->rank, tensor->dims);
  tensor->is_constant = (tensor->data.count || tensor->sparsity || empty) && !tensor->is_state &&
                        tensor->dtype != TL_VARIANT;
  if (tensor->type >= TYPE_INT4 && !tensor->is_constant) tensor->dtype = TL_NO_DTYPE;
}

/* A count, an offset for each string and for the end, and their bytes. */
static void fill_strings(tl_lite *r, const tl_lite_tensor *tensor, tl_tensor *value) {
  tl_vector offsets = {tensor->data.at, tensor->data.count / 4, 4};
  if (value->size && tl_flat_item(&r->file, offsets, 0) != (int64_t)value->size)
    reject_tensor(r, tensor, "does not have as many strings as its shape");
  for (size_t i = 0; i < value->size && tl_lite_ok(r); i++) {
    int64_t start = tl_flat_item(&r->file, offsets, i + 1);
    int64_t end = tl_flat_item(&r->file, offsets, i + 2);
    r->file.damaged |= start < 0 || end < start || end > (int64_t)tensor->data.count;
    if (start == end || !tl_lite_spend_bytes(r, (uint64_t)(end - start))) continue;
    tl_box **element = (tl_box **)value->data + i;
    *element = tl_lite_got(r, tl_box_create(r->env, (uint64_t)(end - start)));
    if (!*element) return;
    tl_boxes_retain(element, 1);
    tl_flat_copy(&r->file, tensor->data.at + (uint64_t)start, (*element)->payload,
                 (*element)->size);
  }
}

static size_t stored_bits(const tl_lite_tensor *tensor) {
  return tensor->type == TYPE_INT4       ? 4
         : tensor->type == TYPE_BFLOAT16 ? 16
                                         : 8 * tl_width(tensor->dtype);
}

static void fill_numbers(tl_lite *r, const tl_lite_tensor *tensor, tl_tensor *value) {
  size_t bytes = (size_t)(((uint64_t)value->size * stored_bits(tensor) + 7) / 8);
  uint8_t *stored = value->data;
  tl_flat_copy(&r->file, tensor->data.at, stored, bytes);
  /* Widening goes backwards, in place. */
  for (size_t i = value->size; tensor->type == TYPE_INT4 && i--;)
    stored[i] = (uint8_t)(((stored[i / 2] >> i % 2 * 4 & 0xF) ^ 8) - 8);
  for (size_t i = value->size; tensor->type == TYPE_BFLOAT16 && i--;)
    ((uint32_t *)value->data)[i] = (uint32_t)stored[2 * i] << 16 | (uint32_t)stored[2 * i + 1]
                                                                       << 24;
  for (size_t i = 0; tensor->dtype == TL_BOOL && i < bytes; i++) stored[i] = stored[i] != 0;
}

static void fill_sparse(tl_lite *r, const tl_lite_tensor *tensor, tl_tensor *value) {
  tl_dim count = (tl_dim)((uint64_t)tensor->data.count * 8 / stored_bits(tensor));
  tl_tensor *stored = tl_lite_new_tensor(r, tensor->dtype, 1, &count);
  if (!stored) return;
  fill_numbers(r, tensor, stored);
  memset(value->data, 0, tl_tensor_bytes(value));
  tl_lite_densify(r, tensor->sparsity, stored, value);
  tl_tensor_release(r->env, stored);
}

static void fill_from_parts(tl_lite *r, const tl_lite_tensor *tensor, tl_tensor *value) {
  size_t done = 0;
  for (size_t i = 0; i < TL_COUNT_OF(tensor->parts) && tensor->parts[i]; i++) {
    tl_tensor *part = tl_lite_load(r, tensor->parts[i]);
    if (!part) return;
    if (part->size <= value->size - done && tl_dtype_in(part->dtype, TL_REALS)) {
      tl_cast((char *)value->data + done * tl_width(value->dtype), value->dtype, part->data,
              part->dtype, part->size);
      done += part->size;
    }
    tl_tensor_release(r->env, part);
  }
  if (done != value->size)
    reject_tensor(r, tensor, "does not have the shape of what it is made from");
}

tl_tensor *tl_lite_load(tl_lite *r, const tl_lite_tensor *tensor) {
  bool plain = !tensor->parts[0] && !tensor->sparsity;
  tl_dim size = tl_dim_product(tensor->rank, tensor->dims);
  bool boxed = tl_dtype_in(tensor->dtype, TL_BOXED);
  if (boxed && !plain) reject_tensor(r, tensor, "must hold numbers");
  if (plain &&
      size > (tl_dim)((uint64_t)tensor->data.count * 8 / (boxed ? 32 : stored_bits(tensor))))
    reject_tensor(r, tensor, "has fewer bytes than its shape takes");
  tl_tensor *value = tl_lite_new_tensor(r, tensor->dtype, tensor->rank, tensor->dims);
  if (!value) return NULL;
  (boxed              ? fill_strings
   : plain            ? fill_numbers
   : tensor->parts[0] ? fill_from_parts
                      : fill_sparse)(r, tensor, value);
  if (tl_lite_ok(r)) return value;
  tl_tensor_release(r->env, value);
  return NULL;
}
