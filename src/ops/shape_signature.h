/* The ranks and shared sizes of an op's arguments, written as text in its descriptor:
 *
 *   "[n,4] [n] [] * -> [K] [?,n]"
 *
 * There is a shape for each input, and after the arrow for each output. Either list may stop early,
 * and * passes over an argument. A size is one character: a digit, a letter for a size that is the
 * same wherever it stands, a capital for such a size that depends on data, or ? for any. */
#pragma once

#include "ops/op.h"

/* Adds what call->def->shape_signature says to the facts. */
tl_code tl_unify_signature(const tl_call *call);
