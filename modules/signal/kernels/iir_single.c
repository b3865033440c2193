/* Runs a cascade on a single series. The two lanes of a vector then take two sections in a row, the
 * second some samples behind the first. */
#include "signal/kernels/iir_step.h"
#include "signal/kernels/samples.h"

/* By that lag, the first section's output is stored well before the second needs it. */
enum { BLOCK_SAMPLES = 1024, LAG = 8 };

/* Samples in a tensor, or between two passes. The step counts bytes. */
typedef struct samples {
  char *first;
  ptrdiff_t step;
  bool wide;
} samples;

static samples skipping(samples all, size_t count) {
  all.first += (ptrdiff_t)count * all.step;
  return all;
}

TL_INLINE v128_t take(samples *from) {
  const char *at = from->first;
  from->first += from->step;
  return from->wide ? wasm_v128_load64_zero(at)
                    : wasm_f64x2_promote_low_f32x4(wasm_v128_load32_zero(at));
}

TL_INLINE void put(samples *to, v128_t y) {
  if (to->wide) {
    wasm_v128_store64_lane(to->first, y, 0);
  } else {
    wasm_v128_store32_lane(to->first, wasm_f32x4_demote_f64x2_zero(y), 0);
  }
  to->first += to->step;
}

TL_INLINE void run_alone(tl_iir_section section, samples from, samples to, size_t count,
                         const bool is_long) {
  lane_coefficients c = coefficients_for(&section, &section, is_long);
  lane_state state;
  EACH(k, slots_held(is_long)) state.slots[k] = wasm_v128_load64_zero(slot_of(&section, k));
  while (count--) put(&to, advance(&section, 0, &c, &state, take(&from), is_long));
  EACH(k, slots_held(is_long)) wasm_v128_store64_lane(slot_of(&section, k), state.slots[k], 0);
}

TL_NOINLINE static void run_section(const tl_iir_section *section, samples from, samples to,
                                    size_t count) {
  if (section->order > 2) {
    run_alone(*section, from, to, count, true);
  } else {
    run_alone(*section, from, to, count, false);
  }
}

/* The low lane runs `second` on `between`, and the high lane `first`, which fills that LAG ahead.
 */
TL_NOINLINE static void run_staggered(const tl_iir_section *first, const tl_iir_section *second,
                                      samples from, double *between, samples to, size_t count) {
  lane_coefficients c = coefficients_for(second, first, false);
  lane_state state;
  EACH(k, slots_held(false)) {
    state.slots[k] = wasm_f64x2_make(*slot_of(second, k), *slot_of(first, k));
  }
  for (const double *end = between + count; between != end; between++) {
    v128_t x = wasm_i64x2_shuffle(wasm_v128_load64_zero(between), take(&from), 0, 2);
    v128_t y = advance(NULL, 0, &c, &state, x, false);
    wasm_v128_store64_lane(between + LAG, y, 1);
    put(&to, y);
  }
  EACH(k, slots_held(false)) {
    wasm_v128_store64_lane(slot_of(second, k), state.slots[k], 0);
    wasm_v128_store64_lane(slot_of(first, k), state.slots[k], 1);
  }
}

static void run_block(const tl_iir *iir, samples in, samples out, size_t count) {
  double buffer[BLOCK_SAMPLES];
  samples between = {(char *)buffer, sizeof *buffer, true};
  for (size_t i = 0, taken; i < iir->sections; i += taken, in = between) {
    taken = iir->order == 2 && i + 1 < iir->sections && count > 2 * LAG ? 2 : 1;
    samples to = i + taken < iir->sections ? between : out;
    tl_iir_section first = tl_iir_section_of(iir, 0, i);
    if (taken == 1) {
      run_section(&first, in, to, count);
      continue;
    }
    tl_iir_section second = tl_iir_section_of(iir, 0, i + 1);
    run_section(&first, in, between, LAG);
    run_staggered(&first, &second, skipping(in, LAG), buffer, to, count - LAG);
    run_section(&second, skipping(between, count - LAG), skipping(to, count - LAG), LAG);
  }
}

void tl_iir_run_single(const tl_iir *iir) {
  size_t length = iir->shape.length, width = sample_bytes(iir->wide);
  size_t start = iir->reverse && length ? (length - 1) * width : 0;
  ptrdiff_t step = iir->reverse ? -(ptrdiff_t)width : (ptrdiff_t)width;
  samples in = {(char *)iir->in + start, step, iir->wide},
          out = {iir->out + start, step, iir->wide};
  for (size_t done = 0; done < length; done += BLOCK_SAMPLES) {
    run_block(iir, skipping(in, done), skipping(out, done), TL_MIN(BLOCK_SAMPLES, length - done));
  }
}
