#include "base/engine.h"

bool tl_engine_spills;
double (*tl_engine_clock)(void);
