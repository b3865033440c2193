/* A node of the file: reading it, finding its translator, and what is left if that refuses it. */
#include <string.h>

#include "base/scratch.h"
#include "onnx/model/reader.h"
#include "onnx/model/schema.h"
#include "onnx/translators/translators.h"

/* Before it, broadcasting and several other things meant something else. */
enum { OLDEST_OPSET = 7 };

/* ---- Failures ---- */

bool tl_onnx_failed(const tl_onnx_node *node) { return node->reader->failure != TL_OK; }

bool tl_onnx_check(tl_onnx_node *node, tl_code code) {
  if (code != TL_OK && !tl_onnx_failed(node)) {
    node->reader->failure = code == TL_RESOURCE_EXHAUSTED ? code : TL_UNIMPLEMENTED;
  }
  return !tl_onnx_failed(node);
}

bool tl_onnx_got(tl_onnx_node *node, const void *pointer) {
  return tl_onnx_check(node, pointer ? TL_OK : node->reader->env->code);
}

TL_PRINTF(3) static void fail(tl_onnx_node *node, tl_code code, const char *format, ...);

static void fail_with(tl_onnx_node *node, tl_code code, const char *format, va_list arguments) {
  if (tl_onnx_failed(node)) return;
  tl_env *env = node->reader->env;
  tl_text text = tl_text_over(env->message, TL_MESSAGE_CAPACITY);
  tl_text_vformat(&text, format, arguments);
  node->reader->failure = env->code = code;
}

static void fail(tl_onnx_node *node, tl_code code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with(node, code, format, arguments);
  va_end(arguments);
}

void tl_onnx_refuse(tl_onnx_node *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with(node, TL_UNIMPLEMENTED, format, arguments);
  va_end(arguments);
}

void tl_onnx_reject(tl_onnx_node *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fail_with(node, TL_INVALID_ARGUMENT, format, arguments);
  va_end(arguments);
}

void tl_onnx_leave_to_extras(tl_onnx_node *node) {
  fail(node, TL_FAILED_PRECONDITION, "%s needs the module onnxextras", node->type);
}

bool tl_onnx_spend(tl_onnx_node *node, int64_t work) {
  node->reader->work_left -= work;
  if (node->reader->work_left < 0) {
    fail(node, TL_RESOURCE_EXHAUSTED, "the model grows too large when it is translated");
  }
  return !tl_onnx_failed(node);
}

void *tl_onnx_alloc(tl_onnx_node *node, int64_t count, size_t item_size) {
  if (tl_onnx_failed(node)) return NULL;
  tl_onnx_reader *reader = node->reader;
  void *room = tl_arena_alloc(reader->env, &reader->inference->arena, (uint64_t)count * item_size);
  tl_onnx_got(node, room);
  return room;
}

/* ---- Inputs and outputs ---- */

bool tl_onnx_has_input(const tl_onnx_node *node, int index) {
  return index < node->num_inputs && node->inputs[index] && !node->inputs[index]->left_out;
}

tl_onnx_value *tl_onnx_optional(tl_onnx_node *node, int index) {
  return tl_onnx_has_input(node, index) ? tl_onnx_input(node, index) : NULL;
}

tl_onnx_value *tl_onnx_input(tl_onnx_node *node, int index) {
  if (tl_onnx_has_input(node, index)) return tl_onnx_value_of(node, node->inputs[index]);
  tl_onnx_refuse(node, "input %d is missing", index);
  return tl_onnx_new_value(node);
}

tl_onnx_value **tl_onnx_inputs(tl_onnx_node *node, int first) {
  tl_onnx_input(node, first);
  tl_onnx_value **values = tl_onnx_alloc(node, node->num_inputs - first, sizeof(tl_onnx_value *));
  for (int i = first; values && i < node->num_inputs; i++)
    values[i - first] = tl_onnx_input(node, i);
  return values;
}

bool tl_onnx_has_output(const tl_onnx_node *node, int index) {
  return index < node->num_outputs && node->outputs[index];
}

/* Where inference cannot tell a rank, as after an If, the file may. */
static tl_onnx_value *with_declared_rank(tl_onnx_node *node, tl_onnx_value *value,
                                         tl_span declared) {
  tl_decoder *decoder = &node->reader->decoder;
  if (tl_has_rank(&value->fact) || !value->fact.dtype) return value;
  tl_span shape =
      tl_decode_last(decoder, tl_decode_last(decoder, declared, TYPE_TENSOR), TYPE_SHAPE);
  int rank = tl_onnx_count_fields(node, shape, SHAPE_DIM);
  /* Some writers give what they do not know the shape of a scalar. */
  return rank && rank <= TL_MAX_RANK ? tl_onnx_ranked(node, value, rank) : value;
}

void tl_onnx_output(tl_onnx_node *node, int index, tl_onnx_value *value) {
  if (!tl_onnx_has_output(node, index) || tl_onnx_failed(node)) return;
  tl_onnx_name *name = node->outputs[index];
  tl_onnx_bind(name, with_declared_rank(node, tl_onnx_widened(node, value), name->declared));
}

void tl_onnx_result(tl_onnx_node *node, tl_onnx_value *value) { tl_onnx_output(node, 0, value); }

/* ---- Reading ---- */

static tl_onnx_name **read_names(tl_onnx_node *node, tl_span message, uint32_t tag, int *count) {
  int listed = tl_onnx_count_fields(node, message, tag);
  tl_onnx_name **names = tl_onnx_alloc(node, listed, sizeof(tl_onnx_name *));
  tl_span field;
  while (names && *count < listed &&
         tl_decode_next(&node->reader->decoder, &message, tag, &field)) {
    const char *text = tl_onnx_text_at(node, field);
    names[(*count)++] =
        (tag == NODE_INPUT ? tl_onnx_find_name : tl_onnx_own_name)(node, node->names, text);
  }
  return names;
}

static void connect(tl_onnx_node *node) {
  for (int i = 0; i < node->num_inputs; i++) {
    tl_onnx_name *name = node->inputs[i];
    if (!name || name->owner != node->names) continue;
    name->uses++;
    name->reader = node;
  }
  for (int i = 0; i < node->num_outputs; i++) {
    tl_onnx_name *name = node->outputs[i];
    if (!name) continue;
    if (name->producer || name->value || name->constant) {
      tl_onnx_reject(node, "the model gives '%s' a value twice", name->text);
    }
    name->producer = node;
    if (!*node->name) node->name = name->text;
  }
}

tl_onnx_node *tl_onnx_read_node(tl_onnx_node *parent, tl_onnx_names *names, tl_span message) {
  tl_onnx_node *node =
      tl_onnx_spend_on(parent, message) ? tl_onnx_alloc(parent, 1, sizeof *node) : NULL;
  if (!node) return NULL;
  node->reader = parent->reader;
  node->names = names;
  node->opset = names->opset;
  node->name = tl_onnx_text_field(node, message, NODE_NAME);
  node->overload = tl_onnx_text_field(node, message, NODE_OVERLOAD);
  const char *domain = tl_onnx_text_field(node, message, NODE_DOMAIN);
  node->type = tl_onnx_qualified(node, domain, tl_onnx_text_field(node, message, NODE_OP_TYPE));
  node->inputs = read_names(node, message, NODE_INPUT, &node->num_inputs);
  node->outputs = read_names(node, message, NODE_OUTPUT, &node->num_outputs);
  tl_onnx_read_attributes(node, message);
  if (!tl_onnx_failed(node)) connect(node);
  if (tl_onnx_failed(node)) return NULL;

  if (tl_onnx_function_called(node)) return node;
  const tl_onnx_op *const *extras = node->reader->extras;
  node->op = tl_onnx_find_op(extras, node->type);
  if (!node->op) node->op = tl_onnx_find_op(tl_onnx_common_ops, node->type);
  if (!node->op && !extras) tl_onnx_leave_to_extras(node);
  if (!strcmp(node->type, "Constant") && tl_onnx_has_output(node, 0)) {
    /* It is read when it is needed, as an initializer is. */
    node->outputs[0]->constant = tl_onnx_attribute_message(node, "value", ATTRIBUTE_TENSOR);
    node->begun = node->outputs[0]->constant;
  }
  return node;
}

/* ---- Translating ---- */

/* An input that follows from a node that cannot run; one with a culprit, if there is any. */
static tl_onnx_value *failing_input(const tl_onnx_node *node) {
  tl_onnx_value *found = NULL;
  for (int i = 0; i < node->num_inputs; i++) {
    tl_onnx_value *value = node->inputs[i] ? node->inputs[i]->value : NULL;
    if (value && value->fails && (!found || value->culprit)) found = value;
  }
  return found;
}

/* A node that cannot run, and reads the same inputs, so that all such can be listed at once. One
 * that may only have failed for want of what a culprit would have said goes under that one's type.
 */
static tl_node *add_refused(tl_onnx_node *node, const tl_node *culprit, const char *missing) {
  tl_graph *graph = node->reader->scope->graph;
  const char *type = missing ? missing : culprit ? culprit->type : node->type;
  const char *name = tl_onnx_new_name(node, NULL);
  const char *problem = culprit                ? culprit->problem
                        : node->op && !missing ? graph->env->message
                                               : NULL;
  tl_node *refused = tl_graph_add_unsupported(graph, name, type, problem);
  if (!tl_onnx_got(node, refused)) return NULL;
  refused->source_type = missing && node->op ? node->op->name
                         : culprit           ? culprit->source_type
                                             : NULL;
  for (int i = 0; i < node->num_inputs; i++) {
    tl_onnx_value *value = node->inputs[i] ? node->inputs[i]->value : NULL;
    if (!value || value->dropped || value->items || tl_onnx_is_constant(value)) continue;
    tl_edge edge = tl_onnx_edge(node, tl_onnx_stored(value));
    if (!tl_onnx_failed(node)) tl_onnx_check(node, tl_graph_add_input(graph, refused, edge));
  }
  return refused;
}

static void set_aside(tl_onnx_node *node) {
  tl_onnx_reader *reader = node->reader;
  const char *missing = reader->missing;
  reader->missing = NULL;
  reader->failure = TL_OK;
  tl_onnx_value *cause = node->op && !missing ? failing_input(node) : NULL;
  /* A run that gets this far has failed already, with the error of an op's own rule. */
  bool unreachable = cause && !cause->culprit;
  tl_node *refused = unreachable ? NULL : add_refused(node, cause ? cause->culprit : NULL, missing);
  tl_onnx_value *outputs =
      unreachable ? NULL : tl_onnx_outputs_of(node, refused, node->num_outputs);
  for (int i = 0; i < node->num_outputs && !tl_onnx_failed(node); i++) {
    tl_onnx_value *output = unreachable ? cause : tl_onnx_nth(node, outputs, i);
    output->fails = true;
    output->culprit = refused;
    if (node->outputs[i]) tl_onnx_bind(node->outputs[i], output);
  }
}

/* The functions of single elements have always meant what they mean now. */
static bool is_too_old(const tl_onnx_node *node) {
  bool is_function = node->op->translate == tl_onnx_translate_directly && node->num_inputs == 1;
  return node->opset < OLDEST_OPSET && !is_function && !strchr(node->type, '.');
}

static void run_translator(tl_onnx_node *node) {
  tl_span function = tl_onnx_function_called(node);
  if (function) {
    tl_onnx_inline(node, function);
  } else if (node->op && is_too_old(node)) {
    tl_onnx_refuse(node, "its opset is %d: convert the model to %d or later", node->opset,
                   OLDEST_OPSET);
  } else if (node->op) {
    node->op->translate(node);
  } else {
    tl_onnx_refuse(node, "it is unknown");
  }
  for (int i = 0; i < node->num_outputs; i++) {
    const tl_onnx_name *name = node->outputs[i];
    if (name && !name->value && name->uses) tl_onnx_refuse(node, "it does not give output %d", i);
  }
}

void tl_onnx_translate(tl_onnx_node *node) {
  tl_onnx_reader *reader = node->reader;
  if (node->begun || tl_onnx_failed(node)) return;
  node->begun = true;
  if (reader->depth > 2 * TL_ONNX_DEEPEST) {
    tl_onnx_reject(node, "the nodes before '%s' are not in the order that they run", node->name);
    return;
  }
  const tl_onnx_value *constants = reader->constants;
  size_t scratch = tl_scratch_mark(reader->env);
  tl_onnx_scope *scope = reader->scope;
  reader->scope = node->names->scope;
  reader->depth++;
  run_translator(node);
  reader->scope = node->names->scope;
  if (reader->failure == TL_UNIMPLEMENTED) set_aside(node);
  reader->depth--;
  reader->scope = scope;
  tl_scratch_rewind(reader->env, scratch);
  for (int i = 0; i < node->num_inputs && !tl_onnx_failed(node); i++) {
    tl_onnx_name *name = node->inputs[i];
    if (name && name->owner == node->names) tl_onnx_count_read(reader, name);
  }
  tl_onnx_drop_constants(reader, constants);
}
