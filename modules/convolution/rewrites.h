/* Moves padding and dilation that a graph spells out into the attributes of a convolution. */
#pragma once

#include "graphs/plan/rewrites.h"

/* For a convolution, whose input may be padded. */
tl_simplifier tl_absorb_padding;
/* For a BatchToSpaceND, which may end a convolution between it and a SpaceToBatchND. */
tl_simplifier tl_restore_dilation;
