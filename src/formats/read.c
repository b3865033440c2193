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

typedef struct entry {
  tl_bytes key;
  tl_bytes value;
} entry;

static tl_code read_entry(tl_reader *reader, tl_span message, entry *read) {
  TL_TRY(tl_read_text_field(reader, message, ENTRY_KEY, &read->key));
  return tl_read_text_field(reader, message, ENTRY_VALUE, &read->value);
}

static tl_dtype dtype_of(tl_decoder *decoder, tl_span argument) {
  return tl_dtype_from_tensorflow(tl_decode_last(decoder, argument, ARGUMENT_TYPE).value);
}

static tl_code read_ports(tl_reader *reader, tl_graph *graph, tl_span message, uint32_t tag,
                          tl_port_kind kind) {
  for (tl_field field; tl_decode_next(&reader->decoder, &message, tag, &field);) {
    entry port;
    TL_TRY(read_entry(reader, field.span, &port));
    TL_TRY(tl_graph_add_port(graph, kind, port.key, port.value));
  }
  return TL_OK;
}

/* Only the attributes that the op has are read, so the others may hold anything. */
static tl_code read_attribute(tl_reader *reader, tl_graph *graph, tl_span message) {
  const tl_op_def *def = graph->nodes[graph->num_nodes - 1].operation.def;
  tl_bytes name;
  TL_TRY(tl_read_text_field(reader, message, ENTRY_KEY, &name));
  if (!def || tl_attr_index(def, name.data) == TL_NO_ATTR) return TL_OK;
  tl_attr attr;
  tl_code code =
      tl_read_attr(reader, tl_decode_last(&reader->decoder, message, ENTRY_VALUE).span, &attr);
  if (code == TL_OK) {
    if (attr.kind == TL_ATTR_SHAPE && !attr.count && def == &tl_structure_ops[TL_PLACEHOLDER] &&
        reader->producer < VERSION_WITH_SCALAR_PLACEHOLDERS) {
      attr.count = TL_UNKNOWN_RANK;
    }
    code = tl_graph_set_attr(graph, name.data, attr);
  }
  if (attr.kind == TL_ATTR_TENSOR) tl_tensor_release(reader->env, attr.tensor);
  if (code != TL_OK) tl_fail_within(reader->env, "attribute '%b'", &name);
  return code == TL_UNIMPLEMENTED ? tl_graph_mark_unsupported(graph, reader->env->message) : code;
}

static tl_span signature_of(tl_reader *reader, int function) {
  return tl_decode_last(&reader->decoder, reader->functions[function], FUNCTION_SIGNATURE).span;
}

/* TensorFlow 1 calls a function by using its name as the op. */
static tl_code add_call(tl_reader *reader, tl_graph *graph, tl_bytes name, tl_bytes callee) {
  tl_decoder *decoder = &reader->decoder;
  const tl_graph *function = tl_graph_function(graph, callee.data);
  int index = 0;
  while (function->outer->functions[index] != function) index++;
  tl_span signature = signature_of(reader, index);
  int64_t *types =
      tl_arena_alloc(reader->env, &reader->arena, (uint64_t)tl_span_size(signature) * 4);
  TL_TRY_ALLOC(types);
  int count = 0;
  for (tl_field output; tl_decode_next(decoder, &signature, SIGNATURE_OUTPUT, &output);) {
    types[count++] = dtype_of(decoder, output.span);
  }
  TL_TRY(tl_graph_add_node(graph, name, tl_bytes_of("PartitionedCall")));
  TL_TRY(tl_graph_set_attr(graph, "Tout", (tl_attr){TL_ATTR_TYPES, count, .integers = types}));
  TL_TRY(tl_graph_set_attr(graph, "f",
                           (tl_attr){TL_ATTR_FUNC, (int)callee.size, .text = callee.data}));
  /* There its users would name each output as the callee does. */
  if (!graph->outer || count < 2) return TL_OK;
  return tl_graph_mark_unsupported(graph, "in a function, a call by name must have one output");
}

static tl_code read_node(tl_reader *reader, tl_graph *graph, tl_span message) {
  tl_bytes name;
  tl_bytes type;
  TL_TRY(tl_read_text_field(reader, message, NAME, &name));
  TL_TRY(tl_read_text_field(reader, message, NODE_OP, &type));
  if (!name.size || !type.size) {
    return tl_fail(reader->env, TL_DATA_LOSS, "not a GraphDef: a node has no name or no op");
  }
  bool is_call = tl_graph_function(graph, type.data);
  TL_TRY(is_call ? add_call(reader, graph, name, type) : tl_graph_add_node(graph, name, type));
  tl_code code = TL_OK;
  for (tl_field field; code == TL_OK && tl_decode_next(&reader->decoder, &message, 0, &field);) {
    if (field.tag == NODE_ATTR) code = read_attribute(reader, graph, field.span);
    if (field.tag == NODE_INPUT) {
      tl_bytes input;
      TL_TRY(tl_read_text(reader, field.span, &input));
      code = tl_graph_add_input(graph, input);
    }
  }
  return code == TL_OK ? code : tl_fail_within(reader->env, "%b '%b'", &type, &name);
}

static tl_code read_nodes(tl_reader *reader, tl_graph *graph, tl_span message, uint32_t tag) {
  for (tl_field node; tl_decode_next(&reader->decoder, &message, tag, &node);) {
    tl_arena_clear(reader->env, &reader->arena);
    TL_TRY(read_node(reader, graph, node.span));
  }
  return TL_OK;
}

static tl_code read_arguments(tl_reader *reader, tl_graph *function, tl_span signature) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_field argument; tl_decode_next(decoder, &signature, SIGNATURE_INPUT, &argument);) {
    tl_bytes name;
    TL_TRY(tl_read_text_field(reader, argument.span, NAME, &name));
    tl_dtype dtype = dtype_of(decoder, argument.span);
    TL_TRY(tl_graph_add_node(function, name, tl_bytes_of("Placeholder")));
    TL_TRY(tl_graph_set_attr(function, "dtype", (tl_attr){TL_ATTR_TYPE, .integer = dtype}));
    TL_TRY(tl_graph_add_port(function, TL_PORT_INPUT, name, name));
  }
  return TL_OK;
}

/* The signature gives the order of the outputs, and a map in any order gives their tensors. */
static tl_code read_results(tl_reader *reader, tl_graph *function, tl_span message,
                            tl_span signature) {
  tl_decoder *decoder = &reader->decoder;
  size_t count = 0;
  tl_field field;
  for (tl_span rest = message; tl_decode_next(decoder, &rest, FUNCTION_RETURN, &field);) count++;
  if (count > MOST_FUNCTION_OUTPUTS) {
    return tl_fail(reader->env, TL_RESOURCE_EXHAUSTED, "over %d outputs", MOST_FUNCTION_OUTPUTS);
  }
  entry *results = tl_arena_alloc(reader->env, &reader->arena, count * sizeof *results);
  TL_TRY_ALLOC(results);
  for (count = 0; tl_decode_next(decoder, &message, FUNCTION_RETURN, &field); count++) {
    TL_TRY(read_entry(reader, field.span, &results[count]));
  }
  while (tl_decode_next(decoder, &signature, SIGNATURE_OUTPUT, &field)) {
    tl_bytes name;
    TL_TRY(tl_read_text_field(reader, field.span, NAME, &name));
    size_t left = count;
    while (left && strcmp(results[left - 1].key.data, name.data) != 0) left--;
    if (!left) return tl_fail(reader->env, TL_INVALID_ARGUMENT, "output '%b' is not set", &name);
    TL_TRY(tl_graph_add_port(function, TL_PORT_OUTPUT, name, results[left - 1].value));
    results[left - 1] = results[--count];
  }
  return TL_OK;
}

static tl_code declare_function(tl_reader *reader, tl_graph *graph, tl_span message) {
  int index = graph->num_functions;
  TL_TRY(tl_reserve(reader->env, &reader->functions, &reader->function_capacity, (size_t)index + 1,
                    sizeof message));
  reader->functions[index] = message;
  tl_bytes name;
  tl_graph *function;
  TL_TRY(tl_read_text_field(reader, signature_of(reader, index), NAME, &name));
  return tl_graph_add_function(graph, name, &function);
}

static tl_code read_function(tl_reader *reader, tl_graph *function, int index) {
  tl_span message = reader->functions[index];
  tl_span signature = signature_of(reader, index);
  TL_TRY(read_arguments(reader, function, signature));
  TL_TRY(read_nodes(reader, function, message, FUNCTION_NODE));
  TL_TRY(read_results(reader, function, message, signature));
  return read_ports(reader, function, message, FUNCTION_CONTROL_RETURN, TL_PORT_REQUIRED);
}

/* Files that were joined end to end are one GraphDef, so any field may come more than once. */
static tl_code read_graph(tl_reader *reader, tl_graph *graph) {
  tl_decoder *decoder = &reader->decoder;
  tl_span file = {0, decoder->source.size};
  tl_field field;
  for (tl_span rest = file; tl_decode_next(decoder, &rest, GRAPH_VERSIONS, &field);) {
    tl_field producer = tl_decode_last(decoder, field.span, VERSIONS_PRODUCER);
    if (producer.tag) reader->producer = (int)producer.value;
  }
  for (tl_span rest = file; tl_decode_next(decoder, &rest, GRAPH_LIBRARY, &field);) {
    for (tl_field function; tl_decode_next(decoder, &field.span, LIBRARY_FUNCTION, &function);) {
      TL_TRY(declare_function(reader, graph, function.span));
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
  if (!graph->num_nodes) return tl_fail(reader->env, TL_DATA_LOSS, "not a GraphDef: no nodes");
  return tl_graph_seal(graph);
}

tl_code tl_graphdef_read(tl_env *env, tl_source source, tl_graph **graph) {
  tl_graph *read = tl_graph_create(env);
  TL_TRY_ALLOC(read);
  tl_reader reader = {.env = env,
                      .constant_bytes = MOST_REPEATED_BYTES + (uint64_t)source.size * 8,
                      .decoder.source = source};
  /* Protobuf's own limit. */
  tl_code code = source.size > INT32_MAX
                     ? tl_fail(env, TL_RESOURCE_EXHAUSTED, "a GraphDef holds less than 2 GiB")
                     : read_graph(&reader, read);
  tl_arena_free(env, &reader.arena);
  tl_free(env, reader.functions);
  if (reader.decoder.damaged) {
    code = tl_fail(env, TL_DATA_LOSS, "not a GraphDef, or one cut off or damaged at byte %z of %z",
                   reader.decoder.damaged_at, source.size);
  }
  if (code == TL_OK) {
    *graph = read;
  } else {
    tl_graph_release(read);
  }
  return code;
}
