/* The host's side of the thread pool. Only the shared-memory binaries have these. */
#pragma once

#include "base/parallel.h"

/* A pool that lasts as long as linear memory; NULL when that is full. At the first large job it
 * calls `start_workers`, once: worker w, from 1 to size - 1, has the stack that ends at
 * stacks + w * stack_bytes, and calls tl_threads_serve. Any of them may start late, or never. */
tl_threads *tl_threads_new(int size, void (*start_workers)(void *stacks, size_t stack_bytes));
/* The caller has linked another module, whose functions the next job may call. */
void tl_threads_add_module(tl_threads *threads);
/* Serves jobs until one needs more `modules` than the worker has linked, or the host ends the
 * thread. It needs tl_engine_clock. */
void tl_threads_serve(tl_threads *threads, int worker, uint32_t modules);
/* For a worker whose tl_threads_serve trapped: the caller stops waiting for it, and fails. */
void tl_threads_abandon(tl_threads *threads, int worker);
