/* Which steps the rewrites leave. tests/js/plan/ checks the values that they compute. */
#include "api/context.h"
#include "check.h"
#include "graphs/plan/program.h"

typedef struct sketch {
  tl_context *context;
  tl_graph *graph;
} sketch;

static tl_node *last_node(sketch it) { return it.graph->nodes.items[it.graph->nodes.count - 1]; }

/* `inputs` are the names of tensors, separated by spaces. */
static void add(sketch it, const char *name, const char *type, const char *inputs) {
  tl_context *context = it.context;
  tl_node *node = tl_graph_add_node(it.graph, name, type);
  CHECK(node);
  for (size_t length; (length = strcspn(inputs, " ")); inputs += length + (inputs[length] == ' ')) {
    char input[16] = {0};
    tl_edge edge;
    CHECK(tl_graph_lookup(it.graph, memcpy(input, inputs, length), &edge));
    CHECK_OK(tl_graph_add_input(it.graph, node, edge));
  }
}

static void set(sketch it, const char *name, tl_attr value) {
  tl_context *context = it.context;
  CHECK_OK(tl_graph_set_attr(it.graph, last_node(it), name, &value));
}

/* As an imported network, since only such a one has its scales folded into weights. */
static sketch begin(tl_context *context) {
  sketch it = {context, tl_graph_create(context->env)};
  it.graph->imported = true;
  add(it, "x", "Placeholder", "");
  set(it, "dtype", (tl_attr){TL_ATTR_TYPE, .integer = TL_FLOAT32});
  return it;
}

#define LIST(...)                                                                                  \
  sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), (int64_t[]) { __VA_ARGS__ }
#define SCALAR 0, NULL

/* The values repeat to fill the shape. */
static void add_constant(sketch it, const char *name, tl_dtype dtype, int rank, const int64_t *dims,
                         size_t count, const int64_t *values) {
  tl_tensor *tensor = tl_tensor_create(it.graph->env, dtype, rank, dims);
  for (size_t i = 0; i < tensor->size; i++) {
    if (dtype == TL_FLOAT32) ((float *)tensor->data)[i] = (float)values[i % count];
    if (dtype == TL_INT32) ((int32_t *)tensor->data)[i] = (int32_t)values[i % count];
  }
  add(it, name, "Const", "");
  set(it, "dtype", (tl_attr){TL_ATTR_TYPE, .integer = dtype});
  set(it, "value", (tl_attr){TL_ATTR_TENSOR, .tensor = tensor});
  tl_tensor_release(it.graph->env, tensor);
}

static void add_convolution(sketch it, const char *name, const char *inputs) {
  add(it, name, "Conv2D", inputs);
  set(it, "strides", (tl_attr){TL_ATTR_INTS, 4, .integers = (int64_t[]){1, 1, 1, 1}});
  set(it, "padding", (tl_attr){TL_ATTR_STRING, 5, .text = "VALID"});
}

/* Builds the last node for an x of that shape, where -1 is the symbol T, and ends the sketch. */
static void check_steps(sketch it, int rank, const int64_t *dims, const char *expected) {
  tl_context *context = it.context;
  tl_inference *inference = tl_inference_new(context->env);
  tl_fact x = {.dtype = TL_FLOAT32, .rank = rank};
  tl_program program = {0};
  for (int axis = 0; axis < rank; axis++) {
    x.dims[axis] =
        dims[axis] < 0 ? tl_dim_symbol(inference->symbols, (tl_bytes){"T", 1}) : dims[axis];
    if (dims[axis] < 0) program.inference = inference;
  }
  tl_edge edges[] = {{it.graph->nodes.items[0]}, {last_node(it)}};
  CHECK_OK(tl_graph_seal(it.graph));
  CHECK_OK(
      tl_program_build(&program, it.graph, &(tl_plan_request){1, 1, edges}, (tl_fact *[]){&x}));
  char found[256];
  tl_text text = tl_text_over(found, sizeof found);
  TL_FOR_EACH_STEP(&program, step) tl_text_format(&text, "%s ", step->operation.def->name);
  tl_text_format(&text, "%s", tl_shape_phrase(&program.fetches[0]->fact).text);
  check_at(!strcmp(found, expected), expected, found, __FILE__, __LINE__);
  tl_program_end(&program);
  tl_inference_delete(inference);
  tl_graph_release(it.graph);
}

/* Only in an imported network do scales go into weights. */
static void a_residual_block_is_one_step(tl_context *context) {
  sketch it = begin(context);
  it.graph->imported = true;
  add_constant(it, "sides", TL_INT32, LIST(4, 2), LIST(0, 0, 1, 1, 1, 1, 0, 0));
  add_constant(it, "filter", TL_FLOAT32, LIST(3, 3, 4, 4), LIST(1, 2));
  add_constant(it, "c", TL_FLOAT32, LIST(4), LIST(2, 3));
  add(it, "padded", "Pad", "x sides");
  add_convolution(it, "conv", "padded filter");
  add(it, "biased", "BiasAdd", "conv c");
  add(it, "norm", "FusedBatchNormV3", "biased c c c c");
  set(it, "is_training", (tl_attr){TL_ATTR_BOOL});
  add(it, "sum", "AddV2", "x norm");
  add(it, "y", "Relu6", "sum");
  check_steps(it, LIST(1, 5, 5, 4), "_FusedConv2D [1,5,5,4]");
}

/* As Keras writes a Conv1D with a dilation of 4, for a length that it does not know. */
static sketch dilated_sequence(tl_context *context) {
  sketch it = begin(context);
  add_constant(it, "zero", TL_INT32, SCALAR, LIST(0));
  add_constant(it, "one", TL_INT32, SCALAR, LIST(1));
  add_constant(it, "four", TL_INT32, SCALAR, LIST(4));
  add_constant(it, "block", TL_INT32, LIST(1), LIST(4));
  add_constant(it, "filter", TL_FLOAT32, LIST(1, 3, 2, 5), LIST(1, 2));
  add(it, "shape", "Shape", "x");
  add(it, "length", "GatherV2", "shape one zero");
  add(it, "over", "FloorMod", "length four");
  add(it, "short", "Sub", "four over");
  add(it, "extra", "FloorMod", "short four");
  add(it, "pair", "Pack", "zero extra");
  add(it, "sides", "Pack", "pair");
  add(it, "phases", "SpaceToBatchND", "x block sides");
  add(it, "images", "ExpandDims", "phases one");
  add_convolution(it, "conv", "images filter");
  add(it, "sequences", "Squeeze", "conv");
  set(it, "squeeze_dims", (tl_attr){TL_ATTR_INTS, 1, .integers = (int64_t[]){-3}});
  add(it, "joined", "BatchToSpaceND", "sequences block sides");
  add(it, "y", "Tanh", "joined");
  return it;
}

static void space_to_batch_becomes_a_dilation(tl_context *context) {
  check_steps(dilated_sequence(context), LIST(1, 21, 2),
              "ExpandDims _FusedConv2D Squeeze [1,13,5]");
  check_steps(dilated_sequence(context), LIST(1, -1, 2),
              "ExpandDims _FusedConv2D Squeeze [1,T-8,5]");
}

static void repeated_and_idle_ops_go(tl_context *context) {
  sketch it = begin(context);
  add_constant(it, "order", TL_INT32, LIST(2), LIST(1, 0));
  add(it, "there", "Transpose", "x order");
  add(it, "back", "Transpose", "there order");
  add(it, "shape", "Shape", "there");
  add(it, "same", "Reshape", "there shape");
  add(it, "left", "MatMul", "x same");
  add(it, "right", "MatMul", "back there");
  add(it, "y", "Pack", "left right");
  check_steps(it, LIST(2, 3), "Transpose MatMul Pack [2,2,2]");
}

static void transposes_join_or_become_reshapes(tl_context *context) {
  static const char *const expected[] = {"Reshape Reshape [3,1,1]", "Transpose [3,2,2]"};
  for (int64_t length = 1; length <= 2; length++) {
    sketch it = begin(context);
    add_constant(it, "order", TL_INT32, LIST(3), LIST(1, 2, 0));
    add(it, "once", "Transpose", "x order");
    add(it, "y", "Transpose", "once order");
    check_steps(it, LIST(length, length, 3), expected[length - 1]);
  }
}

static void hard_swish_joins_a_batched_product(tl_context *context) {
  /* A step, and then the last: the op of each, and its inputs. */
  static const char *const endings[][4] = {{"Mul", "product gate", "RealDiv", "part six"},
                                           {"RealDiv", "gate six", "Mul", "product part"},
                                           {"RealDiv", "product six", "Mul", "gate part"}};
  for (size_t i = 0; i < TL_COUNT_OF(endings); i++) {
    sketch it = begin(context);
    add_constant(it, "w", TL_FLOAT32, LIST(4, 6), LIST(1, 2));
    add_constant(it, "three", TL_FLOAT32, SCALAR, LIST(3));
    add_constant(it, "six", TL_FLOAT32, SCALAR, LIST(6));
    add(it, "product", "BatchMatMulV2", "x w");
    add(it, "shifted", "AddV2", "product three");
    add(it, "gate", "Relu6", "shifted");
    add(it, "part", endings[i][0], endings[i][1]);
    add(it, "y", endings[i][2], endings[i][3]);
    check_steps(it, LIST(2, 5, 4), "Reshape _FusedMatMul Reshape [2,5,6]");
  }
}

static void elementwise_ops_join_unless_read_elsewhere(tl_context *context) {
  sketch it = begin(context);
  add(it, "shared", "Exp", "x");
  add(it, "outside", "Softmax", "shared");
  add(it, "fork", "Sub", "shared outside");
  add(it, "left", "Square", "fork");
  add(it, "right", "Abs", "fork");
  add(it, "y", "AddV2", "left right");
  check_steps(it, LIST(50, 3), "Exp Softmax _Elementwise [50,3]");
}

static void a_known_branch_leaves_no_trace(tl_context *context) {
  sketch it = begin(context);
  add_constant(it, "two", TL_INT32, SCALAR, LIST(2));
  add(it, "rank", "Rank", "x");
  add(it, "matrix", "Equal", "rank two");
  add(it, "switch", "Switch", "x matrix");
  add(it, "untaken", "Frobnicate", "switch:0");
  add(it, "taken", "Softmax", "switch:1");
  add(it, "y", "Merge", "untaken taken");
  check_steps(it, LIST(2, 3), "Softmax [2,3]");
}

RUN_TESTS(TEST(a_residual_block_is_one_step), TEST(space_to_batch_becomes_a_dilation),
          TEST(repeated_and_idle_ops_go), TEST(transposes_join_or_become_reshapes),
          TEST(hard_swish_joins_a_batched_product),
          TEST(elementwise_ops_join_unless_read_elsewhere), TEST(a_known_branch_leaves_no_trace))
