/* Cutting a signal into frames, and adding frames up into one, as tf.signal spells them. Both
 * spellings move elements across all of time, and have no kernel that could run on a chunk. */
#include "base/scratch.h"
#include "sequences/patterns.h"
#include "sequences/rewrites.h"

/* Of one frame over another. */
enum { MOST_OVERLAPS = 1024 };

/* Whether a Pad adds to nothing but the ends of `count` axes from `axis`. */
static bool pads_ends(const tl_step *pad, int axis, int count) {
  if (!tl_step_is(pad, "Pad") && !tl_step_is(pad, "PadV2")) return false;
  int rank = pad->inputs[0]->fact.rank;
  bool only = rank >= axis + count;
  for (int side = 0; only && side < 2 * rank; side++) {
    only = !tl_item(&pad->inputs[1]->fact, (size_t)side) ||
           (side % 2 && side / 2 >= axis && side / 2 < axis + count);
  }
  return only;
}

/* ---- Framing ---- */

typedef struct framing {
  tl_value *signal;
  int axis;
  tl_dim length, step;
} framing;

/* TensorFlow first groups the samples, as many as divide both the length and the step, and drops
 * those that are left over. */
static void see_through_groups(framing *it) {
  const tl_fact *groups = &it->signal->fact;
  const tl_step *reshape = it->signal->producer;
  if (!tl_step_is(reshape, "Reshape") ||
      !tl_alike_around(groups, 2, &reshape->inputs[0]->fact, 1, it->axis) ||
      groups->dims[it->axis + 1] > INT32_MAX) {
    return;
  }
  it->length *= groups->dims[it->axis + 1];
  it->step *= groups->dims[it->axis + 1];
  it->signal = reshape->inputs[0];
  const tl_step *slice = it->signal->producer;
  if (tl_takes_start(slice) &&
      tl_alike_around(&it->signal->fact, 1, &slice->inputs[0]->fact, 1, it->axis)) {
    it->signal = slice->inputs[0];
  }
}

/* Whether that is the number of whole frames, as TensorFlow spells it or as PyTorch does. */
static bool counts_all_frames(const framing *it, tl_dim count) {
  tl_dim spare = tl_dim_sub(it->signal->fact.dims[it->axis], it->length);
  return count == tl_dim_max(tl_dim_add(tl_dim_div(spare, it->step), 1), 0) ||
         count == tl_dim_div_up(tl_dim_max(tl_dim_add(spare, 1), 0), it->step);
}

/* Padding for a frame at every step depends on the length. The most that it can be does as well. */
static tl_code pad_by_constant(tl_builder *builder, framing *it, tl_dim frames, bool *padded) {
  const tl_step *pad = it->signal->producer;
  tl_dim samples = pads_ends(pad, it->axis, 1) ? pad->inputs[0]->fact.dims[it->axis] : TL_UNKNOWN;
  *padded = frames == tl_dim_sub(0, tl_dim_div(tl_dim_sub(0, samples), it->step));
  if (!*padded) return TL_OK;
  tl_value *inputs[] = {pad->inputs[0],
                        tl_margins(builder, it->signal->fact.rank, it->axis, 0, it->length - 1),
                        pad->inputs[pad->num_inputs - 1]};
  it->signal = tl_apply(builder, pad->operation.def->name, pad->num_inputs, inputs);
  return it->signal ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

tl_code tl_find_framing(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_fact *indices = &step->inputs[1]->fact;
  tl_progression table;
  if (indices->rank != 2 || indices->dims[1] > INT32_MAX ||
      !tl_read_progression(step->inputs[1], &table) || table.first || table.steps[0] < 1 ||
      table.steps[1] != (indices->dims[1] != 1) || tl_is_constant_value(step->inputs[0])) {
    return TL_OK;
  }
  framing it = {step->inputs[0], tl_gather_axis(step), indices->dims[1], table.steps[0]};
  tl_fact output = step->outputs[0]->fact;
  if (it.axis < 0 || !tl_has_rank(&output)) return TL_OK;
  output.dims[it.axis] = 1;
  tl_dim size = tl_constant_size(&output);
  see_through_groups(&it);
  if (!size || size > INT32_MAX || it.step > INT32_MAX) return TL_OK;
  bool complete = counts_all_frames(&it, indices->dims[0]);
  if (!complete) TL_TRY(pad_by_constant(builder, &it, indices->dims[0], &complete));
  if (!complete) return TL_OK;
  tl_value *frames =
      tl_apply(builder, "_Frames",
               TL_INPUTS(it.signal, tl_integer(builder, it.axis), tl_integer(builder, it.length),
                         tl_integer(builder, it.step)));
  TL_TRY_ALLOC(frames);
  output.dims[it.axis] = -1;
  return tl_emit_reshape(builder, frames, output.rank, output.dims, better);
}

/* ---- Overlap and add ----
 * TensorFlow cuts each of F frames into S segments of one step, and pads with S more frames. It
 * lays the segments out as S rows of F + S, reads those as rows of F + S - 1, which moves each row
 * on by one, and sums the rows. */

typedef struct overlap {
  int axis; /* of the frames */
  tl_dim segments, step;
  const tl_step *pad;
} overlap;

/* The input of an op of that name, if the op gives these two dimensions from `axis`, and the step.
 * With no `second`, only the first. */
static const tl_value *behind(const overlap *it, const tl_value *value, const char *op,
                              tl_dim first, tl_dim second) {
  if (!value || !tl_step_is(value->producer, op)) return NULL;
  const tl_dim *dims = value->fact.dims + it->axis;
  int count = second ? 2 : 1;
  bool fits = value->fact.rank == it->axis + count + 1 && dims[0] == first &&
              (!second || dims[1] == second) && dims[count] == it->step;
  return fits ? value->producer->inputs[0] : NULL;
}

static bool swaps(const tl_step *transpose, int axis) {
  bool only = true;
  for (int i = 0; only && i < axis + 3; i++) {
    int source = i == axis ? i + 1 : i == axis + 1 ? axis : i;
    only = tl_item(&transpose->inputs[1]->fact, (size_t)i) == source;
  }
  return only;
}

static bool read_overlap(const tl_step *sum, overlap *it) {
  const tl_value *shifted = sum->inputs[0];
  int rank = shifted->fact.rank;
  tl_dim axis = tl_only_item(sum->inputs[1]);
  if (rank < 3 || (axis != -3 && axis != rank - 3) || tl_step_integer(sum, "keep_dims")) {
    return false;
  }
  const tl_dim *dims = shifted->fact.dims + rank - 3;
  *it = (overlap){rank - 3, dims[0], dims[2]};
  if (dims[0] < 1 || dims[0] > MOST_OVERLAPS || dims[1] == TL_UNKNOWN ||
      dims[2] > INT32_MAX / MOST_OVERLAPS) {
    return false;
  }
  tl_dim padded = tl_dim_add(dims[1], 1);
  const tl_value *cut = behind(it, shifted, "Reshape", dims[0], dims[1]);
  const tl_value *flat = behind(it, cut, "StridedSlice", tl_dim_mul(dims[0], dims[1]), 0);
  const tl_value *rows = behind(it, flat, "Reshape", tl_dim_mul(dims[0], padded), 0);
  const tl_value *segments = behind(it, rows, "Transpose", dims[0], padded);
  const tl_value *frames = behind(it, segments, "Reshape", padded, dims[0]);
  if (!frames || !tl_takes_start(cut->producer) || !swaps(rows->producer, it->axis)) return false;
  it->pad = frames->producer;
  return tl_step_is(it->pad, "Pad") && pads_ends(it->pad, it->axis, 2) &&
         tl_alike_around(&frames->fact, 2, &shifted->fact, 3, it->axis) &&
         frames->fact.dims[it->axis + 1] == it->segments * it->step &&
         tl_item(&it->pad->inputs[1]->fact, 2 * (size_t)it->axis + 1) == it->segments &&
         tl_is_constant(it->pad->inputs[0]->fact.dims[it->axis + 1]);
}

/* The sum of each segment of the frames, delayed by its number. */
tl_code tl_find_overlap(tl_builder *builder, const tl_step *step, tl_value **better) {
  overlap it;
  if (!read_overlap(step, &it)) return TL_OK;
  int rank = it.axis + 2;
  int count = (int)it.segments;
  tl_value *frames = it.pad->inputs[0];
  tl_dim missing = it.segments * it.step - frames->fact.dims[rank - 1];
  if (missing) {
    frames = tl_apply(builder, "Pad",
                      TL_INPUTS(frames, tl_margins(builder, rank, rank - 1, 0, missing)));
  }
  tl_value **terms = (tl_value **)tl_scratch(builder->env, (size_t)count * sizeof *terms);
  tl_value *inputs[] = {tl_integer(builder, rank - 1), frames};
  TL_TRY_ALLOC(terms && inputs[0] && frames);
  tl_operation split;
  TL_TRY(tl_new_operation(builder, "Split", NULL, &split));
  *tl_attr_named(&split, "num_split") = (tl_attr){TL_ATTR_INT, .integer = count};
  TL_TRY(tl_emit(builder, &split, 2, inputs, count, terms));
  for (int i = 0; i < count; i++) {
    tl_value *delay = tl_margins(builder, rank, it.axis, i, count - 1 - i);
    terms[i] = tl_apply(builder, "Pad", TL_INPUTS(terms[i], delay));
  }
  *better = tl_apply(builder, "AddN", count, terms);
  return *better ? TL_OK : TL_RESOURCE_EXHAUSTED;
}
