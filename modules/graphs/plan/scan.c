/* Making a scan's body a program of its own. */
#include "graphs/plan/scan.h"

#include "ops/rules.h"

tl_scan_port *tl_add_scan_port(tl_builder *builder, tl_scan_port **list, tl_value *inner,
                               tl_value *outer) {
  while (*list) list = &(*list)->next;
  *list = inner ? tl_builder_alloc(builder, 1, sizeof **list) : NULL;
  if (*list) **list = (tl_scan_port){NULL, inner, outer};
  return *list;
}

static int count_ports(const tl_scan_port *port) {
  int count = 0;
  for (; port; port = port->next) count++;
  return count;
}

/* Until the body is complete, `merged_into` of a value says what stands for it there. */
typedef struct enclosure {
  tl_builder *builder;
  tl_scan *scan;
  tl_value **inputs; /* of the scan; one for each feed of the body */
  tl_value **seen;   /* all that have `merged_into` set */
  int num_seen;
} enclosure;

static void stand_for(enclosure *it, tl_value *value, tl_value *inner) {
  it->seen[it->num_seen++] = value;
  value->merged_into = inner;
}

static void add_feed(enclosure *it, tl_value *inner, tl_value *outer) {
  tl_program *body = &it->scan->body;
  inner->home = TL_FED;
  inner->producer = inner->update = NULL;
  it->inputs[body->request.num_feeds] = outer;
  body->feeds[body->request.num_feeds++] = inner;
}

/* Replaces a value from outside by a constant or a feed of the body. */
static tl_code take_in(enclosure *it, tl_value **slot) {
  tl_value *value = *slot;
  if (!value->merged_into) {
    bool constant = tl_is_constant_value(value);
    tl_value *inner = constant ? tl_new_constant(it->builder, tl_tensor_retain(value->tensor))
                               : tl_new_value(it->builder, &value->fact);
    TL_TRY_ALLOC(inner);
    if (!constant) add_feed(it, inner, value);
    stand_for(it, value, inner);
  }
  *slot = value->merged_into;
  return TL_OK;
}

static tl_code take_steps(enclosure *it, const tl_scan_draft *draft) {
  const tl_scan_port *const lists[] = {draft->items, draft->states};
  for (int i = 0; i < 2; i++) {
    for (const tl_scan_port *port = lists[i]; port; port = port->next) {
      add_feed(it, port->inner, port->outer);
      stand_for(it, port->inner, port->inner);
    }
  }
  TL_FOR_EACH_STEP(&it->scan->body, step) {
    if (step->place.loop == draft->loop) step->place.loop = NULL;
    if (step->place.guard == draft->guard) step->place.guard = NULL;
    /* The program around must not share this step. */
    if (step->kind == TL_STEP_BRANCH) step->inputs[0]->branch = NULL;
    for (int i = 0; i < step->num_inputs; i++) TL_TRY(take_in(it, &step->inputs[i]));
    if (step->place.guard) TL_TRY(take_in(it, &step->place.guard));
    for (int i = 0; i < step->num_outputs; i++) {
      tl_value *output = step->outputs[i];
      /* What was folded is a constant of the program around. */
      if (!tl_is_constant_value(output)) stand_for(it, output, output);
    }
  }
  return TL_OK;
}

/* The builder adds to the body. `*inputs` gets those of the scan. */
static tl_code enclose(tl_builder *builder, const tl_scan_draft *draft, tl_scan *scan,
                       tl_value ***inputs) {
  tl_program *body = &scan->body;
  int most = scan->num_items + scan->num_states;
  TL_FOR_EACH_STEP(body, step) most += step->num_inputs + step->num_outputs + 1;
  size_t bytes = (size_t)most * sizeof(tl_value *);
  enclosure it = {builder, scan, (tl_value **)tl_scratch(builder->env, bytes),
                  (tl_value **)tl_scratch(builder->env, bytes)};
  body->feeds = tl_builder_alloc(builder, most, sizeof(tl_value *));
  TL_TRY_ALLOC(it.inputs && it.seen && body->feeds);
  tl_code code = take_steps(&it, draft);
  while (it.num_seen) it.seen[--it.num_seen]->merged_into = NULL;
  *inputs = it.inputs;
  return code;
}

static tl_code add_yield(tl_builder *builder, const tl_scan_draft *draft, tl_scan *scan) {
  int count = 0;
  size_t bytes = (size_t)(scan->num_states + scan->num_stacks) * sizeof(tl_value *);
  tl_value **results = (tl_value **)tl_scratch(builder->env, bytes);
  TL_TRY_ALLOC(results);
  for (const tl_scan_port *port = draft->states; port; port = port->next) {
    results[count++] = port->update;
  }
  for (const tl_scan_port *port = draft->results; port; port = port->next) {
    if (!port->outer) results[count++] = port->inner;
  }
  while (*builder->end) builder->end = &(*builder->end)->next;
  scan->yield = tl_new_step(builder, TL_STEP_YIELD, count, results, 0);
  TL_TRY_ALLOC(scan->yield);
  scan->yield->place.guard = NULL;
  scan->yield->place.loop = NULL;
  scan->num_stacks = count - scan->num_states;
  return TL_OK;
}

static tl_code set_outputs(const tl_builder *builder, const tl_scan_draft *draft, tl_step *step) {
  tl_fact *items = &step->inputs[0]->fact;
  const tl_call call = {.env = builder->env, .in = &items};
  tl_value **output = step->outputs;
  for (tl_scan_port *port = draft->results; port; port = port->next) {
    if (port->outer) continue;
    port->outer = *output++;
    TL_TRY(tl_impose_stack(&call, &port->outer->fact, &port->inner->fact));
  }
  for (tl_scan_port *port = draft->states; port; port = port->next) {
    port->last = *output++;
    tl_copy_shape(&port->last->fact, &port->inner->fact);
  }
  return TL_OK;
}

tl_code tl_emit_scan(tl_builder *builder, const tl_scan_draft *draft) {
  tl_program *program = builder->program;
  tl_scan *scan = tl_builder_alloc(builder, 1, sizeof *scan);
  TL_TRY_ALLOC(scan);
  *scan = (tl_scan){{builder->env, tl_graph_retain(program->graph), .first = draft->first},
                    .num_items = count_ports(draft->items),
                    .num_states = count_ports(draft->states),
                    .num_stacks = count_ports(draft->results),
                    .next = program->scans};
  program->scans = scan;
  const tl_op_def *generator = tl_op_find("_GeneratedScan");
  if (generator) scan->walker = generator->rewrites->walk_scan;
  tl_builder inner = *builder;
  inner.program = &scan->body;
  inner.end = &scan->body.first;
  tl_value **inputs = NULL;
  TL_TRY(add_yield(&inner, draft, scan));
  TL_TRY(enclose(&inner, draft, scan, &inputs));
  tl_step *step = tl_new_step(builder, TL_STEP_SCAN, scan->body.request.num_feeds, inputs,
                              scan->num_stacks + scan->num_states);
  TL_TRY_ALLOC(step);
  step->scan = scan;
  TL_FOR_EACH_STEP(&scan->body, own) step->required |= own->required;
  scan->yield->required = true;
  TL_TRY(tl_new_operation(builder, "Recurrence", NULL, &step->operation));
  return set_outputs(builder, draft, step);
}

/* The body's steps are added to the draft, and not to the program. */
static tl_code draft_body(tl_builder *builder, tl_scan_draft *draft, tl_value *const *parameters,
                          tl_scan_body *body, void *source, int count, tl_wire *results) {
  tl_step **end = builder->end;
  tl_place outside = builder->here;
  builder->end = &draft->first;
  builder->here.guard = NULL;
  builder->here.loop = draft->loop;
  tl_code code = body(source, parameters, results);
  for (int i = 0; code == TL_OK && i < count; i++) {
    results[i].value = tl_require_wire(builder, &results[i]);
    if (!results[i].value) code = builder->env->code;
  }
  builder->end = end;
  builder->here = outside;
  return code;
}

tl_code tl_lower_scan(tl_builder *builder, tl_scan_counts counts, tl_value *const *inputs,
                      tl_value **parameters, tl_scan_body *body, void *source, bool hoists,
                      tl_value **outputs) {
  tl_scan_draft draft = {.loop = tl_builder_alloc(builder, 1, sizeof(tl_step))};
  tl_wire *results = tl_builder_alloc(builder, counts.results, sizeof *results);
  TL_TRY_ALLOC(draft.loop && results);
  TL_TRY(tl_spend(builder, (int64_t)counts.results * (counts.results + counts.items) / 16));
  for (int i = 0; i < counts.items + counts.states; i++) {
    bool is_item = i < counts.items;
    tl_value *inner = tl_new_value(builder, &inputs[i]->fact);
    TL_TRY_ALLOC(
        tl_add_scan_port(builder, is_item ? &draft.items : &draft.states, inner, inputs[i]));
    if (is_item && inner->fact.rank >= 0) tl_set_row_shape(&inner->fact, &inputs[i]->fact);
    parameters[is_item ? counts.states + i : i - counts.items] = inner;
  }
  TL_TRY(draft_body(builder, &draft, parameters, body, source, counts.results, results));
  tl_scan_port *state = draft.states;
  for (int i = 0; i < counts.results; i++) {
    tl_value *result = results[i].value;
    TL_TRY_ALLOC(tl_add_scan_port(builder, &draft.results, result, NULL));
    if (!state) continue;
    state->update = result;
    state = state->next;
  }
  if (hoists && tl_rewrites_of(builder)) TL_TRY(tl_rewrites_of(builder)->hoist(builder, &draft));
  TL_TRY(tl_emit_scan(builder, &draft));
  for (const tl_scan_port *it = draft.results; it; it = it->next) *outputs++ = it->outer;
  for (const tl_scan_port *it = draft.states; it; it = it->next) *outputs++ = it->last;
  return TL_OK;
}

/* Leaves `uses` on the feeds that the scan's used outputs need, through any number of steps. */
static tl_code find_needed_feeds(tl_builder *builder, const tl_step *step) {
  tl_scan *scan = step->scan;
  tl_step *yield = scan->yield;
  tl_value **results = yield->inputs;
  tl_value **states = scan->body.feeds + scan->num_items;
  tl_step *updates = tl_builder_alloc(builder, scan->num_states, sizeof *updates);
  yield->inputs = tl_builder_alloc(builder, yield->num_inputs, sizeof(tl_value *));
  TL_TRY_ALLOC(updates && yield->inputs);
  yield->num_inputs = 0;
  for (int i = 0; i < step->num_outputs; i++) {
    bool is_stack = i < scan->num_stacks;
    tl_value *source = is_stack ? results[scan->num_states + i] : states[i - scan->num_stacks];
    if (step->outputs[i]->uses) yield->inputs[yield->num_inputs++] = source;
  }
  for (int i = 0; i < scan->num_states; i++) {
    updates[i] = (tl_step){.num_inputs = 1, .inputs = &results[i]};
    states[i]->update = &updates[i];
  }
  tl_prune(&scan->body);
  for (int i = 0; i < scan->num_states; i++) states[i]->update = NULL;
  yield->inputs = results;
  return TL_OK;
}

/* One item always stays, for its length. */
static void drop_unneeded(tl_step *step) {
  tl_scan *scan = step->scan;
  tl_program *body = &scan->body;
  tl_value **results = scan->yield->inputs;
  const tl_scan all = *scan;
  tl_value *const *states = body->feeds + all.num_items;
  scan->num_items = scan->num_states = scan->num_stacks = 0;
  for (int i = 0; i < all.num_states; i++) {
    if (states[i]->uses) results[scan->num_states++] = results[i];
  }
  for (int i = 0; i < all.num_stacks; i++) {
    if (!step->outputs[i]->uses) continue;
    results[scan->num_states + scan->num_stacks] = results[all.num_states + i];
    step->outputs[scan->num_stacks++] = step->outputs[i];
  }
  scan->yield->num_inputs = scan->num_states + scan->num_stacks;
  bool gives_lasts = false;
  for (int i = 0, kept = scan->num_stacks; i < all.num_states; i++) {
    gives_lasts |= step->outputs[all.num_stacks + i]->uses;
    if (states[i]->uses) step->outputs[kept++] = step->outputs[all.num_stacks + i];
  }
  step->num_outputs = scan->num_stacks + (gives_lasts ? scan->num_states : 0);
  int count = 0;
  for (int i = 0; i < step->num_inputs; i++) {
    if (!body->feeds[i]->uses && (count || i != all.num_items - 1)) continue;
    scan->num_items += i < all.num_items;
    body->feeds[count] = body->feeds[i];
    step->inputs[count++] = step->inputs[i];
  }
  step->num_inputs = body->request.num_feeds = count;
}

tl_code tl_finish_scan(tl_builder *builder, tl_step *step) {
  tl_scan *scan = step->scan;
  tl_builder inner = *builder;
  inner.program = &scan->body;
  inner.inference = NULL;
  inner.end = &scan->yield->next;
  TL_TRY(find_needed_feeds(&inner, step));
  drop_unneeded(step);
  TL_TRY(tl_improve(&inner));
  return tl_prepare_program(&scan->body, &scan->arena_bytes);
}
