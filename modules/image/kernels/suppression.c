#include "image/kernels/suppression.h"

#include <stdbool.h>
#include <string.h>

#include "kernels/elementwise/elementwise_op.h"
#include "kernels/simd.h"

enum { TOP, LEFT, BOTTOM, RIGHT, AREA, FIELDS };

/* Four selected boxes, a vector a field. */
typedef float box_group[FIELDS][4];

static bool outranks(const float *scores, uint32_t a, uint32_t b) {
  return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
}

TL_NOINLINE static void sift_down(uint32_t *heap, size_t size, size_t place, const float *scores) {
  uint32_t moved = heap[place];
  for (size_t child; (child = 2 * place + 1) < size; place = child) {
    child += child + 1 < size && outranks(scores, heap[child + 1], heap[child]);
    if (!outranks(scores, heap[child], moved)) break;
    heap[place] = heap[child];
  }
  heap[place] = moved;
}

static void measure(float *box, const float *corners) {
  for (int axis = 0; axis < 2; axis++) {
    bool flipped = corners[axis + 2] < corners[axis];
    box[TOP + axis] = corners[axis + 2 * flipped];
    box[BOTTOM + axis] = corners[axis + 2 * !flipped];
  }
  box[AREA] = (box[BOTTOM] - box[TOP]) * (box[RIGHT] - box[LEFT]);
}

TL_INLINE v128_t shared_length(const float *box, box_group group, int axis) {
  v128_t start =
      wasm_f32x4_pmax(wasm_f32x4_splat(box[TOP + axis]), wasm_v128_load(group[TOP + axis]));
  v128_t end =
      wasm_f32x4_pmin(wasm_f32x4_splat(box[BOTTOM + axis]), wasm_v128_load(group[BOTTOM + axis]));
  return wasm_f32x4_pmax(wasm_f32x4_sub(end, start), wasm_f32x4_splat(0));
}

/* Writes the intersection over union with the selected boxes [begin, end), and stops at the first
 * one above `limit`. */
static bool overlaps_above(float *ratios, const float *box, box_group *selected, size_t begin,
                           size_t end, float limit) {
  for (size_t group = begin / 4; 4 * group < end; group++) {
    v128_t shared = wasm_f32x4_mul(shared_length(box, selected[group], 0),
                                   shared_length(box, selected[group], 1));
    v128_t areas =
        wasm_f32x4_add(wasm_f32x4_splat(box[AREA]), wasm_v128_load(selected[group][AREA]));
    v128_t ratio = wasm_v128_and(wasm_f32x4_div(shared, wasm_f32x4_sub(areas, shared)),
                                 wasm_f32x4_gt(shared, wasm_f32x4_splat(0)));
    wasm_v128_store(ratios + 4 * group, ratio);
    if (wasm_v128_any_true(wasm_f32x4_gt(ratio, wasm_f32x4_splat(limit)))) return true;
  }
  return false;
}

static float decay(float score, float *ratios, size_t count, float sigma) {
  float scale = -0.5F / sigma;
  for (size_t i = 0; i < count; i++) ratios[i] *= scale * ratios[i];
  tl_elementwise_unary(TL_PRIMITIVE_EXP, TL_FLOAT32, ratios, ratios, count);
  while (count--) score *= ratios[count];
  return score;
}

size_t tl_suppress(const tl_suppression *job) {
  float *scores = job->scores;
  uint32_t *heap = memset(job->work, 0, (size_t)tl_suppression_work(job->count, job->most));
  uint32_t *met = heap + job->count; /* how many of the selected boxes each one has been held to */
  float *ratios = (float *)(met + job->count);
  box_group *selected = (box_group *)(ratios + job->most + 4);
  size_t waiting = 0;
  for (uint32_t i = 0; i < job->count; i++) {
    if (scores[i] > job->score_threshold) heap[waiting++] = i;
  }
  for (size_t place = waiting / 2; place--;) sift_down(heap, waiting, place, scores);

  bool soft = job->sigma > 0;
  size_t taken = 0;
  while (waiting && taken < job->most) {
    uint32_t best = heap[0];
    float box[FIELDS];
    measure(box, job->boxes + 4 * (size_t)best);
    float score = scores[best];
    bool dropped = overlaps_above(ratios, box, selected, met[best], taken,
                                  soft ? __builtin_inff() : job->iou_threshold);
    if (soft) scores[best] = decay(score, ratios + met[best], taken - met[best], job->sigma);
    met[best] = (uint32_t)taken;
    if (!dropped && scores[best] == score) {
      for (int field = 0; field < FIELDS; field++)
        selected[taken / 4][field][taken % 4] = box[field];
      job->selected[taken++] = (int32_t)best;
      dropped = true;
    }
    /* A box whose score fell waits for its new turn. */
    if (dropped || !(scores[best] > job->score_threshold)) heap[0] = heap[--waiting];
    sift_down(heap, waiting, 0, scores);
  }
  return taken;
}
