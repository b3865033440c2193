/* Writes a wasm module of one function, `run`, from an i32 to an i32. It imports the memory, and a
 * function `call` of the same type. */
#pragma once

#include "base/env.h"

/* Bytes past the capacity are counted and not written. */
typedef struct tl_bytes_out {
  uint8_t *data;
  size_t capacity;
  size_t length;
} tl_bytes_out;

typedef enum tl_opcode {
  TL_WASM_BLOCK = 0x02,
  TL_WASM_LOOP = 0x03,
  TL_WASM_END = 0x0b,
  TL_WASM_BR = 0x0c,
  TL_WASM_BR_IF = 0x0d,
  TL_WASM_CALL = 0x10,
  TL_WASM_LOCAL_GET = 0x20,
  TL_WASM_LOCAL_SET = 0x21,
  TL_WASM_LOCAL_TEE = 0x22,
  TL_WASM_I32_LOAD = 0x28,
  TL_WASM_I32_STORE = 0x36,
  TL_WASM_NO_RESULT = 0x40, /* the type of a block */
  TL_WASM_I32_CONST = 0x41,
  TL_WASM_I32_EQZ = 0x45,
  TL_WASM_I32_NE = 0x47,
  TL_WASM_I32_LT_U = 0x49,
  TL_WASM_I32_GE_U = 0x4f,
  TL_WASM_I32_ADD = 0x6a,
  TL_WASM_SIMD = 0xfd, /* the prefix of the vector instructions */
} tl_opcode;

void tl_put_byte(tl_bytes_out *out, unsigned byte);
/* In LEB128. */
void tl_put_unsigned(tl_bytes_out *out, uint32_t number);
/* An instruction with one unsigned immediate. */
void tl_put_instruction(tl_bytes_out *out, tl_opcode opcode, uint32_t immediate);
void tl_put_i32(tl_bytes_out *out, uint32_t constant);
/* What follows the opcode of a load or a store. */
void tl_put_offset(tl_bytes_out *out, uint32_t offset);

/* The function's code is `start` and then `rest`. After its parameter come the locals: first those
 * that are i32, then the vectors. */
void tl_put_module(tl_bytes_out *out, int integers, int vectors, const tl_bytes_out *start,
                   const tl_bytes_out *rest);
