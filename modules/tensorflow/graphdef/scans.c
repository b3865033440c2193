#include "tensorflow/graphdef/scans.h"

#include <string.h>

#include "base/text.h"

/* The function that a call names; NULL if it names none. */
static const char *callee_of(tl_reader *reader, tl_span node) {
  tl_decoder *decoder = &reader->decoder;
  for (tl_span entry; tl_decode_next(decoder, &node, NODE_ATTR, &entry);) {
    if (strcmp(tl_read_text(reader, tl_decode_last(decoder, entry, ENTRY_KEY)), "f") != 0) continue;
    tl_span function = tl_decode_message(decoder, tl_decode_message(decoder, entry, ENTRY_VALUE), ATTR_FUNC);
    return tl_read_text(reader, tl_decode_last(decoder, function, NAME));
  }
  return NULL;
}

bool tl_read_scan(tl_reader *reader, const char *type, tl_span node, tl_attr *step) {
  static const char SUFFIX[] = "_step";
  const char *loop = strcmp(type, TL_SCAN_AS_SAVED) == 0 ? callee_of(reader, node) : NULL;
  const char *number = loop ? tl_after_prefix(loop, "tensorlet_scan") : NULL;
  if (!number || !*number || number[strspn(number, "0123456789")]) return false;
  size_t bytes = strlen(loop) + sizeof SUFFIX;
  char *name = tl_reader_room(reader, bytes);
  if (name) {
    tl_text text = tl_text_over(name, bytes);
    tl_text_format(&text, "%s%s", loop, SUFFIX);
  }
  *step = (tl_attr){TL_ATTR_FUNC, (int)bytes - 1, .text = name};
  return true;
}
