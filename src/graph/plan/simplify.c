#include "graph/plan/builder.h"

tl_code tl_simplify(tl_builder *builder, const tl_step *step, tl_value **better) { return TL_OK; }
tl_code tl_fuse_matrix_ops(tl_builder *builder) { return TL_OK; }
tl_code tl_fuse_chains(tl_builder *builder) { return TL_OK; }
