#include "signal/filtering.h"

#include "signal/kernels/overlap_save.h"

/* Under this many taps the direct sum always wins, and then a stream has the bits of a whole run.
 */
enum { FEWEST_TAPS_BY_FFT = 129 };

tl_code tl_time_filtering(tl_call *call, tl_timing *timing, bool *along) {
  *along = false;
  if (timing->input || !call->in[1]->data) return tl_time_not_local(call, timing);
  *along = tl_time_is_among(call, timing, call->in[1]);
  return TL_OK;
}

static tl_fir weights_of(const tl_call *call, size_t up) {
  const tl_tensor *kernel = call->in[2];
  return (tl_fir){
      .wide = kernel->dtype == TL_FLOAT64, .taps = kernel->size, .up = up, .kernel = kernel->data};
}

tl_fir tl_fir_of(const tl_call *call, size_t up, size_t down) {
  int axis = tl_given_axis(call, 1, 0);
  tl_fir fir = weights_of(call, up);
  fir.down = down;
  fir.shape = tl_around_axis(call->in[0], axis);
  fir.produced = (size_t)call->out[0]->dims[axis];
  fir.in = call->in[0]->data;
  fir.out = call->out[0]->data;
  return fir;
}

tl_code tl_fir_prepare(const tl_call *call, size_t up, tl_tensor **prepared) {
  if (!call->in[2]->data) return TL_OK;
  tl_fir fir = weights_of(call, up);
  *prepared = tl_tensor_create(call->env, TL_UINT8, 1, &(tl_dim){(tl_dim)tl_phases_bytes(&fir)});
  if (!*prepared) return call->env->code;
  tl_fill_phases(&fir, (*prepared)->data);
  return TL_OK;
}

static bool plan_by_fft(tl_overlap_save *plan, tl_fir_method method) {
  const tl_fir *fir = plan->fir;
  if (method == TL_FIR_DIRECT || fir->up != 1 || fir->down != 1) return false;
  if (method == TL_FIR_AUTO && fir->taps < FEWEST_TAPS_BY_FFT) return false;
  tl_plan_overlap_save(plan);
  return plan->block && (method == TL_FIR_FFT || plan->nanoseconds < tl_direct_nanoseconds(fir));
}

static tl_code run_by_fft(tl_env *env, tl_overlap_save *plan) {
  const tl_fir *fir = plan->fir;
  /* Every worker needs room for a block, which is not worth it for fewer blocks than workers. */
  uint64_t blocks =
      (uint64_t)((fir->produced - 1) / plan->block + 1) * fir->shape.outer * fir->shape.inner;
  tl_threads *threads = blocks < (uint64_t)tl_worker_count(env->threads) ? NULL : env->threads;
  plan->sums.shared = tl_scratch(env, tl_guarded_shared_bytes(&plan->sums));
  TL_TRY_ALLOC(plan->sums.shared);
  plan->work = tl_worker_scratch(env, threads, tl_guarded_work_bytes(&plan->sums));
  TL_TRY_ALLOC(plan->work);
  tl_run_overlap_save(threads, plan);
  return TL_OK;
}

static tl_code run_directly(tl_env *env, tl_fir *fir) {
  uint64_t bytes = tl_fir_worker_bytes(fir);
  if (bytes) {
    fir->work = tl_worker_scratch(env, env->threads, bytes);
    TL_TRY_ALLOC(fir->work);
    fir->worker_bytes = (size_t)bytes;
  }
  tl_fir_direct(env->threads, fir);
  return TL_OK;
}

tl_code tl_fir_run(const tl_call *call, tl_fir *fir, tl_fir_method method) {
  tl_phases *phases =
      call->prepared ? call->prepared->data : tl_scratch(call->env, tl_phases_bytes(fir));
  TL_TRY_ALLOC(phases);
  if (!call->prepared) tl_fill_phases(fir, phases);
  fir->phases = phases;
  tl_overlap_save plan = {.fir = fir};
  TL_TRY(plan_by_fft(&plan, method) ? run_by_fft(call->env, &plan) : run_directly(call->env, fir));
  if (!phases->all_finite) tl_fir_add_unbounded(fir);
  return TL_OK;
}
