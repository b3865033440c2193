#include "ops/layout.h"

#include "ops/rules.h"

/* Where a letter first stands. */
typedef struct place {
  tl_fact *fact;
  int axis;
} place;

static tl_code unify_size(const tl_call *call, tl_fact *fact, int axis, char size, place *firsts) {
  if (size == '?') return TL_OK;
  if (size <= '9') return tl_set_dim(call, fact, axis, size - '0');
  place *first = &firsts[size & 31];
  if (!first->fact) {
    *first = (place){fact, axis};
    return TL_OK;
  }
  if (size <= 'Z' && first->fact == fact && first->axis == axis) tl_set_fresh_dim(call, fact, axis);
  return tl_unify_dim(call, first->fact, first->axis, fact, axis);
}

static tl_code sweep(const tl_call *call, place *firsts) {
  tl_fact **next = call->in;
  for (const char *at = call->def->layout; *at; at++) {
    if (*at == '>') next = call->out;
    if (*at == '*') next++;
    if (*at != '[') continue;
    int length = 0;
    while (at[length] != ']') length++;
    tl_fact *fact = *next++;
    TL_TRY(tl_set_rank(call, fact, length / 2));
    for (int axis = 0; axis < fact->rank; axis++) {
      TL_TRY(unify_size(call, fact, axis, at[2 * axis + 1], firsts));
    }
  }
  return TL_OK;
}

/* The first sweep gathers what is known of each letter in its first place; the second spreads it.
 */
tl_code tl_unify_layout(const tl_call *call) {
  place firsts[32] = {0};
  TL_TRY(sweep(call, firsts));
  return call->symbols ? sweep(call, firsts) : TL_OK;
}
