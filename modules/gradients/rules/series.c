#include "gradients/rule.h"

const tl_rule tl_series_rules[] = {
    {0},
};
