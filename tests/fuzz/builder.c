/* The op builder with any op, inputs and attributes: eager, under allocation failure, and traced.
 * seeds.js writes the recorded cases in the form that this reads. */
#include <string.h>

#include "graphs/graph/graph.h"
#include "hashing/fingerprint.h"
#include "ops/lookup.h"
#include "target.h"
#include "tensor/block.h"

enum { MOST_INPUTS = 12, MOST_ITEMS = 12, MOST_ELEMENTS = 1 << 15, MOST_FAILURES = 6 };

/* Gives zeros once the input runs out. */
typedef struct reader {
  const uint8_t *at;
  const uint8_t *end;
  /* From and to. They apply to every tensor, so that one mutation keeps the inputs in step. */
  int64_t dtype_change[2];
  int64_t dim_changes[2][2];
} reader;

/* What fills new memory. A result that changes with it was not all written. */
static uint8_t garbage;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): ASan calls it by this name. */
void __sanitizer_malloc_hook(void *block, size_t size) {
  if (garbage) memset(block, garbage, size);
}

static uint8_t next_byte(reader *in) { return in->at < in->end ? *in->at++ : 0; }

static tl_bytes next_bytes(reader *in, size_t size) {
  size = TL_MIN(size, (size_t)(in->end - in->at));
  in->at += size;
  return (tl_bytes){(const char *)in->at - size, size};
}

/* One byte, or -128 and then eight. */
static int64_t next_integer(reader *in) {
  int64_t value = next_byte(in);
  if (value != 128) return value < 128 ? value : value - 256;
  tl_bytes wide = next_bytes(in, sizeof value);
  memcpy(&value, wide.data, wide.size);
  return value;
}

static const tl_op_def *next_op(reader *in) {
  char name[64] = {0};
  tl_bytes text = next_bytes(in, next_byte(in) % sizeof name);
  memcpy(name, text.data, text.size);
  const tl_op_def *def = tl_op_find(name);
  return def ? def : tl_op_at((uint8_t)name[0]);
}

static int64_t changed(int64_t value, const int64_t change[2]) {
  return value == change[0] ? change[1] : value;
}

/* 0 when the input describes no tensor. */
static tl_handle next_tensor(tl_context *context, reader *in) {
  tl_dtype dtype = (tl_dtype)((uint64_t)changed(next_byte(in), in->dtype_change) % TL_VARIANT);
  int rank = next_byte(in) % (TL_MAX_RANK + 1);
  int64_t dims[TL_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    dims[axis] = changed(changed(next_integer(in), in->dim_changes[0]), in->dim_changes[1]);
  }
  /* It repeats to fill the tensor, so that a change of shape does not move what follows. */
  tl_bytes given = next_bytes(in, (size_t)next_integer(in));
  size_t count;
  if (tl_count_elements(context->env, rank, dims, &count) != TL_OK || count > MOST_ELEMENTS)
    return 0;
  void *elements = calloc(count + 1, tl_public_width(dtype));
  reader strings = {0};
  for (size_t i = 0; dtype == TL_STRING && given.size && i < count; i++) {
    const uint8_t *start = (const uint8_t *)given.data;
    if (strings.at == strings.end) strings = (reader){start, start + given.size};
    ((tl_bytes *)elements)[i] = next_bytes(&strings, (size_t)next_integer(&strings));
  }
  for (size_t at = 0, bytes = count * tl_width(dtype);
       dtype != TL_STRING && given.size && at < bytes; at += given.size) {
    memcpy((char *)elements + at, given.data, TL_MIN(given.size, bytes - at));
  }
  tl_handle tensor = 0;
  tl_tensor_new(context, dtype, rank, dims, elements, count, &tensor);
  free(elements);
  return tensor;
}

/* False when out of memory. A value that is refused is only left out. */
static bool set_next_attr(tl_op *op, reader *in, tl_handle tensor) {
  const tl_op_def *def = op->operation.def;
  int index = next_byte(in) % TL_LIST_ATTR;
  bool is_type = index >= TL_FIRST_TYPE_ATTR;
  if (is_type ? !def->types[index - TL_FIRST_TYPE_ATTR].name : index >= tl_attr_count(def))
    return true;
  tl_attr value = {is_type ? TL_ATTR_TYPE : (tl_attr_kind)def->attrs[index].kind};
  int64_t items[MOST_ITEMS];
  if (value.kind == TL_ATTR_TENSOR) {
    value.handle = tensor;
  } else if (value.kind <= TL_ATTR_FLOAT) {
    value.integer = next_integer(in); /* for a float, its bits */
  } else if (value.kind <= TL_ATTR_FUNC) {
    tl_bytes text = next_bytes(in, next_byte(in));
    value.text = text.data;
    value.count = (int)text.size;
  } else {
    value.count = next_byte(in) % MOST_ITEMS;
    for (int i = 0; i < value.count; i++) items[i] = next_integer(in);
    value.integers = items;
  }
  return tl_op_set_attr_at(op, index, value) != TL_RESOURCE_EXHAUSTED;
}

typedef struct use {
  const tl_op_def *def;
  int num_inputs;
  tl_handle inputs[MOST_INPUTS];
  reader attrs;
} use;

/* Gives the number of outputs, or 0. */
static int execute(tl_context *context, const use *u, const tl_handle *inputs, tl_handle *outputs) {
  tl_op *op;
  if (tl_op_new(context, &op) != TL_OK) return 0;
  tl_op_start(op, u->def);
  bool set = true;
  for (reader in = u->attrs; set && in.at < in.end;) set = set_next_attr(op, &in, u->inputs[0]);
  int count = MOST_HANDLES;
  tl_code code = set ? tl_op_add_input_list(op, inputs, u->num_inputs) : TL_RESOURCE_EXHAUSTED;
  if (code == TL_OK) code = tl_op_execute(op, outputs, &count);
  tl_op_delete(op);
  return code == TL_OK ? count : 0;
}

/* Gives a hash of the results, or 0 for an error. */
static uint64_t run_eagerly(tl_context *context, const use *u) {
  tl_handle outputs[MOST_HANDLES];
  int count = execute(context, u, u->inputs, outputs);
  uint64_t hash = 0;
  for (int i = 0; i < count; i++) {
    tl_view view;
    if (tl_view_of(context, outputs[i], TL_NO_DTYPE, &view) != TL_OK) abort();
    if (view.dtype == TL_STRING) continue;
    hash = 31 * hash + tl_fingerprint(view.data, view.size * tl_width(view.dtype));
  }
  release_all(context, outputs, count);
  return hash;
}

/* Once plainly, and then with each of the first allocations failing. */
static void run_despite_failures(tl_context *context, const use *u) {
  tl_env *env = context->env;
  garbage = 0xff;
  uint64_t expected = run_eagerly(context, u);
  garbage = 0x41;
  for (size_t nth = 1; nth <= MOST_FAILURES; nth++) {
    /* The first two allocations are the builder's own. */
    env->failing_allocation = env->allocations + 2 + nth;
    uint64_t hash = run_eagerly(context, u);
    if (hash && expected && hash != expected && !(u->def->flags & TL_OP_IMPURE)) {
      fprintf(stderr, "%s gave two different results\n", u->def->name);
      abort();
    }
    if (env->allocations < env->failing_allocation) break;
  }
  garbage = 0;
}

/* The shape as text, with a symbol for one axis. */
static const char *shape_text(const tl_view *view, int symbolic, char *buffer, size_t capacity) {
  tl_text text = tl_text_over(buffer, capacity);
  tl_text_format(&text, "[");
  for (int axis = 0; axis < view->rank; axis++) {
    if (axis) tl_text_add(&text, ",");
    tl_text_add(&text, axis == symbolic ? "T" : tl_dim_phrase(view->dims[axis]).text);
  }
  tl_text_format(&text, "]");
  return buffer;
}

/* Input 0, and those with a bit in `fed`, are fed; the others become constants. */
static void run_traced(tl_context *context, const use *u, unsigned fed, int axis) {
  static const char names[][2] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
  tl_context *trace;
  if (tl_trace_new(context, &trace) != TL_OK) return;
  tl_handle inputs[MOST_INPUTS];
  tl_handle traced[MOST_INPUTS] = {0};
  tl_feed feeds[MOST_INPUTS];
  int num_feeds = 0;
  for (int i = 0; i < u->num_inputs; i++) {
    char buffer[128];
    tl_view view;
    inputs[i] = u->inputs[i];
    if (!((fed | 1) >> i & 1) || tl_view_of(context, inputs[i], TL_NO_DTYPE, &view) != TL_OK)
      continue;
    const char *shape = shape_text(&view, i ? -1 : axis, buffer, sizeof buffer);
    if (tl_trace_input(trace, names[i], view.dtype, shape, &traced[i]) != TL_OK) continue;
    feeds[num_feeds++] = (tl_feed){names[i], inputs[i]};
    inputs[i] = traced[i];
  }
  tl_handle outputs[MOST_HANDLES];
  int count = execute(trace, u, inputs, outputs);
  tl_graph *graph;
  if (count && tl_trace_output(trace, "y", outputs[0]) == TL_OK &&
      tl_trace_finish(trace, &graph) == TL_OK) {
    exercise_graph(context, graph, feeds, num_feeds, axis);
    tl_graph_release(graph);
  }
  release_all(context, outputs, count);
  release_all(context, traced, u->num_inputs);
  tl_context_delete(trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size) return 0;
  reader in = {data, data + size};
  use u = {.def = next_op(&in)};
  if (!u.def) return 0;
  tl_context *context = open_context();
  tl_env *env = context->env;
  unsigned fed = next_byte(&in);
  int axis = next_byte(&in) % TL_MAX_RANK;
  size_t traced_failure = next_byte(&in);
  for (int k = 0; k < 2; k++) {
    in.dtype_change[k] = next_integer(&in);
    for (int i = 0; i < 2; i++) in.dim_changes[i][k] = next_integer(&in);
  }
  u.num_inputs = next_byte(&in) % (MOST_INPUTS + 1);
  for (int i = 0; i < u.num_inputs; i++) u.inputs[i] = next_tensor(context, &in);
  u.attrs = in;
  run_despite_failures(context, &u);
  env->failing_allocation = traced_failure ? env->allocations + traced_failure : 0;
  run_traced(context, &u, fed, axis);
  release_all(context, u.inputs, u.num_inputs);
  close_context(context);
  return 0;
}
