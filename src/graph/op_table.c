/* Every op that a graph can hold. */
#include "graph/control.h"
#include "graph/graph.h"

static const tl_op_def *const tables[] = {tl_structure_ops, tl_control_ops, tl_list_ops, NULL};

const tl_op_def *tl_graph_op_find(const char *name) {
  const tl_op_def *def = tl_op_search(tables, name, NULL);
  return def ? def : tl_op_find(name);
}

const tl_op_def *tl_graph_op_at(size_t index) {
  const tl_op_def *def = tl_op_search(tables, NULL, &index);
  return def ? def : tl_op_search(tl_op_families, NULL, &index);
}
