/* The direct sum as vectors of neighbouring outputs, each of which adds its terms one by one. The
 * two inner axes count as one, along which the terms lie a frame apart. */
#include "kernels/tile_helpers.h"
#include "signal/kernels/fir.h"
#include "signal/kernels/samples.h"

/* Eight sums keep two multipliers of four cycles busy. */
enum { TILE_VECTORS = 8, TILE_BYTES = TILE_VECTORS * VECTOR_BYTES, OUTPUTS_PER_ITEM = 4096 };

/* Elements between zeros. A tile that crosses an end is read from a copy of that end. */
typedef struct padded {
  const char *elements;
  int64_t count;
  int64_t step; /* from one term to the next */
  v128_t head[2 * TILE_VECTORS];
  v128_t tail[2 * TILE_VECTORS];
} padded;

TL_INLINE void copy_ends(tl_dtype type, padded *signal) {
  size_t width = lane_bytes(type), bytes = (size_t)signal->count * width;
  EACH(v, 2 * TILE_VECTORS) signal->head[v] = signal->tail[v] = wasm_i32x4_const_splat(0);
  if (bytes >= TILE_BYTES) {
    EACH(v, TILE_VECTORS) {
      signal->head[TILE_VECTORS + v] = wasm_v128_load(signal->elements + v * VECTOR_BYTES);
      signal->tail[v] = wasm_v128_load(signal->elements + bytes - TILE_BYTES + v * VECTOR_BYTES);
    }
    return;
  }
  for (size_t i = 0; i < bytes / sizeof(uint32_t); i++) {
    uint32_t word = ((const uint32_t *)signal->elements)[i];
    ((uint32_t *)signal->head)[TILE_BYTES / sizeof word + i] = word;
    ((uint32_t *)signal->tail)[(TILE_BYTES - bytes) / sizeof word + i] = word;
  }
}

TL_INLINE void add_terms(tl_dtype type, v128_t *sums, const char *in, size_t step_bytes,
                         const char *weights, size_t terms) {
  for (const char *end = weights + terms * lane_bytes(type); weights != end; in += step_bytes) {
    v128_t weight = lanes_splat(type, weights);
    weights += lane_bytes(type);
    EACH(v, TILE_VECTORS) {
      sums[v] = lanes_madd(type, wasm_v128_load(in + v * VECTOR_BYTES), weight, sums[v]);
    }
  }
}

/* The terms of a tile near an end: those that cross the head, those inside, and those that cross
 * the tail. The others are zero. */
TL_INLINE void add_terms_near_end(tl_dtype type, v128_t *sums, const padded *signal, int64_t start,
                                  const char *weights, size_t terms) {
  int64_t width = (int64_t)lane_bytes(type), tile = TILE_BYTES / width, count = signal->count;
  const char *sources[] = {(const char *)signal->head, signal->elements,
                           (const char *)signal->tail};
  int64_t origins[] = {-tile, 0, count - tile};
  int64_t ends[] = {0, count - tile + 1, count};
  int64_t term = TL_MAX(quotient_up(1 - tile - start, signal->step), 0);
  for (int part = 0; part < 3; part++) {
    int64_t end = TL_MIN(quotient_up(ends[part] - start, signal->step), (int64_t)terms);
    if (end <= term) continue;
    add_terms(type, sums, sources[part] + (start + term * signal->step - origins[part]) * width,
              (size_t)(signal->step * width), weights + term * width, (size_t)(end - term));
    term = end;
  }
}

/* out[i] = Σ weights[k] * signal[start + i + k * step] */
TL_INLINE void slide(tl_dtype type, char *out, size_t count, const padded *signal, int64_t start,
                     const char *weights, size_t terms) {
  size_t width = lane_bytes(type), tile = TILE_BYTES / width;
  int64_t last_inside = signal->count - (int64_t)tile - ((int64_t)terms - 1) * signal->step;
  for (size_t done = 0; done < count; done += tile, start += (int64_t)tile, out += TILE_BYTES) {
    v128_t sums[TILE_VECTORS];
    EACH(v, TILE_VECTORS) sums[v] = wasm_i32x4_const_splat(0);
    if (start >= 0 && start <= last_inside) {
      add_terms(type, sums, signal->elements + (size_t)start * width, (size_t)signal->step * width,
                weights, terms);
    } else {
      add_terms_near_end(type, sums, signal, start, weights, terms);
    }
    if (count - done >= tile) {
      EACH(v, TILE_VECTORS) wasm_v128_store(out + v * VECTOR_BYTES, sums[v]);
      continue;
    }
    v128_t spare[TILE_VECTORS];
    EACH(v, TILE_VECTORS) spare[v] = sums[v];
    size_t bytes = (count - done) * width, v = 0;
    for (; bytes >= VECTOR_BYTES; bytes -= VECTOR_BYTES, v++) {
      wasm_v128_store(out + v * VECTOR_BYTES, spare[v]);
    }
    tl_store_partial(out + v * VECTOR_BYTES, spare[v], bytes);
  }
}

static bool keeps_rate(const tl_fir *fir) { return fir->up == 1 && fir->down == 1; }

/* An item is a run of elements or, where the rate changes, a frame. */
static size_t items_of_block(const tl_fir *fir) {
  return keeps_rate(fir) ? divide_up(fir->produced * fir->shape.inner, OUTPUTS_PER_ITEM)
                         : fir->produced;
}

TL_INLINE void slide_items(tl_dtype type, const tl_fir *fir, size_t begin, size_t end) {
  size_t width = lane_bytes(type), inner = fir->shape.inner, items = items_of_block(fir);
  size_t block_in = fir->shape.length * inner, block_out = fir->produced * inner;
  const tl_phases *phases = fir->phases;
  padded signal;
  signal.count = (int64_t)block_in;
  signal.step = (int64_t)inner;
  for (size_t outer = begin / items, item = begin % items; begin < end; outer++, item = 0) {
    signal.elements = fir->in + outer * block_in * width;
    copy_ends(type, &signal);
    for (; item < items && begin < end; item++, begin++) {
      size_t first = item * OUTPUTS_PER_ITEM, count, phase = 0, terms = fir->taps;
      int64_t start;
      if (keeps_rate(fir)) {
        count = TL_MIN(OUTPUTS_PER_ITEM, block_out - first);
        start = (int64_t)first - fir->before * signal.step;
      } else {
        tl_fir_place place = tl_fir_place_of(fir, item);
        first = item * inner;
        count = inner;
        start = place.sample * signal.step;
        phase = TL_MIN(place.phase, phases->count - 1);
        terms = divide_up(fir->taps - phase, fir->up);
      }
      slide(type, fir->out + (outer * block_out + first) * width, count, &signal, start,
            (const char *)phases->rows + phase * phases->stride * width, terms);
    }
  }
}

static void slide_f32(void *job, size_t begin, size_t end, int worker) {
  slide_items(TL_FLOAT32, job, begin, end);
}

static void slide_f64(void *job, size_t begin, size_t end, int worker) {
  slide_items(TL_FLOAT64, job, begin, end);
}

void tl_fir_slide(tl_threads *threads, tl_fir *fir) {
  size_t items = items_of_block(fir);
  uint64_t cost = (uint64_t)(fir->produced * fir->shape.inner / items) * fir->phases->stride;
  tl_parallel_for(threads, fir->shape.outer * items, 1, (size_t)TL_MIN(cost, INT32_MAX),
                  fir->wide ? slide_f64 : slide_f32, fir);
}
