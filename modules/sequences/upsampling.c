/* Linear upsampling of time. To repeat each frame n times, and then take the moving mean of n, is
 * to draw straight lines between the frames. Only where n is a power of two are the positions that
 * a resize works out in float32 exact, however long the input. */
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

enum { LARGEST_FACTOR = 1024 };

/* Along an axis; 0 unless it is such a power. */
static int factor_of(const tl_step *resize, int axis) {
  tl_dim given = resize->inputs[0]->fact.dims[axis];
  for (int factor = 1; given != TL_UNKNOWN && factor <= LARGEST_FACTOR; factor *= 2) {
    if (tl_dim_mul(given, factor) == resize->outputs[0]->fact.dims[axis]) return factor;
  }
  return 0;
}

/* The images without that many frames at either end of an axis. */
static tl_value *cut(tl_builder *builder, tl_value *images, int axis, tl_dim before, tl_dim after) {
  tl_operation slice;
  if (tl_new_operation(builder, "StridedSlice", NULL, &slice) != TL_OK) return NULL;
  tl_dim rank = 4;
  tl_dim begin[4] = {0};
  tl_dim end[4] = {0};
  begin[axis] = before;
  end[axis] = -after;
  int open_ends = after ? 15 & ~(1 << axis) : 15;
  *tl_attr_named(&slice, "end_mask") = (tl_attr){TL_ATTR_INT, .integer = open_ends};
  return tl_apply_operation(builder, &slice,
                            TL_INPUTS(images, tl_integers(builder, 1, &rank, begin),
                                      tl_integers(builder, 1, &rank, end),
                                      tl_integers(builder, 1, &rank, (tl_dim[]){1, 1, 1, 1})));
}

/* Of each frame and the one that far ahead. */
static tl_value *mean_of_two(tl_builder *builder, tl_value *images, int axis, int distance) {
  tl_value *halves =
      tl_apply(builder, "Mul", TL_INPUTS(images, tl_scalar(builder, TL_FLOAT32, 0.5)));
  return tl_apply(
      builder, "AddV2",
      TL_INPUTS(cut(builder, halves, axis, 0, distance), cut(builder, halves, axis, distance, 0)));
}

/* With half-pixel centres, each result lies between two of the moving means. */
static tl_value *smooth(tl_builder *builder, tl_value *images, int axis, int factor, bool centred) {
  images = centred ? tl_repeat_edges(builder, images, axis, factor / 2, factor / 2)
                   : tl_repeat_edges(builder, images, axis, 0, factor - 1);
  for (int distance = 1; distance < factor; distance *= 2) {
    images = mean_of_two(builder, images, axis, distance);
  }
  return centred ? mean_of_two(builder, images, axis, 1) : images;
}

tl_code tl_find_linear_upsampling(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_fact *input = &step->inputs[0]->fact;
  if (input->dtype != TL_FLOAT32 || input->rank != 4 || tl_step_integer(step, "align_corners")) {
    return TL_OK;
  }
  int factors[] = {[1] = factor_of(step, 1), [2] = factor_of(step, 2)};
  bool upsamples_time = (factors[1] > 1 && tl_is_open(input->dims[1])) ||
                        (factors[2] > 1 && tl_is_open(input->dims[2]));
  if (!upsamples_time || !factors[1] || !factors[2]) return TL_OK;
  tl_operation nearest;
  TL_TRY(tl_new_operation(builder, "ResizeNearestNeighbor", &step->operation, &nearest));
  tl_value *images = tl_apply_operation(builder, &nearest, 2, step->inputs);
  bool centred = tl_step_integer(step, "half_pixel_centers");
  for (int axis = 1; axis <= 2; axis++) {
    if (factors[axis] > 1) images = smooth(builder, images, axis, factors[axis], centred);
  }
  *better = images;
  return images ? TL_OK : TL_RESOURCE_EXHAUSTED;
}
