/* Writes a graph as a GraphDef that TensorFlow can import. */
#include "formats/graphdef.h"
#include "formats/writer.h"

tl_code tl_refuse_to_save(const tl_writer *writer, const tl_node *node) {
  return tl_fail(writer->graph->env, TL_UNIMPLEMENTED, "cannot save %s '%s': it is not supported",
                 node->type, node->name);
}

static tl_code write_node(tl_writer *writer, int32_t index) {
  const tl_node *node = &writer->graph->nodes[index];
  if (tl_is_expanded(node)) return tl_write_expanded(writer, index);
  if (tl_is_argument(writer->graph, node)) return TL_OK;
  tl_begin_node(writer, index, 0, node->type);
  for (int i = 0; i < node->num_inputs; i++) tl_write_edge(writer, NODE_INPUT, node->inputs[i]);
  tl_write_controls(writer, node);
  tl_write_attrs(writer, index);
  tl_encode_close(&writer->encoder);
  return TL_OK;
}

static void write_function_signature(tl_writer *writer) {
  const tl_graph *function = writer->graph;
  tl_encoder *encoder = &writer->encoder;
  tl_encode_open(encoder, FUNCTION_SIGNATURE);
  tl_write_text(writer, NAME, function->name);
  for (int i = -function->num_inputs; i < function->num_outputs; i++) {
    tl_edge edge =
        i < 0 ? function->inputs[function->num_inputs + i].edge : function->outputs[i].edge;
    tl_encode_open(encoder, i < 0 ? SIGNATURE_INPUT : SIGNATURE_OUTPUT);
    if (i < 0) {
      tl_write_name(writer, NAME, edge.node, 0);
    } else {
      tl_write_result_name(writer, i);
    }
    tl_encode_number(encoder, ARGUMENT_TYPE, (uint64_t)tl_data_type_of(writer, edge));
    tl_encode_close(encoder);
  }
  tl_encode_number(encoder, SIGNATURE_IS_STATEFUL, true);
  for (int i = 0; i < function->num_required; i++) {
    tl_write_name(writer, SIGNATURE_CONTROL_OUTPUT, function->required[i], 0);
  }
  tl_encode_close(encoder);
  for (int i = 0; i < function->num_required; i++) {
    tl_encode_open(encoder, FUNCTION_CONTROL_RETURN);
    tl_write_name(writer, ENTRY_KEY, function->required[i], 0);
    tl_write_name(writer, ENTRY_VALUE, function->required[i], 0);
    tl_encode_close(encoder);
  }
}

static void write_ports(tl_writer *writer, uint32_t tag, const tl_port *ports, int count) {
  for (int i = 0; i < count; i++) {
    tl_encode_open(&writer->encoder, tag);
    if (tag == FUNCTION_RETURN) {
      tl_write_result_name(writer, i);
    } else {
      tl_write_text(writer, ENTRY_KEY, ports[i].name);
    }
    tl_write_edge(writer, ENTRY_VALUE, ports[i].edge);
    tl_encode_close(&writer->encoder);
  }
}

static tl_code write_inferred(tl_writer *writer, tl_reasoner *reasoner) {
  const tl_graph *graph = writer->graph;
  TL_TRY(tl_inference_start(&writer->inference, graph, reasoner));
  TL_TRY(tl_inference_run(&writer->inference));
  for (int i = 0; i < graph->num_nodes; i++) TL_TRY(write_node(writer, i));
  if (graph->outer) {
    write_function_signature(writer);
  } else {
    write_ports(writer, GRAPH_INPUT, graph->inputs, graph->num_inputs);
  }
  write_ports(writer, graph->outer ? FUNCTION_RETURN : GRAPH_OUTPUT, graph->outputs,
              graph->num_outputs);
  return TL_OK;
}

/* The nodes and the signature of the graph or of a function. */
static tl_code write_body(tl_writer *writer, const tl_graph *graph) {
  tl_env *env = graph->env;
  writer->graph = graph;
  for (int i = 0; i < graph->num_nodes; i++) {
    const tl_node *node = &graph->nodes[i];
    if (!node->operation.def) return tl_refuse_to_save(writer, node);
  }
  tl_arena arena = {0};
  tl_reasoner reasoner = {tl_symbols_new(env), &arena, .lenient = true};
  TL_TRY_ALLOC(reasoner.symbols);
  tl_code code = write_inferred(writer, &reasoner);
  tl_inference_end(&writer->inference);
  tl_symbols_delete(reasoner.symbols);
  tl_arena_free(env, &arena);
  return code;
}

static tl_code write_file(tl_writer *writer, const tl_graph *graph) {
  tl_encoder *encoder = &writer->encoder;
  TL_TRY(write_body(writer, graph));
  tl_encode_open(encoder, GRAPH_LIBRARY);
  for (int i = 0; i < graph->num_functions; i++) {
    tl_encode_open(encoder, LIBRARY_FUNCTION);
    TL_TRY(write_body(writer, graph->functions[i]));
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
  if (writer.encoder.peak > INT32_MAX) {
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
