/* A SavedModel's checkpoint, or tensor bundle: variables/variables.index and its shards. */
#pragma once

#include "models/model.h"

typedef struct tl_bundle tl_bundle;

/* Reads the index and opens the shards. A file that is missing is an error only once a tensor is
 * read from it. NULL on failure, with the error in the env. */
tl_bundle *tl_bundle_open(const tl_model *model);
/* NULL is harmless. */
void tl_bundle_close(tl_bundle *bundle);
/* Gives an owned tensor, whose checksum holds. `slice` is empty for all of it, or else as RestoreV2
 * takes it: "6 4 0,3:-" is the first 3 rows of a 6 by 4 tensor. */
tl_code tl_bundle_read(tl_bundle *bundle, const char *key, const char *slice, tl_tensor **tensor);
