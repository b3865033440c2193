/* Products of matrices, and of batches of them. */
#include "ops/timing.h"
#include "products/fusion.h"
#include "products/matrices.h"
#include "products/rewrites.h"
#include "products/search.h"
#include "products/staging.h"

/* The first two attributes say whether each input is transposed. */
enum { FLIP_ATTR_COUNT = 2 };

static bool is_flipped(const tl_call *call, int input) { return call->attrs[input].integer; }

/* The axis of an input that is summed over. The other of its last two is kept. */
static int depth_axis(const tl_call *call, int input) {
  return call->in[input]->rank - 1 - (is_flipped(call, input) != input);
}

static int kept_axis(const tl_call *call, int input) {
  return call->in[input]->rank - 1 - (is_flipped(call, input) == input);
}

/* Every rank is known, and at least 2. */
static tl_code unify_matrices(tl_call *call) {
  tl_fact *a = call->in[0];
  tl_fact *b = call->in[1];
  tl_fact *output = call->out[0];
  int a_axis = depth_axis(call, 0);
  int b_axis = depth_axis(call, 1);
  if (tl_unify_dim(call, a, a_axis, b, b_axis) != TL_OK) {
    return tl_reject(call, "cannot multiply %s by %s: the inner sizes are %s and %s",
                     tl_shape_phrase(a).text, tl_shape_phrase(b).text,
                     tl_dim_phrase(a->dims[a_axis]).text, tl_dim_phrase(b->dims[b_axis]).text);
  }
  TL_TRY(tl_unify_dim(call, a, kept_axis(call, 0), output, output->rank - 2));
  return tl_unify_dim(call, b, kept_axis(call, 1), output, output->rank - 1);
}

static tl_code matmul_shape(tl_call *call) {
  TL_TRY(tl_set_rank(call, call->in[0], 2));
  TL_TRY(tl_set_rank(call, call->in[1], 2));
  TL_TRY(tl_set_rank(call, call->out[0], 2));
  TL_TRY(unify_matrices(call));
  return tl_check_fusion(call);
}

static tl_code broadcasting_matmul_shape(tl_call *call) {
  const tl_fact *a = call->in[0];
  const tl_fact *b = call->in[1];
  if (!tl_has_rank(a) || !tl_has_rank(b)) return TL_OK;
  tl_dim dims[TL_MAX_RANK];
  if (a->rank < 2 || b->rank < 2 ||
      !tl_broadcast_dims(a->rank - 2, a->dims, b->rank - 2, b->dims, dims)) {
    return tl_reject(call, "%s and %s are not batches of matrices that broadcast",
                     tl_shape_phrase(a).text, tl_shape_phrase(b).text);
  }
  int rank = TL_MAX(a->rank, b->rank);
  dims[rank - 2] = dims[rank - 1] = TL_UNKNOWN;
  TL_TRY(tl_set_shape(call, call->out[0], rank, dims));
  return unify_matrices(call);
}

static tl_code batch_matmul_shape(tl_call *call) {
  TL_TRY(tl_unify_rank(call, call->in[0], call->in[1]));
  for (int axis = 0; axis < call->in[0]->rank - 2; axis++) {
    TL_TRY(tl_unify_dim(call, call->in[0], axis, call->in[1], axis));
  }
  return broadcasting_matmul_shape(call);
}

static tl_factor factor_of(tl_call *call, int input, tl_dtype type, bool adjoint) {
  const tl_tensor *tensor = call->in[input];
  bool flipped = is_flipped(call, input);
  return (tl_factor){tl_elements_as(call, tensor, type), tl_extent(tensor, 0, tensor->rank - 2),
                     flipped, flipped && adjoint};
}

static tl_code multiply(tl_call *call, const tl_epilogue *epilogue, bool adjoint) {
  tl_env *env = call->env;
  tl_tensor *output = call->out[0];
  bool flipped[] = {is_flipped(call, 0), is_flipped(call, 1)};
  if (tl_is_search(call, flipped)) {
    TL_TRY(tl_multiply_by_search(call, flipped));
    tl_finish(epilogue, output->data, (size_t)output->dims[0], (size_t)output->dims[1],
              (size_t)output->dims[1]);
    return TL_OK;
  }
  tl_dtype type = tl_working_dtype(output->dtype);
  tl_matrices m = {
      .type = type,
      .rows = (size_t)output->dims[output->rank - 2],
      .depth = (size_t)call->in[0]->dims[depth_axis(call, 0)],
      .columns = (size_t)output->dims[output->rank - 1],
      .a = factor_of(call, 0, type, adjoint),
      .b = factor_of(call, 1, type, adjoint),
      .count = tl_extent(output, 0, output->rank - 2),
      .out = tl_staging(call, output, type),
      .epilogue = *epilogue,
  };
  TL_TRY_ALLOC(m.a.data && m.b.data && m.out);
  if (m.a.count > 1 && m.b.count > 1 && TL_MIN(m.a.count, m.b.count) < m.count) {
    m.pairs = tl_scratch(env, (uint64_t)m.count * sizeof *m.pairs);
    TL_TRY_ALLOC(m.pairs);
    for (size_t i = 0; i < m.count; i++) {
      m.pairs[i] = (tl_operands){tl_broadcast_index(call->in[0], output, i),
                                 tl_broadcast_index(call->in[1], output, i)};
    }
  }
  TL_TRY(tl_multiply_matrices(env, &m));
  tl_unstage(output, m.out, type);
  return TL_OK;
}

static tl_code multiply_plain(tl_call *call, const tl_epilogue *epilogue) {
  return multiply(call, epilogue, false);
}

static tl_code matmul_eval(tl_call *call) { return tl_run_fused(call, multiply_plain); }

static tl_code batch_matmul_eval(tl_call *call) { return multiply(call, &(tl_epilogue){0}, true); }

#define FLAG(name) {name, TL_ATTR_BOOL, .optional = true}
#define BATCHED(op_name, rule, y_type, output_type)                                                \
  .name = (op_name), .inputs = {"x|y", {TL_T, y_type}}, .outputs = {"output", {output_type}},      \
  .attrs = BATCH_ATTRS, .shape = (rule), .time = tl_time_by_shape, .eval = batch_matmul_eval,      \
  .role = TL_ROLE_MATRIX_PRODUCT, .rewrites = &BATCH_REWRITES

static const tl_attr_def BATCH_ATTRS[] = {
    FLAG("adj_x"), FLAG("adj_y"), FLAG("grad_x"), FLAG("grad_y"), {0}};

static const tl_op_rewrites MATMUL_REWRITES = {.pass = tl_fuse_epilogues,
                                               .fused_op = "_FusedMatMul"};
static const tl_op_rewrites BATCH_REWRITES = {.simplify = tl_flatten_batch};

const tl_op_def tl_matmul_ops[] = {
    {
        .name = "MatMul",
        .role = TL_ROLE_MATRIX_PRODUCT,
        .inputs = {"a|b", {TL_T, TL_T}},
        .outputs = {"product", {TL_T}},
        .attrs = TL_ATTRS(FLAG("transpose_a"), FLAG("transpose_b"), FLAG("grad_a"), FLAG("grad_b")),
        .types = {{"T", TL_NUMBERS}},
        .shape = matmul_shape,
        .time = tl_time_by_shape,
        .eval = matmul_eval,
        .rewrites = &MATMUL_REWRITES,
    },
    {
        .name = "_FusedMatMul",
        .inputs = {"a|b|args", {TL_T, TL_T, TL_T | TL_LIST}},
        .outputs = {"product", {TL_T}},
        .attrs = TL_ATTRS(FLAG("transpose_a"), FLAG("transpose_b"), TL_FUSION_ATTRS),
        .types = {{"T", TL_SET(TL_FLOAT32)}},
        .list_attr = "num_args",
        .variant = FLIP_ATTR_COUNT,
        .shape = matmul_shape,
        .time = tl_time_by_shape,
        .eval = matmul_eval,
        .rewrites = &MATMUL_REWRITES,
    },
    {BATCHED("BatchMatMul", batch_matmul_shape, TL_T, TL_T), .types = {{"T", TL_NUMBERS}}},
    {BATCHED("BatchMatMulV2", broadcasting_matmul_shape, TL_T, TL_T), .types = {{"T", TL_NUMBERS}}},
    {BATCHED("BatchMatMulV3", broadcasting_matmul_shape, TL_U, TL_V),
     .types = {{"Ta", TL_NUMBERS}, {"Tb", TL_NUMBERS}, {"Tout", TL_NUMBERS}}},
    {0},
};
