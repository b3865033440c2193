/* Sequences. One whose length and positions are known while the file is read is only its items, and
 * costs nothing. Any other is a tensor list. */
#include "onnx/model/reader.h"
#include "onnx/translate/functions.h"
#include "onnxextras/translators/extras.h"

/* ---- Lists ---- */

tl_onnx_value *tl_onnx_element_shape(tl_onnx_node *node, const tl_fact *element) {
  if (!tl_has_shape(element)) return tl_onnx_scalar(node, TL_INT32, -1);
  return tl_onnx_cast(node, tl_onnx_vector(node, element->rank, element->dims), TL_INT32);
}

tl_onnx_value *tl_onnx_apply_to_list(tl_onnx_node *node, const char *type, const tl_fact *element,
                                     int count, tl_onnx_value *const *inputs) {
  tl_dtype dtype = element->dtype ? element->dtype : TL_FLOAT32;
  return tl_onnx_apply(node, type, TL_ONNX_WITH(TL_ONNX_TYPE("element_dtype", dtype)), count,
                       inputs);
}

tl_onnx_value *tl_onnx_stack_list(tl_onnx_node *node, tl_onnx_value *list, const tl_fact *element) {
  tl_fact stack = tl_onnx_stacked(node, element, TL_UNKNOWN);
  tl_onnx_value *all = tl_onnx_apply_to_list(
      node, "TensorListStack", element, TL_ONNX_LIST(list, tl_onnx_element_shape(node, element)));
  return tl_onnx_described(node, all, 0, &stack);
}

static tl_fact any_item_of(const tl_onnx_value *list) {
  return list->any_item ? *list->any_item
                        : (tl_fact){.dtype = list->item_dtype, .rank = TL_UNKNOWN_RANK};
}

/* Notes that a new list holds what `earlier` tells of, which may be NULL, and `item`. */
static tl_onnx_value *holding(tl_onnx_node *node, tl_onnx_value *list, const tl_fact *earlier,
                              const tl_fact *item) {
  tl_fact *any = tl_onnx_alloc(node, 1, sizeof *any);
  if (!any) return list;
  tl_copy_shape(any, item);
  if (earlier) tl_fact_widen(any, earlier);
  list->any_item = any;
  list->item_dtype = item->dtype;
  return list;
}

static tl_onnx_value *pushed(tl_onnx_node *node, tl_onnx_value *list, tl_onnx_value *item) {
  return holding(node, tl_onnx_binary(node, "TensorListPushBack", list, item), list->any_item,
                 &item->fact);
}

tl_onnx_value *tl_onnx_as_list(tl_onnx_node *node, tl_onnx_value *sequence) {
  if (!sequence->items) return sequence;
  tl_onnx_value *open = tl_onnx_scalar(node, TL_INT32, -1);
  tl_onnx_value *list = tl_onnx_apply_to_list(
      node, "EmptyTensorList", &(tl_fact){.dtype = sequence->item_dtype}, TL_ONNX_LIST(open, open));
  list->item_dtype = sequence->item_dtype;
  for (int i = 0; i < sequence->num_items; i++) list = pushed(node, list, sequence->items[i]);
  return list;
}

static tl_onnx_value *length_of(tl_onnx_node *node, tl_onnx_value *sequence) {
  if (sequence->items) return tl_onnx_index(node, sequence->num_items);
  return tl_onnx_cast(node, tl_onnx_unary(node, "TensorListLength", sequence), TL_INT64);
}

/* In a loop, later trips may add items of other lengths than those seen so far. */
static tl_onnx_value *list_item(tl_onnx_node *node, tl_onnx_value *list, tl_onnx_value *position) {
  tl_fact item = any_item_of(list);
  for (int axis = 0; axis < item.rank; axis++) item.dims[axis] = TL_UNKNOWN;
  position =
      tl_onnx_cast(node, tl_onnx_from_start(node, position, length_of(node, list)), TL_INT32);
  tl_onnx_value *found =
      tl_onnx_apply_to_list(node, "TensorListGetItem", &item,
                            TL_ONNX_LIST(list, position, tl_onnx_scalar(node, TL_INT32, -1)));
  return tl_onnx_described(node, found, 0, &item);
}

static tl_onnx_value *join_list(tl_onnx_node *node, tl_onnx_value *list, int64_t axis,
                                bool stacks) {
  tl_fact item = any_item_of(list);
  if (stacks) return tl_onnx_move_axis(node, tl_onnx_stack_list(node, list, &item), 0, axis);
  if (axis) axis = tl_onnx_axis_among(node, axis, item.rank);
  if (axis) {
    /* A run fails unless the items have one shape. */
    return tl_onnx_merge_axes(
        node, tl_onnx_move_axis(node, tl_onnx_stack_list(node, list, &item), 0, axis), axis, 2);
  }
  item.dims[0] = TL_UNKNOWN;
  tl_onnx_value *joined = tl_onnx_apply_to_list(
      node, "TensorListConcatV2", &item,
      TL_ONNX_LIST(list, tl_onnx_scalar(node, TL_INT32, -1), tl_onnx_vector(node, 0, NULL)));
  return tl_onnx_described(node, joined, 0, &item);
}

/* ---- The ops ---- */

/* With room for its items. NULL after a failure. */
static tl_onnx_value *new_sequence(tl_onnx_node *node, int64_t count) {
  tl_onnx_value *sequence = tl_onnx_new_value(node);
  tl_onnx_value **items =
      tl_onnx_spend(node, count) ? tl_onnx_alloc(node, count + 1, sizeof(tl_onnx_value *)) : NULL;
  if (!items) return NULL;
  sequence->items = items;
  sequence->num_items = (int)count;
  return sequence;
}

static void give_sequence(tl_onnx_node *node, tl_onnx_value *sequence, tl_dtype dtype) {
  if (tl_onnx_failed(node)) return;
  for (int i = 0; i < sequence->num_items; i++) tl_onnx_stored(sequence->items[i])->holders++;
  sequence->item_dtype = dtype;
  tl_onnx_result(node, sequence);
}

/* One of `count` places in input 0, of which the last is the default; or -1 if it is not known. */
static int known_position(tl_onnx_node *node, int input, int count) {
  const tl_onnx_value *sequence = tl_onnx_input(node, 0);
  int64_t position = count - 1;
  if (!sequence->items) return -1;
  if (tl_onnx_has_input(node, input) &&
      tl_onnx_items(node, tl_onnx_input(node, input), 1, &position) != 1)
    return -1;
  if (position < 0) position += sequence->num_items;
  if (position >= 0 && position < count) return (int)position;
  tl_onnx_refuse(node, "its position is outside the sequence");
  return -1;
}

static void construct(tl_onnx_node *node) {
  tl_onnx_value *sequence = new_sequence(node, node->num_inputs);
  for (int i = 0; sequence && i < node->num_inputs; i++)
    sequence->items[i] = tl_onnx_input(node, i);
  give_sequence(node, sequence,
                node->num_inputs ? tl_onnx_input(node, 0)->fact.dtype
                                 : tl_onnx_dtype(node, "dtype", TL_FLOAT32));
}

static void length(tl_onnx_node *node) {
  tl_onnx_result(node, length_of(node, tl_onnx_input(node, 0)));
}

static void item_at(tl_onnx_node *node) {
  tl_onnx_value *sequence = tl_onnx_input(node, 0);
  int position = known_position(node, 1, sequence->num_items);
  tl_onnx_result(node, position >= 0 ? sequence->items[position]
                                     : list_item(node, tl_onnx_as_list(node, sequence),
                                                 tl_onnx_input(node, 1)));
}

static void insert(tl_onnx_node *node) {
  tl_onnx_value *old = tl_onnx_input(node, 0);
  tl_onnx_value *item = tl_onnx_input(node, 1);
  int position = known_position(node, 2, old->num_items + 1);
  if (position < 0) {
    if (tl_onnx_has_input(node, 2))
      tl_onnx_refuse(node, "its position is not known before the model runs");
    tl_onnx_result(node, pushed(node, old, item));
    return;
  }
  tl_onnx_value *sequence = new_sequence(node, old->num_items + 1);
  if (!sequence) return;
  for (int i = 0; i < old->num_items; i++) sequence->items[i + (i >= position)] = old->items[i];
  sequence->items[position] = item;
  give_sequence(node, sequence, item->fact.dtype);
}

static void erase(tl_onnx_node *node) {
  const tl_onnx_value *old = tl_onnx_input(node, 0);
  int position = known_position(node, 1, old->num_items);
  if (position < 0) tl_onnx_refuse(node, "its position is not known before the model runs");
  tl_onnx_value *sequence = new_sequence(node, old->num_items - 1);
  for (int i = 0; sequence && i < sequence->num_items; i++)
    sequence->items[i] = old->items[i + (i >= position)];
  give_sequence(node, sequence, old->item_dtype);
}

static tl_onnx_value *list_of_slices(tl_onnx_node *node, tl_onnx_value *x, int64_t axis) {
  int place = tl_onnx_axis(node, x, axis);
  x = tl_onnx_move_axis(node, x, place, 0);
  if (tl_onnx_int(node, "keepdims", 1)) x = tl_onnx_unsqueeze(node, x, place + 1);
  tl_fact row = x->fact;
  if (row.rank > 0) tl_set_row_shape(&row, &x->fact);
  return holding(
      node, tl_onnx_binary(node, "TensorListFromTensor", x, tl_onnx_scalar(node, TL_INT32, -1)),
      NULL, &row);
}

static void split(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *sizes = tl_onnx_optional(node, 1);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  if (!sizes && !tl_is_constant(x->fact.dims[tl_onnx_axis(node, x, axis)])) {
    tl_onnx_result(node, list_of_slices(node, x, axis));
    return;
  }
  int64_t each = 1;
  bool is_listed = sizes && sizes->fact.rank == 1;
  if (sizes && !is_listed && (tl_onnx_items(node, sizes, 1, &each) != 1 || each < 1)) {
    tl_onnx_refuse(node, "the size of its parts is not known before the model runs");
    return;
  }
  int64_t count = is_listed ? tl_onnx_known_length(node, sizes, 0)
                            : (tl_onnx_known_length(node, x, axis) + each - 1) / each;
  tl_onnx_value *sequence = new_sequence(node, count);
  tl_onnx_value *begin = tl_onnx_index(node, 0);
  for (int i = 0; i < count && sequence && !tl_onnx_failed(node); i++) {
    tl_onnx_value *size = is_listed ? tl_onnx_cast(node, tl_onnx_pick(node, sizes, 0, i), TL_INT64)
                                    : tl_onnx_index(node, each);
    tl_onnx_value *end = tl_onnx_add(node, begin, size);
    bool keeps_axis = sizes || tl_onnx_int(node, "keepdims", 1);
    sequence->items[i] = keeps_axis ? tl_onnx_slice_by(node, x, axis, begin, end, NULL)
                                    : tl_onnx_pick(node, x, axis, i);
    begin = end;
  }
  give_sequence(node, sequence, x->fact.dtype);
}

static void concat(tl_onnx_node *node) {
  tl_onnx_value *given = tl_onnx_input(node, 0);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  bool stacks = tl_onnx_int(node, "new_axis", 0);
  if (!given->items) {
    tl_onnx_result(node, join_list(node, given, axis, stacks));
    return;
  }
  if (!given->num_items) tl_onnx_refuse(node, "its sequence is empty");
  tl_onnx_value *parts = new_sequence(node, given->num_items);
  if (!parts) return;
  for (int i = 0; i < parts->num_items; i++) {
    parts->items[i] = stacks ? tl_onnx_unsqueeze(node, given->items[i], axis) : given->items[i];
  }
  tl_onnx_result(node, tl_onnx_concat(node, parts->num_items, parts->items, axis));
}

const tl_onnx_op tl_onnx_sequence_ops[] = {
    {"SequenceEmpty", construct}, {"SequenceConstruct", construct}, {"SequenceLength", length},
    {"SequenceAt", item_at},      {"SequenceInsert", insert},       {"SequenceErase", erase},
    {"SplitToSequence", split},   {"ConcatFromSequence", concat},   {0},
};
