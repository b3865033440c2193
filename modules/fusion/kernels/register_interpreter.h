/* Runs several cheap primitives of floats on a dozen vectors at a time, which pass from one
 * primitive to the next in registers. */
#pragma once

#include "kernels/elementwise/blocks.h"

extern const tl_routines tl_register_interpreter;
