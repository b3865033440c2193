#include "graphs/graph/symbol_table.h"

#include <string.h>

#include "graphs/graph/graph.h"

/* A trie on the bits of a name's hash: it stays balanced, and never has to be rebuilt. */
typedef struct tl_symbol_table_entry {
  const char **item;
  struct tl_symbol_table_entry *children[4];
} tl_symbol_table_entry;

void *tl_graph_alloc(tl_graph *graph, size_t bytes) {
  return tl_arena_alloc(graph->env, &graph->library->arena, bytes);
}

void *tl_graph_copy(tl_graph *graph, const void *source, size_t bytes) {
  return tl_arena_copy(graph->env, &graph->library->arena, source, bytes);
}

/* An array has room for its count, rounded up to a power of two. */
static void *append(tl_env *env, tl_arena *arena, void *items, int *count, size_t item_size) {
  char *array;
  size_t bytes = (size_t)*count * item_size;
  memcpy(&array, items, sizeof array);
  if (!(*count & (*count - 1))) {
    char *grown = tl_arena_alloc(env, arena, bytes ? 2 * bytes : item_size);
    if (!grown) return NULL;
    if (bytes) memcpy(grown, array, bytes);
    array = grown;
    memcpy(items, &array, sizeof array);
  }
  ++*count;
  return array + bytes;
}

void *tl_graph_append(tl_graph *graph, void *items, int *count, size_t item_size) {
  return append(graph->env, &graph->library->arena, items, count, item_size);
}

tl_code tl_graph_append_pointer(tl_graph *graph, void *pointers, int *count, void *pointer) {
  void *last = tl_graph_append(graph, pointers, count, sizeof pointer);
  TL_TRY_ALLOC(last);
  memcpy(last, &pointer, sizeof pointer);
  return TL_OK;
}

/* The link that holds the name, or the empty one where it belongs. */
static tl_symbol_table_entry **link_to(tl_symbol_table *table, const char *name, const char *end) {
  size_t length = end ? (size_t)(end - name) : strlen(name);
  uint32_t hash = 0;
  for (size_t i = 0; i < length; i++) hash = (hash + (uint8_t)name[i]) * 0x9e3779b1U;
  tl_symbol_table_entry **link = &table->root;
  for (; *link; hash <<= 2) {
    const char *held = *(*link)->item;
    size_t same = 0;
    while (same < length && held[same] == name[same]) same++;
    if (same == length && !held[same]) break;
    link = &(*link)->children[hash >> 30];
  }
  return link;
}

void *tl_symbol_table_find(const tl_symbol_table *table, const char *name, const char *end) {
  const tl_symbol_table_entry *entry = *link_to((tl_symbol_table *)table, name, end);
  return entry ? (void *)entry->item : NULL;
}

void *tl_symbol_table_add(tl_env *env, tl_arena *arena, tl_symbol_table *table, const char *kind,
                          const char *name, void *item) {
  tl_symbol_table_entry **link = link_to(table, name, NULL);
  if (*link) {
    tl_fail(env, TL_INVALID_ARGUMENT, "two %s are named '%s'", kind, name);
    return NULL;
  }
  tl_symbol_table_entry *entry = tl_arena_alloc(env, arena, sizeof *entry);
  if (!item || !entry) return NULL;
  entry->item = item;
  *entry->item = tl_arena_copy(env, arena, name, strlen(name));
  if (!*entry->item) return NULL;
  void **last = append(env, arena, &table->items, &table->count, sizeof item);
  if (!last) return NULL;
  *last = item;
  if (*name) *link = entry;
  return item;
}
