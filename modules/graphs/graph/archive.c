#include "graphs/graph/archive.h"

#include <string.h>

#include "ops/lookup.h"

/* ---- Writing ---- */

static void write_text(const tl_archive *archive, const char *text) {
  tl_archive_write_bytes(archive, text, text ? strlen(text) : 0);
}

void tl_archive_write_edge(const tl_archive *archive, tl_edge edge) {
  int numbers[] = {edge.node->index, edge.output};
  TL_TRANSFER(archive, numbers);
}

static void write_node(const tl_archive *archive, const tl_node *node) {
  const tl_op_def *def = node->operation.def;
  TL_TRANSFER(archive, *node);
  write_text(archive, node->name);
  if (node->source_type) write_text(archive, node->source_type);
  if (!def) {
    write_text(archive, node->type);
    write_text(archive, node->problem);
    return;
  }
  for (int i = 0; i < tl_attr_count(def); i++) {
    const tl_attr *attr = &node->attrs[i];
    TL_TRANSFER(archive, *attr);
    if (attr->kind == TL_ATTR_TENSOR) {
      tl_archive_write_tensor(archive, attr->tensor);
    } else if (attr->kind >= TL_ATTR_STRING) {
      tl_archive_write_bytes(archive, attr->text, tl_attr_bytes(attr));
    }
  }
}

static void write_body(const tl_archive *archive, const tl_graph *graph) {
  TL_TRANSFER(archive, graph->nodes.count);
  for (int i = 0; i < graph->nodes.count; i++) write_node(archive, graph->nodes.items[i]);
  for (int i = 0; i < graph->nodes.count; i++) {
    const tl_node *node = graph->nodes.items[i];
    for (int k = 0; k < node->num_sources; k++) tl_archive_write_edge(archive, node->inputs[k]);
  }
  for (int kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &graph->ports[kind];
    TL_TRANSFER(archive, ports->count);
    for (int i = 0; i < ports->count; i++) {
      const tl_port *port = ports->items[i];
      write_text(archive, port->name);
      tl_archive_write_edge(archive, port->edge);
      TL_TRANSFER(archive, port->quantization);
    }
  }
}

void tl_archive_write_graph(const tl_archive *archive, const tl_graph *graph) {
  TL_TRANSFER(archive, graph->imported);
  TL_TRANSFER(archive, graph->rewrites);
  TL_TRANSFER(archive, graph->functions.count);
  for (int i = 0; i < graph->functions.count; i++) {
    const tl_graph *function = graph->functions.items[i];
    write_text(archive, function->name);
    write_body(archive, function);
  }
  write_body(archive, graph);
}

/* ---- Reading ---- */

typedef struct reader {
  const tl_archive *archive;
  tl_arena arena; /* names and lists, until the graph has its copies */
} reader;

static void *read_bytes(reader *it) { return tl_archive_read_bytes(it->archive, &it->arena); }

static int read_count(const reader *it) {
  int count = 0;
  TL_TRANSFER(it->archive, count);
  return count;
}

tl_edge tl_archive_read_edge(const tl_archive *archive, const tl_graph *graph) {
  int numbers[2] = {0};
  TL_TRANSFER(archive, numbers);
  return (tl_edge){graph->nodes.items[numbers[0]], numbers[1]};
}

static tl_code read_attr(reader *it, tl_attr *attr) {
  TL_TRANSFER(it->archive, *attr);
  if (attr->kind == TL_ATTR_TENSOR) {
    attr->tensor = tl_archive_read_tensor(it->archive);
    TL_TRY_ALLOC(attr->tensor);
  } else if (attr->kind >= TL_ATTR_STRING) {
    attr->text = read_bytes(it);
    TL_TRY_ALLOC(attr->text);
  }
  return TL_OK;
}

static tl_node *read_operation(reader *it, tl_graph *graph, const char *name,
                               tl_operation operation) {
  tl_attr attrs[TL_MAX_ATTRS] = {0};
  int count = tl_attr_count(operation.def);
  int read = 0;
  while (read < count && read_attr(it, &attrs[read]) == TL_OK) read++;
  operation.attrs = attrs;
  tl_node *node = read < count ? NULL : tl_graph_add_operation(graph, name, &operation, 0, NULL);
  for (int i = 0; i < read; i++) {
    if (attrs[i].kind == TL_ATTR_TENSOR) tl_tensor_release(graph->env, attrs[i].tensor);
  }
  return node;
}

static tl_node *read_unsupported(reader *it, tl_graph *graph, const char *name) {
  const char *type = read_bytes(it);
  const char *problem = type ? read_bytes(it) : NULL;
  return problem ? tl_graph_add_unsupported(graph, name, type, *problem ? problem : NULL) : NULL;
}

/* Leaves room for its edges, which may lead to nodes that come later. */
static tl_code read_node(reader *it, tl_graph *graph) {
  tl_node header = {0};
  TL_TRANSFER(it->archive, header);
  tl_arena_clear(graph->env, &it->arena);
  const char *name = read_bytes(it);
  TL_TRY_ALLOC(name);
  const char *source_type = header.source_type ? read_bytes(it) : "";
  TL_TRY_ALLOC(source_type);
  tl_node *node = header.operation.def ? read_operation(it, graph, name, header.operation)
                                       : read_unsupported(it, graph, name);
  TL_TRY_ALLOC(node);
  if (header.source_type) TL_TRY(tl_graph_set_source_type(graph, node, source_type));
  node->num_inputs = header.num_inputs;
  node->num_sources = header.num_sources;
  node->inputs = tl_graph_alloc(graph, (size_t)node->num_sources * sizeof(tl_edge));
  return node->inputs ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static tl_code read_body(reader *it, tl_graph *graph) {
  for (int left = read_count(it); left; left--) TL_TRY(read_node(it, graph));
  for (int i = 0; i < graph->nodes.count; i++) {
    tl_node *node = graph->nodes.items[i];
    for (int k = 0; k < node->num_sources; k++) {
      node->inputs[k] = tl_archive_read_edge(it->archive, graph);
    }
  }
  for (tl_port_kind kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    for (int left = read_count(it); left; left--) {
      const char *name = read_bytes(it);
      TL_TRY_ALLOC(name);
      TL_TRY(tl_graph_add_port(graph, kind, name, tl_archive_read_edge(it->archive, graph)));
      TL_TRANSFER(it->archive, tl_graph_last_port(graph, kind)->quantization);
    }
  }
  return TL_OK;
}

static tl_code read_graph(reader *it, tl_graph *graph) {
  TL_TRANSFER(it->archive, graph->imported);
  TL_TRANSFER(it->archive, graph->rewrites);
  for (int left = read_count(it); left; left--) {
    const char *name = read_bytes(it);
    tl_graph *function = name ? tl_graph_add_function(graph, name) : NULL;
    TL_TRY_ALLOC(function);
    TL_TRY(read_body(it, function));
  }
  TL_TRY(read_body(it, graph));
  return tl_graph_seal(graph);
}

tl_graph *tl_archive_read_graph(const tl_archive *archive) {
  tl_graph *graph = tl_graph_create(archive->env);
  if (!graph) return NULL;
  reader it = {archive};
  tl_code code = read_graph(&it, graph);
  tl_arena_free(archive->env, &it.arena);
  if (code == TL_OK) return graph;
  tl_graph_release(graph);
  return NULL;
}
