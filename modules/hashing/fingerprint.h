/* FarmHash's Fingerprint64, by which TensorFlow assigns strings to buckets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t tl_fingerprint(const char *bytes, size_t size);
