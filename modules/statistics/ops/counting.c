/* Ops that find the distinct values of a tensor. */
#include <string.h>

#include "hashing/fingerprint.h"
#include "kernels/gather.h"
#include "ops/eval.h"
#include "statistics/kernels/distinct.h"
#include "statistics/kernels/scatter.h"
#include "tensor/box.h"

static bool same_string(const void *elements, size_t a, size_t b) {
  tl_box *const *boxes = elements;
  return tl_same_strings(boxes[a], boxes[b]);
}

static const uint64_t *hash_strings(tl_call *call, const tl_tensor *strings) {
  uint64_t *hashes = tl_room(call, strings->size, sizeof *hashes);
  for (size_t i = 0; hashes && i < strings->size; i++) {
    tl_bytes text = tl_box_bytes(((tl_box **)strings->data)[i]);
    hashes[i] = tl_fingerprint(text.data, text.size);
  }
  return hashes;
}

static tl_code unique_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_dtype index_type = call->types[1];
  tl_distinct job = {.count = input->size,
                     .floats = tl_dtype_in(input->dtype, TL_FLOATS),
                     .equal_nan = call->attrs[0].integer,
                     .elements = input->data};
  if (input->dtype == TL_STRING) job.same = same_string;
  job.keys = job.same ? hash_strings(call, input)
                      : tl_elements_as(call, input, tl_long_dtype(input->dtype));
  job.numbers = tl_scratch(call->env, 4 * (2 * (uint64_t)job.count + tl_distinct_slots(job.count)));
  TL_TRY_ALLOC(job.keys && job.numbers);
  job.firsts = job.numbers + job.count;
  job.table = job.firsts + job.count;
  size_t distinct = tl_number_distinct(&job);
  tl_dim size = (tl_dim)distinct;
  tl_unstage(call->out[1], job.numbers, TL_UINT32);
  if (call->num_outputs > 2) {
    uint32_t *counts = memset(job.table, 0, distinct * sizeof *counts);
    TL_TRY(tl_create_output(call, 2, index_type, 1, &size));
    tl_count_ids(counts, distinct, (const int32_t *)job.numbers, job.count);
    tl_unstage(call->out[2], counts, TL_UINT32);
  }
  TL_TRY(tl_create_output(call, 0, input->dtype, 1, &size));
  tl_gather_job firsts = {call->out[0]->data,     input->data, job.firsts,
                          tl_width(input->dtype), .rows = 1,   .length = job.count,
                          .count = distinct};
  if (distinct) tl_gather_cells(call->env->threads, firsts);
  return TL_OK;
}

#define UNIQUE(op_name, sizes, names, ...)                                                         \
  {.name = (op_name),                                                                              \
   .inputs = {"x", {TL_T}},                                                                        \
   .outputs = {(names), {TL_T, __VA_ARGS__}},                                                      \
   .attrs = TL_ATTRS({"_equal_nan", TL_ATTR_BOOL, .optional = true}),                              \
   .types = {{"T", TL_VALUES & ~TL_COMPLEXES}, TL_INDEX_TYPE("out_idx")},                          \
   .flags = TL_OP_SIZED_BY_DATA,                                                                   \
   .shape_signature = (sizes),                                                                     \
   .shape = tl_shape_by_signature,                                                                 \
   .eval = unique_eval}

const tl_op_def tl_counting_ops[] = {
    UNIQUE("Unique", "[n] -> [K] [n]", "y|idx", TL_U),
    UNIQUE("UniqueWithCounts", "[n] -> [K] [n] [K]", "y|idx|count", TL_U, TL_U),
    {0},
};
