/* A sequence of bytes outside linear memory, where an idle graph or stream waits until it is next
 * used. Only the instance that wrote an archive reads it, so it may hold addresses of constants,
 * and reading checks nothing. Writing allocates nothing, since it is done when memory is short. */
#pragma once

#include "tensor/tensor.h"

typedef struct tl_archive {
  tl_env *env;
  /* Copies the next bytes out to the archive while it is written, and in while it is read. */
  void (*transfer)(void *bytes, size_t count);
} tl_archive;

/* Writes or reads a variable as it lies in memory. */
#define TL_TRANSFER(archive, variable)                                                             \
  (archive)->transfer((void *)&(variable), sizeof(__typeof__(variable)))

void tl_archive_write_bytes(const tl_archive *archive, const void *bytes, size_t count);
/* With a NUL after them. NULL when out of memory. */
void *tl_archive_read_bytes(const tl_archive *archive, tl_arena *arena);

void tl_archive_write_elements(const tl_archive *archive, const tl_tensor *tensor);
/* Fills a tensor of the shape that was written, whose strings are still empty. */
tl_code tl_archive_read_elements(const tl_archive *archive, const tl_tensor *tensor);

void tl_archive_write_tensor(const tl_archive *archive, const tl_tensor *tensor);
/* An owned reference; NULL when out of memory. */
tl_tensor *tl_archive_read_tensor(const tl_archive *archive);
