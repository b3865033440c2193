/* The containers of a graph. They lie in an arena, so nothing frees them one by one. */
#pragma once

#include "base/memory.h"

/* Items in the order that they were added, which can also be found by name. Starts as {0}. */
typedef struct tl_symbol_table {
  void **items;
  int count;
  struct tl_symbol_table_entry *root;
} tl_symbol_table;

/* Zeroed room in the graph's arena. Like all below, it gives NULL on failure, with the error in the
 * env. */
void *tl_graph_alloc(tl_graph *graph, size_t bytes);
/* With a NUL after it. */
void *tl_graph_copy(tl_graph *graph, const void *source, size_t bytes);
/* Gives a new last item of the array that `items` points at (a T **), which may move. */
void *tl_graph_append(tl_graph *graph, void *items, int *count, size_t item_size);
/* The same for an array of pointers. */
tl_code tl_graph_append_pointer(tl_graph *graph, void *pointers, int *count, void *pointer);

/* Adds `item`, which may be the NULL of a failure, and gives it back. Its first member becomes a
 * copy of `name`. That must be new among the `kind`, such as "nodes"; an empty one is not found. */
void *tl_symbol_table_add(tl_env *env, tl_arena *arena, tl_symbol_table *table, const char *kind,
                          const char *name, void *item);
/* The item named by the text from `name` to `end` or, for NULL, to its NUL. NULL if there is none,
 * which is no error. */
void *tl_symbol_table_find(const tl_symbol_table *table, const char *name, const char *end);
