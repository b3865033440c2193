/* Finding nodes, functions and tensors by name. */
#include <string.h>

#include "graph/graph_tables.h"
#include "ops/attrs.h"

static bool spells(const char *text, tl_bytes name) {
  return strlen(text) == name.size && !memcmp(text, name.data, name.size);
}

/* The bucket that holds the name, or the empty one where it belongs. */
static tl_name *bucket_for(const tl_graph_tables *tables, tl_name_space space, tl_bytes name) {
  uint32_t hash = 0x811c9dc5U;
  for (size_t i = 0; i < name.size; i++) hash = (hash ^ (uint8_t)name.data[i]) * 0x01000193U;
  for (hash ^= hash >> 15;; hash++) {
    tl_name *bucket = &tables->names[hash & (tables->name_capacity - 1)];
    if (!bucket->text || (bucket->space == space && spells(bucket->text, name))) return bucket;
  }
}

int32_t tl_names_find(const tl_graph *graph, tl_name_space space, tl_bytes name) {
  const tl_name *bucket = graph->tables->names ? bucket_for(graph->tables, space, name) : NULL;
  return bucket && bucket->text ? bucket->index : -1;
}

static tl_code grow(tl_env *env, tl_graph_tables *tables) {
  tl_name *old = tables->names;
  size_t old_capacity = tables->name_capacity;
  size_t capacity = TL_MAX(old_capacity * 2, 16);
  tl_name *names = tl_alloc_zeroed(env, (uint64_t)capacity * sizeof *names);
  TL_TRY_ALLOC(names);
  tables->names = names;
  tables->name_capacity = capacity;
  for (size_t i = 0; i < old_capacity; i++) {
    if (old[i].text) *bucket_for(tables, old[i].space, tl_bytes_of(old[i].text)) = old[i];
  }
  tl_free(env, old);
  return TL_OK;
}

tl_code tl_names_add(tl_graph *graph, tl_name_space space, const char *name, int32_t index) {
  static const char *const kinds[] = {"inputs", "outputs", "nodes", "functions"};
  tl_graph_tables *tables = graph->tables;
  if (!*name) return TL_OK;
  if (tables->num_names * 2 >= tables->name_capacity) TL_TRY(grow(graph->env, tables));
  tl_name *bucket = bucket_for(tables, space, tl_bytes_of(name));
  if (bucket->text) {
    return tl_fail(graph->env, TL_INVALID_ARGUMENT, "two %s are named '%s'", kinds[space], name);
  }
  *bucket = (tl_name){name, space, index};
  tables->num_names++;
  return TL_OK;
}

int32_t tl_graph_node_named(const tl_graph *graph, tl_bytes name) {
  return tl_names_find(graph, TL_NODE_NAMES, name);
}

/* Cuts off and returns what follows the last colon; `data` is NULL when there is none. */
static tl_bytes cut_suffix(tl_bytes *text) {
  for (size_t i = text->size; i--;) {
    if (text->data[i] != ':') continue;
    tl_bytes suffix = {text->data + i + 1, text->size - i - 1};
    text->size = i;
    return suffix;
  }
  return (tl_bytes){0};
}

static bool read_index(tl_bytes digits, int32_t *index) {
  for (size_t i = 0; i < digits.size; i++) {
    if (digits.data[i] < '0' || digits.data[i] > '9' || *index > TL_MOST_VALUES) return false;
    *index = *index * 10 + (digits.data[i] - '0');
  }
  return digits.size;
}

/* Moves an edge past the outputs that come before the named argument. */
static bool skip_to_argument(const tl_node *node, tl_bytes argument, tl_edge *edge) {
  const tl_op_def *def = node->operation.def;
  if (!def) return true;
  const tl_arg *args = def->outputs.args;
  /* Versions of an op differ in what they call their one output. */
  if (!args[1]) return args[0];
  int index = tl_word_index(def->outputs.names, argument);
  for (int i = 0; i < index; i++) {
    edge->output += args[i] & TL_LIST ? tl_list_length(args, node->num_outputs) : 1;
  }
  return index >= 0;
}

bool tl_names_resolve(const tl_graph *graph, const char *reference, tl_edge *edge) {
  bool control = *reference == '^';
  tl_bytes name = tl_bytes_of(reference + control);
  *edge = (tl_edge){tl_graph_node_named(graph, name), control ? TL_CONTROL : 0};
  if (edge->node >= 0 || control) return edge->node >= 0;
  if (!read_index(cut_suffix(&name), &edge->output)) return false;
  edge->node = tl_graph_node_named(graph, name);
  if (edge->node >= 0) return true;
  tl_bytes argument = cut_suffix(&name);
  edge->node = tl_graph_node_named(graph, name);
  return edge->node >= 0 && skip_to_argument(&graph->nodes[edge->node], argument, edge);
}

enum { PAIR_BUCKETS = 1024, SUGGESTIONS = 3 };

static unsigned pair_at(const char *text) {
  return ((uint8_t)(text[0] | 32) * 37U + (uint8_t)(text[1] | 32)) % PAIR_BUCKETS;
}

/* Names are alike when they share pairs of letters. */
static tl_code suggest(const tl_graph *graph, const char *name) {
  bool pairs[PAIR_BUCKETS] = {0};
  for (const char *at = name; *at; at++) pairs[pair_at(at)] = true;
  struct {
    const char *name;
    float likeness;
  } best[SUGGESTIONS + 1] = {0};
  size_t length = strlen(name);
  for (size_t i = 0; i < graph->tables->name_capacity; i++) {
    const tl_name *other = &graph->tables->names[i];
    if (!other->text || other->space == TL_FUNCTION_NAMES) continue;
    if (other->space != TL_NODE_NAMES &&
        tl_graph_node_named(graph, tl_bytes_of(other->text)) >= 0) {
      continue;
    }
    size_t shared = 1;
    for (const char *at = other->text; *at; at++) shared += pairs[pair_at(at)];
    float likeness = (float)TL_MIN(shared, length + 1) / (float)(length + strlen(other->text));
    int place = SUGGESTIONS;
    for (; place && best[place - 1].likeness < likeness; place--) best[place] = best[place - 1];
    best[place].name = other->text;
    best[place].likeness = likeness;
  }
  tl_text text = tl_text_over(graph->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "the graph has no tensor '%s'", name);
  for (int i = 0; i < SUGGESTIONS && best[i].name; i++) {
    tl_text_format(&text, i ? ", '%s'" : "; the nearest names are '%s'", best[i].name);
  }
  return graph->env->code = TL_NOT_FOUND;
}

static tl_code find(const tl_graph *graph, const char *name, bool feed, tl_edge *edge) {
  int32_t input = tl_names_find(graph, TL_INPUT_NAMES, tl_bytes_of(name));
  int32_t output = tl_names_find(graph, TL_OUTPUT_NAMES, tl_bytes_of(name));
  if (input >= 0 && (feed || output < 0)) {
    *edge = graph->inputs[input].edge;
  } else if (output >= 0) {
    *edge = graph->outputs[output].edge;
  } else if (!tl_names_resolve(graph, name, edge) || edge->output == TL_CONTROL) {
    return suggest(graph, name);
  }
  const tl_node *node = &graph->nodes[edge->node];
  /* Any output of an op that we cannot run is as good as the first for saying so. */
  if (!node->operation.def && !feed && edge->output >= node->num_outputs) edge->output = 0;
  if (edge->output < node->num_outputs) return TL_OK;
  return tl_fail(graph->env, TL_NOT_FOUND, "the graph has no tensor '%s': %s '%s' has %d outputs",
                 name, node->type, node->name, node->num_outputs);
}

tl_code tl_graph_find(const tl_graph *graph, const char *name, tl_edge *edge) {
  return find(graph, name, false, edge);
}

tl_code tl_graph_find_feed(const tl_graph *graph, const char *name, tl_edge *edge) {
  return find(graph, name, true, edge);
}
