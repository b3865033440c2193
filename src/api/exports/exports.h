/* What the wasm module offers to its JS wrapper. An instance has one context.
 *
 * JS knows a handle by its slot: it forgets a slot as it releases it, so it cannot hold a stale
 * one, and no BigInt crosses. Lists of numbers cross as doubles in the mailbox. A function that
 * can fail returns the negative of its tl_code. */
#pragma once

#include "api/context.h"

#define TL_EXPORT(name) __attribute__((export_name(name)))

typedef struct tl_instance {
  tl_context *context; /* eager */
  tl_op *op;           /* its context is the one that runs or records ops just now */
  double *mailbox;
  size_t mailbox_capacity;
} tl_instance;

extern tl_instance tl_js;

static inline tl_handle tl_js_handle(uint32_t slot) {
  return tl_handle_at(tl_js.context->handles, slot);
}

/* A new handle as JS takes it: slot << 6, plus 32 if it is traced, plus its dtype if it is not.
 * With an error `code` in place of TL_OK, the negative of that. */
int32_t tl_js_ticket(tl_code code, const tl_handle *handle);
/* Reads a count and that many integers, at most `capacity`, and moves `*cursor` past them. */
tl_code tl_js_read_integers(const double **cursor, int capacity, int *count, int64_t *values);
/* Reads a kind and a value, as js/core/attributes.ts writes them. A list is narrowed where it lies
 * in the mailbox, which JS writes afresh for a retry. */
tl_attr tl_js_read_attr(const double **cursor);
