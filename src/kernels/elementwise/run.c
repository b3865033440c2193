/* Runs a fused expression, block by block. */
#include "base/memory.h"
#include "kernels/cast.h"
#include "kernels/elementwise/blocks.h"
#include "kernels/simd.h"

/* From here, a call of a loop for each row beats sptl_term_state. */
enum { LEAST_ROW_BYTES = 384 };

/* The lanes of a swizzle that repeats the first `width` bytes. */
TL_INLINE v128_t repeating(size_t width) {
  return wasm_v128_and(wasm_i8x16_make(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                       wasm_i8x16_splat((int8_t)(width - 1)));
}

/* Writes `rows` rows, each a copy of its source or its source's first element repeated. */
static TL_NOINLINE char *spread_rows(const tl_placement *place, char *out, const char *in,
                                     size_t rows, size_t length) {
  size_t bytes = length * place->width;
  size_t stride = rows > 1 ? place->strides[1] : 0;
  char *end = out + rows * bytes;
  v128_t pattern = repeating(place->strides[0] ? 16 : place->width);
  if (bytes <= 16) {
    for (; out != end; out += bytes, in += stride)
      wasm_v128_store(out, tl_swizzle(wasm_v128_load(in), pattern));
  } else if (place->strides[0]) {
    for (; out != end; out += bytes, in += stride) {
      for (size_t at = 0; at < bytes; at += 16) wasm_v128_store(out + at, wasm_v128_load(in + at));
    }
  }
  for (; out != end; out += bytes, in += stride) {
    v128_t element = tl_swizzle(wasm_v128_load(in), pattern);
    for (char *to = out; to < out + bytes; to += 64) {
      TL_UNROLL
      for (int i = 0; i < 4; i++) wasm_v128_store((v128_t *)to + i, element);
    }
  }
  return end;
}

/* Writes `count` entries of `axis`, and returns their end. */
static char *spread(const tl_blocks *work, const tl_placement *place, char *out, const char *in,
                    int axis, size_t count) {
  if (axis < 2) return spread_rows(place, out, in, axis ? count : 1, axis ? work->dims[0] : count);
  for (; count--; in += place->strides[axis]) {
    out = spread(work, place, out, in, axis - 1, work->dims[axis - 1]);
  }
  return out;
}

static void read_input(const tl_blocks *work, int index, const size_t *position, size_t entries,
                       tl_term_state *state) {
  const tl_placement *place = &work->places[index];
  const char *data = work->expression->terms[index].data;
  for (int axis = work->cut; axis < work->rank; axis++)
    data += position[axis] * place->strides[axis];
  char *buffer = (char *)state->operand.data;
  if (place->source == TL_IN_PLACE) {
    state->operand.data = data;
  } else if (data == state->origin) {
    return;
  } else if (place->source == TL_REPEATED) {
    spread_rows(place, buffer, data, 1, TL_REPEAT_BYTES / place->width);
  } else {
    /* What does not run along the cut also serves the later blocks, which may be longer. */
    if (!place->strides[work->cut]) entries = TL_MIN(work->block_entries, work->dims[work->cut]);
    spread(work, place, buffer, data, work->cut, entries);
  }
  state->origin = data;
}

/* Computes `count` elements of a term, after the `interpreted` that a routine has done. */
static void run_step(const tl_blocks *work, int index, const tl_term_state *states,
                     size_t interpreted, size_t count) {
  const tl_term *terms = work->expression->terms;
  const uint8_t *operands = terms[index].operands;
  size_t skipped = interpreted * work->places[index].width;
  char *target = (char *)states[index].operand.data + skipped;
  tl_operand in[TL_MOST_OPERANDS];
  for (int k = 0; k < TL_MOST_OPERANDS; k++) {
    in[k] = states[operands[k]].operand;
    in[k].data += skipped * in[k].moves;
  }
  if (terms[index].loop) {
    terms[index].loop(target, in, count * work->places[operands[2]].width);
  } else {
    tl_cast(target, terms[index].dtype, in->data, terms[operands[0]].dtype, count);
  }
}

void tl_run_blocks(const tl_blocks *work, char *out, size_t begin, size_t end) {
  int last = work->expression->count - 1;
  _Alignas(TL_CACHE_LINE) char space[TL_BLOCK_SPACE];
  tl_term_state states[TL_MOST_TERMS];
  for (int i = 0; i <= last; i++) {
    states[i] = (tl_term_state){{space + (size_t)work->places[i].buffer * work->buffer_bytes,
                                 work->places[i].source != TL_REPEATED}};
  }
  const tl_routines *routines = work->expression->routines;
  void *room[TL_ROUTINE_WORDS];
  if (routines) routines->plan(work, states, room);

  size_t position[TL_MAX_RANK];
  size_t line = begin / work->blocks_per_line;
  position[work->cut] = begin % work->blocks_per_line * work->block_entries;
  for (int axis = work->cut + 1; axis < work->rank; line /= work->dims[axis++]) {
    position[axis] = line % work->dims[axis];
  }
  for (; begin < end; begin++) {
    size_t entries = TL_MIN(work->block_entries, work->dims[work->cut] - position[work->cut]);
    size_t count = entries * work->entry_size;
    states[last].operand.data = out;
    for (int i = 0; i <= last; i++) {
      if (work->places[i].source >= TL_IN_PLACE) read_input(work, i, position, entries, &states[i]);
    }
    size_t whole = count - count % TL_ROUTINE_ELEMENTS;
    for (int i = 0; i <= last; i++) {
      if (work->places[i].source != TL_COMPUTED) continue;
      if (routines && states[i].routine && whole) routines->run(states[i].routine, whole);
      size_t interpreted = states[i].is_interpreted ? whole : 0;
      if (interpreted < count) run_step(work, i, states, interpreted, count - interpreted);
    }
    out += count * work->places[last].width;
    position[work->cut] += entries;
    for (int axis = work->cut; axis + 1 < work->rank && position[axis] == work->dims[axis];
         axis++) {
      position[axis] = 0;
      position[axis + 1]++;
    }
  }
}

static void run_blocks(void *argument, size_t begin, size_t end, int worker) {
  const tl_blocks *work = argument;
  size_t width = work->places[work->expression->count - 1].width;
  tl_run_blocks(work, work->out + tl_block_start(work, begin) * width, begin, end);
}

/* Whether the expression is one loop of two operands, over rows that each have their own element of
 * one. Sptl_term_state that takes longer than a call for each row. */
static bool goes_by_rows(const tl_blocks *work) {
  const tl_expression *expression = work->expression;
  const tl_term *step = &expression->terms[2];
  if (expression->count != 3 || work->rank != 2 || expression->terms[1].primitive) return false;
  unsigned fixed = ~work->present[0] & 3;
  return tl_primitive_arity(step->primitive) == 2 && step->operands[0] != step->operands[1] &&
         fixed != 3 && fixed & work->present[1] &&
         work->dims[0] * work->places[0].width >= LEAST_ROW_BYTES;
}

static void run_rows(void *argument, size_t begin, size_t end, int worker) {
  const tl_blocks *work = argument;
  const tl_term *step = &work->expression->terms[2];
  int fixed = work->present[0] >> step->operands[0] & 1;
  int along = step->operands[!fixed];
  size_t width = work->places[0].width;
  size_t bytes = work->dims[0] * width;
  size_t stride = work->present[1] >> along & 1 ? bytes : 0;
  size_t out_stride = work->dims[0] * work->places[2].width;
  const char *rows = work->expression->terms[along].data;
  const char *elements = work->expression->terms[!along].data;
  v128_t pattern = repeating(width);
  v128_t repeated[TL_REPEAT_BYTES / 16];
  tl_operand in[2];
  in[fixed] = (tl_operand){(const char *)repeated, 0};
  for (size_t row = begin; row < end; row++) {
    v128_t element = tl_swizzle(wasm_v128_load(elements + row * width), pattern);
    TL_UNROLL
    for (size_t i = 0; i < TL_COUNT_OF(repeated); i++) repeated[i] = element;
    in[!fixed] = (tl_operand){rows + row * stride, 1};
    step->loop(work->out + row * out_stride, in, bytes);
  }
}

void tl_expression_run(const tl_expression *expression, tl_threads *threads, void *out, int rank,
                       const int64_t *dims) {
  tl_blocks work;
  work.expression = expression;
  work.out = out;
  size_t cost = tl_plan_blocks(&work, rank, dims);
  if (goes_by_rows(&work)) {
    tl_parallel_for(threads, work.dims[1], 1, cost * work.dims[0], run_rows, &work);
    return;
  }
  size_t blocks = work.blocks_per_line;
  for (int axis = work.cut + 1; axis < work.rank; axis++) blocks *= work.dims[axis];
  cost *= TL_MIN(work.block_entries, work.dims[work.cut]) * work.entry_size;
  tl_parallel_for(threads, blocks, 1, cost, run_blocks, &work);
}
