/* Turns the steps of a scan's body into code on single elements. What has no instructions becomes a
 * call of its kernel, through memory.
 *
 * Translating is only ever an attempt. Whatever goes wrong, running out of memory too, sets
 * `failed`, and the scan is then interpreted. */
#pragma once

#include "codegen/vectors.h"
#include "graphs/plan/program.h"

/* Larger values are left to their kernels, which use all their lanes. */
enum { TL_MOST_SCALARS = 64 };

/* Where a value of the body is while a step of the scan runs. */
typedef struct tl_held {
  const tl_value *value;
  size_t size;
  tl_address address; /* all zeros unless it is in memory */
  bool is_invariant;  /* the same for every row, so it is loaded before the loop */
  tl_local *elements; /* each TL_NO_LOCAL until it is loaded; NULL for a value of many */
} tl_held;

typedef struct tl_translation {
  tl_program *program; /* whose arena gets what the code refers to */
  tl_vector_code code;
  tl_held *values;
  int num_values;
  int num_calls; /* of kernels */
  size_t kept_bytes;
  bool failed;
} tl_translation;

/* Zeroed memory that lasts as long as the code, or NULL. */
void *tl_keep_for_code(tl_translation *it, uint64_t bytes);
/* Starts to hold a value, which is nowhere yet. `values` has room for it. */
tl_held *tl_hold(tl_translation *it, const tl_value *value);
/* A value that is held, or a constant. */
tl_held *tl_held_of(tl_translation *it, const tl_value *value);
tl_local tl_element_of(tl_translation *it, tl_held *held, size_t index);
void tl_store_held(tl_translation *it, tl_held *held, tl_address to);

/* The code leaves the block around the loop if a kernel fails. */
void tl_translate_step(tl_translation *it, const tl_step *step);

/* Adds a call of the step's kernel or, if it has one operand, of just this `loop`. */
void tl_translate_call(tl_translation *it, const tl_step *step, tl_loop *loop);
