#include "fusion/recipe.h"

#include <string.h>

enum { FIRST_STEP = TL_CHAIN_MOST_INPUTS };

int tl_recipe_add_input(tl_recipe *recipe, tl_tensor *input) {
  int i = 0;
  while (i < recipe->num_inputs && recipe->inputs[i] != input) i++;
  if (i == TL_CHAIN_MOST_INPUTS) return TL_NO_ROOM;
  if (i == recipe->num_inputs) recipe->inputs[recipe->num_inputs++] = input;
  return i;
}

int tl_recipe_add_step(tl_recipe *recipe, const int64_t *step) {
  size_t bytes = sizeof *recipe->steps;
  int i = 0;
  while (i < recipe->num_steps && memcmp(recipe->steps[i], step, bytes) != 0) i++;
  if (i == TL_CHAIN_MOST_STEPS) return TL_NO_ROOM;
  if (i == recipe->num_steps) memcpy(recipe->steps[recipe->num_steps++], step, bytes);
  return FIRST_STEP + i;
}

static void renumber(int64_t *to, const int64_t *step, const int *numbers) {
  memcpy(to, step, TL_CHAIN_STEP_LENGTH * sizeof *step);
  int64_t *operands = to + TL_CHAIN_FIRST_OPERAND;
  for (int k = 0; k < TL_MOST_OPERANDS && operands[k] >= 0; k++) operands[k] = numbers[operands[k]];
}

int tl_recipe_add_recipe(tl_recipe *recipe, const tl_recipe *other) {
  int numbers[FIRST_STEP + TL_CHAIN_MOST_STEPS];
  int latest = 0;
  for (int i = 0; i < other->num_inputs && latest != TL_NO_ROOM; i++) {
    numbers[i] = latest = tl_recipe_add_input(recipe, other->inputs[i]);
  }
  for (int i = 0; i < other->num_steps && latest != TL_NO_ROOM; i++) {
    int64_t step[TL_CHAIN_STEP_LENGTH];
    renumber(step, other->steps[i], numbers);
    numbers[FIRST_STEP + i] = latest = tl_recipe_add_step(recipe, step);
  }
  return latest;
}

int tl_recipe_cost(const tl_recipe *recipe) {
  int cost = 0;
  for (int i = 0; i < recipe->num_steps; i++) {
    cost += tl_primitive_cost((tl_primitive)recipe->steps[i][0]);
  }
  return cost;
}

void tl_recipe_express(const tl_recipe *recipe, tl_expression *expression) {
  int numbers[FIRST_STEP + TL_CHAIN_MOST_STEPS];
  for (int i = 0; i < FIRST_STEP + TL_CHAIN_MOST_STEPS; i++) {
    numbers[i] = i < FIRST_STEP ? i : i - FIRST_STEP + recipe->num_inputs;
  }
  int64_t steps[TL_CHAIN_MOST_STEPS][TL_CHAIN_STEP_LENGTH];
  for (int i = 0; i < recipe->num_steps; i++) renumber(steps[i], recipe->steps[i], numbers);
  tl_build_chain(expression, recipe->num_inputs, recipe->inputs, recipe->num_steps, *steps);
}
