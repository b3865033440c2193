/* The abstract context, and the op builder's side of it. A tracing context shares the environment
 * and the handles of the eager context that it was made from. */
#pragma once

#include "api/handles.h"
#include "ops/op.h"
#include "tensor/block.h"

struct tl_op {
  tl_context *context;
  tl_operation operation; /* `def` is NULL before the first reset */
  tl_attr attrs[TL_MAX_ATTRS];
  const char *name;     /* NULL for none */
  int64_t listed;       /* the length that the list attribute was set to, or -1 */
  tl_tensor *held_attr; /* the tensor attribute, retained */
  tl_arena arena;
  tl_handle *inputs;
  size_t input_capacity;
  int num_inputs;
};

struct tl_context {
  tl_env *env;
  tl_handles *handles;
  /* Runs or records a checked op. Its outputs' handles are already reserved. */
  tl_code (*execute)(tl_op *op, tl_handle *outputs, int num_outputs);
  void (*destroy)(tl_context *context);
};

/* The eager context's `execute`. */
tl_code tl_execute_now(tl_op *op, tl_handle *outputs, int num_outputs);

enum {
  TL_A_TENSOR = 1 << TL_SLOT_TENSOR,
  TL_A_BUFFER = 1 << TL_SLOT_BUFFER,
  TL_A_TRACED = 1 << TL_SLOT_TRACED,
};

/* The tensor behind a handle of one of `kinds`, borrowed. */
tl_code tl_context_tensor(tl_context *context, tl_handle handle, unsigned kinds,
                          tl_tensor **tensor);
/* Gives reserved handles to owned tensors. */
void tl_context_adopt_all(tl_context *context, int count, tl_tensor *const *tensors,
                          tl_handle *handles);
/* Gives a handle to an owned tensor, or releases it on failure. For a NULL tensor, from a
 * constructor that failed, it returns that failure. */
tl_code tl_context_adopt(tl_context *context, tl_slot_kind kind, tl_tensor *tensor,
                         tl_handle *handle);

/* As tl_tensor_new_strided, from the elements of a tensor. */
tl_code tl_gather_strided(tl_context *context, const tl_tensor *flat, int rank, const int64_t *dims,
                          const int64_t *strides, int64_t offset, tl_handle *tensor);
/* Writes `count` elements to a tensor that a handle holds or, with `repeat`, one throughout. */
tl_code tl_write_held_block(tl_context *context, tl_tensor *tensor, tl_block block,
                            const void *elements, size_t count, bool repeat);

/* The builder's steps without their look-ups by name; see ops/attrs.h for the index. */
void tl_op_start(tl_op *op, const tl_op_def *def);
tl_code tl_op_check_started(const tl_op *op);
/* Adds the op's type and name to the message of a failure. */
tl_code tl_within_op(const tl_op *op, tl_code code);
tl_code tl_op_set_attr_at(tl_op *op, int index, tl_attr value);
/* Checks the op and counts its outputs. */
tl_code tl_op_check(tl_op *op, int *num_outputs);
/* Runs or records an op that was just checked. */
tl_code tl_op_finish(tl_op *op, tl_handle *outputs, int num_outputs);
