#include "ops/attrs.h"

#include <string.h>

/* Each output costs a header of a hundred bytes before anything is checked against it. */
enum { MOST_OUTPUTS = 1 << 20 };

tl_bytes tl_word_at(const char *words, int index) {
  const char *start = words;
  for (; index > 0 && *start; start++) index -= *start == '|';
  size_t size = 0;
  while (start[size] && start[size] != '|') size++;
  return (tl_bytes){start, size};
}

int tl_word_index(const char *words, tl_bytes word) {
  for (int index = 0;; index++) {
    tl_bytes held = tl_word_at(words, index);
    if (tl_same_bytes(held, word)) return index;
    if (!held.data[held.size]) return -1;
  }
}

size_t tl_attr_bytes(const tl_attr *value) {
  return (size_t)TL_MAX(value->count, 0) * (value->kind >= TL_ATTR_INTS ? sizeof(int64_t) : 1);
}

static void set_default(tl_attr *value, const tl_attr_def *def) {
  value->kind = def->choices ? TL_ATTR_INT : (tl_attr_kind)def->kind;
  if (value->kind < TL_ATTR_FLOAT) {
    value->integer = (int32_t)def->number;
  } else if (value->kind == TL_ATTR_FLOAT) {
    value->real = def->number;
  } else if (value->kind <= TL_ATTR_FUNC) {
    value->text = "";
  } else if (value->kind == TL_ATTR_SHAPE) {
    value->count = TL_UNKNOWN_RANK;
  }
}

void tl_operation_init(tl_operation *operation, const tl_op_def *def, tl_attr *attrs) {
  *operation = (tl_operation){.def = def, .attrs = attrs};
  for (const tl_attr_def *attr = def->attrs; attr && attr->kind; attr++, attrs++) {
    *attrs = (tl_attr){0};
    if (attr->optional) set_default(attrs, attr);
  }
}

static bool is_list(tl_attr_kind kind) {
  return kind == TL_ATTR_STRINGS || kind == TL_ATTR_INTS || kind == TL_ATTR_TYPES ||
         kind == TL_ATTR_FLOATS;
}

static bool is_well_formed(const tl_attr *value) {
  int count = value->count;
  if (value->kind == TL_ATTR_TYPE) return tl_is_dtype_in(value->integer, TL_EVERYTHING);
  if (value->kind == TL_ATTR_SHAPE) return count >= TL_UNKNOWN_RANK && count <= TL_MAX_RANK;
  if (value->kind == TL_ATTR_STRINGS && count > 0) return !value->text[count - 1];
  while (value->kind == TL_ATTR_TYPES && count > 0) {
    if (!tl_is_dtype_in(value->integers[--count], TL_EVERYTHING)) return false;
  }
  return count >= 0;
}

static tl_code convert(tl_env *env, const char *name, tl_attr_kind wanted, tl_attr *value) {
  static const char kinds[] = "|a bool|an integer|a dtype|a float|a string|strings|a function|"
                              "a list of integers|dtypes|a shape|a tensor|a list of floats";
  if (value->kind == TL_ATTR_INT && wanted == TL_ATTR_FLOAT) {
    *value = (tl_attr){wanted, .real = (double)value->integer};
  }
  if (is_list(value->kind) && is_list(wanted) && !value->count) value->kind = wanted;
  if (value->kind != wanted || !is_well_formed(value)) {
    tl_bytes kind = tl_word_at(kinds, (int)wanted);
    return tl_fail(env, TL_INVALID_ARGUMENT, "attribute '%s' must be %.*s", name, (int)kind.size,
                   kind.data);
  }
  if (wanted == TL_ATTR_FLOAT) value->real = (float)value->real;
  if (wanted == TL_ATTR_BOOL) value->integer = value->integer != 0;
  return TL_OK;
}

static tl_code choose(tl_env *env, const tl_attr_def *def, tl_attr *value) {
  tl_bytes given = {value->text, (size_t)value->count};
  *value = (tl_attr){TL_ATTR_INT, .integer = tl_word_index(def->choices, given)};
  if (value->integer >= 0) return TL_OK;
  return tl_fail(env, TL_INVALID_ARGUMENT, "attribute '%s' is '%.*s', not one of %s", def->name,
                 (int)given.size, given.data, def->choices);
}

tl_code tl_operation_set(tl_env *env, tl_arena *arena, tl_operation *operation, int index,
                         tl_attr value) {
  if (index >= TL_FIRST_TYPE_ATTR) {
    index -= TL_FIRST_TYPE_ATTR;
    TL_TRY(convert(env, operation->def->types[index].name, TL_ATTR_TYPE, &value));
    operation->types[index] = (tl_dtype)value.integer;
    return TL_OK;
  }
  const tl_attr_def *def = &operation->def->attrs[index];
  TL_TRY(convert(env, def->name, (tl_attr_kind)def->kind, &value));
  if (def->choices) TL_TRY(choose(env, def, &value));
  if (value.kind >= TL_ATTR_STRING && value.kind != TL_ATTR_TENSOR) {
    value.text = tl_arena_copy(env, arena, value.text, tl_attr_bytes(&value));
    TL_TRY_ALLOC(value.text);
  }
  operation->attrs[index] = value;
  return TL_OK;
}

/* With a list among them, there is one argument more. */
static int count_singles(const tl_arg *args) {
  int count = 0;
  for (; *args; args++) count += !(*args & TL_LIST);
  return count;
}

int tl_list_length(const tl_arg *args, int total) { return total - count_singles(args); }

tl_code tl_operation_check(tl_env *env, const tl_operation *operation, int num_inputs,
                           int *num_outputs) {
  const tl_op_def *def = operation->def;
  int singles = count_singles(def->inputs.args);
  bool is_open = def->inputs.args[singles];
  int least = singles + (is_open ? def->shortest_list : 0);
  if (is_open ? num_inputs < least : num_inputs != least) {
    return tl_fail(env, TL_INVALID_ARGUMENT, "takes %s%d inputs, not %d",
                   is_open ? "at least " : "", least, num_inputs);
  }
  int64_t listed = num_inputs - singles;
  const tl_attr *value = operation->attrs;
  for (const tl_attr_def *attr = def->attrs; attr && attr->kind; attr++, value++) {
    if (value->kind == TL_ATTR_UNSET) {
      return tl_fail(env, TL_INVALID_ARGUMENT, "attribute '%s' is missing", attr->name);
    }
    if (!attr->counts_outputs) continue;
    listed = value->kind == TL_ATTR_INT ? value->integer : value->count;
    if (listed < def->shortest_list || listed > MOST_OUTPUTS) {
      return tl_fail(env, TL_INVALID_ARGUMENT, "attribute '%s' is %" PRId64 ", outside %d to %d",
                     attr->name, listed, def->shortest_list, MOST_OUTPUTS);
    }
  }
  singles = count_singles(def->outputs.args);
  *num_outputs = singles + (def->outputs.args[singles] ? (int)listed : 0);
  return TL_OK;
}
