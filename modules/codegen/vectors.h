/* Straight-line code on vectors, each in a local of its own and known by its number. A single
 * element lies in every lane, since wasm has fused multiply-adds only on vectors. Several lie in
 * the lowest lanes. A bool is a mask: all ones or all zeros, in its share of the whole vector. */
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

typedef struct tl_vector_code {
  tl_bytes_out before; /* runs once */
  tl_bytes_out loop;
  tl_local next;
  tl_local zero; /* one that is never set */
} tl_vector_code;

/* Elements have a width of 8 bytes at most. `count` is 1, 2 or 4, and they fit a vector. */
tl_local tl_load_elements(tl_vector_code *code, tl_bytes_out *out, tl_dtype dtype, tl_address from,
                          size_t count);
/* Here bools are masks of one byte, and `count` is any power of two. */
void tl_store_elements(tl_bytes_out *out, tl_dtype dtype, tl_address to, tl_local elements,
                       size_t count);
/* The masks of `low` and then of `high`, at half their width. */
tl_local tl_narrow_masks(tl_vector_code *code, tl_local low, tl_local high);
/* Pushes the address itself. */
void tl_put_address(tl_bytes_out *out, tl_address address);
/* Adds the offset to its base. */
void tl_advance(tl_bytes_out *out, tl_address address);
void tl_load_pointer(tl_bytes_out *out, tl_local pointer, tl_address from);

/* Whether a few instructions do a term's work, with the bits of its loop. `dtype` is that of its
 * last operand. Bools that are cast have masks of 32 bits. */
bool tl_has_instructions(const tl_term *term, tl_dtype dtype);
tl_local tl_apply_term(tl_vector_code *code, const tl_term *term, tl_dtype dtype,
                       const tl_local *operands);

/* For floats. The multiply-add rounds as those of the kernels do. */
tl_local tl_apply_binary(tl_vector_code *code, tl_primitive primitive, tl_dtype dtype, tl_local a,
                         tl_local b);
tl_local tl_multiply_add(tl_vector_code *code, tl_dtype dtype, tl_local a, tl_local b, tl_local c);
