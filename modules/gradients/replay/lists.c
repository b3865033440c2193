/* Tensor lists and arrays of a replayed graph, as the terms that went into them. */
#include "gradients/replay/replay.h"

/* A list never changes. It is an earlier one with an item set, or else the rows of a tensor, or
 * else has no items yet. An array has only `rows`, and is written in place. */
typedef struct tl_replayed_list {
  int length;
  const struct tl_replayed_list *earlier;
  int index;
  tl_term item;
  tl_term *rows;
  int capacity; /* of an array's rows; 0 for a list */
  bool grows;
} list;

tl_term *tl_emit_rows(tl_emitter *emitter, tl_term tensor, int *count) {
  const tl_fact *fact = tl_term_fact(emitter, tensor);
  tl_dim length = fact->rank > 0 ? tl_dim_resolve(fact->dims[0]) : TL_UNKNOWN;
  if (length > INT32_MAX) tl_emit_refuse(emitter, "the length of a loop must be known");
  *count = emitter->code == TL_OK ? (int)length : 0;
  if (!*count) return tl_emit_alloc(emitter, 0, sizeof(tl_term));
  tl_setting settings[] = {TL_INTEGER_SETTING("num", *count), {0}};
  return tl_emit_named(emitter, "Unpack", 1, &tensor, settings);
}

static tl_term get_item(tl_emitter *emitter, const list *it, int index) {
  while (it->earlier && it->index != index) it = it->earlier;
  if (it->earlier) return it->item;
  bool is_set = it->rows && it->rows[index].handle;
  return is_set ? it->rows[index] : tl_emit_refuse(emitter, "item %d was never set", index);
}

static tl_term stack(tl_emitter *emitter, const list *it) {
  int length = it->length;
  tl_term *items = tl_emit_alloc(emitter, (size_t)length, sizeof *items);
  if (!items) return tl_number(0);
  const list *latest = it;
  for (; it->earlier; it = it->earlier) {
    if (!items[it->index].handle) items[it->index] = it->item;
  }
  for (int i = 0; i < length; i++) {
    if (items[i].handle) continue;
    bool is_zeros = !it->rows && latest->earlier;
    items[i] = is_zeros ? TL_EMIT(emitter, "ZerosLike", latest->item) : get_item(emitter, it, i);
  }
  return tl_first(tl_emit_named(emitter, "Pack", length, items, NULL));
}

/* Item `place` of `indices`. */
static int index_in(tl_emitter *emitter, const list *it, tl_term indices, int place) {
  int64_t item = tl_term_item(emitter, indices, (size_t)place);
  if (item < 0 || item >= it->length) tl_emit_refuse(emitter, "the index is outside the list");
  return (int)item;
}

static tl_term read_item(tl_emitter *emitter, const list *it, tl_term indices, int place) {
  int index = index_in(emitter, it, indices, place);
  return emitter->code == TL_OK ? get_item(emitter, it, index) : tl_number(0);
}

static void lengthen(tl_emitter *emitter, list *array, int64_t length) {
  if (length >= array->capacity) {
    int64_t capacity = TL_MIN(2 * length + 1, INT32_MAX);
    tl_term *rows = tl_emit_alloc(emitter, (size_t)capacity, sizeof *rows);
    if (!rows) return;
    for (int i = 0; i < array->length; i++) rows[i] = array->rows[i];
    array->rows = rows;
    array->capacity = (int)capacity;
  }
  array->length = (int)TL_MAX(array->length, length);
}

static void write_items(tl_emitter *emitter, list *array, tl_term indices, int count,
                        const tl_term *items) {
  for (int i = 0; i < count && emitter->code == TL_OK; i++) {
    if (array->grows) lengthen(emitter, array, tl_term_item(emitter, indices, (size_t)i) + 1);
    int index = index_in(emitter, array, indices, i);
    if (emitter->code == TL_OK) array->rows[index] = items[i];
  }
}

static tl_term gather(tl_emitter *emitter, const list *array, tl_term indices) {
  tl_dim count = tl_fact_size(tl_term_fact(emitter, indices));
  if (count > INT32_MAX) return tl_emit_refuse(emitter, "the length of a loop must be known");
  tl_term *items = tl_emit_alloc(emitter, (size_t)count, sizeof *items);
  if (!items) return tl_number(0);
  for (int i = 0; i < count; i++) items[i] = read_item(emitter, array, indices, i);
  return tl_first(tl_emit_named(emitter, "Pack", (int)count, items, NULL));
}

/* A new list or array, or NULL if the op makes none. */
static list *make_list(tl_emitter *emitter, const tl_node *node, const tl_replayed *inputs) {
  enum { DYNAMIC_SIZE = 1 };
  tl_list_kind kind = tl_list_kind_of(node->operation.def);
  const list *given = inputs[0].list;
  list made = {0};
  if (kind == TL_LIST_RESERVE) {
    made.length = (int)TL_MAX(tl_term_item(emitter, inputs[1].term, 0), 0);
  } else if (kind == TL_LIST_FROM_TENSOR) {
    made.rows = tl_emit_rows(emitter, inputs[0].term, &made.length);
  } else if (kind == TL_LIST_SET && given) {
    made =
        (list){given->length, given, index_in(emitter, given, inputs[1].term, 0), inputs[2].term};
  } else if (kind == TL_ARRAY_NEW) {
    made.grows = node->attrs[DYNAMIC_SIZE].integer;
    lengthen(emitter, &made, TL_MAX(tl_term_item(emitter, inputs[0].term, 0), 0));
  } else {
    return NULL;
  }
  list *kept = tl_emit_alloc(emitter, 1, sizeof *kept);
  if (kept) *kept = made;
  return kept;
}

/* An array's ops pass on a number, the flow, which only orders them. */
static tl_term flow(tl_emitter *emitter) { return tl_emit_as(emitter, tl_number(0), TL_FLOAT32); }

static tl_term use_list(tl_emitter *emitter, tl_list_kind kind, const tl_replayed *inputs) {
  list *it = inputs[0].list;
  if (!it) return tl_emit_refuse(emitter, "it cannot run under a gradient");
  if (kind == TL_LIST_GET || kind == TL_ARRAY_READ)
    return read_item(emitter, it, inputs[1].term, 0);
  if (kind == TL_LIST_STACK) return stack(emitter, it);
  if (kind == TL_ARRAY_GATHER) return gather(emitter, it, inputs[1].term);
  if (kind == TL_LIST_LENGTH || kind == TL_ARRAY_SIZE) {
    return tl_emit_as(emitter, tl_number(it->length), TL_INT32);
  }
  if (!it->capacity) return tl_emit_refuse(emitter, "it takes an array, not a list");
  int count = 1;
  const tl_term *items =
      kind == TL_ARRAY_SCATTER ? tl_emit_rows(emitter, inputs[2].term, &count) : &inputs[2].term;
  write_items(emitter, it, inputs[1].term, count, items);
  return flow(emitter);
}

void tl_replay_list_op(tl_emitter *emitter, const tl_node *node, const tl_replayed *inputs,
                       tl_replayed *outputs) {
  tl_list_kind kind = tl_list_kind_of(node->operation.def);
  outputs[0].list = make_list(emitter, node, inputs);
  if (!outputs[0].list) outputs[0].term = use_list(emitter, kind, inputs);
  if (kind == TL_ARRAY_NEW) outputs[1].term = flow(emitter);
}
