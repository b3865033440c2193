/* Where each value of a program lives while it runs, and when it ends. */
#pragma once

#include "graphs/plan/program.h"

/* Sets the `home`, `root`, `last_use` and `offset` of values, and the `shaped`, `rechecks` and
 * `ending` of steps. Gives the bytes of the arena. */
uint64_t tl_lay_out(tl_program *program);
