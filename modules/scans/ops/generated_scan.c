/* Writes the whole walk of a scan as one wasm function, whose states stay in locals. */
#include "base/scratch.h"
#include "chains/uncalled.h"
#include "codegen/host.h"
#include "graphs/plan/scan.h"
#include "scans/translation.h"

enum {
  /* Interpreting so many ops takes a millisecond, about as long as generating and compiling. */
  LEAST_INTERPRETED_OPS = 30000,
  MOST_STEPS = 400,
  MOST_CODE_BYTES = 128 << 10,
  /* The engine swaps in optimised code only between calls. */
  MOST_ROWS_A_CALL = 2048,
};

/* The function takes a number of rows, and gives how many it did. Its i32 locals follow. */
enum { ROWS, DONE, FIRST_POINTER };

struct tl_generated_scan {
  uint32_t id;
  const uint8_t *module; /* NULL if the scan is to be interpreted */
  size_t size;
  const void **pointers; /* where the function finds each feed, and then each stack */
};

static bool is_plain(const tl_value *value) {
  const tl_fact *fact = &value->fact;
  return tl_dtype_in(fact->dtype, TL_PLAIN) && tl_width(fact->dtype) <= 8 && tl_has_shape(fact) &&
         tl_fact_size(fact);
}

/* How many values the body may hold; 0 unless it is a straight line of ops on known shapes. */
static int count_values(const tl_scan *scan) {
  int count = scan->body.request.num_feeds;
  int steps = 0;
  for (int i = 0; i < count; i++) {
    if (!is_plain(scan->body.feeds[i])) return 0;
  }
  TL_FOR_EACH_STEP(&scan->body, step) {
    bool is_op = step->kind == TL_STEP_OP && step->shaped &&
                 !(step->operation.def->flags & (TL_OP_OWNS_OUTPUTS | TL_OP_IMPURE));
    if ((!is_op && step != scan->yield) || step->place.guard || ++steps > MOST_STEPS) return 0;
    for (int i = 0; i < step->num_inputs + step->num_outputs; i++, count++) {
      if (!is_plain(i < step->num_inputs ? step->inputs[i] : step->outputs[i - step->num_inputs]))
        return 0;
    }
  }
  for (int i = 0; i < scan->num_states; i++) {
    const tl_fact *state = &scan->body.feeds[scan->num_items + i]->fact;
    const tl_fact *next = &scan->yield->inputs[i]->fact;
    if (next->dtype != state->dtype || !tl_same_constant_shape(next, state)) return 0;
  }
  return count;
}

static tl_address pointer_at(int index) { return (tl_address){(tl_local)(FIRST_POINTER + index)}; }

static void advance(tl_bytes_out *out, tl_local local, size_t amount) {
  tl_advance(out, (tl_address){local, (uint32_t)amount});
}

static size_t bytes_of(const tl_held *held) {
  return held->size * tl_width(held->value->fact.dtype);
}

/* The feeds are the first values to be held. */
static void write_start(tl_translation *it, const tl_scan *scan, const void **pointers) {
  int feeds = scan->body.request.num_feeds;
  for (int i = 0; i < feeds + scan->num_stacks; i++) {
    tl_load_pointer(&it->code.before, pointer_at(i).base,
                    tl_address_of((const void *)&pointers[i]));
  }
  for (int i = 0; i < feeds; i++) {
    tl_held *held = tl_hold(it, scan->body.feeds[i]);
    held->address = pointer_at(i);
    held->is_invariant = i >= scan->num_items;
    if (i < scan->num_items || i >= scan->num_items + scan->num_states) continue;
    it->failed |= held->size > TL_MOST_SCALARS;
    for (size_t k = 0; !it->failed && k < held->size; k++) tl_element_of(it, held, k);
    held->address = (tl_address){0};
    held->is_invariant = false;
  }
}

/* All the next states are pushed before any is set, since one may be another's last. */
static void write_yield(tl_translation *it, const tl_scan *scan) {
  tl_bytes_out *out = &it->code.loop;
  tl_value *const *results = scan->yield->inputs;
  for (int i = 0; i < scan->num_stacks; i++) {
    tl_held *row = tl_held_of(it, results[scan->num_states + i]);
    tl_address stack = pointer_at(scan->body.request.num_feeds + i);
    tl_store_held(it, row, stack);
    advance(out, stack.base, bytes_of(row));
  }
  for (int i = 0; i < scan->num_states; i++) {
    tl_held *next = tl_held_of(it, results[i]);
    for (size_t k = 0; k < next->size; k++) {
      tl_local element = tl_element_of(it, next, k);
      tl_put_instruction(out, TL_WASM_LOCAL_GET, element);
    }
  }
  for (int i = scan->num_states; i--;) {
    const tl_held *state = &it->values[scan->num_items + i];
    for (size_t k = state->size; k--;)
      tl_put_instruction(out, TL_WASM_LOCAL_SET, state->elements[k]);
  }
  for (int i = 0; i < scan->num_items; i++)
    advance(out, pointer_at(i).base, bytes_of(&it->values[i]));
}

/* A kernel that fails leaves the states as the row found them. */
static void write_walk(tl_translation *it, const tl_scan *scan) {
  tl_bytes_out *out = &it->code.loop;
  tl_put_instruction(out, TL_WASM_BLOCK, TL_WASM_NO_RESULT);
  tl_put_instruction(out, TL_WASM_LOOP, TL_WASM_NO_RESULT);
  int steps = 0;
  for (const tl_step *step = scan->body.first; !it->failed && step != scan->yield;
       step = step->next) {
    tl_translate_step(it, step);
    steps++;
  }
  it->failed |= steps && it->num_calls == steps;
  if (it->failed) return;
  write_yield(it, scan);
  advance(out, DONE, 1);
  tl_put_instruction(out, TL_WASM_LOCAL_GET, DONE);
  tl_put_instruction(out, TL_WASM_LOCAL_GET, ROWS);
  tl_put_byte(out, TL_WASM_I32_NE);
  tl_put_instruction(out, TL_WASM_BR_IF, 0);
  tl_put_byte(out, TL_WASM_END);
  tl_put_byte(out, TL_WASM_END);
  for (int i = scan->num_items; i < scan->num_items + scan->num_states; i++) {
    tl_store_held(it, &it->values[i], pointer_at(i));
  }
  tl_put_instruction(out, TL_WASM_LOCAL_GET, DONE);
}

static void generate(tl_scan *scan, tl_generated_scan *made) {
  int values = count_values(scan);
  if (!values) return;
  tl_env *env = scan->body.env;
  int pointers = scan->body.request.num_feeds + scan->num_stacks;
  tl_local zero = pointer_at(pointers).base;
  tl_translation it = {&scan->body,
                       {{tl_scratch(env, MOST_CODE_BYTES), MOST_CODE_BYTES},
                        {tl_scratch(env, MOST_CODE_BYTES), MOST_CODE_BYTES},
                        zero + 1,
                        zero},
                       tl_scratch(env, (uint64_t)values * sizeof(tl_held))};
  tl_vector_code *code = &it.code;
  made->pointers = (const void **)tl_keep_for_code(&it, (uint64_t)pointers * sizeof(void *));
  if (it.failed || !code->before.data || !code->loop.data || !it.values) return;
  write_start(&it, scan, made->pointers);
  write_walk(&it, scan);
  if (it.failed || code->before.length + code->loop.length > MOST_CODE_BYTES) return;
  tl_bytes_out module = {0};
  /* The first time only counts the bytes. */
  for (int pass = 0; pass < 2; pass++) {
    if (pass) module = (tl_bytes_out){tl_keep_for_code(&it, module.length), module.length};
    if (it.failed) return;
    tl_put_module(&module, (int)zero - DONE, (int)(code->next - zero), &code->before, &code->loop);
  }
  *made = (tl_generated_scan){tl_new_code_id(), module.data, module.length, made->pointers};
}

static bool is_worth_generating(const tl_scan *scan, size_t rows) {
  uint64_t steps = 0;
  TL_FOR_EACH_STEP(&scan->body, step) steps++;
  return (scan->rows_walked + rows) * steps >= LEAST_INTERPRETED_OPS;
}

static size_t walk_generated(tl_scan *scan, tl_tensor *feeds, tl_tensor *const *stacks,
                             size_t first, size_t count) {
  if (!scan->generated) {
    if (!is_worth_generating(scan, count)) return 0;
    size_t mark = tl_scratch_mark(scan->body.env);
    scan->generated = tl_program_alloc(&scan->body, 1, sizeof *scan->generated);
    if (scan->generated) generate(scan, scan->generated);
    tl_scratch_rewind(scan->body.env, mark);
  }
  tl_generated_scan *code = scan->generated;
  int num_feeds = scan->body.request.num_feeds;
  size_t done = 0;
  while (code && code->module && done < count) {
    for (int i = 0; i < num_feeds; i++) code->pointers[i] = feeds[i].data;
    for (int i = 0; i < scan->num_stacks; i++) {
      size_t row_bytes = tl_tensor_bytes(stacks[i]) / (size_t)stacks[i]->dims[0];
      code->pointers[num_feeds + i] = (char *)stacks[i]->data + (first + done) * row_bytes;
    }
    int32_t wanted = (int32_t)TL_MIN(count - done, MOST_ROWS_A_CALL);
    int32_t rows = tl_host_run_code(code->id, code->module, code->size, wanted);
    if (rows < 0) code->module = NULL;
    if (rows <= 0) break;
    for (int i = 0; i < scan->num_items; i++) {
      feeds[i].data = (char *)feeds[i].data + (size_t)rows * tl_tensor_bytes(&feeds[i]);
    }
    done += (size_t)rows;
  }
  return done;
}

const tl_op_def tl_generated_scan_ops[] = {
    {TL_UNCALLED_OP("_GeneratedScan"),
     .rewrites = &(const tl_op_rewrites){.walk_scan = walk_generated}},
    {0},
};
