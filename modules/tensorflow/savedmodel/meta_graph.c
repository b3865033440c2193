#include "tensorflow/savedmodel/meta_graph.h"

#include <stdlib.h>
#include <string.h>

enum {
  MODEL_META_GRAPH = TL_BYTES_FIELD(2),

  META_INFO = TL_BYTES_FIELD(1),
  META_GRAPH_DEF = TL_BYTES_FIELD(2),
  META_SAVER = TL_BYTES_FIELD(3),
  META_COLLECTION = TL_BYTES_FIELD(4),
  META_SIGNATURE = TL_BYTES_FIELD(5),
  META_ASSET = TL_BYTES_FIELD(6),
  INFO_TAG = TL_BYTES_FIELD(4),
  SAVER_RESTORE_OP = TL_BYTES_FIELD(3),

  COLLECTION_NODES = TL_BYTES_FIELD(1),
  COLLECTION_MESSAGES = TL_BYTES_FIELD(5),
  LIST_ITEM = TL_BYTES_FIELD(1),
  ANY_VALUE = TL_BYTES_FIELD(2),
  ASSET_TENSOR = TL_BYTES_FIELD(1),
  ASSET_FILE = TL_BYTES_FIELD(2),

  SIGNATURE_DEF_INPUT = TL_BYTES_FIELD(1),
  SIGNATURE_DEF_OUTPUT = TL_BYTES_FIELD(2),
  /* Of a TensorInfo, after its NAME. */
  INFO_DTYPE = TL_NUMBER_FIELD(2),
  INFO_SHAPE = TL_BYTES_FIELD(3),
  INFO_SPARSE = TL_BYTES_FIELD(4),
  INFO_COMPOSITE = TL_BYTES_FIELD(5),
  SPARSE_VALUES = TL_BYTES_FIELD(1),
  SPARSE_INDICES = TL_BYTES_FIELD(2),
  SPARSE_SHAPE = TL_BYTES_FIELD(3),
  COMPOSITE_PART = TL_BYTES_FIELD(2),
};

enum { DATA_TYPE_INT64 = 9 };

#define INIT_SIGNATURE "__saved_model_init_op"

/* Those with more tags, such as "gpu" or "tpu", need those devices. */
static int fitness_of(tl_reader *reader, tl_span meta_graph) {
  tl_span info = tl_decode_message(&reader->decoder, meta_graph, META_INFO);
  bool serves = false;
  bool has_others = false;
  for (tl_span tag; tl_decode_next(&reader->decoder, &info, INFO_TAG, &tag);) {
    *(strcmp(tl_read_text(reader, tag), "serve") == 0 ? &serves : &has_others) = true;
  }
  return 1 + 2 * serves + !has_others;
}

tl_code tl_choose_meta_graph(tl_reader *reader, tl_span *meta_graph) {
  tl_decoder *decoder = &reader->decoder;
  if (decoder->source.size > TL_LONGEST_MESSAGE) {
    return tl_fail(reader->env, TL_RESOURCE_EXHAUSTED, "saved_model.pb holds less than 2 GiB");
  }
  int best = 0;
  tl_span file = tl_span_of(0, (uint32_t)decoder->source.size);
  for (tl_span found; tl_decode_next(decoder, &file, MODEL_META_GRAPH, &found);) {
    int fitness = fitness_of(reader, found);
    if (fitness > best) *meta_graph = found;
    best = TL_MAX(best, fitness);
  }
  return best ? TL_OK : tl_fail(reader->env, TL_DATA_LOSS, "the SavedModel has no graph");
}

tl_span tl_graph_def_of(tl_reader *reader, tl_span meta_graph) {
  return tl_decode_message(&reader->decoder, meta_graph, META_GRAPH_DEF);
}

tl_code tl_choose_signature(tl_reader *reader, tl_span meta_graph, const char *name,
                            tl_span *signature) {
  const char *wanted = name ? name : "serving_default";
  if (tl_find_entry(reader, meta_graph, META_SIGNATURE, wanted, signature)) return TL_OK;
  char names[1024];
  tl_text text = tl_text_over(names, sizeof names);
  int count = 0;
  for (tl_span entry; tl_decode_next(&reader->decoder, &meta_graph, META_SIGNATURE, &entry);) {
    const char *key = tl_text_of(reader, entry, ENTRY_KEY);
    if (tl_after_prefix(key, "__saved_model_")) continue;
    tl_text_format(&text, count++ ? ", '%s'" : "'%s'", key);
    *signature = tl_decode_message(&reader->decoder, entry, ENTRY_VALUE);
  }
  if (count == 1 && !name) return TL_OK;
  if (!count) {
    return tl_fail(reader->env, TL_NOT_FOUND,
                   "the model has no signature: save it with the argument signatures");
  }
  return tl_fail(reader->env, TL_NOT_FOUND, "the model has no signature '%s': choose among %s",
                 wanted, names);
}

const char *tl_restore_op_of(tl_reader *reader, tl_span meta_graph) {
  return tl_text_of(reader, tl_decode_message(&reader->decoder, meta_graph, META_SAVER),
                    SAVER_RESTORE_OP);
}

/* Where it is said has changed twice. */
const char *tl_init_op_of(tl_reader *reader, tl_span meta_graph) {
  tl_span found;
  if (tl_find_entry(reader, meta_graph, META_SIGNATURE, INIT_SIGNATURE, &found) &&
      tl_find_entry(reader, found, SIGNATURE_DEF_OUTPUT, INIT_SIGNATURE, &found)) {
    return tl_text_of(reader, found, NAME);
  }
  if (tl_find_entry(reader, meta_graph, META_COLLECTION, "saved_model_main_op", &found) ||
      tl_find_entry(reader, meta_graph, META_COLLECTION, "legacy_init_op", &found)) {
    return tl_text_of(reader, tl_decode_message(&reader->decoder, found, COLLECTION_NODES),
                      LIST_ITEM);
  }
  return "";
}

static tl_code append(tl_reader *reader, tl_named_tensors *list, tl_named_tensor tensor) {
  TL_TRY(tl_reserve(reader->env, &list->items, &list->capacity, list->count + 1, sizeof tensor));
  list->items[list->count++] = tensor;
  return TL_OK;
}

static tl_named_tensor read_info(tl_reader *reader, const char *name, tl_span info) {
  return (tl_named_tensor){name, tl_text_of(reader, info, NAME),
                           tl_decode_last(&reader->decoder, info, INFO_DTYPE),
                           tl_decode_message(&reader->decoder, info, INFO_SHAPE)};
}

static tl_code append_sparse(tl_reader *reader, tl_named_tensors *list, tl_named_tensor whole,
                             tl_span parts) {
  static const struct {
    const char *name;
    uint32_t tag;
  } kinds[] = {
      {"values", SPARSE_VALUES}, {"indices", SPARSE_INDICES}, {"dense_shape", SPARSE_SHAPE}};
  for (size_t i = 0; i < TL_COUNT_OF(kinds); i++) {
    tl_named_tensor part = {tl_read_joined(reader, whole.name, "/", kinds[i].name),
                            tl_text_of(reader, parts, kinds[i].tag),
                            i ? DATA_TYPE_INT64 : whole.data_type};
    TL_TRY(append(reader, list, part));
  }
  return TL_OK;
}

static tl_code append_composite(tl_reader *reader, tl_named_tensors *list, const char *name,
                                tl_span parts) {
  enum { MOST_PARTS = 64 };
  int count = 0;
  for (tl_span info; tl_decode_next(&reader->decoder, &parts, COMPOSITE_PART, &info); count++) {
    if (count == MOST_PARTS) {
      return tl_fail(reader->env, TL_UNIMPLEMENTED, "'%s' has over %d parts", name, MOST_PARTS);
    }
    char number[16];
    tl_text text = tl_text_over(number, sizeof number);
    tl_text_format(&text, "%d", count);
    TL_TRY(
        append(reader, list, read_info(reader, tl_read_joined(reader, name, "/", number), info)));
  }
  return TL_OK;
}

/* Shorter names first where only digits differ, so that output_10 follows output_9. */
static int compare_names(const void *first, const void *second) {
  const char *a = ((const tl_named_tensor *)first)->name;
  const char *b = ((const tl_named_tensor *)second)->name;
  while (*a && *a == *b) a++, b++;
  size_t digits_a = strspn(a, "0123456789");
  size_t digits_b = strspn(b, "0123456789");
  return digits_a == digits_b ? strcmp(a, b) : digits_a < digits_b ? -1 : 1;
}

tl_code tl_list_signature(tl_reader *reader, tl_span signature, bool inputs,
                          tl_named_tensors *list) {
  tl_decoder *decoder = &reader->decoder;
  uint32_t tag = inputs ? SIGNATURE_DEF_INPUT : SIGNATURE_DEF_OUTPUT;
  for (tl_span entry; tl_decode_next(decoder, &signature, tag, &entry);) {
    tl_span info = tl_decode_message(decoder, entry, ENTRY_VALUE);
    tl_named_tensor tensor = read_info(reader, tl_text_of(reader, entry, ENTRY_KEY), info);
    tl_span sparse = tl_decode_message(decoder, info, INFO_SPARSE);
    tl_span composite = tl_decode_message(decoder, info, INFO_COMPOSITE);
    TL_TRY(sparse      ? append_sparse(reader, list, tensor, sparse)
           : composite ? append_composite(reader, list, tensor.name, composite)
                       : append(reader, list, tensor));
  }
  if (list->count) qsort(list->items, list->count, sizeof *list->items, compare_names);
  return TL_OK;
}

static tl_code append_asset(tl_reader *reader, tl_named_tensors *list, tl_span asset) {
  const char *path = tl_read_joined(reader, "assets", "/", tl_text_of(reader, asset, ASSET_FILE));
  tl_span info = tl_decode_message(&reader->decoder, asset, ASSET_TENSOR);
  return append(reader, list, read_info(reader, path, info));
}

/* TensorFlow 1 kept them in a collection. */
tl_code tl_list_assets(tl_reader *reader, tl_span meta_graph, tl_named_tensors *list) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_span rest = meta_graph, asset; tl_decode_next(decoder, &rest, META_ASSET, &asset);) {
    TL_TRY(append_asset(reader, list, asset));
  }
  tl_span collection;
  if (list->count ||
      !tl_find_entry(reader, meta_graph, META_COLLECTION, "saved_model_assets", &collection)) {
    return TL_OK;
  }
  tl_span messages = tl_decode_message(decoder, collection, COLLECTION_MESSAGES);
  for (tl_span any; tl_decode_next(decoder, &messages, LIST_ITEM, &any);) {
    TL_TRY(append_asset(reader, list, tl_decode_last(decoder, any, ANY_VALUE)));
  }
  return TL_OK;
}
