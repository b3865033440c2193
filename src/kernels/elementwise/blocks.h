/* How a fused expression is run. Axes that all inputs treat alike are collapsed, and the rest is
 * cut into blocks: some entries of one axis, the "cut", with all of the axes inside it. Within a
 * block an input is read where it lies, or is one repeated element, or else is spread out in a
 * buffer, so that every loop is flat and long however short the last axis is. */
#pragma once

#include "base/memory.h"
#include "kernels/elementwise/expression.h"

enum {
  TL_BLOCK_SPACE = 16 << 10, /* bytes for all buffers, on a task's stack */
  TL_BUFFER_SLACK = 64,      /* spreading writes whole cache lines */
  TL_BLOCK_MULTIPLE = 48,    /* in elements: what the register interpreter takes at once */
  /* One that needs no buffer is cut only so that threads can share the work. */
  TL_LONGEST_BLOCK = 320 * TL_BLOCK_MULTIPLE,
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

static inline size_t tl_block_count(const tl_blocks *work) {
  size_t blocks = work->blocks_per_line;
  for (int axis = work->cut + 1; axis < work->rank; axis++) blocks *= work->dims[axis];
  return blocks;
}

/* What one thread knows as it goes from block to block. */
typedef struct tl_block_walk {
  const tl_blocks *work;
  size_t position[TL_MAX_RANK];       /* of the next block */
  char *out;                          /* where that one's result goes */
  tl_operand operands[TL_MOST_TERMS]; /* of each term, in the current block */
  const char *origins[TL_MOST_TERMS]; /* what an input's buffer was filled from */
  _Alignas(TL_CACHE_LINE) char space[TL_BLOCK_SPACE];
} tl_block_walk;

void tl_start_walk(tl_block_walk *walk, const tl_blocks *work);
void tl_seek_block(tl_block_walk *walk, size_t block, void *out);
/* Sets the operands of the inputs and of the result for the next `entries`, or for as many as the
 * line has left, and gives the number of elements. More than a block need that none is spread. */
size_t tl_enter_block(tl_block_walk *walk, size_t entries);
/* Computes `count` elements of one term, by its own loop. */
void tl_run_term(const tl_blocks *work, int index, const tl_operand *operands, size_t count);
