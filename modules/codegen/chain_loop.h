/* Writes the expression of a chain as one wasm loop, in which no term but the last is stored. */
#pragma once

#include "codegen/host.h"
#include "codegen/writer.h"
#include "kernels/elementwise/blocks.h"

/* The loop's argument. It calls `next` for a number of vectors, computes so many from `operands`,
 * and returns when it gets 0. */
typedef struct tl_loop_feed {
  tl_callback next;
  const tl_operand *operands; /* of each term */
} tl_loop_feed;

/* How many elements the loop takes as a vector; 0 if some term has no instructions. */
size_t tl_chain_lanes(const tl_blocks *work);
/* The code depends only on the terms' primitives, dtypes and operands, and on which inputs are
 * TL_REPEATED. `body` is room to work in. Either may end up longer than its capacity. */
void tl_write_chain_loop(tl_bytes_out *module, tl_bytes_out *body, const tl_blocks *work);
