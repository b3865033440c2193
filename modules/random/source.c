#include "random/source.h"

#include "kernels/cast.h"
#include "kernels/elementwise/elementwise_op.h"
#include "random/kernels/random.h"

tl_random_source tl_random_source_of(const tl_call *call) {
  uint64_t seed = (uint64_t)call->attrs[0].integer;
  uint64_t seed2 = (uint64_t)call->attrs[1].integer;
  if (seed || seed2) return (tl_random_source){{seed, seed2}};
  return (tl_random_source){{call->env->random_draws++, INT64_MAX}};
}

void tl_draw_uniform(tl_random_source *source, tl_dtype dtype, tl_random_values *values,
                     size_t count) {
  size_t group = TL_RANDOM_GROUP_BYTES / tl_width(tl_wide_dtype(dtype));
  tl_random_uniform(values, dtype, source->key, source->draws++,
                    (uint32_t)(source->block * (TL_RANDOM_BLOCK / group)),
                    (count + group - 1) / group);
}

static void apply_constant(tl_primitive primitive, tl_dtype dtype, void *values, double constant,
                           size_t count) {
  double scalar[2];
  tl_cast(scalar, dtype, &constant, TL_FLOAT64, 1);
  tl_elementwise_scalar(primitive, dtype, values, values, scalar, count);
}

/* Box and Muller's transform, in place: the first half gives radii, and the second angles. */
static void make_normal(char *values, tl_dtype dtype, size_t half) {
  double radii[TL_RANDOM_BLOCK / 2 + TL_OVERREAD];
  char *angles = values + half * tl_width(dtype);
  apply_constant(TL_PRIMITIVE_MUL, dtype, values, -1, half);
  apply_constant(TL_PRIMITIVE_ADD, dtype, values, 1, half);
  tl_elementwise_unary(TL_PRIMITIVE_LOG, dtype, radii, values, half);
  apply_constant(TL_PRIMITIVE_MUL, dtype, radii, -2, half);
  tl_elementwise_unary(TL_PRIMITIVE_SQRT, dtype, radii, radii, half);
  apply_constant(TL_PRIMITIVE_MUL, dtype, angles, 6.283185307179586, half);
  tl_elementwise_unary(TL_PRIMITIVE_COS, dtype, values, angles, half);
  tl_elementwise_unary(TL_PRIMITIVE_SIN, dtype, angles, angles, half);
  tl_elementwise_binary(TL_PRIMITIVE_MUL, dtype, values, values, radii, half);
  tl_elementwise_binary(TL_PRIMITIVE_MUL, dtype, angles, angles, radii, half);
}

void tl_draw_normal(tl_random_source *source, tl_dtype dtype, tl_random_values *values,
                    size_t count) {
  tl_draw_uniform(source, tl_wide_dtype(dtype), values, count);
  make_normal((char *)values, tl_wide_dtype(dtype), (count + 1) / 2);
}
