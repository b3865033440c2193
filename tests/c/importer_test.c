/* The importer of TensorFlow's graphs, called as the TF.js walker calls it. */
#include "api/context.h"
#include "check.h"
#include "tensorflow/import/importer.h"

/* JS makes room and tries once more when a call runs out of memory. */
#define RETRY(succeeds)                                                                            \
  check_at((succeeds) || (succeeds), #succeeds, env->message, __FILE__, __LINE__)

static void add_node(tl_importer *importer, const char *name, const char *op, const char *input) {
  tl_env *env = importer->graph->env;
  RETRY(tl_import_node(importer, name, op) == TL_OK);
  RETRY(tl_import_attr(importer, "_note", &(tl_attr){TL_ATTR_INT}) == TL_OK);
  if (input) RETRY(tl_import_input(importer, input) == TL_OK);
}

/* Each node reads one that comes later. */
static tl_importer *import_sample(tl_env *env) {
  enum { FUNCTIONS = 20 };
  tl_importer *importer;
  RETRY((importer = tl_importer_new(env)));
  for (int i = 0; i < FUNCTIONS; i++) {
    const char name[] = {(char)('a' + i), 0};
    tl_importer *function;
    RETRY((function = tl_import_function(importer, name)));
    add_node(function, "negated", "Neg", "^x");
    RETRY(tl_import_input(function, "distinct:idx:0") == TL_OK);
    add_node(function, "distinct", "Unique", "x");
    add_node(function, "x", "Placeholder", NULL);
    RETRY(tl_import_port(function, TL_PORT_INPUT, "x", "x"));
    RETRY(tl_import_port(function, TL_PORT_OUTPUT, "y", "negated:y:0"));
  }
  add_node(importer, "x", "Placeholder", NULL);
  return importer;
}

static void check_sample(const tl_graph *graph) {
  for (int i = 0; i < graph->functions.count; i++) {
    const tl_graph *function = graph->functions.items[i];
    tl_node *const *nodes = (tl_node *const *)function->nodes.items;
    const tl_node *negated = nodes[0];
    CHECK(tl_function_fits(function, 1, 1) && negated->operation.def);
    CHECK(negated->num_inputs == 1 && negated->num_sources == 2);
    CHECK(negated->inputs[0].node == nodes[1] && negated->inputs[0].output == 1);
    CHECK(negated->inputs[1].node == nodes[2] && negated->inputs[1].output == TL_CONTROL);
  }
  CHECK(!strcmp(tl_graph_output(graph, 0), "x"));
}

/* Sealing is tried only once, so a failure there stands. Any other is got over. */
static void a_call_that_runs_out_of_memory_may_be_repeated(tl_context *context) {
  tl_env *env = context->env;
  bool interrupted = true;
  for (size_t nth = 1; interrupted; nth++) {
    env->failing_allocation = env->allocations + nth;
    tl_importer *importer = import_sample(env);
    tl_graph *graph = tl_import_finish(importer);
    if (!graph) graph = tl_import_finish(importer);
    tl_importer_delete(importer);
    interrupted = env->allocations >= env->failing_allocation;
    CHECK(graph || (interrupted && env->code == TL_RESOURCE_EXHAUSTED));
    if (graph) check_sample(graph);
    tl_graph_release(graph);
  }
}

RUN_TESTS(TEST(a_call_that_runs_out_of_memory_may_be_repeated))
