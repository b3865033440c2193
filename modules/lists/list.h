/* What a variant tensor holds: a list of tensors, which serves TensorList* and TensorArray* alike.
 * An element is a row of a block. Blocks double in size, so a write is one copy and, on average, no
 * allocation. Errors are those of the `call` that is passed. */
#pragma once

#include "ops/op.h"

typedef struct tl_element {
  tl_tensor *block; /* holds a reference; NULL until the element is written */
  size_t row;
} tl_element;

typedef struct tl_list {
  tl_fact element; /* the dtype, and what the graph declares of the shape */
  size_t length;
  bool grows;           /* a write past the end makes it longer */
  tl_element *elements; /* up to the last that was written */
  size_t num_elements;
  size_t capacity;
  tl_element spare; /* the next row to be written */
} tl_list;

/* What an `element_shape` input and the call's first type say of an element. */
tl_code tl_list_declared(const tl_call *call, int input, tl_fact *element);
/* Gives output 0 the shape of an element, whose rank is known, after one more axis if `stacked`. */
tl_code tl_list_shape_output(const tl_call *call, const tl_fact *element, bool stacked);

/* Stores an empty list in the variant scalar `holder`, without retaining it. */
tl_code tl_list_create(tl_env *env, tl_tensor *holder, const tl_fact *element, tl_list **list);
/* Fails unless `holder` has a list whose dtype is the call's first type, if it has one. */
tl_code tl_list_open(const tl_call *call, const tl_tensor *holder, tl_list **list);
/* `*owned` gets a reference to a holder whose list nothing else sees: `holder` itself if it can. */
tl_code tl_list_unshare(tl_env *env, tl_tensor *holder, tl_tensor **owned, tl_list **list);

/* Sets element `index` to a copy of `item`. */
tl_code tl_list_write(const tl_call *call, tl_list *list, int32_t index, const tl_tensor *item);
/* Sets element `index` to a row of `block`, which it retains. */
tl_code tl_list_share(const tl_call *call, tl_list *list, int32_t index, tl_tensor *block,
                      size_t row);
/* Fills call->out[0] with `count` elements: those at `indices`, or the first ones if that is NULL.
 * They get a leading axis if `stacked`. What was never written reads as zeros. `shape` is what the
 * reader declares of an element. */
tl_code tl_list_read(tl_call *call, const tl_list *list, tl_fact *shape, size_t count,
                     const int32_t *indices, bool stacked);
