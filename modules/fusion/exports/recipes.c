/* Takes a deferred tensor's recipe out of linear memory, and later runs it; see js/install.ts. */
#include "chains/walk.h"
#include "exports/exports.h"
#include "fusion/deferral.h"

/* A recipe that points at nothing but its inputs' elements. JS reads it as far as `inputs`. */
typedef struct packed_recipe {
  uint32_t bytes;
  uint32_t num_inputs;
  struct {
    tl_tensor *storage;
    void *elements;
    uint32_t bytes;
  } inputs[TL_CHAIN_MOST_INPUTS];
  tl_recipe recipe;
  tl_tensor headers[TL_CHAIN_MOST_INPUTS];
  tl_tensor result;
} packed_recipe;

/* NULL unless the tensor is an intermediate. It allocates nothing, and lasts until the next call.
 */
TL_EXPORT("packRecipe") const void *tl_js_pack_recipe(uint32_t slot) {
  static packed_recipe packed;
  const tl_tensor *tensor = tl_js.context->handles->slots[slot].tensor;
  const tl_recipe *recipe = tl_recipe_of_intermediate(tensor);
  if (!recipe) return NULL;
  packed.bytes = sizeof packed;
  packed.num_inputs = (uint32_t)recipe->num_inputs;
  packed.recipe = *recipe;
  packed.result = *tensor;
  for (int i = 0; i < recipe->num_inputs; i++) {
    tl_tensor *input = recipe->inputs[i];
    packed.headers[i] = *input;
    packed.inputs[i].storage = tl_storage_of(input);
    packed.inputs[i].elements = input->data;
    packed.inputs[i].bytes = (uint32_t)tl_tensor_total_bytes(input);
  }
  return &packed;
}

/* `address` is that of a copy, whose inputs' `elements` are where they now lie. */
TL_EXPORT("runRecipe") void tl_js_run_recipe(void *address, void *result) {
  packed_recipe *packed = address;
  for (int i = 0; i < packed->recipe.num_inputs; i++) {
    packed->headers[i].data = packed->inputs[i].elements;
    packed->recipe.inputs[i] = &packed->headers[i];
  }
  packed->result.data = result;
  tl_expression expression;
  tl_recipe_express(&packed->recipe, &expression);
  tl_run_chain(&expression, tl_js.context->env->threads, &packed->result);
}
