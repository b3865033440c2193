#include <string.h>

#include "quantized/kernels/tile.h"

static void finish_bytes(const tl_integer_convolution *c, const int32_t *sums, const float *scales,
                         char *out, size_t count) {
  rounder to = rounder_for(&c->output);
  for (size_t at = 0; at < count; at += VECTOR_BYTES) {
    v128_t reals[4];
    EACH(i, 4) {
      size_t from = TL_MIN(at + 4 * i, count);
      reals[i] = scale_sums(wasm_v128_load(sums + from), wasm_v128_load(scales + from));
    }
    store_up_to(out + at, round_to_bytes(&to, reals), count - at);
  }
}

static void finish_floats(const tl_integer_convolution *c, const int32_t *sums, float input_scale,
                          size_t first, float *out, size_t count) {
  v128_t factor = wasm_f32x4_splat(input_scale);
  v128_t least = wasm_f32x4_splat(c->least);
  v128_t most = wasm_f32x4_splat(c->most);
  for (size_t at = 0; at < count; at += 4) {
    v128_t scales = wasm_f32x4_mul(wasm_v128_load(c->scales + first + at), factor);
    v128_t reals = wasm_f32x4_add(scale_sums(wasm_v128_load(sums + at), scales),
                                  wasm_v128_load(c->offsets + first + at));
    store_up_to(out + at, wasm_f32x4_pmin(wasm_f32x4_pmax(reals, least), most),
                (count - at) * sizeof *out);
  }
}

void tl_finish_sums(const tl_integer_convolution *c, const int32_t *sums, size_t pixel,
                    size_t first, size_t count) {
  const tl_images *images = &c->images;
  size_t at = pixel * c->out_channels + first;
  if (c->output.dtype == TL_INT32) {
    memcpy((int32_t *)images->out + at, sums, count * sizeof *sums);
  } else if (c->output.dtype == TL_FLOAT32) {
    float scale = c->ranges ? c->ranges[pixel / (images->y.out * images->x.out)].scale : 1;
    finish_floats(c, sums, scale, first, (float *)images->out + at, count);
  } else {
    finish_bytes(c, sums, c->scales + first, (char *)images->out + at, count);
  }
}
