/* Strings and lists in messages. */
#include <string.h>

#include "onnx/model/reader.h"
#include "onnx/model/schema.h"

const char *tl_onnx_text_at(tl_onnx_node *node, tl_span span) {
  size_t size = tl_span_size(span);
  char *text = size && tl_onnx_spend(node, (int64_t)size / 64)
                   ? tl_onnx_alloc(node, (int64_t)size + 1, 1)
                   : NULL;
  if (!text) return "";
  tl_decode_copy(&node->reader->decoder, span, text);
  if (strlen(text) != size) tl_onnx_reject(node, "the name '%s' goes on after a NUL", text);
  return text;
}

const char *tl_onnx_text_field(tl_onnx_node *node, tl_span message, uint32_t tag) {
  return tl_onnx_text_at(node, tl_decode_last(&node->reader->decoder, message, tag));
}

int tl_onnx_count_fields(tl_onnx_node *node, tl_span message, uint32_t tag) {
  int count = 0;
  for (uint64_t field; tl_decode_next(&node->reader->decoder, &message, tag, &field);) count++;
  return tl_onnx_spend(node, count) ? count : 0;
}

static bool is_own_domain(const char *domain) { return !*domain || !strcmp(domain, "ai.onnx"); }

const char *tl_onnx_qualified(tl_onnx_node *node, const char *domain, const char *type) {
  if (is_own_domain(domain)) return type;
  size_t room = strlen(domain) + strlen(type) + 2;
  char *joined = tl_onnx_alloc(node, (int64_t)room, 1);
  if (!joined) return "";
  tl_text text = tl_text_over(joined, room);
  tl_text_format(&text, "%s.%s", domain, type);
  return joined;
}

int tl_onnx_read_opset(tl_onnx_node *node, tl_span message, uint32_t tag, int fallback) {
  tl_decoder *decoder = &node->reader->decoder;
  for (tl_span import; tl_decode_next(decoder, &message, tag, &import);) {
    if (!is_own_domain(tl_onnx_text_field(node, import, OPSET_DOMAIN))) continue;
    uint64_t version = tl_decode_last(decoder, import, OPSET_VERSION);
    fallback = (int)TL_MIN(version, INT32_MAX);
  }
  return fallback;
}
