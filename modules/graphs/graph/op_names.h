/* Finds an op's attributes and arguments, as graphs and their files refer to them. */
#pragma once

#include "ops/attrs.h"

int tl_attr_count(const tl_op_def *def);
int tl_attr_index(const tl_op_def *def, const char *name);
/* The index in `args` of the one that covers place `*place` of `total`. `*place` becomes the place
 * within it. */
int tl_arg_at(const tl_arg *args, int total, int *place);
