#include "gradients/rule.h"

const tl_rule tl_image_rules[] = {
    {0},
};
