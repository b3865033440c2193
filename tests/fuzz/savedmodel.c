/* The SavedModel reader. An input is a saved_model.pb with its other files in fields that the
 * reader skips, so that the mutator of protobuf fields reaches them all. */
#include <string.h>

#include "model.h"
#include "models/protobuf.h"
#include "mutator.h"
#include "tensorflow/freeze/freeze.h"
#include "tensorflow/graphdef/schema.h"
#include "tensorflow/savedmodel/crc32c.h"

/* As seeds.js writes them. Each asset, and each shard, is the same file. */
enum { INDEX = TL_BYTES_FIELD(100), SHARD = TL_BYTES_FIELD(101), ASSET = TL_BYTES_FIELD(102) };
enum { FOOTER_BYTES = 48, TRAILER_BYTES = 5 };

static const char *op_name_at(int index) {
  const tl_op_def *def = tl_op_at((size_t)index);
  return index % 3 && def ? def->name : tl_resource_op_at(index / 6);
}

/* The nodes of functions, which are most of a model. */
const format_hints FORMAT_HINTS = {
    .node_op = NODE_OP, .node_input = NODE_INPUT, .node_depth = 5, .op_name_at = op_name_at};

typedef struct folder {
  tl_bytes index;
  tl_bytes shard;
  tl_bytes asset;
} folder;

/* A block of just the field's size, so that any read past its end is seen. */
static tl_bytes copy_field(tl_bytes input, uint32_t tag) {
  tl_decoder decoder = {tl_source_in_memory(input)};
  tl_span span = tl_decode_last(&decoder, tl_span_of(0, (uint32_t)input.size), tag);
  char *copy = malloc(TL_MAX(tl_span_size(span), 1));
  if (!copy) abort();
  tl_decode_copy(&decoder, span, copy);
  return (tl_bytes){copy, tl_span_size(span)};
}

static void mend_block(tl_bytes index, uint64_t offset, uint64_t size) {
  static tl_crc_table table;
  if (!table.rows[0][1]) tl_crc_table_fill(&table);
  uint64_t end = index.size - TRAILER_BYTES;
  if (offset > end || size > end - offset) return;
  uint32_t crc = tl_crc_masked(tl_crc_extend(&table, 0, index.data + offset, (size_t)size + 1));
  memcpy((char *)index.data + offset + size + 1, &crc, sizeof crc);
}

/* Else no change to the index would get past its checksums. A small one has one block of data. */
static void mend_checksums(tl_bytes index) {
  if (index.size < FOOTER_BYTES) return;
  tl_decoder decoder = {tl_source_in_memory(index)};
  tl_span footer = tl_span_of((uint32_t)index.size - FOOTER_BYTES, FOOTER_BYTES);
  uint64_t numbers[4];
  for (int i = 0; i < 4; i++) numbers[i] = tl_decode_value(&decoder, &footer, TL_VARINT);
  mend_block(index, 0, numbers[0] - TRAILER_BYTES);
  mend_block(index, numbers[2], numbers[3]);
}

static bool open_file(void *state, const char *path, tl_bytes *file) {
  const folder *files = state;
  *file = strstr(path, ".index")  ? files->index
          : strstr(path, ".data") ? files->shard
                                  : files->asset;
  return file->size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  tl_bytes input = {(const char *)data, size};
  folder files = {copy_field(input, INDEX), copy_field(input, SHARD), copy_field(input, ASSET)};
  mend_checksums(files.index);
  tl_context *context = open_context();
  tl_graph *graph;
  tl_model_source source = {input, .open = open_file, .state = &files};
  if (tl_graph_read_saved_model(context, &source, &graph) == TL_OK) {
    exercise_model(context, graph, 1);
  }
  close_context(context);
  free((void *)files.index.data);
  free((void *)files.shard.data);
  free((void *)files.asset.data);
  return 0;
}
