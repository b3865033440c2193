/* What the wasm module offers to its JS wrapper. An instance has one context.
 *
 * JS knows a handle by its slot: it forgets a slot as it releases it, so it cannot hold a stale
 * one, and no BigInt crosses. Lists of numbers cross as doubles in the mailbox. A function that
 * can fail returns the negative of its tl_code. */
#pragma once

#include "api/context.h"
#include "graph/archive.h"

#define TL_EXPORT(name) __attribute__((export_name(name)))

/* The limits of js/core/dispatch.ts: constants in a request, and cells in a constant. */
enum { TL_JS_MOST_CONSTANTS = 8, TL_JS_CONSTANT_CELLS = 36, TL_JS_RECENT_BITS = 6 };

/* A constant of an earlier request, and the cells that it was made from. */
typedef struct tl_js_constant {
  tl_handle handle;
  uint64_t cells[TL_JS_CONSTANT_CELLS];
} tl_js_constant;

typedef struct tl_instance {
  tl_context *context; /* eager */
  tl_op *op;           /* its context is the one that runs or records ops just now */
  double *mailbox;
  size_t mailbox_capacity;
  tl_js_constant recent[1 << TL_JS_RECENT_BITS]; /* by hash */
} tl_instance;

extern tl_instance tl_js;

/* Copies between linear memory and the file or the archive that JS has open. Only a file has an
 * `offset`. */
__attribute__((import_module("env"), import_name("transfer"))) void
tl_js_transfer(void *bytes, size_t count, size_t offset);
/* The archive that JS has open. */
tl_archive tl_js_archive(void);

static inline tl_handle tl_js_handle(uint32_t slot) {
  return tl_handle_at(tl_js.context->handles, slot);
}

/* A new handle as JS takes it: slot << 6, plus 32 if it is traced, plus its dtype if it is not.
 * With an error `code` in place of TL_OK, the negative of that. */
int32_t tl_js_ticket(tl_code code, const tl_handle *handle);
/* Reads a count and that many integers, at most `capacity`, and moves `*cursor` past them. */
tl_code tl_js_read_integers(const double **cursor, int capacity, int *count, int64_t *values);
/* Reads a kind and a value, as js/core/attributes.ts writes them. A list stays in the mailbox. */
tl_attr tl_js_read_attr(const double **cursor);
/* Releases the recent constants, so that only what JS holds is counted. */
void tl_js_forget_constants(void);
/* Leaves the tickets of new handles at the start of the mailbox, which must have room. */
void tl_js_post_tickets(const tl_handle *handles, int count);
/* Reads a node and an output for each edge, and gives what follows them. */
const double *tl_js_read_edges(const tl_graph *graph, const double *cursor, int count,
                               tl_edge *edges);
/* Gives the dtype, and leaves the shape as text in place of the latest message. */
tl_dtype tl_js_post_fact(const tl_fact *fact);

/* The address in `*made` once `code` is known, in units of 8 bytes so that it is never negative;
 * or the negative of an error. JS hands such addresses back in bytes. */
#define TL_JS_ADDRESS(code, made) tl_js_address(code, (void *const *)(made))
int32_t tl_js_address(tl_code code, void *const *made);
