/* Runs several cheap primitives of floats on a dozen vectors at a time, which pass from one
 * primitive to the next in registers. Each such run is a routine, and gives the bits of their own
 * loops. */
#pragma once

#include "chains/kernels/routine.h"

enum { TL_MOST_INSTRUCTIONS_A_TERM = 3 };

typedef struct tl_routines {
  uint64_t covered;                      /* a bit for each term that a routine computes */
  tl_instruction *starts[TL_MOST_TERMS]; /* the routine that starts at a covered term, or NULL */
  tl_instruction instructions[TL_MOST_INSTRUCTIONS_A_TERM * TL_MOST_TERMS];
} tl_routines;

/* The routines refer to the walk's operands. */
void tl_plan_routines(tl_routines *routines, const tl_block_walk *walk);
/* Computes every term of the block that the walk has entered, by a routine or by its own loop. */
void tl_interpret_block(const tl_routines *routines, const tl_block_walk *walk, size_t count);
