#include "signal/fourier.h"

/* A point of a float32 transform takes about 2 ns. */
enum { POINT_COST = 20 };

tl_code tl_fourier_run(const tl_call *call, tl_fourier *fourier, size_t rows, uint64_t own_bytes,
                       tl_task *task) {
  tl_env *env = call->env;
  tl_fft *fft = &fourier->fft;
  tl_fft_plan(fft);
  tl_threads *threads = rows > 1 ? env->threads : NULL;
  uint64_t worker_bytes = fft->work_bytes + own_bytes;
  fourier->work = tl_worker_scratch(env, threads, worker_bytes);
  TL_TRY_ALLOC(fourier->work);
  void *tables = call->prepared ? call->prepared->data : tl_scratch(env, fft->table_bytes);
  TL_TRY_ALLOC(tables);
  if (!call->prepared) tl_fft_fill_tables(fft, tables, fourier->work);
  fourier->call = call;
  fourier->tables = tables;
  fourier->worker_bytes = (size_t)worker_bytes;
  tl_parallel_for(threads, rows, 1, fft->core * POINT_COST, task, fourier);
  return TL_OK;
}

tl_code tl_fourier_prepare(const tl_call *call, tl_fft fft, tl_tensor **prepared) {
  tl_env *env = call->env;
  if (!tl_fact_size(call->out[0])) return TL_OK;
  tl_fft_plan(&fft);
  size_t mark = tl_scratch_mark(env);
  void *work = tl_scratch(env, fft.work_bytes);
  TL_TRY_ALLOC(work);
  *prepared = tl_tensor_create(env, TL_UINT8, 1, &(tl_dim){(tl_dim)fft.table_bytes});
  if (*prepared) tl_fft_fill_tables(&fft, (*prepared)->data, work);
  tl_scratch_rewind(env, mark);
  return *prepared ? TL_OK : env->code;
}
