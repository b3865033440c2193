/* Include it once in a program. */
#pragma once

/* In wasm, a stack trace for each allocation would take nearly all the time. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): ASan calls it by this name. */
const char *__asan_default_options(void) { return "malloc_context_size=0:quarantine_size_mb=16"; }
