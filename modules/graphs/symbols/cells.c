#include "graphs/symbols/cells.h"

#include <string.h>

#include "hashing/fingerprint.h"
#include "kernels/fill.h"

/* Shapes of real models stay under 40 cells. */
enum { HEAVIEST_TREE = 96 };

static tl_dim fresh_symbol(tl_symbols *symbols) {
  char name[16];
  tl_text text = tl_text_over(name, sizeof name);
  if (symbols->names_fresh) tl_text_format(&text, "_K%zu", symbols->count);
  return tl_dim_symbol(symbols, (tl_bytes){name, text.length});
}

void tl_symbols_name_fresh(tl_symbols *symbols) { symbols->names_fresh = true; }

static const tl_algebra algebra = {
    .add = tl_symbolic_add,
    .multiply = tl_symbolic_multiply,
    .divide = tl_symbolic_divide,
    .maximum = tl_symbolic_maximum,
    .compare = tl_symbolic_compare,
    .equate = tl_symbolic_equate,
    .resolve = tl_symbolic_resolve,
    .is_named = tl_symbolic_is_named,
    .write = tl_symbolic_write,
    .fresh = fresh_symbol,
};

tl_symbols *tl_symbols_new(tl_env *env) {
  tl_symbols *symbols = tl_alloc_zeroed(env, sizeof *symbols);
  if (symbols) *symbols = (tl_symbols){.algebra = &algebra, .env = env};
  return symbols;
}

void tl_symbols_delete(tl_symbols *symbols) {
  if (!symbols) return;
  tl_arena_free(symbols->env, &symbols->arena);
  tl_free(symbols->env, symbols);
}

tl_code tl_symbols_status(tl_symbols *symbols) {
  if (!symbols || !symbols->out_of_memory) return TL_OK;
  symbols->out_of_memory = false;
  return tl_fail(symbols->env, TL_RESOURCE_EXHAUSTED, "out of memory for symbolic dimensions");
}

void tl_symbols_pause(tl_symbols *symbols, int change) { symbols->pauses += change; }

size_t tl_symbols_bindings(const tl_symbols *symbols) { return symbols->bindings; }

/* The bucket that holds an equal cell, or the empty one where it belongs. */
/* The fields that, with the name, tell cells apart. They have no padding between them. */
enum { KEY_BYTES = offsetof(tl_cell, weight) - offsetof(tl_cell, left) };

static bool same_cell(const tl_cell *a, const tl_cell *b) {
  return !memcmp(&a->left, &b->left, KEY_BYTES) && tl_same_bytes(a->name, b->name);
}

static tl_dim intern(tl_symbols *symbols, const tl_cell *wanted) {
  tl_cell **place = &symbols->root;
  uint64_t hash = tl_fingerprint((const char *)&wanted->left, KEY_BYTES);
  for (; *place && !same_cell(*place, wanted); hash >>= 2) place = &(*place)->branches[hash & 3];
  if (!*place) {
    tl_cell *cell =
        tl_arena_alloc(symbols->env, &symbols->arena, (uint64_t)wanted->name.size + sizeof *cell);
    if (!cell) {
      symbols->out_of_memory = true;
      return TL_UNKNOWN;
    }
    *cell = *wanted;
    tl_copy(cell + 1, wanted->name.data, wanted->name.size);
    cell->name.data = (const char *)(cell + 1);
    cell->binding = TL_UNKNOWN;
    cell->serial = ++symbols->count;
    cell->owner = symbols;
    cell->algebra = &algebra;
    *place = cell;
  }
  return TL_DIM_LIMIT + (tl_dim)(uintptr_t)*place;
}

static uint32_t weight_of(tl_dim dim) {
  if (dim == TL_UNKNOWN) return HEAVIEST_TREE;
  return tl_is_constant(dim) ? 0 : tl_cell_of(dim)->weight;
}

tl_dim tl_cell_intern(tl_cell_kind kind, tl_dim left, tl_dim right, int64_t factor) {
  tl_cell cell = {.left = left,
                  .right = right,
                  .factor = factor,
                  .kind = kind,
                  .weight = 1 + weight_of(left) + weight_of(right)};
  if (cell.weight > HEAVIEST_TREE) return TL_UNKNOWN;
  return intern(tl_cell_of(TL_MAX(left, right))->owner, &cell);
}

tl_dim tl_term(int64_t factor, tl_dim monomial, tl_dim rest) {
  if (!factor) return rest;
  if (factor >= TL_DIM_LIMIT || factor <= -TL_DIM_LIMIT) return TL_UNKNOWN;
  return tl_cell_intern(TL_CELL_TERM, monomial, rest, factor);
}

tl_dim tl_dim_symbol(tl_symbols *symbols, tl_bytes name) {
  uint64_t number = name.size ? tl_fingerprint(name.data, name.size) : symbols->count;
  return tl_term(
      1,
      intern(
          symbols,
          &(tl_cell){.factor = (int64_t)number, .kind = TL_CELL_SYMBOL, .weight = 1, .name = name}),
      0);
}

tl_dim tl_constant_part(tl_dim dim) {
  while (tl_is_symbolic(dim)) dim = tl_cell_of(dim)->right;
  return dim;
}

bool tl_never_negative(tl_dim dim) {
  if (!tl_is_symbolic(dim)) return tl_is_constant(dim) && dim >= 0;
  const tl_cell *cell = tl_cell_of(dim);
  if (cell->kind == TL_CELL_SYMBOL) return true;
  bool left = tl_never_negative(cell->left);
  bool right = tl_never_negative(cell->right);
  return cell->kind == TL_CELL_MAXIMUM ? left || right : left && right && cell->factor >= 0;
}

int64_t tl_common_factor(tl_dim dim, int64_t start) {
  for (; tl_is_symbolic(dim); dim = tl_cell_of(dim)->right) {
    for (int64_t other = tl_cell_of(dim)->factor; other;) {
      int64_t remainder = start % other;
      start = other;
      other = remainder;
    }
  }
  return start < 0 ? -start : start;
}
