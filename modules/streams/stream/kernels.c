/* Running the kernel of one stage, and finding room for what it makes. */
#include "graphs/plan/scan.h"
#include "ops/execute.h"
#include "streams/stream/state.h"

void tl_drop_chunks(tl_env *env, const tl_stage *stage) {
  for (int i = 0; i < stage->step->num_outputs; i++) {
    tl_flow *flow = stage->step->outputs[i]->flow;
    if (flow->made) tl_tensor_release(env, flow->made);
    flow->made = NULL;
  }
}

void tl_skip_kernel(const tl_stage *stage) {
  for (int i = 0; i < stage->step->num_outputs; i++) {
    tl_flow *flow = stage->step->outputs[i]->flow;
    if (flow->axis < 0) continue;
    flow->chunk.dims[flow->axis] = 0;
    flow->chunk.size = 0;
    flow->chunk.data = flow;
  }
}

/* Results and strings are tensors of their own; the rest is scratch. */
static tl_code make_room(const tl_stage *stage, int index, tl_flow *flow, size_t frames) {
  tl_call *call = stage->step->call;
  tl_tensor *chunk = call->out[index] = &flow->chunk;
  if (flow->axis < 0)
    frames = 1;
  else
    tl_set_frames(chunk, flow, frames);
  if (stage->shares) {
    chunk->data = call->in[index]->data;
  } else if (flow->fetched || chunk->dtype == TL_STRING) {
    flow->made = tl_tensor_create(call->env, chunk->dtype, chunk->rank, chunk->dims);
    if (!flow->made) return call->env->code;
    chunk->data = flow->made->data;
  } else {
    chunk->data = tl_scratch(call->env, (uint64_t)frames * (flow->rows * flow->bytes));
    TL_TRY_ALLOC(chunk->data);
  }
  return TL_OK;
}

/* For a kernel whose outputs are not known ahead. At the flush, a total runs as an eager op does,
 * since its rule has not seen the values. */
static tl_code run_unshaped(const tl_stage *stage, tl_call *call) {
  bool eager = stage->follows_totals || stage->kind == TL_TIME_TAIL ||
               (stage->kind == TL_TIME_SUMMARY && call->carry->ended);
  for (int i = 0; i < call->num_outputs; i++) call->out[i] = NULL;
  tl_code code = stage->step->scan ? tl_execute_scan(stage->step, call)
                 : eager           ? tl_call_execute(call)
                                   : tl_call_kernel(call);
  for (int i = 0; i < call->num_outputs; i++) {
    tl_flow *flow = stage->step->outputs[i]->flow;
    flow->made = call->out[i];
    if (!flow->made || flow->axis < 0) continue;
    tl_set_frames(&flow->chunk, flow, (size_t)flow->made->dims[flow->axis]);
    flow->chunk.data = flow->made->data;
  }
  return code;
}

tl_code tl_run_kernel(const tl_stage *stage, size_t frames) {
  const tl_step *step = stage->step;
  tl_call *call = step->call;
  if (stage->kind == TL_TIME_TOTAL) return tl_run_total(stage, call);
  if (stage->follows_totals || stage->kind > TL_TIME_CARRIED) return run_unshaped(stage, call);
  for (int i = 0; i < step->num_outputs; i++) {
    tl_flow *flow = step->outputs[i]->flow;
    if (flow->axis >= 0 || !step->scan) TL_TRY(make_room(stage, i, flow, frames));
  }
  if (stage->shares) return TL_OK;
  return step->scan ? tl_stream_scan(stage, call) : tl_call_kernel(call);
}
