/* Ops that find the distinct values of a tensor, or count its values into bins. */
#include <string.h>

#include "hashing/fingerprint.h"
#include "kernels/cast.h"
#include "kernels/gather.h"
#include "ops/eval.h"
#include "statistics/kernels/distinct.h"
#include "statistics/kernels/scatter.h"
#include "statistics/kernels/search.h"
#include "statistics/rising.h"
#include "tensor/box.h"

/* How many values are made float64 at a time, to be counted. */
enum { BLOCK = 1024 };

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

static tl_code fixed_width_shape(tl_call *call) {
  TL_TRY(tl_require_count(call, 2, "'nbins'", 1));
  return tl_set_dim(call, call->out[0], 0, tl_item(call->in[2], 0));
}

static tl_code histogram_shape(tl_call *call) {
  TL_TRY(tl_require_size(call, call->in[1], 0, 2));
  return tl_set_dim(call, call->out[0], 0, tl_dim_sub(call->in[1]->dims[0], 1));
}

/* Input 1 is the edges of the bins, or for equal bins the outer two. */
static tl_code histogram_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  bool equal = call->def->variant;
  size_t bins = output->size;
  const double *edges = tl_elements_as(call, call->in[1], TL_FLOAT64);
  double *block = tl_scratch(call->env, BLOCK * (sizeof *block + sizeof(int32_t)));
  uint32_t *counts = tl_zeroed_room(call, bins, sizeof *counts);
  TL_TRY_ALLOC(edges && block && counts);
  int32_t *ids = (int32_t *)(block + BLOCK);
  TL_TRY(tl_check_rising(call, "edges", edges, call->in[1]->size));
  if (equal && edges[0] == edges[1])
    return tl_reject(call, "the range is empty: both ends are %g", edges[0]);
  for (size_t at = 0; at < input->size; at += BLOCK) {
    size_t count = TL_MIN(input->size - at, (size_t)BLOCK);
    tl_cast(block, TL_FLOAT64, (char *)input->data + at * tl_width(input->dtype), input->dtype,
            count);
    if (!equal) {
      tl_bins_between_edges(ids, edges, bins, block, count);
    } else if (!tl_bins_in_steps(ids, edges[0], (edges[1] - edges[0]) / (double)bins, bins, block,
                                 count)) {
      return tl_reject(call, "the values hold a NaN");
    }
    tl_count_ids(counts, bins, ids, count);
  }
  tl_unstage(output, counts, TL_UINT32);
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
    {
        .name = "HistogramFixedWidth",
        .inputs = {"values|value_range|nbins", {TL_T, TL_T, TL_INT32}},
        .outputs = {"out", {TL_U}},
        .types = {{"T", TL_REALS}, TL_INDEX_TYPE("dtype")},
        .variant = true,
        .shape_signature = "* [2] [] -> [?]",
        .shape = fixed_width_shape,
        .eval = histogram_eval,
    },
    {
        .name = "Histogram",
        .inputs = {"values|edges", {TL_T, TL_FLOAT64}},
        .outputs = {"out", {TL_INT32}},
        .types = {{"T", TL_REALS | TL_SET(TL_BOOL)}},
        .flags = TL_OP_OURS,
        .shape_signature = "* [?] -> [?]",
        .shape = histogram_shape,
        .eval = histogram_eval,
    },
    {0},
};
