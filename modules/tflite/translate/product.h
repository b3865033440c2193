/* What the translations of convolutions and matrix products share. */
#pragma once

#include "tflite/translate/operator.h"

typedef struct tl_lite_product {
  tl_lite_tensor *input, *weights, *bias;
  tl_lite_tensor *output; /* NULL for a real result */
  int64_t activation;
} tl_lite_product;

/* `channel_axis` is that of the weights along which the outputs lie. */
bool tl_lite_runs_as_integers(const tl_lite_product *p, int channel_axis);
/* Whether the integer op itself rounds to the output's bytes. */
bool tl_lite_gives_bytes(const tl_lite_product *p);
/* The node of an integer op; and, once it has its attributes, the stored output. */
tl_edge tl_lite_emit_integer(tl_lite *r, const char *type, const tl_lite_product *p, tl_edge x,
                             tl_edge filter);
tl_edge tl_lite_finish_integer(tl_lite *r, const tl_lite_product *p, tl_edge node);

/* Translates a TRANSPOSE_CONV, if it can run as integers. (transposed.c) */
bool tl_lite_transpose_conv_bytes(tl_lite *r, const tl_lite_operator *op);
