/* The hashes by which TensorFlow assigns strings to buckets, beside that of hashing/fingerprint.h.
 */
#pragma once

#include "tensorlet.h"

/* MurmurHash64A, with TensorFlow's seed. */
uint64_t tl_murmur_hash(tl_bytes text);
/* SipHash-2-4. */
uint64_t tl_sip_hash(tl_bytes text, uint64_t key_low, uint64_t key_high);
/* One fingerprint of two. */
uint64_t tl_join_fingerprints(uint64_t first, uint64_t second);
