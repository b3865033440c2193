#include <string.h>

#include "ops/op.h"

/* The build writes op_families.h: one TL_FAMILY(name) for each file in families/. */
#define TL_FAMILY(name) extern const tl_op_def tl_##name##_ops[];
#include "op_families.h"
#undef TL_FAMILY

static const tl_op_def *const families[] = {
#define TL_FAMILY(name) tl_##name##_ops,
#include "op_families.h"
};

/* The op of that name or, with no name, the one at `index`. */
static const tl_op_def *search(const char *name, size_t index) {
  for (size_t family = 0; family < TL_COUNT_OF(families); family++) {
    for (const tl_op_def *def = families[family]; *def->name; def++) {
      if (name ? *def->name == *name && !strcmp(def->name, name) : !index--) return def;
    }
  }
  return NULL;
}

const tl_op_def *tl_op_find(const char *name) { return search(name, 0); }

const tl_op_def *tl_op_at(size_t index) { return search(NULL, index); }
