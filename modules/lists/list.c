#include "lists/list.h"

#include <string.h>

#include "graphs/graph/control.h"
#include "graphs/graph/facts.h"
#include "kernels/fill.h"
#include "ops/eval.h"
#include "tensor/box.h"

tl_code tl_list_declared(const tl_call *call, int input, tl_fact *element) {
  const tl_fact *given = call->in[input];
  *element = (tl_fact){.dtype = call->types[0], .rank = TL_UNKNOWN_RANK};
  /* A scalar, -1, stands for an unknown rank. */
  if (given->rank > 0) TL_TRY(tl_read_vector(call, given, &element->rank, element->dims));
  for (int axis = 0; axis < element->rank; axis++) {
    if (element->dims[axis] < 0) element->dims[axis] = TL_UNKNOWN;
  }
  return TL_OK;
}

tl_code tl_list_shape_output(const tl_call *call, const tl_fact *element, bool stacked) {
  TL_TRY(tl_set_rank(call, call->out[0], element->rank + stacked));
  for (int axis = 0; axis < element->rank; axis++) {
    TL_TRY(tl_set_dim(call, call->out[0], axis + stacked, element->dims[axis]));
  }
  return TL_OK;
}

static void finish_list(tl_env *env, tl_box *box) {
  tl_list *list = (tl_list *)box->payload;
  for (size_t i = 0; i < list->num_elements; i++) tl_tensor_release(env, list->elements[i].block);
  tl_tensor_release(env, list->spare.block);
  tl_free(env, list->elements);
}

static tl_box **box_of(const tl_tensor *holder) { return holder->data; }

tl_code tl_list_create(tl_env *env, tl_tensor *holder, const tl_fact *element, tl_list **list) {
  tl_box *box = tl_box_create(env, sizeof **list);
  TL_TRY_ALLOC(box);
  box->finish = finish_list;
  *box_of(holder) = box;
  *list = (tl_list *)box->payload;
  **list = (tl_list){.element = *element};
  return TL_OK;
}

tl_code tl_list_open(const tl_call *call, const tl_tensor *holder, tl_list **list) {
  if (!holder->size || !*box_of(holder)) return tl_reject(call, "input 0 holds no list");
  *list = (tl_list *)(*box_of(holder))->payload;
  tl_dtype dtype = (*list)->element.dtype;
  if (!call->types[0] || call->types[0] == dtype) return TL_OK;
  return tl_reject(call, "the list holds %s, not %s", tl_dtype_name(dtype),
                   tl_dtype_name(call->types[0]));
}

static tl_code extend(tl_env *env, tl_list *list, size_t count) {
  TL_TRY(tl_reserve(env, &list->elements, &list->capacity, count, sizeof(tl_element)));
  while (list->num_elements < count) list->elements[list->num_elements++].block = NULL;
  return TL_OK;
}

tl_code tl_list_unshare(tl_env *env, tl_tensor *holder, tl_tensor **owned, tl_list **list) {
  if (tl_tensor_is_unique(holder) && (*box_of(holder))->references == 1 && !holder->rank) {
    *owned = tl_tensor_retain(holder);
    return TL_OK;
  }
  const tl_list *source = *list;
  *owned = tl_tensor_create(env, TL_VARIANT, 0, NULL);
  TL_TRY_ALLOC(*owned);
  TL_TRY(tl_list_create(env, *owned, &source->element, list));
  tl_boxes_retain(box_of(*owned), 1);
  (*list)->length = source->length;
  TL_TRY(extend(env, *list, source->num_elements));
  for (size_t i = 0; i < source->num_elements; i++) {
    (*list)->elements[i] = source->elements[i];
    if (source->elements[i].block) tl_tensor_retain(source->elements[i].block);
  }
  return TL_OK;
}

static tl_code check_index(const tl_call *call, const tl_list *list, int32_t index, bool grows) {
  if (index >= 0 && (grows || (size_t)index < list->length)) return TL_OK;
  return tl_reject(call, "index %d is outside a list of %zu elements", index, list->length);
}

static tl_code agree(const tl_call *call, tl_fact *shape, int rank, const tl_dim *dims) {
  if (tl_set_shape(call, shape, rank, dims) == TL_OK) return TL_OK;
  return tl_fail_within(call->env, "the elements' shapes disagree");
}

static tl_code agree_with_rows(const tl_call *call, tl_fact *shape, const tl_tensor *block) {
  return agree(call, shape, block->rank - 1, block->dims + 1);
}

tl_code tl_list_share(const tl_call *call, tl_list *list, int32_t index, tl_tensor *block,
                      size_t row) {
  TL_TRY(check_index(call, list, index, list->grows));
  if (!row) {
    tl_fact declared = list->element;
    TL_TRY(agree_with_rows(call, &declared, block));
  }
  TL_TRY(extend(call->env, list, (size_t)index + 1));
  list->length = TL_MAX(list->length, list->num_elements);
  tl_element *element = &list->elements[index];
  bool is_array = tl_list_kind_of(call->def) >= TL_ARRAY_NEW;
  if (element->block && is_array) {
    return tl_reject(call, "element %d was already written", index);
  }
  tl_tensor_retain(block);
  tl_tensor_release(call->env, element->block);
  *element = (tl_element){block, row};
  return TL_OK;
}

static bool is_row_of(const tl_tensor *block, const tl_tensor *item) {
  if (!block) return false;
  tl_fact row;
  tl_set_row_shape(&row, block);
  return tl_same_shape(&row, item);
}

/* A block has twice the rows of the one before, but no more than the list can still use. */
static tl_code make_spare_row(const tl_call *call, tl_list *list, const tl_tensor *item) {
  tl_element *spare = &list->spare;
  bool fits = is_row_of(spare->block, item);
  if (fits && (tl_dim)spare->row < spare->block->dims[0]) return TL_OK;
  tl_dim dims[TL_MAX_RANK + 1] = {1};
  size_t wanted = list->grows ? list->length : list->length - list->num_elements;
  if (fits) dims[0] = (tl_dim)TL_MIN((uint64_t)spare->row * 2, wanted ? wanted : list->length);
  memcpy(dims + 1, item->dims, (size_t)item->rank * sizeof *dims);
  tl_tensor *block = tl_tensor_create(call->env, item->dtype, item->rank + 1, dims);
  if (!block) return call->env->code;
  tl_tensor_release(call->env, spare->block);
  *spare = (tl_element){block, 0};
  return TL_OK;
}

tl_code tl_list_write(const tl_call *call, tl_list *list, int32_t index, const tl_tensor *item) {
  TL_TRY(make_spare_row(call, list, item));
  tl_element *spare = &list->spare;
  TL_TRY(tl_list_share(call, list, index, spare->block, spare->row));
  size_t bytes = tl_tensor_bytes(item);
  tl_copy((char *)spare->block->data + spare->row++ * bytes, item->data, bytes);
  if (item->dtype == TL_STRING) tl_boxes_retain(item->data, item->size);
  return TL_OK;
}

static tl_element element_at(const tl_list *list, const int32_t *indices, size_t i) {
  size_t index = indices ? (size_t)indices[i] : i;
  return index < list->num_elements ? list->elements[index] : (tl_element){0};
}

static tl_code settle_shape(const tl_call *call, const tl_list *list, tl_fact *shape, size_t count,
                            const int32_t *indices) {
  TL_TRY(agree(call, shape, list->element.rank, list->element.dims));
  const tl_tensor *checked = NULL;
  for (size_t i = 0; i < (indices ? count : list->num_elements); i++) {
    if (indices) TL_TRY(check_index(call, list, indices[i], false));
    const tl_tensor *block = element_at(list, indices, i).block;
    if (!block || block == checked) continue;
    TL_TRY(agree_with_rows(call, shape, block));
    checked = block;
  }
  if (tl_has_shape(shape)) return TL_OK;
  if (list->spare.block) return agree_with_rows(call, shape, list->spare.block);
  return tl_reject(call, "nothing was written, and the element shape %s is incomplete",
                   tl_shape_phrase(shape).text);
}

tl_code tl_list_read(tl_call *call, const tl_list *list, tl_fact *shape, size_t count,
                     const int32_t *indices, bool stacked) {
  TL_TRY(settle_shape(call, list, shape, count, indices));
  tl_dim dims[TL_MAX_RANK + 1] = {(tl_dim)count};
  memcpy(dims + stacked, shape->dims, (size_t)shape->rank * sizeof *dims);
  int rank = shape->rank + stacked;
  TL_TRY(call->out[0] ? agree(call, call->out[0], rank, dims)
                      : tl_create_output(call, 0, list->element.dtype, rank, dims));
  tl_tensor *output = call->out[0];
  size_t bytes = count ? tl_tensor_bytes(output) / count : 0;
  for (size_t i = 0; bytes && i < count; i++) {
    tl_element element = element_at(list, indices, i);
    char *target = (char *)output->data + i * bytes;
    if (element.block) {
      tl_copy(target, (char *)element.block->data + element.row * bytes, bytes);
    } else {
      memset(target, 0, bytes);
    }
  }
  return TL_OK;
}
