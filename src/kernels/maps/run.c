/* Runs a formula. Axes that all inputs treat alike are collapsed, and the rest is cut into blocks:
 * some entries of one axis, the "cut", with all of the axes inside it. Within a block an input is
 * read where it lies, or is one repeated element, or else is spread out in a buffer, so that every
 * loop is flat and long however short the last axis is. */
#include "base/memory.h"
#include "kernels/cast.h"
#include "kernels/maps/formula.h"
#include "kernels/maps/relay.h"
#include "kernels/simd.h"

enum {
  SPACE_BYTES = 16 << 10, /* for all buffers, on a task's stack */
  BUFFER_BYTES = 4096,    /* at most; a chain took 4% longer with half, and 35% with an eighth */
  UNBUFFERED_BLOCK = 320 * TL_RELAY_ELEMENTS, /* elements; only so that threads can share the work */
  SLACK_BYTES = 64,           /* spreading writes whole vectors */
};

typedef enum source { UNUSED, COMPUTED, IN_PLACE, REPEATED, SPREAD } source;

typedef struct placement {
  source source;
  int buffer;
  int last_user;
  size_t width;
  size_t strides[TL_MAX_RANK]; /* of an input, in bytes */
} placement;

/* Axes count from the innermost. */
typedef struct job {
  const tl_formula *formula;
  char *out;
  int rank;
  size_t dims[TL_MAX_RANK];
  uint64_t present[TL_MAX_RANK]; /* a bit for each input that runs along the axis */
  int cut;
  size_t entry_size; /* elements in an entry of the cut */
  size_t block_entries;
  size_t blocks_per_line;
  size_t buffer_bytes;

  placement places[TL_MOST_TERMS];
} job;

static void collapse_axes(job *work, int rank, const int64_t *dims) {
  const tl_formula *formula = work->formula;
  int axis = -1;
  for (int back = 1; back <= rank; back++) {
    if (dims[rank - back] == 1) continue;
    uint64_t present = 0;
    for (int i = 0; i < formula->count; i++) {
      const tl_term *term = &formula->terms[i];
      if (!term->map && back <= term->rank && term->dims[term->rank - back] != 1)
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
static int assign_buffers(job *work) {
  const tl_formula *formula = work->formula;
  uint64_t everywhere = UINT64_MAX;
  for (int axis = 0; axis < work->rank; axis++) everywhere &= work->present[axis];
  int last = formula->count - 1;
  int count = 0;
  uint64_t spare = 0;
  work->places[last].source = COMPUTED;
  for (int i = last; i >= 0; i--) {
    const tl_term *term = &formula->terms[i];
    if (!term->map || work->places[i].source == UNUSED) continue;
    for (int k = 0; k < TL_MOST_OPERANDS; k++) {
      int operand = term->operands[k];
      placement *place = &work->places[operand];
      if (place->source != UNUSED) continue;
      place->last_user = i;
      place->source = formula->terms[operand].map ? COMPUTED : IN_PLACE;
      if (place->source == IN_PLACE && everywhere >> operand & 1) continue;
      place->buffer = spare && place->source == COMPUTED ? __builtin_ctzll(spare) : count++;
      spare &= ~(1ULL << place->buffer);
    }
    if (i != last) spare |= 1ULL << work->places[i].buffer;
  }
  return count;
}

static void place_input(job *work, int index, bool may_repeat) {
  placement *place = &work->places[index];
  size_t stride = place->width;
  int inner_axes = 0;
  for (int axis = 0; axis < work->rank; axis++) {
    bool is_present = work->present[axis] >> index & 1;
    place->strides[axis] = is_present ? stride : 0;
    if (is_present) stride *= work->dims[axis];
    inner_axes += is_present && axis <= work->cut;
  }
  place->source = inner_axes > work->cut ? IN_PLACE : !inner_axes && may_repeat ? REPEATED : SPREAD;
}

/* Returns the cost of an element, for tl_parallel_for. */
static size_t plan_blocks(job *work) {
  const tl_formula *formula = work->formula;
  size_t widest = 1;
  size_t cost = 0;
  uint64_t sole_operands = 0;
  bool is_buffered = false;
  for (int i = 0; i < formula->count; i++) {
    const tl_term *term = &formula->terms[i];
    work->places[i].width = tl_width(term->dtype);
    work->places[i].source = UNUSED;
    work->places[i].buffer = 0;
    widest = TL_MAX(widest, work->places[i].width);
    if (!term->map) continue;
    if (tl_map_arity(term->map) == 1) sole_operands |= 1ULL << term->operands[0];
    bool is_slow = term->map >= TL_MAP_ELU && term->map <= TL_MAP_ANGLE;
    cost += is_slow || term->map == TL_MAP_POW || term->map == TL_MAP_ATAN2 ? 8 : 1;
    is_buffered |= i < formula->count - 1;
  }
  size_t buffers = (size_t)assign_buffers(work);
  size_t share = SPACE_BYTES / TL_MAX(buffers, 1) / TL_CACHE_LINE * TL_CACHE_LINE;
  work->buffer_bytes = TL_MIN(share, BUFFER_BYTES + SLACK_BYTES);
  size_t block = (work->buffer_bytes - SLACK_BYTES) / widest;
  if (block > TL_RELAY_ELEMENTS) block -= block % TL_RELAY_ELEMENTS;

  work->cut = 0;
  work->entry_size = 1;
  while (work->cut + 1 < work->rank && work->dims[work->cut] <= block / 2 / work->entry_size) {
    work->entry_size *= work->dims[work->cut++];
  }

  for (int i = 0; i < formula->count; i++) {
    if (work->places[i].source != IN_PLACE) continue;
    place_input(work, i, !(sole_operands >> i & 1));
    is_buffered |= work->places[i].source == SPREAD;
  }
  work->block_entries = (is_buffered ? block : UNBUFFERED_BLOCK) / work->entry_size;
  work->blocks_per_line = (work->dims[work->cut] - 1) / work->block_entries + 1;
  return cost * (widest + 3) / 4;
}

/* Writes `rows` rows, each a copy of its source or its source's first element repeated. */
static TL_NOINLINE char *spread_rows(const placement *place, char *out, const char *in, size_t rows,
                                     size_t length) {
  size_t bytes = length * place->width;
  size_t stride = rows > 1 ? place->strides[1] : 0;
  char *end = out + rows * bytes;
  v128_t pattern =
      wasm_v128_and(wasm_i8x16_make(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                    wasm_i8x16_splat((int8_t)(place->strides[0] ? 15 : place->width - 1)));
  size_t step = place->strides[0] ? 16 : 0;
  if (bytes <= 16) {
    for (; out != end; out += bytes, in += stride) {
      wasm_v128_store(out, wasm_i8x16_swizzle(wasm_v128_load(in), pattern));
    }
  }
  for (; out != end; out += bytes, in += stride) {
    const char *from = in;
    for (size_t at = 0; at < bytes; at += 16, from += step) {
      wasm_v128_store(out + at, wasm_i8x16_swizzle(wasm_v128_load(from), pattern));
    }
  }
  return end;
}

/* Writes `count` entries of `axis`, and returns their end. */
static char *spread(const job *work, const placement *place, char *out, const char *in, int axis,
                    size_t count) {
  if (axis < 2) return spread_rows(place, out, in, axis ? count : 1, axis ? work->dims[0] : count);
  for (; count--; in += place->strides[axis]) {
    out = spread(work, place, out, in, axis - 1, work->dims[axis - 1]);
  }
  return out;
}

/* What a task knows of a term in the current block. */
typedef struct reading {
  tl_operand operand;
  const char *origin; /* what the buffer was filled from */
  bool is_relayed;
  tl_leg *relay; /* that it starts, or NULL */
} reading;

static void read_input(const job *work, int index, const size_t *position, size_t entries,
                       reading *state) {
  const placement *place = &work->places[index];
  const char *data = work->formula->terms[index].data;
  for (int axis = work->cut; axis < work->rank; axis++)
    data += position[axis] * place->strides[axis];
  char *buffer = (char *)state->operand.data;
  if (place->source == IN_PLACE) {
    state->operand.data = data;
  } else if (data == state->origin) {
    return;
  } else if (place->source == REPEATED) {
    spread_rows(place, buffer, data, 1, TL_REPEAT_BYTES / place->width);
  } else {
    /* What does not run along the cut also serves the later blocks, which may be longer. */
    if (!place->strides[work->cut]) entries = TL_MIN(work->block_entries, work->dims[work->cut]);
    spread(work, place, buffer, data, work->cut, entries);
  }
  state->origin = data;
}

/* Computes `count` elements of a term, after the `relayed` that a relay has done. */
static void run_step(const job *work, int index, const reading *states, size_t relayed, size_t count) {
  const tl_term *terms = work->formula->terms;
  const uint8_t *operands = terms[index].operands;
  char *target = (char *)states[index].operand.data + relayed * sizeof(float);
  tl_operand in[TL_MOST_OPERANDS];
  for (int k = 0; k < TL_MOST_OPERANDS; k++) {
    in[k] = states[operands[k]].operand;
    in[k].data += relayed * sizeof(float) * in[k].moves;
  }
  if (terms[index].loop) {
    terms[index].loop(target, in, count * work->places[operands[2]].width);
  } else {
    tl_cast(target, terms[index].dtype, in->data, terms[operands[0]].dtype, count);
  }
}

static bool may_relay(const tl_term *term) {
  return term->dtype == TL_FLOAT32 && tl_can_relay(term->map);
}

/* Makes a relay of each run of two or more steps that allow it. */
static void plan_relays(const job *work, reading *states, tl_leg *legs) {
  const tl_term *terms = work->formula->terms;
  int count = work->formula->count;
  tl_relay_writer writer = {legs};
  for (int i = 0, next; i < count; i = next) {
    for (next = i + 1; next < count && work->places[next].source != COMPUTED;) next++;
    if (work->places[i].source != COMPUTED || !may_relay(&terms[i])) continue;
    bool goes_on = next < count && may_relay(&terms[next]);
    if (!writer.held && !goes_on) continue;
    if (!writer.held) states[i].relay = writer.next;
    states[i].is_relayed = true;
    tl_relay_add(&writer, terms[i].map, &states[i].operand, &states[terms[i].operands[0]].operand,
                 &states[terms[i].operands[1]].operand);
    if (!goes_on || work->places[i].last_user != next) tl_relay_store(&writer, !goes_on);
  }
}

static void run_blocks(void *argument, size_t begin, size_t end, int worker) {
  const job *work = argument;
  int last = work->formula->count - 1;
  _Alignas(TL_CACHE_LINE) char space[SPACE_BYTES];
  reading states[TL_MOST_TERMS];
  for (int i = 0; i <= last; i++) {
    states[i] = (reading){{space + (size_t)work->places[i].buffer * work->buffer_bytes, work->places[i].source != REPEATED}};
  }
  tl_leg legs[TL_MOST_TERMS * TL_MOST_LEGS_A_MAP];
  plan_relays(work, states, legs);

  size_t position[TL_MAX_RANK];
  size_t line = begin / work->blocks_per_line;
  position[work->cut] = begin % work->blocks_per_line * work->block_entries;
  size_t done = (line * work->dims[work->cut] + position[work->cut]) * work->entry_size;
  for (int axis = work->cut + 1; axis < work->rank; line /= work->dims[axis++]) {
    position[axis] = line % work->dims[axis];
  }
  for (; begin < end; begin++) {
    size_t entries = TL_MIN(work->block_entries, work->dims[work->cut] - position[work->cut]);
    size_t count = entries * work->entry_size;
    states[last].operand.data = work->out + done * work->places[last].width;
    for (int i = 0; i <= last; i++) {
      if (work->places[i].source >= IN_PLACE) read_input(work, i, position, entries, &states[i]);
    }
    size_t whole = count - count % TL_RELAY_ELEMENTS;
    for (int i = 0; i <= last; i++) {
      if (work->places[i].source != COMPUTED) continue;
      if (states[i].relay && whole) tl_relay_run(states[i].relay, whole);
      size_t relayed = states[i].is_relayed ? whole : 0;
      if (relayed < count) run_step(work, i, states, relayed, count - relayed);
    }
    done += count;
    position[work->cut] += entries;
    for (int axis = work->cut; axis + 1 < work->rank && position[axis] == work->dims[axis];
         axis++) {
      position[axis] = 0;
      position[axis + 1]++;
    }
  }
}

void tl_formula_run(const tl_formula *formula, tl_threads *threads, void *out, int rank,
                    const int64_t *dims) {
  job work;
  work.formula = formula;
  work.out = out;
  collapse_axes(&work, rank, dims);
  size_t cost = plan_blocks(&work);
  size_t blocks = work.blocks_per_line;
  for (int axis = work.cut + 1; axis < work.rank; axis++) blocks *= work.dims[axis];
  cost *= TL_MIN(work.block_entries, work.dims[work.cut]) * work.entry_size;
  tl_parallel_for(threads, blocks, 1, cost, run_blocks, &work);
}
