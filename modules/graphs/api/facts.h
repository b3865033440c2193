/* Facts in the form that users give and get them. */
#pragma once

#include "graphs/graph/infer.h"

/* A fact from the dtype and the shape text of tensorlet.h. */
tl_code tl_fact_parse(const tl_inference *inference, tl_dtype dtype, const char *shape,
                      tl_fact *fact);
/* The dimension with bound symbols replaced; unknown if it has no name that a user could know. */
tl_dim tl_dim_for_user(tl_dim dim);
/* The shape of such dimensions as text, in place of the latest message; NULL for an unknown rank.
 */
const char *tl_fact_describe(tl_env *env, const tl_fact *fact);
