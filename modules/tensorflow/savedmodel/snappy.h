/* Snappy, in which TensorFlow 1 may have compressed the blocks of a checkpoint's index. */
#pragma once

#include "tensorlet.h"

/* Takes the unpacked size off the front of `packed`. False if the rest could not give that much. */
bool tl_snappy_size(tl_bytes *packed, size_t *size);
/* False unless the rest gives exactly `size` bytes. */
bool tl_snappy_unpack(tl_bytes packed, uint8_t *out, size_t size);
