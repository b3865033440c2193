/* Walks a GraphDef and hands what it finds to the importer. */
#include <string.h>

#include "tensorflow/graphdef/cases.h"
#include "tensorflow/graphdef/graphdef.h"
#include "tensorflow/graphdef/scans.h"
#include "tensorflow/graphdef/values.h"
#include "tensorflow/import/data_types.h"
#include "tensorflow/import/importer.h"

/* A constant may list one value for any number of elements. Together, constants may take this much
 * more than the file could spell out at one byte an int64. */
enum { MOST_REPEATED_BYTES = 256 << 20 };

/* A function's signature has declared its outputs. One that the map lacks reads nothing, which
 * the importer reports. */
static tl_code read_ports(tl_reader *reader, tl_importer *importer, tl_span message, uint32_t tag,
                          tl_port_kind kind) {
  for (tl_span entry; tl_decode_next(&reader->decoder, &message, tag, &entry);) {
    const char *name = tl_text_of(reader, entry, ENTRY_KEY);
    const char *tensor = tl_text_of(reader, entry, ENTRY_VALUE);
    if (tag == FUNCTION_RETURN) {
      TL_TRY(tl_import_result(importer, name, tensor));
      continue;
    }
    tl_imported_port *port = tl_import_port(importer, kind, name, tensor);
    if (!port) return reader->env->code;
    uint32_t scale = (uint32_t)tl_decode_last(&reader->decoder, entry, PORT_SCALE);
    memcpy(&port->quantization.scale, &scale, sizeof scale);
    port->quantization.zero_point =
        (int32_t)tl_decode_last(&reader->decoder, entry, PORT_ZERO_POINT);
  }
  return TL_OK;
}

/* Only the attributes that the op has are read, so the others may hold anything. */
static tl_code read_attribute(tl_reader *reader, tl_importer *importer, tl_span entry) {
  const tl_op_def *def = importer->node->operation.def;
  const char *name = tl_text_of(reader, entry, ENTRY_KEY);
  if (!tl_import_needs_attr(importer, name)) return TL_OK;
  tl_attr attr;
  tl_code code =
      tl_read_attr(reader, tl_decode_message(&reader->decoder, entry, ENTRY_VALUE), &attr);
  if (attr.kind == TL_ATTR_SHAPE && !attr.count && def == &tl_structure_ops[TL_PLACEHOLDER] &&
      reader->producer < VERSION_WITH_SCALAR_PLACEHOLDERS) {
    attr.count = TL_UNKNOWN_RANK;
  }
  if (code == TL_OK && attr.kind == TL_ATTR_FUNC) tl_import_use(importer, attr.text);
  if (code == TL_OK) code = tl_import_attr(importer, name, &attr);
  if (attr.kind == TL_ATTR_TENSOR) tl_tensor_release(reader->env, attr.tensor);
  return code == TL_UNIMPLEMENTED ? tl_graph_refuse(importer->graph, importer->node) : code;
}

static tl_code add_node(tl_reader *reader, tl_importer *importer, const char *name,
                        const char *type, tl_span node) {
  const tl_importer *callee = tl_symbol_table_find(&importer->outermost->functions, type, NULL);
  if (callee) tl_import_use(importer, type);
  if (callee) return tl_import_call(importer, name, callee);
  tl_attr step;
  if (!tl_read_scan(reader, type, node, &step)) return tl_import_node(importer, name, type);
  TL_TRY_ALLOC(step.text);
  TL_TRY(tl_import_node(importer, name, "Scan"));
  return tl_import_attr(importer, "_step", &step);
}

static tl_code read_node(tl_reader *reader, tl_importer *importer, const char *name,
                         const char *type, tl_span node) {
  const char *true_name = tl_text_of(reader, node, NODE_TRUE_NAME);
  TL_TRY(add_node(reader, importer, *true_name ? true_name : name, type, node));
  if (*true_name) TL_TRY(tl_import_alias(importer, name));
  tl_span field;
  for (uint32_t found; (found = tl_decode_next(&reader->decoder, &node, 0, &field));) {
    if (found == NODE_SOURCE_OP) {
      TL_TRY(
          tl_graph_set_source_type(importer->graph, importer->node, tl_read_text(reader, field)));
    }
    if (found == NODE_ATTR) TL_TRY(read_attribute(reader, importer, field));
    if (found == NODE_INPUT) TL_TRY(tl_import_input(importer, tl_read_text(reader, field)));
  }
  return TL_OK;
}

static tl_code read_nodes(tl_reader *reader, tl_importer *importer, tl_span message, uint32_t tag) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_span node; tl_decode_next(decoder, &message, tag, &node);) {
    tl_arena_clear(reader->env, &reader->arena);
    const char *name = tl_text_of(reader, node, NAME);
    const char *type = tl_text_of(reader, node, NODE_OP);
    decoder->damaged |= !*name || !*type;
    tl_code code = tl_is_case(type) ? tl_import_case(reader, importer, name, node)
                                    : read_node(reader, importer, name, type, node);
    if (code != TL_OK) return tl_fail_within(reader->env, "%s '%s'", type, name);
  }
  return TL_OK;
}

static tl_code read_signature(tl_reader *reader, tl_importer *function, tl_span signature) {
  tl_span argument;
  for (uint32_t tag; (tag = tl_decode_next(&reader->decoder, &signature, 0, &argument));) {
    if (tag != SIGNATURE_INPUT && tag != SIGNATURE_OUTPUT) continue;
    bool input = tag == SIGNATURE_INPUT;
    const char *name = tl_text_of(reader, argument, NAME);
    tl_imported_port *port =
        tl_import_port(function, input ? TL_PORT_INPUT : TL_PORT_OUTPUT, name, input ? name : "");
    if (!port) return reader->env->code;
    port->dtype = tl_dtype_from_tensorflow(
        (uint32_t)tl_decode_last(&reader->decoder, argument, ARGUMENT_TYPE));
    if (!input) continue;
    TL_TRY(tl_import_node(function, name, "Placeholder"));
    TL_TRY(tl_import_attr(function, "dtype", &(tl_attr){TL_ATTR_TYPE, .integer = port->dtype}));
  }
  return TL_OK;
}

static tl_code read_body(tl_reader *reader, tl_importer *function, tl_span message) {
  TL_TRY(read_nodes(reader, function, message, FUNCTION_NODE));
  TL_TRY(read_ports(reader, function, message, FUNCTION_RETURN, TL_PORT_OUTPUT));
  return read_ports(reader, function, message, FUNCTION_CONTROL_RETURN, TL_PORT_REQUIRED);
}

/* Where the reading of a file's functions has got to. Starts as {file}. */
typedef struct function_cursor {
  tl_span file;
  tl_span library;
} function_cursor;

static bool next_function(tl_decoder *decoder, function_cursor *cursor, tl_span *message) {
  while (!tl_decode_next(decoder, &cursor->library, LIBRARY_FUNCTION, message)) {
    if (!tl_decode_next(decoder, &cursor->file, GRAPH_LIBRARY, &cursor->library)) return false;
  }
  return true;
}

/* Every signature comes before any body, since a body may call a later function by its name. */
static tl_code read_signatures(tl_reader *reader, tl_importer *importer, tl_span file) {
  tl_decoder *decoder = &reader->decoder;
  tl_span message;
  for (function_cursor cursor = {file}; next_function(decoder, &cursor, &message);) {
    tl_span signature = tl_decode_message(decoder, message, FUNCTION_SIGNATURE);
    tl_importer *function = tl_import_function(importer, tl_text_of(reader, signature, NAME));
    if (!function) return reader->env->code;
    function->definition = message;
    if (!importer->keeps_resources) tl_import_use(importer, function->name);
    if (read_signature(reader, function, signature) != TL_OK) {
      return tl_fail_within(reader->env, "function '%s'", function->name);
    }
  }
  return TL_OK;
}

/* Reading a body may put more in use. */
static tl_code read_bodies(tl_reader *reader, const tl_importer *importer) {
  for (tl_importer *function = importer->next_used; function; function = function->next_used) {
    if (read_body(reader, function, function->definition) != TL_OK) {
      return tl_fail_within(reader->env, "function '%s'", function->name);
    }
  }
  return TL_OK;
}

/* Files that were joined end to end are one GraphDef, so the library and the versions may come in
 * parts. */
static tl_code read_graph(tl_reader *reader, tl_importer *importer, tl_span file) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_span rest = file, versions; tl_decode_next(decoder, &rest, GRAPH_VERSIONS, &versions);) {
    int producer = (int)tl_decode_last(decoder, versions, VERSIONS_PRODUCER);
    if (producer) reader->producer = producer;
    if ((int)tl_decode_last(decoder, versions, VERSIONS_MIN_CONSUMER) > VERSION_WRITTEN) {
      return tl_fail(reader->env, TL_UNIMPLEMENTED, "the GraphDef is too new");
    }
  }
  TL_TRY(read_signatures(reader, importer, file));
  TL_TRY(read_nodes(reader, importer, file, GRAPH_NODE));
  TL_TRY(read_bodies(reader, importer));
  for (tl_port_kind kind = 0; kind <= TL_PORT_REQUIRED; kind++) {
    TL_TRY(read_ports(reader, importer, file, GRAPH_PORTS(kind), kind));
  }
  bool saved_here = importer->ports[TL_PORT_OUTPUT].count || importer->ports[TL_PORT_INPUT].count;
  importer->graph->imported = !saved_here || tl_decode_last(decoder, file, GRAPH_IMPORTED);
  decoder->damaged |= !importer->graph->nodes.count;
  return TL_OK;
}

tl_code tl_import_graphdef(tl_importer *importer, tl_source file, tl_span message) {
  tl_reader reader = {.decoder.source = file, .env = importer->graph->env};
  reader.constant_bytes = MOST_REPEATED_BYTES + (uint64_t)file.size * 8;
  tl_code code = read_graph(&reader, importer, message);
  tl_arena_free(reader.env, &reader.arena);
  return tl_reader_verdict(&reader, code, "GraphDef");
}

tl_graph *tl_graphdef_read(const tl_model *model) {
  if (model->file.size > TL_LONGEST_MESSAGE) {
    tl_fail(model->env, TL_RESOURCE_EXHAUSTED, "a GraphDef holds less than 2 GiB");
    return NULL;
  }
  tl_importer *importer = tl_importer_new(model->env);
  if (!importer) return NULL;
  tl_code code =
      tl_import_graphdef(importer, model->file, tl_span_of(0, (uint32_t)model->file.size));
  tl_graph *graph = code == TL_OK ? tl_import_finish(importer) : NULL;
  tl_importer_delete(importer);
  return graph;
}
