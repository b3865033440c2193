#include "codegen/vectors.h"

#include "codegen/kernels/arithmetic.h"

/* Vector opcodes. Those by width count up from the one for bytes. */
enum {
  LOAD = 0x00,
  LOAD_SPLAT = 0x07,
  STORE = 0x0b,
  STORE_LANE = 0x58,
  NOT_EQUAL_F32 = 0x42,
  NOT_EQUAL_F64 = 0x48,
  NOT = 0x4d,
  AND = 0x4e,
  OR = 0x50,
  XOR = 0x51,
  BITSELECT = 0x52,
  PROMOTE_F32 = 0x5f,
  NEGATE_BYTES = 0x61,
  NARROW_TO_BYTES = 0x65,
  NEGATE_I32 = 0xa1,
  CONVERT_I32_TO_F32 = 0xfa,
  CONVERT_I32_TO_F64 = 0xfe,
  MULTIPLY_ADD_F32 = 0x105,
  MULTIPLY_ADD_F64 = 0x107,
};

/* These double the width of the lowest lanes, from 1, 2 and 4 bytes. */
static const uint8_t extend_signed[] = {0x87, 0xa7, 0xc7};
static const uint8_t extend_unsigned[] = {0x89, 0xa9, 0xc9};

enum { FLOAT32, FLOAT64, INT32, BOOL, KINDS };

static const uint8_t opcodes[TL_PRIMITIVE_COUNT][KINDS] = {
    [TL_PRIMITIVE_NEG] = {0xe1, 0xed},
    [TL_PRIMITIVE_ABS] = {0xe0, 0xec},
    [TL_PRIMITIVE_SQRT] = {0xe3, 0xef},
    [TL_PRIMITIVE_FLOOR] = {0x68, 0x75},
    [TL_PRIMITIVE_CEIL] = {0x67, 0x74},
    [TL_PRIMITIVE_ROUND] = {0x6a, 0x94},
    [TL_PRIMITIVE_LESS] = {0x43, 0x49, 0x39},
    [TL_PRIMITIVE_LESS_EQUAL] = {0x45, 0x4b, 0x3d},
    [TL_PRIMITIVE_EQUAL] = {0x41, 0x47, 0x37},
    [TL_PRIMITIVE_ADD] = {0xe4, 0xf0, 0xae},
    [TL_PRIMITIVE_SUB] = {0xe5, 0xf1, 0xb1},
    [TL_PRIMITIVE_MUL] = {0xe6, 0xf2, 0xb5},
    [TL_PRIMITIVE_DIV] = {0xe7, 0xf3},
    [TL_PRIMITIVE_MAXIMUM] = {0xeb, 0xf7, 0xb8},
    [TL_PRIMITIVE_MINIMUM] = {0xea, 0xf6, 0xb6},
    [TL_PRIMITIVE_RELU] = {0xeb, 0xf7},
    [TL_PRIMITIVE_INVERT] = {[INT32] = NOT, NOT},
    [TL_PRIMITIVE_AND] = {[INT32] = AND, AND},
    [TL_PRIMITIVE_OR] = {[INT32] = OR, OR},
    [TL_PRIMITIVE_XOR] = {[INT32] = XOR, XOR},
    [TL_PRIMITIVE_SELECT] = {BITSELECT, BITSELECT, BITSELECT, BITSELECT},
};

/* 0 where there is none. */
static unsigned opcode_of(tl_primitive primitive, tl_dtype dtype) {
  int kind = dtype == TL_FLOAT32   ? FLOAT32
             : dtype == TL_FLOAT64 ? FLOAT64
             : dtype == TL_INT32   ? INT32
             : dtype == TL_BOOL    ? BOOL
                                   : KINDS;
  return kind == KINDS ? 0 : opcodes[primitive][kind];
}

static void put_vector(tl_bytes_out *out, unsigned opcode) {
  tl_put_instruction(out, TL_WASM_SIMD, opcode);
}

static void push(tl_bytes_out *out, tl_local local) {
  tl_put_instruction(out, TL_WASM_LOCAL_GET, local);
}

static tl_local pop(tl_vector_code *code, tl_bytes_out *out) {
  tl_put_instruction(out, TL_WASM_LOCAL_SET, code->next);
  return code->next++;
}

static void push_base(tl_bytes_out *out, tl_address address) {
  if (address.base) {
    push(out, address.base);
  } else {
    tl_put_i32(out, 0);
  }
}

void tl_put_address(tl_bytes_out *out, tl_address address) {
  push_base(out, address);
  tl_put_i32(out, address.offset);
  tl_put_byte(out, TL_WASM_I32_ADD);
}

void tl_advance(tl_bytes_out *out, tl_address address) {
  tl_put_address(out, address);
  tl_put_instruction(out, TL_WASM_LOCAL_SET, address.base);
}

void tl_load_pointer(tl_bytes_out *out, tl_local pointer, tl_address from) {
  push_base(out, from);
  tl_put_byte(out, TL_WASM_I32_LOAD);
  tl_put_offset(out, from.offset);
  tl_put_instruction(out, TL_WASM_LOCAL_SET, pointer);
}

static unsigned order_of(size_t bytes) { return (unsigned)__builtin_ctz((unsigned)bytes); }

tl_local tl_load_elements(tl_vector_code *code, tl_bytes_out *out, tl_dtype dtype, tl_address from,
                          size_t count) {
  size_t bytes = count * tl_width(dtype);
  push_base(out, from);
  put_vector(out, bytes == 16 ? LOAD : LOAD_SPLAT + order_of(bytes));
  tl_put_offset(out, from.offset);
  if (dtype == TL_BOOL) put_vector(out, NEGATE_BYTES);
  for (size_t width = 1; dtype == TL_BOOL && count > 1 && width * count < 16; width *= 2) {
    put_vector(out, extend_signed[order_of(width)]);
  }
  return pop(code, out);
}

void tl_store_elements(tl_bytes_out *out, tl_dtype dtype, tl_address to, tl_local elements,
                       size_t count) {
  size_t bytes = count * tl_width(dtype);
  push_base(out, to);
  push(out, elements);
  if (dtype == TL_BOOL) put_vector(out, NEGATE_BYTES);
  put_vector(out, bytes == 16 ? STORE : STORE_LANE + order_of(bytes));
  tl_put_offset(out, to.offset);
  if (bytes < 16) tl_put_byte(out, 0);
}

static tl_local apply(tl_vector_code *code, unsigned opcode, int count, const tl_local *operands) {
  for (int i = 0; i < count; i++) push(&code->loop, operands[i]);
  put_vector(&code->loop, opcode);
  return pop(code, &code->loop);
}

tl_local tl_narrow_masks(tl_vector_code *code, tl_local low, tl_local high) {
  return apply(code, NARROW_TO_BYTES, 2, (tl_local[]){low, high});
}

static bool fits_int32(tl_dtype dtype) {
  return dtype == TL_INT32 || dtype == TL_BOOL ||
         (tl_dtype_in(dtype, TL_INTEGERS) && tl_width(dtype) < 4);
}

/* The casts that lose nothing, or round as the instruction does. */
static bool can_cast(tl_dtype from, tl_dtype to) {
  if (from == TL_FLOAT32) return to == TL_FLOAT64;
  return fits_int32(from) && (to == TL_INT32 || to == TL_FLOAT32 || to == TL_FLOAT64);
}

static tl_local cast(tl_vector_code *code, tl_dtype from, tl_dtype to, tl_local elements) {
  if (from == to) return elements;
  if (from == TL_FLOAT32) return apply(code, PROMOTE_F32, 1, &elements);
  if (from == TL_BOOL) elements = apply(code, NEGATE_I32, 1, &elements);
  const uint8_t *extend = tl_dtype_in(from, TL_SIGNED) ? extend_signed : extend_unsigned;
  for (size_t width = tl_width(from); from != TL_BOOL && width < 4; width *= 2) {
    elements = apply(code, extend[order_of(width)], 1, &elements);
  }
  if (to == TL_INT32) return elements;
  return apply(code, to == TL_FLOAT32 ? CONVERT_I32_TO_F32 : CONVERT_I32_TO_F64, 1, &elements);
}

bool tl_has_instructions(const tl_term *term, tl_dtype dtype) {
  if (term->primitive == TL_PRIMITIVE_CAST) return can_cast(dtype, term->dtype);
  bool clips = term->primitive == TL_PRIMITIVE_CLIP;
  return opcode_of(clips ? TL_PRIMITIVE_MAXIMUM : term->primitive, dtype);
}

tl_local tl_apply_binary(tl_vector_code *code, tl_primitive primitive, tl_dtype dtype, tl_local a,
                         tl_local b) {
  tl_local result = apply(code, opcode_of(primitive, dtype), 2, (tl_local[]){a, b});
  bool is_extreme = primitive == TL_PRIMITIVE_MAXIMUM || primitive == TL_PRIMITIVE_MINIMUM;
  if (!is_extreme || dtype == TL_INT32) return result;
  /* The instruction passes on only a NaN that comes first. */
  unsigned differs = dtype == TL_FLOAT32 ? NOT_EQUAL_F32 : NOT_EQUAL_F64;
  return apply(code, OR, 2, (tl_local[]){result, apply(code, differs, 2, (tl_local[]){b, b})});
}

tl_local tl_apply_term(tl_vector_code *code, const tl_term *term, tl_dtype dtype,
                       const tl_local *operands) {
  tl_local a = operands[0], b = operands[1], c = operands[2];
  unsigned opcode = opcode_of(term->primitive, dtype);
  switch (term->primitive) {
  case TL_PRIMITIVE_CAST: return cast(code, dtype, term->dtype, a);
  case TL_PRIMITIVE_RELU: return apply(code, opcode, 2, (tl_local[]){a, code->zero});
  case TL_PRIMITIVE_SELECT: return apply(code, opcode, 3, (tl_local[]){b, c, a});
  case TL_PRIMITIVE_CLIP:
    a = tl_apply_binary(code, TL_PRIMITIVE_MINIMUM, dtype, a, c);
    return tl_apply_binary(code, TL_PRIMITIVE_MAXIMUM, dtype, a, b);
  default:
    return tl_primitive_arity(term->primitive) == 1
               ? apply(code, opcode, 1, operands)
               : tl_apply_binary(code, term->primitive, dtype, a, b);
  }
}

tl_local tl_multiply_add(tl_vector_code *code, tl_dtype dtype, tl_local a, tl_local b, tl_local c) {
  if (tl_has_relaxed_simd) {
    return apply(code, dtype == TL_FLOAT32 ? MULTIPLY_ADD_F32 : MULTIPLY_ADD_F64, 3,
                 (tl_local[]){a, b, c});
  }
  return tl_apply_binary(code, TL_PRIMITIVE_ADD, dtype,
                         tl_apply_binary(code, TL_PRIMITIVE_MUL, dtype, a, b), c);
}
