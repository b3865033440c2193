/* A test program is a list of functions, each run on a fresh context that must end up empty. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sanitizer_options.h"
#include "tensorlet.h"

typedef struct test_case {
  const char *name;
  void (*run)(tl_context *context);
} test_case;

#define TEST(function) {#function, function}

static inline void check_at(bool holds, const char *text, const char *detail, const char *file,
                            int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\n  %s\n", file, line, text, detail);
  exit(1);
}

#define CHECK(condition) check_at((condition), #condition, "", __FILE__, __LINE__)

/* These two need `context` in scope. */
#define CHECK_OK(call) check_at((call) == TL_OK, #call, tl_message(context), __FILE__, __LINE__)
#define CHECK_FAILS(call, code, words)                                                             \
  check_at((call) == (code) && strstr(tl_message(context), words), #call, tl_message(context),     \
           __FILE__, __LINE__)

#define RUN_TESTS(...)                                                                             \
  int main(void) {                                                                                 \
    const test_case tests[] = {__VA_ARGS__};                                                       \
    return run_tests(tests, sizeof tests / sizeof *tests);                                         \
  }

static inline int run_tests(const test_case *tests, size_t count) {
  for (size_t i = 0; i < count; i++) {
    tl_context *context = tl_context_new(0);
    tests[i].run(context);
    tl_memory left = tl_context_memory(context);
    check_at(!left.handles && !left.bytes && !left.allocated_bytes, "memory leaked", tests[i].name,
             __FILE__, __LINE__);
    tl_context_delete(context);
  }
  printf("%zu passed, 0 failed\n", count);
  return 0;
}
