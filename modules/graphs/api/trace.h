/* The tracing context. */
#pragma once

#include "api/context.h"
#include "graphs/api/facts.h"

typedef struct tl_trace {
  tl_context context;
  struct tl_trace *outer;  /* of a function's trace */
  tl_graph *graph;         /* NULL once finished */
  tl_inference *inference; /* a function's is that of its outer trace */
  /* Of a function: the further arguments that stand for values of the outer trace. */
  struct tl_traced **captures;
  int num_captures;
} tl_trace;

/* A value of a trace. It ends with the inference context. */
typedef struct tl_traced {
  tl_fact fact;
  tl_edge edge;
  const tl_trace *trace;
  struct tl_traced *captured; /* the outer trace's value that it stands for, or NULL */
} tl_traced;

/* As tl_trace_new. Given a name, `context` is a trace, and the new one records a function in its
 * library: give that all its inputs first, since those that it captures follow them, and delete it
 * before `context` goes on. */
tl_code tl_trace_begin(tl_context *context, const char *function, tl_context **trace);
/* A handle of the outer trace for what the function's trace captured. */
tl_code tl_trace_captured(tl_context *trace, int index, tl_handle *captured);
