/* The tables and working space of a transform, for the ops that run one on many rows. */
#pragma once

#include "base/parallel.h"
#include "ops/rules.h"
#include "signal/kernels/fft/fft.h"

typedef struct tl_fourier {
  tl_fft fft;
  const tl_call *call;
  const void *tables;
  char *work;
  size_t worker_bytes; /* of `work`: the transform's, then the task's own */
} tl_fourier;

/* Plans fourier->fft and runs `task` over the rows, with `fourier` as its job and `own_bytes` for
 * each worker. The tables are call->prepared, or else are made now. */
tl_code tl_fourier_run(const tl_call *call, tl_fourier *fourier, size_t rows, uint64_t own_bytes,
                       tl_task *task);
/* Makes the tables ahead, for an op's `prepare`. */
tl_code tl_fourier_prepare(const tl_call *call, tl_fft fft, tl_tensor **prepared);

static inline char *tl_fourier_work(const tl_fourier *fourier, int worker) {
  return fourier->work + (size_t)worker * fourier->worker_bytes;
}
