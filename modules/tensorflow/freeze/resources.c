/* Resources: which one a node stands for, and its values once the initialisers have run. */
#include <string.h>

#include "graphs/plan/plan.h"
#include "tensor/box.h"
#include "tensorflow/freeze/freezer.h"

/* An initialiser runs while the model loads, so it gets less than a run does. */
enum { INITIALIZER_LOOP_LIMIT = 100000 };

/* ---- Identity ---- */

typedef struct shared_name {
  const char *name;
  tl_resource *resource;
} shared_name;

static tl_resource *add_resource(tl_freezer *freezer, const char *name, const tl_node *maker) {
  tl_resource *resource = tl_symbol_table_find(&freezer->resources, name, NULL);
  if (resource) return resource;
  resource = tl_symbol_table_add(freezer->env, &freezer->arena, &freezer->resources, "resources",
                                 name, tl_freezer_alloc(freezer, 1, sizeof *resource));
  if (!resource) return NULL;
  resource->maker = maker;
  resource->variable = -1;
  return resource;
}

/* TensorFlow 2 tells resources apart by their nodes, and may give several one shared name. But a
 * node in a function can only mean one by that name. */
tl_code tl_bind_resource(const tl_copier *copier) {
  tl_freezer *freezer = copier->freezer;
  const tl_node *maker = copier->node;
  const tl_attr *given = &maker->attrs[TL_SHARED_NAME];
  const char *name = given->count ? given->text : maker->name;
  shared_name *shared = tl_symbol_table_find(&freezer->shared_names, name, NULL);
  bool in_function = copier->source->name;
  tl_resource *resource = in_function && shared
                              ? shared->resource
                              : add_resource(freezer, in_function ? name : maker->name, maker);
  if (!resource) return freezer->env->code;
  tl_output_binding(copier, 0)->resource = resource;
  if (shared) return TL_OK;
  shared = tl_symbol_table_add(freezer->env, &freezer->arena, &freezer->shared_names, "resources",
                               name, tl_freezer_alloc(freezer, 1, sizeof *shared));
  if (!shared) return freezer->env->code;
  shared->resource = resource;
  return TL_OK;
}

bool tl_may_initialize(const tl_copier *copier, tl_resource *resource) {
  if (!copier->target->name && !copier->node->conditional) return true;
  resource->problem = "it is initialised in a branch or a loop";
  return false;
}

/* ---- Files ---- */

tl_tensor *tl_read_asset(tl_freezer *freezer, const tl_tensor *path) {
  tl_env *env = freezer->env;
  bool is_path = path->dtype == TL_STRING && path->size == 1;
  tl_bytes text = tl_box_bytes(is_path ? *(tl_box *const *)path->data : NULL);
  const char *name = tl_arena_copy(env, &freezer->arena, text.data, text.size);
  if (!name) return NULL;
  if (!freezer->job->model || !tl_after_prefix(name, "assets/")) {
    tl_fail(env, TL_INVALID_ARGUMENT, "'%s' is none of the model's assets", name);
    return NULL;
  }
  tl_source file;
  if (tl_model_open(freezer->job->model, name, &file)) return NULL;
  tl_tensor *contents = tl_tensor_create(env, TL_STRING, 0, NULL);
  if (!contents || !file.size) return contents;
  tl_box *box = tl_box_create(env, file.size);
  if (!box) {
    tl_tensor_release(env, contents);
    return NULL;
  }
  file.read(file.state, 0, box->payload, file.size);
  *(tl_box **)contents->data = box;
  tl_boxes_retain(&box, 1);
  return contents;
}

static const tl_tensor *strings_at(const tl_copier *copier, int input) {
  if (input >= copier->node->num_inputs) return NULL;
  const tl_binding *binding = tl_input_binding(copier, input);
  if (!binding->edge.node || binding->resource) return NULL;
  const tl_tensor *strings = tl_node_constant(tl_skip_identities(binding->edge).node);
  bool fits =
      strings && strings->dtype == TL_STRING && strings->size >= (size_t)copier->node->num_outputs;
  return fits ? strings : NULL;
}

static tl_attr string_attr(const tl_tensor *strings, int index) {
  tl_bytes text = tl_box_bytes(((tl_box *const *)strings->data)[index]);
  return (tl_attr){TL_ATTR_STRING, (int)text.size, .text = text.data};
}

tl_code tl_copy_restore(const tl_copier *copier) {
  const tl_tensor *keys = strings_at(copier, 1);
  const tl_tensor *slices = strings_at(copier, 2);
  if (!keys || !slices || copier->target->name) {
    return tl_emit_unsupported(copier, "the names of its tensors are not constants");
  }
  for (int i = 0; i < copier->node->num_outputs; i++) {
    tl_attr attrs[] = {string_attr(keys, i), string_attr(slices, i)};
    TL_TRY(tl_freezer_spend(copier->freezer, (int64_t)attrs[0].count + attrs[1].count));
    const char *name = tl_name_for(copier, "stored");
    tl_operation stored = {&tl_stored_op, attrs};
    tl_node *node = name ? tl_graph_add_operation(copier->target, name, &stored, 0, NULL) : NULL;
    if (!node) return copier->freezer->env->code;
    tl_output_binding(copier, i)->edge = (tl_edge){node};
  }
  return TL_OK;
}

/* ---- Values ---- */

static tl_code read_stored(tl_freezer *freezer, const tl_node *node, tl_tensor **value) {
  if (!freezer->job->bundle) {
    return tl_fail(freezer->env, TL_UNIMPLEMENTED, "the model has no saved variables");
  }
  return tl_bundle_read(freezer->job->bundle, node->attrs[TL_STORED_KEY].text,
                        node->attrs[TL_STORED_SLICE].text, value);
}

/* Lists in `edges` the stored tensors that `edge` depends on, and names an op that cannot run. */
static tl_code find_stored(tl_freezer *freezer, tl_edge edge, tl_edge *edges, int *count,
                           const char **unsupported) {
  int num_nodes = freezer->initializers->nodes.count;
  bool *found = tl_freezer_alloc(freezer, num_nodes, sizeof *found);
  tl_node **unvisited = found ? tl_freezer_alloc(freezer, num_nodes + 1, sizeof(void *)) : NULL;
  if (!unvisited) return freezer->env->code;
  unvisited[0] = edge.node;
  found[edge.node->index] = true;
  for (int left = 1; left;) {
    tl_node *node = unvisited[--left];
    if (node->operation.def == &tl_stored_op) edges[(*count)++] = (tl_edge){node};
    if (!node->operation.def) *unsupported = node->type;
    for (int i = 0; i < node->num_sources; i++) {
      tl_node *source = node->inputs[i].node;
      if (!found[source->index]) unvisited[left++] = source;
      found[source->index] = true;
    }
  }
  return TL_OK;
}

static tl_code compute(tl_freezer *freezer, tl_resource *resource, tl_edge edge,
                       tl_tensor **value) {
  int num_nodes = freezer->initializers->nodes.count;
  tl_edge *edges = tl_freezer_alloc(freezer, num_nodes + 1, sizeof *edges);
  tl_tensor **stored = edges ? tl_freezer_alloc(freezer, num_nodes, sizeof(void *)) : NULL;
  if (!stored) return freezer->env->code;
  tl_plan_request request = {0, 1, edges};
  TL_TRY(find_stored(freezer, edge, edges, &request.num_feeds, &resource->problem_op));
  edges[request.num_feeds] = edge;
  tl_plan *plan = NULL;
  tl_code code = TL_OK;
  for (int i = 0; code == TL_OK && i < request.num_feeds; i++) {
    code = read_stored(freezer, edges[i].node, &stored[i]);
  }
  if (code == TL_OK) code = tl_plan_create(freezer->initializers, &request, stored, &plan);
  if (code == TL_OK) code = tl_plan_run(plan, stored, value, INITIALIZER_LOOP_LIMIT, NULL);
  tl_plan_delete(plan);
  for (int i = 0; i < request.num_feeds; i++) tl_tensor_release(freezer->env, stored[i]);
  return code;
}

static tl_code evaluate(tl_freezer *freezer, tl_resource *resource, int part, tl_tensor **value) {
  tl_edge edge = tl_skip_identities(resource->initial[part]);
  tl_tensor *constant = tl_node_constant(edge.node);
  if (constant) {
    *value = tl_tensor_retain(constant);
    return TL_OK;
  }
  if (edge.node->operation.def == &tl_stored_op) return read_stored(freezer, edge.node, value);
  return compute(freezer, resource, edge, value);
}

static tl_code read_text_table(tl_freezer *freezer, tl_resource *table) {
  tl_tensor *path;
  TL_TRY(evaluate(freezer, table, 0, &path));
  tl_tensor *contents = tl_read_asset(freezer, path);
  tl_code code = contents ? tl_parse_text_table(freezer->env, table, contents) : freezer->env->code;
  if (code != TL_OK && contents) {
    tl_bytes name = tl_box_bytes(*(tl_box *const *)path->data);
    tl_fail_within(freezer->env, "%.*s", (int)name.size, name.data);
  }
  tl_tensor_release(freezer->env, contents);
  tl_tensor_release(freezer->env, path);
  return code;
}

static tl_code work_out(tl_freezer *freezer, tl_resource *resource) {
  bool is_set = resource->initial[0].node;
  if (!is_set && tl_resource_op_kind_of(resource->maker) != TL_MAKE_MUTABLE_TABLE) {
    return tl_fail(freezer->env, TL_UNIMPLEMENTED, "nothing initialises it");
  }
  for (int part = 0; part <= tl_is_table(resource); part++) {
    if (!tl_is_dtype_in(resource->maker->attrs[TL_RESOURCE_DTYPE + part].integer, TL_VALUES)) {
      return tl_fail(freezer->env, TL_UNIMPLEMENTED, "its dtype is not supported");
    }
  }
  if (resource->text_file) return read_text_table(freezer, resource);
  for (int part = 0; part <= tl_is_table(resource); part++) {
    tl_dtype dtype = (tl_dtype)resource->maker->attrs[TL_RESOURCE_DTYPE + part].integer;
    tl_tensor **tensor = &resource->tensors[part];
    if (is_set) {
      TL_TRY(evaluate(freezer, resource, part, tensor));
    } else {
      *tensor = tl_tensor_create(freezer->env, dtype, 1, &(tl_dim){0});
    }
    TL_TRY_ALLOC(*tensor);
    if ((*tensor)->dtype == dtype) continue;
    return tl_fail(freezer->env, TL_DATA_LOSS, "it is %s, but its saved value is %s",
                   tl_dtype_name(dtype), tl_fact_phrase(*tensor).text);
  }
  return TL_OK;
}

tl_code tl_settle_resource(tl_freezer *freezer, tl_resource *resource) {
  tl_env *env = freezer->env;
  if (resource->tensors[0] || resource->problem) return TL_OK;
  tl_code code = work_out(freezer, resource);
  if (code == TL_OK || code == TL_RESOURCE_EXHAUSTED) return code;
  if (code != TL_UNIMPLEMENTED) return tl_fail_within_node(env, resource->maker);
  resource->problem = tl_arena_copy(env, &freezer->arena, env->message, strlen(env->message));
  return resource->problem ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static tl_node *emit_values(const tl_copier *copier, tl_resource *resource, int part,
                            const char *name) {
  const tl_attr *dtype = &resource->maker->attrs[TL_RESOURCE_DTYPE + part];
  tl_tensor *values = resource->tensors[part];
  tl_node *node = tl_emit_constant(copier, name, tl_tensor_retain(values));
  if (!node || values->dtype == dtype->integer) return node;
  node = tl_emit_node(copier, "numbers", "StringToNumber", 1, &(tl_edge){node});
  return node && tl_graph_set_attr(copier->target, node, "out_type", dtype) == TL_OK ? node : NULL;
}

static tl_node *emit_part(const tl_copier *copier, tl_resource *resource, int part) {
  if (tl_settle_resource(copier->freezer, resource)) return NULL;
  if (part == TL_INDEX && !resource->problem) {
    tl_edge keys = {tl_resource_part(copier, resource, TL_KEYS)};
    return keys.node ? tl_emit_node(copier, "index", "HashIndex", 1, &keys) : NULL;
  }
  const char *name = tl_free_name(copier, resource->name, !copier->target->name);
  if (!name) return NULL;
  if (!resource->problem) return emit_values(copier, resource, part, name);
  /* Under the name of the op that is lacking, whose module may yet be linked. */
  const char *type = resource->problem_op ? resource->problem_op : resource->maker->type;
  return tl_graph_add_unsupported(copier->target, name, type, resource->problem);
}

tl_node *tl_resource_part(const tl_copier *copier, tl_resource *resource, int part) {
  bool in_function = copier->target->name;
  tl_node **parts = resource->copies[in_function].parts;
  if (resource->copies[in_function].graph != copier->target) {
    resource->copies[in_function].graph = copier->target;
    memset(parts, 0, TL_MOST_PARTS * sizeof(tl_node *));
  }
  if (!parts[part]) parts[part] = emit_part(copier, resource, part);
  return parts[part];
}
