/* Walks a GraphDef and calls the graph builder. */
#include <string.h>

#include "formats/graphdef.h"
#include "formats/values.h"
#include "ops/attrs.h"

enum {
  /* A constant may list one value for any number of elements. Together, constants may take this
   * much more than the file could spell out at one byte an int64. */
  MOST_REPEATED_BYTES = 256 << 20,
  /* Each output is looked up among all the others. */
  MOST_FUNCTION_OUTPUTS = 4096,
};

static const char *text_of(tl_reader *reader, tl_span message, uint32_t tag) {
  return tl_read_text(reader, tl_decode_last(&reader->decoder, message, tag));
}

static tl_dtype dtype_of(tl_reader *reader, tl_span argument) {
  return tl_dtype_from_tensorflow(
      (uint32_t)tl_decode_last(&reader->decoder, argument, ARGUMENT_TYPE));
}

static tl_span signature_of(tl_reader *reader, int function) {
  return tl_decode_last(&reader->decoder, reader->functions[function], FUNCTION_SIGNATURE);
}

static tl_code read_ports(tl_reader *reader, tl_graph *graph, tl_span message, uint32_t tag,
                          tl_port_kind kind) {
  for (tl_span entry; tl_decode_next(&reader->decoder, &message, tag, &entry);) {
    const char *name = text_of(reader, entry, ENTRY_KEY);
    TL_TRY(tl_graph_add_port(graph, kind, name, text_of(reader, entry, ENTRY_VALUE)));
  }
  return TL_OK;
}

/* Only the attributes that the op has are read, so the others may hold anything. */
static tl_code read_attribute(tl_reader *reader, tl_graph *graph, tl_span entry) {
  const tl_op_def *def = graph->nodes[graph->num_nodes - 1].operation.def;
  const char *name = text_of(reader, entry, ENTRY_KEY);
  if (!def || tl_attr_index(def, name) == TL_NO_ATTR) return TL_OK;
  tl_attr attr;
  tl_code code = tl_read_attr(reader, tl_decode_last(&reader->decoder, entry, ENTRY_VALUE), &attr);
  if (attr.kind == TL_ATTR_SHAPE && !attr.count && def == &tl_structure_ops[TL_PLACEHOLDER] &&
      reader->producer < VERSION_WITH_SCALAR_PLACEHOLDERS) {
    attr.count = TL_UNKNOWN_RANK;
  }
  if (code == TL_OK) code = tl_graph_set_attr(graph, name, attr);
  if (attr.kind == TL_ATTR_TENSOR) tl_tensor_release(reader->env, attr.tensor);
  return code == TL_UNIMPLEMENTED ? tl_graph_mark_unsupported(graph, reader->env->message) : code;
}

/* TensorFlow 1 calls a function by using its name as the op. */
static tl_code add_call(tl_reader *reader, tl_graph *graph, const char *name,
                        const tl_graph *function) {
  int index = 0;
  while (function->outer->functions[index] != function) index++;
  tl_span signature = signature_of(reader, index);
  int64_t *types = tl_reader_room(reader, (uint64_t)tl_span_size(signature) * 4);
  int count = 0;
  for (tl_span output; tl_decode_next(&reader->decoder, &signature, SIGNATURE_OUTPUT, &output);) {
    types[count++] = dtype_of(reader, output);
  }
  tl_attr callee = {TL_ATTR_FUNC, (int)strlen(function->name), .text = function->name};
  TL_TRY(tl_graph_add_node(graph, name, "PartitionedCall"));
  TL_TRY(tl_graph_set_attr(graph, "Tout", (tl_attr){TL_ATTR_TYPES, count, .integers = types}));
  /* In a function, its users would name each output as the callee does. */
  if (graph->outer && count > 1) return tl_graph_mark_unsupported(graph, "it has several outputs");
  return tl_graph_set_attr(graph, "f", callee);
}

static tl_code read_nodes(tl_reader *reader, tl_graph *graph, tl_span message, uint32_t tag) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_span node; tl_decode_next(decoder, &message, tag, &node);) {
    tl_arena_clear(reader->env, &reader->arena);
    const char *name = text_of(reader, node, NAME);
    const char *type = text_of(reader, node, NODE_OP);
    const tl_graph *callee = tl_graph_function(graph, type);
    decoder->damaged |= !*name || !*type;
    tl_code code =
        callee ? add_call(reader, graph, name, callee) : tl_graph_add_node(graph, name, type);
    tl_span field;
    for (uint32_t found; code == TL_OK && (found = tl_decode_next(decoder, &node, 0, &field));) {
      if (found == NODE_ATTR) code = read_attribute(reader, graph, field);
      if (found == NODE_INPUT) code = tl_graph_add_input(graph, tl_read_text(reader, field));
    }
    if (code != TL_OK) return tl_fail_within(reader->env, "%s '%s'", type, name);
  }
  return TL_OK;
}

static tl_code read_arguments(tl_reader *reader, tl_graph *function, tl_span signature) {
  for (tl_span input; tl_decode_next(&reader->decoder, &signature, SIGNATURE_INPUT, &input);) {
    const char *name = text_of(reader, input, NAME);
    tl_attr dtype = {TL_ATTR_TYPE, .integer = dtype_of(reader, input)};
    TL_TRY(tl_graph_add_node(function, name, "Placeholder"));
    TL_TRY(tl_graph_set_attr(function, "dtype", dtype));
    TL_TRY(tl_graph_add_port(function, TL_PORT_INPUT, name, name));
  }
  return TL_OK;
}

/* The signature gives the order of the outputs, and a map in any order gives their tensors. One
 * that is not in the map reads nothing, which sealing reports. */
static tl_code read_results(tl_reader *reader, tl_graph *function, tl_span message,
                            tl_span signature) {
  tl_decoder *decoder = &reader->decoder;
  struct {
    const char *name;
    const char *tensor;
  } *results = tl_reader_room(reader, (MOST_FUNCTION_OUTPUTS + 1) * sizeof *results);
  int count = 0;
  tl_span field;
  while (tl_decode_next(decoder, &message, FUNCTION_RETURN, &field)) {
    if (count++ == MOST_FUNCTION_OUTPUTS) {
      return tl_fail(reader->env, TL_RESOURCE_EXHAUSTED, "over %d outputs", MOST_FUNCTION_OUTPUTS);
    }
    results[count].name = text_of(reader, field, ENTRY_KEY);
    results[count].tensor = text_of(reader, field, ENTRY_VALUE);
  }
  while (tl_decode_next(decoder, &signature, SIGNATURE_OUTPUT, &field)) {
    const char *name = text_of(reader, field, NAME);
    int at = count;
    while (at && strcmp(results[at].name, name) != 0) at--;
    TL_TRY(tl_graph_add_port(function, TL_PORT_OUTPUT, name, at ? results[at].tensor : ""));
    if (!at) break;
    results[at] = results[count--];
  }
  return TL_OK;
}

static tl_code declare_function(tl_reader *reader, tl_graph *graph, tl_span message) {
  int index = graph->num_functions;
  TL_TRY(tl_reserve(reader->env, &reader->functions, &reader->function_capacity, (size_t)index + 1,
                    sizeof message));
  reader->functions[index] = message;
  tl_graph *function;
  const char *name = text_of(reader, signature_of(reader, index), NAME);
  return tl_graph_add_function(graph, tl_bytes_of(name), &function);
}

static tl_code read_function(tl_reader *reader, tl_graph *function, int index) {
  tl_span message = reader->functions[index];
  tl_span signature = signature_of(reader, index);
  tl_arena_clear(reader->env, &reader->arena);
  TL_TRY(read_arguments(reader, function, signature));
  TL_TRY(read_nodes(reader, function, message, FUNCTION_NODE));
  TL_TRY(read_results(reader, function, message, signature));
  return read_ports(reader, function, message, FUNCTION_CONTROL_RETURN, TL_PORT_REQUIRED);
}

/* Files that were joined end to end are one GraphDef, so the library may come in parts. */
static tl_code read_graph(tl_reader *reader, tl_graph *graph) {
  tl_decoder *decoder = &reader->decoder;
  tl_span file = tl_span_of(0, (uint32_t)decoder->source.size);
  tl_span versions = tl_decode_last(decoder, file, GRAPH_VERSIONS);
  reader->producer = (int)tl_decode_last(decoder, versions, VERSIONS_PRODUCER);
  if ((int)tl_decode_last(decoder, versions, VERSIONS_MIN_CONSUMER) > VERSION_WRITTEN) {
    return tl_fail(reader->env, TL_UNIMPLEMENTED, "the GraphDef is too new");
  }
  for (tl_span rest = file, library; tl_decode_next(decoder, &rest, GRAPH_LIBRARY, &library);) {
    for (tl_span function; tl_decode_next(decoder, &library, LIBRARY_FUNCTION, &function);) {
      TL_TRY(declare_function(reader, graph, function));
    }
  }
  for (int i = 0; i < graph->num_functions; i++) {
    if (read_function(reader, graph->functions[i], i) != TL_OK) {
      return tl_fail_within(reader->env, "function '%s'", graph->functions[i]->name);
    }
  }
  TL_TRY(read_nodes(reader, graph, file, GRAPH_NODE));
  TL_TRY(read_ports(reader, graph, file, GRAPH_INPUT, TL_PORT_INPUT));
  TL_TRY(read_ports(reader, graph, file, GRAPH_OUTPUT, TL_PORT_OUTPUT));
  decoder->damaged |= !graph->num_nodes;
  return tl_graph_seal(graph);
}

tl_code tl_graphdef_read(tl_env *env, tl_source source, tl_graph **graph) {
  tl_graph *read = tl_graph_create(env);
  TL_TRY_ALLOC(read);
  tl_reader reader = {0};
  reader.decoder.source = source;
  reader.env = env;
  reader.constant_bytes = MOST_REPEATED_BYTES + (uint64_t)source.size * 8;
  /* Protobuf's own limit. */
  tl_code code = source.size > INT32_MAX
                     ? tl_fail(env, TL_RESOURCE_EXHAUSTED, "a GraphDef holds less than 2 GiB")
                     : read_graph(&reader, read);
  tl_arena_free(env, &reader.arena);
  tl_free(env, reader.functions);
  if (reader.out_of_memory) {
    code = tl_fail(env, TL_RESOURCE_EXHAUSTED, "out of memory");
  } else if (reader.decoder.damaged) {
    code = tl_fail(env, TL_DATA_LOSS, "not a GraphDef, or one cut off or damaged at byte %d of %d",
                   (size_t)reader.decoder.position, source.size);
  }
  if (code == TL_OK) {
    *graph = read;
  } else {
    tl_graph_release(read);
  }
  return code;
}
