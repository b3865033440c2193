/* The order in which a replay runs nodes: each once its sources are done.
 *
 * TensorFlow 1's control flow is followed as TensorFlow does it. The output that a Switch does not
 * choose is dead, as is all that depends on it, up to a Merge. The nodes between a loop's Enter and
 * Exit nodes, its frame, are run again until the Exit nodes come alive. */
#include "gradients/replay/replayer.h"

typedef struct node_state {
  bool needed;
  bool done;             /* in this iteration of its frame */
  const tl_node *frame;  /* that it runs in, or NULL; an Enter and an Exit are outside their own */
  const tl_node *leaves; /* the frame of an Exit */
} node_state;

typedef struct walk {
  tl_replayer *replayer;
  const tl_graph *graph;
  tl_replayed *values; /* by tl_value_of */
  bool *fed;           /* likewise */
  node_state *nodes;
  const tl_node **pending; /* needed nodes whose sources are not marked yet */
  int num_pending;
} walk;

static void need(walk *it, const tl_edge *edge) {
  const tl_node *node = edge->node;
  bool is_fed = it->fed[tl_value_of(edge)] ||
                (edge->output == TL_CONTROL && node->num_outputs && it->fed[node->first_value]);
  if (is_fed || it->nodes[node->index].needed) return;
  it->nodes[node->index].needed = true;
  it->pending[it->num_pending++] = node;
}

static void find_needed(walk *it, const tl_plan_request *request) {
  const tl_symbol_table *required = &it->graph->ports[TL_PORT_REQUIRED];
  for (int i = 0; i < request->num_fetches; i++) need(it, &request->edges[request->num_feeds + i]);
  for (int i = 0; i < required->count; i++) {
    need(it, &(tl_edge){tl_port_edge(required, i)->node, TL_CONTROL});
  }
  while (it->num_pending) {
    const tl_node *node = it->pending[--it->num_pending];
    for (int i = 0; i < node->num_sources; i++) need(it, &node->inputs[i]);
  }
}

static void find_frames(const walk *it) {
  TL_FOR_EACH_NODE(it->graph, node) {
    node_state *own = &it->nodes[node->index];
    for (int i = 0; i < node->num_sources && !own->frame; i++) {
      const tl_node *source = node->inputs[i].node;
      own->frame = source->frame ? source->frame : it->nodes[source->index].frame;
    }
    if (tl_node_kind(node) != TL_EXIT || !own->frame) continue;
    own->leaves = own->frame;
    own->frame = it->nodes[own->leaves->inputs[0].node->index].frame;
  }
}

/* An Exit stands for its whole loop, and so waits for every Enter. */
static bool is_ready(const walk *it, const tl_node *node) {
  if (it->nodes[node->index].leaves) node = it->nodes[node->index].leaves;
  for (int i = 0; i < node->num_sources; i++) {
    const node_state *source = &it->nodes[node->inputs[i].node->index];
    if (source->needed && !source->done) return false;
  }
  return true;
}

static tl_replayed input_of(const walk *it, const tl_node *node, int index) {
  return it->values[tl_value_of(&node->inputs[index])];
}

static void set_output(const walk *it, const tl_node *node, int output, tl_replayed value) {
  if (!it->fed[node->first_value + output]) it->values[node->first_value + output] = value;
}

/* Gives output 0, and says whether the node has run. */
static void finish(const walk *it, const tl_node *node, tl_replayed value) {
  set_output(it, node, TL_CONTROL, (tl_replayed){.dead = value.dead});
  if (node->num_outputs) set_output(it, node, 0, value);
  it->nodes[node->index].done = true;
}

static void merge_from(const walk *it, const tl_node *merge, int input) {
  tl_replayed value = input_of(it, merge, input);
  tl_term index = tl_emit_as(it->replayer->emitter, tl_number(input), TL_INT32);
  set_output(it, merge, 1, (tl_replayed){index, .dead = value.dead});
  finish(it, merge, value);
}

static void run_node(const walk *it, const tl_node *node) {
  tl_control_kind kind = tl_node_kind(node);
  size_t count = (size_t)node->num_sources + (size_t)node->num_outputs + 1;
  tl_replayed *inputs = tl_emit_alloc(it->replayer->emitter, count, sizeof *inputs);
  if (!inputs) return;
  tl_replayed *outputs = inputs + node->num_sources;
  bool dead = false;
  for (int i = 0; i < node->num_sources; i++) {
    inputs[i] = input_of(it, node, i);
    dead |= inputs[i].dead;
  }
  if (dead) {
    for (int i = 0; i < node->num_outputs; i++) outputs[i].dead = true;
  } else if (kind == TL_SWITCH) {
    bool taken = tl_replay_holds(it->replayer, inputs[1]);
    outputs[taken] = inputs[0];
    outputs[!taken].dead = true;
  } else if (kind >= TL_ENTER) {
    outputs[0] = inputs[0];
  } else {
    tl_replay_node(it->replayer, it->graph, node, inputs, outputs);
  }
  finish(it, node, (tl_replayed){.dead = dead});
  for (int i = 0; i < node->num_outputs; i++) set_output(it, node, i, outputs[i]);
}

static void run_merge(const walk *it, const tl_node *merge) {
  int input = 0;
  while (input + 1 < merge->num_inputs && input_of(it, merge, input).dead) input++;
  if (merge->num_inputs) merge_from(it, merge, input);
  it->nodes[merge->index].done = true;
}

/* Gives the loop's variables, which are Merge nodes, their values from the nodes of kind `from`.
 * Says whether any is alive. */
static bool start_iteration(const walk *it, const tl_node *frame, tl_control_kind from) {
  bool is_alive = false;
  TL_FOR_EACH_NODE(it->graph, node) {
    node_state *own = &it->nodes[node->index];
    if (!own->needed || own->frame != frame) continue;
    own->done = false;
    if (tl_node_kind(node) != TL_MERGE || node->num_inputs != 2) continue;
    int back = tl_node_kind(node->inputs[1].node) == TL_NEXT_ITERATION;
    if (tl_node_kind(node->inputs[back].node) != TL_NEXT_ITERATION) continue;
    merge_from(it, node, from == TL_NEXT_ITERATION ? back : !back);
    is_alive |= !it->values[node->first_value].dead;
  }
  return is_alive;
}

static void run_frame(const walk *it, const tl_node *frame);

static void run_loop(const walk *it, const tl_node *exit) {
  tl_replayer *replayer = it->replayer;
  const tl_node *frame = it->nodes[exit->index].leaves;
  if (++replayer->depth > TL_DEEPEST_REPLAY)
    tl_emit_refuse(replayer->emitter, "loops nest too deep");
  start_iteration(it, frame, TL_ENTER);
  do {
    run_frame(it, frame);
  } while (input_of(it, exit, 0).dead && start_iteration(it, frame, TL_NEXT_ITERATION) &&
           tl_replay_may_repeat(replayer));
  replayer->depth--;
  TL_FOR_EACH_NODE(it->graph, node) {
    if (it->nodes[node->index].leaves == frame) finish(it, node, input_of(it, node, 0));
  }
}

/* The graph's order may have an Exit before an Enter of its loop, so one pass may not be enough. */
static void run_frame(const walk *it, const tl_node *frame) {
  tl_emitter *emitter = it->replayer->emitter;
  for (bool has_run = emitter->code == TL_OK; has_run;) {
    has_run = false;
    TL_FOR_EACH_NODE(it->graph, node) {
      const node_state *own = &it->nodes[node->index];
      if (!own->needed || own->done || own->frame != frame || !is_ready(it, node)) continue;
      if (own->leaves) {
        run_loop(it, node);
      } else if (tl_node_kind(node) == TL_MERGE) {
        run_merge(it, node);
      } else {
        run_node(it, node);
      }
      has_run = true;
      if (emitter->code == TL_OK) continue;
      tl_fail_within_node(it->graph->env, node);
      return;
    }
  }
}

void tl_replay_graph(tl_replayer *replayer, const tl_graph *graph, const tl_plan_request *request,
                     const tl_replayed *feeds, tl_replayed *fetches) {
  tl_emitter *emitter = replayer->emitter;
  walk it = {
      replayer,
      graph,
      tl_emit_alloc(emitter, (size_t)graph->num_values, sizeof *it.values),
      tl_emit_alloc(emitter, (size_t)graph->num_values, sizeof(bool)),
      tl_emit_alloc(emitter, (size_t)graph->nodes.count, sizeof *it.nodes),
      (const tl_node **)tl_emit_alloc(emitter, (size_t)graph->nodes.count, sizeof(void *)),
  };
  if (emitter->code != TL_OK) return;
  for (int i = 0; i < request->num_feeds; i++) {
    it.values[tl_value_of(&request->edges[i])] = feeds[i];
    it.fed[tl_value_of(&request->edges[i])] = true;
  }
  find_needed(&it, request);
  find_frames(&it);
  run_frame(&it, NULL);
  for (int i = 0; i < request->num_fetches; i++) {
    fetches[i] = it.values[tl_value_of(&request->edges[request->num_feeds + i])];
  }
}
