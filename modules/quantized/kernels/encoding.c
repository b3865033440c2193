#include "quantized/kernels/encoding.h"

#include "kernels/quads.h"

tl_lane_kind tl_best_lane_kind(void) { return probe_lane_kind(); }
