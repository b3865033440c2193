#include "tensorflow/graphdef/encoder.h"

#include <string.h>

/* Bytes of the varint of any length below 4 GiB. */
enum { LONGEST_LENGTH = 5 };

void tl_encode_raw(tl_encoder *encoder, const void *bytes, size_t size) {
  if (encoder->data && size) memmove(encoder->data + encoder->size, bytes, size);
  encoder->size += TL_MIN(size, TL_LONGEST_MESSAGE - encoder->size);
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

void tl_encode_open(tl_encoder *encoder, uint32_t tag) {
  encode_varint(encoder, tag);
  tl_encode_raw(encoder, (uint8_t[LONGEST_LENGTH]){0}, LONGEST_LENGTH);
  encoder->starts[encoder->depth++] = encoder->size;
}

/* The contents move back over the room that their length did not need. */
void tl_encode_close(tl_encoder *encoder) {
  size_t start = encoder->starts[--encoder->depth];
  size_t length = encoder->size - start;
  encoder->size = start - LONGEST_LENGTH;
  encode_varint(encoder, length);
  tl_encode_raw(encoder, encoder->data ? encoder->data + start : NULL, length);
}
