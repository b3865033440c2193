#include "tensorflow/graphdef/cases.h"

#include <string.h>

/* Each branch repeats the arguments, and each result lists the branches. */
enum { MOST_BRANCHES = 64 };

typedef struct expansion {
  tl_reader *reader;
  tl_importer *importer;
  const char *name;
  tl_span node;
  char *text; /* room for the name of any part */
  size_t room;
  tl_attr results;
} expansion;

bool tl_is_case(const char *type) {
  return !strcmp(type, "Case") || !strcmp(type, "StatelessCase");
}

/* `format` takes the Case's name and two numbers. The text lasts until the next call. */
static const char *part(const expansion *it, const char *format, int first, int second) {
  tl_text text = tl_text_over(it->text, it->room);
  tl_text_format(&text, format, it->name, first, second);
  return it->text;
}

static tl_code add_node(const expansion *it, const char *format, int number, const char *op) {
  return tl_import_node(it->importer, part(it, format, number, 0), op);
}

static tl_code add_input(const expansion *it, const char *format, int number) {
  return tl_import_input(it->importer, part(it, format, number, 0));
}

/* The Case's own inputs: its index, or else its arguments; and its control edges. */
static tl_code add_own_inputs(const expansion *it, bool index) {
  tl_span rest = it->node;
  tl_span input;
  for (bool first = true; tl_decode_next(&it->reader->decoder, &rest, NODE_INPUT, &input);
       first = false) {
    const char *reference = tl_read_text(it->reader, input);
    if (first == index || *reference == '^') TL_TRY(tl_import_input(it->importer, reference));
  }
  return TL_OK;
}

static tl_code add_number(const expansion *it, int number) {
  TL_TRY(add_node(it, "%s/number_%d", number, "Const"));
  tl_tensor *scalar = tl_tensor_create(it->reader->env, TL_UINT32, 0, NULL);
  TL_TRY_ALLOC(scalar);
  *(uint32_t *)scalar->data = (uint32_t)number;
  return tl_import_value(it->importer, scalar);
}

/* Any index that is out of range takes the last branch, and as unsigned a negative one is large. */
static tl_code add_branch(const expansion *it, int branch, bool is_last, const char *function) {
  TL_TRY(add_number(it, branch));
  TL_TRY(add_node(it, "%s/is_%d", branch, is_last ? "GreaterEqual" : "Equal"));
  TL_TRY(add_input(it, "%s/index", 0));
  TL_TRY(add_input(it, "%s/number_%d", branch));
  TL_TRY(add_node(it, "%s/switch_%d", branch, "Switch"));
  for (int i = 0; i < 2; i++) TL_TRY(add_input(it, "%s/is_%d", branch));
  TL_TRY(add_node(it, "%s/taken_%d", branch, "Identity"));
  TL_TRY(add_input(it, "%s/switch_%d:1", branch));
  TL_TRY(add_node(it, "%s/branch_%d", branch, "StatefulPartitionedCall"));
  TL_TRY(tl_import_attr(it->importer, "f",
                        &(tl_attr){TL_ATTR_FUNC, (int)strlen(function), .text = function}));
  TL_TRY(tl_import_attr(it->importer, "Tout", &it->results));
  tl_import_use(it->importer, function);
  TL_TRY(add_own_inputs(it, false));
  TL_TRY(add_input(it, "^%s/taken_%d", branch));
  /* A value that says that the call is over, even if it has no results. */
  TL_TRY(add_node(it, "%s/done_%d", branch, "Identity"));
  TL_TRY(add_input(it, "%s/taken_%d", branch));
  return add_input(it, "^%s/branch_%d", branch);
}

static tl_code add_results(const expansion *it, int num_branches) {
  TL_TRY(add_node(it, "%s/done", 0, "Merge"));
  for (int branch = 0; branch < num_branches; branch++) TL_TRY(add_input(it, "%s/done_%d", branch));
  for (int i = 0; i < it->results.count; i++) {
    TL_TRY(add_node(it, "%s/result_%d", i, "Merge"));
    for (int branch = 0; branch < num_branches; branch++) {
      TL_TRY(tl_import_input(it->importer, part(it, "%s/branch_%d:%d", branch, i)));
    }
  }
  TL_TRY(tl_import_node(it->importer, it->name, it->results.count ? "IdentityN" : "NoOp"));
  for (int i = 0; i < it->results.count; i++) TL_TRY(add_input(it, "%s/result_%d", i));
  return add_input(it, "^%s/done", 0);
}

tl_code tl_import_case(tl_reader *reader, tl_importer *importer, const char *name, tl_span node) {
  tl_decoder *decoder = &reader->decoder;
  expansion it = {reader, importer, name, node, .room = strlen(name) + 48};
  it.text = tl_reader_room(reader, it.room);
  TL_TRY_ALLOC(it.text);
  tl_span list = tl_decode_message(decoder, tl_find_attr(reader, node, "branches"), ATTR_LIST);
  int count = 0;
  for (tl_span rest = list, function; tl_decode_next(decoder, &rest, LIST_FUNC, &function);)
    count++;
  tl_code code = tl_read_attr(reader, tl_find_attr(reader, node, "Tout"), &it.results);
  if (it.results.kind == TL_ATTR_TENSOR) tl_tensor_release(reader->env, it.results.tensor);
  if (code == TL_RESOURCE_EXHAUSTED) return code;
  bool lists_types =
      it.results.kind == TL_ATTR_TYPES || (it.results.kind == TL_ATTR_STRINGS && !it.results.count);
  if (code != TL_OK || !lists_types || !count || count > MOST_BRANCHES) {
    TL_TRY(tl_import_node(importer, name, "Case"));
    return add_own_inputs(&it, true);
  }
  TL_TRY(add_node(&it, "%s/index", 0, "Cast"));
  TL_TRY(tl_import_attr(importer, "DstT", &(tl_attr){TL_ATTR_TYPE, .integer = TL_UINT32}));
  TL_TRY(add_own_inputs(&it, true));
  tl_span function;
  for (int i = 0; tl_decode_next(decoder, &list, LIST_FUNC, &function); i++) {
    TL_TRY(add_branch(&it, i, i == count - 1, tl_text_of(reader, function, NAME)));
  }
  return add_results(&it, count);
}
