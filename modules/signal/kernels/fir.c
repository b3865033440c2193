/* The weights of a filter, and the choice between the forms of its direct sum. */
#include "signal/kernels/fir.h"

#include <math.h>
#include <string.h>

#include "kernels/tile_helpers.h"
#include "signal/kernels/samples.h"

/* With a change of rate, only the samples of one frame can share a vector. This many bytes of them
 * fill half a tile. */
enum { SHORTEST_SLIDING_FRAME = 64 };

static tl_phases layout_of(const tl_fir *fir) {
  size_t lanes = VECTOR_BYTES / sample_bytes(fir->wide);
  return (tl_phases){true, TL_MIN(fir->up, fir->taps + 1),
                     divide_up(divide_up(fir->taps, fir->up), lanes) * lanes};
}

uint64_t tl_phases_bytes(const tl_fir *fir) {
  tl_phases layout = layout_of(fir);
  return sizeof layout + (uint64_t)layout.count * layout.stride * sample_bytes(fir->wide);
}

static double weight_at(const tl_fir *fir, size_t position) {
  return tl_load_real(fir->wide, fir->kernel, fir->taps - 1 - position);
}

void tl_fill_phases(const tl_fir *fir, tl_phases *phases) {
  *phases = layout_of(fir);
  for (size_t phase = 0, at = 0; phase < phases->count; phase++) {
    uint64_t position = phase;
    for (size_t left = phases->stride; left--; position += fir->up) {
      double weight = position < fir->taps ? weight_at(fir, (size_t)position) : 0;
      if (!isfinite(weight)) {
        phases->all_finite = false;
        weight = copysign(1, weight);
      }
      tl_store_real(fir->wide, phases->rows, at++, weight);
    }
  }
}

tl_fir_place tl_fir_place_of(const tl_fir *fir, size_t output) {
  int64_t start = (int64_t)output * (int64_t)fir->down - fir->before;
  int64_t sample = quotient_up(start, (int64_t)fir->up);
  return (tl_fir_place){sample, (size_t)(sample * (int64_t)fir->up - start)};
}

static bool slides(const tl_fir *fir) {
  return (fir->up == 1 && fir->down == 1) ||
         fir->shape.inner * sample_bytes(fir->wide) >= SHORTEST_SLIDING_FRAME;
}

uint64_t tl_fir_worker_bytes(const tl_fir *fir) {
  return slides(fir) ? 0 : tl_polyphase_worker_bytes(fir);
}

void tl_fir_direct(tl_threads *threads, tl_fir *fir) {
  (slides(fir) ? tl_fir_slide : tl_fir_polyphase)(threads, fir);
}

static void add_frame(const tl_fir *fir, size_t output, size_t sample, double weight) {
  const tl_around *shape = &fir->shape;
  for (size_t outer = 0; outer < shape->outer; outer++) {
    size_t from = (outer * shape->length + sample) * shape->inner;
    size_t to = (outer * fir->produced + output) * shape->inner;
    for (size_t i = 0; i < shape->inner; i++) {
      double term = weight * tl_load_real(fir->wide, fir->in, from + i);
      tl_store_real(fir->wide, fir->out, to + i, tl_load_real(fir->wide, fir->out, to + i) + term);
    }
  }
}

void tl_fir_add_unbounded(const tl_fir *fir) {
  int64_t up = (int64_t)fir->up, down = (int64_t)fir->down;
  /* At one rate each weight reaches a run of outputs, and those up to here are NaN already. */
  int64_t spoilt = 0;
  for (size_t position = fir->taps; position--;) {
    double weight = weight_at(fir, position);
    if (isfinite(weight)) continue;
    int64_t shift = fir->before - (int64_t)position;
    int64_t end = quotient_up((int64_t)fir->shape.length * up + shift, down);
    end = TL_MIN(end, (int64_t)fir->produced);
    for (int64_t output = TL_MAX(quotient_up(shift, down), spoilt); output < end; output++) {
      int64_t met = output * down - shift;
      if (met % up == 0) add_frame(fir, (size_t)output, (size_t)(met / up), weight);
    }
    if (isnan(weight) && up == 1) spoilt = TL_MAX(spoilt, end);
  }
}
