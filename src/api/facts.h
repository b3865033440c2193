/* Facts in the form that users give and get them. */
#pragma once

#include "graph/infer.h"

struct tl_facts {
  tl_graph *graph;
  tl_arena arena;
  tl_reasoner reasoner;
  tl_inference inference;
};

/* A fact from the dtype and the shape text of tensorlet.h. */
tl_code tl_fact_parse(tl_env *env, tl_symbols *symbols, tl_dtype dtype, const char *shape,
                      tl_fact *fact);
/* The dtype and shape with bound symbols replaced, and unknown for a dimension with no name. */
tl_fact tl_fact_for_user(const tl_fact *fact);
/* The same as text, in place of the latest message. */
void tl_fact_describe(tl_env *env, const tl_fact *fact, tl_dtype *dtype, const char **shape);
