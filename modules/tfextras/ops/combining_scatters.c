/* TensorScatterAdd with another primitive in place of the sum. The variant is that primitive. */
#include "kernels/fill.h"
#include "ops/elementwise.h"
#include "ops/indices.h"

enum { WHOLE, INDICES, UPDATES };

static tl_code scatter_shape(tl_call *call) { return tl_op_find("TensorScatterAdd")->shape(call); }

static tl_code scatter_eval(tl_call *call) {
  const tl_tensor *indices = call->in[INDICES];
  const tl_tensor *output = call->out[0];
  int depth = (int)indices->dims[indices->rank - 1];
  size_t count = tl_extent(indices, 0, indices->rank - 1);
  const uint32_t *places;
  TL_TRY(tl_find_places(call, indices, count, depth, output->dims, tl_ignores_bad_indices(call),
                        &places));
  if (!output->size) return TL_OK;
  tl_copy(output->data, call->in[WHOLE]->data, tl_tensor_bytes(output));
  tl_dim length = (tl_dim)tl_extent(output, depth, output->rank);
  size_t cell = (size_t)length * tl_width(output->dtype);
  tl_expression e;
  tl_expression_init(&e);
  int old = tl_expression_input(&e, output->dtype, 1, &length, output->data);
  int update = tl_expression_input(&e, output->dtype, 1, &length, call->in[UPDATES]->data);
  tl_expression_apply(&e, call->def->variant, old, update, 0);
  for (size_t i = 0; i < count; i++) {
    if (places[i] == TL_NOWHERE) continue;
    char *target = (char *)output->data + places[i] * cell;
    e.terms[old].data = target;
    e.terms[update].data = (const char *)call->in[UPDATES]->data + i * cell;
    tl_expression_run(&e, call->env->threads, target, 1, &length);
  }
  return TL_OK;
}

#define SCATTER(op_name, primitive, dtypes)                                                        \
  {.name = (op_name),                                                                              \
   .inputs = {"tensor|indices|updates", {TL_T, TL_U, TL_T}},                                       \
   .outputs = {"output", {TL_T}},                                                                  \
   .types = {{"T", (dtypes)}, {"Tindices", TL_INDICES}},                                           \
   .attrs = TL_ATTRS(TL_BAD_INDICES_POLICY),                                                       \
   .flags = TL_OP_RUNS_EMPTY,                                                                      \
   .variant = (primitive),                                                                         \
   .shape = scatter_shape,                                                                         \
   .eval = scatter_eval}

const tl_op_def tl_combining_scatters_ops[] = {
    SCATTER("TensorScatterSub", TL_PRIMITIVE_SUB, TL_REALS | TL_COMPLEXES),
    SCATTER("TensorScatterMax", TL_PRIMITIVE_MAXIMUM, TL_REALS),
    SCATTER("TensorScatterMin", TL_PRIMITIVE_MINIMUM, TL_REALS),
    {0},
};
