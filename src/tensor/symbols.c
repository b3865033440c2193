#include "tensor/symbols.h"

#include <string.h>

/* Shapes of real models stay under 40 cells. */
enum { HEAVIEST_TREE = 96 };

tl_symbols *tl_symbols_new(tl_env *env) {
  tl_symbols *symbols = tl_alloc_zeroed(env, sizeof *symbols);
  if (symbols) symbols->env = env;
  return symbols;
}

void tl_symbols_delete(tl_symbols *symbols) {
  if (!symbols) return;
  tl_arena_free(symbols->env, &symbols->names);
  tl_free(symbols->env, symbols->cells);
  tl_free(symbols->env, symbols->buckets);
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
static uint32_t *bucket_for(const tl_symbols *symbols, const tl_cell *wanted) {
  const uint64_t mixer = 0x9e3779b97f4a7c15U;
  uint64_t hash = ((uint64_t)wanted->left * mixer + (uint64_t)wanted->right) * mixer;
  for (size_t i = (hash + (uint64_t)wanted->factor) * mixer >> 32;; i++) {
    uint32_t *bucket = &symbols->buckets[i & (symbols->bucket_count - 1)];
    if (!*bucket) return bucket;
    const tl_cell *cell = &symbols->cells[*bucket - 1];
    if (cell->kind == wanted->kind && cell->left == wanted->left && cell->right == wanted->right &&
        cell->factor == wanted->factor) {
      return bucket;
    }
  }
}

static tl_code make_room(tl_symbols *symbols) {
  tl_env *env = symbols->env;
  TL_TRY(tl_reserve(env, &symbols->cells, &symbols->capacity, symbols->count + 1, sizeof(tl_cell)));
  if (symbols->bucket_count >= symbols->capacity * 2) return TL_OK;
  uint32_t *buckets = tl_alloc_zeroed(env, (uint64_t)symbols->capacity * 2 * sizeof *buckets);
  TL_TRY_ALLOC(buckets);
  tl_free(env, symbols->buckets);
  symbols->buckets = buckets;
  symbols->bucket_count = symbols->capacity * 2;
  for (uint32_t i = 0; i < symbols->count; i++) *bucket_for(symbols, &symbols->cells[i]) = i + 1;
  return TL_OK;
}

static uint32_t weight_of(const tl_symbols *symbols, tl_dim dim) {
  if (dim == TL_UNKNOWN) return HEAVIEST_TREE;
  return tl_is_constant(dim) ? 0 : tl_cell_of(symbols, dim).weight;
}

tl_dim tl_cell_intern(tl_symbols *symbols, tl_cell_kind kind, tl_dim left, tl_dim right,
                      int64_t factor) {
  uint32_t weight = 1 + weight_of(symbols, left) + weight_of(symbols, right);
  if (weight > HEAVIEST_TREE) return TL_UNKNOWN;
  if (make_room(symbols) != TL_OK) {
    symbols->out_of_memory = true;
    return TL_UNKNOWN;
  }
  tl_cell cell = {kind, weight, left, right, factor, TL_UNKNOWN, NULL};
  uint32_t *bucket = bucket_for(symbols, &cell);
  if (!*bucket) {
    symbols->cells[symbols->count++] = cell;
    *bucket = (uint32_t)symbols->count;
  }
  return TL_DIM_LIMIT + *bucket;
}

tl_dim tl_term(tl_symbols *symbols, int64_t factor, tl_dim monomial, tl_dim rest) {
  if (!factor) return rest;
  if (factor >= TL_DIM_LIMIT || factor <= -TL_DIM_LIMIT) return TL_UNKNOWN;
  return tl_cell_intern(symbols, TL_CELL_TERM, monomial, rest, factor);
}

tl_dim tl_dim_symbol(tl_symbols *symbols, tl_bytes name) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < name.size; i++) hash = (hash ^ (uint8_t)name.data[i]) * 0x100000001b3U;
  /* `left` steps past other names with the same hash. */
  for (tl_dim attempt = 1;; attempt++) {
    tl_dim atom = tl_cell_intern(symbols, TL_CELL_SYMBOL, attempt, 0, (int64_t)hash);
    if (atom == TL_UNKNOWN) return atom;
    const char **stored = &symbols->cells[atom - TL_DIM_LIMIT - 1].name;
    if (!*stored) *stored = tl_arena_copy(symbols->env, &symbols->names, name.data, name.size);
    if (!*stored) {
      symbols->out_of_memory = true;
      return TL_UNKNOWN;
    }
    if (strlen(*stored) == name.size && !memcmp(*stored, name.data, name.size)) {
      return tl_term(symbols, 1, atom, 0);
    }
  }
}

tl_dim tl_dim_fresh(tl_symbols *symbols) {
  tl_dim atom = tl_cell_intern(symbols, TL_CELL_SYMBOL, 0, 0, (int64_t)symbols->count);
  return tl_term(symbols, 1, atom, 0);
}

tl_dim tl_constant_part(const tl_symbols *symbols, tl_dim dim) {
  while (tl_is_symbolic(dim)) dim = tl_cell_of(symbols, dim).right;
  return dim;
}

bool tl_never_negative(const tl_symbols *symbols, tl_dim dim) {
  if (!tl_is_symbolic(dim)) return tl_is_constant(dim) && dim >= 0;
  tl_cell cell = tl_cell_of(symbols, dim);
  if (cell.kind == TL_CELL_SYMBOL) return true;
  bool left = tl_never_negative(symbols, cell.left);
  bool right = tl_never_negative(symbols, cell.right);
  return cell.kind == TL_CELL_MAXIMUM ? left || right : left && right && cell.factor >= 0;
}

int64_t tl_common_factor(const tl_symbols *symbols, tl_dim dim, int64_t start) {
  for (; tl_is_symbolic(dim); dim = tl_cell_of(symbols, dim).right) {
    for (int64_t other = tl_cell_of(symbols, dim).factor; other;) {
      int64_t remainder = start % other;
      start = other;
      other = remainder;
    }
  }
  return start < 0 ? -start : start;
}
