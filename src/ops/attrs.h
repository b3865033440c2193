/* Setting and reading an operation's attributes. */
#pragma once

#include "ops/op.h"

/* An attribute's index is its place in def->attrs, or one of these. */
enum {
  TL_NO_ATTR = -1,
  TL_FIRST_TYPE_ATTR = TL_MAX_ATTRS, /* plus its place in def->types */
  TL_LIST_ATTR = TL_FIRST_TYPE_ATTR + TL_MAX_TYPES,
};

/* Word `index` of "A|B|C"; empty past the last. */
tl_bytes tl_word_at(const char *words, int index);
/* -1 when the word is not among them. */
int tl_word_index(const char *words, tl_bytes word);

/* The size of the text or the list that a value points at. */
size_t tl_attr_bytes(const tl_attr *value);

/* Sets every default. `attrs` has room for all of them. */
void tl_operation_init(tl_operation *operation, const tl_op_def *def, tl_attr *attrs);
/* Checks the value and copies its list or text into `arena`. A tensor is only borrowed. The index
 * is below TL_LIST_ATTR. An int will do for a float, and an empty list is of every list kind. */
tl_code tl_operation_set(tl_env *env, tl_arena *arena, tl_operation *operation, int index,
                         tl_attr value);
/* Checks that no required attribute is missing and that the op takes that many inputs. */
tl_code tl_operation_check(tl_env *env, const tl_operation *operation, int num_inputs,
                           int *num_outputs);

/* How many of `total` arguments the list among `args` takes; with no list, how many are spare. */
int tl_list_length(const tl_arg *args, int total);
