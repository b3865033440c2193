#include "gradients/formulas/operators.h"

#include "ops/lookup.h"

/* A sign comes before any that it starts with. */
static const tl_operator operators[] = {
    {"|", 1, "LogicalOr"},  {"&", 2, "LogicalAnd"},    {"==", 3, "Equal"}, {"!=", 3, "NotEqual"},
    {"<=", 3, "LessEqual"}, {">=", 3, "GreaterEqual"}, {"<", 3, "Less"},   {">", 3, "Greater"},
    {"+", 4, "AddV2"},      {"-", 4, "Sub"},           {"*", 5, "Mul"},    {"//", 5, "FloorDiv"},
    {"/", 5, "RealDiv"},    {"%", 5, "FloorMod"},
};

const tl_operator *tl_find_operator(const char *text) {
  for (const tl_operator *it = operators; it < operators + TL_COUNT_OF(operators); it++) {
    if (text[0] == it->sign[0] && (!it->sign[1] || text[1] == it->sign[1])) return it;
  }
  return NULL;
}

static double calculate(const char *sign, double a, double b) {
  switch (sign[0]) {
  case '|': return a != 0 || b != 0;
  case '&': return a != 0 && b != 0;
  case '=': return a == b;
  case '!': return a != b;
  case '<': return sign[1] ? a <= b : a < b;
  case '>': return sign[1] ? a >= b : a > b;
  case '+': return a + b;
  case '-': return a - b;
  case '*': return a * b;
  case '/': return sign[1] ? __builtin_floor(a / b) : a / b;
  default: return a - b * __builtin_floor(a / b);
  }
}

tl_term tl_apply_operator(tl_emitter *emitter, const tl_operator *it, tl_term a, tl_term b) {
  if (!a.handle && !b.handle) return tl_number(calculate(it->sign, a.number, b.number));
  return TL_EMIT(emitter, it->op, a, b);
}

tl_term tl_join_items(tl_emitter *emitter, int count, const tl_term *items) {
  int64_t *numbers = tl_emit_alloc(emitter, (size_t)count, sizeof *numbers);
  tl_term *parts = tl_emit_alloc(emitter, (size_t)count + 1, sizeof *parts);
  if (!parts) return tl_number(0);
  bool plain = true;
  for (int i = 0; i < count; i++) {
    numbers[i] = (int64_t)items[i].number;
    plain &= !items[i].handle;
  }
  if (plain) return tl_emit_integers(emitter, count, numbers);
  for (int i = 0; i < count; i++) {
    parts[i] = items[i].handle ? items[i] : tl_emit_integers(emitter, 1, &numbers[i]);
    if (tl_term_fact(emitter, parts[i])->rank == 1) continue;
    parts[i] = TL_EMIT(emitter, "Reshape", parts[i], tl_emit_integers(emitter, 1, &(int64_t){-1}));
  }
  return count == 1 ? parts[0]
                    : tl_first(tl_emit_named(emitter, "ConcatV2", count + 1, parts, NULL));
}

tl_term tl_index_items(tl_emitter *emitter, tl_term items, tl_term start, const tl_term *end) {
  tl_term begin = tl_join_items(emitter, 1, &start);
  tl_term inputs[] = {items, begin, end ? tl_join_items(emitter, 1, end) : begin,
                      tl_emit_integers(emitter, 1, &(int64_t){1})};
  tl_setting settings[] = {TL_INTEGER_SETTING("shrink_axis_mask", !end), {0}};
  return tl_first(tl_emit_named(emitter, "StridedSlice", 4, inputs, settings));
}

tl_attr tl_term_as_attribute(tl_emitter *emitter, const tl_op_def *def, const char *name,
                             tl_term term) {
  int index = tl_attr_index(def, name);
  const tl_fact *fact = tl_term_fact(emitter, term);
  bool is_type = index < 0 || index >= TL_FIRST_TYPE_ATTR;
  tl_attr_kind kind = is_type ? TL_ATTR_TYPE : (tl_attr_kind)def->attrs[index].kind;
  if (kind == TL_ATTR_TYPE) return (tl_attr){kind, .integer = fact->dtype};
  if (kind == TL_ATTR_FLOAT) return (tl_attr){kind, .real = term.number};
  if (kind != TL_ATTR_INTS) return (tl_attr){kind, .integer = tl_term_item(emitter, term, 0)};
  size_t count = tl_has_shape(fact) ? (size_t)tl_fact_size(fact) : 1;
  int64_t *items = tl_emit_alloc(emitter, count, sizeof *items);
  for (size_t i = 0; items && i < count; i++) items[i] = tl_term_item(emitter, term, i);
  return (tl_attr){kind, (int)count, .integers = items};
}

static bool holds_word(const tl_attr *words, tl_bytes word) {
  for (size_t at = 0; at < (size_t)words->count; at += tl_bytes_of(words->text + at).size + 1) {
    if (tl_same_bytes(tl_bytes_of(words->text + at), word)) return true;
  }
  return false;
}

tl_term tl_attribute_as_term(tl_emitter *emitter, const tl_operation *operation, const char *name,
                             tl_bytes choice) {
  int index = tl_attr_index(operation->def, name);
  if (index < 0) return tl_number(0);
  const tl_attr *value = &operation->attrs[index];
  if (value->kind == TL_ATTR_STRINGS) return tl_number(holds_word(value, choice));
  if (choice.size) {
    return tl_number(tl_word_index(operation->def->attrs[index].choices, choice) == value->integer);
  }
  if (value->kind == TL_ATTR_INTS) return tl_emit_integers(emitter, value->count, value->integers);
  return tl_number(value->kind == TL_ATTR_FLOAT ? value->real : (double)value->integer);
}
