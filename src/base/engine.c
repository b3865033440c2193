#include "base/engine.h"

bool tl_engine_spills;
