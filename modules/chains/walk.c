#include "chains/walk.h"

#include "ops/op.h"

/* Looking for generated code takes longer than it saves on fewer elements. */
enum { LEAST_GENERATED = 4096 };

static const tl_chain_generator *find_generator(void) {
  static const tl_op_def *_Atomic found;
  if (!found) found = tl_op_find("_GeneratedChain");
  return found ? found->service : NULL;
}

void tl_plan_chain(tl_chain_plan *plan, const tl_expression *expression, const tl_tensor *result) {
  tl_blocks *work = &plan->work;
  work->expression = expression;
  plan->cost = tl_plan_blocks(work, result->rank, result->dims);
  plan->generator = result->size >= LEAST_GENERATED ? find_generator() : NULL;
  plan->code = plan->generator ? plan->generator->find(work, result->size) : (tl_chain_code){0};
  /* Then every block but the last of a line is whole vectors. */
  if (plan->code.id && work->block_entries > 4) {
    work->block_entries -= work->block_entries % 4;
    work->blocks_per_line = (work->dims[work->cut] - 1) / work->block_entries + 1;
  }
}

void tl_start_chain_walk(tl_chain_walk *walk, const tl_chain_plan *plan, int worker) {
  walk->plan = plan;
  walk->is_generated = plan->code.id && !worker;
  tl_start_walk(&walk->blocks, &plan->work);
  tl_plan_routines(&walk->routines, &walk->blocks);
}

void tl_walk_chain(tl_chain_walk *walk, void *out, size_t begin, size_t end) {
  const tl_chain_plan *plan = walk->plan;
  const tl_blocks *work = &plan->work;
  tl_seek_block(&walk->blocks, begin, out);
  if (walk->is_generated) {
    size_t count = tl_block_start(work, end) - tl_block_start(work, begin);
    if (plan->generator->run(plan->code, &walk->blocks, count)) return;
    walk->is_generated = false;
  }
  for (; begin < end; begin++) {
    size_t count = tl_enter_block(&walk->blocks, work->block_entries);
    tl_interpret_block(&walk->routines, &walk->blocks, count);
  }
}

static void run_blocks(void *job, size_t begin, size_t end, int worker) {
  const tl_chain_plan *plan = job;
  const tl_blocks *work = &plan->work;
  size_t width = work->places[work->expression->count - 1].width;
  tl_chain_walk walk;
  tl_start_chain_walk(&walk, plan, worker);
  tl_walk_chain(&walk, work->out + tl_block_start(work, begin) * width, begin, end);
}

static bool has_one_step(const tl_expression *expression) {
  for (int i = 0; i < expression->count - 1; i++) {
    if (expression->terms[i].primitive) return false;
  }
  return true;
}

void tl_run_chain(const tl_expression *expression, tl_threads *threads, const tl_tensor *result) {
  if (!result->size) return;
  if (has_one_step(expression)) {
    tl_expression_run(expression, threads, result->data, result->rank, result->dims);
    return;
  }
  tl_chain_plan plan;
  tl_plan_chain(&plan, expression, result);
  tl_blocks *work = &plan.work;
  work->out = result->data;
  size_t block = TL_MIN(work->block_entries, work->dims[work->cut]) * work->entry_size;
  tl_parallel_for(threads, tl_block_count(work), 1, plan.cost * block, run_blocks, &plan);
}
