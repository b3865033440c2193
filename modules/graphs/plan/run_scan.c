/* Runs a scan's body once for each row. Its values lie in an arena in scratch, and so do two copies
 * of each state: a step reads one, and its results go to the other. */
#include "base/scratch.h"
#include "graphs/plan/scan.h"
#include "kernels/fill.h"
#include "tensor/box.h"

/* A kernel may hold a header for a moment, and must not find itself the last to do so. */
enum { LENT = 2 };

typedef struct walk {
  tl_env *env;
  tl_scan *scan;
  tl_tensor *feeds; /* the headers that the body reads */
  tl_tensor *states;
  char **spares; /* for each state, its other copy */
  tl_tensor **stacks;
  size_t length;
} walk;

static bool is_boxed(const tl_tensor *tensor) { return tl_dtype_in(tensor->dtype, TL_BOXED); }

static void copy_elements(void *to, const tl_tensor *from) {
  tl_copy(to, from->data, tl_tensor_bytes(from));
  if (is_boxed(from)) tl_boxes_retain(to, from->size);
}

static void release_states(const walk *it) {
  for (const tl_tensor *state = it->states; state < it->states + it->scan->num_states; state++) {
    if (is_boxed(state)) tl_boxes_release(it->env, state->data, state->size);
  }
}

static tl_code start(walk *it, tl_tensor *const *inputs) {
  const tl_scan *scan = it->scan;
  int count = scan->body.request.num_feeds;
  it->feeds = tl_scratch(it->env, (size_t)count * (sizeof *it->feeds + sizeof *it->spares));
  TL_TRY_ALLOC(it->feeds);
  it->states = it->feeds + scan->num_items;
  it->spares = (char **)(it->feeds + count);
  for (int i = 0; i < count; i++) {
    tl_tensor *feed = scan->body.feeds[i]->tensor = &it->feeds[i];
    *feed = *inputs[i];
    feed->references = LENT;
    feed->base = NULL;
    if (i >= scan->num_items) continue;
    if (!feed->rank || feed->dims[0] != inputs[0]->dims[0]) {
      return tl_reject_lengths(it->env, inputs[0], feed);
    }
    tl_set_row_shape(feed, inputs[i]);
    feed->size = tl_extent(feed, 0, feed->rank);
  }
  it->length = (size_t)inputs[0]->dims[0];
  for (int i = 0; i < scan->num_states; i++) {
    it->states[i].data = tl_scratch(it->env, tl_tensor_bytes(&it->states[i]));
    it->spares[i] = tl_scratch(it->env, tl_tensor_bytes(&it->states[i]));
    TL_TRY_ALLOC(it->states[i].data && it->spares[i]);
  }
  for (int i = 0; i < scan->num_states; i++) {
    copy_elements(it->states[i].data, inputs[scan->num_items + i]);
  }
  return TL_OK;
}

/* A dimension that is not known is empty, as the stack then is. */
static tl_code create_stack(const walk *it, int index, const tl_fact *row) {
  tl_dim dims[TL_MAX_RANK + 1] = {(tl_dim)it->length};
  int rank = TL_MAX(row->rank, 0);
  for (int axis = 0; axis < rank; axis++) {
    if (tl_is_constant(row->dims[axis])) dims[axis + 1] = row->dims[axis];
  }
  if (!row->dtype) return tl_fail(it->env, TL_INVALID_ARGUMENT, "its step cannot run");
  it->stacks[index] = tl_tensor_create(it->env, row->dtype, rank + 1, dims);
  return it->stacks[index] ? TL_OK : it->env->code;
}

static bool fits(const tl_tensor *result, const tl_tensor *room, int first_axis) {
  bool same = result->dtype == room->dtype && result->rank == room->rank - first_axis;
  for (int axis = 0; same && axis < result->rank; axis++) {
    same = result->dims[axis] == room->dims[first_axis + axis];
  }
  return same;
}

static tl_code check_results(const walk *it) {
  const tl_scan *scan = it->scan;
  for (int i = 0; i < scan->yield->num_inputs; i++) {
    const tl_tensor *result = scan->yield->inputs[i]->tensor;
    int stack = i - scan->num_states;
    if (!result) return tl_fail(it->env, TL_INVALID_ARGUMENT, "its step gave no result");
    if (stack >= 0 && !it->stacks[stack]) TL_TRY(create_stack(it, stack, result));
    const tl_tensor *room = stack < 0 ? &it->states[i] : it->stacks[stack];
    if (fits(result, room, stack >= 0)) continue;
    return tl_fail(it->env, TL_INVALID_ARGUMENT, "a step gives %s, which does not fit the %s %s",
                   tl_fact_phrase(result).text, stack < 0 ? "state" : "results",
                   tl_fact_phrase(room).text);
  }
  return TL_OK;
}

/* The states change only at the end, since a result may be one of them. */
static void take_results(const walk *it, size_t row) {
  const tl_scan *scan = it->scan;
  tl_value *const *results = scan->yield->inputs;
  for (int i = 0; i < scan->num_states; i++) copy_elements(it->spares[i], results[i]->tensor);
  for (int i = 0; i < scan->num_stacks; i++) {
    const tl_tensor *result = results[scan->num_states + i]->tensor;
    copy_elements((char *)it->stacks[i]->data + row * tl_tensor_bytes(result), result);
  }
  release_states(it);
  for (int i = 0; i < scan->num_states; i++) {
    char *old = it->states[i].data;
    it->states[i].data = it->spares[i];
    it->spares[i] = old;
  }
  for (int i = 0; i < scan->num_items; i++) {
    it->feeds[i].data = (char *)it->feeds[i].data + tl_tensor_bytes(&it->feeds[i]);
  }
}

/* Gives how many rows generated code did. The interpreter makes the stacks at the first row, and
 * meets again whatever stopped that code, to report it. */
static size_t walk_generated(tl_run *run, const walk *it, size_t row) {
  tl_scan *scan = it->scan;
  bool is_ready = scan->walker != NULL;
  for (int i = 0; i < scan->num_stacks; i++) is_ready &= it->stacks[i] != NULL;
  size_t count = (size_t)TL_MIN(it->length - row, run->loop_limit - run->iterations);
  size_t done = is_ready && count ? scan->walker(scan, it->feeds, it->stacks, row, count) : 0;
  run->iterations += done;
  return done;
}

static tl_code walk_rows(tl_run *run, const walk *it) {
  tl_scan *scan = it->scan;
  char *arena = tl_scratch(it->env, scan->arena_bytes);
  TL_TRY_ALLOC(arena);
  for (size_t row = 0; row < it->length; row++) {
    if (row < 2) row += walk_generated(run, it, row);
    if (row == it->length) break;
    scan->rows_walked++;
    TL_TRY(tl_count_iteration(run));
    TL_TRY(tl_run_steps(run, &scan->body, arena));
    tl_code code = check_results(it);
    if (code == TL_OK) take_results(it, row);
    tl_drop_ending(it->env, scan->yield);
    TL_TRY(code);
  }
  return TL_OK;
}

/* With no rows, a stack of a state has rows of the first state's shape. */
static tl_code finish(const walk *it, tl_tensor **lasts) {
  const tl_scan *scan = it->scan;
  tl_value *const *results = scan->yield->inputs;
  for (int i = 0; i < scan->num_stacks; i++) {
    if (it->stacks[i]) continue;
    const tl_fact *row = &results[scan->num_states + i]->fact;
    for (int k = 0; k < scan->num_states; k++) {
      if (row == &results[k]->fact) row = &it->states[k];
    }
    TL_TRY(create_stack(it, i, row));
  }
  for (int i = 0; lasts && i < scan->num_states; i++) {
    const tl_tensor *state = &it->states[i];
    if (!lasts[i]) lasts[i] = tl_tensor_create(it->env, state->dtype, state->rank, state->dims);
    TL_TRY_ALLOC(lasts[i]);
    copy_elements(lasts[i]->data, state);
  }
  return TL_OK;
}

tl_code tl_run_scan(tl_run *run, tl_scan *scan, tl_tensor *const *inputs, tl_tensor **stacks,
                    tl_tensor **lasts) {
  walk it = {run->env, scan, .stacks = stacks};
  size_t mark = tl_scratch_mark(run->env);
  tl_code code = start(&it, inputs);
  if (code == TL_OK) {
    code = walk_rows(run, &it);
    if (code == TL_OK) code = finish(&it, lasts);
    release_states(&it);
  }
  tl_scratch_rewind(run->env, mark);
  return code;
}

tl_code tl_execute_scan(const tl_step *step, tl_call *call) {
  int stacks = step->scan->num_stacks;
  tl_run run = {call->env, TL_DEFAULT_LOOP_LIMIT};
  for (int i = 0; i < call->num_outputs; i++) call->out[i] = NULL;
  tl_code code = tl_run_scan(&run, step->scan, call->in, call->out,
                             stacks < call->num_outputs ? call->out + stacks : NULL);
  for (int i = 0; code != TL_OK && i < call->num_outputs; i++) {
    tl_tensor_release(call->env, call->out[i]);
    call->out[i] = NULL;
  }
  return code;
}
