/* The table of ops: those that were linked with the core, and then those of each module. */
#include <string.h>

#include "ops/op.h"

static const tl_op_family *modules[TL_MOST_MODULES + 1] = {tl_linked_families};

void tl_add_op_families(const tl_op_family *families) {
  int count = 0;
  while (modules[count]) count++;
  if (count < TL_MOST_MODULES) modules[count] = families;
}

typedef struct found_op {
  const tl_op_def *def;
  const char *module;
} found_op;

/* By its name or, with no name, by its index. */
static found_op search(const char *name, size_t index) {
  for (const tl_op_family *const *module = modules; *module; module++) {
    for (const tl_op_family *family = *module; family->ops; family++) {
      for (const tl_op_def *def = family->ops; def->name; def++) {
        bool matches = name ? *def->name == *name && !strcmp(def->name, name) : !index--;
        if (matches) return (found_op){def, family->module};
      }
    }
  }
  return (found_op){0};
}

const tl_op_def *tl_op_find(const char *name) { return search(name, 0).def; }

const tl_op_def *tl_op_at(size_t index) { return search(NULL, index).def; }

const char *tl_op_module_at(size_t index) { return search(NULL, index).module; }
