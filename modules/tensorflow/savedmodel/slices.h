/* Boxes within a tensor. A partitioned variable is saved, and restored, one such slice at a time.
 */
#pragma once

#include "models/protobuf.h"
#include "tensor/tensor.h"

/* As a length: all of the axis. */
enum { TL_WHOLE_AXIS = -1 };

typedef struct tl_slice {
  int64_t starts[TL_MAX_RANK];
  int64_t lengths[TL_MAX_RANK];
} tl_slice;

/* These give false unless the slice lies within `whole`, of which only the shape is read. */
bool tl_slice_parse(const char *text, const tl_tensor *whole, tl_slice *slice);
/* From a TensorSliceProto. */
bool tl_slice_decode(tl_decoder *decoder, tl_span message, const tl_tensor *whole, tl_slice *slice);

void tl_slice_dims(const tl_slice *slice, const tl_tensor *whole, tl_dim *dims);
/* The key under which a slice of the tensor `name` is stored, in a block that the caller frees. Its
 * `data` is NULL when out of memory. */
tl_bytes tl_slice_key(tl_env *env, const char *name, int rank, const tl_slice *slice);
/* Copies what two slices have in common, and gives how many elements that is. Strings are retained.
 */
size_t tl_slice_copy(tl_env *env, tl_tensor *to, const tl_slice *to_slice, const tl_tensor *from,
                     const tl_slice *from_slice);
