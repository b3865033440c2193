/* Only the host can compile wasm. The C library has no such host, and always interprets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TL_CODE_REFUSED = -1, TL_CODE_UNKNOWN = -2 };

extern const bool tl_has_host;

/* A number that no other module has had. */
uint32_t tl_new_code_id(void);

/* Calls the module's `run`. `id` stands for these bytes alone, so the host may keep what it has
 * compiled. Gives TL_CODE_REFUSED if it may not compile. With a size of 0 it compiles nothing, and
 * gives TL_CODE_UNKNOWN unless it has kept the module. */
int32_t tl_host_run_code(uint32_t id, const uint8_t *module, size_t size, int32_t argument);

/* Generated code passes the address of one to its import `call`, and gets back what `run` gives. */
typedef struct tl_callback {
  int32_t (*run)(struct tl_callback *callback);
} tl_callback;
