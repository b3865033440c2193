#include "codegen/scalars.h"

#include "codegen/kernels/arithmetic.h"

/* Vector opcodes. Those by width count up from the one for bytes. */
enum {
  LOAD_SPLAT = 0x07,
  STORE_LANE = 0x58,
  NOT_EQUAL_F32 = 0x42,
  NOT_EQUAL_F64 = 0x48,
  AND = 0x4e,
  OR = 0x50,
  XOR = 0x51,
  BITSELECT = 0x52,
  PROMOTE_F32 = 0x5f,
  NEGATE_BYTES = 0x61,
  NEGATE_I32 = 0xa1,
  CONVERT_I32_TO_F32 = 0xfa,
  CONVERT_I32_TO_F64 = 0xfe,
  MULTIPLY_ADD_F32 = 0x105,
  MULTIPLY_ADD_F64 = 0x107,
};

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

static tl_local pop(tl_scalar_code *code, tl_bytes_out *out) {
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

static unsigned by_width(unsigned opcode, tl_dtype dtype) {
  return opcode + (unsigned)__builtin_ctz((unsigned)tl_width(dtype));
}

tl_local tl_load_element(tl_scalar_code *code, tl_bytes_out *out, tl_dtype dtype, tl_address from) {
  push_base(out, from);
  put_vector(out, by_width(LOAD_SPLAT, dtype));
  tl_put_offset(out, from.offset);
  if (dtype == TL_BOOL) put_vector(out, NEGATE_BYTES);
  return pop(code, out);
}

void tl_store_element(tl_bytes_out *out, tl_dtype dtype, tl_address to, tl_local element) {
  push_base(out, to);
  push(out, element);
  if (dtype == TL_BOOL) put_vector(out, NEGATE_BYTES);
  put_vector(out, by_width(STORE_LANE, dtype));
  tl_put_offset(out, to.offset);
  tl_put_byte(out, 0);
}

static tl_local apply(tl_scalar_code *code, unsigned opcode, int count, const tl_local *operands) {
  for (int i = 0; i < count; i++) push(&code->loop, operands[i]);
  put_vector(&code->loop, opcode);
  return pop(code, &code->loop);
}

/* For the casts that lose nothing, or round as the instruction does. */
static unsigned cast_opcode(tl_dtype from, tl_dtype to) {
  if (from == TL_FLOAT32) return to == TL_FLOAT64 ? PROMOTE_F32 : 0;
  if (from != TL_INT32 && from != TL_BOOL) return 0;
  return to == TL_FLOAT32 ? CONVERT_I32_TO_F32 : to == TL_FLOAT64 ? CONVERT_I32_TO_F64 : 0;
}

static tl_local cast(tl_scalar_code *code, tl_dtype from, tl_dtype to, tl_local element) {
  if (from == to) return element;
  if (from == TL_BOOL) element = apply(code, NEGATE_I32, 1, &element);
  return to == TL_INT32 ? element : apply(code, cast_opcode(from, to), 1, &element);
}

bool tl_has_instructions(const tl_term *term, tl_dtype dtype) {
  if (term->primitive == TL_PRIMITIVE_CLIP) return opcode_of(TL_PRIMITIVE_MAXIMUM, dtype);
  if (term->primitive != TL_PRIMITIVE_CAST) return opcode_of(term->primitive, dtype);
  return (dtype == TL_BOOL && term->dtype == TL_INT32) || cast_opcode(dtype, term->dtype);
}

tl_local tl_apply_binary(tl_scalar_code *code, tl_primitive primitive, tl_dtype dtype, tl_local a,
                         tl_local b) {
  tl_local result = apply(code, opcode_of(primitive, dtype), 2, (tl_local[]){a, b});
  bool is_extreme = primitive == TL_PRIMITIVE_MAXIMUM || primitive == TL_PRIMITIVE_MINIMUM;
  if (!is_extreme || dtype == TL_INT32) return result;
  /* The instruction passes on only a NaN that comes first. */
  unsigned differs = dtype == TL_FLOAT32 ? NOT_EQUAL_F32 : NOT_EQUAL_F64;
  return apply(code, OR, 2, (tl_local[]){result, apply(code, differs, 2, (tl_local[]){b, b})});
}

tl_local tl_apply_term(tl_scalar_code *code, const tl_term *term, tl_dtype dtype,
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

tl_local tl_multiply_add(tl_scalar_code *code, tl_dtype dtype, tl_local a, tl_local b, tl_local c) {
  if (tl_has_relaxed_simd) {
    return apply(code, dtype == TL_FLOAT32 ? MULTIPLY_ADD_F32 : MULTIPLY_ADD_F64, 3,
                 (tl_local[]){a, b, c});
  }
  return tl_apply_binary(code, TL_PRIMITIVE_ADD, dtype,
                         tl_apply_binary(code, TL_PRIMITIVE_MUL, dtype, a, b), c);
}
