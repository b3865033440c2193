#include "convolution/kernels/slide.h"

#include "products/kernels/epilogue_inline.h"
#include "products/kernels/gemm.h"

enum {
  TAPS = 3,
  /* Of each line, as much as stays in the first-level cache until all its channels are done. */
  PART_BYTES = 8 << 10,
  MOST_PIXEL_BYTES = 512, /* wider pixels are faster in tiles */
};

bool tl_can_slide(const tl_window_geometry *across, size_t pixel_bytes) {
  return across->size == TAPS && tl_geometry_is_dense(across) && (uint64_t)across->before <= 1 &&
         across->out < across->in + (size_t)across->before && pixel_bytes <= MOST_PIXEL_BYTES;
}

/* Offsets are in bytes from the start of a line of input. An output is stored at `out` plus the
 * offset of its last tap, from `first` on. */
typedef struct part {
  const char *in;
  size_t line_step;
  uintptr_t out;
  size_t begin, first, end;
  bool pads_right;
} part;

TL_INLINE void store_biased(size_t count, uintptr_t out, const v128_t *sums, const v128_t *bias) {
  v128_t biased[2];
  EACH(v, count) biased[v] = wasm_f32x4_add(sums[v], bias[v]);
  store_vectors(opaque((void *)out), biased, count);
}

/* Goes along the part once for every `count` vectors of channels. */
TL_INLINE void slide_vectors(size_t count, const tl_depthwise_span *line, part p) {
  size_t step = line->pixel_bytes, last = step - count * VECTOR_BYTES;
  for (size_t channel = 0;; channel = TL_MIN(channel + count * VECTOR_BYTES, last)) {
    v128_t weights[TAPS * TAPS][2];
    EACH(i, TAPS * TAPS) load_vectors(weights[i], opaque(line->filter + i * step + channel), count);
    const v128_t zero = wasm_f32x4_const_splat(0);
    /* It is added last, as it would be by an op of its own. */
    v128_t bias[] = {zero, zero};
    add_bias(&line->epilogue, channel, count, count, bias);
    /* The outputs whose last, middle and first tap is at the current pixel. */
    v128_t sums[TAPS][2] = {{zero, zero}, {zero, zero}, {zero, zero}};
    size_t at = p.begin + channel;
    do {
      EACH(row, TAPS) {
        v128_t x[2];
        load_vectors(x, opaque(p.in + row * p.line_step + at), count);
        EACH(i, TAPS) {
          EACH(v, count)
          sums[i][v] = tl_f32x4_madd(x[v], weights[row * TAPS + TAPS - 1 - i][v], sums[i][v]);
        }
      }
      if (at >= p.first) store_biased(count, p.out + at, sums[0], bias);
      EACH(v, count) sums[0][v] = sums[1][v], sums[1][v] = sums[2][v], sums[2][v] = zero;
      at += step;
    } while (at < p.end);
    if (p.pads_right) store_biased(count, p.out + at, sums[0], bias);
    if (channel == last) return;
  }
}

static TL_NOINLINE void slide_single(const tl_depthwise_span *line, const part *p) {
  slide_vectors(1, line, *p);
}

static TL_NOINLINE void slide_double(const tl_depthwise_span *line, const part *p) {
  slide_vectors(2, line, *p);
}

void tl_slide(const tl_depthwise_span *line, const tl_window_geometry *across, const char *in,
              size_t line_step, size_t begin, size_t end) {
  size_t step = line->pixel_bytes;
  size_t lag = TAPS - 1 - (size_t)across->before;
  size_t parts = divide_up((end - begin) * step, PART_BYTES);
  for (size_t pixels; begin < end; begin += pixels) {
    pixels = divide_up(end - begin, parts--);
    size_t stop = begin + pixels + lag;
    (TL_HAS_FMA && tl_uses_double_tiles() ? slide_double : slide_single)(
        line, &(part){in, line_step, (uintptr_t)line->out - lag * step,
                      (begin ? begin - (size_t)across->before : 0) * step, (begin + lag) * step,
                      TL_MIN(stop, across->in) * step, stop > across->in});
  }
}
