/* The commonest depthwise convolution: float32, 3 by 3, moving across by one. One vector of
 * channels slides along a line with its nine weights in registers, a fifth faster than tiles. */
#pragma once

#include "convolution/kernels/depthwise_microkernel.h"

/* Whether lines that move so and have pixels of this size suit it. */
bool tl_can_slide(const tl_window_geometry *across, size_t pixel_bytes);

/* Computes the pixels [begin, end) of the line at `line->out`, from three lines of input that start
 * at `in`. Of `line` it also reads the filter, the size of a pixel and the bias. A clamp would
 * not fit the registers. */
void tl_slide(const tl_depthwise_span *line, const tl_window_geometry *across, const char *in,
              size_t line_step, size_t begin, size_t end);
