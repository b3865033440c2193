/* The protobuf wire format, with no knowledge of any message. */
#pragma once

#include "base/memory.h"

typedef enum tl_wire_type {
  TL_VARINT,
  TL_FIXED64,
  TL_DELIMITED,
  TL_GROUP_START,
  TL_GROUP_END,
  TL_FIXED32,
} tl_wire_type;

/* A field is known by its tag. Under another wire type it is an unknown field, and is skipped. */
#define TL_TAG(number, type) ((number) << 3 | (type))

/* Protobuf's own limit, in bytes. */
enum { TL_LONGEST_MESSAGE = INT32_MAX };

/* ---- Reading ---- */

/* Bytes that are fetched piece by piece, so that a file need not be in memory beside its graph. */
typedef void tl_read_bytes(const void *state, size_t offset, void *to, size_t count);

typedef struct tl_source {
  size_t size;
  tl_read_bytes *read;
  const void *state;
} tl_source;

/* The part of a message, or of a string, that is still to be read: an offset, with a size above it.
 * As one number it travels in a register, and a field's value is one type whatever it holds. */
typedef uint64_t tl_span;

static inline tl_span tl_span_of(uint32_t at, uint32_t size) { return (uint64_t)size << 32 | at; }
static inline uint32_t tl_span_offset(tl_span span) { return (uint32_t)span; }
static inline uint32_t tl_span_size(tl_span span) { return (uint32_t)(span >> 32); }

/* Once `damaged` is set, every message reads as empty: check it after a unit of work. */
typedef struct tl_decoder {
  tl_source source; /* under 2 GiB */
  bool damaged;
  bool in_parts;     /* the damage is a message that came in several parts */
  uint32_t position; /* of the byte that was read last */
  uint32_t cached_at;
  uint32_t cached_size;
  uint8_t cache[1024];
} tl_decoder;

/* Takes a value off `span`: the bits of a number, or the span of a string or a message. */
uint64_t tl_decode_value(tl_decoder *decoder, tl_span *span, tl_wire_type type);
/* Takes the next `size` bytes off `span`. */
tl_span tl_decode_bytes(tl_decoder *decoder, tl_span *span, uint64_t size);
/* Takes off the next field with `tag`, or with any tag for 0. Gives its tag, or 0 at the end. */
uint32_t tl_decode_next(tl_decoder *decoder, tl_span *message, uint32_t tag, uint64_t *value);
/* The value of the last field with `tag`, which is the one that counts; 0 when there is none. */
uint64_t tl_decode_last(tl_decoder *decoder, tl_span message, uint32_t tag);
/* The same for a message. Protobuf would merge several, which no writer makes and we refuse. */
tl_span tl_decode_message(tl_decoder *decoder, tl_span message, uint32_t tag);
void tl_decode_copy(const tl_decoder *decoder, tl_span span, void *to);

/* A repeated number, packed or not or both. Starts as {message, tag}. */
typedef struct tl_repeated {
  tl_span message;
  uint32_t tag; /* that of an unpacked item */
  tl_span packed;
} tl_repeated;

bool tl_decode_item(tl_decoder *decoder, tl_repeated *repeated, uint64_t *value);

/* ---- Writing ---- */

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
