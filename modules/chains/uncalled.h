/* An op that is in the table only so that another module can look it up. */
#pragma once

#include "ops/rules.h"

static inline tl_code tl_refuse_call(tl_call *call) {
  return tl_reject(call, "it cannot be called");
}

#define TL_UNCALLED_OP(text) .name = (text), .flags = TL_OP_OURS, .shape = tl_refuse_call
