/* Running ops one after another through the op builder, whether the context is eager or a trace.
 *
 * The first failure sticks: later calls do nothing and give placeholders, so a caller looks at
 * `code` once, at the end. The emitter owns every handle that it gives out. */
#pragma once

#include "api/context.h"

typedef struct tl_emitter {
  tl_context *context;
  tl_op *op;
  tl_code code;
  tl_handle *owned;
  size_t num_owned;
  size_t capacity;
  tl_arena arena;
} tl_emitter;

/* A tensor or, with no handle, a plain number that takes its dtype from where it is used. */
typedef struct tl_term {
  tl_handle handle;
  double number;
} tl_term;

static inline tl_term tl_number(double number) { return (tl_term){0, number}; }

void tl_emitter_init(tl_emitter *emitter, tl_context *context);
/* Ends all that it has given out. */
void tl_emitter_clear(tl_emitter *emitter);
/* Gives its `code`. */
tl_code tl_emitter_free(tl_emitter *emitter);

/* Keeps the first failure. True while there has been none. */
bool tl_emit_check(tl_emitter *emitter, tl_code code);
/* Fails, unless it has failed before. */
TL_PRINTF(2) tl_term tl_emit_refuse(tl_emitter *emitter, const char *format, ...);
/* Zeroed room for `count` items, until the emitter is cleared. NULL after any failure. */
void *tl_emit_alloc(tl_emitter *emitter, size_t count, size_t item_size);
/* Takes over the handle that a call has just made, unless that gave an error. */
tl_term tl_emit_own(tl_emitter *emitter, tl_code code, const tl_handle *handle);

/* What is known of a term. A number, and anything after a failure, is a float64 scalar. */
const tl_fact *tl_term_fact(tl_emitter *emitter, tl_term term);
/* Fails if it is not known. */
int tl_term_rank(tl_emitter *emitter, tl_term term);
/* Element `index` of integers or bools. Fails if it is not known. */
int64_t tl_term_item(tl_emitter *emitter, tl_term term, size_t index);

/* A term on a tensor, which it retains. */
tl_term tl_emit_tensor(tl_emitter *emitter, tl_tensor *tensor);
/* An int32 vector, or an int64 one where that is needed. */
tl_term tl_emit_integers(tl_emitter *emitter, int count, const int64_t *items);
/* The term as a tensor of that dtype. */
tl_term tl_emit_as(tl_emitter *emitter, tl_term term, tl_dtype dtype);

/* An attribute by name. A list of them ends with {0}. */
typedef struct tl_setting {
  const char *name;
  tl_attr value;
} tl_setting;

/* Fails, and gives NULL, if the context has no such op. */
const tl_op_def *tl_emit_find(tl_emitter *emitter, tl_bytes name);
/* Runs an op, with the attributes that it has in common with `like` and then `settings`; either may
 * be NULL. Inputs that share a dtype attribute are cast to the widest of them. Gives the outputs,
 * or NULL. */
tl_term *tl_emit_all(tl_emitter *emitter, const tl_op_def *def, int count, const tl_term *inputs,
                     const tl_operation *like, const tl_setting *settings);
/* The same by name, with settings alone. */
tl_term *tl_emit_named(tl_emitter *emitter, const char *name, int count, const tl_term *inputs,
                       const tl_setting *settings);

static inline tl_term tl_first(const tl_term *outputs) { return outputs ? *outputs : tl_number(0); }

#define TL_TERMS(...)                                                                              \
  (int)(sizeof((tl_term[]){__VA_ARGS__}) / sizeof(tl_term)), ((tl_term[]){__VA_ARGS__})
/* Output 0 of an op with its default attributes. */
#define TL_EMIT(emitter, name, ...)                                                                \
  tl_first(tl_emit_named(emitter, name, TL_TERMS(__VA_ARGS__), NULL))
#define TL_INTEGER_SETTING(name, number)                                                           \
  {                                                                                                \
    name, { TL_ATTR_INT, .integer = (number) }                                                     \
  }

/* Picks a place in a cache of this many names. */
enum { TL_CACHED_NAMES = 256 };
size_t tl_place_of_name(tl_bytes name);
tl_bytes tl_bytes_of(const char *text);
