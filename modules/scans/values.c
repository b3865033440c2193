/* Keeps track of where the values of a translation are, and calls kernels on them. */
#include "base/scratch.h"
#include "codegen/host.h"
#include "ops/execute.h"
#include "scans/translation.h"

enum { MOST_KEPT_BYTES = 256 << 10, MOST_ADDRESSED_ELEMENTS = 1024 };

void *tl_keep_for_code(tl_translation *it, uint64_t bytes) {
  it->failed |= bytes > MOST_KEPT_BYTES - it->kept_bytes;
  void *block = it->failed ? NULL : tl_program_alloc(it->program, 1, (size_t)bytes + TL_OVERREAD);
  it->failed |= !block;
  if (block) it->kept_bytes += (size_t)bytes;
  return block;
}

tl_held *tl_hold(tl_translation *it, const tl_value *value) {
  tl_held *held = &it->values[it->num_values++];
  *held = (tl_held){value, tl_extent(&value->fact, 0, value->fact.rank)};
  if (held->size > MOST_ADDRESSED_ELEMENTS) return held;
  held->elements = tl_scratch(it->program->env, held->size * sizeof(tl_local));
  it->failed |= !held->elements;
  for (size_t i = 0; held->elements && i < held->size; i++) held->elements[i] = TL_NO_LOCAL;
  return held;
}

tl_held *tl_held_of(tl_translation *it, const tl_value *value) {
  for (int i = it->num_values; i--;) {
    if (it->values[i].value == value) return &it->values[i];
  }
  tl_held *held = tl_hold(it, value);
  it->failed |= value->home != TL_CONSTANT;
  if (!it->failed) held->address = tl_address_of(value->tensor->data);
  held->is_invariant = true;
  return held;
}

static tl_address element_at(tl_address start, const tl_held *held, size_t index) {
  return (tl_address){start.base,
                      start.offset + (uint32_t)(index * tl_width(held->value->fact.dtype))};
}

tl_local tl_element_of(tl_translation *it, tl_held *held, size_t index) {
  if (held->elements && held->elements[index]) return held->elements[index];
  tl_local element =
      tl_load_elements(&it->code, held->is_invariant ? &it->code.before : &it->code.loop,
                       held->value->fact.dtype, element_at(held->address, held, index), 1);
  if (held->elements) held->elements[index] = element;
  return element;
}

void tl_store_held(tl_translation *it, tl_held *held, tl_address to) {
  it->failed |= held->size > TL_MOST_SCALARS;
  for (size_t i = 0; !it->failed && i < held->size; i++) {
    tl_local element = tl_element_of(it, held, i);
    tl_store_elements(&it->code.loop, held->value->fact.dtype, element_at(to, held, i), element, 1);
  }
}

typedef struct kernel_call {
  tl_callback callback;
  tl_call call;
  tl_loop *loop;
  size_t loop_bytes;
  bool rechecks;
  tl_tensor headers[]; /* of the inputs and then the outputs; the pointers to them follow */
} kernel_call;

/* Gives whether the kernel failed. */
static int32_t run_kernel_call(tl_callback *callback) {
  kernel_call *call = (kernel_call *)callback;
  if (call->rechecks && call->call.def->shape(&call->call) != TL_OK) return true;
  if (!call->loop) return tl_call_kernel(&call->call) != TL_OK;
  call->loop(call->headers[1].data, &(tl_operand){call->headers[0].data, 1}, call->loop_bytes);
  return false;
}

/* A kernel may hold a header for a moment, and must not find itself the last to do so. */
enum { LENT = 2 };

static void pass(tl_translation *it, tl_held *held, tl_tensor *header, bool is_input) {
  *header = held->value->fact;
  header->size = held->size;
  header->items = NULL;
  header->base = NULL;
  header->references = LENT;
  if (!held->address.base && !held->address.offset) {
    tl_address room =
        tl_address_of(tl_keep_for_code(it, (uint64_t)held->size * tl_width(header->dtype)));
    if (is_input) tl_store_held(it, held, room);
    held->address = room;
  }
  tl_bytes_out *out = held->address.base ? &it->code.loop : &it->code.before;
  tl_put_address(out, tl_address_of(&header->data));
  tl_put_address(out, held->address);
  tl_put_byte(out, TL_WASM_I32_STORE);
  tl_put_offset(out, 0);
}

void tl_translate_call(tl_translation *it, const tl_step *step, tl_loop *loop) {
  size_t count = (size_t)step->num_inputs + (size_t)step->num_outputs;
  kernel_call *made =
      tl_keep_for_code(it, sizeof *made + count * (sizeof(tl_tensor) + sizeof(tl_tensor *)));
  if (!made) return;
  made->callback.run = run_kernel_call;
  made->call = *step->call;
  made->call.in = (tl_tensor **)(made->headers + count);
  made->call.out = made->call.in + step->num_inputs;
  for (int i = 0; i < (int)count; i++) {
    bool is_input = i < step->num_inputs;
    tl_held *held = is_input ? tl_held_of(it, step->inputs[i])
                             : tl_hold(it, step->outputs[i - step->num_inputs]);
    pass(it, held, made->call.in[i] = &made->headers[i], is_input);
  }
  made->loop = loop;
  made->rechecks = step->rechecks && !loop;
  made->loop_bytes = tl_tensor_bytes(&made->headers[0]);
  it->num_calls += !loop;
  tl_put_address(&it->code.loop, tl_address_of(made));
  tl_put_instruction(&it->code.loop, TL_WASM_CALL, 0);
  tl_put_instruction(&it->code.loop, TL_WASM_BR_IF, 1);
}
