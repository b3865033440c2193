/* Straight-line code on single elements. Each lies in every lane of a vector local of its own,
 * since wasm has fused multiply-adds only on vectors, and a bool is all ones or all zeros. An
 * element is known by the number of its local. */
#pragma once

#include "codegen/writer.h"
#include "kernels/elementwise/expression.h"

typedef uint32_t tl_local;
/* The function's parameter is no element, and no pointer. */
enum { TL_NO_LOCAL = 0 };

/* What an i32 local holds, if there is one, plus an offset. */
typedef struct tl_address {
  tl_local base;
  uint32_t offset;
} tl_address;

static inline tl_address tl_address_of(const void *pointer) {
  return (tl_address){TL_NO_LOCAL, (uint32_t)(uintptr_t)pointer};
}

typedef struct tl_scalar_code {
  tl_bytes_out before; /* runs once */
  tl_bytes_out loop;
  tl_local next;
  tl_local zero; /* one that is never set */
} tl_scalar_code;

/* Elements have a width of 8 bytes at most. */
tl_local tl_load_element(tl_scalar_code *code, tl_bytes_out *out, tl_dtype dtype, tl_address from);
void tl_store_element(tl_bytes_out *out, tl_dtype dtype, tl_address to, tl_local element);
/* Pushes the address itself. */
void tl_put_address(tl_bytes_out *out, tl_address address);

/* Whether a few instructions do a term's work, with the bits of its loop. `dtype` is that of its
 * last operand. */
bool tl_has_instructions(const tl_term *term, tl_dtype dtype);
tl_local tl_apply_term(tl_scalar_code *code, const tl_term *term, tl_dtype dtype,
                       const tl_local *operands);

/* For floats. The multiply-add rounds as those of the kernels do. */
tl_local tl_apply_binary(tl_scalar_code *code, tl_primitive primitive, tl_dtype dtype, tl_local a,
                         tl_local b);
tl_local tl_multiply_add(tl_scalar_code *code, tl_dtype dtype, tl_local a, tl_local b, tl_local c);
