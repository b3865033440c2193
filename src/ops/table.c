#include <string.h>

#include "ops/op.h"

/* The build writes op_families.h: one TL_FAMILY(name) for each file in families/. */
#define TL_FAMILY(name) extern const tl_op_def tl_##name##_ops[];
#include "op_families.h"
#undef TL_FAMILY

const tl_op_def *const tl_op_families[] = {
#define TL_FAMILY(name) tl_##name##_ops,
#include "op_families.h"
    NULL,
};

const tl_op_def *tl_op_search(const tl_op_def *const *tables, const char *name, size_t *index) {
  for (; *tables; tables++) {
    for (const tl_op_def *def = *tables; *def->name; def++) {
      if (name ? *def->name == *name && !strcmp(def->name, name) : !(*index)--) return def;
    }
  }
  return NULL;
}

const tl_op_def *tl_op_find(const char *name) {
  return tl_op_search(tl_op_families, name, &(size_t){0});
}
