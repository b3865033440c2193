/* What each 32-bit lane of an integer dot product holds. */
#pragma once

/* The sums are exact in each, so the choice changes only the speed. */
typedef enum tl_lane_kind {
  TL_WORD_PAIRS,     /* two int16, less their zero points */
  TL_UNSIGNED_QUADS, /* four uint8 of the input, against int8 of the filter */
  TL_SIGNED_QUADS,   /* four int8 of each */
} tl_lane_kind;
