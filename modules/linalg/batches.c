#include "linalg/batches.h"

#include "products/matrices.h"
#include "products/staging.h"

/* Matrices of at least this order are worked on by all threads together, if they are too few to go
 * round. Smaller ones are always shared out whole. */
enum { LEAST_SHARED_ORDER = 128 };

/* The first matrix on which a worker failed. */
typedef struct failure {
  size_t index;
  tl_outcome outcome;
} failure;

typedef struct batch {
  const tl_call *call;
  tl_routine_name name;
  const tl_routine *routine;
  tl_problem first; /* with the pointers to the start of each tensor */
  size_t count;
  size_t a_bytes, b_bytes, out_bytes[3]; /* from one matrix to the next */
  bool broadcasts;

  tl_threads *inner_threads;
  char *room; /* for each worker: its failure, room for products, and the rest */
  size_t product_bytes, worker_bytes;
} batch;

static failure *failure_of(const batch *it, int worker) {
  return (failure *)(it->room + (size_t)worker * it->worker_bytes);
}

static void *moved(void *start, size_t bytes) { return start ? (char *)start + bytes : NULL; }

static void batch_task(void *job, size_t begin, size_t end, int worker) {
  const batch *it = job;
  failure *failed = failure_of(it, worker);
  size_t order = it->first.rows;
  if (order && order == it->first.columns && order <= it->routine->most_small) {
    size_t index = it->routine->run_small(it->name, &it->first, begin, end);
    tl_outcome outcome = it->name == TL_CHOLESKY ? TL_INDEFINITE : TL_SINGULAR;
    if (index < TL_MIN(end, failed->index)) *failed = (failure){index, outcome};
    return;
  }
  char *products = (char *)failed + TL_CACHE_LINE;
  tl_workspace space = {it->inner_threads, products, products + it->product_bytes,
                        (char *)failed + it->worker_bytes};
  tl_problem problem = it->first;
  for (size_t i = begin; i < end && i < failed->index; i++) {
    size_t a = it->broadcasts ? tl_broadcast_index(it->call->in[0], it->call->out[0], i) : i;
    size_t b = it->broadcasts ? tl_broadcast_index(it->call->in[1], it->call->out[0], i) : i;
    problem.a = moved(it->first.a, a * it->a_bytes);
    problem.b = moved(it->first.b, b * it->b_bytes);
    for (int k = 0; k < 3; k++) problem.out[k] = moved(it->first.out[k], i * it->out_bytes[k]);
    tl_outcome outcome = it->routine->run(space, &problem);
    if (outcome != TL_SOLVED) *failed = (failure){i, outcome};
  }
}

static tl_code report(const batch *it, failure failed) {
  static const char *const FAULTS[] = {
      [TL_SINGULAR] = "is singular",
      [TL_INDEFINITE] = "is not positive definite",
      [TL_UNCONVERGED] = "defeats the iteration, which does not converge",
  };
  const tl_tensor *a = it->call->in[0];
  size_t index = failed.index;
  if (it->broadcasts) index = tl_broadcast_index(a, it->call->out[0], index);
  int64_t place[TL_MAX_RANK];
  for (int axis = a->rank - 3; axis >= 0; index /= (size_t)a->dims[axis--]) {
    place[axis] = (int64_t)(index % (size_t)a->dims[axis]);
  }
  if (a->rank == 2) {
    return tl_reject(it->call, "the %zu by %zu matrix %s", it->first.rows, it->first.columns,
                     FAULTS[failed.outcome]);
  }
  return tl_reject(it->call, "matrix %s of the batch %s", tl_list_phrase(a->rank - 2, place).text,
                   FAULTS[failed.outcome]);
}

static uint64_t whole_lines(uint64_t bytes) { return (bytes + TL_CACHE_LINE - 1) & -TL_CACHE_LINE; }

static tl_code run_batch(batch *it, tl_dtype type) {
  tl_threads *threads = it->call->env->threads;
  const tl_problem *p = &it->first;
  size_t longest = TL_MAX(TL_MAX(p->rows, p->columns), p->sides);
  int workers = tl_worker_count(threads);
  bool shares_out = it->count >= (longest < LEAST_SHARED_ORDER ? 2 : (size_t)workers);
  it->inner_threads = shares_out ? NULL : threads;
  uint64_t products = whole_lines(tl_view_product_room(type, longest, shares_out ? 1 : workers));
  uint64_t own = it->routine->room ? it->routine->room(p) : 0;
  uint64_t bytes = TL_CACHE_LINE + products + whole_lines(own + TL_ROOM_SLACK);
  if (!shares_out) workers = 1;
  it->room = tl_scratch(it->call->env, bytes * (uint64_t)workers);
  TL_TRY_ALLOC(it->room);
  it->product_bytes = (size_t)products;
  it->worker_bytes = (size_t)bytes;
  for (int i = 0; i < workers; i++) *failure_of(it, i) = (failure){it->count};
  uint64_t cost =
      200 + (uint64_t)p->rows * p->columns * (TL_MIN(p->rows, p->columns) + p->sides + 8);
  tl_parallel_for(shares_out ? threads : NULL, it->count, 1, (size_t)TL_MIN(cost, INT32_MAX),
                  batch_task, it);
  failure first = *failure_of(it, 0);
  for (int i = 1; i < workers; i++) {
    if (failure_of(it, i)->index < first.index) first = *failure_of(it, i);
  }
  return first.outcome == TL_SOLVED ? TL_OK : report(it, first);
}

static const tl_routine *routine_for(tl_routine_name name, tl_dtype *type) {
  if (*type == TL_FLOAT32 && tl_float32_routines[name].run) return &tl_float32_routines[name];
  if (*type == TL_COMPLEX128) return &tl_complex128_routines[name];
  *type = TL_FLOAT64;
  return &tl_float64_routines[name];
}

/* The dtype in which a routine that works in `type` writes an output. */
static tl_dtype staged_dtype(const tl_tensor *output, tl_dtype type) {
  if (tl_dtype_in(output->dtype, TL_INTEGERS)) return TL_INT32;
  return tl_dtype_in(output->dtype, TL_COMPLEXES) ? TL_COMPLEX128 : type;
}

tl_code tl_run_routine(tl_call *call, tl_routine_name name, tl_problem options) {
  const tl_tensor *a = call->in[0], *b = call->num_inputs > 1 ? call->in[1] : NULL;
  tl_dtype type = tl_working_dtype(a->dtype);
  batch it = {call, name, routine_for(name, &type), options};
  tl_problem *p = &it.first;
  const tl_tensor *batched = b ? call->out[0] : a;
  it.count = tl_extent(batched, 0, batched->rank - 2);
  p->rows = (size_t)a->dims[a->rank - 2];
  p->columns = (size_t)a->dims[a->rank - 1];
  p->was_single = tl_part_dtype(a->dtype) != TL_FLOAT64;
  p->a = (void *)tl_elements_as(call, a, type);
  it.a_bytes = p->rows * p->columns * tl_width(type);
  TL_TRY_ALLOC(p->a);
  if (b) {
    p->sides = (size_t)b->dims[b->rank - 1];
    p->b = (void *)tl_elements_as(call, b, type);
    it.b_bytes = p->rows * p->sides * tl_width(type);
    it.broadcasts =
        tl_extent(a, 0, a->rank - 2) != it.count || tl_extent(b, 0, b->rank - 2) != it.count;
    TL_TRY_ALLOC(p->b);
  }
  for (int k = 0; k < call->num_outputs; k++) {
    tl_dtype staged = staged_dtype(call->out[k], type);
    p->out[k] = tl_staging(call, call->out[k], staged);
    it.out_bytes[k] = call->out[k]->size / it.count * tl_width(staged);
    TL_TRY_ALLOC(p->out[k]);
  }
  TL_TRY(run_batch(&it, type));
  for (int k = 0; k < call->num_outputs; k++) {
    tl_unstage(call->out[k], p->out[k], staged_dtype(call->out[k], type));
  }
  return TL_OK;
}
