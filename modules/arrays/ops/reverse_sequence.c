/* ReverseSequence: reverses the start of each sequence of a batch, and leaves its padding. */
#include <string.h>

#include "ops/axes.h"
#include "ops/eval.h"

enum { SEQUENCE_AXIS, BATCH_AXIS };

static tl_code reverse_shape(tl_call *call) {
  tl_fact *input = call->in[0];
  int64_t along = call->attrs[SEQUENCE_AXIS].integer;
  int64_t batch = call->attrs[BATCH_AXIS].integer;
  if (along == batch || TL_MIN(along, batch) < 0 || TL_MAX(along, batch) >= TL_MAX_RANK) {
    return tl_reject(call, "'seq_dim' and 'batch_dim' must be two axes");
  }
  TL_TRY(tl_require_rank(call, input, (int)TL_MAX(along, batch) + 1));
  if (tl_has_rank(input)) TL_TRY(tl_unify_dim(call, input, (int)batch, call->in[1], 0));
  return tl_shape_like_input(call);
}

static tl_code reverse_eval(tl_call *call) {
  const tl_tensor *input = call->in[0];
  int along = (int)call->attrs[SEQUENCE_AXIS].integer;
  int batch = (int)call->attrs[BATCH_AXIS].integer;
  const int64_t *lengths = tl_elements_as(call, call->in[1], TL_INT64);
  TL_TRY_ALLOC(lengths);
  for (size_t i = 0; i < call->in[1]->size; i++) {
    if (lengths[i] >= 0 && lengths[i] <= input->dims[along]) continue;
    return tl_reject(call, "length %" PRId64 " is not in [0, %" PRId64 "]", lengths[i],
                     input->dims[along]);
  }
  /* A cell is what follows both axes, and moves as one. */
  int inner = TL_MAX(along, batch) + 1;
  size_t cell = tl_extent(input, inner, input->rank) * tl_width(input->dtype);
  size_t step = tl_extent(input, along + 1, inner);
  size_t batch_step = tl_extent(input, batch + 1, inner);
  size_t count = input->size ? tl_extent(input, 0, inner) : 0;
  for (size_t i = 0; i < count; i++) {
    size_t time = i / step % (size_t)input->dims[along];
    size_t length = (size_t)lengths[i / batch_step % (size_t)input->dims[batch]];
    size_t source = time < length ? i - time * step + (length - 1 - time) * step : i;
    memcpy((char *)call->out[0]->data + i * cell, (const char *)input->data + source * cell, cell);
  }
  return TL_OK;
}

const tl_op_def tl_reverse_sequence_ops[] = {
    {
        .name = "ReverseSequence",
        .inputs = {"input|seq_lengths", {TL_T, TL_U}},
        .outputs = {"output", {TL_T}},
        .types = {{"T", TL_VALUES}, {"Tlen", TL_INDICES, TL_INT64}},
        .attrs = TL_ATTRS({"seq_dim", TL_ATTR_INT}, {"batch_dim", TL_ATTR_INT, .optional = true}),
        .flags = TL_OP_RUNS_EMPTY,
        .shape_signature = "* [?]",
        .shape = reverse_shape,
        .eval = reverse_eval,
    },
    {0},
};
