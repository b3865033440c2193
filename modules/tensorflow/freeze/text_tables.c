/* A table from a text file, with a key and a value on each line. */
#include <string.h>

#include "tensor/box.h"
#include "tensorflow/freeze/freezer.h"

/* In place of a column. Any other that is negative is the whole line. */
enum { LINE_NUMBER = -1 };

/* Takes the text up to a separator, or all of it, off `rest`. */
static tl_bytes take_until(tl_bytes *rest, char separator) {
  const char *end = memchr(rest->data, separator, rest->size);
  tl_bytes taken = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
  size_t used = taken.size + (end != NULL);
  *rest = (tl_bytes){rest->data + used, rest->size - used};
  return taken;
}

static tl_bytes take_line(tl_bytes *rest) {
  tl_bytes line = take_until(rest, '\n');
  while (line.size && line.data[line.size - 1] == '\r') line.size--;
  return line;
}

static tl_code find_column(tl_env *env, const tl_node *op, int64_t column, tl_bytes *line) {
  const tl_attr *delimiter = &op->attrs[TL_TEXT_DELIMITER];
  tl_bytes rest = *line;
  for (int64_t i = 0; i <= column; i++) {
    bool ended = i && line->data + line->size == rest.data;
    if (ended) return tl_fail(env, TL_INVALID_ARGUMENT, "it has no column %" PRId64, column);
    *line = take_until(&rest, delimiter->count ? *delimiter->text : '\t');
  }
  return TL_OK;
}

static tl_code store_cell(tl_env *env, const tl_node *op, int part, tl_bytes line, size_t row,
                          tl_tensor *cells) {
  int64_t column = op->attrs[TL_TEXT_KEY + part].integer;
  void *cell = (char *)cells->data + row * tl_width(cells->dtype);
  if (column == LINE_NUMBER) {
    *(uint64_t *)cell = row + (uint64_t)op->attrs[TL_TEXT_OFFSET].integer;
    return TL_OK;
  }
  TL_TRY(find_column(env, op, column, &line));
  TL_TRY(tl_box_string(env, line, cell));
  tl_boxes_retain(cell, 1);
  return TL_OK;
}

tl_code tl_parse_text_table(tl_env *env, tl_resource *table, const tl_tensor *contents) {
  const tl_node *op = table->text_file;
  tl_bytes text = tl_box_bytes(*(tl_box *const *)contents->data);
  int64_t wanted = op->attrs[TL_TEXT_LINES].integer;
  tl_dim count = 0;
  for (tl_bytes rest = text; rest.size && count != wanted; count++) take_line(&rest);
  if (wanted >= 0 && count != wanted) {
    return tl_fail(env, TL_DATA_LOSS, "it has %" PRId64 " lines, not %" PRId64, count, wanted);
  }
  for (int part = 0; part < 2; part++) {
    tl_dtype dtype = op->attrs[TL_TEXT_KEY + part].integer == LINE_NUMBER ? TL_INT64 : TL_STRING;
    tl_tensor *cells = table->tensors[part] = tl_tensor_create(env, dtype, 1, &count);
    if (!cells) return env->code;
    tl_bytes rest = text;
    for (size_t row = 0; row < cells->size; row++) {
      tl_bytes line = take_line(&rest);
      tl_code code = line.size ? store_cell(env, op, part, line, row, cells)
                               : tl_fail(env, TL_INVALID_ARGUMENT, "it is empty");
      if (code != TL_OK) return tl_fail_within(env, "line %zu", row + 1);
    }
  }
  return TL_OK;
}
