#include "quantized/kernels/linear.h"

#include <math.h>

#include "kernels/cast.h"
#include "quantized/kernels/requantize.h"

enum { BLOCK = 1024 };

TL_INLINE v128_t parameter_at(const float *values, size_t at, size_t moves) {
  return moves ? wasm_v128_load(values + at) : wasm_v128_load32_splat(values);
}

static void quantize_to_bytes(char *out, tl_dtype dtype, const float *in, size_t count,
                              tl_linear linear) {
  int least = -tl_sign_flip(dtype);
  rounder to = rounder_for(&(tl_byte_range){dtype, (int)*linear.zero_points, least, least + 255});
  v128_t scale = wasm_v128_load32_splat(linear.scales);
  for (size_t at = 0; at < count; at += VECTOR_BYTES) {
    v128_t reals[4];
    EACH(i, 4) reals[i] = wasm_f32x4_div(wasm_v128_load(in + TL_MIN(at + 4 * i, count)), scale);
    store_up_to(out + at, round_to_bytes(&to, reals), count - at);
  }
}

void tl_quantize_run(void *out, tl_dtype dtype, const float *in, size_t count, tl_linear linear) {
  size_t width = tl_width(dtype);
  if (width == 1 && !linear.moves) {
    quantize_to_bytes(out, dtype, in, count, linear);
    return;
  }
  float whole[BLOCK + 4];
  v128_t least = wasm_f32x4_splat(-INFINITY); /* which NaN becomes, as it does for bytes */
  for (size_t first = 0; first < count; first += BLOCK) {
    size_t length = TL_MIN(count - first, BLOCK);
    for (size_t at = first; at < first + length; at += 4) {
      v128_t real =
          wasm_f32x4_div(wasm_v128_load(in + at), parameter_at(linear.scales, at, linear.moves));
      v128_t nearest = wasm_f32x4_nearest(wasm_f32x4_pmax(least, real));
      wasm_v128_store(whole + (at - first),
                      wasm_f32x4_add(nearest, parameter_at(linear.zero_points, at, linear.moves)));
    }
    tl_cast((char *)out + first * width, dtype, whole, TL_FLOAT32, length);
  }
}

void tl_dequantize_run(float *out, const void *in, tl_dtype dtype, size_t count, tl_linear linear) {
  for (size_t first = 0; first < count; first += BLOCK) {
    size_t end = TL_MIN(count, first + BLOCK);
    float whole[BLOCK + 4];
    tl_cast(whole, TL_FLOAT32, (const char *)in + first * tl_width(dtype), dtype, end - first);
    for (size_t at = first; at < end; at += 4) {
      v128_t steps = wasm_f32x4_sub(wasm_v128_load(whole + (at - first)),
                                    parameter_at(linear.zero_points, at, linear.moves));
      store_up_to(out + at, wasm_f32x4_mul(steps, parameter_at(linear.scales, at, linear.moves)),
                  (end - at) * sizeof *out);
    }
  }
}

void tl_widen_bounds(float bounds[2], const float *values, size_t count) {
  v128_t least[] = {wasm_f32x4_splat(bounds[0]), wasm_f32x4_splat(bounds[0])};
  v128_t most[] = {wasm_f32x4_splat(bounds[1]), wasm_f32x4_splat(bounds[1])};
  size_t at = 0;
  for (; count - at >= 8; at += 8) {
    EACH(i, 2) {
      v128_t value = wasm_v128_load(values + at + 4 * i);
      least[i] = wasm_f32x4_pmin(least[i], value);
      most[i] = wasm_f32x4_pmax(most[i], value);
    }
  }
  float rest[16];
  size_t left = 8;
  wasm_v128_store(rest, wasm_f32x4_pmin(least[0], least[1]));
  wasm_v128_store(rest + 4, wasm_f32x4_pmax(most[0], most[1]));
  while (at < count) rest[left++] = values[at++];
  while (left--) {
    if (rest[left] < bounds[0]) bounds[0] = rest[left];
    if (rest[left] > bounds[1]) bounds[1] = rest[left];
  }
}

tl_linear_range tl_range_over(const float bounds[2]) {
  float scale = (bounds[1] - bounds[0]) / UINT8_MAX;
  if (scale == 0) scale = 1;
  float zero_point = rintf(-bounds[0] / scale);
  return (tl_linear_range){scale, zero_point > 0 ? (int)TL_MIN(zero_point, UINT8_MAX) : 0};
}
