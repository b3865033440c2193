#include "kernels/maps/strip.h"

#define TL_REAL_BITS 32
#include "kernels/maps/real.h"

enum { VECTORS = TL_STRIP_BYTES / 16 };

#define EACH(statement)                                                                            \
  TL_UNROLL                                                                                        \
  for (ptrdiff_t i = 0; i < VECTORS; i++) statement
#define OPERAND ((reals)wasm_v128_load(at + 16 * i))

void tl_run_strips(const tl_strip_step *steps, size_t bytes) {
  reals strip[VECTORS] = {0};
  size_t offset = 0;
  for (const tl_strip_step *step = steps;; step++) {
    char *at = (char *)step->operand.data + offset * step->operand.moves;
    switch (step->action) {
    case TL_STRIP_LOAD: EACH(strip[i] = OPERAND); break;
    case TL_STRIP_STORE: EACH(wasm_v128_store(at + 16 * i, (v128_t)strip[i])); break;
    case TL_STRIP_ADD: EACH(strip[i] += OPERAND); break;
    case TL_STRIP_MUL: EACH(strip[i] *= OPERAND); break;
    case TL_STRIP_SUB: EACH(strip[i] -= OPERAND); break;
    case TL_STRIP_DIV: EACH(strip[i] /= OPERAND); break;
    case TL_STRIP_SQUARE: EACH(strip[i] *= strip[i]); break;
    case TL_STRIP_ABS: EACH(strip[i] = magnitude(strip[i])); break;
    case TL_STRIP_SQRT: EACH(strip[i] = square_root(strip[i])); break;
    case TL_STRIP_RELU6: EACH(strip[i] = at_most(strip[i], SPLAT(6))); __attribute__((fallthrough));
    case TL_STRIP_RELU: EACH(strip[i] = at_least(strip[i], ZERO)); break;
    case TL_STRIP_NONE:
      offset += TL_STRIP_BYTES;
      if (offset == bytes) return;
      step = steps;
      at = (char *)step->operand.data + offset * step->operand.moves;
      EACH(strip[i] = OPERAND);
    }
  }
}
