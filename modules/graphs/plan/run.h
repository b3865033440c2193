/* Running the steps of a program that is laid out. */
#pragma once

#include "graphs/plan/program.h"

/* A small loop gets there in a few seconds. */
enum { TL_DEFAULT_LOOP_LIMIT = 10000000 };

/* What a run shares with the scans in it. */
typedef struct tl_run {
  tl_env *env;
  uint64_t loop_limit;
  uint64_t iterations;
  tl_profile *profile; /* or NULL */
  double time;         /* up to which the profile has been charged */
} tl_run;

/* Lays the program out, and makes its steps ready. `*bytes` gets the size of its arena. */
tl_code tl_prepare_program(tl_program *program, size_t *bytes);
/* Runs the steps, up to a TL_STEP_YIELD. The feeds have their tensors. On failure no value is left.
 */
tl_code tl_run_steps(tl_run *run, const tl_program *program, char *arena);
/* Lets go of the values that end at a step. */
void tl_drop_ending(tl_env *env, const tl_step *step);
/* Counts an iteration of a loop, and fails past the limit. */
tl_code tl_count_iteration(tl_run *run);
