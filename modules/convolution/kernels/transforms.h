/* Winograd's transforms along one axis, on six points: 4 outputs of 3 taps, or 2 outputs of 5 taps,
 * take 6 products. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TL_POINTS = 6 };

/* Combines stretches of float32 element by element, `count` times over. No output may overlap an
 * input. Offsets are in bytes. */
typedef struct tl_transform {
  const char *in[TL_POINTS];
  char *out[TL_POINTS];
  size_t bytes; /* of a stretch; at least 16 */
  size_t count, in_step, out_step;
} tl_transform;

/* `taps` inputs, 3 or 5, give six outputs. */
void tl_transform_filter(const tl_transform *transform, size_t taps);
/* Six give six. */
void tl_transform_input(const tl_transform *transform);
/* Six give 7 - `taps`. False if any result is NaN or infinite. */
bool tl_transform_output(const tl_transform *transform, size_t taps);
