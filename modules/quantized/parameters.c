#include "quantized/parameters.h"

#include "kernels/fill.h"
#include "ops/attrs.h"
#include "ops/eval.h"

static int nearest_within(double value, int least, int most) {
  return value > least ? (int)rint(TL_MIN(value, most)) : least;
}

tl_byte_range tl_output_range(const tl_tensor *zero_point, const tl_attr *clamp) {
  int lowest = -tl_sign_flip(zero_point->dtype);
  int least = nearest_within(clamp[0].real, lowest, lowest + UINT8_MAX);
  return (tl_byte_range){zero_point->dtype, tl_zero_point_in(zero_point), least,
                         nearest_within(clamp[1].real, least, lowest + UINT8_MAX)};
}

tl_code tl_require_one_or(const tl_call *call, int input, tl_dim count) {
  const tl_fact *fact = call->in[input];
  if (fact->rank < 1) return TL_OK;
  tl_dim size = fact->dims[0];
  if (fact->rank == 1 &&
      (size == 1 || size == count || !tl_is_constant(size) || !tl_is_constant(count)))
    return TL_OK;
  tl_bytes name = tl_word_at(call->def->inputs.names, input);
  return tl_reject(call, "%.*s %s must be a scalar or a vector of %s", (int)name.size, name.data,
                   tl_shape_phrase(fact).text, tl_dim_phrase(count).text);
}

const void *tl_spread(const tl_call *call, int input, size_t count) {
  const tl_tensor *tensor = call->in[input];
  if (tensor->size == count) return tensor->data;
  void *room = tl_room(call, count, tl_width(tensor->dtype));
  if (room) tl_fill(room, count, tl_width(tensor->dtype), tensor->data);
  return room;
}
