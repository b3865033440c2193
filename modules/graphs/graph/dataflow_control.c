#include "graphs/graph/dataflow_control.h"

#include "graphs/graph/control.h"

bool tl_loops_back(const tl_node *node) { return tl_node_is(node, "NextIteration"); }

static tl_code join_frame(tl_graph *graph, tl_symbol_table *frames, tl_node *enter) {
  const char *name = enter->attrs[0].text;
  enter->frame = tl_symbol_table_find(frames, name, NULL);
  if (!enter->frame) {
    enter->frame = tl_symbol_table_add(graph->env, &graph->library->arena, frames, "frames", name,
                                       tl_graph_alloc(graph, sizeof(tl_node)));
  }
  TL_TRY_ALLOC(enter->frame);
  return tl_graph_add_input(graph, enter->frame, (tl_edge){enter, 0});
}

/* How many Switch nodes decide whether the node's outputs exist, from the `depths` of its sources.
 * The Merge at the start of a loop ends no branch. */
static int depth_of(const tl_node *node, const int *depths) {
  int depth = 0;
  bool starts_loop = false;
  for (int i = 0; i < node->num_sources; i++) {
    const tl_node *source = node->inputs[i].node;
    if (tl_loops_back(source)) {
      starts_loop = true;
    } else {
      depth = TL_MAX(depth, depths[source->index]);
    }
  }
  if (tl_node_is(node, "Switch")) return depth + 1;
  bool ends_branch =
      depth && !starts_loop && (tl_node_is(node, "Exit") || tl_node_is(node, "Merge"));
  return ends_branch ? depth - 1 : depth;
}

tl_code tl_mark_dataflow_control(tl_graph *graph, tl_node *first) {
  tl_symbol_table frames = {0};
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    if (tl_node_kind(node) == TL_ENTER) TL_TRY(join_frame(graph, &frames, node));
  }
  int *depths = tl_alloc(graph->env, (uint64_t)graph->nodes.count * sizeof *depths);
  TL_TRY_ALLOC(depths);
  for (tl_node *node = first; node; node = node->next) {
    depths[node->index] = depth_of(node, depths);
    node->conditional = depths[node->index] > 0;
  }
  tl_free(graph->env, depths);
  return TL_OK;
}
