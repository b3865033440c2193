/* Mutates a protobuf file field by field and mends the lengths around the change, since few changes
 * of plain bytes get past the reader. */
#include <string.h>

#include "mutator.h"
#include "target.h"
#include "tensorflow/graphdef/encoder.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { DEEPEST = 9, MOST_BYTES = 1 << 16 };

typedef struct field {
  uint32_t tag; /* 0 for none */
  uint64_t value;
  tl_span whole;
} field;

typedef struct mutation {
  tl_decoder decoder;
  tl_encoder encoder;
  const uint8_t *file;
  uint64_t random;
} mutation;

static uint32_t below(mutation *m, uint32_t bound) {
  m->random = m->random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(m->random >> 33) % bound;
}

static bool is_delimited(field f) { return (f.tag & 7) == TL_DELIMITED; }

static void copy(mutation *m, tl_span span) {
  tl_encode_raw(&m->encoder, m->file + tl_span_offset(span), tl_span_size(span));
}

/* Any field of a message; none if the span is a string or numbers. */
static field pick(mutation *m, tl_span message) {
  field picked = {0};
  m->decoder.damaged = false;
  for (uint32_t seen = 1;; seen++) {
    uint32_t start = tl_span_offset(message);
    field next = {0};
    next.tag = tl_decode_next(&m->decoder, &message, 0, &next.value);
    if (!next.tag) return m->decoder.damaged ? next : picked;
    next.whole = tl_span_of(start, tl_span_offset(message) - start);
    if (!below(m, seen)) picked = next;
  }
}

/* Any field of the file that lies `depth` messages down. */
static field pick_at(mutation *m, int depth) {
  field found = pick(m, tl_span_of(0, (uint32_t)m->decoder.source.size));
  while (depth--) found = is_delimited(found) ? pick(m, found.value) : (field){0};
  return found;
}

static uint64_t odd_number(mutation *m, uint64_t old) {
  uint64_t size = below(m, 2) ? below(m, 24) : ((uint64_t)1 << below(m, 64)) - below(m, 2);
  return below(m, 3) ? size : below(m, 2) ? -size : old + below(m, 3) - 1;
}

static void write_mutated(mutation *m, tl_span message, int depth);

static void write_mutated_field(mutation *m, field old, int depth) {
  tl_encoder *out = &m->encoder;
  field donor = pick_at(m, depth);
  const char *op = FORMAT_HINTS.op_name_at((int)below(m, 300));
  uint32_t choice = below(m, 12);
  if (choice == 0) return;
  if (choice == 1) {
    copy(m, old.whole);
    copy(m, below(m, 2) ? old.whole : donor.whole);
  } else if (!is_delimited(old)) {
    tl_encode_number(out, old.tag, odd_number(m, old.value));
  } else if (op && old.tag == FORMAT_HINTS.node_op && depth == FORMAT_HINTS.node_depth &&
             choice < 9) {
    tl_encode_bytes(out, old.tag, op, strlen(op));
  } else {
    /* One node's name in the place of another's input rewires the graph. */
    bool grafts =
        is_delimited(donor) && depth && choice < (old.tag == FORMAT_HINTS.node_input ? 9U : 3U);
    tl_encode_open(out, old.tag);
    if (grafts) copy(m, donor.value);
    if (!grafts) write_mutated(m, old.value, depth + 1);
    tl_encode_close(out);
  }
}

static void write_mutated(mutation *m, tl_span message, int depth) {
  uint32_t start = tl_span_offset(message);
  uint32_t size = tl_span_size(message);
  field chosen = depth < DEEPEST && below(m, 20) ? pick(m, message) : (field){0};
  if (!chosen.tag) {
    /* Mostly at the same length, which a tensor's content must keep. */
    uint8_t *bytes = m->encoder.data + m->encoder.size;
    size_t room = size + (size && below(m, 4) ? 0 : 8);
    memcpy(bytes, m->file + start, size);
    m->encoder.size += LLVMFuzzerMutate(bytes, size, room);
    return;
  }
  uint32_t after = tl_span_offset(chosen.whole) + tl_span_size(chosen.whole);
  copy(m, tl_span_of(start, tl_span_offset(chosen.whole) - start));
  write_mutated_field(m, chosen, depth);
  copy(m, tl_span_of(after, start + size - after));
}

static void read_file(const void *file, size_t offset, void *to, size_t count) {
  memcpy(to, (const char *)file + offset, count);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  static uint8_t written[3 * MOST_BYTES];
  if (size > MOST_BYTES) return LLVMFuzzerMutate(data, size, capacity);
  mutation m = {{{size, read_file, data}}, {written}, data, seed};
  write_mutated(&m, tl_span_of(0, (uint32_t)size), 0);
  if (m.encoder.size > capacity) return size;
  memcpy(data, written, (size_t)m.encoder.size);
  return (size_t)m.encoder.size;
}
