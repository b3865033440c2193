/* Tracing, inference, sessions and streams, through the public API. */
#include "check.h"

/* Runs or records, as the context does. */
static tl_handle apply(tl_context *context, const char *type, int count, const tl_handle *inputs) {
  tl_op *op;
  tl_handle output;
  int outputs = 1;
  CHECK_OK(tl_op_new(context, &op));
  CHECK_OK(tl_op_reset(op, type));
  CHECK_OK(tl_op_add_input_list(op, inputs, count));
  CHECK_OK(tl_op_execute(op, &output, &outputs));
  tl_op_delete(op);
  return output;
}

static tl_handle integers(tl_context *context, int rank, const int64_t *dims, size_t count,
                          const int32_t *values) {
  tl_handle tensor;
  CHECK_OK(tl_tensor_new(context, TL_INT32, rank, dims, values, count, &tensor));
  return tensor;
}

static tl_handle vector(tl_context *context, size_t count, const int32_t *values) {
  return integers(context, 1, &(int64_t){(int64_t)count}, count, values);
}

/* The running sum of x[1:], with two zeros after it. */
static tl_handle model(tl_context *context, tl_handle x) {
  tl_handle made[] = {vector(context, 1, (int32_t[]){1}),
                      vector(context, 1, (int32_t[]){-1}),
                      integers(context, 0, NULL, 1, (int32_t[]){0}),
                      integers(context, 2, (int64_t[]){1, 2}, 2, (int32_t[]){0, 2}),
                      0,
                      0};
  made[4] = apply(context, "Slice", 3, (tl_handle[]){x, made[0], made[1]});
  made[5] = apply(context, "Cumsum", 2, (tl_handle[]){made[4], made[2]});
  tl_handle y = apply(context, "Pad", 2, (tl_handle[]){made[5], made[3]});
  for (size_t i = 0; i < sizeof made / sizeof *made; i++) CHECK_OK(tl_release(context, made[i]));
  return y;
}

/* Checks a vector, and releases it. */
static void expect(tl_context *context, tl_handle tensor, size_t count, const int32_t *values) {
  tl_view view;
  CHECK_OK(tl_view_of(context, tensor, TL_INT32, &view));
  CHECK(view.size == count && (!count || !memcmp(view.int32, values, count * sizeof *values)));
  CHECK_OK(tl_release(context, tensor));
}

static tl_graph *trace_model(tl_context *context) {
  tl_context *trace;
  tl_handle x;
  tl_graph *graph;
  tl_dtype dtype;
  const char *shape;
  CHECK_OK(tl_trace_new(context, &trace));
  CHECK_OK(tl_trace_input(trace, "x", TL_INT32, "[T]", &x));
  tl_handle y = model(trace, x);
  CHECK_OK(tl_trace_describe(trace, y, &dtype, &shape));
  CHECK(dtype == TL_INT32 && !strcmp(shape, "[T+1]"));
  CHECK_FAILS(tl_view_of(context, y, TL_NO_DTYPE, &(tl_view){0}), TL_FAILED_PRECONDITION, "traced");
  CHECK_OK(tl_trace_output(trace, "y", y));
  CHECK_OK(tl_trace_finish(trace, &graph));
  CHECK_FAILS(tl_trace_output(trace, "z", y), TL_FAILED_PRECONDITION, "finished");
  CHECK_OK(tl_release(context, x));
  tl_context_delete(trace);
  CHECK_OK(tl_release(context, y));
  return graph;
}

static void one_function_runs_or_is_recorded(tl_context *context) {
  const int32_t expected[] = {2, 5, 0, 0};
  tl_handle x = vector(context, 3, (int32_t[]){1, 2, 3});
  expect(context, model(context, x), 4, expected);

  tl_graph *graph = trace_model(context);
  CHECK(!strcmp(tl_graph_input(graph, 0), "x") && !tl_graph_output(graph, 1));
  tl_session *session;
  tl_handle y;
  CHECK_OK(tl_session_new(context, graph, &session));
  tl_graph_release(graph);
  CHECK_OK(tl_session_run(session, &(tl_feed){"x", x}, 1, (const char *[]){"y:0"}, 1, &y));
  expect(context, y, 4, expected);
  CHECK_FAILS(tl_session_run(session, NULL, 0, (const char *[]){"z"}, 1, &y), TL_NOT_FOUND, "'z'");
  tl_session_delete(session);
  CHECK_OK(tl_release(context, x));
}

static void inference_reasons_backwards(tl_context *context) {
  tl_graph *graph = trace_model(context);
  tl_facts *facts;
  tl_dtype dtype;
  const char *shape;
  CHECK_OK(tl_facts_new(graph, &facts));
  CHECK_FAILS(tl_facts_assume(facts, "y", TL_NO_DTYPE, "[8"), TL_INVALID_ARGUMENT, "not a shape");
  CHECK_OK(tl_facts_assume(facts, "y", TL_NO_DTYPE, "[8]"));
  CHECK_OK(tl_facts_infer(facts));
  CHECK_OK(tl_facts_get(facts, "x", &dtype, &shape));
  CHECK(dtype == TL_INT32 && !strcmp(shape, "[7]"));
  tl_facts_delete(facts);
  tl_graph_release(graph);
}

static void a_stream_gives_the_whole_run(tl_context *context) {
  tl_graph *graph = trace_model(context);
  tl_stream_options options = {.inputs = &(tl_stream_input){"x", 0},
                               .num_inputs = 1,
                               .fetches = (const char *[]){"y"},
                               .num_fetches = 1};
  tl_stream *stream;
  tl_stream_output output;
  CHECK_OK(tl_stream_new(context, graph, &options, &stream));
  tl_graph_release(graph);
  CHECK_OK(tl_stream_describe(stream, 0, &output));
  CHECK(output.delay == 1 && output.axis == 0 && !strcmp(output.shape, "[T+1]"));
  tl_handle chunk = vector(context, 2, (int32_t[]){1, 2});
  for (int round = 0; round < 2; round++) {
    tl_handle y;
    CHECK_OK(tl_stream_push(stream, &chunk, &y));
    expect(context, y, 1, (int32_t[]){2});
    CHECK_OK(tl_stream_push(stream, &chunk, &y));
    expect(context, y, 2, (int32_t[]){3, 5});
    CHECK_OK(tl_stream_flush(stream, &y));
    expect(context, y, 2, (int32_t[]){0, 0});
    CHECK_FAILS(tl_stream_push(stream, &chunk, &y), TL_FAILED_PRECONDITION, "flushed");
    tl_stream_reset(stream);
  }
  tl_stream_delete(stream);
  CHECK_OK(tl_release(context, chunk));
}

RUN_TESTS(TEST(one_function_runs_or_is_recorded), TEST(inference_reasons_backwards),
          TEST(a_stream_gives_the_whole_run))
