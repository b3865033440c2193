/* Runs a routine on each matrix of an op's inputs. */
#pragma once

#include "linalg/kernels/routines.h"
#include "ops/eval.h"

/* A is input 0, and B is input 1 if there is one; their batches may broadcast. `options` has the
 * flags and the ridge. A matrix that fails is an error that gives its place in the batch. */
tl_code tl_run_routine(tl_call *call, tl_routine_name name, tl_problem options);
