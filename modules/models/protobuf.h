/* Reads the protobuf wire format, with no knowledge of any message. */
#pragma once

#include "base/memory.h"
#include "models/source.h"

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
#define TL_NUMBER_FIELD(number) TL_TAG(number, TL_VARINT)
#define TL_BYTES_FIELD(number) TL_TAG(number, TL_DELIMITED)

/* Protobuf's own limit, in bytes. */
enum { TL_LONGEST_MESSAGE = INT32_MAX };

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
