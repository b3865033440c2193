/* Runs a cascade on up to four series at once. A block of frames passes through one section at a
 * time, whose state stays in registers. */
#include "signal/kernels/iir.h"

#include "kernels/tile_helpers.h"
#include "signal/kernels/iir_step.h"
#include "signal/kernels/samples.h"

enum { BLOCK_FRAMES = 128 };

/* Frames of a group of series, in a tensor or between two passes. Distances count bytes. */
typedef struct frames {
  char *first;
  ptrdiff_t step;
  size_t offsets[TL_IIR_GROUP];
  bool wide;
  bool adjacent;
} frames;

TL_INLINE v128_t load_lanes(const frames *from, const char *frame, size_t vector) {
  if (from->adjacent) return load_pair(from->wide, frame, 2 * vector);
  const char *a = vector ? frame + from->offsets[2] : frame;
  const char *b = frame + from->offsets[2 * vector + 1];
  if (from->wide) return wasm_v128_load64_lane(b, wasm_v128_load64_zero(a), 1);
  return wasm_f64x2_promote_low_f32x4(wasm_v128_load32_lane(b, wasm_v128_load32_zero(a), 1));
}

/* Lanes to spare repeat the last series, with a state of their own. So the earlier lane is stored
 * later. */
TL_INLINE void store_lanes(const frames *to, char *frame, size_t vector, v128_t y) {
  char *a = vector ? frame + to->offsets[2] : frame, *b = frame + to->offsets[2 * vector + 1];
  if (to->adjacent) {
    store_pair(to->wide, frame, 2 * vector, y);
  } else if (to->wide) {
    wasm_v128_store64_lane(b, y, 1);
    wasm_v128_store64_lane(a, y, 0);
  } else {
    y = wasm_f32x4_demote_f64x2_zero(y);
    wasm_v128_store32_lane(b, y, 1);
    wasm_v128_store32_lane(a, y, 0);
  }
}

/* `vectors` pairs of series through a section. */
TL_INLINE void run_pass(const tl_iir_section *given, const frames *source, const frames *target,
                        size_t count, const size_t vectors, const bool is_long) {
  const tl_iir_section section = *given;
  const frames from = *source, to = *target;
  lane_coefficients c = coefficients_for(&section, &section, is_long);
  lane_state states[2];
  EACH(v, vectors) {
    EACH(k, slots_held(is_long)) states[v].slots[k] = wasm_v128_load(slot_of(&section, k) + 2 * v);
  }
  const char *in = from.first;
  char *out = to.first;
  for (; count; count--, in += from.step, out += to.step) {
    EACH(back, vectors) {
      size_t v = vectors - 1 - back;
      v128_t x = load_lanes(&from, in, v);
      store_lanes(&to, out, v, advance(&section, 2 * v, &c, &states[v], x, is_long));
    }
  }
  EACH(v, vectors) {
    EACH(k, slots_held(is_long)) wasm_v128_store(slot_of(&section, k) + 2 * v, states[v].slots[k]);
  }
}

TL_NOINLINE static void run_section(const tl_iir_section *section, const frames *from,
                                    const frames *to, size_t count, bool is_pair) {
  if (section->order > 2 && is_pair) {
    run_pass(section, from, to, count, 1, true);
  } else if (section->order > 2) {
    run_pass(section, from, to, count, 2, true);
  } else if (is_pair) {
    run_pass(section, from, to, count, 1, false);
  } else {
    run_pass(section, from, to, count, 2, false);
  }
}

static void run_block(const tl_iir *iir, size_t group, size_t first, size_t count) {
  const tl_around *shape = &iir->shape;
  size_t width = sample_bytes(iir->wide), lead = group * TL_IIR_GROUP;
  size_t members = TL_MIN(TL_IIR_GROUP, shape->outer * shape->inner - lead);
  bool is_pair = members <= 2;
  size_t column = lead % shape->inner;
  size_t frame = lead / shape->inner * shape->length;
  frame += iir->reverse ? shape->length - 1 - first : first;
  size_t start = (frame * shape->inner + column) * width;
  frames in = {(char *)iir->in + start, (ptrdiff_t)(shape->inner * width), .wide = iir->wide,
               .adjacent = column + (is_pair ? 2 : TL_IIR_GROUP) <= shape->inner};
  if (iir->reverse) in.step = -in.step;
  for (size_t k = 1; k < TL_IIR_GROUP; k++) {
    in.offsets[k] = in.offsets[k - 1];
    if (k >= members) continue;
    in.offsets[k] += width;
    if (++column % shape->inner == 0) in.offsets[k] += (shape->length - 1) * shape->inner * width;
  }
  frames out = in;
  out.first = iir->out + start;
  v128_t buffer[2 * BLOCK_FRAMES];
  frames between = {(char *)buffer, 2 * VECTOR_BYTES, .wide = true, .adjacent = true};
  for (size_t i = 0; i < iir->sections; i++) {
    tl_iir_section section = tl_iir_section_of(iir, group, i);
    run_section(&section, i ? &between : &in, i + 1 < iir->sections ? &between : &out, count,
                is_pair);
  }
}

/* Series that share their frames take turns at each block, while it is in the cache. */
static void run_groups(void *job, size_t begin, size_t end, int worker) {
  const tl_iir *iir = job;
  size_t length = iir->shape.length, band = divide_up(iir->shape.inner, TL_IIR_GROUP);
  for (; begin < end; begin += band) {
    for (size_t first = 0; first < length; first += BLOCK_FRAMES) {
      for (size_t group = begin; group < TL_MIN(begin + band, end); group++) {
        run_block(iir, group, first, TL_MIN(BLOCK_FRAMES, length - first));
      }
    }
  }
}

void tl_iir_run(tl_threads *threads, tl_iir *iir) {
  const tl_around *shape = &iir->shape;
  if (shape->outer * shape->inner == 1) {
    tl_iir_run_single(iir);
    return;
  }
  uint64_t cost = (uint64_t)shape->length * iir->sections * iir->order * 10;
  tl_parallel_for(threads, divide_up(shape->outer * shape->inner, TL_IIR_GROUP),
                  shape->inner > 1 ? 4 : 1, (size_t)TL_MIN(cost, INT32_MAX), run_groups, iir);
}
