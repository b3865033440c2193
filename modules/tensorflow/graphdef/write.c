/* Writes a graph as a GraphDef that TensorFlow can import. */
#include <string.h>

#include "tensorflow/graphdef/graphdef.h"
#include "tensorflow/graphdef/scans.h"
#include "tensorflow/graphdef/writer.h"

tl_code tl_refuse_to_save(const tl_writer *writer, const tl_node *node) {
  return tl_fail(writer->graph->env, TL_UNIMPLEMENTED, "cannot save %s '%s': it is not supported",
                 node->type, node->name);
}

static tl_code write_node(tl_writer *writer, const tl_node *node) {
  if (tl_is_expanded(node)) return tl_write_expanded(writer, node);
  if (tl_is_argument(writer->graph, node)) return TL_OK;
  tl_begin_node(writer, node, 0, tl_is_scan(node->operation.def) ? TL_SCAN_AS_SAVED : node->type);
  tl_write_sources(writer, node, 0);
  tl_write_attrs(writer, node);
  tl_encode_close(&writer->encoder);
  return TL_OK;
}

/* As the function's maps know it. */
static void write_function_port_name(tl_writer *writer, tl_port_kind kind, int index) {
  if (kind == TL_PORT_OUTPUT) {
    tl_write_result_name(writer, index);
  } else {
    tl_write_name(writer, NAME, tl_port_edge(&writer->graph->ports[kind], index)->node, 0);
  }
}

static void write_function_signature(tl_writer *writer) {
  tl_encoder *encoder = &writer->encoder;
  tl_encode_open(encoder, FUNCTION_SIGNATURE);
  tl_write_text(writer, NAME, writer->graph->name);
  for (tl_port_kind kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &writer->graph->ports[kind];
    for (int i = 0; i < ports->count; i++) {
      const tl_edge *edge = tl_port_edge(ports, i);
      if (kind == TL_PORT_REQUIRED) {
        tl_write_name(writer, SIGNATURE_CONTROL_OUTPUT, edge->node, 0);
        continue;
      }
      tl_encode_open(encoder, kind == TL_PORT_INPUT ? SIGNATURE_INPUT : SIGNATURE_OUTPUT);
      write_function_port_name(writer, kind, i);
      tl_encode_number(encoder, ARGUMENT_TYPE, (uint64_t)tl_data_type_of(writer, edge));
      tl_encode_close(encoder);
    }
  }
  tl_encode_number(encoder, SIGNATURE_IS_STATEFUL, true);
  tl_encode_close(encoder);
}

static void write_quantization(tl_encoder *encoder, tl_quantization quantization) {
  uint32_t bits;
  memcpy(&bits, &quantization.scale, sizeof bits);
  if (!bits) return;
  tl_encode_number(encoder, PORT_SCALE, bits);
  tl_encode_number(encoder, PORT_ZERO_POINT, (uint64_t)quantization.zero_point);
}

/* The maps from names to tensors and nodes. A function has none for its inputs. */
static void write_ports(tl_writer *writer) {
  bool function = writer->graph->name;
  tl_port_kind first = function ? TL_PORT_OUTPUT : TL_PORT_INPUT;
  for (tl_port_kind kind = first; kind <= TL_PORT_REQUIRED; kind++) {
    const tl_symbol_table *ports = &writer->graph->ports[kind];
    uint32_t in_function = kind == TL_PORT_OUTPUT ? FUNCTION_RETURN : FUNCTION_CONTROL_RETURN;
    for (int i = 0; i < ports->count; i++) {
      const tl_port *port = ports->items[i];
      tl_encode_open(&writer->encoder, function ? in_function : GRAPH_PORTS(kind));
      if (function) {
        write_function_port_name(writer, kind, i);
      } else {
        tl_write_text(writer, ENTRY_KEY, port->name);
      }
      if (kind == TL_PORT_REQUIRED) {
        tl_write_name(writer, ENTRY_VALUE, port->edge.node, 0);
      } else {
        tl_write_edge(writer, ENTRY_VALUE, &port->edge);
      }
      if (!function) write_quantization(&writer->encoder, port->quantization);
      tl_encode_close(&writer->encoder);
    }
  }
}

/* The nodes and the signature of the graph or of a function. */
static tl_code write_body(tl_writer *writer, tl_graph *graph) {
  writer->graph = graph;
  TL_FOR_EACH_NODE(graph, node) {
    if (!node->operation.def) return tl_refuse_to_save(writer, node);
  }
  TL_TRY(tl_facts_new(graph, &writer->facts));
  writer->facts->inference->lenient = true;
  tl_code code = tl_facts_infer(writer->facts);
  for (int i = 0; code == TL_OK && i < graph->nodes.count; i++) {
    code = write_node(writer, graph->nodes.items[i]);
  }
  if (graph->name) write_function_signature(writer);
  write_ports(writer);
  tl_facts_delete(writer->facts);
  return code;
}

static tl_code write_file(tl_writer *writer, tl_graph *graph) {
  tl_encoder *encoder = &writer->encoder;
  TL_TRY(write_body(writer, graph));
  if (graph->imported) tl_encode_number(encoder, GRAPH_IMPORTED, true);
  tl_encode_open(encoder, GRAPH_LIBRARY);
  for (int i = 0; i < graph->functions.count; i++) {
    tl_encode_open(encoder, LIBRARY_FUNCTION);
    TL_TRY(write_body(writer, graph->functions.items[i]));
    tl_encode_close(encoder);
  }
  tl_encode_close(encoder);
  tl_encode_open(encoder, GRAPH_VERSIONS);
  tl_encode_number(encoder, VERSIONS_PRODUCER, VERSION_WRITTEN);
  tl_encode_close(encoder);
  return TL_OK;
}

tl_code tl_graphdef_write(tl_graph *graph, tl_tensor **bytes) {
  tl_env *env = graph->env;
  tl_writer writer = {0};
  TL_TRY(write_file(&writer, graph));
  if (writer.encoder.peak == TL_LONGEST_MESSAGE) {
    return tl_fail(env, TL_RESOURCE_EXHAUSTED, "a GraphDef holds less than 2 GiB");
  }
  tl_tensor *file = tl_tensor_create(env, TL_UINT8, 1, &(tl_dim){(tl_dim)writer.encoder.peak});
  TL_TRY_ALLOC(file);
  writer.encoder.data = file->data;
  writer.encoder.size = 0;
  tl_code code = write_file(&writer, graph);
  file->size = (size_t)(file->dims[0] = (tl_dim)writer.encoder.size);
  if (code == TL_OK) {
    *bytes = file;
  } else {
    tl_tensor_release(env, file);
  }
  return code;
}
