/* Works out a formula as it reads it; ../rule.h describes the notation. Formulas are our own text,
 * so they are taken to be well formed. */
#include <string.h>

#include "gradients/formulas/operators.h"
#include "gradients/tape.h"
#include "ops/attrs.h"

enum { MOST_ARGUMENTS = 10, MOST_SETTINGS = 8 };

typedef struct binding {
  struct binding *next;
  tl_bytes name;
  tl_term value;
} binding;

typedef struct scope {
  tl_derivation *derivation;
  struct scope *caller;
  const char *formula;
  const char *names; /* of the terms */
  const tl_term *terms;
  binding *known; /* the statements that have been worked out */
} scope;

typedef struct reader {
  scope *scope;
  tl_emitter *emitter;
  const char *at;
} reader;

static tl_term read_expression(reader *r);

static bool starts_op(char c) { return (c >= 'A' && c <= 'Z') || c == '_'; }
static bool is_letter(char c) { return starts_op(c) || (c >= 'a' && c <= 'z'); }

static char peek(reader *r) {
  while (*r->at == ' ') r->at++;
  return *r->at;
}

static bool take(reader *r, char sign) {
  bool found = peek(r) == sign;
  r->at += found;
  return found;
}

/* Empty if there is none. */
static tl_bytes read_name(reader *r) {
  bool starts = is_letter(peek(r));
  const char *start = r->at;
  while (starts && (is_letter(*r->at) || tl_is_digit(*r->at))) r->at++;
  return (tl_bytes){start, (size_t)(r->at - start)};
}

/* Reads `name =`, or else nothing. */
static tl_bytes read_label(reader *r) {
  const char *start = r->at;
  tl_bytes name = read_name(r);
  if (name.size && take(r, '=') && *r->at != '=') return name;
  r->at = start;
  return (tl_bytes){start, 0};
}

/* With a NUL after it; empty after a failure. */
static const char *ended(reader *r, tl_bytes name) {
  char *text = tl_emit_alloc(r->emitter, name.size, 1);
  return text ? memcpy(text, name.data, name.size) : "";
}

static tl_term evaluate_at(scope *within, const char *text) {
  reader r = {within, within->derivation->emitter, text};
  return r.emitter->code == TL_OK ? read_expression(&r) : tl_number(0);
}

/* What follows `name =`, or NULL. */
static const char *find_statement(const char *formula, tl_bytes name) {
  reader r = {.at = formula};
  do {
    if (tl_same_bytes(read_label(&r), name)) return r.at;
    while (*r.at && *r.at != ';') r.at++;
  } while (*r.at++);
  return NULL;
}

static bool find_in_scope(scope *it, tl_bytes name, tl_term *value) {
  int index = tl_word_index(it->names, name);
  const binding *known = it->known;
  while (known && !tl_same_bytes(known->name, name)) known = known->next;
  if (index >= 0 || known) {
    *value = known ? known->value : it->terms[index];
    return true;
  }
  const char *statement = find_statement(it->formula, name);
  if (!statement) return false;
  *value = evaluate_at(it, statement);
  binding *added = tl_emit_alloc(it->derivation->emitter, 1, sizeof *added);
  if (added) {
    *added = (binding){it->known, name, *value};
    it->known = added;
  }
  return true;
}

static tl_term look_up(reader *r, tl_bytes name) {
  tl_derivation *derivation = r->scope->derivation;
  if ((*name.data == 'g' || *name.data == 'y') &&
      (name.size == 1 || (name.size == 2 && tl_is_digit(name.data[1])))) {
    int output = name.size == 1 ? 0 : name.data[1] - '0';
    return *name.data == 'y' ? derivation->outputs[output] : tl_output_gradient(derivation, output);
  }
  tl_term value;
  for (scope *it = r->scope; it; it = it->caller) {
    if (find_in_scope(it, name, &value)) return value;
  }
  return tl_emit_refuse(r->emitter, "its rule does not define %s", ended(r, name));
}

static tl_bytes read_quoted(reader *r) {
  const char *start = r->at;
  while (*r->at != '\'') r->at++;
  return (tl_bytes){start, (size_t)(r->at++ - start)};
}

/* Up to and with `closer`. Gives how many there were. */
static int read_terms(reader *r, char closer, tl_term *terms) {
  int count = 0;
  for (; count < MOST_ARGUMENTS && !take(r, closer); take(r, ',')) {
    terms[count++] = read_expression(r);
  }
  return count;
}

static tl_setting read_setting(reader *r, const tl_op_def *def, tl_bytes label) {
  const char *name = ended(r, label);
  if (!take(r, '\'')) {
    return (tl_setting){name, tl_term_as_attribute(r->emitter, def, name, read_expression(r))};
  }
  tl_bytes text = read_quoted(r);
  return (tl_setting){name, {TL_ATTR_STRING, (int)text.size, .text = text.data}};
}

static tl_term read_op(reader *r, tl_bytes name) {
  const tl_derivation *derivation = r->scope->derivation;
  bool is_self = tl_same_bytes(name, tl_bytes_of("Self"));
  const tl_op_def *def = is_self ? derivation->operation->def : tl_emit_find(r->emitter, name);
  /* Any op will do for reading on to the end. */
  if (!def) def = derivation->operation->def;
  const tl_operation *like = is_self ? derivation->operation : NULL;
  tl_term inputs[MOST_ARGUMENTS];
  tl_setting settings[MOST_SETTINGS + 1] = {{0}};
  int count = 0;
  for (tl_setting *setting = settings; !take(r, ')'); take(r, ',')) {
    tl_bytes label = read_label(r);
    if (label.size) {
      *setting++ = read_setting(r, def, label);
    } else if (peek(r) == '@' && !is_letter(r->at[1])) {
      r->at++;
      like = derivation->operation;
    } else {
      inputs[count++] = read_expression(r);
    }
  }
  for (; is_self && count < TL_MIN(derivation->num_inputs, MOST_ARGUMENTS); count++) {
    inputs[count] = derivation->inputs[count];
  }
  if (is_self && derivation->num_inputs > count)
    tl_emit_refuse(r->emitter, "it has too many inputs");
  int output = take(r, '.') ? *r->at++ - '0' : 0;
  const tl_term *outputs = tl_emit_all(r->emitter, def, count, inputs, like, settings);
  return outputs ? outputs[output] : tl_number(0);
}

static tl_term read_call(reader *r, tl_bytes name) {
  if (starts_op(*name.data)) return read_op(r, name);
  if (tl_same_bytes(name, tl_bytes_of("refuse")) && take(r, '\'')) {
    const char *reason = ended(r, read_quoted(r));
    take(r, ')');
    return tl_emit_refuse(r->emitter, "%s", reason);
  }
  tl_term arguments[MOST_ARGUMENTS] = {{0}};
  read_terms(r, ')', arguments);
  tl_builtin *builtin = tl_find_builtin(name);
  if (builtin) return builtin(r->scope->derivation, arguments);
  const tl_rule *function = tl_find_rule(name);
  if (!function) return tl_emit_refuse(r->emitter, "its rule does not define %s", ended(r, name));
  scope inner = {r->scope->derivation, r->scope, function->formula, function->inputs, arguments};
  return evaluate_at(&inner, function->formula);
}

static tl_term read_number(reader *r) {
  uint64_t digits = 0;
  double scale = 1;
  for (bool is_fraction = false; tl_is_digit(*r->at) || *r->at == '.'; r->at++) {
    if (*r->at != '.') digits = 10 * digits + (uint64_t)(*r->at - '0');
    if (is_fraction) scale *= 10;
    is_fraction |= *r->at == '.';
  }
  return tl_number((double)digits / scale);
}

static tl_term read_primary(reader *r) {
  if (tl_is_digit(peek(r))) return read_number(r);
  if (take(r, '(')) {
    tl_term inner = read_expression(r);
    take(r, ')');
    return inner;
  }
  if (take(r, '[')) {
    tl_term items[MOST_ARGUMENTS];
    int count = read_terms(r, ']', items);
    return tl_join_items(r->emitter, count, items);
  }
  if (take(r, '@')) {
    const char *name = ended(r, read_name(r));
    tl_bytes choice = take(r, '.') ? read_name(r) : tl_bytes_of("");
    return tl_attribute_as_term(r->emitter, r->scope->derivation->operation, name, choice);
  }
  tl_bytes name = read_name(r);
  return take(r, '(') ? read_call(r, name) : look_up(r, name);
}

static tl_term read_operand(reader *r) {
  if (take(r, '-')) {
    tl_term term = read_operand(r);
    return term.handle ? TL_EMIT(r->emitter, "Neg", term) : tl_number(-term.number);
  }
  if (take(r, '!')) {
    tl_term term = read_operand(r);
    return term.handle ? TL_EMIT(r->emitter, "LogicalNot", term) : tl_number(term.number == 0);
  }
  tl_term term = read_primary(r);
  while (take(r, '[')) {
    tl_term start = peek(r) == ':' ? tl_number(0) : read_expression(r);
    bool is_range = take(r, ':');
    tl_term end = peek(r) == ']' ? tl_number(INT32_MAX) : read_expression(r);
    take(r, ']');
    term = tl_index_items(r->emitter, term, start, is_range ? &end : NULL);
  }
  return term;
}

static tl_term read_operations(reader *r, int least_precedence) {
  tl_term left = read_operand(r);
  for (;;) {
    const tl_operator *it = peek(r) ? tl_find_operator(r->at) : NULL;
    if (!it || it->precedence < least_precedence) return left;
    r->at += it->sign[1] ? 2 : 1;
    left = tl_apply_operator(r->emitter, it, left, read_operations(r, it->precedence + 1));
  }
}

/* Passes over the branch that a condition does not take. */
static tl_term skip_expression(reader *r) {
  for (int depth = 0, conditions = 0; *r->at && *r->at != ';'; r->at++) {
    char c = *r->at;
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (!depth) conditions += (c == '?') - (c == ':');
    if (depth < 0 || conditions < 0 || (!depth && c == ',')) break;
  }
  return tl_number(0);
}

static tl_term read_expression(reader *r) {
  tl_term condition = read_operations(r, 1);
  if (!take(r, '?')) return condition;
  bool holds = condition.number != 0;
  tl_term first = condition.handle || holds ? read_expression(r) : skip_expression(r);
  take(r, ':');
  tl_term second = condition.handle || !holds ? read_expression(r) : skip_expression(r);
  if (condition.handle) return TL_EMIT(r->emitter, "SelectV2", condition, first, second);
  return holds ? first : second;
}

tl_term tl_evaluate(tl_derivation *derivation, const char *formula, const char *names, int count,
                    const tl_term *terms) {
  scope outermost = {derivation, NULL, formula, names, terms};
  return evaluate_at(&outermost, formula);
}

static void compute_same(void *state, const tl_term *inputs, tl_term *outputs) {
  scope *outermost = state;
  const tl_derivation *it = outermost->derivation;
  outermost->terms = inputs;
  for (int i = 0; i < it->num_outputs; i++) {
    const char name[] = {'s', 'a', 'm', 'e', (char)(i ? '0' + i : 0), 0};
    if (it->output_gradients[i].handle &&
        !find_in_scope(outermost, tl_bytes_of(name), &outputs[i])) {
      tl_emit_refuse(it->emitter, "there is no rule for its output %d", i);
    }
  }
}

static void refuse_input(const tl_derivation *it, int index) {
  tl_bytes name = tl_word_at(it->operation->def->inputs.names, index);
  tl_emit_refuse(it->emitter, "there is no rule for its input '%.*s'", (int)name.size, name.data);
}

void tl_derive_by_formula(tl_derivation *it, const tl_rule *rule) {
  scope outermost = {it, NULL, rule->formula, rule->inputs, it->inputs};
  bool is_composed = find_statement(rule->formula, tl_bytes_of("same"));
  for (int i = 0; i < it->num_inputs; i++) {
    if (!it->wanted[i]) continue;
    tl_bytes input = tl_word_at(rule->inputs, i);
    char *name = tl_emit_alloc(it->emitter, input.size + 1, 1);
    if (!name) return;
    name[0] = 'd';
    memcpy(name + 1, input.data, input.size);
    bool has_rule = input.size && (is_composed || find_in_scope(&outermost, tl_bytes_of(name),
                                                                &it->input_gradients[i]));
    if (!has_rule) refuse_input(it, i);
  }
  if (is_composed) tl_derive_through(it, compute_same, &outermost);
}
