/* What kernels need to know of the WebAssembly engine that runs them. The host sets it. */
#pragma once

#include <stdbool.h>

/* The engine keeps fewer vectors in registers, as Firefox's does, and so needs smaller tiles. */
extern bool tl_engine_spills;

/* Milliseconds, from each thread's own origin. NULL where the host has lent no clock. */
extern double (*tl_engine_clock)(void);
