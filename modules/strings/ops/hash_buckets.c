/* Ops that hash strings to buckets. */
#include "hashing/fingerprint.h"
#include "ops/timing.h"
#include "strings/hashes.h"
#include "strings/writing.h"

enum { FAST, LEGACY, STRONG };

static tl_code hash_shape(tl_call *call) {
  TL_TRY(tl_require_least(call, "'num_buckets'", call->attrs[0].integer, 1));
  if (call->def->variant == STRONG && call->attrs[1].count != 2) {
    return tl_reject(call, "'key' must be 2 integers, not %d", call->attrs[1].count);
  }
  return tl_shape_like_input(call);
}

static uint64_t hash_of(const tl_call *call, tl_bytes text) {
  if (call->def->variant == FAST) return tl_fingerprint(text.data, text.size);
  if (call->def->variant == LEGACY) return tl_murmur_hash(text);
  const int64_t *key = call->attrs[1].integers;
  return tl_sip_hash(text, (uint64_t)key[0], (uint64_t)key[1]);
}

static tl_code hash_eval(tl_call *call) {
  uint64_t *out = call->out[0]->data;
  for (size_t i = 0; i < call->in[0]->size; i++) {
    out[i] = hash_of(call, tl_string_at(call->in[0], i)) % (uint64_t)call->attrs[0].integer;
  }
  return TL_OK;
}

#define HASHES(op_name, input_name, kind)                                                          \
  .name = (op_name), .inputs = {(input_name), {TL_STRING}}, .outputs = {"output", {TL_INT64}},     \
  .variant = (kind), .shape = hash_shape, .time = tl_time_by_shape, .eval = hash_eval
#define BUCKETS {"num_buckets", TL_ATTR_INT}

const tl_op_def tl_hash_buckets_ops[] = {
    {HASHES("StringToHashBucketFast", "input", FAST), .attrs = TL_ATTRS(BUCKETS)},
    {HASHES("StringToHashBucket", "string_tensor", LEGACY), .attrs = TL_ATTRS(BUCKETS)},
    {HASHES("StringToHashBucketStrong", "input", STRONG),
     .attrs = TL_ATTRS(BUCKETS, {"key", TL_ATTR_INTS})},
    {0},
};
