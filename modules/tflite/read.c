/* Chooses a model's signature, and gives its subgraph's graph the inputs and outputs. */
#include <string.h>

#include "tflite/tflite.h"
#include "tflite/translate/operator.h"

/* What a file may make the reader do: so much, and so much more for each of its bytes. Constants
 * are counted each time that they are widened or permuted. */
enum { FREE_BYTES = 256 << 20, BYTES_A_BYTE = 16 };
enum { FREE_ITEMS = 1 << 16, FREE_READS = 1 << 22, READS_A_BYTE = 8 };

static const char DEFAULT_SIGNATURE[] = "serving_default";

static void list_signatures(tl_lite *r, tl_vector signatures, const char *wanted) {
  tl_text text = tl_text_over(r->env->message, TL_MESSAGE_CAPACITY);
  tl_text_format(&text, "the model has no signature '%s'; it has %s", wanted,
                 signatures.count ? "" : "none");
  for (size_t i = 0; i < signatures.count && text.length + 1 < text.capacity; i++) {
    tl_vector key =
        tl_flat_vector(&r->file, tl_flat_table_at(&r->file, signatures, i), SIGNATURE_KEY, 1);
    tl_text_format(&text, "%s'%s'", i ? ", " : "", tl_flat_phrase(&r->file, key).text);
  }
  tl_lite_check(r, r->env->code = TL_NOT_FOUND);
}

/* Without one of the default name, the first; and 0 where there are none. */
static tl_table choose_signature(tl_lite *r, tl_vector signatures, const char *wanted) {
  for (size_t i = 0; i < signatures.count && tl_lite_ok(r); i++) {
    tl_table signature = tl_flat_table_at(&r->file, signatures, i);
    tl_vector key = tl_flat_vector(&r->file, signature, SIGNATURE_KEY, 1);
    if (!strcmp(tl_flat_phrase(&r->file, key).text, wanted ? wanted : DEFAULT_SIGNATURE))
      return signature;
  }
  if (wanted && tl_lite_ok(r)) list_signatures(r, signatures, wanted);
  return signatures.count ? tl_flat_table_at(&r->file, signatures, 0) : 0;
}

static void add_placeholder(tl_lite *r, tl_lite_tensor *tensor, const char *name) {
  if (!tensor->dtype) {
    tl_lite_refuse(r, "Tensorlet lacks the type, the rank or the quantisation of input '%s'", name);
  }
  size_t first = r->num_pending;
  tl_edge edge =
      tl_lite_set_type(r, tl_lite_emit(r, "Placeholder", 0, NULL), "dtype", tensor->dtype);
  int64_t dims[TL_MAX_RANK];
  for (int axis = 0; axis < tensor->rank; axis++)
    dims[axis] = tensor->varying_axes >> axis & 1 ? -1 : tensor->dims[axis];
  if (tensor->rank || tensor->has_rank || !r->marks_ranks)
    tl_lite_set(r, edge, "shape", (tl_attr){TL_ATTR_SHAPE, tensor->rank, .integers = dims});
  tl_lite_name_nodes(r, first, name, edge.node, NULL);
  tl_lite_give(tensor, edge);
}

static void add_port(tl_lite *r, tl_port_kind kind, tl_lite_tensor *tensor, tl_vector stored_name) {
  tl_phrase name = tl_flat_phrase(&r->file, stored_name);
  const tl_symbol_table *ports = &r->graph->ports[kind];
  if (!*name.text || tl_symbol_table_find(ports, name.text, NULL)) {
    tl_text text = tl_text_over(name.text, sizeof name.text);
    tl_text_format(&text, "%s_%d", kind == TL_PORT_INPUT ? "input" : "output", ports->count);
  }
  if (kind == TL_PORT_INPUT && !tensor->edge.node) add_placeholder(r, tensor, name.text);
  size_t first = r->num_pending;
  tl_edge edge = tl_lite_stored(r, tensor);
  if (r->code == TL_UNIMPLEMENTED && kind == TL_PORT_OUTPUT) {
    r->code = TL_OK;
    tl_lite_reject(r, "nothing gives output '%s' a value", name.text);
  }
  tl_lite_name_nodes(r, first, name.text, edge.node, NULL);
  if (!tl_lite_ok(r) || !tl_lite_check(r, tl_graph_add_port(r->graph, kind, name.text, edge)))
    return;
  if (tensor->num_scales == 1)
    tl_graph_last_port(r->graph, kind)->quantization =
        (tl_quantization){tensor->scales[0], tensor->zero_point};
}

static void add_ports(tl_lite *r, tl_port_kind kind, const tl_lite_subgraph *subgraph,
                      tl_table signature) {
  tl_flat *file = &r->file;
  bool inputs = kind == TL_PORT_INPUT;
  tl_vector list =
      signature ? tl_flat_vector(file, signature, inputs ? SIGNATURE_INPUTS : SIGNATURE_OUTPUTS, 4)
      : inputs  ? subgraph->inputs
                : subgraph->outputs;
  for (size_t i = 0; i < list.count && tl_lite_spend_items(r, 1); i++) {
    tl_table entry = signature ? tl_flat_table_at(file, list, i) : 0;
    int64_t number = signature ? tl_flat_integer(file, entry, TENSOR_MAP_INDEX, 4, 0)
                               : tl_flat_item(file, list, i);
    tl_lite_tensor *tensor = tl_lite_tensor_at(r, subgraph, number);
    if (tensor)
      add_port(r, kind, tensor,
               signature ? tl_flat_vector(file, entry, TENSOR_MAP_NAME, 1) : tensor->name);
  }
}

static void read_model(tl_lite *r, const char *wanted) {
  tl_flat *file = &r->file;
  char identifier[4];
  tl_flat_copy(file, 4, identifier, sizeof identifier);
  if (memcmp(identifier, "TFL3", sizeof identifier) != 0)
    tl_lite_reject(r, "it lacks the mark TFL3");
  tl_table model = tl_flat_root(file);
  int64_t version = tl_flat_integer(file, model, MODEL_VERSION, 4, 0);
  if (version != TL_LITE_SCHEMA_VERSION)
    tl_lite_reject(r, "its schema has version %d, not %d", (int)version, TL_LITE_SCHEMA_VERSION);
  r->operator_codes = tl_flat_vector(file, model, MODEL_OPERATOR_CODES, 4);
  r->subgraphs = tl_flat_vector(file, model, MODEL_SUBGRAPHS, 4);
  r->buffers = tl_flat_vector(file, model, MODEL_BUFFERS, 4);
  tl_table signature =
      choose_signature(r, tl_flat_vector(file, model, MODEL_SIGNATURES, 4), wanted);
  tl_lite_subgraph subgraph;
  if (!tl_lite_open_subgraph(r, tl_flat_integer(file, signature, SIGNATURE_SUBGRAPH, 4, 0),
                             &subgraph))
    return;
  r->graph->imported = true;
  add_ports(r, TL_PORT_INPUT, &subgraph, signature);
  tl_lite_translate_subgraph(r, &subgraph);
  add_ports(r, TL_PORT_OUTPUT, &subgraph, signature);
}

static tl_code read_into(tl_graph *graph, const tl_model *model) {
  tl_env *env = model->env;
  tl_lite *r = tl_alloc_zeroed(env, sizeof *r);
  TL_TRY_ALLOC(r);
  uint64_t size = model->file.size;
  r->env = env;
  r->graph = graph;
  r->file.source = model->file;
  r->file.reads_left = FREE_READS + READS_A_BYTE * size;
  r->bytes_left = FREE_BYTES + BYTES_A_BYTE * size;
  r->items_left = (int64_t)(FREE_ITEMS + size / 2);
  read_model(r, model->signature);
  tl_lite_ok(r);
  tl_code code = r->code;
  for (int i = 0; i < r->resources.count; i++) {
    tl_lite_resource *resource = r->resources.items[i];
    tl_tensor_release(env, resource->keys);
    tl_tensor_release(env, resource->values);
  }
  tl_free(env, r->pending);
  tl_arena_free(env, &r->arena);
  tl_free(env, r);
  return code == TL_OK ? tl_graph_seal(graph) : code;
}

tl_graph *tl_tflite_read(const tl_model *model) {
  tl_graph *graph = tl_graph_create(model->env);
  if (!graph || read_into(graph, model) == TL_OK) return graph;
  tl_graph_release(graph);
  return NULL;
}
