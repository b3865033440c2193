/* Comparing dimensions, and learning what symbols stand for. */
#include "tensor/symbols.h"

/* Rebuilds a tree with every bound symbol replaced. */
static tl_dim rebuild(tl_symbols *symbols, tl_dim dim) {
  if (!tl_is_symbolic(dim)) return dim;
  tl_cell cell = tl_cell_of(symbols, dim);
  if (cell.kind == TL_CELL_SYMBOL) {
    if (cell.binding == TL_UNKNOWN) return tl_term(symbols, 1, dim, 0);
    return rebuild(symbols, cell.binding);
  }
  tl_dim left = rebuild(symbols, cell.left);
  tl_dim right = rebuild(symbols, cell.right);
  switch (cell.kind) {
  case TL_CELL_TERM: return tl_dim_add(symbols, tl_dim_mul(symbols, left, cell.factor), right);
  case TL_CELL_PRODUCT: return tl_dim_mul(symbols, left, right);
  case TL_CELL_QUOTIENT: return tl_dim_div(symbols, left, right);
  default: return tl_dim_max(symbols, left, right);
  }
}

tl_dim tl_dim_resolve(tl_symbols *symbols, tl_dim dim) {
  return tl_is_symbolic(dim) && symbols->bindings ? rebuild(symbols, dim) : dim;
}

/* Whether the tree holds the atom `symbol` or, when that is TL_UNKNOWN, any fresh symbol. */
static bool contains(const tl_symbols *symbols, tl_dim dim, tl_dim symbol) {
  if (!tl_is_symbolic(dim)) return false;
  tl_cell cell = tl_cell_of(symbols, dim);
  if (cell.kind == TL_CELL_SYMBOL) return symbol == TL_UNKNOWN ? !cell.name : dim == symbol;
  return contains(symbols, cell.left, symbol) || contains(symbols, cell.right, symbol);
}

bool tl_dim_is_named(const tl_symbols *symbols, tl_dim dim) {
  return dim != TL_UNKNOWN && !contains(symbols, dim, TL_UNKNOWN);
}

bool tl_dim_mentions(const tl_symbols *symbols, tl_dim dim, tl_dim symbol) {
  return tl_is_symbolic(symbol) && contains(symbols, dim, tl_cell_of(symbols, symbol).left);
}

static tl_dim difference_of(tl_symbols *symbols, tl_dim a, tl_dim b) {
  return tl_dim_sub(symbols, tl_dim_resolve(symbols, a), tl_dim_resolve(symbols, b));
}

static tl_verdict compare_with_zero(tl_symbols *symbols, tl_dim dim) {
  if (dim == TL_UNKNOWN) return TL_UNDECIDED;
  if (tl_is_constant(dim)) return dim ? TL_DIFFERENT : TL_EQUAL;
  bool different = tl_constant_part(symbols, dim) % tl_common_factor(symbols, dim, 0) ||
                   tl_never_negative(symbols, tl_dim_sub(symbols, dim, 1)) ||
                   tl_never_negative(symbols, tl_dim_sub(symbols, -1, dim));
  return different ? TL_DIFFERENT : TL_UNDECIDED;
}

tl_verdict tl_dim_compare(tl_symbols *symbols, tl_dim a, tl_dim b) {
  return compare_with_zero(symbols, difference_of(symbols, a, b));
}

/* Solves `zero` = 0 for a symbol that stands alone in one term: a fresh one if there is any,
 * else the newest. */
static void solve(tl_symbols *symbols, tl_dim zero) {
  /* Each binding can lengthen the chain that `rebuild` follows, so they are counted out. */
  enum { MOST_BINDINGS = 1000 };
  if (symbols->pauses || symbols->bindings >= MOST_BINDINGS) return;
  tl_dim chosen = TL_UNKNOWN;
  tl_dim value = TL_UNKNOWN;
  for (tl_dim rest = zero; tl_is_symbolic(rest); rest = tl_cell_of(symbols, rest).right) {
    tl_cell term = tl_cell_of(symbols, rest);
    tl_cell atom = tl_cell_of(symbols, term.left);
    if (atom.kind != TL_CELL_SYMBOL || (atom.name && chosen != TL_UNKNOWN)) continue;
    tl_dim others = tl_dim_sub(symbols, tl_term(symbols, term.factor, term.left, 0), zero);
    tl_dim solution = tl_dim_div(symbols, others, term.factor);
    if (solution == TL_UNKNOWN || tl_dim_mul(symbols, solution, term.factor) != others) continue;
    if (contains(symbols, solution, term.left)) continue;
    if (atom.name && !tl_dim_is_named(symbols, solution)) continue;
    chosen = term.left;
    value = solution;
    if (!atom.name) break;
  }
  if (chosen == TL_UNKNOWN) return;
  symbols->cells[chosen - TL_DIM_LIMIT - 1].binding = value;
  symbols->bindings++;
}

bool tl_dim_equate(tl_symbols *symbols, tl_dim a, tl_dim b) {
  tl_dim difference = difference_of(symbols, a, b);
  tl_verdict verdict = compare_with_zero(symbols, difference);
  if (verdict == TL_UNDECIDED && tl_is_symbolic(difference)) solve(symbols, difference);
  return verdict != TL_DIFFERENT;
}
