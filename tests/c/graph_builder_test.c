/* The graph builder, as the reader of a format uses it. */
#include "api/context.h"
#include "check.h"
#include "graphs/graph/graph.h"

static tl_node *add_placeholder(tl_context *context, tl_graph *graph, const char *name) {
  tl_node *node = tl_graph_add_node(graph, name, "Placeholder");
  CHECK(node);
  CHECK_OK(tl_graph_set_attr(graph, node, "dtype", &(tl_attr){TL_ATTR_TYPE, .integer = TL_INT32}));
  return node;
}

static tl_node *add_reader(tl_context *context, tl_graph *graph, const char *name, const char *type,
                           tl_edge input) {
  tl_node *node = tl_graph_add_node(graph, name, type);
  CHECK(node);
  CHECK_OK(tl_graph_add_input(graph, node, input));
  return node;
}

/* The names would mean other things in a GraphDef. */
static void edges_do_not_depend_on_names(tl_context *context) {
  tl_graph *graph = tl_graph_create(context->env);
  tl_node *difference = tl_graph_add_node(graph, "a:b:0", "Sub");
  tl_node *first = tl_graph_add_node(graph, "first", "NoOp");
  tl_node *left = add_placeholder(context, graph, "^x");
  tl_node *right = add_placeholder(context, graph, "x:1");
  add_placeholder(context, graph, "x");
  CHECK_OK(tl_graph_add_dependency(graph, difference, first));
  CHECK_OK(tl_graph_add_input(graph, difference, (tl_edge){left, 0}));
  CHECK_OK(tl_graph_add_input(graph, difference, (tl_edge){right, 0}));
  CHECK_OK(tl_graph_add_port(graph, TL_PORT_OUTPUT, "y", (tl_edge){difference, 0}));
  CHECK_OK(tl_graph_seal(graph));
  CHECK(difference->num_inputs == 2 && difference->num_sources == 3);
  CHECK(difference->inputs[2].node == first && difference->inputs[2].output == TL_CONTROL);
  CHECK(!strcmp(tl_graph_input(graph, 0), "^x") && !tl_graph_input(graph, 2));

  tl_feed feeds[] = {{"^x"}, {"x:1"}};
  CHECK_OK(tl_tensor_new(context, TL_INT32, 0, NULL, &(int32_t){7}, 1, &feeds[0].tensor));
  CHECK_OK(tl_tensor_new(context, TL_INT32, 0, NULL, &(int32_t){2}, 1, &feeds[1].tensor));
  tl_session *session;
  tl_handle y;
  tl_view view;
  CHECK_OK(tl_session_new(context, graph, &session));
  CHECK_OK(tl_session_run(session, feeds, 2, (const char *[]){"y"}, 1, &y));
  CHECK_OK(tl_view_of(context, y, TL_INT32, &view));
  CHECK(view.int32[0] == 5);
  CHECK_OK(tl_release(context, y));
  for (int i = 0; i < 2; i++) CHECK_OK(tl_release(context, feeds[i].tensor));
  tl_session_delete(session);
  tl_graph_release(graph);
}

static void an_output_must_exist(tl_context *context) {
  tl_graph *graph = tl_graph_create(context->env);
  add_reader(context, graph, "y", "Neg", (tl_edge){add_placeholder(context, graph, "x"), 1});
  CHECK_FAILS(tl_graph_seal(graph), TL_INVALID_ARGUMENT, "'y' reads 'x:1'");
  tl_graph_release(graph);
}

static void an_unknown_op_has_the_outputs_that_are_read(tl_context *context) {
  tl_graph *graph = tl_graph_create(context->env);
  tl_node *unknown = tl_graph_add_node(graph, "unknown", "Frobnicate");
  add_reader(context, graph, "y", "Neg", (tl_edge){unknown, 2});
  CHECK_OK(tl_graph_seal(graph));
  CHECK(unknown->num_outputs == 3);
  tl_graph_release(graph);
}

static void an_attribute_that_the_op_lacks_refuses_the_node(tl_context *context) {
  tl_graph *graph = tl_graph_create(context->env);
  tl_node *node = add_placeholder(context, graph, "x");
  CHECK_OK(tl_graph_set_attr(graph, node, "_note", &(tl_attr){TL_ATTR_INT}));
  CHECK(!node->operation.def && strstr(node->problem, "no attribute '_note'"));
  tl_graph_release(graph);
}

RUN_TESTS(TEST(edges_do_not_depend_on_names), TEST(an_output_must_exist),
          TEST(an_unknown_op_has_the_outputs_that_are_read),
          TEST(an_attribute_that_the_op_lacks_refuses_the_node))
