/* Only the host can compile wasm. The C library has no such host, and interprets every scan. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Calls the module's `run`. `id` stands for these bytes alone, so the host may keep what it has
 * compiled. Negative if it may not compile. */
int32_t tl_host_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument);
