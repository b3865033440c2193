/* Gradients, through the public header alone. */
#include "check.h"

static tl_handle scalar(tl_context *context, double value) {
  tl_handle tensor;
  CHECK_OK(tl_tensor_new(context, TL_FLOAT64, 0, NULL, &value, 1, &tensor));
  return tensor;
}

/* Releases the tensor. */
static double value_of(tl_context *context, tl_handle tensor) {
  double value;
  CHECK_OK(tl_get(context, tensor, 0, NULL, &value, 1));
  CHECK_OK(tl_release(context, tensor));
  return value;
}

static tl_handle cube(tl_context *context, tl_handle x) {
  tl_handle three = scalar(context, 3);
  tl_handle result;
  tl_op *op;
  CHECK_OK(tl_op_new(context, &op));
  CHECK_OK(tl_op_reset(op, "Pow"));
  CHECK_OK(tl_op_add_input_list(op, (tl_handle[]){x, three}, 2));
  CHECK_OK(tl_op_execute(op, &result, &(int){1}));
  tl_op_delete(op);
  CHECK_OK(tl_release(context, three));
  return result;
}

static tl_handle derivative_of_cube(tl_context *context, tl_handle x, int order) {
  if (!order) return cube(context, x);
  tl_tape *tape;
  tl_handle watched;
  tl_handle gradient;
  CHECK_OK(tl_tape_new(context, &tape));
  CHECK_OK(tl_tape_watch(tape, x, &watched));
  tl_handle y = derivative_of_cube(context, watched, order - 1);
  CHECK_OK(tl_tape_gradients(tape, y, 0, &watched, 1, &gradient));
  tl_tape_delete(tape);
  CHECK_OK(tl_release(context, y));
  CHECK_OK(tl_release(context, watched));
  return gradient;
}

static void tapes_nest(tl_context *context) {
  tl_handle x = scalar(context, 5);
  CHECK(value_of(context, derivative_of_cube(context, x, 1)) == 75);
  CHECK(value_of(context, derivative_of_cube(context, x, 2)) == 30);
  CHECK_OK(tl_release(context, x));
}

static tl_graph *trace_slope(tl_context *context) {
  tl_context *trace;
  tl_handle x;
  tl_graph *graph;
  CHECK_OK(tl_trace_new(context, &trace));
  CHECK_OK(tl_trace_input(trace, "x", TL_FLOAT64, "[]", &x));
  tl_handle slope = derivative_of_cube(trace, x, 1);
  CHECK_OK(tl_trace_output(trace, "slope", slope));
  CHECK_OK(tl_trace_finish(trace, &graph));
  CHECK_OK(tl_release(trace, slope));
  CHECK_OK(tl_release(trace, x));
  tl_context_delete(trace);
  return graph;
}

static void a_traced_gradient_replays_under_a_tape(tl_context *context) {
  tl_graph *graph = trace_slope(context);
  tl_handle x = scalar(context, 5);
  tl_tape *tape;
  tl_feed feed = {"x"};
  tl_handle slope;
  tl_handle gradient;
  CHECK_OK(tl_tape_new(context, &tape));
  CHECK_OK(tl_tape_watch(tape, x, &feed.tensor));
  CHECK_OK(tl_graph_replay(context, graph, &feed, 1, (const char *[]){"slope"}, 1, &slope));
  CHECK_FAILS(tl_tape_gradients(tape, slope, 0, &x, 1, &gradient), TL_INVALID_ARGUMENT, "watch");
  CHECK_FAILS(tl_tape_gradients(tape, x, 0, &feed.tensor, 1, &gradient), TL_INVALID_ARGUMENT,
              "no chain");
  CHECK_OK(tl_tape_gradients(tape, slope, x, &feed.tensor, 1, &gradient));
  CHECK(value_of(context, gradient) == 150);
  CHECK(value_of(context, slope) == 75);
  tl_tape_delete(tape);
  tl_graph_release(graph);
  CHECK_OK(tl_release(context, feed.tensor));
  CHECK_OK(tl_release(context, x));
}

RUN_TESTS(TEST(tapes_nest), TEST(a_traced_gradient_replays_under_a_tape))
