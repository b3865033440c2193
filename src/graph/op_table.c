/* Every op that a graph can hold. */
#include <string.h>

#include "graph/control.h"
#include "graph/graph.h"

static const tl_op_def *const tables[] = {tl_structure_ops, tl_control_ops, tl_list_ops};

/* The graph op of that name or, with no name, the one that `*index` counts down to. */
static const tl_op_def *search(const char *name, size_t *index) {
  for (size_t table = 0; table < TL_COUNT_OF(tables); table++) {
    for (const tl_op_def *def = tables[table]; *def->name; def++) {
      if (name ? !strcmp(def->name, name) : !(*index)--) return def;
    }
  }
  return NULL;
}

const tl_op_def *tl_graph_op_find(const char *name) {
  const tl_op_def *def = search(name, &(size_t){0});
  return def ? def : tl_op_find(name);
}

const tl_op_def *tl_graph_op_at(size_t index) {
  const tl_op_def *def = search(NULL, &index);
  return def ? def : tl_op_at(index);
}
