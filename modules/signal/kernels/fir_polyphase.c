/* The direct sum for a change of rate in one series at a time: each output is the dot product of a
 * phase with the samples in its window. */
#include "kernels/tile_helpers.h"
#include "signal/kernels/fir.h"
#include "signal/kernels/samples.h"

enum { AT_ONCE = 4, SAMPLES_PER_ITEM = 2048 };

static size_t outputs_per_item(const tl_fir *fir) {
  uint64_t outputs = (uint64_t)SAMPLES_PER_ITEM * fir->up / fir->down;
  return (size_t)TL_MAX(TL_MIN(outputs, SAMPLES_PER_ITEM), 1);
}

uint64_t tl_polyphase_worker_bytes(const tl_fir *fir) {
  uint64_t bytes = ((uint64_t)fir->phases->stride + SAMPLES_PER_ITEM + 1) * sample_bytes(fir->wide);
  return (bytes / TL_CACHE_LINE + 1) * TL_CACHE_LINE;
}

/* Copies `count` samples of a series from `first`, with zeros for those outside it. */
TL_INLINE void stage(bool wide, const tl_fir *fir, char *out, const char *series, int64_t first,
                     size_t count) {
  size_t inner = fir->shape.inner, i = 0;
  size_t begin = (size_t)tl_clamp(-first, 0, (int64_t)count);
  size_t end = (size_t)tl_clamp((int64_t)fir->shape.length - first, 0, (int64_t)count);
  for (; i < begin; i++) tl_store_real(wide, out, i, 0);
  for (size_t from = (size_t)(first + (int64_t)begin) * inner; i < end; i++, from += inner) {
    tl_store_real(wide, out, i, tl_load_real(wide, series, from));
  }
  for (; i < count; i++) tl_store_real(wide, out, i, 0);
}

/* Writes the total of each vector's lanes. */
TL_INLINE void store_totals(tl_dtype type, void *out, const v128_t sums[AT_ONCE]) {
  v128_t halves[2];
  EACH(h, 2) {
    v128_t a = sums[2 * h], b = sums[2 * h + 1];
    halves[h] = lanes_add(type, wasm_i64x2_shuffle(a, b, 0, 2), wasm_i64x2_shuffle(a, b, 1, 3));
  }
  if (type == TL_FLOAT64) {
    EACH(h, 2) wasm_v128_store((char *)out + h * VECTOR_BYTES, halves[h]);
    return;
  }
  wasm_v128_store(out, wasm_f32x4_add(wasm_i32x4_shuffle(halves[0], halves[1], 0, 2, 4, 6),
                                      wasm_i32x4_shuffle(halves[0], halves[1], 1, 3, 5, 7)));
}

/* `count` outputs, of which the first has its window at `samples`, and that `phase`. */
TL_INLINE void dot_products(tl_dtype type, bool one_phase, const tl_fir *fir, char *out,
                            size_t count, const char *samples, size_t phase) {
  size_t width = lane_bytes(type), up = fir->up, out_step = fir->shape.inner * width;
  size_t row_bytes = fir->phases->stride * width, last = row_bytes - VECTOR_BYTES;
  size_t advance = fir->down / up * width, lag = fir->down % up;
  size_t last_phase = fir->phases->count - 1;
  /* Phases up to `last_long` have one weight more than the others. */
  size_t last_long = (fir->taps - 1) % up, long_bytes = divide_up(fir->taps, up) * width - last;
  const char *rows = (const char *)fir->phases->rows;
  for (size_t done = 0; done < count; done += AT_ONCE) {
    const char *windows[AT_ONCE], *weights[AT_ONCE];
    v128_t sums[AT_ONCE];
    EACH(k, AT_ONCE) {
      windows[k] = samples;
      weights[k] = one_phase ? rows : rows + TL_MIN(phase, last_phase) * row_bytes;
      /* The last vector goes first, less the samples beyond the window, which may be NaN. */
      v128_t mask =
          tl_leading_mask(one_phase || phase <= last_long ? long_bytes : long_bytes - width);
      sums[k] = lanes_madd(type, wasm_v128_and(wasm_v128_load(samples + last), mask),
                           wasm_v128_load(weights[k] + last), wasm_i32x4_splat(0));
      if (done + k + 1 >= count) continue;
      bool carries = !one_phase && phase < lag;
      samples += advance + (carries ? width : 0);
      phase += (carries ? up : 0) - lag;
    }
    for (size_t at = 0; at != last; at += VECTOR_BYTES) {
      EACH(k, AT_ONCE) {
        sums[k] = lanes_madd(type, wasm_v128_load(windows[k] + at), wasm_v128_load(weights[k] + at),
                             sums[k]);
      }
    }
    if (out_step == width && count - done >= AT_ONCE) {
      store_totals(type, out + done * width, sums);
      continue;
    }
    double totals[AT_ONCE];
    store_totals(type, totals, sums);
    for (size_t k = 0; k < AT_ONCE && done + k < count; k++) {
      bool wide = type == TL_FLOAT64;
      tl_store_real(wide, out + (done + k) * out_step, 0, tl_load_real(wide, totals, k));
    }
  }
}

/* An item is a run of the outputs of every series of one block. */
TL_INLINE void resample_items(tl_dtype type, const tl_fir *fir, size_t begin, size_t end,
                              int worker) {
  size_t width = lane_bytes(type), inner = fir->shape.inner;
  size_t run = outputs_per_item(fir), items = divide_up(fir->produced, run);
  size_t longest = divide_up(fir->taps, fir->up);
  char *staged = fir->work + (size_t)worker * fir->worker_bytes;
  for (size_t item = begin; item < end; item++) {
    size_t outer = item / items, first = item % items * run;
    size_t count = TL_MIN(run, fir->produced - first);
    tl_fir_place place = tl_fir_place_of(fir, first);
    size_t spread = (size_t)(tl_fir_place_of(fir, first + count - 1).sample - place.sample);
    int64_t reach = place.sample + (int64_t)(spread + longest) - (int64_t)fir->shape.length;
    bool in_place = inner == 1 && place.sample >= 0 && reach <= 0;
    for (size_t i = 0; i < inner; i++) {
      const char *series = fir->in + (outer * fir->shape.length * inner + i) * width;
      const char *samples = in_place ? series + (size_t)place.sample * width : staged;
      if (!in_place) {
        stage(type == TL_FLOAT64, fir, staged, series, place.sample, spread + longest);
      }
      char *out = fir->out + ((outer * fir->produced + first) * inner + i) * width;
      if (fir->up == 1) {
        dot_products(type, true, fir, out, count, samples, 0);
      } else {
        dot_products(type, false, fir, out, count, samples, place.phase);
      }
    }
  }
}

static void resample_f32(void *job, size_t begin, size_t end, int worker) {
  resample_items(TL_FLOAT32, job, begin, end, worker);
}

static void resample_f64(void *job, size_t begin, size_t end, int worker) {
  resample_items(TL_FLOAT64, job, begin, end, worker);
}

void tl_fir_polyphase(tl_threads *threads, tl_fir *fir) {
  size_t items = divide_up(fir->produced, outputs_per_item(fir));
  uint64_t cost = (uint64_t)(fir->produced / items * fir->shape.inner) * fir->phases->stride;
  tl_parallel_for(threads, fir->shape.outer * items, 1, (size_t)TL_MIN(cost, INT32_MAX),
                  fir->wide ? resample_f64 : resample_f32, fir);
}
