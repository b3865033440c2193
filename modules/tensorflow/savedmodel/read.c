/* Imports a SavedModel's graph with one of its signatures, and freezes it. It runs as TensorFlow
 * Serving would run it, so the objects that Python saves beside the graph are not read. */
#include <string.h>

#include "tensor/box.h"
#include "tensorflow/freeze/freeze.h"
#include "tensorflow/graphdef/graphdef.h"
#include "tensorflow/import/data_types.h"
#include "tensorflow/savedmodel/meta_graph.h"
#include "tensorflow/savedmodel/savedmodel.h"

typedef struct loader {
  const tl_model *model;
  tl_reader meta; /* its arena keeps the names below */
  tl_span meta_graph;
  const char *initializers[2];
  tl_named_tensors ports[TL_PORT_OUTPUT + 1];
  tl_named_tensors assets;
  tl_bundle *bundle;
  tl_importer *importer;
  tl_graph *source;
} loader;

static tl_code read_meta_graph(loader *it) {
  tl_reader *reader = &it->meta;
  tl_span signature;
  TL_TRY(tl_choose_meta_graph(reader, &it->meta_graph));
  TL_TRY(tl_choose_signature(reader, it->meta_graph, it->model->signature, &signature));
  TL_TRY(tl_list_signature(reader, signature, true, &it->ports[TL_PORT_INPUT]));
  TL_TRY(tl_list_signature(reader, signature, false, &it->ports[TL_PORT_OUTPUT]));
  it->initializers[0] = tl_restore_op_of(reader, it->meta_graph);
  it->initializers[1] = tl_init_op_of(reader, it->meta_graph);
  if (!it->ports[TL_PORT_OUTPUT].count) {
    return tl_fail(reader->env, TL_INVALID_ARGUMENT, "the signature has no outputs");
  }
  return tl_list_assets(reader, it->meta_graph, &it->assets);
}

/* Before the graph is read, so that a host which must fetch them starts at once. */
static tl_code ask_for_files(loader *it) {
  const tl_model *model = it->model;
  for (size_t i = 0; i < it->assets.count; i++) {
    tl_code code = tl_model_open(model, it->assets.items[i].name, &(tl_source){0});
    if (code != TL_OK && code != TL_NOT_FOUND) return code;
  }
  if (*it->initializers[0]) {
    it->bundle = tl_bundle_open(model);
    if (!it->bundle) return model->env->code;
  }
  return tl_model_check_arrived(model);
}

/* ---- Stand-ins ----
 * Any tensor may be an input, or may be given an asset's path. A new node then takes its place. */

static tl_code add_stand_in(loader *it, tl_named_tensor *tensor, const char *op) {
  const tl_graph *graph = it->importer->graph;
  size_t bytes = strlen(tensor->name) + 16;
  char *name = tl_reader_room(&it->meta, bytes);
  TL_TRY_ALLOC(name);
  tl_text text = tl_text_over(name, bytes);
  tl_text_add(&text, tensor->name);
  tl_edge taken;
  for (int number = graph->nodes.count; tl_graph_lookup(graph, name, &taken); number++) {
    text = tl_text_over(name, bytes);
    tl_text_format(&text, "%s_%d", tensor->name, number);
  }
  TL_TRY(tl_import_node(it->importer, name, op));
  return tl_import_replacement(it->importer, tensor->reference);
}

static tl_code add_input(loader *it, tl_named_tensor *input) {
  tl_edge edge;
  if (!tl_graph_lookup(it->importer->graph, input->reference, &edge) ||
      tl_node_is(edge.node, "Placeholder") || tl_node_is(edge.node, "PlaceholderWithDefault")) {
    return TL_OK;
  }
  tl_attr dtype = {TL_ATTR_TYPE, .integer = tl_dtype_from_tensorflow((uint32_t)input->data_type)};
  TL_TRY(add_stand_in(it, input, "Placeholder"));
  TL_TRY(tl_import_attr(it->importer, "dtype", &dtype));
  if (!input->shape) return TL_OK;
  tl_attr shape;
  TL_TRY(tl_read_shape(&it->meta, input->shape, &shape));
  return tl_import_attr(it->importer, "shape", &shape);
}

static tl_code add_asset(loader *it, tl_named_tensor *asset) {
  tl_env *env = it->model->env;
  TL_TRY(add_stand_in(it, asset, "Const"));
  tl_tensor *path = tl_tensor_create(env, TL_STRING, 0, NULL);
  TL_TRY_ALLOC(path);
  tl_code code = tl_box_string(env, (tl_bytes){asset->name, strlen(asset->name)}, path->data);
  if (code != TL_OK) {
    tl_tensor_release(env, path);
    return code;
  }
  tl_boxes_retain(path->data, 1);
  return tl_import_value(it->importer, path);
}

static tl_code import_graph(loader *it) {
  it->importer = tl_importer_new(it->model->env);
  TL_TRY_ALLOC(it->importer);
  it->importer->keeps_resources = true;
  tl_span graph_def = tl_graph_def_of(&it->meta, it->meta_graph);
  TL_TRY(tl_import_graphdef(it->importer, it->model->file, graph_def));
  for (size_t i = 0; i < it->assets.count; i++) TL_TRY(add_asset(it, &it->assets.items[i]));
  for (tl_port_kind kind = TL_PORT_INPUT; kind <= TL_PORT_OUTPUT; kind++) {
    for (size_t i = 0; i < it->ports[kind].count; i++) {
      tl_named_tensor *port = &it->ports[kind].items[i];
      if (kind == TL_PORT_INPUT) TL_TRY(add_input(it, port));
      if (!tl_import_port(it->importer, kind, port->name, port->reference))
        return it->model->env->code;
    }
  }
  it->source = tl_import_finish(it->importer);
  return it->source ? TL_OK : it->model->env->code;
}

static tl_code load(loader *it, tl_graph **graph) {
  tl_env *env = it->model->env;
  TL_TRY(tl_reader_verdict(&it->meta, read_meta_graph(it), "SavedModel"));
  TL_TRY(ask_for_files(it));
  TL_TRY(tl_reader_verdict(&it->meta, import_graph(it), "SavedModel"));
  tl_freezing job = {it->source, .bundle = it->bundle, .model = it->model};
  for (size_t i = 0; i < TL_COUNT_OF(job.initializers); i++) {
    const char *name = it->initializers[i];
    tl_edge edge = {0};
    if (*name && !tl_graph_lookup(it->source, name, &edge)) {
      return tl_fail(env, TL_INVALID_ARGUMENT, "the graph lacks its initialiser '%s'", name);
    }
    job.initializers[i] = edge.node;
  }
  *graph = tl_freeze(&job);
  return *graph ? TL_OK : env->code;
}

tl_graph *tl_saved_model_read(const tl_model *model) {
  tl_env *env = model->env;
  loader it = {model, {.decoder.source = model->file, .env = env}};
  tl_graph *graph = NULL;
  load(&it, &graph);
  tl_graph_release(it.source);
  if (it.importer) tl_importer_delete(it.importer);
  tl_bundle_close(it.bundle);
  tl_free(env, it.assets.items);
  for (size_t i = 0; i < TL_COUNT_OF(it.ports); i++) tl_free(env, it.ports[i].items);
  tl_arena_free(env, &it.meta.arena);
  return graph;
}
