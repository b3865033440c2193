#include "convolution/kernels/slide.h"

#include "products/kernels/epilogue_inline.h"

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

static TL_NOINLINE void slide_part(const tl_depthwise_span *line, const part *given) {
  part p = *given;
  size_t step = line->pixel_bytes;
  for (size_t channel = 0;; channel = TL_MIN(channel + VECTOR_BYTES, step - VECTOR_BYTES)) {
    v128_t weights[TAPS * TAPS];
    EACH(i, TAPS * TAPS) weights[i] = wasm_v128_load(line->filter + i * step + channel);
    const v128_t zero = wasm_f32x4_const_splat(0);
    /* It is added last, as it would be by an op of its own. */
    v128_t bias = zero;
    add_bias(&line->epilogue, channel, 1, 1, &bias);
    /* The outputs whose last, middle and first tap is at the current pixel. */
    v128_t sums[TAPS] = {zero, zero, zero};
    size_t at = p.begin + channel;
    do {
      EACH(row, TAPS) {
        v128_t x = wasm_v128_load(p.in + row * p.line_step + at);
        EACH(i, TAPS) sums[i] = tl_f32x4_madd(x, weights[row * TAPS + TAPS - 1 - i], sums[i]);
      }
      if (at >= p.first) wasm_v128_store((void *)(p.out + at), wasm_f32x4_add(sums[0], bias));
      sums[0] = sums[1], sums[1] = sums[2], sums[2] = zero;
      at += step;
    } while (at < p.end);
    if (p.pads_right) wasm_v128_store((void *)(p.out + at), wasm_f32x4_add(sums[0], bias));
    if (channel == step - VECTOR_BYTES) return;
  }
}

void tl_slide(const tl_depthwise_span *line, const tl_window_geometry *across, const char *in,
              size_t line_step, size_t begin, size_t end) {
  size_t step = line->pixel_bytes;
  size_t lag = TAPS - 1 - (size_t)across->before;
  size_t parts = divide_up((end - begin) * step, PART_BYTES);
  for (size_t pixels; begin < end; begin += pixels) {
    pixels = divide_up(end - begin, parts--);
    size_t stop = begin + pixels + lag;
    slide_part(line,
               &(part){in, line_step, (uintptr_t)line->out - lag * step,
                       (begin ? begin - (size_t)across->before : 0) * step, (begin + lag) * step,
                       TL_MIN(stop, across->in) * step, stop > across->in});
  }
}
