/* Run from the project's root: it reads the models in tests/graphs/saved_models/cases. */
#include "check.h"
#include "tensorflow/savedmodel/snappy.h"

enum { LARGEST_FILE = 1 << 16, MOST_FILES = 16 };

typedef struct folder {
  const char *name;
  int count;
  char files[MOST_FILES][LARGEST_FILE];
} folder;

static bool open_file(void *state, const char *path, tl_bytes *bytes) {
  folder *it = state;
  char whole[256];
  snprintf(whole, sizeof whole, "tests/graphs/saved_models/cases/%s/model/%s", it->name, path);
  FILE *file = fopen(whole, "rb");
  if (!file) return false;
  CHECK(it->count < MOST_FILES);
  char *room = it->files[it->count++];
  *bytes = (tl_bytes){room, fread(room, 1, LARGEST_FILE, file)};
  fclose(file);
  return true;
}

static tl_model_source source_of(const char *name, const char *signature) {
  static folder it;
  it.name = name;
  it.count = 0;
  tl_model_source source = {.signature = signature, .open = open_file, .state = &it};
  CHECK(open_file(&it, "saved_model.pb", &source.file));
  return source;
}

static int32_t count_after(tl_context *context, tl_session *session, const tl_feed *feed) {
  tl_handle result;
  int32_t count;
  CHECK_OK(tl_session_run(session, feed, 1, (const char *[]){"count"}, 1, &result));
  CHECK_OK(tl_get(context, result, 0, NULL, &count, 1));
  tl_release(context, result);
  return count;
}

static void each_session_has_its_own_variables(tl_context *context) {
  tl_model_source source = source_of("stateful", NULL);
  tl_graph *graph;
  CHECK_OK(tl_graph_read_saved_model(context, &source, &graph));
  tl_feed feed = {tl_graph_input(graph, 0)};
  CHECK(tl_graph_input_quantization(graph, 0).scale == 0);
  CHECK_OK(
      tl_tensor_new(context, TL_FLOAT32, 1, (int64_t[]){2}, (float[]){-1, 0}, 2, &feed.tensor));
  tl_session *sessions[2];
  for (int i = 0; i < 2; i++) CHECK_OK(tl_session_new(context, graph, &sessions[i]));
  CHECK(count_after(context, sessions[0], &feed) == 4);
  CHECK(count_after(context, sessions[0], &feed) == 3);
  CHECK(count_after(context, sessions[1], &feed) == 4);
  tl_session_reset(sessions[0]);
  CHECK(count_after(context, sessions[0], &feed) == 4);
  for (int i = 0; i < 2; i++) tl_session_delete(sessions[i]);
  tl_release(context, feed.tensor);
  tl_graph_release(graph);
}

static void what_is_missing_is_named(tl_context *context) {
  tl_graph *graph;
  tl_model_source source = source_of("signatures", "nope");
  CHECK_FAILS(tl_graph_read_saved_model(context, &source, &graph), TL_NOT_FOUND, "'times'");
  source.signature = "times";
  source.open = NULL;
  CHECK_FAILS(tl_graph_read_saved_model(context, &source, &graph), TL_NOT_FOUND, "variables.index");
}

static void snappy_copies_may_overlap_their_source(tl_context *context) {
  /* 13 bytes: "ab", 6 from 2 back, 2 from 3 back, 2 from 10 back, and a long literal of "z". */
  static const char PACKED[] = "\15\4ab\11\2\6\3\0\7\12\0\0\0\360\0z";
  tl_bytes packed = {PACKED, sizeof PACKED - 1};
  uint8_t out[13];
  size_t size;
  CHECK(tl_snappy_size(&packed, &size) && size == sizeof out);
  CHECK(tl_snappy_unpack(packed, out, size) && !memcmp(out, "ababababbaabz", size));
  CHECK(!tl_snappy_unpack(packed, out, size - 1));
  CHECK(!tl_snappy_unpack((tl_bytes){"\11\2", 2}, out, 6));
  for (packed.size--; packed.size; packed.size--) CHECK(!tl_snappy_unpack(packed, out, size));
}

RUN_TESTS(TEST(each_session_has_its_own_variables), TEST(what_is_missing_is_named),
          TEST(snappy_copies_may_overlap_their_source))
