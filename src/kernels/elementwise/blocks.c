#include "kernels/elementwise/blocks.h"

enum {
  BUFFER_BYTES = 4096, /* at most; a chain took 4% longer with half, and 35% with an eighth */
};

static void collapse_axes(tl_blocks *work, int rank, const int64_t *dims) {
  const tl_expression *expression = work->expression;
  int axis = -1;
  for (int back = 1; back <= rank; back++) {
    if (dims[rank - back] == 1) continue;
    uint64_t present = 0;
    for (int i = 0; i < expression->count; i++) {
      const tl_term *term = &expression->terms[i];
      if (!term->primitive && back <= term->rank && term->dims[term->rank - back] != 1)
        present |= 1ULL << i;
    }
    if (axis < 0 || present != work->present[axis]) work->dims[++axis] = 1;
    work->present[axis] = present;
    work->dims[axis] *= (size_t)dims[rank - back];
  }
  work->rank = axis + 1;
  if (axis >= 0) return;
  work->rank = 1;
  work->dims[0] = 1;
  work->present[0] = UINT64_MAX;
}

/* Gives each term a buffer, a computed one only from its step to its last use. Returns the number
 * of buffers. */
static int assign_buffers(tl_blocks *work) {
  const tl_expression *expression = work->expression;
  uint64_t everywhere = UINT64_MAX;
  for (int axis = 0; axis < work->rank; axis++) everywhere &= work->present[axis];
  int last = expression->count - 1;
  int count = 0;
  uint64_t spare = 0;
  work->places[last].source = TL_COMPUTED;
  for (int i = last; i >= 0; i--) {
    const tl_term *term = &expression->terms[i];
    if (!term->primitive || work->places[i].source == TL_UNUSED) continue;
    for (int k = 0; k < TL_MOST_OPERANDS; k++) {
      int operand = term->operands[k];
      tl_placement *place = &work->places[operand];
      if (place->source != TL_UNUSED) continue;
      place->last_user = i;
      place->source = expression->terms[operand].primitive ? TL_COMPUTED : TL_IN_PLACE;
      if (place->source == TL_IN_PLACE && everywhere >> operand & 1) continue;
      place->buffer = spare && place->source == TL_COMPUTED ? __builtin_ctzll(spare) : count++;
      spare &= ~(1ULL << place->buffer);
    }
    if (i != last) spare |= 1ULL << work->places[i].buffer;
  }
  return count;
}

static void place_input(tl_blocks *work, int index, bool may_repeat) {
  tl_placement *place = &work->places[index];
  size_t stride = place->width;
  int inner_axes = 0;
  for (int axis = 0; axis < work->rank; axis++) {
    bool is_present = work->present[axis] >> index & 1;
    place->strides[axis] = is_present ? stride : 0;
    if (is_present) stride *= work->dims[axis];
    inner_axes += is_present && axis <= work->cut;
  }
  place->source = inner_axes > work->cut      ? TL_IN_PLACE
                  : !inner_axes && may_repeat ? TL_REPEATED
                                              : TL_SPREAD;
}

size_t tl_plan_blocks(tl_blocks *work, int rank, const int64_t *dims) {
  collapse_axes(work, rank, dims);
  const tl_expression *expression = work->expression;
  size_t widest = 1;
  size_t cost = 0;
  uint64_t sole_operands = 0;
  bool is_buffered = false;
  for (int i = 0; i < expression->count; i++) {
    const tl_term *term = &expression->terms[i];
    work->places[i].width = tl_width(term->dtype);
    work->places[i].source = TL_UNUSED;
    work->places[i].buffer = 0;
    widest = TL_MAX(widest, work->places[i].width);
    if (!term->primitive) continue;
    if (tl_primitive_arity(term->primitive) == 1) sole_operands |= 1ULL << term->operands[0];
    cost += (size_t)tl_primitive_cost(term->primitive);
    is_buffered |= i < expression->count - 1;
  }
  size_t buffers = (size_t)assign_buffers(work);
  size_t share = TL_BLOCK_SPACE / TL_MAX(buffers, 1) / TL_CACHE_LINE * TL_CACHE_LINE;
  work->buffer_bytes = TL_MIN(share, BUFFER_BYTES + TL_BUFFER_SLACK);
  size_t block = (work->buffer_bytes - TL_BUFFER_SLACK) / widest;
  if (block > TL_BLOCK_MULTIPLE) block -= block % TL_BLOCK_MULTIPLE;

  work->cut = 0;
  work->entry_size = 1;
  while (work->cut + 1 < work->rank && work->dims[work->cut] <= block / 2 / work->entry_size) {
    work->entry_size *= work->dims[work->cut++];
  }

  for (int i = 0; i < expression->count; i++) {
    if (work->places[i].source != TL_IN_PLACE) continue;
    place_input(work, i, !(sole_operands >> i & 1));
    is_buffered |= work->places[i].source == TL_SPREAD;
  }
  work->block_entries = (is_buffered ? block : TL_LONGEST_BLOCK) / work->entry_size;
  work->blocks_per_line = (work->dims[work->cut] - 1) / work->block_entries + 1;
  return cost * (widest + 3) / 4;
}
