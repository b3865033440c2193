#include "tensorflow/savedmodel/slices.h"

#include <string.h>

#include "tensor/box.h"

enum {
  SLICE_EXTENT = TL_BYTES_FIELD(1),
  EXTENT_START = TL_NUMBER_FIELD(1),
  EXTENT_LENGTH = TL_NUMBER_FIELD(2),
};

static bool fits(const tl_slice *slice, const tl_tensor *whole) {
  for (int axis = 0; axis < whole->rank; axis++) {
    int64_t start = slice->starts[axis];
    int64_t length = slice->lengths[axis];
    bool inside = length == TL_WHOLE_AXIS
                      ? start == 0
                      : start >= 0 && length >= 0 && length <= whole->dims[axis] - start;
    if (!inside) return false;
  }
  return true;
}

/* Takes off a number and the character that must end it; -1 if there is none. */
static int64_t take_number(const char **text, char end) {
  const char *at = *text;
  int64_t number = 0;
  for (; tl_is_digit(*at) && number <= TL_LARGEST_DIM; at++) number = number * 10 + *at - '0';
  if (at == *text || *at != end) return -1;
  *text = at + (end != 0);
  return number;
}

bool tl_slice_parse(const char *text, const tl_tensor *whole, tl_slice *slice) {
  bool is_whole = !*text;
  for (int axis = 0; !is_whole && axis < whole->rank; axis++) {
    if (take_number(&text, ' ') != whole->dims[axis]) return false;
  }
  for (int axis = 0; axis < whole->rank; axis++) {
    char end = axis + 1 < whole->rank ? ':' : 0;
    slice->starts[axis] = 0;
    slice->lengths[axis] = TL_WHOLE_AXIS;
    if (is_whole) continue;
    if (text[0] == '-' && text[1] == end) {
      text += end ? 2 : 1;
      continue;
    }
    slice->starts[axis] = take_number(&text, ',');
    slice->lengths[axis] = take_number(&text, end);
    if (slice->lengths[axis] < 0) return false;
  }
  return fits(slice, whole);
}

bool tl_slice_decode(tl_decoder *decoder, tl_span message, const tl_tensor *whole,
                     tl_slice *slice) {
  int axis = 0;
  for (tl_span extent; tl_decode_next(decoder, &message, SLICE_EXTENT, &extent); axis++) {
    if (axis == whole->rank) return false;
    slice->starts[axis] = (int64_t)tl_decode_last(decoder, extent, EXTENT_START);
    uint64_t length;
    bool has_length = tl_decode_next(decoder, &extent, EXTENT_LENGTH, &length);
    slice->lengths[axis] = has_length ? (int64_t)length : TL_WHOLE_AXIS;
  }
  return axis == whole->rank && fits(slice, whole);
}

void tl_slice_dims(const tl_slice *slice, const tl_tensor *whole, tl_dim *dims) {
  for (int axis = 0; axis < whole->rank; axis++) {
    dims[axis] = slice->lengths[axis] == TL_WHOLE_AXIS ? whole->dims[axis] : slice->lengths[axis];
  }
}

/* Big-endian, after as many one bits as it has bytes, so that keys sort as the numbers do. The
 * number is -1, or below 2^32. */
static uint8_t *put_ordered(uint8_t *out, int64_t number) {
  int size = 1;
  while (number >= (int64_t)1 << (7 * size - 1)) size++;
  uint64_t bits = (uint64_t)number ^ (((uint64_t)1 << size) - 1) << (7 * size);
  while (size--) *out++ = (uint8_t)(bits >> 8 * size);
  return out;
}

/* A zero, the name with its end marked, the rank, and each start and length. */
tl_bytes tl_slice_key(tl_env *env, const char *name, int rank, const tl_slice *slice) {
  enum { MOST_OTHER_BYTES = 5 + TL_MAX_RANK * 2 * 5 };
  uint8_t *key = tl_alloc(env, 2 * (uint64_t)strlen(name) + MOST_OTHER_BYTES);
  if (!key) return (tl_bytes){0};
  uint8_t *out = key;
  *out++ = 0;
  for (const uint8_t *letter = (const uint8_t *)name; *letter; letter++) {
    *out++ = *letter;
    if (*letter == 255) *out++ = 0;
  }
  *out++ = 0;
  *out++ = 1;
  *out++ = rank > 0;
  if (rank) *out++ = (uint8_t)rank;
  for (int axis = 0; axis < rank; axis++) {
    out = put_ordered(put_ordered(out, slice->starts[axis]), slice->lengths[axis]);
  }
  return (tl_bytes){(const char *)key, (size_t)(out - key)};
}

/* Where the element at `index` of the whole lies in a slice's tensor. */
static char *element_at(const tl_tensor *tensor, const tl_slice *slice, const int64_t *index) {
  size_t offset = 0;
  for (int axis = 0; axis < tensor->rank; axis++) {
    offset = offset * (size_t)tensor->dims[axis] + (size_t)(index[axis] - slice->starts[axis]);
  }
  return (char *)tensor->data + offset * tl_width(tensor->dtype);
}

size_t tl_slice_copy(tl_env *env, tl_tensor *to, const tl_slice *to_slice, const tl_tensor *from,
                     const tl_slice *from_slice) {
  int64_t first[TL_MAX_RANK] = {0};
  int64_t end[TL_MAX_RANK] = {0};
  int64_t index[TL_MAX_RANK] = {0};
  int last = TL_MIN(to->rank, TL_MAX_RANK) - 1;
  for (int axis = 0; axis <= last; axis++) {
    index[axis] = first[axis] = TL_MAX(to_slice->starts[axis], from_slice->starts[axis]);
    end[axis] = TL_MIN(to_slice->starts[axis] + to->dims[axis],
                       from_slice->starts[axis] + from->dims[axis]);
    if (end[axis] <= first[axis]) return 0;
  }
  size_t row = last < 0 ? 1 : (size_t)(end[last] - first[last]);
  for (size_t copied = row;; copied += row) {
    void *target = element_at(to, to_slice, index);
    if (to->dtype == TL_STRING) tl_boxes_release(env, target, row);
    memcpy(target, element_at(from, from_slice, index), row * tl_width(to->dtype));
    if (to->dtype == TL_STRING) tl_boxes_retain(target, row);
    int axis = last - 1;
    for (; axis >= 0 && ++index[axis] == end[axis]; axis--) index[axis] = first[axis];
    if (axis < 0) return copied;
  }
}
