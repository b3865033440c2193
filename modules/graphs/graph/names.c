/* Finding functions and tensors by name. */
#include <string.h>

#include "graphs/graph/graph.h"

tl_graph *tl_graph_function(const tl_graph *graph, const char *name) {
  return tl_symbol_table_find(&graph->library->functions, name, NULL);
}

static bool may_start_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         tl_is_digit(letter) || letter == '.';
}

size_t tl_valid_name_length(const char *name) {
  for (size_t length = 0;; length++) {
    char letter = name[length];
    bool joins = length && (letter == '_' || letter == '-' || letter == '/');
    if (!joins && !may_start_name(letter)) return length;
  }
}

const char *tl_split_output(const char *name, int *output) {
  enum { LARGEST_OUTPUT = 1 << 24 };
  const char *colon = NULL;
  for (const char *at = name; *at; at++) {
    if (*at == ':') colon = at;
  }
  if (!colon || !colon[1]) return NULL;
  *output = 0;
  for (const char *digit = colon + 1; *digit; digit++) {
    if (!tl_is_digit(*digit) || *output > LARGEST_OUTPUT) return NULL;
    *output = *output * 10 + (*digit - '0');
  }
  return colon;
}

bool tl_graph_lookup(const tl_graph *graph, const char *name, tl_edge *edge) {
  *edge = (tl_edge){tl_symbol_table_find(&graph->nodes, name, NULL), 0};
  if (edge->node) return true;
  const char *colon = tl_split_output(name, &edge->output);
  if (colon) edge->node = tl_symbol_table_find(&graph->nodes, name, colon);
  return edge->node;
}

enum { PAIR_BUCKETS = 1024, SUGGESTIONS = 3 };

/* A hash of two letters, whatever their case. */
static unsigned pair_at(const char *text) {
  return ((uint8_t)(text[0] | 32) * 37U + (uint8_t)(text[1] | 32)) % PAIR_BUCKETS;
}

/* The names that share the most pairs of letters with the one that was asked for. */
typedef struct suggestions {
  bool pairs[PAIR_BUCKETS]; /* of the name that was asked for */
  size_t length;
  const char *names[SUGGESTIONS + 1]; /* best first; the last takes those that drop out */
  float likeness[SUGGESTIONS + 1];
} suggestions;

static void consider(suggestions *best, const char *name) {
  size_t shared = 1;
  for (const char *at = name; *at; at++) shared += best->pairs[pair_at(at)];
  float likeness = (float)TL_MIN(shared, best->length + 1) / (float)(best->length + strlen(name));
  int place = SUGGESTIONS;
  for (; place && best->likeness[place - 1] < likeness; place--) {
    best->names[place] = best->names[place - 1];
    best->likeness[place] = best->likeness[place - 1];
  }
  best->names[place] = name;
  best->likeness[place] = likeness;
}

static tl_code fail_with_suggestions(const tl_graph *graph, const char *name) {
  suggestions best = {.length = strlen(name)};
  for (const char *at = name; *at; at++) best.pairs[pair_at(at)] = true;
  for (tl_port_kind kind = TL_PORT_INPUT; kind <= TL_PORT_OUTPUT; kind++) {
    for (int i = 0; i < graph->ports[kind].count; i++) {
      const char *port = tl_graph_port_name(graph, kind, i);
      if (!tl_symbol_table_find(&graph->nodes, port, NULL)) consider(&best, port);
    }
  }
  for (int i = 0; i < graph->nodes.count; i++) {
    const tl_node *node = graph->nodes.items[i];
    consider(&best, node->name);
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
  tl_port_kind other_kind = kind == TL_PORT_INPUT ? TL_PORT_OUTPUT : TL_PORT_INPUT;
  if (!port) port = tl_symbol_table_find(&graph->ports[other_kind], name, NULL);
  if (port) {
    *edge = port->edge;
  } else if (!tl_graph_lookup(graph, name, edge)) {
    return fail_with_suggestions(graph, name);
  }
  const tl_node *node = edge->node;
  if (edge->output < node->num_outputs) return TL_OK;
  /* Any output of an op that we cannot run is as good as the first for saying so. */
  edge->output = 0;
  if (!node->operation.def && kind == TL_PORT_OUTPUT) return TL_OK;
  return tl_fail(graph->env, TL_NOT_FOUND, "the graph has no tensor '%s': %s '%s' has %d outputs",
                 name, node->type, node->name, node->num_outputs);
}
