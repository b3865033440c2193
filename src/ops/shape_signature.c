#include "ops/shape_signature.h"

#include "ops/rules.h"

/* Where a letter first stands. */
typedef struct place {
  tl_fact *fact;
  int axis;
} place;

typedef struct letters {
  uint32_t seen; /* a bit for each that has a place */
  place firsts[32];
} letters;

static tl_code unify_size(const tl_call *call, tl_fact *fact, int axis, char size, letters *known) {
  if (size == '?') return TL_OK;
  if (size <= '9') return tl_set_dim(call, fact, axis, size - '0');
  int letter = size & 31;
  place *first = &known->firsts[letter];
  if (!(known->seen >> letter & 1)) {
    known->seen |= 1U << letter;
    *first = (place){fact, axis};
    return TL_OK;
  }
  if (size <= 'Z' && first->fact == fact && first->axis == axis) tl_set_fresh_dim(call, fact, axis);
  return tl_unify_dim(call, first->fact, first->axis, fact, axis);
}

static tl_code geometry(const tl_call *call, letters *known) {
  tl_fact **next = call->in;
  for (const char *at = call->def->shape_signature; *at; at++) {
    if (*at == '>') next = call->out;
    if (*at == '*') next++;
    if (*at != '[') continue;
    int length = 0;
    while (at[length] != ']') length++;
    tl_fact *fact = *next++;
    TL_TRY(tl_set_rank(call, fact, length / 2));
    for (int axis = 0; axis < fact->rank; axis++) {
      TL_TRY(unify_size(call, fact, axis, at[2 * axis + 1], known));
    }
  }
  return TL_OK;
}

/* The first geometry gathers what is known of each letter in its first place; the second spreads
 * it.
 */
tl_code tl_unify_signature(const tl_call *call) {
  letters known;
  known.seen = 0;
  TL_TRY(geometry(call, &known));
  return call->symbols ? geometry(call, &known) : TL_OK;
}
