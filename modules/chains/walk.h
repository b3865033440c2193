/* Runs the expression of a chain: by generated code where modules/codegen is linked and has some
 * for it, and otherwise by the register interpreter. The bits are the same. */
#pragma once

#include "chains/kernels/register_interpreter.h"
#include "tensor/tensor.h"

/* Where the generator has some code. An id of 0 is for none. */
typedef struct tl_chain_code {
  int slot;
  uint32_t id;
} tl_chain_code;

/* The `service` of the op _GeneratedChain. Only the thread that called the library may use it. */
typedef struct tl_chain_generator {
  tl_chain_code (*find)(const tl_blocks *work, size_t size);
  /* Computes the walk's next `count` elements, which are whole blocks. Gives false, having done
   * nothing, if the host may not compile or the code has since made way for another. */
  bool (*run)(tl_chain_code code, tl_block_walk *walk, size_t count);
} tl_chain_generator;

typedef struct tl_chain_plan {
  tl_blocks work;
  size_t cost; /* of an element, for tl_parallel_for */
  const tl_chain_generator *generator;
  tl_chain_code code;
} tl_chain_plan;

typedef struct tl_chain_walk {
  const tl_chain_plan *plan;
  bool is_generated;
  tl_routines routines;
  tl_block_walk blocks;
} tl_chain_walk;

/* `result` is not empty, and has its shape and its size. */
void tl_plan_chain(tl_chain_plan *plan, const tl_expression *expression, const tl_tensor *result);
void tl_start_chain_walk(tl_chain_walk *walk, const tl_chain_plan *plan, int worker);
/* Computes the blocks [begin, end), of which the first goes to `out`. */
void tl_walk_chain(tl_chain_walk *walk, void *out, size_t begin, size_t end);

/* Computes the elements of `result`, which may be an input of its own shape and width. */
void tl_run_chain(const tl_expression *expression, tl_threads *threads, const tl_tensor *result);
