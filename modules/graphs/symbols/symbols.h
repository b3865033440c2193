/* Making symbols, and reasoning about them; tensor/dim.h has their arithmetic. */
#pragma once

#include "tensor/dim.h"

/* NULL when out of memory. */
tl_symbols *tl_symbols_new(tl_env *env);
void tl_symbols_delete(tl_symbols *symbols);
/* Arithmetic that runs out of memory gives TL_UNKNOWN; this then reports it, once. */
tl_code tl_symbols_status(tl_symbols *symbols);
/* With 1, stops binding symbols until a matching -1: for reasoning about what may never run. */
void tl_symbols_pause(tl_symbols *symbols, int change);
/* Grows whenever a symbol is bound. */
size_t tl_symbols_bindings(const tl_symbols *symbols);

/* The symbol of that name; it stands for a length, so it is never negative. Of two symbols that
 * are equated, the older one stays. */
tl_dim tl_dim_symbol(tl_symbols *symbols, tl_bytes name);
/* Whether `dim` changes with `symbol`. */
bool tl_dim_mentions(tl_dim dim, tl_dim symbol);

/* Reads integers, names, + - * / % and brackets, max(a,b) and min(a,b). */
tl_code tl_dim_parse(tl_symbols *symbols, const char *text, tl_dim *dim);
/* Reads a shape such as [T-2,8,?] into room for TL_MAX_RANK dimensions. */
tl_code tl_dims_parse(tl_symbols *symbols, const char *text, int *rank, tl_dim *dims);

/* From now on, sizes that depend on data get names, so that rules reason over them as over any. */
void tl_symbols_name_fresh(tl_symbols *symbols);
