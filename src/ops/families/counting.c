/* Ops that find the distinct values of a tensor, or count its values into bins. */
#include <string.h>

#include "kernels/cast.h"
#include "kernels/statistics/distinct.h"
#include "kernels/statistics/scatter.h"
#include "kernels/statistics/search.h"
#include "ops/along.h"
#include "ops/moving.h"
#include "tensor/box.h"

/* How many values are made float64 at a time, to be counted. */
enum { BLOCK = 1024 };

/* With no axis, which only the later version can name, the input is a vector. */
static tl_code read_unique_axis(tl_call *call, int *axis) {
  *axis = 0;
  if (call->num_inputs == 1 || !tl_fact_size(call->symbols, call->in[1])) {
    return tl_set_rank(call, call->in[0], 1);
  }
  TL_TRY(tl_set_rank(call, call->in[1], 1));
  return tl_read_axis(call, 1, call->in[0]->rank, axis);
}

static tl_code unique_shape(tl_call *call) {
  int axis;
  TL_TRY(read_unique_axis(call, &axis));
  TL_TRY(tl_unify_except(call, call->in[0], call->out[0], axis, TL_UNKNOWN));
  for (int i = 1; i < call->num_outputs; i++) TL_TRY(tl_set_rank(call, call->out[i], 1));
  if (axis < 0) return TL_OK;
  TL_TRY(tl_unify_dim(call, call->in[0], axis, call->out[1], 0));
  TL_TRY(tl_set_fresh_dim(call, call->out[0], axis));
  return call->num_outputs > 2 ? tl_unify_dim(call, call->out[0], axis, call->out[2], 0) : TL_OK;
}

/* The slices along an axis. Their elements are strings, or else made 64 bits wide. */
typedef struct slices {
  tl_around shape;
  size_t size; /* of one slice */
  tl_dtype dtype;
  const void *elements;
} slices;

/* Element k of a slice, as bytes that are equal when the values are. */
static tl_bytes element_of(const slices *all, size_t slice, size_t k) {
  size_t inner = all->shape.inner, at = (k / inner * all->shape.length + slice) * inner + k % inner;
  if (all->dtype == TL_STRING) return tl_box_bytes(((tl_box *const *)all->elements)[at]);
  const double *number = (const double *)all->elements + at;
  return (tl_bytes){(const char *)number, all->dtype == TL_FLOAT64 && !*number ? 0 : 8};
}

static bool same_slice(const void *elements, size_t a, size_t b) {
  const slices *all = elements;
  for (size_t k = 0; k < all->size; k++) {
    tl_bytes first = element_of(all, a, k), second = element_of(all, b, k);
    if (first.size != second.size || memcmp(first.data, second.data, first.size)) return false;
  }
  return true;
}

/* FNV-1a, with a step between elements. */
static const uint64_t *hash_slices(tl_call *call, const slices *all) {
  const uint64_t prime = 0x100000001b3;
  uint64_t *hashes = tl_scratch(call->env, (uint64_t)all->shape.length * sizeof *hashes);
  for (size_t slice = 0; hashes && slice < all->shape.length; slice++) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t k = 0; k < all->size; k++, hash *= prime) {
      tl_bytes bytes = element_of(all, slice, k);
      for (size_t i = 0; i < bytes.size; i++) hash = (hash ^ (uint8_t)bytes.data[i]) * prime;
    }
    hashes[slice] = hash;
  }
  return hashes;
}

static tl_code number_slices(tl_call *call, tl_around shape, tl_distinct *job, size_t *distinct) {
  tl_dtype dtype = call->types[0];
  if (dtype != TL_STRING) dtype = tl_dtype_in(dtype, TL_FLOATS) ? TL_FLOAT64 : TL_INT64;
  slices all = {shape, shape.outer * shape.inner, dtype, tl_elements_as(call, call->in[0], dtype)};
  TL_TRY_ALLOC(all.elements);
  *job = (tl_distinct){all.elements, shape.length, .floats = dtype == TL_FLOAT64};
  if (dtype == TL_STRING || all.size != 1) {
    *job =
        (tl_distinct){hash_slices(call, &all), shape.length, .same = same_slice, .elements = &all};
  }
  job->numbers =
      tl_scratch(call->env, 4 * (2 * (uint64_t)job->count + tl_distinct_slots(job->count)));
  TL_TRY_ALLOC(job->keys && job->numbers);
  job->firsts = job->numbers + job->count;
  job->table = job->firsts + job->count;
  *distinct = tl_number_distinct(job);
  return TL_OK;
}

static tl_code unique_eval(tl_call *call) {
  tl_tensor shape = *call->in[0];
  tl_dtype index_type = call->types[1];
  tl_distinct job;
  size_t distinct;
  int axis;
  TL_TRY(read_unique_axis(call, &axis));
  tl_around around = tl_around_axis(&shape, axis);
  TL_TRY(number_slices(call, around, &job, &distinct));
  shape.dims[axis] = (tl_dim)distinct;
  tl_cast(call->out[1]->data, index_type, job.numbers, TL_UINT32, job.count);
  if (call->num_outputs > 2) {
    uint32_t *counts = memset(job.table, 0, distinct * sizeof *counts);
    TL_TRY(tl_create_output(call, 2, index_type, 1, &shape.dims[axis]));
    tl_count_ids(counts, distinct, (const int32_t *)job.numbers, job.count);
    tl_cast(call->out[2]->data, index_type, counts, TL_UINT32, distinct);
  }
  TL_TRY(tl_create_output(call, 0, shape.dtype, shape.rank, shape.dims));
  size_t run = around.inner * tl_width(shape.dtype);
  char *out = call->out[0]->data;
  for (const char *slab = shape.data, *end = slab + tl_tensor_bytes(&shape); slab != end;
       slab += around.length * run) {
    for (size_t i = 0; i < distinct; i++, out += run) memcpy(out, slab + job.firsts[i] * run, run);
  }
  return TL_OK;
}

static tl_code fixed_width_shape(tl_call *call) {
  tl_dim bins;
  TL_TRY(tl_set_shape(call, call->in[1], 1, &(tl_dim){2}));
  TL_TRY(tl_read_count(call, 2, 1, &bins));
  return tl_set_shape(call, call->out[0], 1, &bins);
}

static tl_code histogram_shape(tl_call *call) {
  tl_fact *edges = call->in[1];
  TL_TRY(tl_set_rank(call, edges, 1));
  if (edges->dims[0] < 2) return tl_reject(call, "edges %S make no bin", edges);
  return tl_set_shape(call, call->out[0], 1,
                      &(tl_dim){tl_dim_sub(call->symbols, edges->dims[0], 1)});
}

/* Input 1 is the edges of the bins, or for equal bins the outer two. */
static tl_code histogram_eval(tl_call *call) {
  tl_tensor *input = call->in[0];
  tl_tensor *output = call->out[0];
  bool equal = call->def->variant;
  size_t bins = output->size, given = call->in[1]->size;
  const double *edges = tl_elements_as(call, call->in[1], TL_FLOAT64);
  double *block = tl_scratch(call->env, BLOCK * sizeof *block);
  uint32_t *counts = tl_zeroed_counts(call, bins);
  TL_TRY_ALLOC(edges && block && counts);
  size_t bad = tl_first_disorder(edges, given);
  if (bad < given || (equal && edges[0] == edges[1])) {
    bad = TL_MIN(bad, given - 1);
    return tl_reject(call, "edges must rise, but edge %z is %g", bad, edges[bad]);
  }
  for (size_t at = 0; at < input->size; at += BLOCK) {
    size_t count = TL_MIN(input->size - at, (size_t)BLOCK);
    tl_cast(block, TL_FLOAT64, (char *)input->data + at * tl_width(input->dtype), input->dtype,
            count);
    if (!equal) {
      tl_count_between_edges(counts, edges, bins, block, count);
    } else if (!tl_count_in_steps(counts, edges[0], (edges[1] - edges[0]) / (double)bins, bins,
                                  block, count)) {
      return tl_reject(call, "the values hold a NaN");
    }
  }
  tl_cast(output->data, output->dtype, counts, TL_UINT32, bins);
  return TL_OK;
}

#define UNIQUE(op_name)                                                                            \
  .name = (op_name), .flags = TL_OP_SIZED_BY_DATA | TL_OP_RUNS_EMPTY, .shape = unique_shape,       \
  .eval = unique_eval
#define UNIQUE_TYPES                                                                               \
  {"T", TL_VALUES & ~TL_COMPLEXES}, { "out_idx", TL_INDICES, TL_INT32 }
#define WITH_COUNTS .outputs = TL_ARGS({"y", TL_T}, {"idx", TL_U}, {"count", TL_U})

const tl_op_def tl_counting_ops[] = {
    {
        UNIQUE("Unique"),
        .inputs = TL_ARGS({"x", TL_T}),
        .outputs = TL_ARGS({"y", TL_T}, {"idx", TL_U}),
        .types = {UNIQUE_TYPES},
    },
    {
        UNIQUE("UniqueWithCounts"),
        .inputs = TL_ARGS({"x", TL_T}),
        WITH_COUNTS,
        .types = {UNIQUE_TYPES},
    },
    {
        UNIQUE("UniqueWithCountsV2"),
        .inputs = TL_ARGS({"x", TL_T}, {"axis", TL_V}),
        WITH_COUNTS,
        .types = {UNIQUE_TYPES, {"Taxis", TL_INDICES, TL_INT64}},
    },
    {
        .name = "HistogramFixedWidth",
        .inputs = TL_ARGS({"values", TL_T}, {"value_range", TL_T}, {"nbins", TL_INT32}),
        .outputs = TL_ARGS({"out", TL_U}),
        .types = {{"T", TL_REALS}, {"dtype", TL_INDICES, TL_INT32}},
        .variant = true,
        .shape = fixed_width_shape,
        .eval = histogram_eval,
    },
    {
        .name = "Histogram",
        .inputs = TL_ARGS({"values", TL_T}, {"edges", TL_FLOAT64}),
        .outputs = TL_ARGS({"out", TL_INT32}),
        .types = {{"T", TL_REALS | TL_SET(TL_BOOL)}},
        .flags = TL_OP_OURS,
        .shape = histogram_shape,
        .eval = histogram_eval,
    },
    {0},
};
