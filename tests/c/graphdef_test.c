/* Run from the project's root: it reads the graphs in tests/graphs/cases. */
#include "check.h"

enum { LARGEST_FILE = 1 << 16 };

/* A block of just the file's size, so that a sanitized build sees any read past its end. */
static char *read_file(const char *path, size_t *size) {
  char *bytes = malloc(LARGEST_FILE);
  FILE *file = fopen(path, "rb");
  CHECK(bytes && file);
  *size = fread(bytes, 1, LARGEST_FILE, file);
  fclose(file);
  CHECK(*size && *size < LARGEST_FILE);
  char *exact = realloc(bytes, *size);
  CHECK(exact);
  return exact;
}

static void a_graph_runs_after_a_round_trip(tl_context *context) {
  size_t size;
  char *bytes = read_file("tests/graphs/cases/conditional-then/graph.pb", &size);
  tl_graph *graph;
  CHECK_OK(tl_graph_read(context, bytes, size, &graph));
  free(bytes);

  tl_handle saved;
  tl_view view;
  tl_context *other = tl_context_new(0);
  CHECK(tl_graph_write(other, graph, &saved) == TL_INVALID_ARGUMENT);
  tl_context_delete(other);
  CHECK_OK(tl_graph_write(context, graph, &saved));
  tl_graph_release(graph);
  CHECK_OK(tl_view_of(context, saved, TL_UINT8, &view));
  CHECK_OK(tl_graph_read(context, view.data, view.size, &graph));
  tl_release(context, saved);

  tl_feed feed = {tl_graph_input(graph, 0)};
  const char *fetch = tl_graph_output(graph, 0);
  tl_session *session;
  tl_handle result;
  float values[] = {1, 2, 3, 4};
  CHECK_OK(tl_tensor_new(context, TL_FLOAT32, 1, (int64_t[]){4}, values, 4, &feed.tensor));
  CHECK_OK(tl_session_new(context, graph, &session));
  CHECK_OK(tl_session_run(session, &feed, 1, &fetch, 1, &result));
  CHECK_OK(tl_get(context, result, 0, NULL, values, 4));
  CHECK(values[0] == 2 && values[3] == 8);
  tl_release(context, result);
  tl_release(context, feed.tensor);
  tl_session_delete(session);
  tl_graph_release(graph);
}

static void other_bytes_are_refused(tl_context *context) {
  tl_graph *graph;
  CHECK_FAILS(tl_graph_read(context, NULL, 0, &graph), TL_DATA_LOSS, "not a GraphDef");
  CHECK_FAILS(tl_graph_read(context, "<html>", 6, &graph), TL_DATA_LOSS, "not a GraphDef");
}

/* Gives whether the bytes were a graph. */
static bool read_and_write(tl_context *context, const char *bytes, size_t size) {
  tl_graph *graph;
  tl_handle saved;
  if (tl_graph_read(context, bytes, size, &graph) != TL_OK) return false;
  if (tl_graph_write(context, graph, &saved) == TL_OK) tl_release(context, saved);
  tl_graph_release(graph);
  return true;
}

static void any_byte_may_be_wrong(tl_context *context) {
  size_t size;
  char *bytes = read_file("tests/graphs/cases/call-by-name/graph.pb", &size);
  size_t accepted = 0;
  for (size_t at = 0; at < size; at++) {
    for (int bit = 1; bit < 256; bit <<= 7) {
      bytes[at] = (char)(bytes[at] ^ bit);
      accepted += read_and_write(context, bytes, size);
      bytes[at] = (char)(bytes[at] ^ bit);
    }
    read_and_write(context, bytes + at, size - at);
  }
  free(bytes);
  CHECK(accepted > 0 && accepted < 2 * size);
}

RUN_TESTS(TEST(a_graph_runs_after_a_round_trip), TEST(other_bytes_are_refused),
          TEST(any_byte_may_be_wrong))
