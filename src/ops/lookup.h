/* Finds an op's attributes and arguments as graphs refer to them. The core itself has no need to.
 */
#pragma once

#include <string.h>

#include "ops/attrs.h"

static inline int tl_attr_count(const tl_op_def *def) {
  int count = 0;
  while (def->attrs && def->attrs[count].kind) count++;
  return count;
}

static inline int tl_attr_index(const tl_op_def *def, const char *name) {
  for (int i = tl_attr_count(def); i--;) {
    if (!strcmp(def->attrs[i].name, name)) return i;
  }
  for (int i = 0; i < TL_MAX_TYPES && def->types[i].name; i++) {
    if (!strcmp(def->types[i].name, name)) return TL_FIRST_TYPE_ATTR + i;
  }
  return def->list_attr && !strcmp(def->list_attr, name) ? TL_LIST_ATTR : TL_NO_ATTR;
}

/* The index in `args` of the one that covers place `*place` of `total`. `*place` becomes the place
 * within it. */
static inline int tl_arg_at(const tl_arg *args, int total, int *place) {
  for (int index = 0;; index++) {
    int count = args[index] & TL_LIST ? tl_list_length(args, total) : 1;
    if (*place < count) return index;
    *place -= count;
  }
}
