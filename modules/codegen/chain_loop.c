#include "codegen/chain_loop.h"

#include "codegen/vectors.h"

/* A cache line of the widest dtype. The rest of a block goes one vector a turn. */
enum { VECTORS_A_TURN = 4 };

/* The function's i32 locals. Each term has a pointer, though few use it. */
enum { FEED, VECTORS_LEFT, OPERANDS, FIRST_POINTER };

typedef struct loop_writer {
  const tl_blocks *work;
  const tl_term *terms;
  int last;
  size_t lanes;
  tl_vector_code code;
  tl_local values[TL_MOST_TERMS];
} loop_writer;

static tl_dtype operand_dtype(const tl_term *terms, const tl_term *term) {
  return terms[term->operands[TL_MOST_OPERANDS - 1]].dtype;
}

size_t tl_chain_lanes(const tl_blocks *work) {
  const tl_expression *expression = work->expression;
  size_t widest = 0;
  size_t narrowest = 8; /* of what is worked on, other than by a cast */
  for (int i = 0; i < expression->count; i++) {
    const tl_term *term = &expression->terms[i];
    if (work->places[i].source == TL_UNUSED) continue;
    widest = TL_MAX(widest, work->places[i].width);
    if (!term->primitive) continue;
    tl_dtype dtype = operand_dtype(expression->terms, term);
    if (!tl_has_instructions(term, dtype)) return 0;
    if (term->primitive != TL_PRIMITIVE_CAST && dtype != TL_BOOL)
      narrowest = TL_MIN(narrowest, tl_width(dtype));
  }
  return widest >= 4 && narrowest >= widest ? 16 / widest : 0;
}

static bool moves(const loop_writer *it, int index) {
  tl_source source = it->work->places[index].source;
  return index == it->last || source == TL_IN_PLACE || source == TL_SPREAD;
}

static tl_address vector_at(const loop_writer *it, int index, size_t vector) {
  size_t offset = vector * it->lanes * it->work->places[index].width;
  return (tl_address){(tl_local)(FIRST_POINTER + index), (uint32_t)offset};
}

static void load_vector(loop_writer *it, int index, size_t vector) {
  it->values[index] = tl_load_elements(&it->code, &it->code.loop, it->terms[index].dtype,
                                       vector_at(it, index, vector), it->lanes);
}

static tl_local compute_vector(loop_writer *it, size_t vector) {
  for (int i = 0; i <= it->last; i++) {
    const tl_term *term = &it->terms[i];
    if (!term->primitive && moves(it, i)) load_vector(it, i, vector);
    if (it->work->places[i].source != TL_COMPUTED) continue;
    tl_dtype dtype = operand_dtype(it->terms, term);
    tl_local operands[TL_MOST_OPERANDS];
    for (int k = 0; k < TL_MOST_OPERANDS; k++) operands[k] = it->values[term->operands[k]];
    if (term->primitive == TL_PRIMITIVE_CAST && dtype == TL_BOOL && it->lanes == 2)
      operands[0] = tl_narrow_masks(&it->code, operands[0], operands[0]);
    it->values[i] = tl_apply_term(&it->code, term, dtype, operands);
  }
  return it->values[it->last];
}

static void store_bools(loop_writer *it, tl_local *masks, size_t vectors) {
  size_t count = vectors * it->lanes;
  for (size_t width = 16 / it->lanes; width > 1; width /= 2) {
    for (size_t i = 0; i < vectors; i += 2)
      masks[i / 2] = tl_narrow_masks(&it->code, masks[i], masks[i + (vectors > 1)]);
    vectors = TL_MAX(vectors / 2, 1);
  }
  tl_store_elements(&it->code.loop, TL_BOOL, vector_at(it, it->last, 0), masks[0], count);
}

/* The stores come last and together, so that V8 can widen them in pairs. */
static void write_turn(loop_writer *it, size_t vectors) {
  tl_bytes_out *out = &it->code.loop;
  tl_dtype dtype = it->terms[it->last].dtype;
  tl_local results[VECTORS_A_TURN];
  for (size_t i = 0; i < vectors; i++) results[i] = compute_vector(it, i);
  if (dtype == TL_BOOL) store_bools(it, results, vectors);
  for (size_t i = 0; dtype != TL_BOOL && i < vectors; i++)
    tl_store_elements(out, dtype, vector_at(it, it->last, i), results[i], it->lanes);
  for (int i = 0; i <= it->last; i++) {
    if (moves(it, i)) tl_advance(out, vector_at(it, i, vectors));
  }
  tl_advance(out, (tl_address){VECTORS_LEFT, 0 - (uint32_t)vectors});
}

static void branch_if_left(tl_bytes_out *out, tl_opcode comparison, size_t vectors) {
  tl_put_instruction(out, TL_WASM_LOCAL_GET, VECTORS_LEFT);
  tl_put_i32(out, (uint32_t)vectors);
  tl_put_byte(out, comparison);
  tl_put_instruction(out, TL_WASM_BR_IF, 0);
}

static void write_turns(loop_writer *it, size_t vectors) {
  tl_bytes_out *out = &it->code.loop;
  tl_put_instruction(out, TL_WASM_BLOCK, TL_WASM_NO_RESULT);
  branch_if_left(out, TL_WASM_I32_LT_U, vectors);
  tl_put_instruction(out, TL_WASM_LOOP, TL_WASM_NO_RESULT);
  write_turn(it, vectors);
  branch_if_left(out, TL_WASM_I32_GE_U, vectors);
  tl_put_byte(out, TL_WASM_END);
  tl_put_byte(out, TL_WASM_END);
}

/* Leaves the block around the outer loop when the feed has no more. */
static void write_feeding(loop_writer *it) {
  tl_bytes_out *out = &it->code.loop;
  tl_put_instruction(out, TL_WASM_LOCAL_GET, FEED);
  tl_put_instruction(out, TL_WASM_CALL, 0);
  tl_put_instruction(out, TL_WASM_LOCAL_TEE, VECTORS_LEFT);
  tl_put_byte(out, TL_WASM_I32_EQZ);
  tl_put_instruction(out, TL_WASM_BR_IF, 1);
  for (int i = 0; i <= it->last; i++) {
    bool repeats = it->work->places[i].source == TL_REPEATED;
    if (!moves(it, i) && !repeats) continue;
    size_t offset = (size_t)i * sizeof(tl_operand) + offsetof(tl_operand, data);
    tl_load_pointer(out, (tl_local)(FIRST_POINTER + i), (tl_address){OPERANDS, (uint32_t)offset});
    if (repeats) load_vector(it, i, 0);
  }
}

void tl_write_chain_loop(tl_bytes_out *module, tl_bytes_out *body, const tl_blocks *work) {
  int count = work->expression->count;
  tl_local zero = (tl_local)(FIRST_POINTER + count);
  loop_writer it = {work,
                    work->expression->terms,
                    count - 1,
                    tl_chain_lanes(work),
                    {.loop = *body, .next = zero + 1, .zero = zero}};
  tl_bytes_out *out = &it.code.loop;
  tl_put_instruction(out, TL_WASM_LOCAL_GET, FEED);
  tl_put_byte(out, TL_WASM_I32_LOAD);
  tl_put_offset(out, offsetof(tl_loop_feed, operands));
  tl_put_instruction(out, TL_WASM_LOCAL_SET, OPERANDS);
  tl_put_instruction(out, TL_WASM_BLOCK, TL_WASM_NO_RESULT);
  tl_put_instruction(out, TL_WASM_LOOP, TL_WASM_NO_RESULT);
  write_feeding(&it);
  write_turns(&it, VECTORS_A_TURN);
  write_turns(&it, 1);
  tl_put_instruction(out, TL_WASM_BR, 0);
  tl_put_byte(out, TL_WASM_END);
  tl_put_byte(out, TL_WASM_END);
  tl_put_i32(out, 0);
  *body = *out;
  if (body->length > body->capacity) return;
  tl_put_module(module, (int)zero - VECTORS_LEFT, (int)(it.code.next - zero), &it.code.before,
                body);
}
