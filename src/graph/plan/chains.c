#include "graph/plan/builder.h"

tl_code tl_fuse_chains(tl_builder *builder) { return TL_OK; }
