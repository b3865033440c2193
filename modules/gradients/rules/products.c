/* Products of matrices and tensors, and distances. */
#include <string.h>

#include "gradients/rule.h"

enum { EQUATION_ROOM = 64 };

/* The labels of an einsum, with "..." as one dot. */
typedef char labels[EQUATION_ROOM / 4];

static void split_equation(const char *equation, labels terms[3]) {
  for (int index = 0, length = 0; *equation; equation++) {
    if (*equation == ',' || *equation == '-') {
      index = *equation == ',' ? 1 : 2;
      length = 0;
    } else if (*equation != '>') {
      terms[index][length++] = *equation;
      if (*equation == '.') equation += 2;
    }
  }
}

static void write_labels(tl_text *text, const char *before, const char *term) {
  tl_text_add(text, before);
  for (; *term; term++) tl_text_append(text, *term == '.' ? "..." : term, *term == '.' ? 3 : 1);
}

/* Of one tensor if `b` has no handle. */
static tl_term einsum(tl_emitter *emitter, tl_term a, const char *a_labels, tl_term b,
                      const char *b_labels, const char *result) {
  char equation[EQUATION_ROOM];
  tl_text text = tl_text_over(equation, sizeof equation);
  write_labels(&text, "", a_labels);
  if (b.handle) write_labels(&text, ",", b_labels);
  write_labels(&text, "->", result);
  tl_setting settings[] = {{"equation", {TL_ATTR_STRING, (int)text.length, .text = equation}}, {0}};
  return tl_first(tl_emit_named(emitter, "Einsum", b.handle ? 2 : 1, (tl_term[]){a, b}, settings));
}

static tl_term derive_operand(tl_derivation *it, labels terms[3], int index) {
  const tl_term none = {0};
  const char *own = terms[index];
  const char *others = terms[!index];
  tl_term x = it->inputs[index];
  tl_term other = it->num_inputs > 1 ? it->inputs[!index] : none;
  /* Its labels, once each: first those that it alone has, which were summed over. */
  labels order = {0};
  labels shared = {'.'};
  bool repeats = false;
  for (const char *label = own; *label; label++) {
    char *list = strchr(others, *label) || strchr(terms[2], *label) ? shared : order;
    repeats |= strchr(own, *label) != label;
    if (*label != '.' && !strchr(list, *label)) list[strlen(list)] = *label;
  }
  size_t summed = strlen(order);
  memcpy(order + summed, shared, strlen(shared) + 1);
  bool is_plain = !summed && !repeats && !strchr(terms[2], '.');
  tl_term gradient = einsum(it->emitter, it->output_gradients[0], terms[2], other, others,
                            is_plain ? own : shared);
  if (is_plain) return gradient;
  tl_term source = repeats ? TL_EVALUATE(it, "places(x)", "x", x) : x;
  tl_term moved = einsum(it->emitter, source, own, none, "", order);
  gradient =
      TL_EVALUATE(it, "BroadcastTo(unbroadcast(v, Sum(moved, count_to(summed))), shape(moved))",
                  "v|moved|summed", gradient, moved, tl_number((double)summed));
  if (repeats) return TL_EVALUATE(it, "send_back(v, moved, x)", "v|moved|x", gradient, moved, x);
  return einsum(it->emitter, gradient, order, none, "", own);
}

static void derive_einsum(tl_derivation *it) {
  labels terms[3] = {{0}};
  split_equation(it->operation->attrs[0].text, terms);
  for (int i = 0; i < it->num_inputs; i++) {
    if (it->wanted[i]) it->input_gradients[i] = derive_operand(it, terms, i);
  }
}

const tl_rule tl_product_rules[] = {
    {"MatMul", "a|b",
     "da = @transpose_a ? MatMul(b, g, transpose_a = @transpose_b, transpose_b = 1)"
     "                  : MatMul(g, b, transpose_b = !@transpose_b);"
     "db = @transpose_b ? MatMul(g, a, transpose_a = 1, transpose_b = @transpose_a)"
     "                  : MatMul(a, g, transpose_a = !@transpose_a)"},
    {"_FusedMatMul", "a|b|first|second|third", "same = fused_ending(MatMul(a, b, @))"},
    {"Einsum", .derive = derive_einsum},
    {"Cross", "a|b", "da = Cross(b, g); db = Cross(g, a)"},
    {"Distances", "a|b",
     "da = @metric.cosine ? turn(a, b, g) : pull(a, b, weights);"
     "db = @metric.cosine ? turn(b, a, transposed(g)) : pull(b, a, transposed(weights));"
     "weights = @metric.euclidean ? DivNoNan(g, y) : 2 * g"},
    /* About the mean, so that a far origin costs no digits. */
    {"pull", "own|other|w",
     "unbroadcast((own - center) * Sum(w, -1, keep_dims = 1) - times(w, other - center), own);"
     "center = StopGradient(Mean(own, -2, keep_dims = 1))"},
    {"turn", "own|other|w",
     "unbroadcast((unit * Sum(unit * toward, -1, keep_dims = 1) - toward) / length(own), own);"
     "unit = own / length(own); toward = times(w, other / length(other))"},
    {"length", "v", "Sqrt(Sum(v * v, -1, keep_dims = 1))"},
    {0},
};
