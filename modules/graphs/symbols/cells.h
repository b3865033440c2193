/* How symbolic dimensions are stored, for the files of this folder.
 *
 * An expression is a list of terms, newest monomial first, that ends in a constant. A monomial is
 * an atom, or an atom times a monomial of atoms no newer than it. Every cell is interned, and a
 * symbolic tl_dim is its cell's address above TL_DIM_LIMIT. */
#pragma once

#include "graphs/symbols/symbols.h"

typedef enum tl_cell_kind {
  TL_CELL_TERM,     /* factor * monomial `left` + expression `right` */
  TL_CELL_PRODUCT,  /* atom `left` * monomial `right` */
  TL_CELL_SYMBOL,   /* atom; `name` and `factor` tell symbols apart */
  TL_CELL_QUOTIENT, /* atom: expression `left` / expression `right`, rounded down */
  TL_CELL_MAXIMUM,  /* atom: the larger of two expressions */
} tl_cell_kind;

typedef struct tl_cell {
  const tl_algebra *algebra;
  tl_dim left;
  tl_dim right;
  int64_t factor;
  tl_cell_kind kind;
  uint32_t weight; /* cells in its tree, which bounds every recursion over it */
  tl_bytes name;   /* of a symbol; empty for a fresh one */
  tl_dim binding;  /* of a symbol: what it equals, or TL_UNKNOWN */
  size_t serial;   /* larger for a newer cell */
  tl_symbols *owner;
  struct tl_cell *branches[4]; /* of the owner's trie, by the next two bits of a hash */
} tl_cell;

struct tl_symbols {
  const tl_algebra *algebra;
  tl_env *env;
  tl_arena arena;
  tl_cell *root;
  size_t count;
  size_t bindings;
  int pauses;
  bool names_fresh; /* see tl_symbols_name_fresh */
  bool out_of_memory;
};

static inline tl_cell *tl_cell_of(tl_dim dim) { return tl_expression_at(dim); }

/* One part is symbolic or unknown. TL_UNKNOWN when a part is unknown, the tree too heavy or memory
 * short. */
tl_dim tl_cell_intern(tl_cell_kind kind, tl_dim left, tl_dim right, int64_t factor);
/* factor * monomial + rest, where `monomial` is newer than any in `rest`. */
tl_dim tl_term(int64_t factor, tl_dim monomial, tl_dim rest);
/* The constant that ends an expression. */
tl_dim tl_constant_part(tl_dim dim);
/* Whether an expression is certain not to be negative. */
bool tl_never_negative(tl_dim dim);
/* The greatest common divisor of `start` and the factors of an expression's terms. */
int64_t tl_common_factor(tl_dim dim, int64_t start);

/* The members of the tl_algebra. */
tl_dim tl_symbolic_add(tl_dim a, tl_dim b);
tl_dim tl_symbolic_multiply(tl_dim a, tl_dim b);
tl_dim tl_symbolic_divide(tl_dim a, tl_dim b);
tl_dim tl_symbolic_maximum(tl_dim a, tl_dim b);
tl_verdict tl_symbolic_compare(tl_dim a, tl_dim b);
bool tl_symbolic_equate(tl_dim a, tl_dim b);
tl_dim tl_symbolic_resolve(tl_dim dim);
bool tl_symbolic_is_named(tl_dim dim);
void tl_symbolic_write(tl_text *text, tl_dim dim);
