/* Comparing dimensions, and learning what symbols stand for. */
#include "graphs/symbols/cells.h"

/* Rebuilds a tree with every bound symbol replaced. */
static tl_dim rebuild(tl_dim dim) {
  if (!tl_is_symbolic(dim)) return dim;
  const tl_cell *cell = tl_cell_of(dim);
  if (cell->kind == TL_CELL_SYMBOL) {
    if (cell->binding == TL_UNKNOWN) return tl_term(1, dim, 0);
    return rebuild(cell->binding);
  }
  tl_dim left = rebuild(cell->left);
  tl_dim right = rebuild(cell->right);
  switch (cell->kind) {
  case TL_CELL_TERM: return tl_dim_add(tl_dim_mul(left, cell->factor), right);
  case TL_CELL_PRODUCT: return tl_dim_mul(left, right);
  case TL_CELL_QUOTIENT: return tl_dim_div(left, right);
  default: return tl_dim_max(left, right);
  }
}

tl_dim tl_symbolic_resolve(tl_dim dim) {
  return tl_cell_of(dim)->owner->bindings ? rebuild(dim) : dim;
}

/* Whether the tree holds the atom `symbol` or, when that is TL_UNKNOWN, any fresh symbol. */
static bool contains(tl_dim dim, tl_dim symbol) {
  if (!tl_is_symbolic(dim)) return false;
  const tl_cell *cell = tl_cell_of(dim);
  if (cell->kind == TL_CELL_SYMBOL) return symbol == TL_UNKNOWN ? !cell->name.size : dim == symbol;
  return contains(cell->left, symbol) || contains(cell->right, symbol);
}

bool tl_symbolic_is_named(tl_dim dim) { return !contains(dim, TL_UNKNOWN); }

bool tl_dim_mentions(tl_dim dim, tl_dim symbol) {
  return tl_is_symbolic(symbol) && contains(dim, tl_cell_of(symbol)->left);
}

static tl_dim difference_of(tl_dim a, tl_dim b) {
  return tl_dim_sub(tl_dim_resolve(a), tl_dim_resolve(b));
}

static tl_verdict compare_with_zero(tl_dim dim) {
  if (dim == TL_UNKNOWN) return TL_UNDECIDED;
  if (tl_is_constant(dim)) return dim ? TL_DIFFERENT : TL_EQUAL;
  bool different = tl_constant_part(dim) % tl_common_factor(dim, 0) ||
                   tl_never_negative(tl_dim_sub(dim, 1)) || tl_never_negative(tl_dim_sub(-1, dim));
  return different ? TL_DIFFERENT : TL_UNDECIDED;
}

tl_verdict tl_symbolic_compare(tl_dim a, tl_dim b) { return compare_with_zero(difference_of(a, b)); }

/* Solves `zero` = 0 for a symbol that stands alone in one term: a fresh one if there is any,
 * else the newest. */
static void solve(tl_dim zero) {
  /* Each binding can lengthen the chain that `rebuild` follows, so they are counted out. */
  enum { MOST_BINDINGS = 1000 };
  /* NOLINTNEXTLINE(clang-analyzer-core.FixedAddressDereference): `zero` is symbolic */
  tl_symbols *symbols = tl_cell_of(zero)->owner;
  if (symbols->pauses || symbols->bindings >= MOST_BINDINGS) return;
  tl_dim chosen = TL_UNKNOWN;
  tl_dim value = TL_UNKNOWN;
  for (tl_dim rest = zero; tl_is_symbolic(rest); rest = tl_cell_of(rest)->right) {
    const tl_cell *term = tl_cell_of(rest);
    const tl_cell *atom = tl_cell_of(term->left);
    if (atom->kind != TL_CELL_SYMBOL || (atom->name.size && chosen != TL_UNKNOWN)) continue;
    tl_dim others = tl_dim_sub(tl_term(term->factor, term->left, 0), zero);
    tl_dim solution = tl_dim_div(others, term->factor);
    if (solution == TL_UNKNOWN || tl_dim_mul(solution, term->factor) != others) continue;
    if (contains(solution, term->left)) continue;
    if (atom->name.size && !tl_dim_is_named(solution)) continue;
    chosen = term->left;
    value = solution;
    if (!atom->name.size) break;
  }
  if (chosen == TL_UNKNOWN) return;
  tl_cell_of(chosen)->binding = value;
  symbols->bindings++;
}

bool tl_symbolic_equate(tl_dim a, tl_dim b) {
  tl_dim difference = difference_of(a, b);
  tl_verdict verdict = compare_with_zero(difference);
  if (verdict == TL_UNDECIDED && tl_is_symbolic(difference)) solve(difference);
  return verdict != TL_DIFFERENT;
}
