/* Writes the protobuf wire format. */
#pragma once

#include "models/protobuf.h"

/* With no `data` it only measures: `peak` is then the room that the same calls will need, or
 * TL_LONGEST_MESSAGE if that is too much. */
typedef struct tl_encoder {
  uint8_t *data;
  size_t size;
  size_t peak;
  int depth;
  size_t starts[10]; /* of the contents of the fields that are open */
} tl_encoder;

/* A varint or a fixed32, as the tag says. */
void tl_encode_number(tl_encoder *encoder, uint32_t tag, uint64_t value);
void tl_encode_bytes(tl_encoder *encoder, uint32_t tag, const void *bytes, size_t size);
/* What is written from here to tl_encode_close is one field. */
void tl_encode_open(tl_encoder *encoder, uint32_t tag);
void tl_encode_raw(tl_encoder *encoder, const void *bytes, size_t size);
void tl_encode_close(tl_encoder *encoder);
