/* The state of a cascade, to and from the forms in which users know it. */
#include "kernels/tile_helpers.h"
#include "signal/kernels/iir.h"
#include "signal/kernels/samples.h"

static size_t series_of(const tl_iir *iir) { return iir->shape.outer * iir->shape.inner; }

uint64_t tl_iir_state_bytes(const tl_iir *iir) {
  uint64_t slots = (uint64_t)iir->sections * (TL_IIR_SUMS + iir->order);
  return slots * divide_up(series_of(iir), TL_IIR_GROUP) * TL_IIR_GROUP * sizeof(double);
}

static double *slot_at(const tl_iir *iir, size_t series, size_t section, size_t slot) {
  double *state = tl_iir_section_of(iir, series / TL_IIR_GROUP, section).state;
  return state + slot * TL_IIR_GROUP + series % TL_IIR_GROUP;
}

void tl_iir_settle(const tl_iir *iir) {
  const tl_around *shape = &iir->shape;
  size_t first = iir->reverse ? shape->length - 1 : 0;
  for (size_t series = 0; series < series_of(iir); series++) {
    size_t frame = series / shape->inner * shape->length + first;
    double x = tl_load_real(iir->wide, iir->in, frame * shape->inner + series % shape->inner);
    for (size_t section = 0; section < iir->sections; section++) {
      const double *b = tl_iir_section_of(iir, 0, section).b, *a = b + iir->order + 1;
      double b_total = 0, a_total = 0, sum = 0;
      for (size_t k = 0; k <= iir->order; k++) {
        b_total += b[k];
        a_total += a[k];
      }
      double y = b_total / a_total * x;
      for (size_t k = iir->order; k; k--) {
        sum += b[k] * x - (k > 2 ? a[k] * y : 0);
        *slot_at(iir, series, section, TL_IIR_SUMS + k - 1) = sum;
      }
      *slot_at(iir, series, section, TL_IIR_LAST) = y;
      *slot_at(iir, series, section, TL_IIR_SECOND_LAST) = x = y;
    }
  }
}

static size_t delay_index(const tl_iir *iir, size_t series, size_t section, size_t delay,
                          size_t count) {
  size_t inner = iir->shape.inner;
  return ((section * iir->shape.outer + series / inner) * count + delay) * inner + series % inner;
}

void tl_iir_add_delays(const tl_iir *iir, const double *delays, size_t count) {
  for (size_t series = 0; series < series_of(iir); series++) {
    for (size_t section = 0; section < iir->sections; section++) {
      for (size_t k = 0; k < count; k++) {
        *slot_at(iir, series, section, TL_IIR_SUMS + k) +=
            delays[delay_index(iir, series, section, k, count)];
      }
    }
  }
}

void tl_iir_read_delays(const tl_iir *iir, double *delays, size_t count) {
  for (size_t series = 0; series < series_of(iir); series++) {
    for (size_t section = 0; section < iir->sections; section++) {
      const double *a = tl_iir_section_of(iir, 0, section).a;
      double last = *slot_at(iir, series, section, TL_IIR_LAST);
      double second_last = *slot_at(iir, series, section, TL_IIR_SECOND_LAST);
      double feedback[] = {a[1] * last + a[2] * second_last, a[2] * last};
      for (size_t k = 0; k < count; k++) {
        delays[delay_index(iir, series, section, k, count)] =
            *slot_at(iir, series, section, TL_IIR_SUMS + k) - (k < 2 ? feedback[k] : 0);
      }
    }
  }
}
