/* A ModelProto: its versions, its files, and the inputs and outputs of its graph. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnx/model/schema.h"

/* What a model may cost, so that a small file cannot take long: so much, and so much a byte. */
enum { SPARE_WORK = 1 << 20, WORK_A_BYTE = 2 };
enum { SPARE_BYTES = 64 << 20, BYTES_A_BYTE = 32 };
enum { LONGEST_SYMBOL = 63 };

void tl_onnx_allow_for(tl_onnx_reader *reader, size_t file_bytes) {
  reader->folding_room += (int64_t)file_bytes * BYTES_A_BYTE;
  reader->loadable_left += (int64_t)file_bytes * BYTES_A_BYTE;
}

/* A name with spaces gets underscores. An expression, such as "s0//2", gives no symbol. */
static void write_symbol(tl_text *text, const char *name) {
  static const char letters[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_ ";
  size_t length = strlen(name);
  bool usable = length <= LONGEST_SYMBOL && !name[strspn(name, letters)] && *name > '9';
  for (size_t i = 0; usable && i < length; i++)
    tl_text_append(text, name[i] == ' ' ? "_" : &name[i], 1);
  tl_text_append(text, "", 1);
}

static void declare_shape(tl_onnx_node *node, tl_node *placeholder, tl_fact *fact, tl_span shape) {
  tl_decoder *decoder = &node->reader->decoder;
  char symbols[TL_MAX_RANK * (LONGEST_SYMBOL + 1) + 1];
  tl_text text = tl_text_over(symbols, sizeof symbols);
  int64_t dims[TL_MAX_RANK];
  int rank = 0;
  for (tl_span dim; tl_decode_next(decoder, &shape, SHAPE_DIM, &dim); rank++) {
    if (rank == TL_MAX_RANK) {
      tl_onnx_refuse(node, "it has more than %d axes", TL_MAX_RANK);
      return;
    }
    uint64_t length;
    tl_span rest = dim;
    bool known = tl_decode_next(decoder, &rest, DIM_VALUE, &length) && length <= TL_LARGEST_DIM;
    dims[rank] = known ? (int64_t)length : -1;
    fact->dims[rank] = known ? (tl_dim)length : TL_UNKNOWN;
    write_symbol(&text, known ? "" : tl_onnx_text_field(node, dim, DIM_NAME));
  }
  fact->rank = rank;
  tl_graph *graph = node->reader->graph;
  tl_attr lengths = {TL_ATTR_SHAPE, rank, .integers = dims};
  tl_attr names = {TL_ATTR_STRINGS, (int)text.length, .text = symbols};
  tl_onnx_check(node, tl_graph_set_attr(graph, placeholder, "shape", &lengths));
  tl_onnx_check(node, tl_graph_set_attr(graph, placeholder, "_dims", &names));
}

/* Of a ValueInfoProto: its TypeProto.Tensor, whose dtype we must have. */
static tl_span tensor_type(tl_onnx_node *node, tl_span info, tl_dtype *dtype) {
  tl_decoder *decoder = &node->reader->decoder;
  tl_span type =
      tl_decode_message(decoder, tl_decode_message(decoder, info, VALUE_TYPE), TYPE_TENSOR);
  if (!type) tl_onnx_refuse(node, "it is no plain tensor");
  *dtype = tl_onnx_dtype_numbered(node, (int64_t)tl_decode_last(decoder, type, TYPE_ELEMENT));
  return type;
}

/* An input that has an initializer is taken for a constant, as old exporters mean it. */
static void add_input(tl_onnx_node *node, tl_onnx_names *names, tl_span info) {
  tl_onnx_reader *reader = node->reader;
  tl_onnx_name *name = tl_onnx_own_name(node, names, tl_onnx_text_field(node, info, VALUE_NAME));
  if (!name || name->constant) return;
  tl_dtype dtype;
  tl_span type = tensor_type(node, info, &dtype);
  tl_node *added =
      tl_onnx_failed(node) ? NULL : tl_graph_add_node(reader->graph, name->text, "Placeholder");
  tl_onnx_value *value = tl_onnx_outputs_of(node, added, 1);
  if (added && !tl_onnx_failed(node)) {
    added->operation.types[0] = value->fact.dtype = dtype;
    tl_span shape = tl_decode_message(&reader->decoder, type, TYPE_SHAPE);
    if (shape) declare_shape(node, added, &value->fact, shape);
    node->name = name->text;
    tl_onnx_bind(name, tl_onnx_widened(node, value));
    tl_onnx_check(node,
                  tl_graph_add_port(reader->graph, TL_PORT_INPUT, name->text, value->home.edge));
  }
  if (tl_onnx_failed(node)) tl_fail_within(reader->env, "input '%s'", name->text);
}

static void add_output(tl_onnx_node *node, tl_onnx_value *value, tl_span info) {
  tl_graph *graph = node->reader->graph;
  const char *name = node->name = tl_onnx_text_field(node, info, VALUE_NAME);
  if (tl_onnx_failed(node) || tl_symbol_table_find(&graph->ports[TL_PORT_OUTPUT], name, NULL))
    return;
  tl_dtype dtype = TL_NO_DTYPE;
  if (!value->fails && tl_decode_last(&node->reader->decoder, info, VALUE_TYPE)) {
    tensor_type(node, info, &dtype);
  }
  if (dtype == TL_FLOAT16) value = tl_onnx_cast(node, value, dtype);
  tl_edge edge = tl_onnx_edge(node, value);
  if (!tl_onnx_failed(node))
    tl_onnx_check(node, tl_graph_add_port(graph, TL_PORT_OUTPUT, name, edge));
  if (tl_onnx_failed(node)) tl_fail_within(graph->env, "output '%s'", name);
}

/* `node` stands for the model as a whole. */
static void read_model(tl_onnx_node *node) {
  tl_decoder *decoder = &node->reader->decoder;
  tl_span model = tl_span_of(0, (uint32_t)decoder->source.size);
  tl_span graph = tl_decode_message(decoder, model, MODEL_GRAPH);
  decoder->damaged |= !graph;
  if (!tl_onnx_count_fields(node, model, MODEL_OPSET)) {
    tl_onnx_reject(node, "the model does not say which opsets it uses, or is cut off");
  }
  node->opset = tl_onnx_read_opset(node, model, MODEL_OPSET, 0);
  tl_onnx_ask_for_files(node, graph);
  tl_onnx_read_functions(node, model);
  tl_onnx_names *names = tl_onnx_open_graph(node, graph);
  tl_span info;
  for (tl_span rest = graph; tl_decode_next(decoder, &rest, GRAPH_INPUT, &info);) {
    add_input(node, names, info);
  }
  node->name = "";
  int count;
  tl_onnx_value **outputs = tl_onnx_translate_graph(node, names, graph, &count);
  for (int i = 0; i < count && tl_decode_next(decoder, &graph, GRAPH_OUTPUT, &info); i++) {
    add_output(node, outputs[i], info);
  }
  if (!count) tl_onnx_reject(node, "the model has no outputs");
}

static tl_code read_into(tl_onnx_reader *reader) {
  tl_onnx_scope scope = {reader->graph};
  tl_onnx_node whole = {reader, .type = "", .name = ""};
  reader->scope = &scope;
  read_model(&whole);
  reader->scope = NULL;
  for (tl_onnx_value *value = reader->constants; value; value = value->next) {
    tl_tensor_release(reader->env, value->tensor);
  }
  const tl_decoder *decoder = &reader->decoder;
  if (!decoder->damaged || reader->failure == TL_RESOURCE_EXHAUSTED) return reader->failure;
  return tl_fail(reader->env, TL_DATA_LOSS,
                 "not an ONNX model, or one cut off or damaged at byte %" PRIu32 " of %zu",
                 decoder->position, decoder->source.size);
}

static tl_graph *sealed_or_released(tl_env *env, tl_graph *graph, tl_code code) {
  if (code == TL_OK) code = tl_graph_seal(graph);
  if (code == TL_OK) return graph;
  tl_graph_release(graph);
  env->code = code;
  return NULL;
}

static tl_graph *ask_for_extras(tl_env *env) {
  tl_graph *graph = tl_graph_create(env);
  bool added = graph && tl_graph_add_node(graph, "extras", "ResizeAxis");
  return sealed_or_released(env, graph, added ? TL_OK : env->code);
}

tl_graph *tl_onnx_read(const tl_model *model, const tl_onnx_op *const *extras) {
  tl_env *env = model->env;
  if (model->file.size > TL_LONGEST_MESSAGE) {
    tl_fail(env, TL_RESOURCE_EXHAUSTED, "an ONNX file holds less than 2 GiB");
    return NULL;
  }
  tl_onnx_reader reader = {env, tl_graph_create(env), model, extras, {model->file}};
  reader.inference = reader.graph ? tl_inference_new(env) : NULL;
  reader.work_left = SPARE_WORK + (int64_t)model->file.size * WORK_A_BYTE;
  reader.folding_room = reader.loadable_left = SPARE_BYTES;
  tl_onnx_allow_for(&reader, model->file.size);
  if (reader.graph) reader.graph->imported = true;
  tl_code code = reader.inference ? read_into(&reader) : env->code;
  tl_inference_delete(reader.inference);
  tl_graph *graph = sealed_or_released(env, reader.graph, code);
  return code == TL_FAILED_PRECONDITION && !extras ? ask_for_extras(env) : graph;
}
