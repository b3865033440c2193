/* Runs several cheap float32 maps on a strip of elements that stays in registers, which saves
 * their stores and lets a division or a root overlap the rest. The bits are those of the loops. */
#pragma once

#include "kernels/maps/map.h"

enum { TL_STRIP_BYTES = TL_REPEAT_BYTES };

typedef enum tl_strip_action {
  TL_STRIP_NONE, /* ends a list of steps */
  TL_STRIP_LOAD,
  TL_STRIP_STORE,
  /* The strip is the first operand. */
  TL_STRIP_ADD,
  TL_STRIP_MUL,
  TL_STRIP_SUB,
  TL_STRIP_DIV,
  TL_STRIP_SQUARE,
  TL_STRIP_ABS,
  TL_STRIP_SQRT,
  TL_STRIP_RELU,
  TL_STRIP_RELU6,
} tl_strip_action;

typedef struct tl_strip_step {
  tl_strip_action action;
  tl_operand operand;
} tl_strip_step;

/* The first step is a load, and `bytes` is whole strips. */
void tl_run_strips(const tl_strip_step *steps, size_t bytes);
