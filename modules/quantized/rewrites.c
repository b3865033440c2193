#include "quantized/rewrites.h"

#include <string.h>

#include "ops/elementwise.h"
#include "quantized/parameters.h"

enum { X, SCALE, ZERO_POINT };
/* Elementwise steps that one table may stand for. */
enum { MOST_TABULATED = 16, TABLE_LENGTH = 256 };

static bool is_op(const tl_step *step, const char *name) {
  return step && step->operation.def && !step->rejected && !strcmp(step->operation.def->name, name);
}

static bool is_one_constant(const tl_value *value) {
  return tl_is_constant_value(value) && value->fact.size == 1;
}

/* Whether it is that op, on bytes, with one constant scale above 0 and one zero point. */
static bool is_conversion(const tl_step *step, const char *name) {
  return is_op(step, name) && is_one_constant(step->inputs[SCALE]) &&
         is_one_constant(step->inputs[ZERO_POINT]) &&
         tl_dtype_in(step->inputs[ZERO_POINT]->fact.dtype, TL_BYTES) &&
         *(const float *)step->inputs[SCALE]->fact.data > 0;
}

static const tl_step *dequantizer_of(const tl_value *value) {
  return is_conversion(value->producer, "DequantizeLinear") ? value->producer : NULL;
}

static float scale_of(const tl_step *conversion) {
  return *(const float *)conversion->inputs[SCALE]->fact.data;
}

static int zero_point_of(const tl_step *conversion) {
  return tl_zero_point_in(&conversion->inputs[ZERO_POINT]->fact);
}

static tl_primitive primitive_of(const tl_step *step) {
  const tl_op_def *def = step && !step->rejected ? step->operation.def : NULL;
  return def && def->variant & TL_PRIMITIVE_MARK ? tl_primitive_of(def) : TL_PRIMITIVE_NONE;
}

/* A vector of that length, or with 0 a scalar. */
static tl_value *new_constant(tl_builder *builder, tl_dtype dtype, tl_dim length,
                              const void *data) {
  tl_tensor *tensor = tl_tensor_create(builder->env, dtype, length > 0, &length);
  if (tensor) memcpy(tensor->data, data, tl_tensor_bytes(tensor));
  return builder->calls->new_constant(builder, tensor);
}

/* The op of `step` on other inputs, which may be of another dtype. */
static tl_code emit_like(tl_builder *builder, const tl_step *step, tl_value *const *inputs,
                         tl_value **result) {
  tl_operation operation;
  TL_TRY(builder->calls->new_operation(builder, step->operation.def->name, &step->operation,
                                       &operation));
  return builder->calls->emit(builder, &operation, step->num_inputs, inputs, 1, result);
}

/* ---- Functions of one byte ---- */

typedef struct tabulation {
  const tl_step *source;
  int steps_left;
  int rank; /* of the result */
} tabulation;

/* Whether elementwise steps make the value of the one source, and of scalars. */
static bool can_tabulate(tabulation *it, const tl_value *value) {
  if (value->fact.dtype != TL_FLOAT32) return false;
  if (is_one_constant(value)) return true;
  const tl_step *step = value->producer;
  if (!step) return false;
  if (dequantizer_of(value)) {
    if (!it->source) it->source = step;
    return it->source->inputs[X] == step->inputs[X] && value->fact.rank == it->rank;
  }
  bool can = primitive_of(step) > TL_PRIMITIVE_CAST &&
             !tl_attr_named(&step->operation, "data_format") && it->steps_left-- > 0;
  for (int i = 0; can && i < step->num_inputs; i++) can = can_tabulate(it, step->inputs[i]);
  return can;
}

/* The value for each byte. In float64, the rounding of functions, which differs among machines, is
 * too fine to reach the table. */
static tl_code tabulate(tl_builder *builder, const tl_value *value, tl_value **table) {
  const tl_step *step = value->producer;
  if (!step) {
    *table = new_constant(builder, TL_FLOAT64, 0, &(double){*(const float *)value->fact.data});
  } else if (dequantizer_of(value)) {
    double reals[TABLE_LENGTH];
    int flip = tl_sign_flip(step->inputs[X]->fact.dtype);
    for (int byte = 0; byte < TABLE_LENGTH; byte++)
      reals[byte] = (float)((byte ^ flip) - flip - zero_point_of(step)) * scale_of(step);
    *table = new_constant(builder, TL_FLOAT64, TABLE_LENGTH, reals);
  } else {
    tl_value *inputs[TL_MOST_OPERANDS];
    for (int i = 0; i < step->num_inputs; i++)
      TL_TRY(tabulate(builder, step->inputs[i], &inputs[i]));
    return emit_like(builder, step, inputs, table);
  }
  return *table ? TL_OK : TL_RESOURCE_EXHAUSTED;
}

static bool is_identity(const tl_value *table, tl_dtype from) {
  const uint8_t *bytes = table->fact.data;
  bool same = table->fact.dtype == from;
  for (int byte = 0; same && byte < TABLE_LENGTH; byte++) same = bytes[byte] == byte;
  return same;
}

static tl_code emit_lookup(tl_builder *builder, const tl_step *quantizer, tl_value *bytes,
                           tl_value **better) {
  tl_value *exact;
  TL_TRY(tabulate(builder, quantizer->inputs[X], &exact));
  if (!tl_is_constant_value(exact) || exact->fact.size != TABLE_LENGTH) return TL_OK;
  float reals[TABLE_LENGTH];
  for (int i = 0; i < TABLE_LENGTH; i++) reals[i] = (float)((const double *)exact->fact.data)[i];
  tl_value *inputs[] = {new_constant(builder, TL_FLOAT32, TABLE_LENGTH, reals),
                        quantizer->inputs[SCALE], quantizer->inputs[ZERO_POINT]};
  TL_TRY_ALLOC(inputs[X]);
  tl_value *table;
  TL_TRY(emit_like(builder, quantizer, inputs, &table));
  if (!tl_is_constant_value(table)) return TL_OK;
  *better = bytes;
  if (is_identity(table, bytes->fact.dtype)) return TL_OK;
  tl_operation operation;
  TL_TRY(builder->calls->new_operation(builder, "_LookUpBytes", NULL, &operation));
  return builder->calls->emit(builder, &operation, 2, (tl_value *[]){bytes, table}, 1, better);
}

/* ---- Sums and products ---- */

/* Whether `part` is known to be one block that repeats through `whole`, and is no single value. */
static bool repeats_in(const tl_fact *part, const tl_fact *whole) {
  int axis = 0;
  while (axis < part->rank && part->dims[axis] == 1) axis++;
  bool repeats = axis < part->rank && part->rank <= whole->rank;
  for (; repeats && axis < part->rank; axis++) {
    repeats = part->dims[axis] != TL_UNKNOWN &&
              part->dims[axis] == whole->dims[axis + whole->rank - part->rank];
  }
  return repeats;
}

static tl_code emit_arithmetic(tl_builder *builder, const tl_step *quantizer, tl_value **better) {
  const tl_step *step = quantizer->inputs[X]->producer;
  tl_primitive activation = primitive_of(step);
  bool rectifies = activation == TL_PRIMITIVE_RELU || activation == TL_PRIMITIVE_RELU6;
  if (rectifies) step = step->inputs[0]->producer;
  tl_primitive primitive = primitive_of(step);
  if (primitive < TL_PRIMITIVE_ADD || primitive > TL_PRIMITIVE_MUL ||
      tl_attr_named(&step->operation, "data_format")) {
    return TL_OK;
  }
  int first = !repeats_in(&step->inputs[1]->fact, &step->inputs[0]->fact);
  const tl_step *a = dequantizer_of(step->inputs[first]);
  const tl_step *b = dequantizer_of(step->inputs[!first]);
  if (!a || !b || !repeats_in(&b->inputs[X]->fact, &a->inputs[X]->fact)) return TL_OK;
  float unit = scale_of(quantizer);
  float scales[] = {scale_of(a) / unit, scale_of(b) / unit};
  if (primitive == TL_PRIMITIVE_SUB) scales[!first] *= -1;
  if (primitive == TL_PRIMITIVE_MUL) scales[0] *= scale_of(b);
  tl_value *inputs[] = {
      a->inputs[X], b->inputs[X], NULL, NULL, new_constant(builder, TL_FLOAT32, 2, scales), NULL};
  const tl_step *conversions[] = {a, b, NULL, quantizer};
  for (int i = 0; i < 4; i++) {
    const tl_fact *zero_point = conversions[i] ? &conversions[i]->inputs[ZERO_POINT]->fact : NULL;
    if (zero_point) inputs[2 + i] = new_constant(builder, zero_point->dtype, 0, zero_point->data);
    TL_TRY_ALLOC(inputs[2 + i]);
  }
  tl_operation operation;
  TL_TRY(builder->calls->new_operation(
      builder, primitive == TL_PRIMITIVE_MUL ? "_MultiplyBytes" : "_AddBytes", NULL, &operation));
  if (rectifies) tl_attr_named(&operation, "min")->real = zero_point_of(quantizer);
  if (activation == TL_PRIMITIVE_RELU6)
    tl_attr_named(&operation, "max")->real = (float)zero_point_of(quantizer) + rintf(6 / unit);
  return builder->calls->emit(builder, &operation, TL_COUNT_OF(inputs), inputs, 1, better);
}

/* ---- Moves ---- */

/* Whether each output is an element of input 0, which rounding that keeps the order chooses alike.
 */
static bool only_chooses(const tl_step *step) {
  if (!step || !step->operation.def || step->rejected || step->num_outputs != 1 ||
      !step->num_inputs || step->num_inputs > TL_MAX_ARGS) {
    return false;
  }
  for (int i = 1; i < step->num_inputs; i++) {
    if (!tl_dtype_in(step->inputs[i]->fact.dtype, TL_INDICES)) return false;
  }
  tl_op_role role = tl_role_of(step);
  return role == TL_ROLE_TRANSPOSE || role == TL_ROLE_STRIDED_COPY || role == TL_ROLE_INSERT_AXIS ||
         role == TL_ROLE_REMOVE_AXES || is_op(step, "Reshape") || is_op(step, "Slice") ||
         is_op(step, "MaxPool") || is_op(step, "ResizeNearestNeighbor");
}

static tl_code quantize_first(tl_builder *builder, const tl_step *quantizer, const tl_step *move,
                              tl_value **better) {
  tl_value *inputs[TL_MAX_ARGS];
  memcpy(inputs, move->inputs, (size_t)move->num_inputs * sizeof(tl_value *));
  tl_value *earlier[] = {inputs[0], quantizer->inputs[SCALE], quantizer->inputs[ZERO_POINT]};
  TL_TRY(emit_like(builder, quantizer, earlier, inputs));
  return emit_like(builder, move, inputs, better);
}

tl_code tl_stay_in_bytes(tl_builder *builder, const tl_step *step, tl_value **better) {
  if (!builder->program->graph->library->imported || !is_conversion(step, "QuantizeLinear"))
    return TL_OK;
  const tl_value *reals = step->inputs[X];
  tabulation table = {NULL, MOST_TABULATED, reals->fact.rank};
  if (tl_has_rank(&reals->fact) && can_tabulate(&table, reals) && table.source)
    return emit_lookup(builder, step, table.source->inputs[X], better);
  const tl_value *source = reals;
  for (int i = 0; i < 4 && only_chooses(source->producer); i++)
    source = source->producer->inputs[0];
  if (source != reals && dequantizer_of(source))
    return quantize_first(builder, step, reals->producer, better);
  return emit_arithmetic(builder, step, better);
}
