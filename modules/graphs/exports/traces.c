/* Tracing, for JS. Traces nest, and ops go to the innermost. */
#include "graphs/api/trace.h"
#include "graphs/exports/exports.h"

/* Starts the trace of a graph or, given a name, of a function within the current trace. */
TL_EXPORT("beginTrace") int32_t tl_js_begin_trace(const char *name) {
  tl_context **current = &tl_js.op->context;
  return TL_JS_ADDRESS(tl_trace_begin(*current, *name ? name : NULL, current), current);
}

/* Deletes the current trace, and goes back to `outer` or, for NULL, to running ops. */
TL_EXPORT("endTrace") void tl_js_end_trace(tl_context *outer) {
  tl_context_delete(tl_js.op->context);
  tl_js.op->context = outer ? outer : tl_js.context;
}

/* An empty `name` or `shape` is none. */
TL_EXPORT("traceInput")
int32_t tl_js_trace_input(const char *name, tl_dtype dtype, const char *shape) {
  tl_handle input;
  return tl_js_tagged_handle(
      tl_trace_input(tl_js.op->context, *name ? name : NULL, dtype, *shape ? shape : NULL, &input),
      &input);
}

TL_EXPORT("traceOutput") int32_t tl_js_trace_output(const char *name, uint32_t slot) {
  return -(int32_t)tl_trace_output(tl_js.op->context, *name ? name : NULL, tl_js_handle(slot));
}

/* The tagged handle of a value that the current function captured; 0 past the last. */
TL_EXPORT("traceCaptured") int32_t tl_js_trace_captured(int index) {
  tl_context *trace = tl_js.op->context;
  tl_handle handle;
  if (index >= ((tl_trace *)trace)->num_captures) return 0;
  return tl_js_tagged_handle(tl_trace_captured(trace, index, &handle), &handle);
}

TL_EXPORT("finishTrace") int32_t tl_js_finish_trace(void) {
  tl_graph *graph;
  return TL_JS_ADDRESS(tl_trace_finish(tl_js.op->context, &graph), &graph);
}

/* As tl_js_post_fact; -1 once its trace has ended. */
TL_EXPORT("tracedFact") int tl_js_traced_fact(uint32_t slot) {
  const tl_traced *value = tl_js.context->handles->slots[slot].traced;
  return value ? (int)tl_js_post_fact(&value->fact) : -1;
}
