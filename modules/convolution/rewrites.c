#include "convolution/rewrites.h"

#include <string.h>

#include "products/fusion.h"
#include "windows/window.h"

/* A convolution as it is to be. One over sequences has an ExpandDims in front. */
typedef struct convolution {
  const tl_step *step;
  const tl_step *expansion; /* or NULL */
  int inserted;             /* the axis that it adds; or 4 */
  const tl_step *source;    /* what makes the input, before any expansion or quantising */
  int64_t dilations[4];
  int64_t paddings[8];
  const tl_step *quantizer; /* or NULL */
} convolution;

/* Whether the step turns zeros into what an integer convolution pads its input with. */
static bool quantizes_for(const tl_step *step, const tl_step *convolution_step) {
  if (!step || step->rejected || !step->operation.def ||
      strcmp(step->operation.def->name, "QuantizeLinear") != 0) {
    return false;
  }
  const tl_fact *scale = &step->inputs[1]->fact;
  const tl_fact *own = &step->inputs[2]->fact;
  const tl_fact *wanted = &convolution_step->inputs[2]->fact;
  return scale->data && scale->size == 1 && *(const float *)scale->data > 0 && own->data &&
         wanted->data && tl_item(own, 0) == tl_item(wanted, 0);
}

/* False unless the step is an NHWC convolution whose padding does not depend on its input. */
static bool read_convolution(const tl_step *step, convolution *it) {
  if (tl_role_of(step) != TL_ROLE_CONVOLUTION || step->outputs[0]->fact.rank != 4) return false;
  const tl_attr *attrs = step->operation.attrs;
  const tl_attr *paddings = &attrs[TL_EXPLICIT_PADDINGS_ATTR];
  const tl_attr *dilations = &attrs[TL_DILATIONS_ATTR];
  *it = (convolution){step, NULL, 4, step->inputs[0]->producer, {1, 1, 1, 1}};
  if (paddings->count) memcpy(it->paddings, paddings->integers, sizeof it->paddings);
  if (dilations->count) memcpy(it->dilations, dilations->integers, sizeof it->dilations);
  if (tl_role_of(it->source) == TL_ROLE_INSERT_AXIS && it->source->outputs[0]->fact.rank == 4) {
    tl_dim axis = tl_item(&it->source->inputs[1]->fact, 0);
    it->expansion = it->source;
    it->inserted = tl_is_constant(axis) ? (int)(axis + 4) % 4 : 0;
    it->source = it->expansion->inputs[0]->producer;
  }
  if (step->num_inputs > TL_MOST_FUSED_INPUTS) {
    /* An integer convolution, which pads with its zero point. */
    if (!quantizes_for(it->source, step)) return false;
    it->quantizer = it->source;
    it->source = it->quantizer->inputs[0]->producer;
  }
  return !attrs[TL_FORMAT_ATTR].integer && attrs[TL_PADDING_ATTR].integer != TL_SAME &&
         it->inserted % 3 && it->source && !it->source->rejected;
}

/* Adds to one side of an axis of the source; `side` counts two for each axis. */
static bool add_padding(convolution *it, size_t side, tl_dim amount) {
  if ((int)side / 2 >= it->inserted) side += 2;
  if (amount < 0 || amount > (side < 2 || side >= 6 ? 0 : INT32_MAX / 2)) return false;
  it->paddings[side] += amount;
  return it->paddings[side] <= INT32_MAX;
}

/* Adds the convolution, on the input of its source. */
static tl_code emit_convolution(tl_builder *builder, const convolution *it, tl_value **result) {
  const tl_step *step = it->step;
  tl_value *inputs[TL_MAX_ARGS];
  memcpy(inputs, step->inputs, (size_t)step->num_inputs * sizeof(tl_value *));
  inputs[0] = it->source->inputs[0];
  if (it->quantizer) {
    tl_value *three[] = {inputs[0], it->quantizer->inputs[1], it->quantizer->inputs[2]};
    TL_TRY(builder->calls->emit(builder, &it->quantizer->operation, 3, three, 1, inputs));
  }
  if (it->expansion) {
    tl_value *pair[] = {inputs[0], it->expansion->inputs[1]};
    TL_TRY(builder->calls->emit(builder, &it->expansion->operation, 2, pair, 1, inputs));
  }
  const convolution *kept = tl_arena_copy(builder->env, &builder->program->arena, it, sizeof *it);
  TL_TRY_ALLOC(kept);
  tl_operation operation;
  TL_TRY(builder->calls->new_operation(builder, step->operation.def->name, &step->operation,
                                       &operation));
  operation.attrs[TL_PADDING_ATTR].integer = TL_EXPLICIT;
  operation.attrs[TL_DILATIONS_ATTR] = (tl_attr){TL_ATTR_INTS, 4, .integers = kept->dilations};
  operation.attrs[TL_EXPLICIT_PADDINGS_ATTR] =
      (tl_attr){TL_ATTR_INTS, 8, .integers = kept->paddings};
  return builder->calls->emit(builder, &operation, step->num_inputs, inputs, 1, result);
}

tl_code tl_absorb_padding(tl_builder *builder, const tl_step *step, tl_value **better) {
  convolution it;
  if (!read_convolution(step, &it) || tl_role_of(it.source) != TL_ROLE_ZERO_PAD) return TL_OK;
  const tl_fact *paddings = &it.source->inputs[1]->fact;
  if (!paddings->data || paddings->size != (it.expansion ? 6 : 8)) return TL_OK;
  for (size_t side = 0; side < paddings->size; side++) {
    if (!add_padding(&it, side, tl_item(paddings, side))) return TL_OK;
  }
  return emit_convolution(builder, &it, better);
}

/* Whether each pixel of the output is a plain window's, with at most a bias for its channels. */
static bool can_dilate(const convolution *it) {
  const tl_step *step = it->step;
  bool plain = it->quantizer || step->num_inputs == 2 ||
               (step->num_inputs == 3 && step->inputs[2]->fact.rank == 1);
  for (size_t axis = 0; axis < 4; axis++) {
    plain &= step->operation.attrs[TL_STRIDES_ATTR].integers[axis] == 1 &&
             it->dilations[axis] == 1 && !it->paddings[2 * axis] && !it->paddings[2 * axis + 1];
  }
  return plain;
}

/* SpaceToBatchND pads to a multiple of the block, and BatchToSpaceND crops that off again. Both
 * amounts may depend on a symbol, while their difference does not. */
tl_code tl_restore_dilation(tl_builder *builder, const tl_step *step, tl_value **better) {
  const tl_step *last = step->inputs[0]->producer;
  const tl_step *squeeze = tl_role_of(last) == TL_ROLE_REMOVE_AXES ? last : NULL;
  convolution it;
  if (!read_convolution(squeeze ? squeeze->inputs[0]->producer : last, &it) ||
      tl_role_of(it.source) != TL_ROLE_SPACE_TO_BATCH || !can_dilate(&it)) {
    return TL_OK;
  }
  const tl_attr *squeezed = squeeze ? tl_attr_named(&squeeze->operation, "squeeze_dims") : NULL;
  int removed = !squeeze               ? 4
                : squeezed->count == 1 ? (int)((squeezed->integers[0] % 4 + 4) % 4)
                                       : 0;
  const tl_fact *block = &step->inputs[1]->fact;
  const tl_fact *first_block = &it.source->inputs[1]->fact;
  if (removed != it.inserted || !block->data || !first_block->data ||
      block->size != first_block->size || block->size > (squeeze ? 1 : 2)) {
    return TL_OK;
  }
  for (size_t side = 0; side < 2 * block->size; side++) {
    size_t axis = side / 2;
    tl_dim dilation = tl_item(block, axis);
    tl_dim kept = tl_dim_sub(tl_item(&it.source->inputs[2]->fact, side),
                             tl_item(&step->inputs[2]->fact, side));
    if (dilation != tl_item(first_block, axis) || dilation > INT32_MAX ||
        !add_padding(&it, side + 2, kept)) {
      return TL_OK;
    }
    it.dilations[axis + 1 + (it.inserted == 1)] = dilation;
  }
  tl_value *images;
  TL_TRY(emit_convolution(builder, &it, squeeze ? &images : better));
  return squeeze ? builder->calls->emit(builder, &squeeze->operation, 1, &images, 1, better)
                 : TL_OK;
}
