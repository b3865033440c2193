#include "chains/reduction.h"

#include "chains/walk.h"
#include "ops/reducing.h"

enum {
  MOST_PIECE_ELEMENTS = 1 << 18, /* more would leave the second cache */
  LEAST_WINDOW = 2048,           /* starting on fewer elements would cost more than they do */
};

/* The elements of the longest piece that the reduction asks for; 0 unless its axes are adjacent. */
static size_t longest_piece(const tl_fact *result, int axes) {
  tl_around shape = {1, 1, 1};
  for (int axis = 0; axis < result->rank; axis++) {
    size_t size = (size_t)result->dims[axis];
    bool is_reduced = axes >> axis & 1 && size > 1;
    if (is_reduced && shape.inner > 1) return 0;
    *(is_reduced ? &shape.length : shape.length > 1 ? &shape.inner : &shape.outer) *= size;
  }
  size_t pieces = tl_reduce_pieces(&shape);
  size_t rows = shape.length - (pieces - 1) * tl_piece_rows(&shape, pieces);
  return shape.length > 1 ? rows * shape.inner : 0;
}

bool tl_can_reduce_chain(const tl_fact *result, int axes) {
  tl_dim size = tl_fact_size(result);
  if (size < TL_LEAST_DEFERRED || size > TL_LARGEST_DIM) return false;
  size_t piece = longest_piece(result, axes);
  return piece && piece <= MOST_PIECE_ELEMENTS && !tl_dtype_in(result->dtype, TL_COMPLEXES);
}

/* The elements [first, end) that a worker computed last. */
typedef struct window {
  char *elements;
  size_t first;
  size_t end;
  tl_chain_walk walk; /* started with the first elements */
} window;

typedef struct chain_source {
  tl_reduce_source source;
  tl_chain_plan plan;
  size_t size;
  size_t width;
  window *windows;
} chain_source;

static size_t block_of(const tl_blocks *work, size_t element) {
  size_t entry = element / work->entry_size;
  size_t entries = work->dims[work->cut];
  return entry / entries * work->blocks_per_line + entry % entries / work->block_entries;
}

static const void *fetch(tl_reduce_source *source, size_t first, size_t count, int worker) {
  const chain_source *chain = (const chain_source *)source;
  const tl_blocks *work = &chain->plan.work;
  window *held = &chain->windows[worker];
  if (!held->end) tl_start_chain_walk(&held->walk, &chain->plan, worker);
  if (first < held->first || first + count > held->end) {
    size_t wanted = TL_MIN(TL_MAX(count, (size_t)LEAST_WINDOW), chain->size - first);
    size_t begin = block_of(work, first);
    size_t end = block_of(work, first + wanted - 1) + 1;
    /* The end of the last window is mostly the start of this one. */
    size_t kept = first >= held->first && first < held->end ? held->end - first : 0;
    if (kept) {
      __builtin_memmove(held->elements, held->elements + (first - held->first) * chain->width,
                        kept * chain->width);
      begin = block_of(work, held->end);
    }
    tl_walk_chain(&held->walk, held->elements + kept * chain->width, begin, end);
    held->first = kept ? first : tl_block_start(work, begin);
    held->end = tl_block_start(work, end);
  }
  return held->elements + (first - held->first) * chain->width;
}

tl_code tl_reduce_chain(tl_call *call, tl_expression *expression) {
  const tl_tensor *result = call->in[0];
  tl_dtype read = tl_reducer_for(call->def->variant, result->dtype).input;
  /* A chain at its limits leaves room for this term. */
  if (read != result->dtype) tl_expression_cast(expression, expression->count - 1, read);
  chain_source chain;
  chain.source.fetch = fetch;
  chain.size = result->size;
  chain.width = tl_width(read);
  int workers = tl_worker_count(call->env->threads);
  void *room = tl_room(call, (size_t)workers + 1, sizeof(window));
  TL_TRY_ALLOC(room);
  chain.windows = tl_align(room, _Alignof(window));
  uint64_t capacity = TL_MAX(longest_piece(result, tl_given_axes(call)), (size_t)TL_MOST_FETCHED) +
                      2 * TL_LONGEST_BLOCK;
  for (int i = 0; i < workers; i++) {
    window *held = &chain.windows[i];
    held->first = held->end = 0;
    held->elements = tl_scratch(call->env, capacity * chain.width);
    TL_TRY_ALLOC(held->elements);
  }
  tl_plan_chain(&chain.plan, expression, result);
  call->source = &chain.source;
  tl_code code = call->def->eval(call);
  call->source = NULL;
  return code;
}
