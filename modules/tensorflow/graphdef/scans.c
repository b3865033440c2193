#include "tensorflow/graphdef/scans.h"

#include <string.h>

#include "base/text.h"

bool tl_read_scan(tl_reader *reader, const char *type, tl_span node, tl_attr *step) {
  if (strcmp(type, TL_SCAN_AS_SAVED) != 0) return false;
  tl_span function =
      tl_decode_message(&reader->decoder, tl_find_attr(reader, node, "f"), ATTR_FUNC);
  const char *loop = tl_text_of(reader, function, NAME);
  const char *number = tl_after_prefix(loop, "tensorlet_scan");
  if (!number || !*number || number[strspn(number, "0123456789")]) return false;
  const char *name = tl_read_joined(reader, loop, "_", "step");
  *step = (tl_attr){TL_ATTR_FUNC, (int)strlen(name), .text = name};
  return true;
}
