/* Finds where an op puts time in its outputs. */
#include "graphs/plan/scan.h"
#include "ops/execute.h"
#include "streams/stream/schedule.h"

/* What a stage input's symbol stands for. Names repeat in a very wide join, since only so many
 * symbols can be bound. */
static tl_dim time_of(const tl_call *probe, const tl_stage_input *operand) {
  char name = (char)('0' + operand->timing.input % 64);
  return tl_dim_resolve(tl_dim_symbol(probe->symbols, (tl_bytes){&name, 1}));
}

/* Runs the shape rule with a new symbol for each streamed axis. They must all turn out to be one
 * axis of each output that is used; `axes` gets which. */
static tl_code probe_with(const tl_stage *stage, const tl_call *call, tl_call *probe, int *axes) {
  for (int i = 0; i < probe->num_inputs; i++) {
    tl_fact *fact = probe->in[i];
    *fact = stage->step->inputs[i]->fact;
    fact->items = NULL;
    for (int axis = 0; axis < fact->rank; axis++) {
      if (!tl_is_constant(fact->dims[axis])) fact->dims[axis] = TL_UNKNOWN;
    }
  }
  TL_FOR_EACH_STAGE_INPUT(stage, operand) {
    probe->in[operand->timing.input]->dims[operand->timing.axis] = time_of(probe, operand);
  }
  tl_code code = tl_call_infer(probe);
  tl_dim time = time_of(probe, stage->stage_inputs);
  bool kept = code == TL_OK && tl_is_symbolic(time);
  bool aligned = true;
  TL_FOR_EACH_STAGE_INPUT(stage, operand) aligned &= time_of(probe, operand) == time;
  bool crosses = kept && !aligned && !(probe->def->flags & TL_OP_MOVES);
  kept &= aligned;
  for (int i = 0; kept && i < probe->num_outputs; i++) {
    const tl_fact *out = probe->out[i];
    int places = 0;
    axes[i] = -1;
    for (int axis = 0; axis < out->rank; axis++) {
      tl_dim dim = tl_dim_resolve(out->dims[axis]);
      if (dim == time) axes[i] = axis;
      places += tl_dim_mentions(dim, time);
    }
    kept = (places == 1 && axes[i] >= 0) || (i && !places && !stage->step->outputs[i]->uses);
  }
  TL_TRY(tl_symbols_status(probe->symbols));
  if (kept || code == TL_RESOURCE_EXHAUSTED) return code;
  if (crosses) return tl_reject(call, "it pairs each frame with every other, as attention does");
  return tl_time_not_local(call, &stage->stage_inputs->timing);
}

/* An op with several streamed inputs and no state may not name the
 * axis itself, since only the shape rule knows whether they line up. */
tl_code tl_find_time_axes(tl_stage *stage, const tl_call *call, int *axes) {
  const tl_step *step = stage->step;
  bool timeless = stage->follows_totals || tl_is_total(stage->kind);
  int named = timeless ? -1 : stage->stage_inputs->timing.out_axis;
  for (int i = 0; i < step->num_outputs; i++) {
    axes[i] = TL_MIN(named, step->outputs[i]->fact.rank - 1);
    if (timeless || (step->scan && i >= step->scan->num_stacks)) axes[i] = -1;
    stage->flushes |= axes[i] < 0 && step->scan;
  }
  bool trusted = !stage->stage_inputs->next || stage->kind != TL_TIME_LOCAL;
  if (timeless || (named != TL_BY_SHAPE && trusted)) return TL_OK;
  tl_env *env = call->env;
  tl_call *probe = tl_blank_call(env, &step->operation, step->num_inputs, step->num_outputs);
  TL_TRY_ALLOC(probe);
  probe->symbols = tl_symbols_new(env);
  TL_TRY_ALLOC(probe->symbols);
  tl_code code = probe_with(stage, call, probe, axes);
  tl_symbols_delete(probe->symbols);
  return code;
}
