/* How a fused expression is run. Axes that all inputs treat alike are collapsed, and the rest is
 * cut into blocks: some entries of one axis, the "cut", with all of the axes inside it. Within a
 * block an input is read where it lies, or is one repeated element, or else is spread out in a
 * buffer, so that every loop is flat and long however short the last axis is. */
#pragma once

#include "kernels/elementwise/expression.h"

enum {
  TL_BLOCK_SPACE = 16 << 10, /* bytes for all buffers, on a task's stack */
  TL_BUFFER_SLACK = 64,      /* spreading writes whole cache lines */
};

typedef enum tl_source { TL_UNUSED, TL_COMPUTED, TL_IN_PLACE, TL_REPEATED, TL_SPREAD } tl_source;

typedef struct tl_placement {
  tl_source source;
  int buffer;
  int last_user;
  size_t width;
  size_t strides[TL_MAX_RANK]; /* of an input, in bytes */
} tl_placement;

/* Axes count from the innermost. */
typedef struct tl_blocks {
  const tl_expression *expression;
  char *out;
  int rank;
  size_t dims[TL_MAX_RANK];
  uint64_t present[TL_MAX_RANK]; /* a bit for each input that runs along the axis */
  int cut;
  size_t entry_size; /* elements in an entry of the cut */
  size_t block_entries;
  size_t blocks_per_line;
  size_t buffer_bytes;
  tl_placement places[TL_MOST_TERMS];
} tl_blocks;

/* `work` has its expression. Returns the cost of an element, for tl_parallel_for. */
size_t tl_plan_blocks(tl_blocks *work, int rank, const int64_t *dims);

/* The first element of a block; past the last block, the size of the result. */
static inline size_t tl_block_start(const tl_blocks *work, size_t block) {
  size_t line = block / work->blocks_per_line;
  size_t entry = block % work->blocks_per_line * work->block_entries;
  return (line * work->dims[work->cut] + entry) * work->entry_size;
}

/* Computes the blocks [begin, end), of which the first goes to `out`. */
void tl_run_blocks(const tl_blocks *work, char *out, size_t begin, size_t end);

/* What a task knows of a term in the current block. */
typedef struct tl_term_state {
  tl_operand operand;
  const char *origin; /* what the buffer was filled from */
  bool is_interpreted;
  void *routine; /* that it starts, or NULL */
} tl_term_state;

/* With eight vectors, a chain of six primitives took 10% longer. More would not fit the registers.
 */
enum { TL_ROUTINE_ELEMENTS = 48 };
enum { TL_ROUTINE_WORDS = 9 * TL_MOST_TERMS };

/* A routine computes several float terms at once, with the bits of their own loops. Only long
 * expressions gain from that, so the module that makes those brings the means. */
struct tl_routines {
  /* Marks the terms that routines compute, and writes those in TL_ROUTINE_WORDS of `room`. */
  void (*plan)(const tl_blocks *work, tl_term_state *states, void *room);
  /* `count` is a multiple of TL_ROUTINE_ELEMENTS, and not 0. */
  void (*run)(void *routine, size_t count);
};
