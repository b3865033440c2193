/* What the wasm module offers to its JS wrapper. An instance has one context.
 *
 * JS knows a handle by its slot: it forgets a slot as it releases it, so it cannot hold a stale
 * one, and no BigInt crosses. Lists of numbers cross as doubles in the argument buffer. A function
 * that can fail returns the negative of its tl_code. */
#pragma once

#include "api/context.h"

/* scripts/generate/interface.mjs writes the TypeScript side of each, with the comment above it. */
#define TL_EXPORT(name) __attribute__((export_name(name)))

/* Of the constants that travel inside a request: how many, how large with their dtype, rank and two
 * dimensions, and how many are kept for reuse. */
enum { TL_JS_MOST_CONSTANTS = 8, TL_JS_CONSTANT_CELLS = 36, TL_JS_RECENT_BITS = 6 };
/* A tagged handle is a slot above this many bits: TL_JS_TRACED, or else the dtype. */
enum { TL_JS_TAG_BITS = 6, TL_JS_TRACED = 32 };

/* A constant of an earlier request, and the cells that it was made from. */
typedef struct tl_js_constant {
  tl_handle handle;
  uint64_t cells[TL_JS_CONSTANT_CELLS];
} tl_js_constant;

typedef struct tl_instance {
  tl_context *context; /* eager */
  tl_op *op;           /* its context is the one that runs or records ops just now */
  double *arguments;
  size_t argument_capacity;
  tl_js_constant recent[1 << TL_JS_RECENT_BITS]; /* by hash */
} tl_instance;

extern tl_instance tl_js;

static inline tl_handle tl_js_handle(uint32_t slot) {
  return tl_handle_at(tl_js.context->handles, slot);
}

/* A new handle as JS takes it. With an error `code` in place of TL_OK, the negative of that. */
int32_t tl_js_tagged_handle(tl_code code, const tl_handle *handle);
/* Reads a count and that many integers, at most `capacity`, and moves `*cursor` past them. */
tl_code tl_js_read_integers(const double **cursor, int capacity, int *count, int64_t *values);
/* Reads a kind and a value, as js/tensor/attributes.ts writes them. A list stays in the argument
 * buffer. */
tl_attr tl_js_read_attr(const double **cursor);
/* Releases the recent constants, so that only what JS holds is counted. */
void tl_js_forget_constants(void);
/* Leaves the tagged handles of new handles at the start of the argument buffer, which must have
 * room. */
void tl_js_post_handles(const tl_handle *handles, int count);

/* The address in `*made` once `code` is known, in units of 8 bytes so that it is never negative;
 * or the negative of an error. JS hands such addresses back in bytes. */
#define TL_JS_ADDRESS(code, made) tl_js_address(code, (void *const *)(made))
int32_t tl_js_address(tl_code code, void *const *made);
