/* Threads, for js/wasm/pool.ts and worker.ts. Only the shared-memory binaries have this file. */
#include "base/parallel_pool.h"
#include "exports/exports.h"

__attribute__((import_module("env"), import_name("start_workers"))) void
tl_js_start_workers(void *stacks, size_t stack_bytes);

/* False if there is no room for their stacks. */
TL_EXPORT("useThreads") bool tl_js_use_threads(int size) {
  tl_js.context->env->threads = tl_threads_new(size, tl_js_start_workers);
  return tl_js.context->env->threads;
}

TL_EXPORT("serve") void tl_js_serve(int worker, uint32_t modules) {
  tl_threads_serve(tl_js.context->env->threads, worker, modules);
}

/* Workers claim no more work until they have linked that module too. */
TL_EXPORT("announceModule") void tl_js_announce_module(void) {
  tl_threads_add_module(tl_js.context->env->threads);
}

TL_EXPORT("abandon") void tl_js_abandon(int worker) {
  tl_threads_abandon(tl_js.context->env->threads, worker);
}
