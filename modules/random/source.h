/* Random numbers for an op, a block at a time. The same seeds give the same numbers on every call;
 * with both seeds 0, each call draws afresh. */
#pragma once

#include "ops/rules.h"

enum { TL_RANDOM_BLOCK = 512 };

/* A random op declares these attributes first. */
#define TL_SEED_ATTRS                                                                              \
  TL_ATTRS({"seed", TL_ATTR_INT, .optional = true}, {"seed2", TL_ATTR_INT, .optional = true})

/* The numbers of one block. They depend on no other block's, so any thread may draw them. */
typedef struct tl_random_source {
  uint64_t key[2];
  size_t block;
  uint32_t draws; /* so far */
} tl_random_source;

/* Room for a draw. */
typedef union tl_random_values {
  float f32[TL_RANDOM_BLOCK + TL_OVERREAD];
  double f64[TL_RANDOM_BLOCK + TL_OVERREAD];
} tl_random_values;

/* That of block 0. */
tl_random_source tl_random_source_of(const tl_call *call);

static inline tl_random_source tl_random_block(tl_random_source source, size_t block) {
  return (tl_random_source){{source.key[0], source.key[1]}, block};
}

/* Each draws up to TL_RANDOM_BLOCK fresh numbers: float64 if `dtype` is, and else float32. Uniform
 * ones lie in [0, 1), and `dtype` holds them exactly. */
void tl_draw_uniform(tl_random_source *source, tl_dtype dtype, tl_random_values *values,
                     size_t count);
void tl_draw_normal(tl_random_source *source, tl_dtype dtype, tl_random_values *values,
                    size_t count);
