#include "codegen/writer.h"

#include <string.h>

#include "base/parallel.h"

enum { TYPE_SECTION = 1, IMPORT_SECTION, FUNCTION_SECTION, EXPORT_SECTION = 7, CODE_SECTION = 10 };
enum { FUNCTION_TYPE = 0x60, I32 = 0x7f, V128 = 0x7b };
enum { A_FUNCTION = 0, A_MEMORY = 2, HAS_MAXIMUM = 1, IS_SHARED = 2, MOST_PAGES = 1 << 16 };
enum { LONGEST_NUMBER = 5 };

void tl_put_byte(tl_bytes_out *out, unsigned byte) {
  if (out->length < out->capacity) out->data[out->length] = (uint8_t)byte;
  out->length++;
}

static void put_all(tl_bytes_out *out, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) tl_put_byte(out, ((const uint8_t *)bytes)[i]);
}

#define PUT(out, ...) put_all(out, (const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

void tl_put_unsigned(tl_bytes_out *out, uint32_t number) {
  for (; number >= 0x80; number >>= 7) tl_put_byte(out, number | 0x80);
  tl_put_byte(out, number);
}

void tl_put_instruction(tl_bytes_out *out, tl_opcode opcode, uint32_t immediate) {
  tl_put_byte(out, opcode);
  tl_put_unsigned(out, immediate);
}

/* A signed number in its longest form. One that is not negative also reads as unsigned. */
static void put_padded(tl_bytes_out *out, uint32_t number) {
  for (int i = 0; i < LONGEST_NUMBER - 1; i++) tl_put_byte(out, number >> 7 * i | 0x80);
  tl_put_byte(out, number >> 28 | (number >> 31 ? 0x70 : 0));
}

void tl_put_i32(tl_bytes_out *out, uint32_t constant) {
  tl_put_byte(out, TL_WASM_I32_CONST);
  put_padded(out, constant);
}

void tl_put_offset(tl_bytes_out *out, uint32_t offset) {
  tl_put_byte(out, 0); /* no promise of alignment */
  tl_put_unsigned(out, offset);
}

static void put_name(tl_bytes_out *out, const char *name) {
  tl_put_unsigned(out, (uint32_t)strlen(name));
  put_all(out, name, strlen(name));
}

/* Leaves room for the size of what follows, which `end_sized` fills in. */
static size_t begin_sized(tl_bytes_out *out) {
  put_padded(out, 0);
  return out->length;
}

static void end_sized(const tl_bytes_out *out, size_t start) {
  put_padded(&(tl_bytes_out){out->data, out->capacity, start - LONGEST_NUMBER},
             (uint32_t)(out->length - start));
}

static size_t begin_section(tl_bytes_out *out, unsigned id, unsigned entries) {
  tl_put_byte(out, id);
  size_t start = begin_sized(out);
  tl_put_byte(out, entries);
  return start;
}

void tl_put_module(tl_bytes_out *out, int integers, int vectors, const tl_bytes_out *start,
                   const tl_bytes_out *rest) {
  PUT(out, 0, 'a', 's', 'm', 1, 0, 0, 0);
  size_t section = begin_section(out, TYPE_SECTION, 1);
  PUT(out, FUNCTION_TYPE, 1, I32, 1, I32);
  end_sized(out, section);

  section = begin_section(out, IMPORT_SECTION, 2);
  put_name(out, "env");
  put_name(out, "call");
  PUT(out, A_FUNCTION, 0);
  put_name(out, "env");
  put_name(out, "memory");
  PUT(out, A_MEMORY, HAS_MAXIMUM | (tl_memory_is_shared ? IS_SHARED : 0), 0);
  tl_put_unsigned(out, MOST_PAGES);
  end_sized(out, section);

  section = begin_section(out, FUNCTION_SECTION, 1);
  PUT(out, 0);
  end_sized(out, section);

  section = begin_section(out, EXPORT_SECTION, 1);
  put_name(out, "run");
  PUT(out, A_FUNCTION, 1);
  end_sized(out, section);

  section = begin_section(out, CODE_SECTION, 1);
  size_t body = begin_sized(out);
  PUT(out, 2);
  tl_put_unsigned(out, (uint32_t)integers);
  PUT(out, I32);
  tl_put_unsigned(out, (uint32_t)vectors);
  PUT(out, V128);
  put_all(out, start->data, start->length);
  put_all(out, rest->data, rest->length);
  PUT(out, TL_WASM_END);
  end_sized(out, body);
  end_sized(out, section);
}
