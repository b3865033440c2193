/* Weights that the TF.js converter has quantised. */
#pragma once

#include "tensor/tensor.h"

/* Fills a float32 or int32 tensor with level * scale + min, from as many uint8 or uint16 levels. */
void tl_dequantize(tl_tensor *tensor, tl_dtype stored, const void *levels, double scale,
                   double min);
