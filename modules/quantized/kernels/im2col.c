#include "quantized/kernels/im2col.h"

#include "quantized/kernels/tile.h"

typedef struct encoder {
  v128_t flip;
  v128_t zero;    /* as int16 */
  v128_t padding; /* encoded */
} encoder;

TL_INLINE encoder encoder_for(bool quads, tl_encoding encoding) {
  return (encoder){wasm_u8x16_splat(encoding.flip), wasm_i16x8_splat(encoding.zero),
                   wasm_u8x16_splat(quads ? encoding.zero : 0)};
}

/* This and `pad` write whole vectors, and give the end of what counts. */
TL_INLINE char *encode(bool quads, const encoder *e, char *out, const char *in, size_t count) {
  for (size_t at = 0; at < count; at += VECTOR_BYTES) {
    v128_t bytes = wasm_v128_xor(wasm_v128_load(in + at), e->flip);
    if (quads) {
      wasm_v128_store(out + at, bytes);
    } else {
      EACH(half, 2)
      wasm_v128_store(out + 2 * at + half * VECTOR_BYTES, widen(bytes, half, e->zero));
    }
  }
  return out + (quads ? count : 2 * count);
}

TL_INLINE char *pad(bool quads, const encoder *e, char *out, size_t count) {
  size_t bytes = quads ? count : 2 * count;
  for (size_t at = 0; at < bytes; at += VECTOR_BYTES) wasm_v128_store(out + at, e->padding);
  return out + bytes;
}

/* Any window, tap by tap. */
TL_INLINE void encode_taps(bool quads, const encoder *e, const tl_images *images, const char *image,
                           size_t channels, size_t y, size_t x, char *out) {
  for (size_t down = 0; down < images->y.size; down++) {
    uint64_t line = (uint64_t)tl_geometry_input(&images->y, y, down);
    for (size_t across = 0; across < images->x.size; across++) {
      uint64_t column = (uint64_t)tl_geometry_input(&images->x, x, across);
      if (line < images->y.in && column < images->x.in) {
        size_t pixel = (size_t)line * images->x.in + (size_t)column;
        out = encode(quads, e, out, image + pixel * images->channels, channels);
      } else {
        out = pad(quads, e, out, channels);
      }
    }
  }
  wasm_v128_store(out, e->padding);
}

/* `count` windows along a line that hold no padding, and whose taps across lie side by side. */
TL_INLINE void encode_runs(bool quads, const encoder *e, const tl_images *images, const char *in,
                           size_t count, char *out, size_t step) {
  size_t run = images->x.size * images->channels;
  size_t line_step = images->y.dilation * images->x.in * images->channels;
  size_t pixel_step = images->x.stride * images->channels;
  size_t height = images->y.size;
  for (; count; count--, in += pixel_step, out += step) {
    char *end = out;
    for (size_t down = 0; down < height; down++)
      end = encode(quads, e, end, in + down * line_step, run);
    wasm_v128_store(end, e->padding);
  }
}

TL_INLINE void encode_windows(bool quads, const tl_integer_convolution *c, size_t group,
                              size_t first, size_t count, char *out, size_t step) {
  const tl_images *images = &c->images;
  size_t channels = images->channels / c->groups;
  tl_interior lines = tl_geometry_interior(&images->y);
  tl_interior columns = tl_geometry_interior(&images->x);
  if (c->groups > 1 || images->x.dilation > 1) columns.end = 0;
  for (size_t pixel = first, taken; pixel < first + count; pixel += taken, out += taken * step) {
    size_t x = pixel % images->x.out;
    size_t y = pixel / images->x.out % images->y.out;
    size_t index = pixel / images->x.out / images->y.out;
    const char *image = (const char *)images->in +
                        index * images->y.in * images->x.in * images->channels + group * channels;
    encoder e = encoder_for(quads, input_encoding(c, index));
    if (y >= lines.begin && y < lines.end && x >= columns.begin && x < columns.end) {
      size_t corner = (size_t)tl_geometry_input(&images->y, y, 0) * images->x.in +
                      (size_t)tl_geometry_input(&images->x, x, 0);
      taken = TL_MIN(columns.end - x, first + count - pixel);
      encode_runs(quads, &e, images, image + corner * channels, taken, out, step);
    } else {
      taken = 1;
      encode_taps(quads, &e, images, image, channels, y, x, out);
    }
  }
}

static bool is_pointwise(const tl_window_geometry *axis) {
  return axis->size == 1 && axis->stride == 1 && axis->in == axis->out && !axis->before;
}

TL_INLINE void encode_pixels(bool quads, const tl_integer_convolution *c, size_t first,
                             size_t count, char *out, size_t step) {
  size_t channels = c->images.channels;
  const char *in = (const char *)c->images.in + first * channels;
  encoder e = encoder_for(quads, input_encoding(c, 0));
  if (!c->ranges && step == (quads ? channels : 2 * channels)) {
    encode(quads, &e, out, in, count * channels);
    return;
  }
  size_t area = c->images.y.out * c->images.x.out;
  for (size_t i = 0; i < count; i++) {
    if (c->ranges) e = encoder_for(quads, input_encoding(c, (first + i) / area));
    wasm_v128_store(encode(quads, &e, out + i * step, in + i * channels, channels), e.padding);
  }
}

void tl_encode_windows(const tl_integer_convolution *c, size_t group, size_t first, size_t count,
                       char *out, size_t step) {
  if (c->groups == 1 && is_pointwise(&c->images.y) && is_pointwise(&c->images.x)) {
    uses_quads(c) ? encode_pixels(true, c, first, count, out, step)
                  : encode_pixels(false, c, first, count, out, step);
  } else {
    uses_quads(c) ? encode_windows(true, c, group, first, count, out, step)
                  : encode_windows(false, c, group, first, count, out, step);
  }
}
