#include "models/protobuf.h"

void tl_decode_copy(const tl_decoder *decoder, tl_span span, void *to) {
  decoder->source.read(decoder->source.state, tl_span_offset(span), to, tl_span_size(span));
}

tl_span tl_decode_bytes(tl_decoder *decoder, tl_span *span, uint64_t size) {
  uint32_t at = tl_span_offset(*span);
  decoder->damaged |= size > tl_span_size(*span);
  if (decoder->damaged) return 0;
  decoder->position = at;
  *span = tl_span_of(at + (uint32_t)size, tl_span_size(*span) - (uint32_t)size);
  return tl_span_of(at, (uint32_t)size);
}

static uint8_t next_byte(tl_decoder *decoder, tl_span *span) {
  if (!tl_decode_bytes(decoder, span, 1)) return 0;
  uint32_t at = decoder->position;
  if (at - decoder->cached_at >= decoder->cached_size) {
    decoder->cached_at = at;
    decoder->cached_size = (uint32_t)TL_MIN(sizeof decoder->cache, decoder->source.size - at);
    tl_decode_copy(decoder, tl_span_of(at, decoder->cached_size), decoder->cache);
  }
  return decoder->cache[at - decoder->cached_at];
}

uint64_t tl_decode_value(tl_decoder *decoder, tl_span *span, tl_wire_type type) {
  uint64_t value = 0;
  if (type == TL_FIXED32 || type == TL_FIXED64) {
    for (int shift = 0; shift < (type == TL_FIXED32 ? 32 : 64); shift += 8) {
      value |= (uint64_t)next_byte(decoder, span) << shift;
    }
    return value;
  }
  for (int shift = 0; shift < 64; shift += 7) {
    uint8_t byte = next_byte(decoder, span);
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) return type == TL_DELIMITED ? tl_decode_bytes(decoder, span, value) : value;
  }
  decoder->damaged = true;
  return 0;
}

uint32_t tl_decode_next(tl_decoder *decoder, tl_span *message, uint32_t tag, uint64_t *value) {
  int open_groups = 0;
  while (tl_span_size(*message) && !decoder->damaged) {
    uint32_t key = (uint32_t)tl_decode_value(decoder, message, TL_VARINT);
    tl_wire_type type = (tl_wire_type)(key & 7);
    open_groups += (type == TL_GROUP_START) - (type == TL_GROUP_END);
    decoder->damaged |= key < 8 || type > TL_FIXED32 || open_groups < 0;
    if (type == TL_GROUP_START || type == TL_GROUP_END) continue;
    *value = tl_decode_value(decoder, message, type);
    if (!open_groups && (!tag || tag == key) && !decoder->damaged) return key;
  }
  decoder->damaged |= open_groups != 0;
  return 0;
}

uint64_t tl_decode_last(tl_decoder *decoder, tl_span message, uint32_t tag) {
  uint64_t last = 0;
  for (uint64_t value; tl_decode_next(decoder, &message, tag, &value);) last = value;
  return last;
}

tl_span tl_decode_message(tl_decoder *decoder, tl_span message, uint32_t tag) {
  tl_span first;
  tl_span second;
  if (!tl_decode_next(decoder, &message, tag, &first)) return 0;
  if (tl_decode_next(decoder, &message, tag, &second)) decoder->damaged = decoder->in_parts = true;
  return first;
}

bool tl_decode_item(tl_decoder *decoder, tl_repeated *repeated, uint64_t *value) {
  while (!tl_span_size(repeated->packed)) {
    uint32_t tag = tl_decode_next(decoder, &repeated->message, 0, value);
    if (!tag || tag == repeated->tag) return tag;
    if (tag == TL_TAG(repeated->tag >> 3, TL_DELIMITED)) repeated->packed = *value;
  }
  *value = tl_decode_value(decoder, &repeated->packed, (tl_wire_type)(repeated->tag & 7));
  return !decoder->damaged;
}
