#include "gradients/rule.h"

const tl_rule tl_signal_rules[] = {
    {0},
};
