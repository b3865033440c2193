/* FindPeaks: the indices of a vector's local maxima, chosen as SciPy's find_peaks does. Each row of
 * `bounds` has the least and the most of one property. */
#include "signal/kernels/peaks.h"

#include <math.h>
#include <string.h>

#include "ops/eval.h"

enum { BOUNDS = 1, DISTANCE, REL_HEIGHT };
enum { HEIGHT, THRESHOLD, PROMINENCE, WIDTH, PLATEAU_SIZE, PROPERTIES };

static bool excludes_any(tl_bounds bounds) { return bounds.least > 0 || bounds.most < INFINITY; }

static tl_code check_limits(const tl_call *call, const tl_bounds *bounds, double distance) {
  static const char *const names[] = {"height", "threshold", "prominence", "width", "plateau size"};
  for (int i = 0; i < PROPERTIES; i++) {
    if (isnan(bounds[i].least) || isnan(bounds[i].most)) {
      return tl_reject(call, "the bounds of the %s cannot be NaN", names[i]);
    }
  }
  if (distance >= 1) return TL_OK;
  return tl_reject(call, "'distance' must be at least 1, not %g", distance);
}

static tl_code peaks_eval(tl_call *call) {
  const tl_bounds *bounds = call->in[BOUNDS]->data;
  double distance = *(const double *)call->in[DISTANCE]->data;
  double depth = *(const double *)call->in[REL_HEIGHT]->data;
  TL_TRY(check_limits(call, bounds, distance));
  TL_TRY(tl_check_fraction(call, "rel_height", depth));
  size_t length = call->in[0]->size, most = length / 2 + 2;
  tl_peaks peaks = {tl_elements_as(call, call->in[0], TL_FLOAT64), length,
                    tl_room(call, most, sizeof *peaks.indices)};
  TL_TRY_ALLOC(peaks.x && peaks.indices);
  tl_find_maxima(&peaks, bounds[HEIGHT], bounds[PLATEAU_SIZE]);
  if (excludes_any(bounds[THRESHOLD])) tl_select_by_threshold(&peaks, bounds[THRESHOLD]);
  if (distance > 2) tl_select_by_distance(&peaks, distance);
  if (excludes_any(bounds[PROMINENCE]) || excludes_any(bounds[WIDTH])) {
    double *prominences = tl_room(call, peaks.count + 2 * most, sizeof *prominences);
    TL_TRY_ALLOC(prominences);
    tl_measure_prominences(&peaks, prominences, prominences + peaks.count);
    tl_select_by_shape(&peaks, prominences, bounds[PROMINENCE], bounds[WIDTH], depth);
  }
  TL_TRY(tl_create_output(call, 0, TL_INT32, 1, &(tl_dim){(tl_dim)peaks.count}));
  memcpy(call->out[0]->data, peaks.indices, peaks.count * sizeof *peaks.indices);
  return TL_OK;
}

const tl_op_def tl_peaks_ops[] = {
    {
        .name = "FindPeaks",
        .inputs = {"x|bounds|distance|rel_height", {TL_T, TL_FLOAT64, TL_FLOAT64, TL_FLOAT64}},
        .outputs = {"indices", {TL_INT32}},
        .types = {{"T", TL_SET(TL_FLOAT32) | TL_SET(TL_FLOAT64)}},
        .flags = TL_OP_OURS | TL_OP_SIZED_BY_DATA,
        .shape_signature = "[?] [5,2] [] [] -> [K]",
        .shape = tl_shape_by_signature,
        .eval = peaks_eval,
    },
    {0},
};
