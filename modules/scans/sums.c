#include "scans/sums.h"

#include <math.h>

#include "codegen/kernels/arithmetic.h"
#include "kernels/cast.h"
#include "ops/execute.h"
#include "ops/reducing.h"

/* Two orders agree on about half of all trials, so chance is ruled out. */
enum { TRIALS = 48, MOST_RESULTS = 64 };

/* The bits of a candidate. With none, the addends come one after another. */
enum {
  IN_LANES = 1 << 0,
  TWO_VECTORS = 1 << 1, /* that take turns; a last one that is not full goes to the second */
  LAST_VECTOR_FIRST = 1 << 2,
  NEIGHBOURS_FIRST = 1 << 3, /* when lanes are joined; else the halves */
  ADDS_ZERO = 1 << 4,
  CANDIDATES = 1 << 5,
};

bool tl_is_product(const tl_step *step) { return tl_role_of(step) == TL_ROLE_MATRIX_PRODUCT; }

bool tl_is_mean(const tl_step *step) {
  return !tl_is_product(step) && step->operation.def->variant == TL_REDUCE_AVERAGES;
}

static bool find_factors(const tl_step *step, size_t result, tl_addends *addends) {
  const tl_fact *output = &step->outputs[0]->fact;
  size_t columns = (size_t)output->dims[output->rank - 1];
  size_t places[] = {result / columns, result % columns};
  for (int i = 0; i < 2; i++) {
    const tl_fact *input = &step->inputs[i]->fact;
    size_t row = (size_t)input->dims[input->rank - 1];
    bool along_rows = !step->operation.attrs[i].integer == !i;
    if (tl_extent(input, 0, input->rank - 2) != 1) return false;
    addends->count = (int)TL_MIN(input->dims[input->rank - 2 + along_rows], INT32_MAX);
    addends->first[i] = places[i] * (along_rows ? row : 1);
    addends->step[i] = along_rows ? 1 : row;
  }
  return true;
}

/* The reduced axes are taken to be adjacent. Where they are not, no order fits. */
static bool find_terms(const tl_step *step, size_t result, tl_addends *addends) {
  const tl_fact *input = &step->inputs[0]->fact;
  const tl_tensor *axes = step->inputs[1]->tensor;
  if (step->inputs[1]->home != TL_CONSTANT || !input->rank) return false;
  int last = 0;
  for (size_t i = 0; i < axes->size; i++) {
    last = TL_MAX(last, (int)(tl_item(axes, i) + input->rank) % input->rank);
  }
  size_t inner = tl_extent(input, last + 1, input->rank);
  size_t count = (size_t)(tl_fact_size(input) / tl_fact_size(&step->outputs[0]->fact));
  *addends = (tl_addends){
      (int)TL_MIN(count, INT32_MAX), {result / inner * count * inner + result % inner}, {inner}};
  return addends->first[0] + (count - 1) * inner < (size_t)tl_fact_size(input);
}

static void add(tl_sum_order *order, unsigned *started, int to, int from, bool is_addend) {
  if (!is_addend && !(*started >> from & 1)) return;
  order->additions[order->length++] = (tl_addition){(uint8_t)to, (uint8_t)from, is_addend};
  *started |= 1U << to;
}

static void write_order(tl_sum_order *order, unsigned candidate, tl_dtype dtype) {
  int count = order->addends.count;
  int lanes = candidate & IN_LANES ? 16 / (int)tl_width(dtype) : 1;
  int skipped = candidate & LAST_VECTOR_FIRST ? (count - 1) / lanes * lanes : 0;
  unsigned started = 0;
  order->length = 0;
  order->adds_zero = candidate & ADDS_ZERO;
  for (int i = 0; i < count; i++) {
    int k = (skipped + i) % count;
    bool second = candidate & TWO_VECTORS && (k / lanes % 2 || k >= count / lanes * lanes);
    add(order, &started, k % lanes + (second ? lanes : 0), k, true);
  }
  for (int lane = 0; lane < lanes; lane++) add(order, &started, lane, lane + lanes, false);
  int near = candidate & NEIGHBOURS_FIRST ? 1 : 2;
  if (lanes == 4) {
    add(order, &started, 0, near, false);
    add(order, &started, 3 - near, 3, false);
  }
  if (lanes > 1) add(order, &started, 0, lanes == 4 ? 3 - near : 1, false);
}

/* `factors[1]` is NULL for a plain sum. */
static double evaluate(const tl_sum_order *order, double *const *factors, bool wide) {
  double sums[TL_PARTIAL_SUMS] = {0};
  unsigned started = 0;
  const tl_addends *addends = &order->addends;
  for (const tl_addition *it = order->additions; it < order->additions + order->length; it++) {
    bool multiplies = it->is_addend && factors[1];
    double a = it->is_addend ? factors[0][addends->first[0] + it->from * addends->step[0]]
                             : sums[it->from];
    double b = multiplies ? factors[1][addends->first[1] + it->from * addends->step[1]] : 1;
    bool adds = multiplies || started >> it->to & 1;
    sums[it->to] = adds ? tl_scalar_multiply_add(a, b, sums[it->to], wide) : a;
    started |= 1U << it->to;
  }
  return order->adds_zero ? sums[0] + 0.0 : sums[0];
}

/* The first trials show what becomes of negative zeros, given or from an underflow. */
static double trial_value(int trial, int input, bool wide, uint64_t *seed) {
  double tiny = wide ? 0x1p-600 : 0x1p-90;
  if (trial == 0) return input ? 1 : -0.0;
  if (trial == 1) return input ? tiny : -tiny;
  *seed = *seed * 6364136223846793005U + 1442695040888963407U;
  double value = (double)(int64_t)*seed * 0x1p-63;
  return wide ? value : (float)value;
}

/* A call of the step's kernel on values of our own, with float64 copies of them. */
typedef struct trial {
  tl_call call;
  tl_tensor headers[3];
  tl_tensor *arguments[3];
  double *values[3];
} trial;

enum { RESULT = 2 };

static tl_code open_trial(const tl_step *step, trial *it) {
  *it = (trial){*step->call};
  it->call.in = it->arguments;
  it->call.out = it->arguments + RESULT;
  it->arguments[1] = step->inputs[1]->tensor;
  for (int i = 0; i <= RESULT; i++) {
    if (i == 1 && !tl_is_product(step)) continue;
    tl_tensor *header = it->arguments[i] = &it->headers[i];
    *header = i == RESULT ? step->outputs[0]->fact : step->inputs[i]->fact;
    header->size = tl_extent(header, 0, header->rank);
    header->data = tl_room(&it->call, header->size, sizeof(double));
    it->values[i] = tl_room(&it->call, header->size, sizeof(double));
    TL_TRY_ALLOC(header->data && it->values[i]);
  }
  return TL_OK;
}

static tl_code run_trial(trial *it, int number, uint64_t *seed) {
  tl_dtype dtype = it->headers[RESULT].dtype;
  for (int i = 0; i < RESULT && it->values[i]; i++) {
    size_t size = it->headers[i].size;
    for (size_t k = 0; k < size; k++)
      it->values[i][k] = trial_value(number, i, dtype == TL_FLOAT64, seed);
    tl_cast(it->headers[i].data, dtype, it->values[i], TL_FLOAT64, size);
  }
  TL_TRY(tl_call_kernel(&it->call));
  tl_cast(it->values[RESULT], TL_FLOAT64, it->headers[RESULT].data, dtype,
          it->headers[RESULT].size);
  return TL_OK;
}

/* Gives those of the candidates that agree with the trial on one result. */
static uint32_t narrow(const tl_step *step, const trial *it, size_t result, tl_sum_order *order,
                       uint32_t candidates) {
  tl_dtype dtype = it->headers[RESULT].dtype;
  double expected = it->values[RESULT][result];
  for (unsigned candidate = 0; candidate < CANDIDATES; candidate++) {
    if (!(candidates >> candidate & 1)) continue;
    write_order(order, candidate, dtype);
    double value = evaluate(order, it->values, dtype == TL_FLOAT64);
    if (tl_is_mean(step)) value /= order->addends.count;
    if (dtype == TL_FLOAT32) value = (float)value;
    if (value != expected || !signbit(value) != !signbit(expected)) candidates ^= 1U << candidate;
  }
  return candidates;
}

static bool is_small_sum(const tl_step *step) {
  const tl_fact *output = &step->outputs[0]->fact;
  bool sums = tl_role_of(step) == TL_ROLE_REDUCTION &&
              (step->operation.def->variant == TL_REDUCE_SUM || tl_is_mean(step));
  bool is_alike = step->inputs[0]->fact.dtype == output->dtype &&
                  (sums || (tl_is_product(step) && step->inputs[1]->fact.dtype == output->dtype));
  return is_alike && (output->dtype == TL_FLOAT32 || output->dtype == TL_FLOAT64) &&
         tl_fact_size(output) <= MOST_RESULTS;
}

const tl_sum_order *tl_find_sum_orders(const tl_step *step) {
  if (!is_small_sum(step)) return NULL;
  const tl_fact *output = &step->outputs[0]->fact;
  size_t count = (size_t)tl_fact_size(output);
  tl_sum_order *orders = tl_room(step->call, count, sizeof *orders);
  uint32_t candidates[MOST_RESULTS];
  for (size_t i = 0; orders && i < count; i++) {
    tl_addends *addends = &orders[i].addends;
    if (!(tl_is_product(step) ? find_factors : find_terms)(step, i, addends) ||
        addends->count > TL_MOST_ADDENDS)
      return NULL;
    candidates[i] = UINT32_MAX;
  }
  trial it;
  uint64_t seed = 1;
  if (!orders || open_trial(step, &it) != TL_OK) return NULL;
  for (int number = 0; number < TRIALS; number++) {
    if (run_trial(&it, number, &seed) != TL_OK) return NULL;
    for (size_t i = 0; i < count; i++) {
      candidates[i] = narrow(step, &it, i, &orders[i], candidates[i]);
      if (!candidates[i]) return NULL;
    }
  }
  for (size_t i = 0; i < count; i++)
    write_order(&orders[i], (unsigned)__builtin_ctz(candidates[i]), output->dtype);
  return orders;
}
