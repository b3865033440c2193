/* Padding for the kernels that know none, a band at a time so that the copy stays in the cache. */
#include "convolution/convolve.h"

enum {
  BAND_BYTES = 128 << 10,
  /* Each band packs the filter anew, which costs as much as about two pixels. */
  LEAST_BAND_PIXELS = 256,
};

/* How many inputs that many outputs read, padding included. */
static tl_dim reach(const tl_window_geometry *geometry, size_t outputs) {
  return tl_dim_add(tl_dim_mul((tl_dim)outputs - 1, (tl_dim)geometry->stride),
                    tl_dim_mul((tl_dim)geometry->size - 1, (tl_dim)geometry->dilation)) +
         1;
}

tl_code tl_convolve_in_bands(tl_env *env, const tl_convolution *whole, size_t slack,
                             tl_convolver *convolver) {
  const tl_images *images = &whole->images;
  size_t width = tl_width(whole->type);
  size_t pixel_bytes = images->channels * width;
  size_t height = images->y.out;
  tl_dim line_pixels = reach(&images->x, images->x.out);
  tl_dim line_bytes = tl_dim_mul(line_pixels, (tl_dim)pixel_bytes);
  size_t most_lines = (size_t)(BAND_BYTES / line_bytes) / images->y.stride;
  most_lines = TL_MAX(most_lines, LEAST_BAND_PIXELS / images->x.out + 1);
  size_t band_images = TL_MIN(TL_MAX(most_lines / height, 1), images->count);
  size_t bands = TL_MAX((height + most_lines / 2) / most_lines, 1);
  size_t band_lines = (height - 1) / bands + 1;
  tl_dim image_bytes = tl_dim_mul(reach(&images->y, band_lines), line_bytes);
  char *padded = tl_scratch(env, (uint64_t)tl_dim_mul(image_bytes, (tl_dim)band_images) + slack);
  TL_TRY_ALLOC(padded);

  tl_convolution part = *whole;
  tl_images *band = &part.images;
  band->in = padded;
  band->x.in = (size_t)line_pixels;
  band->x.before = band->y.before = 0;
  for (size_t image = 0; image < images->count; image += band_images) {
    band->count = TL_MIN(band_images, images->count - image);
    for (size_t line = 0; line < height; line += band_lines) {
      band->y.out = TL_MIN(band_lines, height - line);
      band->y.in = (size_t)reach(&images->y, band->y.out);
      for (size_t i = 0; i < band->count; i++) {
        for (size_t y = 0; y < band->y.in; y++) {
          tl_pad_line(padded + (i * band->y.in + y) * (size_t)line_bytes, (size_t)line_bytes,
                      images, pixel_bytes, image + i,
                      tl_geometry_input(&images->y, line, 0) + (int64_t)y);
        }
      }
      size_t offset = (image * height + line) * images->x.out * whole->out_channels;
      band->out = (char *)images->out + offset * width;
      part.epilogue = tl_epilogue_at(&whole->epilogue, offset, 0);
      size_t mark = tl_scratch_mark(env);
      TL_TRY(convolver(env, &part));
      tl_scratch_rewind(env, mark);
    }
  }
  return TL_OK;
}
