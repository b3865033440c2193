#include "gradients/rule.h"

const tl_rule tl_selection_rules[] = {
    {0},
};
