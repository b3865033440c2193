#include "formats/protobuf.h"

#include <string.h>

/* Bytes of the varint of any length below 4 GiB. */
enum { LONGEST_LENGTH = 5 };

static void damage(tl_decoder *decoder, size_t at) {
  if (!decoder->damaged) decoder->damaged_at = at;
  decoder->damaged = true;
}

void tl_decode_copy(const tl_decoder *decoder, tl_span span, void *to) {
  decoder->source.read(&decoder->source, span.at, to, tl_span_size(span));
}

static uint8_t next_byte(tl_decoder *decoder, tl_span *span) {
  tl_span *cached = &decoder->cached;
  if (span->at == span->end) {
    damage(decoder, span->at);
    return 0;
  }
  if (span->at < cached->at || span->at >= cached->end) {
    size_t size = TL_MIN(sizeof decoder->cache, decoder->source.size - span->at);
    *cached = (tl_span){span->at, span->at + size};
    tl_decode_copy(decoder, *cached, decoder->cache);
  }
  return decoder->cache[span->at++ - cached->at];
}

uint64_t tl_decode_number(tl_decoder *decoder, tl_span *span, tl_wire_type type) {
  uint64_t value = 0;
  if (type != TL_VARINT) {
    for (int shift = 0; shift < (type == TL_FIXED32 ? 32 : 64); shift += 8) {
      value |= (uint64_t)next_byte(decoder, span) << shift;
    }
    return value;
  }
  for (int shift = 0; shift < 64; shift += 7) {
    uint8_t byte = next_byte(decoder, span);
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) return value;
  }
  damage(decoder, span->at);
  return 0;
}

tl_span tl_decode_bytes(tl_decoder *decoder, tl_span *span, uint64_t size) {
  size_t start = span->at;
  if (size > tl_span_size(*span)) {
    damage(decoder, start);
  } else {
    span->at += (size_t)size;
  }
  return (tl_span){start, span->at};
}

bool tl_decode_next(tl_decoder *decoder, tl_span *message, uint32_t tag, tl_field *field) {
  size_t open_groups = 0;
  while (message->at < message->end && !decoder->damaged) {
    uint64_t key = tl_decode_number(decoder, message, TL_VARINT);
    tl_wire_type type = (tl_wire_type)(key & 7);
    *field = (tl_field){.tag = (uint32_t)key};
    if (key < 8 || key > UINT32_MAX || type > TL_FIXED32 ||
        (type == TL_GROUP_END && !open_groups)) {
      damage(decoder, message->at);
    } else if (type == TL_GROUP_START) {
      open_groups++;
    } else if (type == TL_GROUP_END) {
      open_groups--;
    } else {
      field->value = tl_decode_number(decoder, message, type == TL_DELIMITED ? TL_VARINT : type);
      if (type == TL_DELIMITED) field->span = tl_decode_bytes(decoder, message, field->value);
      if (!open_groups && (!tag || tag == key)) return !decoder->damaged;
    }
  }
  if (open_groups) damage(decoder, message->at);
  return false;
}

tl_field tl_decode_last(tl_decoder *decoder, tl_span message, uint32_t tag) {
  tl_field last = {0};
  for (tl_field field; tl_decode_next(decoder, &message, tag, &field);) last = field;
  return last;
}

bool tl_decode_item(tl_decoder *decoder, tl_repeated *repeated, uint64_t *value) {
  while (!tl_span_size(repeated->packed)) {
    tl_field field;
    if (!tl_decode_next(decoder, &repeated->message, 0, &field)) return false;
    *value = field.value;
    if (field.tag == repeated->tag) return true;
    if (field.tag == TL_TAG(repeated->tag >> 3, TL_DELIMITED)) repeated->packed = field.span;
  }
  *value = tl_decode_number(decoder, &repeated->packed, (tl_wire_type)(repeated->tag & 7));
  return !decoder->damaged;
}

void tl_encode_raw(tl_encoder *encoder, const void *bytes, size_t size) {
  if (encoder->data && size) memmove(encoder->data + encoder->size, bytes, size);
  encoder->size += size;
  encoder->peak = TL_MAX(encoder->peak, encoder->size);
}

static void encode_varint(tl_encoder *encoder, uint64_t value) {
  do {
    tl_encode_raw(encoder, &(uint8_t){(value & 127) | (value > 127 ? 128 : 0)}, 1);
    value >>= 7;
  } while (value);
}

void tl_encode_number(tl_encoder *encoder, uint32_t tag, uint64_t value) {
  encode_varint(encoder, tag);
  if ((tag & 7) == TL_FIXED32) {
    tl_encode_raw(encoder, &value, 4);
  } else {
    encode_varint(encoder, value);
  }
}

void tl_encode_bytes(tl_encoder *encoder, uint32_t tag, const void *bytes, size_t size) {
  tl_encode_number(encoder, tag, size);
  tl_encode_raw(encoder, bytes, size);
}

uint64_t tl_encode_open(tl_encoder *encoder, uint32_t tag) {
  encode_varint(encoder, tag);
  tl_encode_raw(encoder, (uint8_t[LONGEST_LENGTH]){0}, LONGEST_LENGTH);
  return encoder->size;
}

/* The contents move back over the room that their length did not need. */
void tl_encode_close(tl_encoder *encoder, uint64_t start) {
  uint64_t length = encoder->size - start;
  encoder->size = start - LONGEST_LENGTH;
  encode_varint(encoder, length);
  tl_encode_raw(encoder, encoder->data ? encoder->data + start : NULL, (size_t)length);
}
