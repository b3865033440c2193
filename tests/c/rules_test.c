/* What shape rules are built on: messages, symbolic dimensions and layouts. */
#include "api/context.h"
#include "check.h"
#include "graphs/symbols/symbols.h"
#include "ops/shape_signature.h"

#define CHECK_TEXT(expected, ...)                                                                  \
  do {                                                                                             \
    char found[128];                                                                               \
    tl_text text = tl_text_over(found, sizeof found);                                              \
    tl_text_format(&text, __VA_ARGS__);                                                            \
    check_at(!strcmp(found, expected), expected, found, __FILE__, __LINE__);                       \
  } while (0)

static void text_that_does_not_fit_is_cut(tl_context *context) {
  const int64_t list[] = {1, INT64_MIN};
  CHECK_TEXT("[1,-9223372036854775808] []", "%s %s", tl_list_phrase(2, list).text,
             tl_list_phrase(0, list).text);
  char little[6];
  tl_text cut = tl_text_over(little, sizeof little);
  tl_text_format(&cut, "%s", "abc");
  tl_text_format(&cut, "%d", 12345);
  tl_text_add(&cut, "more");
  CHECK(!strcmp(little, "abc12") && cut.length == 5);
}

static void equal_expressions_are_one_dimension(tl_context *context) {
  tl_symbols *symbols = tl_symbols_new(context->env);
  tl_dim t = tl_dim_symbol(symbols, (tl_bytes){"T", 1});
  tl_dim n = tl_dim_symbol(symbols, (tl_bytes){"N", 1});
  tl_dim squares = tl_dim_sub(tl_dim_mul(t, t), tl_dim_mul(n, n));
  CHECK(tl_dim_mul(tl_dim_add(t, n), tl_dim_sub(t, n)) == squares);
  CHECK(tl_dim_max(t, n) == tl_dim_max(n, t));
  CHECK(tl_dim_fresh(symbols) != tl_dim_fresh(symbols));
  CHECK_TEXT("2*T+N-3", "%s", tl_dim_phrase(tl_dim_add(tl_dim_sub(n, 3), tl_dim_mul(2, t))).text);
  CHECK(tl_dim_equate(n, tl_dim_add(t, 1)));
  CHECK_TEXT("-2*T-1", "%s", tl_dim_phrase(tl_dim_resolve(squares)).text);
  tl_symbols_delete(symbols);
}

static void a_signature_spreads_what_is_known(tl_context *context) {
  tl_fact facts[5];
  tl_fact *in[] = {&facts[0], &facts[1], &facts[2]};
  tl_fact *out[] = {&facts[3], &facts[4]};
  for (int i = 0; i < 5; i++) tl_fact_clear(&facts[i]);
  *in[2] = (tl_fact){.dims = {7}, .rank = 1};
  tl_call call = {.env = context->env,
                  .symbols = tl_symbols_new(context->env),
                  .def = &(tl_op_def){.shape_signature = "[n,4] * [n] -> [K,n] [K]"},
                  .num_inputs = 3,
                  .in = in,
                  .out = out};
  CHECK_OK(tl_unify_signature(&call));
  CHECK_TEXT("[7,4] [...] [?,7]", "%s %s %s", tl_shape_phrase(in[0]).text,
             tl_shape_phrase(in[1]).text, tl_shape_phrase(out[0]).text);
  CHECK(tl_is_symbolic(out[0]->dims[0]) && out[0]->dims[0] == out[1]->dims[0]);
  in[2]->dims[0] = 8;
  CHECK_FAILS(tl_unify_signature(&call), TL_INVALID_ARGUMENT, "[7,4] does not match axis 0 of [8]");
  tl_symbols_delete(call.symbols);
}

RUN_TESTS(TEST(text_that_does_not_fit_is_cut), TEST(equal_expressions_are_one_dimension),
          TEST(a_signature_spreads_what_is_known))
