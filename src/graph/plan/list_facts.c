/* What is known of values that branches and loops bring together, and of what lists hold. */
#include <string.h>

#include "graph/control.h"
#include "graph/plan/builder.h"

static tl_code set_contents(tl_builder *builder, tl_value *list, const tl_fact *contents) {
  list->contents = tl_arena_copy(builder->env, &builder->program->arena, contents, sizeof(tl_fact));
  return list->contents ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static tl_code widen_contents(tl_builder *builder, tl_value *list, const tl_fact *other,
                              bool *changed) {
  if (!list->contents) return TL_OK;
  /* A list with no elements yet agrees with any elements. */
  tl_fact mine = *list->contents;
  mine.data = NULL;
  mine.items = NULL;
  tl_fact theirs = other ? *other : (tl_fact){TL_VARIANT, TL_UNKNOWN_RANK};
  bool learns = !mine.dtype && theirs.dtype;
  tl_fact *empty = learns ? &mine : &theirs;
  if (!empty->dtype) {
    tl_dim length = empty->dims[0];
    memcpy(empty, learns ? &theirs : &mine, offsetof(tl_fact, size));
    empty->dims[0] = length;
  }
  if (!tl_fact_widen(&mine, &theirs) && !learns) return TL_OK;
  *changed = true;
  list->contents = NULL;
  return tl_has_rank(&mine) ? set_contents(builder, list, &mine) : TL_OK;
}

tl_code tl_widen(tl_builder *builder, tl_value *value, const tl_value *other, bool *changed) {
  /* A value with no dtype is never computed: an error comes first. */
  if (!other->fact.dtype || !value->fact.dtype) return TL_OK;
  if (value->fact.dtype != other->fact.dtype) {
    return tl_fact_fail(builder->env, NULL, TL_INVALID_ARGUMENT, "one value is both %t and %t",
                        value->fact.dtype, other->fact.dtype);
  }
  *changed |= tl_fact_widen(&value->fact, &other->fact);
  return widen_contents(builder, value, other->contents, changed);
}

/* The list after rows or one element, which is then a row with no leading axis, are written. */
static tl_code note_write(tl_builder *builder, tl_value *after, const tl_fact *before,
                          const tl_fact *written, bool rows, bool grows) {
  int rank = written->rank + !rows;
  if (!before || written->rank < rows || rank > TL_MAX_RANK) return TL_OK;
  tl_fact contents = {written->dtype, rank, {grows ? TL_UNKNOWN : before->dims[0]}};
  memcpy(contents.dims + 1, written->dims + rows, (size_t)(rank - 1) * sizeof(tl_dim));
  TL_TRY(set_contents(builder, after, &contents));
  return widen_contents(builder, after, before, &(bool){false});
}

/* What the rule made of the op's own `element_shape` stands, and the kernel checks both. */
static void note_read(tl_fact *output, const tl_fact *contents, bool stacked, tl_dim count) {
  if (!contents || !contents->dtype) return;
  int rank = contents->rank - !stacked;
  bool fresh = !tl_has_rank(output);
  if (fresh) output->rank = rank;
  for (int axis = 0; output->rank == rank && axis < rank; axis++) {
    if (!fresh && tl_is_constant(output->dims[axis])) continue;
    output->dims[axis] = stacked && !axis ? count : contents->dims[axis + !stacked];
  }
}

tl_code tl_infer_list_step(tl_builder *builder, tl_step *step) {
  tl_list_kind kind = tl_list_kind_of(step->operation.def);
  tl_value **inputs = step->inputs;
  tl_value *result = step->outputs[step->num_outputs - 1];
  const tl_fact *contents = inputs[kind < TL_ARRAY_NEW ? 0 : step->num_inputs - 1]->contents;
  tl_dim length = contents ? contents->dims[0] : TL_UNKNOWN;
  const tl_attr *attrs = step->operation.attrs;
  switch (kind) {
  case TL_LIST_RESERVE:
  case TL_ARRAY_NEW: {
    const tl_fact *size = &inputs[kind == TL_LIST_RESERVE]->fact;
    bool fixed = !size->rank && (kind == TL_LIST_RESERVE || !attrs[1].integer);
    length = fixed && tl_item(size, 0) >= 0 ? tl_item(size, 0) : TL_UNKNOWN;
    return set_contents(builder, result, &(tl_fact){TL_NO_DTYPE, 1, {length}});
  }
  case TL_LIST_FROM_TENSOR:
    if (inputs[0]->fact.rank > 0) result->contents = &inputs[0]->fact;
    return TL_OK;
  case TL_LIST_SET:
  case TL_ARRAY_WRITE:
  case TL_ARRAY_SCATTER:
    return note_write(builder, result, contents, &inputs[2]->fact, kind == TL_ARRAY_SCATTER,
                      kind == TL_LIST_SET && attrs[0].integer);
  case TL_LIST_LENGTH:
  case TL_ARRAY_SIZE:
    if (length > INT32_MAX) return TL_OK;
    result->fact.size = 1;
    result->fact.data = tl_arena_copy(builder->env, &builder->program->arena,
                                      &(int32_t){(int32_t)length}, sizeof(int32_t));
    return result->fact.data ? TL_OK : TL_RESOURCE_EXHAUSTED;
  default:
    if (kind == TL_ARRAY_GATHER) {
      length = inputs[1]->fact.rank == 1 ? inputs[1]->fact.dims[0] : TL_UNKNOWN;
    }
    note_read(&result->fact, contents, kind == TL_LIST_STACK || kind == TL_ARRAY_GATHER, length);
    return TL_OK;
  }
}
