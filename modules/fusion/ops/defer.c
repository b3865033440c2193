/* The op through which the core finds this module. */
#include "chains/uncalled.h"
#include "fusion/deferral.h"

const tl_op_def tl_defer_ops[] = {
    /* Only eager calls of other ops reach its `eval`; see tl_find_deferrer. */
    {TL_UNCALLED_OP("_Defer"), .eval = tl_execute_deferring},
    {0},
};
