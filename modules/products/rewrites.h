/* What a plan does to matrix ops: products, and the convolutions of other modules. */
#pragma once

#include "graphs/plan/rewrites.h"

/* Folds what follows each op that has a `fused_op` into it (fuse.c). */
tl_pass tl_fuse_epilogues;
/* Makes a batch of matrices times one matrix a single taller product, which can take an epilogue
 * (flatten.c). */
tl_simplifier tl_flatten_batch;
