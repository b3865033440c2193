/* The choices of ResizeAxis and GridSample, which are ONNX's. */
#pragma once

enum { TL_NEAREST, TL_LINEAR, TL_CUBIC };
#define TL_INTERPOLATIONS "nearest|linear|cubic"

enum {
  TL_HALF_PIXEL,
  TL_HALF_PIXEL_SYMMETRIC,
  TL_PYTORCH_HALF_PIXEL,
  TL_ALIGN_CORNERS,
  TL_ASYMMETRIC,
  TL_HALF_PIXEL_FOR_NEAREST,
  TL_CROP_AND_RESIZE,
};
#define TL_COORDINATE_MODES                                                                        \
  "half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|"                   \
  "tf_half_pixel_for_nn|tf_crop_and_resize"

enum { TL_HALF_DOWN, TL_HALF_UP, TL_DOWN, TL_UP };
#define TL_ROUNDINGS "round_prefer_floor|round_prefer_ceil|floor|ceil"

#define TL_GRID_PADDINGS "zeros|border|reflection"

/* Keys's cubic, at a distance that is not negative. */
static inline float tl_cubic_weight(float distance, float a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a : 0;
}
