/* Runs a fused expression, block by block. */
#include "base/memory.h"
#include "kernels/cast.h"
#include "kernels/elementwise/blocks.h"
#include "kernels/simd.h"

/* From here, a call of a loop for each row beats spreading. */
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

static void read_input(tl_block_walk *walk, int index, size_t entries) {
  const tl_blocks *work = walk->work;
  const tl_placement *place = &work->places[index];
  const char *data = work->expression->terms[index].data;
  for (int axis = work->cut; axis < work->rank; axis++)
    data += walk->position[axis] * place->strides[axis];
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): tl_start_walk set each operand */
  char *buffer = (char *)walk->operands[index].data;
  if (place->source == TL_IN_PLACE) {
    walk->operands[index].data = data;
  } else if (data == walk->origins[index]) {
    return;
  } else if (place->source == TL_REPEATED) {
    spread_rows(place, buffer, data, 1, TL_REPEAT_BYTES / place->width);
  } else {
    /* What does not run along the cut also serves the later blocks, which may be longer. */
    if (!place->strides[work->cut]) entries = TL_MIN(work->block_entries, work->dims[work->cut]);
    spread(work, place, buffer, data, work->cut, entries);
  }
  walk->origins[index] = data;
}

void tl_start_walk(tl_block_walk *walk, const tl_blocks *work) {
  walk->work = work;
  for (int i = 0; i < work->expression->count; i++) {
    const tl_placement *place = &work->places[i];
    walk->operands[i] = (tl_operand){walk->space + (size_t)place->buffer * work->buffer_bytes,
                                     place->source != TL_REPEATED};
    walk->origins[i] = NULL;
  }
}

void tl_seek_block(tl_block_walk *walk, size_t block, void *out) {
  const tl_blocks *work = walk->work;
  size_t line = block / work->blocks_per_line;
  walk->out = out;
  walk->position[work->cut] = block % work->blocks_per_line * work->block_entries;
  for (int axis = work->cut + 1; axis < work->rank; line /= work->dims[axis++]) {
    walk->position[axis] = line % work->dims[axis];
  }
}

size_t tl_enter_block(tl_block_walk *walk, size_t entries) {
  const tl_blocks *work = walk->work;
  size_t *position = walk->position;
  int last = work->expression->count - 1;
  entries = TL_MIN(entries, work->dims[work->cut] - position[work->cut]);
  for (int i = 0; i < last; i++) {
    if (work->places[i].source >= TL_IN_PLACE) read_input(walk, i, entries);
  }
  size_t count = entries * work->entry_size;
  walk->operands[last].data = walk->out;
  walk->out += count * work->places[last].width;
  position[work->cut] += entries;
  for (int axis = work->cut; axis + 1 < work->rank && position[axis] == work->dims[axis]; axis++) {
    position[axis] = 0;
    position[axis + 1]++;
  }
  return count;
}

void tl_run_term(const tl_blocks *work, int index, const tl_operand *operands, size_t count) {
  const tl_term *terms = work->expression->terms;
  const uint8_t *numbers = terms[index].operands;
  char *target = (char *)operands[index].data;
  tl_operand in[TL_MOST_OPERANDS];
  for (int k = 0; k < TL_MOST_OPERANDS; k++) in[k] = operands[numbers[k]];
  if (terms[index].loop) {
    terms[index].loop(target, in, count * work->places[numbers[2]].width);
  } else {
    tl_cast(target, terms[index].dtype, in->data, terms[numbers[0]].dtype, count);
  }
}

static void run_blocks(void *argument, size_t begin, size_t end, int worker) {
  const tl_blocks *work = argument;
  int last = work->expression->count - 1;
  tl_block_walk walk;
  tl_start_walk(&walk, work);
  tl_seek_block(&walk, begin, work->out + tl_block_start(work, begin) * work->places[last].width);
  for (; begin < end; begin++) {
    size_t count = tl_enter_block(&walk, work->block_entries);
    for (int i = 0; i <= last; i++) {
      if (work->places[i].source == TL_COMPUTED) tl_run_term(work, i, walk.operands, count);
    }
  }
}

/* Whether the expression is one loop of two operands, over rows that each have their own element of
 * one. Spreading that takes longer than a call for each row. */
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
  cost *= TL_MIN(work.block_entries, work.dims[work.cut]) * work.entry_size;
  tl_parallel_for(threads, tl_block_count(&work), 1, cost, run_blocks, &work);
}
