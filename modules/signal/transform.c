#include "signal/transform.h"

tl_code tl_fourier_fits(const tl_call *call, int axis, tl_dim length, tl_dim needed) {
  tl_dim available = call->in[0]->dims[axis];
  if (length >= 0 && (!available || !tl_is_constant(needed) || available >= needed)) return TL_OK;
  return tl_reject(call, "axis %d of %s does not suit an fft_length of %s", axis,
                   tl_shape_phrase(call->in[0]).text, tl_dim_phrase(length).text);
}

tl_code tl_fourier_real_length(const tl_call *call, tl_dim length, tl_dim *produced) {
  if (call->types[0] && call->types[1] &&
      2 * tl_width(call->types[0]) != tl_width(call->types[1])) {
    return tl_reject(call, "%s does not go with %s", tl_dtype_name(call->types[0]),
                     tl_dtype_name(call->types[1]));
  }
  tl_dim bins = tl_dim_add(tl_dim_div(length, 2), 1);
  bool inverse = call->def->variant & TL_FOURIER_INVERSE;
  *produced = inverse || !length ? length : bins;
  return tl_fourier_fits(call, call->in[0]->rank - 1, length, inverse ? bins : length);
}

tl_fft tl_fourier_of(const tl_call *call) {
  unsigned variant = call->def->variant;
  const tl_fact *output = call->out[0];
  return (tl_fft){
      .length = (size_t)(variant == TL_FOURIER_REAL ? tl_item(call->in[1], call->in[1]->size - 1)
                                                    : output->dims[output->rank - 1]),
      .wide = call->types[0] == TL_FLOAT64 || call->types[0] == TL_COMPLEX128,
      .real = variant & TL_FOURIER_REAL,
      .inverse = variant & TL_FOURIER_INVERSE,
  };
}

tl_code tl_fourier_prepare_last(tl_call *call, tl_tensor **prepared) {
  const tl_fact *output = call->out[0];
  bool known = !(call->def->variant & TL_FOURIER_REAL) || call->in[1]->data;
  if (!known || !tl_has_rank(output) || !tl_is_constant(output->dims[output->rank - 1]))
    return TL_OK;
  return tl_fourier_prepare(call, tl_fourier_of(call), prepared);
}
