/* Tensor lists of a replayed graph, as the terms that went into them. */
#include "gradients/replay.h"

/* A list never changes. It is an earlier one with an item set, or else the rows of a tensor, or
 * else has no items yet. */
typedef struct tl_replayed_list {
  int length;
  const struct tl_replayed_list *earlier;
  int index;
  tl_term item;
  const tl_term *rows;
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
  return it->rows ? it->rows[index] : tl_emit_refuse(emitter, "item %d was never set", index);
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

static int index_in(tl_emitter *emitter, const list *it, tl_term index) {
  int64_t item = tl_term_item(emitter, index, 0);
  if (item < 0 || item >= it->length) tl_emit_refuse(emitter, "the index is outside the list");
  return (int)item;
}

tl_replayed tl_replay_list_op(tl_emitter *emitter, tl_list_kind kind, const tl_replayed *inputs) {
  const list *given = inputs[0].list;
  list *made = tl_emit_alloc(emitter, 1, sizeof *made);
  if (!made) return (tl_replayed){0};
  if (kind == TL_LIST_RESERVE) {
    made->length = (int)TL_MAX(tl_term_item(emitter, inputs[1].term, 0), 0);
  } else if (kind == TL_LIST_FROM_TENSOR) {
    made->rows = tl_emit_rows(emitter, inputs[0].term, &made->length);
  } else if (given && kind == TL_LIST_SET) {
    *made = (list){given->length, given, index_in(emitter, given, inputs[1].term), inputs[2].term};
  } else if (given && kind == TL_LIST_GET) {
    int index = index_in(emitter, given, inputs[1].term);
    return (tl_replayed){emitter->code == TL_OK ? get_item(emitter, given, index) : tl_number(0)};
  } else if (given && kind == TL_LIST_STACK) {
    return (tl_replayed){stack(emitter, given)};
  } else if (given && kind == TL_LIST_LENGTH) {
    return (tl_replayed){tl_emit_as(emitter, tl_number(given->length), TL_INT32)};
  } else {
    tl_emit_refuse(emitter, "it cannot run under a gradient");
  }
  return (tl_replayed){.list = made};
}
