/* Sequences whose lengths and positions are known while the file is read, as PyTorch's lists of
 * tensors mostly are. */
#include "onnx/model/reader.h"
#include "onnxextras/translators/extras.h"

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

static void give_sequence(tl_onnx_node *node, tl_onnx_value *sequence) {
  if (tl_onnx_failed(node)) return;
  for (int i = 0; i < sequence->num_items; i++) tl_onnx_stored(sequence->items[i])->holders++;
  tl_onnx_result(node, sequence);
}

static tl_onnx_value *sequence_input(tl_onnx_node *node) {
  tl_onnx_value *sequence = tl_onnx_input(node, 0);
  if (!sequence->items) tl_onnx_refuse(node, "its sequence is not known before the model runs");
  return sequence;
}

/* One of `count` places, of which the last is the default. */
static int position_input(tl_onnx_node *node, int input, int count) {
  int64_t position = count - 1;
  if (tl_onnx_has_input(node, input) &&
      tl_onnx_items(node, tl_onnx_input(node, input), 1, &position) != 1) {
    tl_onnx_refuse(node, "its position is not known before the model runs");
  }
  if (position < 0) position += sequence_input(node)->num_items;
  if (position >= 0 && position < count) return (int)position;
  tl_onnx_refuse(node, "its position is outside the sequence");
  return 0;
}

static void construct(tl_onnx_node *node) {
  tl_onnx_value *sequence = new_sequence(node, node->num_inputs);
  for (int i = 0; sequence && i < node->num_inputs; i++)
    sequence->items[i] = tl_onnx_input(node, i);
  give_sequence(node, sequence);
}

static void length(tl_onnx_node *node) {
  tl_onnx_result(node, tl_onnx_index(node, sequence_input(node)->num_items));
}

static void item_at(tl_onnx_node *node) {
  const tl_onnx_value *sequence = sequence_input(node);
  int position = position_input(node, 1, sequence->num_items);
  if (!tl_onnx_failed(node)) tl_onnx_result(node, sequence->items[position]);
}

static void insert(tl_onnx_node *node) {
  const tl_onnx_value *old = sequence_input(node);
  int position = position_input(node, 2, old->num_items + 1);
  tl_onnx_value *sequence = new_sequence(node, old->num_items + 1);
  if (!sequence) return;
  for (int i = 0; i < old->num_items; i++) sequence->items[i + (i >= position)] = old->items[i];
  sequence->items[position] = tl_onnx_input(node, 1);
  give_sequence(node, sequence);
}

static void erase(tl_onnx_node *node) {
  const tl_onnx_value *old = sequence_input(node);
  int position = position_input(node, 1, old->num_items);
  tl_onnx_value *sequence = new_sequence(node, old->num_items - 1);
  for (int i = 0; sequence && i < sequence->num_items; i++)
    sequence->items[i] = old->items[i + (i >= position)];
  give_sequence(node, sequence);
}

static void split(tl_onnx_node *node) {
  tl_onnx_value *x = tl_onnx_input(node, 0);
  tl_onnx_value *sizes = tl_onnx_optional(node, 1);
  int64_t axis = tl_onnx_int(node, "axis", 0);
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
  give_sequence(node, sequence);
}

static void concat(tl_onnx_node *node) {
  const tl_onnx_value *given = sequence_input(node);
  int64_t axis = tl_onnx_int(node, "axis", 0);
  bool stacks = tl_onnx_int(node, "new_axis", 0);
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
