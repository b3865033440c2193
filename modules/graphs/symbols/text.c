/* Dimensions as text, in both directions. */
#include "base/text.h"
#include "graphs/symbols/cells.h"

static void write_sum(tl_text *text, tl_dim dim, tl_dim extra);

static void write_operand(tl_text *text, tl_dim dim, tl_dim extra) {
  bool bare = tl_is_constant(dim);
  if (!bare) {
    const tl_cell *term = tl_cell_of(dim);
    bare = term->factor == 1 && tl_cell_of(term->left)->kind == TL_CELL_SYMBOL &&
           tl_is_constant(term->right) && term->right + extra == 0;
  }
  if (!bare) tl_text_add(text, "(");
  write_sum(text, dim, extra);
  if (!bare) tl_text_add(text, ")");
}

static void write_quotient(tl_text *text, const tl_cell *cell, tl_dim extra) {
  write_operand(text, cell->left, extra);
  tl_text_add(text, "/");
  write_operand(text, cell->right, 0);
}

static void write_monomial(tl_text *text, tl_dim monomial, bool alone) {
  const tl_cell *cell = tl_cell_of(monomial);
  if (cell->kind == TL_CELL_SYMBOL) {
    tl_text_append(text, cell->name.data, cell->name.size);
    if (!cell->name.size) tl_text_add(text, "?");
  } else if (cell->kind == TL_CELL_PRODUCT) {
    write_monomial(text, cell->right, false);
    tl_text_add(text, "*");
    write_monomial(text, cell->left, false);
  } else if (cell->kind == TL_CELL_MAXIMUM) {
    tl_text_add(text, "max(");
    write_sum(text, cell->left, 0);
    tl_text_add(text, ",");
    write_sum(text, cell->right, 0);
    tl_text_add(text, ")");
  } else {
    if (!alone) tl_text_add(text, "(");
    write_quotient(text, cell, 0);
    if (!alone) tl_text_add(text, ")");
  }
}

/* Oldest term first, without the constant. */
static void write_terms(tl_text *text, tl_dim dim) {
  const tl_cell *term = tl_cell_of(dim);
  bool first = tl_is_constant(term->right);
  if (!first) write_terms(text, term->right);
  tl_text_add(text, term->factor < 0 ? "-" : first ? "" : "+");
  int64_t size = term->factor < 0 ? -term->factor : term->factor;
  if (size != 1) tl_text_format(text, "%" PRId64 "*", size);
  write_monomial(text, term->left, size == 1 && (term->factor > 0 || !first));
}

/* Writes dim + extra. */
static void write_sum(tl_text *text, tl_dim dim, tl_dim extra) {
  tl_dim constant = tl_dim_add(tl_constant_part(dim), extra);
  if (tl_is_constant(dim)) {
    tl_text_format(text, "%" PRId64, constant);
    return;
  }
  const tl_cell *term = tl_cell_of(dim);
  const tl_cell *atom = tl_cell_of(term->left);
  if (term->factor == 1 && tl_is_constant(term->right) && atom->kind == TL_CELL_QUOTIENT &&
      tl_is_constant(atom->right)) {
    /* (T-1)/2 reads better than (T+1)/2-1. */
    write_quotient(text, atom, tl_dim_mul(constant, atom->right));
    return;
  }
  write_terms(text, dim);
  if (constant) tl_text_format(text, "%+" PRId64, constant);
}

void tl_symbolic_write(tl_text *text, tl_dim dim) { write_sum(text, dim, 0); }

/* A mistake gives TL_UNKNOWN, which arithmetic carries to the end. */
typedef struct parser {
  tl_symbols *symbols;
  const char *at;
  int depth;
  bool failed;
} parser;

enum { DEEPEST_NESTING = 32 };

static tl_dim parse_sum(parser *p);

static bool take(parser *p, const char *token) {
  while (*p->at == ' ') p->at++;
  const char *rest = tl_after_prefix(p->at, token);
  if (rest) p->at = rest;
  return rest;
}

static tl_dim parse_until(parser *p, const char *closer) {
  tl_dim dim = parse_sum(p);
  p->failed |= !take(p, closer);
  return dim;
}

static bool is_letter(char c) {
  return c == '_' || c & 0x80 || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

static tl_dim parse_word(parser *p) {
  const char *start = p->at;
  if (is_letter(*start)) {
    while (is_letter(*p->at) || tl_is_digit(*p->at)) p->at++;
    return tl_dim_symbol(p->symbols, (tl_bytes){start, (size_t)(p->at - start)});
  }
  tl_dim number = 0;
  while (tl_is_digit(*p->at)) number = tl_dim_add(tl_dim_mul(number, 10), *p->at++ - '0');
  p->failed |= p->at == start;
  return number;
}

static tl_dim parse_factor(parser *p) {
  p->failed |= p->depth == DEEPEST_NESTING;
  if (p->failed) return TL_UNKNOWN;
  p->depth++;
  tl_dim dim;
  bool larger = take(p, "max(");
  if (larger || take(p, "min(")) {
    dim = parse_until(p, ",");
    dim = (larger ? tl_dim_max : tl_dim_min)(dim, parse_until(p, ")"));
  } else if (take(p, "(")) {
    dim = parse_until(p, ")");
  } else if (take(p, "-")) {
    dim = tl_dim_sub(0, parse_factor(p));
  } else {
    dim = parse_word(p);
  }
  p->depth--;
  return dim;
}

static tl_dim parse_product(parser *p) {
  tl_dim dim = parse_factor(p);
  while (take(p, "*") || take(p, "/") || take(p, "%")) {
    char sign = p->at[-1];
    tl_dim next = parse_factor(p);
    dim = (sign == '*' ? tl_dim_mul : sign == '/' ? tl_dim_div : tl_dim_mod)(dim, next);
  }
  return dim;
}

static tl_dim parse_sum(parser *p) {
  tl_dim dim = parse_product(p);
  while (take(p, "+") || take(p, "-")) {
    bool plus = p->at[-1] == '+';
    tl_dim next = parse_product(p);
    dim = (plus ? tl_dim_add : tl_dim_sub)(dim, next);
  }
  return dim;
}

static tl_code finish(const parser *p, const char *text, const char *what) {
  TL_TRY(tl_symbols_status(p->symbols));
  if (!p->failed && !*p->at) return TL_OK;
  return tl_fail(p->symbols->env, TL_INVALID_ARGUMENT,
                 "%s is not %s such as 8, T, T-2 or (T-3)/2+1", text, what);
}

tl_code tl_dim_parse(tl_symbols *symbols, const char *text, tl_dim *dim) {
  parser p = {symbols, text, 0, false};
  *dim = parse_sum(&p);
  p.failed |= *dim == TL_UNKNOWN;
  return finish(&p, text, "a dimension");
}

tl_code tl_dims_parse(tl_symbols *symbols, const char *text, int *rank, tl_dim *dims) {
  parser p = {symbols, text, 0, false};
  p.failed = !take(&p, "[");
  for (*rank = 0; !p.failed && !take(&p, "]");) {
    p.failed = *rank == TL_MAX_RANK || (*rank && !take(&p, ","));
    if (p.failed) break;
    tl_dim dim = TL_UNKNOWN;
    if (!take(&p, "?")) {
      dim = parse_sum(&p);
      p.failed |= dim == TL_UNKNOWN || dim < 0;
    }
    dims[(*rank)++] = dim;
  }
  _Static_assert(TL_MAX_RANK == 8, "the message states the limit");
  return finish(&p, text, "a shape of at most 8 sizes");
}
