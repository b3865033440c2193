/* Loops that do two cheap float32 maps in one pass, with the bits that two passes give. They save a
 * store and a load, and let a square root overlap the memory traffic. */
#pragma once

#include "kernels/maps/map.h"

/* The loop for `second` of the result of `first`, or NULL. It takes the operands of `first`, and
 * then any other of `second`, which must be commutative. */
tl_loop *tl_find_pair_loop(tl_map first, tl_map second);
