/* Finding functions and tensors by name. */
#include <string.h>

#include "graphs/graph/graph.h"
#include "ops/attrs.h"

tl_graph *tl_graph_function(const tl_graph *graph, const char *name) {
  return tl_symbol_table_find(&graph->library->functions, name, NULL);
}

size_t tl_valid_name_length(const char *name) {
  for (size_t length = 0;; length++) {
    char letter = name[length];
    bool starts =
        (unsigned)(letter | 32) - 'a' < 26 || (unsigned)letter - '0' < 10 || letter == '.';
    if (!starts && !(length && (letter == '_' || letter == '-' || letter == '/'))) return length;
  }
}

/* The last colon before `end`; `name` when there is none. */
static const char *last_colon(const char *name, const char *end) {
  const char *colon = name;
  for (; name < end; name++) {
    if (*name == ':') colon = name;
  }
  return colon;
}

/* Moves an edge past the outputs that come before the named argument. */
static bool skip_to_argument(tl_edge *edge, const char *argument, const char *end) {
  const tl_op_def *def = edge->node->operation.def;
  if (!def) return true;
  const tl_arg *args = def->outputs.args;
  /* Versions of an op differ in what they call their one output. */
  if (!args[1]) return args[0];
  int index = tl_word_index(def->outputs.names, (tl_bytes){argument, (size_t)(end - argument)});
  for (int i = 0; i < index; i++) {
    edge->output += args[i] & TL_LIST ? tl_list_length(args, edge->node->num_outputs) : 1;
  }
  return index >= 0;
}

bool tl_graph_resolve(const tl_graph *graph, const char *reference, tl_edge *edge) {
  enum { LARGEST_OUTPUT = 1 << 24 };
  bool control = *reference == '^';
  edge->output = control ? TL_CONTROL : 0;
  edge->node = tl_symbol_table_find(&graph->nodes, reference + control, NULL);
  if (edge->node || control) return edge->node;
  const char *colon = last_colon(reference, reference + strlen(reference));
  if (colon == reference) return false;
  const char *digit = colon + 1;
  do {
    if (*digit < '0' || *digit > '9' || edge->output > LARGEST_OUTPUT) return false;
    edge->output = edge->output * 10 + (*digit - '0');
  } while (*++digit);
  edge->node = tl_symbol_table_find(&graph->nodes, reference, colon);
  if (edge->node) return true;
  const char *earlier = last_colon(reference, colon);
  edge->node = tl_symbol_table_find(&graph->nodes, reference, earlier);
  return edge->node && skip_to_argument(edge, earlier + 1, colon);
}

enum { PAIR_BUCKETS = 1024, SUGGESTIONS = 3 };

static unsigned pair_at(const char *text) {
  return ((uint8_t)(text[0] | 32) * 37U + (uint8_t)(text[1] | 32)) % PAIR_BUCKETS;
}

/* Names are alike when they share pairs of letters. */
static tl_code suggest(const tl_graph *graph, const char *name) {
  struct {
    bool pairs[PAIR_BUCKETS];
    const char *names[SUGGESTIONS + 1];
    float likeness[SUGGESTIONS + 1];
  } best = {0};
  size_t length = 0;
  for (; name[length]; length++) best.pairs[pair_at(name + length)] = true;
  for (int kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    bool ports = kind < TL_PORT_REQUIRED;
    const tl_symbol_table *table = ports ? &graph->ports[kind] : &graph->nodes;
    for (int i = 0; i < table->count; i++) {
      const char *other = *(const char **)table->items[i];
      if (ports && tl_symbol_table_find(&graph->nodes, other, NULL)) continue;
      size_t shared = 1;
      for (const char *at = other; *at; at++) shared += best.pairs[pair_at(at)];
      float likeness = (float)TL_MIN(shared, length + 1) / (float)(length + strlen(other));
      int place = SUGGESTIONS;
      for (; place && best.likeness[place - 1] < likeness; place--) {
        best.names[place] = best.names[place - 1];
        best.likeness[place] = best.likeness[place - 1];
      }
      best.names[place] = other;
      best.likeness[place] = likeness;
    }
  }
  tl_text text = tl_text_over(graph->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "the graph has no tensor '%s'", name);
  for (int i = 0; i < SUGGESTIONS && best.names[i]; i++) {
    tl_text_format(&text, i ? ", '%s'" : "; the nearest names are '%s'", best.names[i]);
  }
  return graph->env->code = TL_NOT_FOUND;
}

tl_code tl_graph_find(const tl_graph *graph, const char *name, tl_port_kind kind, tl_edge *edge) {
  const tl_port *port = tl_symbol_table_find(&graph->ports[kind], name, NULL);
  if (!port) port = tl_symbol_table_find(&graph->ports[!kind], name, NULL);
  if (port) {
    *edge = port->edge;
  } else if (!tl_graph_resolve(graph, name, edge) || edge->output == TL_CONTROL) {
    return suggest(graph, name);
  }
  const tl_node *node = edge->node;
  if (edge->output < node->num_outputs) return TL_OK;
  /* Any output of an op that we cannot run is as good as the first for saying so. */
  edge->output = 0;
  if (!node->operation.def && kind == TL_PORT_OUTPUT) return TL_OK;
  return tl_fail(graph->env, TL_NOT_FOUND, "the graph has no tensor '%s': %s '%s' has %d outputs",
                 name, node->type, node->name, node->num_outputs);
}
