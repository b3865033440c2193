/* The tracing context. */
#pragma once

#include "api/context.h"
#include "api/facts.h"

typedef struct tl_traced {
  tl_edge edge;
  tl_fact fact;
} tl_traced;

/* A value of the enclosing trace that a function uses, and so takes as a further argument. */
typedef struct tl_capture {
  uint32_t outer;
  uint32_t inner;
} tl_capture;

typedef struct tl_trace {
  tl_context context;
  struct tl_trace *outer; /* of a function's trace */
  tl_graph *graph;        /* NULL once finished */
  tl_reasoner reasoner;   /* a function's shares the symbols and the arena of its outer trace */
  tl_arena arena;
  tl_traced *values;
  size_t num_values;
  size_t value_capacity;
  tl_capture *captures;
  size_t num_captures;
  size_t capture_capacity;
} tl_trace;

/* A trace of a new function in the library of `outer`'s graph, to be deleted before `outer` goes
 * on. Give it all its inputs first: those that it captures follow them. */
tl_code tl_trace_new_function(tl_context *outer, const char *name, tl_context **trace);
/* A handle of the outer trace for what the function's trace captured. */
tl_code tl_trace_captured(tl_context *trace, size_t index, tl_handle *captured);
