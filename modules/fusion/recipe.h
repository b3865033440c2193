/* A chain that grows by one op at a time, and can take in another chain. */
#pragma once

#include "chains/chain.h"

typedef struct tl_recipe {
  int num_inputs;
  int num_steps;
  tl_tensor *inputs[TL_CHAIN_MOST_INPUTS];
  /* Operands number the steps from TL_CHAIN_MOST_INPUTS, however many inputs there are so far. */
  int64_t steps[TL_CHAIN_MOST_STEPS][TL_CHAIN_STEP_LENGTH];
} tl_recipe;

enum { TL_NO_ROOM = -1 };

/* Each gives the operand that stands for what it added, which may have been there already, or else
 * TL_NO_ROOM. Inputs are borrowed. */
int tl_recipe_add_input(tl_recipe *recipe, tl_tensor *input);
int tl_recipe_add_step(tl_recipe *recipe, const int64_t *step);
int tl_recipe_add_recipe(tl_recipe *recipe, const tl_recipe *other);

/* Roughly, in additions. */
int tl_recipe_cost(const tl_recipe *recipe);
void tl_recipe_express(const tl_recipe *recipe, tl_expression *expression);
