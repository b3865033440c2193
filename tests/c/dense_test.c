/* Products and convolutions on both sides of each size at which the kernels change their method,
 * for the sanitizers. Floats are held against int32, which takes none of the short cuts. */
#include <math.h>

#include "check.h"

enum { ROUNDS = 200, MOST_MULTIPLICATIONS = 12 << 20 };

static uint32_t random_state = 1;

static int64_t below(int64_t limit) {
  random_state = random_state * 1664525 + 1013904223;
  return (random_state >> 8) % limit;
}

/* From 1 to about `most`, as often small as large. */
static int64_t any_size(int64_t most) { return 1 + below(1 + (most >> below(7))); }

typedef struct dense_case {
  const char *type;
  int rank;
  int64_t dims[2][4];
  struct {
    const char *name;
    tl_attr value;
  } attrs[3];
} dense_case;

static tl_handle converted(tl_context *context, tl_op *op, tl_handle input, tl_dtype dtype) {
  tl_handle result;
  CHECK_OK(tl_op_reset(op, "Cast"));
  CHECK_OK(tl_op_add_input(op, input));
  CHECK_OK(tl_op_set_attr(op, "DstT", (tl_attr){TL_ATTR_TYPE, .integer = dtype}));
  CHECK_OK(tl_op_execute(op, &result, &(int){1}));
  CHECK_OK(tl_release(context, input));
  return result;
}

static tl_handle small_numbers(tl_context *context, int rank, const int64_t *dims) {
  size_t count = 1;
  for (int axis = 0; axis < rank; axis++) count *= (size_t)dims[axis];
  int8_t *values = malloc(count);
  CHECK(values);
  for (size_t i = 0; i < count; i++) values[i] = (int8_t)(below(7) - 3);
  tl_handle tensor;
  CHECK_OK(tl_tensor_new(context, TL_INT8, rank, dims, values, count, &tensor));
  free(values);
  return tensor;
}

/* The result in float32. Each dtype gets the same inputs. */
static tl_handle result_in(tl_context *context, tl_op *op, const dense_case *c, tl_dtype dtype) {
  uint32_t state = random_state;
  tl_handle inputs[2];
  tl_handle result;
  for (int i = 0; i < 2; i++)
    inputs[i] = converted(context, op, small_numbers(context, c->rank, c->dims[i]), dtype);
  random_state = state;
  CHECK_OK(tl_op_reset(op, c->type));
  for (int i = 0; i < 2; i++) CHECK_OK(tl_op_add_input(op, inputs[i]));
  for (int i = 0; i < 3 && c->attrs[i].name; i++)
    CHECK_OK(tl_op_set_attr(op, c->attrs[i].name, c->attrs[i].value));
  CHECK_OK(tl_op_execute(op, &result, &(int){1}));
  for (int i = 0; i < 2; i++) CHECK_OK(tl_release(context, inputs[i]));
  return converted(context, op, result, TL_FLOAT32);
}

static void check_case(tl_context *context, const dense_case *c) {
  tl_op *op;
  CHECK_OK(tl_op_new(context, &op));
  tl_dtype dtype = below(4) ? TL_FLOAT32 : TL_FLOAT64;
  tl_handle exact = result_in(context, op, c, TL_INT32);
  tl_handle inexact = result_in(context, op, c, dtype);
  tl_view expected;
  tl_view actual;
  CHECK_OK(tl_view_of(context, exact, TL_FLOAT32, &expected));
  CHECK_OK(tl_view_of(context, inexact, TL_FLOAT32, &actual));
  for (size_t i = 0; i < expected.size; i++) {
    CHECK(fabsf(((const float *)actual.data)[i] - ((const float *)expected.data)[i]) < 0.01F);
  }
  CHECK_OK(tl_release(context, exact));
  CHECK_OK(tl_release(context, inexact));
  tl_op_delete(op);
}

static void products_agree(tl_context *context) {
  for (int round = 0; round < ROUNDS; round++) {
    int64_t batch = below(4) ? 1 : 3;
    int64_t sizes[] = {any_size(200), any_size(1500), any_size(1200)};
    if (batch * sizes[0] * sizes[1] * sizes[2] > MOST_MULTIPLICATIONS) continue;
    int flip_a = !below(4);
    int flip_b = !below(3);
    dense_case c = {
        "BatchMatMulV2",
        3,
        {{batch, sizes[flip_a], sizes[!flip_a]}, {batch, sizes[1 + flip_b], sizes[2 - flip_b]}},
        {{"adj_x", {TL_ATTR_BOOL, .integer = flip_a}},
         {"adj_y", {TL_ATTR_BOOL, .integer = flip_b}}}};
    check_case(context, &c);
  }
}

static void convolutions_agree(tl_context *context) {
  static const int64_t TAPS[] = {1, 2, 3, 3, 3, 5, 5, 9};
  for (int round = 0; round < ROUNDS;) {
    int64_t groups = below(3) ? 1 : any_size(70);
    int64_t taken = groups > 2 ? 1 : any_size(200);
    int64_t made = groups * any_size(groups > 2 ? 1 : 300);
    int64_t strides[] = {1, below(5) ? 1 : 2, below(4) ? 1 : 2 + below(2), 1};
    int64_t dilations[] = {1, below(8) ? 1 : 2, below(8) ? 1 : 2, 1};
    dense_case c = {"Conv2D",
                    4,
                    {{below(4) ? 1 : 3, any_size(150), any_size(400), groups * taken},
                     {TAPS[below(8)], TAPS[below(8)], taken, made}},
                    {{"strides", {TL_ATTR_INTS, 4, .integers = strides}},
                     {"dilations", {TL_ATTR_INTS, 4, .integers = dilations}},
                     {"padding", {TL_ATTR_STRING, 4, .text = "SAME"}}}};
    int64_t work =
        c.dims[0][0] * c.dims[0][1] * c.dims[0][2] * c.dims[1][0] * c.dims[1][1] * taken * made;
    /* Every other round is large enough for bands, blocks and Winograd's method. */
    if (work > MOST_MULTIPLICATIONS ||
        (round % 2 && (groups > 1 || work < MOST_MULTIPLICATIONS / 3)))
      continue;
    check_case(context, &c);
    round++;
  }
}

RUN_TESTS(TEST(products_agree), TEST(convolutions_agree))
